"""Atomics, cache bits and code under the chip-family macros suit each chip."""

import re
from collections.abc import Iterator

from asm_check.check import Check, Rule
from asm_check.parser import Kernel

SOURCE = "test/asm/chips.cpp"
RDNA = ("gfx1030", "gfx1100", "gfx1201")
WAVE32 = ("-DCK_TILE_WARP_SIZE=32",)
GFX950 = ("-DCK_TILE_TARGET_GFX=950",)
GFX12 = (*WAVE32, "-DCK_TILE_TARGET_GFX=1200")
UNSAFE = ("-munsafe-fp-atomics",)
FLOAT_ADD = r"(buffer|global|flat)_atomic_(pk_)?add_b?f\d+"

# The modifiers of a load or store, by coherence and family. gfx12's are without their TH_LOAD_,
# TH_STORE_ and SCOPE_ prefixes.
FAMILIES = ("gfx90a", "gfx9", "gfx10", "gfx11", "gfx12")
CACHE_BITS = {
    "coherence_default": ("", "", "", "", ""),
    "glc": ("glc", "sc0", "glc", "glc", "DEV"),
    "slc": ("slc", "nt", "slc", "slc", "NT"),
    "glc_slc": ("glc slc", "sc0 nt", "glc slc", "glc slc", "NT DEV"),
    "DEVICE_NT0": ("glc", "sc1", "glc dlc", "glc", "DEV"),
    "DEVICE_NT1": ("glc slc", "nt sc1", "glc slc dlc", "glc slc", "NT DEV"),
    "SYSTEM_NT0": ("glc", "sc0 sc1", "glc dlc", "glc", "SYS"),
    "SYSTEM_NT1": ("glc slc", "sc0 nt sc1", "glc slc dlc", "glc slc", "NT SYS"),
}


def cache_bits(kernel: Kernel) -> Iterator[str]:
    column = next(i for i, family in enumerate(FAMILIES) if kernel.chip.startswith(family))
    expected = CACHE_BITS[kernel.name.removeprefix("copy_")][column]
    for access in ("buffer_load", "buffer_store"):
        if not kernel.uses(access):
            yield f"has no {access}"
        for line in kernel.find(access):
            modifiers = re.sub(r"offset:\d+|th:TH_[A-Z]+_|scope:SCOPE_", "", line.split("offen")[1])
            if modifiers.split() != expected.split():
                yield f"has '{line}', whose cache bits should be '{expected}'"


def hardware_adds(kernel: Kernel) -> Iterator[str]:
    if not kernel.uses("buffer_atomic_add_f32"):
        yield "has no buffer_atomic_add_f32"


def safe_adds(kernel: Kernel) -> Iterator[str]:
    """Only gfx942, gfx950 and gfx12 can add floats in pinned and managed memory."""
    if kernel.chip in ("gfx942", "gfx950", "gfx1201"):
        yield from hardware_adds(kernel)
    else:
        opcodes = {line.split()[0] for line in kernel.find(FLOAT_ADD)}
        yield from (f"has {opcode}, which may do nothing" for opcode in sorted(opcodes))


def lds_adds(kernel: Kernel) -> Iterator[str]:
    if not kernel.uses("ds_add_f32"):
        yield "has no ds_add_f32"


def guarded_builtins(kernel: Kernel) -> Iterator[str]:
    wanted = ["v_dot2"] if kernel.chip in RDNA else ["v_mfma.*16_?f16", "v_mfma.*bf16"]
    wanted += ["v_mfma.*fp8"] if kernel.chip in ("gfx942", "gfx950") else []
    yield from (f"has no {opcode}" for opcode in wanted if not kernel.uses(opcode))


RULES: dict[str, Rule] = {
    "copy_": cache_bits,
    "float_adds": safe_adds,
    "lds_adds": lds_adds,
    "guarded_builtins": guarded_builtins,
}
CHECKS = [
    Check(SOURCE, RULES, ("gfx90a", "gfx942", "gfx950")),
    Check(SOURCE, RULES, ("gfx90a",), clang=22),
    Check(SOURCE, RULES, RDNA, WAVE32),
    Check(SOURCE, {"float_adds": hardware_adds}, ("gfx90a",), UNSAFE),
    Check(SOURCE, {"float_adds": safe_adds}, ("gfx1030",), WAVE32 + UNSAFE),
]
