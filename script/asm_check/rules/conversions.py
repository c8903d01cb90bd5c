"""Conversions use the chip's packed instructions, or a few bit operations if it has none."""

from collections.abc import Iterator
from functools import partial

from asm_check.check import Check, Rule
from asm_check.parser import Kernel
from asm_check.rules.chips import GFX12, GFX950

SOURCE = "test/asm/conversions.cpp"
# The kernels convert 8 elements. The limits are in instructions more than a copy's.
COPY, TO_BYTES, FROM_BYTES, TO_BF16, BYTES_AS_FP16 = 18, 40, 16, 8, 24


def is_no_shorter_than_assumed(kernel: Kernel) -> Iterator[str]:
    if len(kernel.opcodes) < COPY:
        yield f"has {len(kernel.opcodes)} instructions, so COPY must be lowered from {COPY}"


def uses(*opcodes: str) -> Rule:
    return lambda kernel: (f"has no {opcode}" for opcode in opcodes if not kernel.uses(opcode))


def costs(limit: int, opcode: str, kernel: Kernel) -> Iterator[str]:
    yield from uses(opcode)(kernel)
    if (extra := len(kernel.opcodes) - COPY) > limit:
        yield f"has {extra} instructions more than a copy, above {limit}"


COPIES: dict[str, Rule] = {"plain_copy": is_no_shorter_than_assumed}
BYTES: dict[str, Rule] = {
    "to_fp8": partial(costs, TO_BYTES, "v_cvt_pk_fp8_f32"),
    "to_bf8": partial(costs, TO_BYTES, "v_cvt_pk_bf8_f32"),
    "from_fp8": partial(costs, FROM_BYTES, "v_cvt_pk_f32_fp8"),
    "from_bf8": partial(costs, FROM_BYTES, "v_cvt_pk_f32_bf8"),
    "one_fp8": uses("v_cvt_pk_fp8_f32", "v_cvt_pk_f32_fp8"),
}
BF16: dict[str, Rule] = {"to_bf16": partial(costs, TO_BF16, "v_cvt_pk_bf16_f32")}
BY_BITS: dict[str, Rule] = {"fp8_as_fp16": partial(costs, BYTES_AS_FP16, "v_pk_fma_f16")}
CHECKS = [
    Check(SOURCE, COPIES | BYTES, ("gfx942",)),
    Check(SOURCE, COPIES | BYTES | BF16, ("gfx950",), GFX950),
    Check(SOURCE, COPIES | BYTES, ("gfx1201",), GFX12),
    Check(SOURCE, COPIES | BY_BITS, ("gfx90a",)),
]
