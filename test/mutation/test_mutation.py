"""Removes each synchronising statement from the project's kernels in turn. The checker must notice.

It must do so on each emulated chip that reaches the statement, and some chip must reach it.
"""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ("include/ck_tile/block", "include/ck_tile/ops", "example")
CHIPS = {"gfx942": "-DCK_TILE_EMULATED_GFX=942", "sm_90a": "-DCK_TILE_EMULATED_SM=90"}

WORDS = "(?<![aA])sync|fence|barrier|wait|commit|arrive|acquire|release|wgmma_begin|show_lds"
CALL = re.compile(rf"(\b\w*({WORDS})\w*|\.init|(?<![.\w])finish)(<.*>)?\(")
STATEMENT = re.compile(r"(?!return\b)[\w:]+(template )?[\w:.\[\]()]*(<.*>)?\(.*\);")
# Comments, definitions, names that only sound like barriers, and the calls that return a ring's
# stage, whose waits are removed inside them.
NOT_SYNCHRONISING = re.compile(
    r"^(//|: |CK_TILE_(HOST_)?DEVICE\b)|block_tile_reduce_sync|scheduling_barrier|barrier_ring<"
    r"|\.(wait|acquire)\(\),|= &?[\w.]+\.(wait|acquire)\(\);"
)

# The statements whose removal the emulator cannot show, by file and text, and why.
CLUSTER = "it orders the blocks of a cluster, and an emulated cluster has one block"
EARLY_START = "it waits for the kernel before, and emulated kernels run one at a time"
REJOINS = "store_tile beside it also synchronises the lanes, and the emulator keeps them together"
AFTER_WAIT = "a wait for wgmma comes before it, at which the emulator also synchronises the lanes"
SHUFFLES = "it gathers the lanes for a shuffle, and the emulator keeps them together"
STORES = "it waits for global stores, which the checker takes as done at the next barrier"
PINS = "an earlier wait has covered it, and it only keeps the compiler from using the sums too soon"
EXCEPTIONS = {
    ("block_ring.hpp", "wait_for_earlier_kernels();"): EARLY_START,
    ("decode.hpp", "wait_for_earlier_kernels();"): EARLY_START,
    ("sum_splits_kernel.hpp", "wait_for_earlier_kernels();"): EARLY_START,
    ("merge.hpp", "wait_for_earlier_kernels();"): EARLY_START,
    ("steps.hpp", "cluster_sync_relaxed();"): CLUSTER,
    ("default_2d_epilogue.hpp", "buffer_store_fence();"): STORES,
    ("engine.hpp", "cluster_sync_relaxed(site_);"): CLUSTER,
    ("hopper.hpp", "VGemm::wait(v_sums);"): PINS,
    ("merged_row.hpp", "sync_warp();"): SHUFFLES,
    ("tile_sink.hpp", "sync_warp(site);"): REJOINS,
    ("tma_ring.hpp", "cluster_sync();"): CLUSTER,
    ("tma_stages.hpp", "empty.arrive_at(get_cluster_rank() ^ 1, site);"): CLUSTER,
    ("tma_stages.hpp", "sync_warp(site);"): AFTER_WAIT,
    ("tma_stages.hpp", "wait_for_earlier_kernels(starts_next_);"): EARLY_START,
}
# Waits for wgmma, which are empty on the other chip.
ONLY_ON_SM_90A = {"wait(c, site);", "wait_for_gemms<0>(sums...);"}


def write_switchable_sources(directory):
    """Copies the sources so that $SKIP names a statement to skip.

    Returns each such name, with the statement's file and text.
    """
    statements = {}
    for kernels in KERNELS:
        for path in sorted((ROOT / kernels).rglob("*")):
            if path.suffix not in (".hpp", ".cpp", ".cu"):
                continue
            name = path.relative_to(ROOT / kernels.split("/")[0])
            lines = path.read_text().splitlines()
            for index, line in enumerate(lines):
                text, place = line.strip(), f"{name}:{index + 1}"
                if CALL.search(text) and not NOT_SYNCHRONISING.search(text):
                    if not STATEMENT.fullmatch(text):
                        raise AssertionError(f"{place}: give this call a line of its own: {text}")
                    lines[index] = f'if (!is_skipped("{place}")) {{ {text} }}'
                    statements[place] = (path.name, text)
            Path(directory, name).parent.mkdir(parents=True, exist_ok=True)
            Path(directory, name).write_text("\n".join(lines))
    return statements


def build(directory, chip):
    program = Path(directory, chip)
    includes = [f"-I{directory}", f"-I{ROOT}/include"]
    source = [ROOT / "test/mutation/kernels.cpp", "-lboost_context", "-pthread"]
    subprocess.run(
        ["c++", "-std=c++20", "-O1", CHIPS[chip], *includes, "-o", program, *source], check=True
    )
    return program


def run(program, skipped):
    environment = {**os.environ, "CK_TILE_CHECK": "1", "SKIP": skipped}
    return subprocess.run(
        [program], env=environment, capture_output=True, text=True, check=False, timeout=300
    )


class Mutation(unittest.TestCase):
    def test_each_removal_is_reported(self):
        with tempfile.TemporaryDirectory() as directory:
            statements = write_switchable_sources(directory)
            reached, missed = set(), set()
            for chip in CHIPS:
                program = build(directory, chip)
                whole = run(program, "nothing")
                self.assertEqual(whole.returncode, 0, whole.stderr)
                for place in filter(set(whole.stdout.split()).__contains__, statements):
                    if chip != "sm_90a" and statements[place][1] in ONLY_ON_SM_90A:
                        continue
                    finding = re.search("ck_tile check: (.*)", run(program, place).stderr)
                    print(f"{chip}: {place}: {finding[1] if finding else 'no finding'}")
                    reached.add(place)
                    if not finding:
                        missed.add(place)

        covered = reached - missed
        print(f"{len(covered)} of {len(statements)} synchronising statements are covered")
        excepted = {place for place, key in statements.items() if key in EXCEPTIONS}
        self.assertEqual(
            set(statements) - covered - excepted, set(), "neither covered nor excepted"
        )
        self.assertEqual(covered & excepted, set(), "covered, so no longer exceptions")
        self.assertEqual(set(EXCEPTIONS) - set(statements.values()), set(), "no such statements")


if __name__ == "__main__":
    unittest.main()
