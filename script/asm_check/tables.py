"""The Markdown tables of the kernels' resources and main loops."""

import re
from collections.abc import Iterable, Iterator

from asm_check.check import Build
from asm_check.parser import Kernel
from asm_check.paths import shortest_round

RESOURCES_HEADER = (
    "| Source | Kernel | Chip | Clang | Variants | Instructions | VGPRs | LDS bytes | Occupancy |\n"
    "|---|---|---|---|---|---|---|---|---|"
)
LOOPS_HEADER = (
    "| Main loop | Chip | Clang | MFMA | LDS reads | LDS writes | Global loads | Barriers"
    " | Other vector | All | VGPRs | Occupancy |\n"
    "|---|---|---|---|---|---|---|---|---|---|---|---|"
)


def span(values: Iterable[int]) -> str:
    ordered = sorted(set(values))
    return str(ordered[0]) if len(ordered) == 1 else f"{ordered[0]}-{ordered[-1]}"


def resource_rows(build: Build, kernels: list[Kernel]) -> Iterator[str]:
    for family in sorted({kernel.family for kernel in kernels}):
        figures = [
            (len(k.opcodes), k.vgprs, k.lds, k.occupancy) for k in kernels if k.family == family
        ]
        spans = " | ".join(map(span, zip(*figures, strict=True)))
        where = f"`{build.source}` | `{family}` | {build.chip} | {build.clang}"
        yield f"| {where} | {len(figures)} | {spans} |"


def loop_rows(kernel: Kernel) -> Iterator[str]:
    kinds = ["v_(mfma|wmma)", "ds_(read|load)", "ds_(write|store)", "(buffer|global)_load"]
    kinds += ["s_barrier(?!_wait)", "v_(?!mfma|wmma)"]
    name = kernel.gemm_name or f"`{kernel.family}`"
    loops = kernel.loops
    if head := re.search(r"(?:portable_\w+|_decode)<(\d+)", kernel.name):
        name += f", heads of {head[1]}, shortest step"
        loops = [shortest_round(kernel.code, kinds[0])]
    for loop in loops:
        counts = [sum(bool(re.match(kind, op)) for op in loop) for kind in kinds]
        cells = [name, kernel.chip, kernel.clang, *counts, len(loop)]
        yield "| " + " | ".join(map(str, [*cells, kernel.vgprs, kernel.occupancy])) + " |"
