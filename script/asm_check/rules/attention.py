"""Attention's forward pass runs on the matrix cores, with two waves per SIMD up to heads of 128."""

import re
from collections.abc import Iterator

from asm_check.check import Check, Rule
from asm_check.parser import Kernel
from asm_check.paths import shortest_round
from asm_check.rules.chips import GFX12, GFX950, WAVE32
from asm_check.rules.gemm import count
from asm_check.rules.matrix import CHIPS, INSTRUCTIONS, only

SOURCE = "test/asm/attention.cpp"
LDS_BYTES = 65536
# In a step that needs no mask, option or rescaling. Rounding the weights to bf16 takes half.
MOST_OTHER_VECTOR = 450


def head_size(kernel: Kernel) -> int:
    size = re.search(r"portable_forward<(\d+)", kernel.name)
    return int(size[1]) if size else 128


def main_loop(kernel: Kernel) -> Iterator[str]:
    yield from only(INSTRUCTIONS["default_bf16"][CHIPS.index(kernel.chip)], kernel)
    if len(kernel.loops) != 1:
        yield f"has {len(kernel.loops)} loops that multiply matrices, and not one"
    for loop in kernel.loops:
        if not count(loop, "buffer_load_(dwordx4|b128)"):
            yield "has no 16-byte buffer load in its main loop"
        if count(loop, "ds_(read|load)(?!_b128)"):
            yield "reads LDS less than 16 bytes a lane"
    if head_size(kernel) > 128 or not kernel.uses("v_mfma"):
        return
    if kernel.occupancy < 2 or 2 * kernel.lds > LDS_BYTES:
        yield "leaves no room for a second wave"
    others = count(shortest_round(kernel.code, "v_mfma"), "v_(?!mfma)")
    if others > MOST_OTHER_VECTOR:
        yield f"has {others} other vector instructions in a step, above {MOST_OTHER_VECTOR}"


RULES: dict[str, Rule] = {"^PortableForward": main_loop, "^Attention": main_loop}
CHECKS = [
    Check(SOURCE, RULES),
    Check(SOURCE, RULES, ("gfx950",), GFX950),
    Check(SOURCE, RULES, ("gfx1100",), WAVE32),
    Check(SOURCE, RULES, ("gfx1201",), GFX12),
]
