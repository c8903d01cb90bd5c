"""On whole vectors, the kernels on launch_rows issue all the loads that they hold together."""

import re
from collections.abc import Iterator

from asm_check.check import Check, Rule
from asm_check.parser import Kernel
from asm_check.rules.bandwidth import four_waves, loads_together

# A kernel's form: its width, its held steps, whether it has more, and how its pieces fit.
LOOPED = r"team_form\{\d, \d, true"
MISALIGNED = rf"{LOOPED}, [^,}}]*(1|2|whole|masked)\b|RopeKernel<.*?, 1>>, int,"
MASKED = rf"{LOOPED}, [^,}}]*(2|masked)\b|RopeKernel<.*?, 1>>, int,"
SINGLE_ELEMENTS = r"team_form\{1, 16"


def whole_vectors(loads: int, stores_rows: bool = True) -> Rule:
    """So many 16-byte loads are in flight, or four in a loop, and a row's stores are vectors."""

    def rule(kernel: Kernel) -> Iterator[str]:
        if re.search(SINGLE_ELEMENTS, kernel.name):
            return
        is_misaligned = re.search(MISALIGNED, kernel.name)
        if not re.search(MASKED, kernel.name):
            yield from loads_together(4 if re.search(LOOPED, kernel.name) else loads)(kernel)
        if stores_rows and not is_misaligned:
            if not kernel.uses("global_store_dwordx[24]"):
                yield "stores no whole vector"
            if any(re.match("global_store_(byte|short)", line) for line in kernel.fast_path):
                yield "stores single elements"

    return rule


PLAIN, FUSED = "test/asm/rows.cpp", "test/asm/fused_rows.cpp"
PLAIN_LOADS = {
    "^ReduceRows": whole_vectors(4, stores_rows=False),
    "^(Softmax|Norm)Kernel": whole_vectors(4),
}
FUSED_LOADS = {
    "^Quantize|^Combine": whole_vectors(4),
    "^Topk": whole_vectors(4, stores_rows=False),
    "^ActAndMul|^SoftmaxBackward|^NormKernel|^NormBackward": whole_vectors(8),
    "^Rope": whole_vectors(2),
}


def four_waves_if_aligned(kernel: Kernel) -> Iterator[str]:
    if not re.search(MISALIGNED, kernel.name):
        yield from four_waves(kernel)


CHECKS = [
    Check(PLAIN, PLAIN_LOADS),
    Check(PLAIN, {".": four_waves}, ("gfx942",)),
    Check(FUSED, FUSED_LOADS, ("gfx942",)),
    # The norms' gradients also hold their sums of columns.
    Check(FUSED, {"^(?!NormBackward)": four_waves_if_aligned}, ("gfx942",)),
]
