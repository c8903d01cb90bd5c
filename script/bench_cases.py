"""The cases that script/bench times: listed, given by the user, or drawn at random."""

import csv
import math
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROW_OPS = ("bias", "rowsum", "softmax", "layernorm", "rmsnorm")
GEMM_OPS = ("gemm", "tutorial_gemm")
OPS = ("copy", "add", "transpose", "permute", *ROW_OPS, *GEMM_OPS)
TYPE_BYTES = {"fp16": 2, "bf16": 2, "fp32": 4, "int8": 1}
WORKSPACE_BYTES = 48 << 10
SWEEP_CASES = 30
SWEEP_BYTES = 256 << 20


@dataclass
class Case:
    op: str
    case: str
    min_of_ceiling: float = 0
    min_of_peer: float = 0

    def __post_init__(self) -> None:
        if self.op in GEMM_OPS:
            self._parse_gemm()
        else:
            self._parse()
        if max(self.buffer_bytes[:3]) > 1 << 40:
            sys.exit(f"bench: '{self.case}' is past the limit of 1 TiB a tensor")

    def _parse_gemm(self) -> None:
        """The order says which of A and B are column-major. C is bf16."""
        match = re.fullmatch(r"(bf16|fp8) ([1-9]\d*(?:x[1-9]\d*){2})(?: ([RC]{2}))?", self.case)
        if not match:
            sys.exit(
                f"bench: '{self.case}' is not a case of gemm, such as 'bf16 99x128x64' (MxNxK) or, "
                "with the layouts of A and B, 'fp8 99x128x64 RC'"
            )
        self.type: str = match[1]
        self.shape = m, n, k = tuple(map(int, match[2].split("x")))
        self.order = tuple(int(layout == "C") for layout in match[3] or "RC")
        if self.op == "tutorial_gemm" and (self.type, self.order) != ("bf16", (0, 1)):
            sys.exit("bench: the tutorial's GEMM takes only bf16, in the layouts RC")
        size = 1 if self.type == "fp8" else 2
        # The workspace has room for copies of both operands, and for split-K.
        workspace = (m + n) * (k + 128) * size + (64 << 20)
        self.buffer_bytes = (m * k * size, n * k * size, m * n * 2, workspace)

    def _parse(self) -> None:
        example, pattern = "fp16 16x4095x4097", r"(x[1-9]\d*){1,2}"
        if self.op == "permute":
            example, pattern = "fp16 64x99x128 2-0-1", r"(x[1-9]\d*){0,7} \d(-\d)*"
        elif self.op in ROW_OPS:
            example, pattern = "bf16 32768x4099", r"x[1-9]\d*"
        if not re.fullmatch(rf"({'|'.join(TYPE_BYTES)}) [1-9]\d*{pattern}", self.case):
            sys.exit(f"bench: '{self.case}' is not a case of {self.op}, such as '{example}'")
        self.type, sizes, *order = self.case.split()
        if self.type == "int8" and self.op in ("add", *ROW_OPS):
            sys.exit(f"bench: {self.op} takes fp16, bf16 or fp32, not int8")

        self.shape = tuple(map(int, sizes.split("x")))
        self.order = tuple(map(int, order[0].split("-"))) if order else (0, 1)
        if self.op in ("copy", "add", "transpose"):
            self.shape = (1, *self.shape)[-3:]
            self.order = (0, 2, 1) if self.op == "transpose" else (0, 1, 2)
        if sorted(self.order) != list(range(len(self.shape))):
            sys.exit(f"bench: the order of '{self.case}' must name each dimension once")
        self.tensor_bytes = math.prod(self.shape) * TYPE_BYTES[self.type]
        # The second input also holds gamma and beta.
        second = self.tensor_bytes * (2 if self.op in ROW_OPS and self.shape[0] == 1 else 1)
        self.buffer_bytes = (self.tensor_bytes, second, self.tensor_bytes, WORKSPACE_BYTES)

    @property
    def work(self) -> float:
        """TFLOP for a GEMM. Otherwise GB: each input read once and each output written once."""
        return (
            2 * math.prod(self.shape) / 1e12 if self.op in GEMM_OPS else self._moved_bytes() / 1e9
        )

    def _moved_bytes(self) -> int:
        if self.op == "rowsum":
            return self.tensor_bytes + self.tensor_bytes // self.shape[1]
        columns = (
            {"layernorm": 2, "rmsnorm": 1, "bias": 1}.get(self.op, 0)
            * self.tensor_bytes
            // self.shape[0]
        )
        return (3 if self.op == "add" else 2) * self.tensor_bytes + columns


def listed_cases(path: Path) -> list[Case]:
    with path.open() as file:
        return [
            Case(
                row["op"], row["case"], float(row["min_of_ceiling"] or 0), float(row["min_of_peer"])
            )
            for row in csv.DictReader(file)
        ]


def variant_cases() -> list[Case]:
    """GEMMs from a few rows to many, on which each of the tiles should win somewhere."""
    draw = random.Random("variants")
    cases = []
    for i in range(SWEEP_CASES):
        m = round(2 ** draw.uniform(0, 14))
        n, k = (16 * round(2 ** draw.uniform(4, 10)) for _ in "nk")
        cases.append(Case("gemm", f"{'fp8' if i % 5 == 4 else 'bf16'} {m}x{n}x{k}"))
    return cases


def random_cases(op: str) -> list[Case]:
    """Just over 256 MiB each. Lengths are log-uniform: rows from 1 to 2^22, and for a permutation
    of rank 3 to 6, shares of the size. A GEMM's are multiples of 8 from 256 to 16384."""
    draw = random.Random(op)
    if op in GEMM_OPS:
        sizes = ([8 * round(2 ** draw.uniform(5, 11)) for _ in "mnk"] for _ in range(SWEEP_CASES))
        return [Case(op, f"bf16 {m}x{n}x{k}") for m, n, k in sizes]
    cases = []
    for _ in range(SWEEP_CASES):
        type_name = draw.choice(("fp16", "bf16", "fp32"))
        count = SWEEP_BYTES // TYPE_BYTES[type_name]
        if op in ROW_OPS:
            lengths = [int(2 ** draw.uniform(0, 22))]
        else:
            weights = [
                draw.uniform(0.2, 1) for _ in range(draw.randint(3, 6) if op == "permute" else 3)
            ]
            lengths = [round(count ** (weight / sum(weights))) for weight in weights[1:]]
        lengths.insert(0, count // math.prod(lengths) + 1)
        case = f"{type_name} {'x'.join(map(str, lengths))}"
        if op == "permute":
            case += " " + "-".join(map(str, draw.sample(range(len(lengths)), len(lengths))))
        cases.append(Case(op, case))
    return cases
