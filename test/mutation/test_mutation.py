"""Removes each barrier and fence from the project's kernels in turn. The checker must notice."""

import os
import re
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ("include/ck_tile/ops", "example")
SYNC = re.compile(
    r"^ *(\w*sync\w*lds\w*|\w+_fence|async_(commit|wait)|s_waitcnt\w*|__syncthreads)\b.*;$",
    re.MULTILINE,
)
# The case of kernels.cpp that runs each file's kernel. The tutorial shows its own mutation.
CASES = {
    "copy/copy.hpp": "ASYNC_COPY",
    "ck_tile/ops/batched_transpose/pipeline/batched_transpose_lds_pipeline.hpp": "ALIGNED",
    "ck_tile/ops/batched_transpose/kernel/staged_transpose_kernel.hpp": "STAGED",
    "ck_tile/ops/permute/kernel/box_permute_kernel.hpp": "BOXES",
    "ck_tile/ops/reduce/block/block_reduce2d.hpp": "CROSS_WARP",
    "tutorial/transpose.cpp": None,
}


def run_checked(name, text):
    """Runs the file's case with `text` in its place, and returns what the checker said."""
    with tempfile.TemporaryDirectory() as directory:
        mutant, program = Path(directory, name), Path(directory, "program")
        mutant.parent.mkdir(parents=True)
        mutant.write_text(text)
        includes = [f"-I{path}" for path in (directory, ROOT / "include", ROOT / "example")]
        source = [f"-D{CASES[name]}", ROOT / "test/mutation/kernels.cpp"]
        libraries = ["-lboost_context", "-pthread"]
        subprocess.run(
            ["c++", "-std=c++20", *includes, *source, "-o", program, *libraries], check=True
        )
        environment = {**os.environ, "CK_TILE_CHECK": "1"}
        return subprocess.run(
            [program], env=environment, capture_output=True, text=True, check=False
        ).stderr


def mutants():
    for directory in KERNELS:
        for path in sorted((ROOT / directory).rglob("*.[ch]pp")):
            name = str(path.relative_to(ROOT / directory.split("/")[0]))
            text = path.read_text()
            for match in SYNC.finditer(text):
                if CASES[name]:
                    line = text.count("\n", 0, match.start()) + 1
                    yield name, text[: match.start()] + text[match.end() :], line


class Mutation(unittest.TestCase):
    def test_each_removal_is_reported(self):
        jobs = list(mutants())
        self.assertEqual({name for name, _, _ in jobs}, {name for name in CASES if CASES[name]})
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            reports = pool.map(lambda job: run_checked(*job[:2]), jobs)
            for (name, _, line), report in zip(jobs, reports, strict=True):
                with self.subTest(f"{name}:{line}"):
                    self.assertRegex(report, r"ck_tile check: .*(race|before its wait)")
                    print(f"{name}:{line}:", report.partition("check: ")[2].splitlines()[0])


if __name__ == "__main__":
    unittest.main()
