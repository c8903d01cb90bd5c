"""Compiles HIP sources to AMD assembly, for check-asm and compile-time."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(*command: str | Path, stdin: str = "") -> str:
    """Returns the command's output. If it fails, exits and leaves its diagnostics as the reason."""
    result = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.returncode)
    return result.stdout


@contextmanager
def rocm_prefix() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as directory:
        run(ROOT / "script/rocm-prefix", directory)
        yield Path(directory)


def hip_compiler(rocm: Path, clang: int, wave_size: int = 64) -> list[str]:
    """The start of a command that compiles the project's HIP sources with clang 19 or 22."""
    # Debian's HIP headers and device libraries are older than clang 22 expects.
    old_rocm = ["-mcode-object-version=5", f"-D__AMDGCN_WAVEFRONT_SIZE={wave_size}"]
    return [
        f"clang++-{clang}",
        *["-std=c++20", "-xhip", "-Wno-unused-command-line-argument", f"--rocm-path={rocm}"],
        *(old_rocm if clang == 22 else []),
        *(f"-I{ROOT / folder}" for folder in ("include", "example", "test")),
    ]


def assemble(rocm: Path, source: str, chip: str, *extra_flags: str, clang: int = 19) -> str:
    """Returns the device assembly of `source`, a path from the repository root."""
    flags = f"-O3 --offload-arch={chip} --cuda-device-only -S -o -".split()
    return run(
        *hip_compiler(rocm, clang, 64 if chip.startswith("gfx9") else 32),
        *flags,
        *extra_flags,
        ROOT / source,
    )
