"""Runs script/report beside stand-ins for the scripts that it calls."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Report(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory(prefix="ck tile ")
        self.addCleanup(directory.cleanup)
        self.root = Path(directory.name)
        self.file = self.root / "ck_tile-report.md"
        (self.root / "script").mkdir()
        shutil.copy(ROOT / "script/report", self.root / "script")
        self.mock("detect-target", "echo gfx942")
        self.mock("test", "echo '100% tests passed'")
        self.mock("bench", 'echo "| table $1 |"')

    def mock(self, name, command):
        program = self.root / "script" / name
        program.write_text(f"#!/bin/sh\n{command}\n")
        program.chmod(0o755)

    def report(self):
        return subprocess.run(
            [self.root / "script/report"],
            cwd=self.root,
            capture_output=True,
            text=True,
            check=False,
        )

    def test_holds_every_step(self):
        self.assertEqual(self.report().returncode, 0)
        lines = self.file.read_text().splitlines()
        for line in ("# ck_tile on gfx942", "    100% tests passed", "| table --variants |"):
            self.assertIn(line, lines)

    def test_goes_on_after_a_failure(self):
        self.mock("test", "echo '# wrong result' >&2; exit 8")
        result = self.report()
        self.assertEqual(result.returncode, 1)
        self.assertIn("failed, and it says why: Tests\n", result.stderr)
        for text in ("**failed** with status 8", "\n    # wrong result\n", "| table --variants |"):
            self.assertIn(text, self.file.read_text())

    def test_keeps_an_earlier_report(self):
        self.file.write_text("earlier")
        self.assertIn("File exists", self.report().stderr)
        self.assertEqual(self.file.read_text(), "earlier")

    def test_needs_a_gpu(self):
        self.mock("detect-target", "echo cpu")
        self.assertIn("no GPU was found", self.report().stderr)
        self.assertFalse(self.file.exists())


if __name__ == "__main__":
    unittest.main()
