"""Holds the porting page's lists of CK Tile's header paths to the tree."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY, FORWARDERS = ROOT / "include/ck_tile", ROOT / "include/compat/ck_tile"


def expanded(pattern):
    """Expands braces as a shell does."""
    if not (group := re.search(r"\{([^{}]*)\}", pattern)):
        return [pattern]
    choices = group[1].split(",")
    return [name for choice in choices for name in expanded(pattern.replace(group[0], choice, 1))]


def listed(heading):
    """Returns the paths in the list under a heading of the page."""
    section = (ROOT / "docs/porting.md").read_text().split(f"\n### {heading}\n")[1].split("\n#")[0]
    patterns = re.findall(r"^- `([^`]+)`", section, re.MULTILINE)
    return sorted({name for pattern in patterns for name in expanded(pattern)})


def headers(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


class HeaderPaths(unittest.TestCase):
    maxDiff = None

    def test_the_page_lists_exactly_the_forwarding_headers(self):
        self.assertEqual(listed("With `include/compat` too"), headers(FORWARDERS))

    def test_the_other_paths_on_the_page_exist(self):
        paths = listed("With `include`")
        self.assertIn("core/tensor/load_tile.hpp", paths)
        self.assertEqual(set(paths) - set(headers(LIBRARY)), set())

    def test_each_only_forwards_and_hides_nothing(self):
        for name in headers(FORWARDERS):
            with self.subTest(name):
                text = (FORWARDERS / name).read_text()
                target = re.fullmatch(r'#pragma once\n\n#include "ck_tile/(.+)"\n', text)
                self.assertTrue(target and (LIBRARY / target[1]).is_file())
                self.assertFalse((LIBRARY / name).exists())


if __name__ == "__main__":
    unittest.main()
