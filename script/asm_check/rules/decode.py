"""Decode multiplies on the matrix cores, while the next step's keys and values are in flight."""

from collections.abc import Iterator

from asm_check.check import Check, Rule
from asm_check.parser import Kernel
from asm_check.paths import shortest_round
from asm_check.rules.chips import GFX950, WAVE32
from asm_check.rules.gemm import between, count

SOURCE = "test/asm/decode.cpp"
MATRIX = "v_(mf|wm)ma"
STEP_LOAD = "global_load_(dwordx[24]|b64|b128)"


def no_flat_accesses(kernel: Kernel) -> Iterator[str]:
    if kernel.uses("flat_"):
        yield "has a flat access, which each wait for LDS waits for"


def main_loop(kernel: Kernel) -> Iterator[str]:
    yield from no_flat_accesses(kernel)
    if not kernel.loops:
        yield "has no MFMA or WMMA in a loop"
    is_widest = "_decode<256" in kernel.name
    if is_widest and kernel.uses("v_wmma"):
        return  # Its first product is a loop of its own.
    step = shortest_round(kernel.code, MATRIX)
    if not count(step, STEP_LOAD):
        yield "has no wide load in a step"
    if count(between(step, STEP_LOAD, r"s_waitcnt.*vmcnt\(0"), MATRIX) < count(step, MATRIX):
        yield "waits for its prefetch before a step's last matrix instruction"
    if kernel.uses("v_mfma") and not is_widest and kernel.occupancy < 2:
        yield "leaves no room for a second wave"


RULES: dict[str, Rule] = {"^DecodeKernel": main_loop, "^Merge": no_flat_accesses}
CHECKS = [
    Check(SOURCE, RULES),
    Check(SOURCE, RULES, ("gfx950",), GFX950),
    Check(SOURCE, RULES, ("gfx1100",), WAVE32),
]
