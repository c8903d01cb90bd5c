"""Kernels that are bound by memory move 16 bytes a lane."""

import re
from collections.abc import Iterator

from asm_check.check import Check, Rule
from asm_check.parser import Kernel
from asm_check.paths import WIDE_LOAD, fast_path, most_in_flight
from asm_check.rules.chips import GFX950
from asm_check.rules.memory import odd_ends

# On the path that whole vectors take.
ADD_MAX_INSTRUCTIONS = 105
ADD_MAX_VGPRS = 40
TILE_MAX_INSTRUCTIONS = 150
# In the whole kernel.
ATOMIC_MAX_SIZE = 150
COPY_MAX_SIZE = 324


def wide_accesses(kernel: Kernel) -> Iterator[str]:
    for access in ("load", "store"):
        if not kernel.uses(f"(buffer|global)_{access}_dwordx4"):
            yield f"has no 16-byte global {access}"


def loads_together(step: int | None = None) -> Rule:
    """The kernel issues the 16-byte loads of a step before it waits for any of them.

    A step is so many loads, or by default all of those on the path that whole vectors take.
    """

    def rule(kernel: Kernel) -> Iterator[str]:
        loads = step or sum(bool(WIDE_LOAD.match(line)) for line in kernel.fast_path)
        if (issued := most_in_flight(kernel.fast_path)) < loads:
            yield f"waits after {issued} of a step's {loads} loads"

    return rule


def wide_rows(kernel: Kernel) -> Iterator[str]:
    """A reduction stores one element a row."""
    reduces = "reduce_rows_op" in kernel.name
    return (fault for fault in wide_accesses(kernel) if not (reduces and "store" in fault))


def small_add(kernel: Kernel) -> Iterator[str]:
    yield from odd_ends(kernel)
    if len(re.findall(r"s_trap 2\s+s_endpgm\s+;;#ASMEND", kernel.code)) != 1:
        yield "does not check the moves of its three windows exactly once"
    if kernel.chip == "gfx942":
        if len(kernel.fast_path) > ADD_MAX_INSTRUCTIONS:
            yield f"runs {len(kernel.fast_path)} instructions, above {ADD_MAX_INSTRUCTIONS}"
        if kernel.vgprs > ADD_MAX_VGPRS:
            yield f"uses {kernel.vgprs} VGPRs, above {ADD_MAX_VGPRS}"


def direct_to_lds(kernel: Kernel) -> Iterator[str]:
    if not kernel.uses("buffer_load_dword(x4)?_lds"):
        yield "has no direct-to-LDS load"
    if re.search(r"\tv_\w+ m0,", kernel.code):
        yield "writes M0 with a vector instruction"


def overlapped_stages(kernel: Kernel) -> Iterator[str]:
    """Each of the copy's four stages is 16 bytes a lane, and waits with the next one in flight."""
    loads = ["buffer_load_dwordx4"] if kernel.chip == "gfx950" else 4 * ["buffer_load_dword"]
    stage = [*loads, f"vmcnt({len(loads)})"]
    expected = [*loads, *stage, *stage, *stage, "vmcnt(0)"]
    path = fast_path(kernel.code, re.compile("buffer_load.* lds$|buffer_store_dwordx4"))
    found = re.findall(r"buffer_load\w+|vmcnt\(\d+\)", " ".join(path))
    if found != expected:
        yield f"has other loads and waits than it asks for: {' '.join(found)}"


def four_waves(kernel: Kernel) -> Iterator[str]:
    if kernel.occupancy < 4:
        yield f"fits {kernel.occupancy} waves per SIMD, and not 4"


def small(most: int) -> Rule:
    def rule(kernel: Kernel) -> Iterator[str]:
        if len(kernel.opcodes) > most:
            yield f"has {len(kernel.opcodes)} instructions, above {most}"

    return rule


def short_path(kernel: Kernel) -> Iterator[str]:
    if len(kernel.fast_path) > TILE_MAX_INSTRUCTIONS:
        yield f"runs {len(kernel.fast_path)} instructions, above {TILE_MAX_INSTRUCTIONS}"


def packed_adds(opcode: str) -> Rule:
    """The 32 elements of a lane take 16 instructions, and the rest is short."""

    def rule(kernel: Kernel) -> Iterator[str]:
        if len(kernel.find(f"buffer_atomic_{opcode}")) != 16:
            yield f"does not have 16 buffer_atomic_{opcode}"
        yield from short_path(kernel)

    return rule


COPY = "example/copy/copy.cpp"
TRANSPOSE = "example/batched_transpose/batched_transpose.cpp"
PERMUTE = "example/permute/permute.cpp"
ELEMENTWISE = "example/elementwise/elementwise.cpp"
TILES = "test/asm/memory.cpp"
# Besides a step's loads, these kernels have one in a loop for the tiles at the tensor's ends.
STAGED_STEP, BOX_STEP = 4, 3

CHECKS = [
    Check(COPY, {"VectorCopyKernel": wide_accesses, "AsyncCopyKernel": direct_to_lds}),
    Check(COPY, {"(Vector|Warp)CopyKernel": loads_together()}),
    Check(COPY, {"AsyncCopyKernel": overlapped_stages}),
    Check(COPY, {"AsyncCopyKernel": overlapped_stages}, ("gfx950",), GFX950),
    Check("example/add/add.cpp", {"Add": wide_accesses, "^Add": loads_together(2)}),
    Check(TRANSPOSE, {"(AlignedTranspose|Interleave|StagedTranspose)Kernel": wide_accesses}),
    Check(
        TRANSPOSE,
        {
            "(AlignedTranspose|Interleave)Kernel|NumberedGrid": loads_together(),
            "StagedTransposeKernel": loads_together(STAGED_STEP),
        },
    ),
    Check(TRANSPOSE, {"StagedTransposeKernel": four_waves}),
    Check(PERMUTE, {"BoxPermuteKernel": wide_accesses, "StridedMapKernel": wide_accesses}),
    Check(
        PERMUTE,
        {"BoxPermuteKernel": loads_together(BOX_STEP), "StridedMapKernel": loads_together()},
    ),
    Check(PERMUTE, {"BoxPermuteKernel": four_waves}),
    Check(ELEMENTWISE, {"(Strided|Flat)MapKernel": wide_accesses, "MapKernel": loads_together()}),
    Check("test/asm/rows.cpp", {"NarrowRowKernel": wide_rows}),
    Check("test/asm/rows.cpp", {"NarrowRowKernel": loads_together(4)}),
    Check("bench/amd_add.cpp", {".": small_add, "add": loads_together(8)}),
    Check(TILES, {"wide_copy": short_path}, ("gfx942",)),
    Check(TILES, {"wide_copy": small(COPY_MAX_SIZE), "fp16": small(ATOMIC_MAX_SIZE)}, ("gfx942",)),
    Check(TILES, {"(wide|padded)_copy": loads_together()}),
    Check(TILES, {"atomic_fp16": packed_adds("pk_add_f16")}, ("gfx942", "gfx950")),
    Check(TILES, {"atomic_bf16": packed_adds("pk_add_bf16")}, ("gfx950",)),
]
