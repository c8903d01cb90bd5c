"""With its other inputs and its options too, the GEMM multiplies on the matrix cores."""

import re
from collections.abc import Iterator

from asm_check.check import Check, Rule
from asm_check.parser import Kernel
from asm_check.rules.bandwidth import wide_accesses
from asm_check.rules.chips import GFX950, WAVE32
from asm_check.rules.gemm import between, count, in_phases, interleaved, is_general

SOURCE = "test/asm/gemm_options.cpp"
# The instruction for the pipeline's element, where that is not a narrow float.
OWN_INSTRUCTIONS = {"<float,": r"v_mfma_f32_32x32x2_?f32", "<signed char,": r"v_(mf|wm)ma_i32"}
# Vector instructions in a step for each of a lane's 64 weights, with all the rest.
MOST_FOR_A_WEIGHT = {"fp16": 3.5, "bf16": 10.5}


def matrix_cores(kernel: Kernel) -> Iterator[str]:
    pipeline = re.search(r"GemmPipeline\w+(<[\w ]+,)?", kernel.name)
    element = (pipeline[1] if pipeline else None) or ""
    if element == "<float," and kernel.chip == "gfx1100":
        return  # RDNA has no WMMA for floats.
    wanted = OWN_INSTRUCTIONS.get(element, "v_(mf|wm)ma")
    if not kernel.loops or not all(count(loop, wanted) for loop in kernel.loops):
        yield f"has no {wanted} in its main loop"


def scales_come_first(kernel: Kernel) -> Iterator[str]:
    """The wait for a step's scales leaves the prefetch in flight."""
    for loop in kernel.loops:
        older = "|".join(map(str, range(count(loop, "buffer_load"))))
        waiting = between(loop, "buffer_load", rf"s_waitcnt.*vmcnt\(({older})\)")
        if count(waiting, "v_mfma") < count(loop, "v_mfma"):
            yield "waits for its prefetch before a step's last MFMA"


def cdna_loop(kernel: Kernel) -> Iterator[str]:
    yield from matrix_cores(kernel)
    if kernel.occupancy < 2:
        yield "leaves no room for a second wave"
    if is_general(kernel):
        return
    if any(count(loop, "v_cmp_eq_u64") for loop in kernel.loops):
        yield "makes its buffer descriptors from vector registers"
    if "gemm_block_scales" in kernel.name:
        yield from scales_come_first(kernel)
    elif "true, 256>" not in kernel.name:
        yield from in_phases(kernel)
    elif kernel.chip == "gfx942" and "gemm_gate" not in kernel.name:
        # The schedule is sized for one block GEMM in a step, of 16 bytes of k to an instruction.
        yield from interleaved(kernel)
    if "GemmPipelineInt4" in kernel.name:
        most = 64 * MOST_FOR_A_WEIGHT["fp16" if "Int4<_Float16" in kernel.name else "bf16"]
        if (others := max(count(loop, "v_(?!mfma)") for loop in kernel.loops)) > most:
            yield f"has {others} other vector instructions in a step, above {most:.0f}"


CDNA: dict[str, Rule] = {"^Gemm": cdna_loop, "^Gather": wide_accesses}
CHECKS = [
    Check(SOURCE, CDNA),
    Check(SOURCE, CDNA, ("gfx950",), GFX950),
    Check(SOURCE, {"^Gemm": matrix_cores}, ("gfx1100",), WAVE32, 19),
]
