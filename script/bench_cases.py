"""The cases that script/bench times: listed, given by the user, or drawn at random."""

import csv
import math
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROW_OPS = ("bias", "rowsum", "softmax", "layernorm", "rmsnorm")
OPS = ("copy", "add", "transpose", "permute", *ROW_OPS)
TYPE_BYTES = {"fp16": 2, "bf16": 2, "fp32": 4, "int8": 1}
SWEEP_CASES = 30
SWEEP_BYTES = 256 << 20


@dataclass
class Case:
    op: str
    case: str
    min_of_ceiling: float = 0
    min_of_peer: float = 0

    def __post_init__(self) -> None:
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
        if self.tensor_bytes > 1 << 40:
            sys.exit(f"bench: '{self.case}' is past the limit of 1 TiB a tensor")

    @property
    def moved_bytes(self) -> int:
        """Each input read once and each output written once."""
        if self.op == "rowsum":
            return self.tensor_bytes + self.tensor_bytes // self.shape[1]
        columns = (
            {"layernorm": 2, "rmsnorm": 1, "bias": 1}.get(self.op, 0) * self.tensor_bytes // self.shape[0]
        )
        return (3 if self.op == "add" else 2) * self.tensor_bytes + columns


def listed_cases(path: Path) -> list[Case]:
    with path.open() as file:
        return [
            Case(row["op"], row["case"], float(row["min_of_ceiling"]), float(row["min_of_peer"]))
            for row in csv.DictReader(file)
        ]


def random_cases(op: str) -> list[Case]:
    """Just over 256 MiB each. Lengths are log-uniform: rows from 1 to 2^22, and for a permutation
    of rank 3 to 6, shares of the size."""
    draw = random.Random(op)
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
