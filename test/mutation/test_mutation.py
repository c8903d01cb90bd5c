"""Removes each barrier and fence from the project's kernels in turn. The checker must notice."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ("include/ck_tile/ops", "example")
SYNC = re.compile(
    r"^ *(\w*sync\w*lds\w*|\w+_fence|async_(commit|wait)|s_waitcnt\w*|__syncthreads)\b.*;$",
)


def write_switchable_headers(directory):
    """Copies the headers so that $SKIP names a statement to skip. Yields those names."""
    for kernels in KERNELS:
        for path in sorted((ROOT / kernels).rglob("*.hpp")):
            name = path.relative_to(ROOT / kernels.split("/")[0])
            lines = path.read_text().splitlines()
            for index, line in enumerate(lines):
                if SYNC.match(line):
                    place = f"{name}:{index + 1}"
                    lines[index] = f'if (!is_skipped("{place}")) {{ {line} }}'
                    yield place
            Path(directory, name).parent.mkdir(parents=True, exist_ok=True)
            Path(directory, name).write_text("\n".join(lines))


class Mutation(unittest.TestCase):
    def test_each_removal_is_reported(self):
        with tempfile.TemporaryDirectory() as directory:
            places = list(write_switchable_headers(directory))
            program = Path(directory, "program")
            command = ["c++", "-std=c++20", f"-I{directory}", f"-I{ROOT}/include", "-o", program]
            source = [ROOT / "test/mutation/kernels.cpp", "-lboost_context", "-pthread"]
            subprocess.run([*command, *source], check=True)

            def run(place):
                environment = {**os.environ, "CK_TILE_CHECK": "1", "SKIP": place}
                return subprocess.run(
                    [program], env=environment, capture_output=True, text=True, check=False
                )

            self.assertEqual(run("nothing").returncode, 0)
            self.assertTrue(places)
            for place in places:
                with self.subTest(place):
                    report = run(place).stderr
                    self.assertRegex(report, r"ck_tile check: .*(race|before its wait)")
                    print(f"{place}:", report.partition("check: ")[2].splitlines()[0])


if __name__ == "__main__":
    unittest.main()
