"""A reduction stays out of LDS's crossbar until it has to leave a row of 16 lanes."""

from collections.abc import Iterator

from asm_check.check import Check, Rule
from asm_check.parser import Kernel
from asm_check.rules.chips import WAVE32

THROUGH_LDS = "ds_(b?permute|swizzle)"
# How each of a butterfly's steps within a row is written.
ROW_STEPS = (r"quad_perm:\[1,0,3,2\]", r"quad_perm:\[2,3,0,1\]", "row_half_mirror", "row_ror:8")


def whole_butterflies(kernel: Kernel) -> Iterator[str]:
    """Each butterfly has four steps of DPP, and then two through LDS, or on RDNA one permlane."""
    steps = [len(kernel.find(f".*{step}")) for step in ROW_STEPS]
    if min(steps) == 0:
        yield f"has {steps} DPP steps of 1, 2, 4 and 8 lanes"
    limit = 2 * min(steps) if kernel.chip.startswith("gfx9") else 0
    if (count := len(kernel.find(THROUGH_LDS))) > limit:
        yield f"has {count} shuffles through LDS, above {limit}"


def within_rows(kernel: Kernel) -> Iterator[str]:
    if kernel.uses(THROUGH_LDS) or not kernel.find(".*_dpp"):
        yield "does not join the lanes of a row by DPP alone"


RULES: dict[str, Rule] = {"RowKernel": whole_butterflies, "column_sums": within_rows}
CHECKS = [
    Check("test/asm/reductions.cpp", RULES, ("gfx942",)),
    Check("test/asm/reductions.cpp", RULES, ("gfx1100",), WAVE32),
]
