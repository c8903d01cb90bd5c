"""usage: test_cli.py BIN_DIR [unittest arguments]

Runs the examples as a user would. Exits 77 if only the refusals could be tested, for want of a GPU.
"""

import itertools
import subprocess
import sys
import unittest
from pathlib import Path

BIN = Path(sys.argv.pop(1))
COPY, ADD, TRANSPOSE = "test_copy_kernel", "tile_example_add", "tile_example_batched_transpose"
FLOATS = ("fp16", "bf16", "fp32")


def run(program: str, flags: str) -> subprocess.CompletedProcess[str]:
    command = [str(BIN / program), *flags.split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


PROBE = run(COPY, "")
NO_GPU = "no GPU" in PROBE.stderr
EMULATED = "back end: cpu" in PROBE.stdout


class Example(unittest.TestCase):
    def assert_valid(self, program: str, flags: str) -> str:
        result = run(program, f"-warmup=0 -repeat=1 {flags}")
        self.assertEqual(result.returncode, 0, f"{program} {flags}: {result.stderr}")
        self.assertRegex(result.stdout, r"back end: \w+, device: .+\nPerf: \S+ ms, \S+ GB/s")
        self.assertIn("valid:y", result.stdout)
        self.assertEqual("(emulated" in result.stdout, EMULATED)
        return result.stdout

    def assert_refused(self, program: str, flags: str, text: str) -> None:
        result = run(program, flags)
        self.assertEqual(result.returncode, 255, f"{program} {flags}")
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        self.assertIn(text, result.stderr)


class Refusals(Example):
    def test_bad_flags_are_quoted(self) -> None:
        bad = ("-nope=1", "-prec=fp64", "-m=abc", "-m=12x", "-n=-4", "-m=0", "-repeat=0", "-v=2")
        for program, flag in itertools.product((COPY, ADD, TRANSPOSE), bad):
            self.assert_refused(program, flag, flag)
        self.assert_refused(ADD, "-m=99999999999999999999", "-m=99999999999999999999")
        self.assert_refused(ADD, "-prec=int8", "-prec=int8")
        self.assert_refused(COPY, "-id=2", "-id=2")
        self.assert_refused(COPY, "-async=1 -id=1", "-id=1")

    def test_transpose_flags_that_disagree(self) -> None:
        self.assert_refused(TRANSPOSE, "-m=4 -C=3", "-C=3")
        self.assert_refused(TRANSPOSE, "-pr=fp16 -prec=bf16", "-pr=fp16")
        self.assert_refused(TRANSPOSE, "-layout_in=NCHW -layout_out=NCHW", "-layout_out=NCHW")
        self.assert_refused(TRANSPOSE, "-layout_in=CHWN", "-layout_in=CHWN")
        self.assert_refused(TRANSPOSE, "-pipeline=2", "-pipeline=2")

    def test_help(self) -> None:
        for program, flag in itertools.product((COPY, ADD, TRANSPOSE), ("-?", "-h", "--help")):
            result = run(program, flag)
            self.assertEqual(result.returncode, 0)
            self.assertIn("-prec", result.stdout)

    @unittest.skipUnless(NO_GPU, "a device is present")
    def test_missing_gpu(self) -> None:
        for program in (COPY, ADD, TRANSPOSE):
            self.assert_refused(program, "", "no GPU")


@unittest.skipIf(NO_GPU, "no GPU")
class Results(Example):
    def test_copy(self) -> None:
        for prec, warp in itertools.product((*FLOATS, "fp8", "int8"), (-1, 0, 1)):
            self.assert_valid(COPY, f"-m=127 -n=601 -prec={prec} -id={warp} -offset_out={warp + 1}")
        for warp in (-1, 0):
            self.assert_valid(COPY, f"-m=1 -n=1 -id={warp}")
            self.assert_valid(COPY, f"-m=65 -n=129 -prec=fp32 -offset_in=1 -id={warp}")

    def test_async_copy(self) -> None:
        for prec, offset in itertools.product(("int8", "fp16", "fp32"), (0, 1, 2)):
            self.assert_valid(COPY, f"-async=1 -m=127 -n=601 -prec={prec} -offset_in={offset}")
        self.assert_valid(COPY, "-async=1 -m=1 -n=1 -offset_out=3")

    def test_add(self) -> None:
        for prec in FLOATS:
            self.assert_valid(ADD, f"-m=1 -n=1 -prec={prec}")
            self.assert_valid(ADD, f"-m 63 --n=1025 -prec={prec} -offset_in=1 -offset_out=6")

    def test_transpose(self) -> None:
        for prec, pipeline in itertools.product(("fp16", "fp32", "int8"), ("auto", 0, 1)):
            self.assert_valid(TRANSPOSE, f"-batch=2 -m=331 -n=67 -prec={prec} -pipeline={pipeline}")
            self.assert_valid(TRANSPOSE, f"-pr={prec} -pipeline={pipeline} -offset_in=1")
        self.assert_valid(
            TRANSPOSE, "-N=2 -C=3 -H=17 -W=9 -layout_in=NHWC -layout_out=NCHW -pr=fp8"
        )
        self.assert_valid(TRANSPOSE, "-batch=70000 -m=1 -n=2 -pipeline=0 -pr=bf16")
        self.assertIn("kernel: aligned", self.assert_valid(TRANSPOSE, "-m=4096 -n=4096 -kname=1"))

    def test_a_size_past_memory_names_the_limit(self) -> None:
        for program in (COPY, ADD, TRANSPOSE):
            self.assert_refused(program, "-m=4294967296 -n=4294967296", "the limit is")

    @unittest.skipIf(EMULATED, "test_ops_limits covers these paths on the emulator")
    def test_past_32_bit_offsets(self) -> None:
        self.assert_valid(TRANSPOSE, "-m=23200 -n=23200 -prec=fp32")
        self.assert_valid(TRANSPOSE, "-m=46341 -n=46343 -prec=int8")
        self.assert_valid(TRANSPOSE, "-m=1 -n=2147483999 -prec=int8")
        self.assert_valid(COPY, "-m=46341 -n=46343 -prec=int8 -id=-1")
        self.assert_valid(COPY, "-m=46341 -n=46343 -prec=int8 -id=1")
        self.assert_valid(ADD, "-m=46341 -n=46343")


if __name__ == "__main__":
    passed = unittest.main(exit=False).result.wasSuccessful()
    sys.exit(1 if not passed else 77 if NO_GPU else 0)
