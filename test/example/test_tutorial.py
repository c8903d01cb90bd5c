"""usage: test_tutorial.py BIN_DIR

The tutorial's code is that of example/tutorial, and its commands print what it shows.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BIN = Path(sys.argv.pop(1)).resolve()
ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


class Tutorial(unittest.TestCase):
    def test_code(self):
        sources = " ".join(path.read_text() for path in (ROOT / "example/tutorial").iterdir())
        self.assertTrue(blocks("cpp"))
        for block in blocks("cpp"):
            self.assertIn(" ".join(block.split()), " ".join(sources.split()))

    def test_commands_and_picture(self):
        plain = {k: v for k, v in os.environ.items() if not k.startswith("CK_TILE_")}
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "bin").symlink_to(BIN)
            for shown_run in "".join(blocks("console")).split("$ ")[1:]:
                command, *shown = shown_run.splitlines()
                result = subprocess.run(
                    command,
                    shell=True,
                    cwd=directory,
                    env=plain,
                    capture_output=True,
                    text=True,
                    check=False,
                )
                printed = (result.stdout + result.stderr).replace(f"{ROOT}/", "").splitlines()
                self.assertEqual(result.returncode != 0, "error:" in shown_run, command)
                for line in shown:
                    self.assertIn(line, printed, command)
            picture = Path(directory, "tutorial.svg").read_bytes()
        self.assertEqual(picture, (ROOT / "docs/images/tutorial.svg").read_bytes())


if __name__ == "__main__":
    unittest.main()
