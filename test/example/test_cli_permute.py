"""usage: test_cli_permute.py BIN_DIR [unittest arguments]

Runs the permute and elementwise examples as a user would. Exits 77 if there is no GPU.
"""

import sys
import unittest

from test_cli import EMULATED, FLOATS, NO_GPU, Example

PERMUTE, ELEMENTWISE = "tile_example_permute", "tile_example_elementwise"


class Refusals(Example):
    def test_bad_flags_are_quoted(self) -> None:
        shapes = ("2,0,4", "2,x,4", "2,3", "1,1,1,1,1,1,1,1,1", "2,3,99999999999999999999")
        for flag in (*(f"-shape={s}" for s in shapes), "-perm=0,0,1", "-perm=1,2,3", "-prec=fp64"):
            self.assert_refused(PERMUTE, flag, flag)
        for flag in ("-m=0", "-stride=1023", "-op=mul", "-broadcast=all", "-prec=int8"):
            self.assert_refused(ELEMENTWISE, flag, flag)
        self.assert_refused(ELEMENTWISE, "-op=square -broadcast=row", "-broadcast=row")


@unittest.skipIf(NO_GPU, "no GPU")
class Results(Example):
    def test_permute(self) -> None:
        for prec in (*FLOATS, "fp8", "int8"):
            flags = f"-shape=7,33,5,41 -perm=3,0,2,1 -offset_in=1 -offset_out=3 -prec={prec}"
            self.assertIn("kernel: boxes", self.assert_valid(PERMUTE, f"{flags} -kname=1"))

    def test_elementwise(self) -> None:
        kinds = ("", "-broadcast=row", "-broadcast=column", "-op=square", "-op=transpose")
        for prec in FLOATS:
            for kind in kinds:
                self.assert_valid(ELEMENTWISE, f"-m=37 -n=301 -stride=304 -prec={prec} {kind}")
        self.assert_valid(ELEMENTWISE, "-m=1 -n=1 -offset_in=1 -offset_out=3")

    def test_a_size_past_memory_names_the_limit(self) -> None:
        self.assert_refused(PERMUTE, "-shape=4294967296,4294967296,2", "the limit is")
        self.assert_refused(ELEMENTWISE, "-n=1 -stride=4294967296000", "the limit is")

    @unittest.skipIf(EMULATED, "test_ops_limits covers these paths on the emulator")
    def test_past_32_bit_offsets(self) -> None:
        self.assert_valid(PERMUTE, "-shape=1291,1301,1283 -perm=2,1,0 -prec=int8")
        self.assert_valid(ELEMENTWISE, "-m=46341 -n=46343 -broadcast=row")


if __name__ == "__main__":
    passed = unittest.main(exit=False).result.wasSuccessful()
    sys.exit(1 if not passed else 77 if NO_GPU else 0)
