"""Block GEMMs use the best matrix instruction of each chip, and no other."""

import re
from collections.abc import Iterator

from asm_check.check import Check
from asm_check.parser import Kernel
from asm_check.rules.chips import GFX12, GFX950, WAVE32
from asm_check.rules.gemm import lean_steps

SOURCE = "test/asm/matrix.cpp"
CHIPS = ("gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201")
# How each kernel's instruction ends on each of the CHIPS.
INSTRUCTIONS = {
    "default_f16": ("32x32x8f16", "32x32x8_f16", "32x32x16_f16", "x16_f16", "x16_f16"),
    "default_bf16": ("32x32x8bf16_1k", "32x32x8_bf16", "32x32x16_bf16", "x16_bf16", "x16_bf16"),
    "default_i8": ("32x32x8i8", "32x32x16_i8", "32x32x32_i8", "x16_iu8", "x16_iu8"),
    "default_fp8": ("32x32x8f16", "x16_fp8_fp8", "32x32x64_f8f6f4", "x16_f16", "x16_fp8_fp8"),
    "narrow_f16": ("16x16x16f16", "16x16x16_f16", "16x16x32_f16", "x16_f16", "x16_f16"),
    "small_bf16": ("16x16x16bf16_1k", "16x16x16_bf16", "16x16x32_bf16"),
    "small_i8": ("16x16x16i8", "16x16x32_i8", "16x16x64_i8"),
    "deep_fp8": ("32x32x8f16", "x16_fp8_fp8", "32x32x64_f8f6f4"),
}


def only(ending: str, kernel: Kernel) -> Iterator[str]:
    used = {opcode for opcode in kernel.opcodes if re.match("v_(mfma|wmma)", opcode)}
    if not used or not all(opcode.endswith(ending) for opcode in used):
        yield f"multiplies with {sorted(used) or 'no matrix instruction'}, and not with *{ending}"


def best_instruction(kernel: Kernel) -> Iterator[str]:
    return only(INSTRUCTIONS[kernel.name][CHIPS.index(kernel.chip)], kernel)


def best_for_the_operator(kernel: Kernel) -> Iterator[str]:
    """The element type is the first one in the kernel's name."""
    element = re.search("_Float16|unsigned (char|short)", kernel.name)
    names = {"_Float16": "default_f16", "unsigned char": "default_fp8"}
    name = names.get(element[0] if element else "", "default_bf16")
    yield from only(INSTRUCTIONS[name][CHIPS.index(kernel.chip)], kernel)
    if kernel.chip == "gfx950" and "true, 256>" in kernel.name:
        yield from lean_steps(kernel)


def fmas(kernel: Kernel) -> Iterator[str]:
    if not kernel.uses("v_(fma|mad|dot)"):
        yield "has no FMA"


CHECKS = [
    Check(SOURCE, {".": best_instruction}),
    Check(SOURCE, {".": best_instruction}, ("gfx950",), GFX950),
    Check(SOURCE, {".": best_instruction}, ("gfx1100",), WAVE32),
    Check(SOURCE, {".": best_instruction}, ("gfx1201",), GFX12),
    # A build for several generations cannot say which one its chips are.
    Check(SOURCE, {".": best_instruction}, ("gfx1201",), (*WAVE32, "-DCK_TILE_USE_OCP_FP8=1"), 22),
    Check(SOURCE, {".": fmas}, ("gfx1030",), WAVE32, 19),
    *(
        Check("test/asm/gemm.cpp", {"^Gemm": best_for_the_operator}, (chip,), flags)
        for chip, flags in (("gfx950", GFX950), ("gfx1100", WAVE32), ("gfx1201", GFX12))
    ),
]
