"""Attention's backward pass runs on the matrix cores, with no scratch up to heads of 128."""

import re
from collections.abc import Iterator

from asm_check.check import Check, Rule
from asm_check.parser import Kernel
from asm_check.rules.chips import GFX12, GFX950, WAVE32
from asm_check.rules.matrix import CHIPS, INSTRUCTIONS

SOURCE = "test/asm/attention_backward.cpp"
LDS_BYTES = 65536
BF16 = "float_format<unsigned short, 7,"


def main_loop(kernel: Kernel) -> Iterator[str]:
    chip = CHIPS.index(kernel.chip)
    half, brain = (INSTRUCTIONS[name][chip] for name in ("default_f16", "default_bf16"))
    wanted = {brain}
    if BF16 not in kernel.name:
        # gfx90a multiplies the gradients of fp16 as bf16.
        wanted = {half, brain} if kernel.chip == "gfx90a" else {half}
    used = {opcode for opcode in kernel.opcodes if re.match("v_(mfma|wmma)", opcode)}
    if len(used) != len(wanted) or not all(opcode.endswith(tuple(wanted)) for opcode in used):
        yield f"multiplies with {sorted(used)}, and not with {sorted(wanted)}"
    if kernel.uses("v_mfma") and (kernel.occupancy < 2 or 2 * kernel.lds > LDS_BYTES):
        yield "leaves no room for a second wave"


RULES: dict[str, Rule] = {"^PortableBackward": main_loop}
CHECKS = [
    Check(SOURCE, RULES),
    Check(SOURCE, RULES, ("gfx950",), GFX950),
    Check(SOURCE, RULES, ("gfx1100",), WAVE32),
    Check(SOURCE, RULES, ("gfx1201",), GFX12, 22),
]
