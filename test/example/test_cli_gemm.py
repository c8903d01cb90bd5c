"""usage: test_cli_gemm.py BIN_DIR [unittest arguments]

Runs the GEMM example as a user would. Exits 77 if there is no GPU.
"""

import itertools
import sys
import unittest

from test_cli import EMULATED, NO_GPU, Example, run

GEMM = "tile_example_gemm_basic"
QUANT, GROUPED = "tile_example_gemm_quant", "tile_example_grouped_gemm"
SMALL = "-m=257 -n=129 -k=72"


class Refusals(Example):
    def refused(self, flags, text):
        result = run(GEMM, flags)
        self.assertEqual(result.returncode, 1, flags)
        self.assertIn(text, result.stderr)

    def test_bad_flags_are_quoted(self):
        flags = "-m=0 -k=x -a_layout=T -stride_a=5 -stride_c=-1 -split_k=-1 -prec=fp64 -v=3"
        for flag in (*flags.split(), "-init=3", "-timer=sun", "-activation=tanh"):
            self.refused(flag, flag)

        for flag in ("-prec=fp16", "-quant_mode=row", "-k=0", "-group_size=48", "-split_k=-1"):
            self.assert_refused(QUANT, flag, flag)
        for flag in ("-Ms=3,-1", "-Ms=3,x", "-Ms=", "-Ms=2000000000,1", "-cut=b", "-prec=int8"):
            self.assert_refused(GROUPED, flag, "-Ms" if "Ms" in flag else flag)
        self.assert_refused(GROUPED, "-m=64", "-Ms")
        self.assert_refused(QUANT, "-prec=fp8 -group_size=32", "only for -prec=int4")

    @unittest.skipIf(NO_GPU, "no GPU")
    def test_a_size_past_memory_names_the_limit(self):
        self.refused("-m=2000000000 -n=2000000000", "the limit is")
        self.assert_refused(QUANT, "-m=2000000000 -n=2000000000", "the limit is")
        self.assert_refused(GROUPED, "-Ms=2000000000 -n=2000000000", "the limit is")


@unittest.skipIf(NO_GPU, "no GPU")
class Results(Example):
    def test_types(self):
        for prec in ("fp16", "bf16", "fp32", "fp8", "bf8"):
            self.assertIn("TFLOP/s", self.assert_valid(GEMM, f"{SMALL} -prec={prec}"))

    def test_options(self):
        for flags in (
            "-a_layout=C -b_layout=R -c_layout=C -stride_a=264 -stride_b=136 -stride_c=300 -v=1",
            "-split_k=2 -batch=2 -bias=1 -activation=gelu -offset_in=1 -offset_out=3",
            "-bias=1 -activation=relu -c_layout=C -init=1 -timer=cpu",
            "-activation=silu -persistent=1",
            "-bias=1 -init=2 -split_k=0",
        ):
            self.assert_valid(GEMM, f"{SMALL} {flags}")

    def test_quantised(self):
        for prec, mode in itertools.product(("fp8", "int8", "int4"), ("tensor", "rowcol", "block")):
            self.assert_valid(QUANT, f"-m=70 -n=144 -k=272 -prec={prec} -quant_mode={mode}")
        self.assert_valid(QUANT, "-m=1 -n=129 -k=259 -prec=int4 -group_size=32 -split_k=2")
        self.assert_valid(QUANT, "-m=9 -n=129 -k=259 -offset_in=1 -offset_out=3")

    def test_grouped(self):
        for prec, cut in itertools.product(("fp16", "bf16", "fp8"), "mnk"):
            sizes = " ".join(f"-{name}=48" for name in "mnk" if name != cut)
            self.assert_valid(GROUPED, f"-Ms=162,0,77 {sizes} -prec={prec} -cut={cut}")
        self.assert_valid(GROUPED, "-Ms=0,0 -n=8 -k=8")
        self.assert_valid(GROUPED, "-Ms=5 -n=7 -k=9 -offset_in=1 -offset_out=1")

    @unittest.skipIf(EMULATED, "too slow")
    def test_past_32_bit_offsets(self):
        self.assert_valid(GEMM, "-m=140 -n=9 -k=99 -stride_a=16000001 -stride_c=16000008 -prec=fp8")
        self.assert_valid(GEMM, "-m=140 -n=8 -k=99 -stride_a=16000000 -stride_b=112 -prec=fp8")


if __name__ == "__main__":
    passed = unittest.main(exit=False).result.wasSuccessful()
    sys.exit(1 if not passed else 77 if NO_GPU else 0)
