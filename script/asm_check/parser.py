"""Reads the kernels and their resources out of AMD assembly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from amd_assembly import run
from asm_check import paths


@dataclass
class Kernel:
    name: str
    chip: str
    clang: int
    instructions: list[str]  # Each with its operands.
    opcodes: list[str]
    vgprs: int
    scratch: int
    lds: int
    occupancy: int
    loops: list[list[str]]  # The instructions of each innermost loop that multiplies matrices.
    code: str  # The assembly as the compiler wrote it.

    @cached_property
    def fast_path(self) -> list[str]:
        """The instructions that whole vectors run, with each loop's body once."""
        return paths.fast_path(self.code)

    @property
    def family(self) -> str:
        """The kernel's class: the first capitalised name in its signature, else the function."""
        match = re.search(r"\b[A-Z]\w+|^\w+$", self.name) or re.search(r"\w+(?=[<(])", self.name)
        return match[0] if match else self.name

    @property
    def gemm_name(self) -> str | None:
        """The element, the tile and the options, for a kernel of the GEMM operator."""
        pipeline = re.search(
            r"GemmPipeline(Prefetch|Int4)<(.*?), (\d+, )?(true|false), (\d+)>", self.name
        )
        if not pipeline:
            return None
        elements = {
            "unsigned char": "fp8",
            "unsigned short": "bf16",
            "_Float16": "fp16",
            "signed char": "int8",
        }
        element = next((name for text, name in elements.items() if text in pipeline[2]), "fp32")
        kind = "aligned" if pipeline[4] == "true" else "general"
        options = dict.fromkeys(
            re.findall(r"ck_tile::(gemm_(?!impl|args)\w+|int4_weights)", self.name)
        )
        return ", ".join([element, kind, (pipeline[3] or pipeline[5]).strip(", "), *options])

    def uses(self, opcode: str) -> bool:
        """Whether some opcode starts with a match of the pattern."""
        return any(re.match(opcode, used) for used in self.opcodes)

    def find(self, pattern: str) -> list[str]:
        """The instructions, with their operands, that start with a match of the pattern."""
        return [line for line in self.instructions if re.match(pattern, line)]


def opcodes_of(code: str) -> list[str]:
    return re.findall(r"^\t([a-z]\w*)", code, re.MULTILINE)


def matrix_loops(code: str) -> list[list[str]]:
    """The instructions of each innermost loop that holds an MFMA or a WMMA, on all of its paths."""
    loops: dict[str, list[str]] = {}
    for block in re.split(r"^(?=\.LBB|; %bb)", code, flags=re.MULTILINE):
        header = re.search(r"in Loop: Header=(\w+)", block)
        header = header or re.match(r"\.L(\w+):.*Loop Header", block, re.DOTALL)
        if header:
            loops.setdefault(header[1], []).extend(re.findall(r"^\t([a-z].*)", block, re.MULTILINE))
    return [loop for loop in loops.values() if any(re.match("v_(mf|wm)ma", op) for op in loop)]


def parse(assembly: str, chip: str, clang: int) -> Iterator[Kernel]:
    symbols = re.findall(r"\.amdhsa_kernel (\S+)", assembly)
    names = run("llvm-cxxfilt-19", stdin="\n".join(symbols)).splitlines()
    for symbol, name in zip(symbols, names, strict=True):
        code, _, after = assembly.partition(f"\n{symbol}:")[2].partition("\n.Lfunc_end")
        notes = after.partition("; Kernel info:")[2].partition("COMPUTE_PGM")[0]
        # Only chips with accumulation registers have a TotalNumVgprs.
        vgprs, scratch, lds, occupancy = (
            max(map(int, re.findall(rf"; {key}: (\d+)", notes)))
            for key in ("(?:Total)?NumVgprs", "ScratchSize", "LDSByteSize", "Occupancy")
        )
        instructions = re.findall(r"^\t([a-z].*)", code, re.MULTILINE)
        marked = re.sub(r"^(\t\w+) .* lds$", r"\1_lds", code, flags=re.MULTILINE)
        opcodes, loops = opcodes_of(marked), matrix_loops(marked)
        yield Kernel(
            name, chip, clang, instructions, opcodes, vgprs, scratch, lds, occupancy, loops, code
        )
