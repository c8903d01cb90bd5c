"""Kernels that are bound by memory move 16 bytes a lane."""

import re
from collections.abc import Iterator

from asm_check.check import Check, Rule
from asm_check.parser import Kernel
from asm_check.paths import most_in_flight
from asm_check.rules.memory import odd_ends

# On the path that whole vectors take.
ADD_MAX_INSTRUCTIONS = 97
ADD_MAX_VGPRS = 40


def wide_accesses(kernel: Kernel) -> Iterator[str]:
    for access in ("load", "store"):
        if not kernel.uses(f"(buffer|global)_{access}_dwordx4"):
            yield f"has no 16-byte global {access}"


def loads_together(step: int | None = None) -> Rule:
    """The kernel issues the 16-byte loads of a step before it waits for any of them.

    A step is so many loads, or by default all of those on the path that whole vectors take.
    """

    def rule(kernel: Kernel) -> Iterator[str]:
        loads = step or sum(bool(re.match(r"\w+_load_dwordx4", line)) for line in kernel.fast_path)
        if (issued := most_in_flight(kernel.fast_path)) < loads:
            yield f"waits after {issued} of a step's {loads} loads"

    return rule


def wide_rows(kernel: Kernel) -> Iterator[str]:
    """A reduction stores one element a row."""
    reduces = "reduce_rows_op" in kernel.name
    return (fault for fault in wide_accesses(kernel) if not (reduces and "store" in fault))


def small_add(kernel: Kernel) -> Iterator[str]:
    yield from odd_ends(kernel)
    if kernel.chip == "gfx942":
        if len(kernel.fast_path) > ADD_MAX_INSTRUCTIONS:
            yield f"runs {len(kernel.fast_path)} instructions, above {ADD_MAX_INSTRUCTIONS}"
        if kernel.vgprs > ADD_MAX_VGPRS:
            yield f"uses {kernel.vgprs} VGPRs, above {ADD_MAX_VGPRS}"


def direct_to_lds(kernel: Kernel) -> Iterator[str]:
    if not kernel.uses("buffer_load_dword_lds"):
        yield "has no direct-to-LDS load"


CHECKS = [
    Check(
        "example/copy/copy.cpp",
        {"VectorCopyKernel": wide_accesses, "AsyncCopyKernel": direct_to_lds},
    ),
    Check("example/add/add.cpp", {"Add": wide_accesses}),
    Check(
        "example/batched_transpose/batched_transpose.cpp",
        {
            "AlignedTransposeKernel": wide_accesses,
            "InterleaveKernel": wide_accesses,
            "StagedTransposeKernel": wide_accesses,
        },
    ),
    Check(
        "example/permute/permute.cpp",
        {"BoxPermuteKernel": wide_accesses, "StridedMapKernel": wide_accesses},
    ),
    Check("example/elementwise/elementwise.cpp", {"(Strided|Flat)MapKernel": wide_accesses}),
    Check("test/asm/rows.cpp", {"^RowKernel": wide_rows, "NarrowRowKernel": wide_rows}),
    Check("test/asm/rows.cpp", {"RowKernel": loads_together(4)}),
    Check("bench/amd_add.cpp", {".": small_add, "add": loads_together(8)}),
]
