"""usage: test_cli_fmha.py BIN_DIR [unittest arguments]

Runs the attention examples as a user would. Exits 77 if there is no GPU.
"""

import itertools
import re
import sys
import unittest

from test_cli import EMULATED, NO_GPU, Example, run

FWD, BWD = "tile_example_fmha_fwd", "tile_example_fmha_bwd"
SMALL = "-b=2 -h=2 -s=70 -d=32"
BAD = (
    "-b=0 -h=-2 -h_k=0 -s=1e3 -s=12x -s_k=-2 -s=99999999999999999999 -d=60 -d=264 -d=-1 -d_v=4 "
    "-prec=fp32 -mode=2 -bias=x -sinks=yes -p_drop=1 -p_drop=nan -logits_soft_cap=-1 "
    "-scale_s=inf -scale_s=big -offset_in=1 -offset_out=8 -v=2 -repeat=0 -nope=1 "
    "-mask=causal -mask=1 -mask=top -mask=b: -mask=b:5 -mask=b:5, -mask=b:,5 -mask=b:5,0,1 "
    "-mask=b:-2,0 -mask=b:1.5,0 -mask=b5,0 -mask=x:1,1 -mask=b:99999999999999999999,0"
)


class Refusals(Example):
    def test_bad_flags_are_quoted(self):
        for program, flag in itertools.product((FWD, BWD), BAD.split()):
            self.assert_refused(program, flag, f"'{flag}'")
        for flag in ("-lse=2", "-page_block_size=-1", "-num_splits=-1", "-deterministic=1"):
            self.assert_refused(FWD, flag, f"'{flag}'")
        for flag in ("-deterministic=2", "-page_block_size=16"):
            self.assert_refused(BWD, flag, f"'{flag}'")

    def test_flags_that_disagree(self):
        for program in (FWD, BWD):
            self.assert_refused(program, "-h=6 -h_k=4", "'-h_k=4': expected a divisor of -h=6")
            self.assert_refused(program, "-mode=1 -b=9999 -s=999999", "the limit is 2^29 rows")
        self.assert_refused(FWD, "-p_drop=0.1 -page_block_size=16", "no dropout with")

    def test_help(self):
        for program, flag in itertools.product((FWD, BWD), ("-?", "-h", "--help")):
            result = run(program, flag)
            self.assertEqual(result.returncode, 0)
            self.assertIn("-mask", result.stdout)

    @unittest.skipIf(NO_GPU, "no GPU")
    def test_a_size_past_memory_names_the_limit(self):
        for program in (FWD, BWD):
            self.assert_refused(program, "-b=500000000 -s=500000000", "the limit is")
            self.assert_refused(program, "-b=1 -h=1 -d=8 -s=9000000 -bias=e", "the limit is")


@unittest.skipIf(NO_GPU, "no GPU")
class Results(Example):
    def test_options(self):
        for program, flags in itertools.product(
            (FWD, BWD),
            (
                "-prec=bf16 -h=4 -h_k=2 -s_k=33 -mask=b",
                "-s_k=150 -mask=t -d=72 -d_v=40 -bias=a -sinks=1",
                "-mode=1 -b=4 -mask=b:20,3 -seed=5",
                "-mask t:-1,4 -bias=e -logits_soft_cap=5 -scale_s=0.3 -p_drop=0.2",
                "-b=1 -h=1 -s=1 -d=256",
            ),
        ):
            self.assert_valid(program, f"{SMALL} {flags}")
        self.assert_valid(FWD, f"{SMALL} -lse=1 -s_k=9 -mask=b")
        self.assert_valid(BWD, f"{SMALL} -deterministic=1")

    def test_pages_and_splits(self):
        for flags in (
            "-s=1 -s_k=700 -page_block_size=16",
            "-s=3 -s_k=300 -page_block_size=7 -num_splits=3 -mode=1 -mask=b -lse=1 -prec=bf16",
            "-s_k=300 -num_splits=2",
        ):
            self.assertRegex(self.assert_valid(FWD, f"{SMALL} {flags}"), "kernel: (narrow|wide)")

    def test_the_rate_counts_visible_keys(self):
        for program, mask, scores in ((FWD, "0", 4900), (FWD, "b:1,0", 139), (BWD, "t", 2485)):
            output = self.assert_valid(program, f"{SMALL} -mask={mask}")
            ms, rate = map(float, re.search(r"Perf: (\S+) ms, .*, (\S+) TFLOP/s", output).groups())
            each = 4 * 32 * (2.5 if program == BWD else 1)
            self.assertAlmostEqual(ms * rate * 1e9 / (2 * 2 * scores * each), 1, places=3)

    @unittest.skipIf(EMULATED, "too slow")
    def test_large_problems_are_sampled(self):
        for program in (FWD, BWD):
            self.assert_valid(program, "-b=1 -h=8 -h_k=2 -s=8200 -mask=b -prec=bf16")
        self.assert_valid(FWD, "-b=2 -h=8 -h_k=2 -s=1 -s_k=100000 -page_block_size=16")


if __name__ == "__main__":
    passed = unittest.main(exit=False).result.wasSuccessful()
    sys.exit(1 if not passed else 77 if NO_GPU else 0)
