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
QUANTIZE, GATED = "tile_example_quantize", "tile_example_act_and_mul"
ADD_NORM, BACKWARD = "tile_add_rmsnorm2d_rdquant_fwd", "tile_example_layernorm2d_bwd"
ROPE, ROUTING = "tile_example_rope", "tile_example_topk_softmax"
PROGRAMS = (REDUCE, SOFTMAX, *NORMS, ADD_NORM, QUANTIZE, GATED, BACKWARD)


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
            for flag in ("-prec_sm=fp16", "-prec_sy=bf16"):
                self.assert_refused(program, flag, f"'{flag}': a type other than fp32")
            self.assert_refused(program, "-prec_o=int8", "'-prec_o=int8': an output type")
        self.assert_refused(LAYERNORM, "-xbias=1", "'-xbias=1': a bias on the input")

    def test_flags_of_the_fused_operators(self) -> None:
        self.assert_refused(RMSNORM, "-group=128", "'-group=128': it needs -fquant")
        bad = {
            QUANTIZE: ("-fquant=0", "-group=24", "-prec_o=fp16"),
            GATED: ("-act=relu",),
            BACKWARD: ("-of=gemm",),
            ROPE: ("-d=63", "-rotary_dim=130", "-rotary_dim=0", "-prec_kv=int8", "-t=0"),
            ROUTING: ("-k=9", "-e=4097", "-scores=max", "-n=-1"),
        }
        for program, flags in bad.items():
            for flag in flags:
                self.assert_refused(program, flag, flag)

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
            self.assert_valid(program, "-m=7 -n=769 -stride=1600 -offset_out=3")
        self.assert_valid(SOFTMAX, "-m=9 -n=65 -x_stride=67 -y_stride=72")
        self.assert_refused(GATED, "-n=8 -x_stride=15", "a row's length, which is 16")

    def test_residual_and_statistics(self) -> None:
        strides = "-x_stride=301 -y_stride=302 -xr_stride=303 -yr_stride=304"
        for (program, save), prec in itertools.product(NORMS.items(), FLOATS):
            flags = f"-m=11 -n=300 -prec_i={prec} -prec_o={prec} {save}=1"
            self.assert_valid(program, f"{flags} -fadd=1 {strides}")
            self.assert_valid(program, f"{flags} -fadd=2 -e=0.5")

    def test_quantised_results(self) -> None:
        ways = ("-fquant=1", "-fquant=2 -prec_o=fp8 -group=128", "-fquant=1 -group=8 -y_stride=333")
        for program, (way, prec) in itertools.product(
            (*NORMS, QUANTIZE, GATED), zip(ways, FLOATS, strict=True)
        ):
            self.assert_valid(program, f"-m=11 -n=300 -prec={prec} {way}")
        self.assert_valid(LAYERNORM, "-m=11 -n=304 -fquant=1 -fadd=1 -save_unquant=1 -save_mv=1")

    def test_activations_and_gradients(self) -> None:
        for prec, shape in itertools.product(FLOATS, ("-m=70 -n=2", "-m=9 -n=2056")):
            for act in ("gelu", "gelu_tanh"):
                self.assert_valid(GATED, f"{shape} -prec={prec} -act={act}")
            for forward in ("rmsnorm", "softmax"):
                self.assert_valid(BACKWARD, f"{shape} -prec={prec} -of={forward}")

    def test_rope(self) -> None:
        ways = (
            "-prec_kv=fp8 -repeat=2",
            "-d=10 -rotary_dim=6 -rotary_interleaved=1 -page_block_size=3 -offset_in=1",
            "-page_block_size=0",
        )
        for prec, way in itertools.product(FLOATS, ways):
            self.assert_valid(ROPE, f"-t=19 -h=3 -h_k=1 -prec={prec} {way}")

    def test_routing(self) -> None:
        ways = (
            "-t=1 -e=1 -k=1",
            "-t=77 -e=60 -k=4 -n=50 -renormalize=1",
            "-t=5 -e=256 -k=8 -scores=sigmoid",
        )
        for prec, way in itertools.product(FLOATS, ways):
            self.assert_valid(ROUTING, f"-prec={prec} {way}")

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
