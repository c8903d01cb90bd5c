"""On whole vectors, the kernels on launch_rows issue all the loads that they hold together."""

import re
from collections.abc import Iterator

from asm_check.check import Check, Rule
from asm_check.parser import Kernel
from asm_check.rules.bandwidth import four_waves, loads_together


def whole_vectors(loads: int, stores_rows: bool = True) -> Rule:
    """So many 16-byte loads are in flight, and a row's stores have 8 elements."""

    def rule(kernel: Kernel) -> Iterator[str]:
        if re.search(r"_entry<.*?, false>>, int,|RopeKernel<.*?, 1>>, int,", kernel.name):
            return
        yield from loads_together(loads)(kernel)
        if stores_rows and not kernel.uses("global_store_dwordx[24]"):
            yield "stores no whole vector"
        if kernel.uses("global_store_(byte|short)"):
            yield "stores single elements"

    return rule


SOURCE = "test/asm/fused_rows.cpp"
LOADS = {
    "^Quantize|^SoftmaxKernel|^Combine": whole_vectors(4),
    "^Topk": whole_vectors(4, stores_rows=False),
    "^ActAndMul|^SoftmaxBackward": whole_vectors(8),
    "^FusedNorm": whole_vectors(12),
    "^NormBackward": whole_vectors(6),
    "^Rope": whole_vectors(2),
}
CHECKS = [
    Check(SOURCE, LOADS, ("gfx942",)),
    # The norms' gradients also hold their sums of columns.
    Check(SOURCE, {"^(?!NormBackward)": four_waves}, ("gfx942",)),
]
