"""usage: test_cli_rows.py BIN_DIR [unittest arguments]

Runs the row operators' examples as a user would. Exits 77 if there is no GPU for the results.
"""

import itertools
import sys
import unittest

from test_cli import EMULATED, FLOATS, NO_GPU, Example, run

REDUCE, SOFTMAX = "tile_example_reduce", "tile_example_softmax"
LAYERNORM, RMSNORM = "tile_example_layernorm2d_fwd", "tile_rmsnorm2d_fwd"
NORMS = {LAYERNORM: "-save_mv", RMSNORM: "-save_rms"}
PROGRAMS = (REDUCE, SOFTMAX, *NORMS)


class Refusals(Example):
    def test_bad_flags_are_quoted(self) -> None:
        bad = ("-m=0", "-n=x", "-prec=int8", "-stride=4095", "-x_stride=-2", "-kname=2", "-no=1")
        for program, flag in itertools.product(PROGRAMS, bad):
            self.assert_refused(program, flag, flag)
        norm_flags = ("-e=-1", "-e=nan", "-e=1e-5x", "-fadd=3", "-prec_i=fp8", "-y_stride=0")
        for program, flag in itertools.product(NORMS, norm_flags):
            self.assert_refused(program, flag, flag)

    def test_flags_that_disagree(self) -> None:
        self.assert_refused(SOFTMAX, "-stride=5000 -y_stride=6000", "contradicts -stride=5000")
        self.assert_refused(RMSNORM, "-prec=fp16 -prec_i=bf16", "contradicts -prec=fp16")
        self.assert_refused(LAYERNORM, "-xr_stride=5000", "-fadd=0 has no such matrix")
        self.assert_refused(LAYERNORM, "-fadd=2 -yr_stride=5000", "-fadd=2 has no such matrix")

    def test_what_is_lacking_is_named(self) -> None:
        for program in NORMS:
            for flag in ("-fquant=1", "-fquant=2", "-prec_sm=fp16", "-prec_sy=bf16"):
                self.assert_refused(program, flag, f"'{flag}': fused quantisation is not supported")
            self.assert_refused(program, "-prec_o=int8", "'-prec_o=int8': an output type")
        self.assert_refused(LAYERNORM, "-xbias=1", "'-xbias=1': a bias on the input")
        self.assert_refused(RMSNORM, "-save_unquant=1", "'-save_unquant=1': fused quantisation")

    def test_help(self) -> None:
        for program in PROGRAMS:
            self.assertIn("-x_stride", run(program, "--help").stdout)


@unittest.skipIf(NO_GPU, "no GPU")
class Results(Example):
    def test_shapes(self) -> None:
        shapes = ("-m=1 -n=1", "-m=301 -n=3", "-m=7 -n=769 -offset_in=1", "-m=2 -n=70001")
        for program, prec, shape in itertools.product(PROGRAMS, FLOATS, shapes):
            self.assertIn("kernel: ", self.assert_valid(program, f"{shape} -prec={prec}"))

    def test_strides(self) -> None:
        for program in PROGRAMS:
            self.assert_valid(program, "-m=7 -n=769 -stride=800 -offset_out=3")
        self.assert_valid(SOFTMAX, "-m=9 -n=65 -x_stride=67 -y_stride=72")

    def test_residual_and_statistics(self) -> None:
        strides = "-x_stride=301 -y_stride=302 -xr_stride=303 -yr_stride=304"
        for (program, save), prec in itertools.product(NORMS.items(), FLOATS):
            flags = f"-m=11 -n=300 -prec_i={prec} -prec_o={prec} {save}=1"
            self.assert_valid(program, f"{flags} -fadd=1 {strides}")
            self.assert_valid(program, f"{flags} -fadd=2 -e=0.5")

    def test_quiet_flags(self) -> None:
        output = run(SOFTMAX, "-m=2 -n=8 -v=0 -kname=0").stdout
        self.assertRegex(output, r"\nPerf: [^\n]*\n$")

    def test_a_size_past_memory_names_the_limit(self) -> None:
        for program in PROGRAMS:
            self.assert_refused(program, "-m=4294967296 -n=4294967296", "the limit is")
        self.assert_refused(REDUCE, f"-stride={2**50}", f"-stride={2**50} needs")

    @unittest.skipIf(EMULATED, "too large for the emulator")
    def test_past_2_to_the_31_elements(self) -> None:
        self.assert_valid(REDUCE, "-m=46341 -n=46343")
        self.assert_valid(SOFTMAX, "-m=2100000 -n=1024")
        for program in NORMS:
            self.assert_valid(program, "-m=70000 -n=769 -stride=31000 -prec=bf16")


if __name__ == "__main__":
    outcome = unittest.main(exit=False).result
    sys.exit((77 if NO_GPU else 0) if outcome.wasSuccessful() else 1)
