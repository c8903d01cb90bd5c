"""What a rule module declares: a source, how to compile it, and the rules for its kernels."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from asm_check.parser import Kernel

# A rule yields one phrase for each fault of a kernel, such as "has no 16-byte global load".
Rule = Callable[[Kernel], Iterator[str]]

CLANGS = (19, 22)


@dataclass(frozen=True)
class Build:
    """One compilation. Checks that ask for the same one share it."""

    source: str
    chip: str
    clang: int
    flags: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join([f"clang++-{self.clang}", self.source, *self.flags]) + f", {self.chip}"

    @property
    def file_name(self) -> str:
        stem = self.source.removesuffix(".cpp").replace("/", "_")
        return f"{stem}.{self.chip}.clang{self.clang}{''.join(self.flags)}.s"


def clangs_for(chip: str) -> tuple[int, ...]:
    """Clang 19 does not know gfx950. Under clang 22, gfx942 stands for gfx90a, to save time."""
    return {"gfx90a": (19,), "gfx950": (22,)}.get(chip, CLANGS)


@dataclass
class Check:
    source: str  # A path from the repository root.
    rules: dict[str, Rule]  # Each applies to the kernels whose family matches its pattern.
    chips: tuple[str, ...] = ("gfx90a", "gfx942")
    flags: tuple[str, ...] = ()
    clang: int | None = None  # One compiler only, in place of each chip's own.

    def builds(self) -> Iterator[Build]:
        for chip in self.chips:
            for clang in (self.clang,) if self.clang else clangs_for(chip):
                yield Build(self.source, chip, clang, self.flags)

    def faults(self, kernels: list[Kernel]) -> Iterator[str]:
        """The broken rules. Using scratch is always a fault, and so is a pattern with no kernel."""
        for kernel in kernels:
            if kernel.scratch:
                yield f"{kernel.gemm_name or kernel.name} uses {kernel.scratch} bytes of scratch"
        for pattern, rule in self.rules.items():
            matches = [kernel for kernel in kernels if re.search(pattern, kernel.family)]
            if not matches:
                yield f"no kernel matches '{pattern}'"
            yield from (f"{k.gemm_name or k.name} {fault}" for k in matches for fault in rule(k))
