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
ATTENTION_OPS = ("attention", "attention_bwd", "decode", "tutorial_attention")
OPS = ("copy", "add", "transpose", "permute", *ROW_OPS, *GEMM_OPS, *ATTENTION_OPS)
# Their rates are in TFLOP/s, and they have no ceiling.
ARITHMETIC_OPS = (*GEMM_OPS, "attention", "attention_bwd", "tutorial_attention")
TYPE_BYTES = {"fp16": 2, "bf16": 2, "fp32": 4, "int8": 1}
WORKSPACE_BYTES = 48 << 10
SWEEP_CASES = 30
SWEEP_BYTES = 256 << 20
# An attention is small if an H100 at its best would take less than 150 microseconds. Its copies are
# then twice the largest last-level cache, which is an MI300's.
SMALL_TFLOP, SMALL_BYTES = 0.1, 450e6
COPIES_BYTES, MOST_COPIES = 512 << 20, 128


@dataclass
class Case:
    op: str
    case: str
    min_of_ceiling: float = 0
    min_of_peer: float = 0

    def __post_init__(self) -> None:
        if self.op in GEMM_OPS:
            self._parse_gemm()
        elif self.op in ATTENTION_OPS:
            self._parse_attention()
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

    def _parse_attention(self) -> None:
        """bench/attention.hpp says what the shape and the buffers hold."""
        n = r"([1-9]\d*)"
        pattern = rf"(bf16) b{n} h{n}/{n} s{n} d{n}( causal)?"
        example = "bf16 b2 h32/8 s1000 d128 causal"
        if self.op == "decode":
            pattern = rf"(bf16|fp8) b{n} h{n}/{n} kv{n} d{n} page{n}"
            example = "fp8 b2 h32/8 kv1000 d128 page16"
        match = re.fullmatch(pattern, self.case)
        if not match:
            sys.exit(
                f"bench: '{self.case}' is not a case of {self.op}, such as '{example}' "
                "(batch, heads/KV heads, length, head size)"
            )
        self.type, self.is_causal = match[1], match[7] == " causal"
        batch, heads, kv_heads, length, size = map(int, match.groups()[1:6])
        last = int(match[7] if self.op == "decode" else self.is_causal)
        self.shape, self.order = (batch, heads, kv_heads, length, size, last), ()
        if heads % kv_heads:
            sys.exit(f"bench: the KV heads of '{self.case}' must divide its heads")
        if self.op == "tutorial_attention" and (size, self.is_causal) != (128, True):
            sys.exit("bench: the tutorial's attention is causal, with a head size of 128")
        if self.op in ("attention_bwd", "decode") and size > 128:
            sys.exit(f"bench: {self.op} is built for head sizes up to 128")

        queries, keys = (
            (1, last * math.ceil(length / last)) if self.op == "decode" else (length, length)
        )
        q = 2 * batch * queries * heads * size
        kv = (2 if self.type == "fp8" else 4) * batch * keys * kv_heads * size
        tensors = (2 * q, kv, q + kv) if self.op == "attention_bwd" else (q, kv, q)
        self.buffer_bytes = (*tensors, WORKSPACE_BYTES)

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
    def tensor_types(self) -> tuple[str, ...]:
        return ("bf16", self.type, "bf16") if self.op == "decode" else (self.type,) * 3

    @property
    def copies(self) -> int:
        """A small attention is timed as a graph over so many copies of its buffers."""
        size = sum(self.buffer_bytes[:3])
        if self.op not in ATTENTION_OPS or size > SMALL_BYTES or self._tflop() > SMALL_TFLOP:
            return 1
        return min(math.ceil(COPIES_BYTES / size), MOST_COPIES)

    @property
    def work(self) -> float:
        """Of all copies. TFLOP, or GB with each input read once and each output written once."""
        each = self._tflop() if self.op in ARITHMETIC_OPS else self._moved_bytes() / 1e9
        return each * self.copies

    def _tflop(self) -> float:
        if self.op in GEMM_OPS:
            return 2 * math.prod(self.shape) / 1e12
        batch, heads, _, length, size, _ = self.shape
        scores = length * (1 if self.op == "decode" else length) / (2 if self.is_causal else 1)
        return (10 if self.op == "attention_bwd" else 4) * batch * heads * scores * size / 1e12

    def _moved_bytes(self) -> int:
        if self.op == "decode":  # Only the keys and values count.
            batch, _, kv_heads, length, size, _ = self.shape
            return (2 if self.type == "fp8" else 4) * batch * length * kv_heads * size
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
        _, *rows = csv.reader(file)
    return [Case(op, case, *(float(x or 0) for x in shares)) for op, case, *shares in rows]


def variant_cases() -> list[Case]:
    """GEMMs from a few rows to many, on which each of the tiles should win somewhere."""
    draw = random.Random("variants")
    cases = []
    for i in range(SWEEP_CASES):
        m = round(2 ** draw.uniform(0, 14))
        n, k = (16 * round(2 ** draw.uniform(4, 10)) for _ in "nk")
        cases.append(Case("gemm", f"{'fp8' if i % 5 == 4 else 'bf16'} {m}x{n}x{k}"))
    return cases


def random_attention(op: str, draw: random.Random) -> Case:
    """The length is log-uniform from 64 to 16384, and the batch makes up 2048 to 32768 tokens.
    A decode has twice the batch and four times the length."""
    sizes = {"attention": (64, 64, 72, 80, 96, 128, 128, 128, 192, 256), "attention_bwd": (64, 128)}
    size = draw.choice(sizes.get(op, (128,)))
    heads = draw.choice([count for count in (8, 12, 16, 24, 32, 40, 64) if count * size <= 5120])
    group = draw.choice([count for count in (1, 1, 1, 2, 4, 8) if heads % count == 0])
    length = round(2 ** draw.uniform(6, 14))
    batch = max(round(2 ** draw.uniform(11, 15) / length), 1)
    if op == "decode":
        return Case(
            op, f"bf16 b{2 * batch} h{heads}/{heads // group} kv{4 * length} d{size} page16"
        )
    mask = " causal" if op == "tutorial_attention" or draw.random() < 0.5 else ""
    return Case(op, f"bf16 b{batch} h{heads}/{heads // group} s{length} d{size}{mask}")


def random_cases(op: str) -> list[Case]:
    """Just over 256 MiB each. Lengths are log-uniform: rows from 1 to 2^22, and for a permutation
    of rank 3 to 6, shares of the size. A GEMM's are multiples of 8 from 256 to 16384."""
    draw = random.Random(op)
    if op in ATTENTION_OPS:
        return [random_attention(op, draw) for _ in range(SWEEP_CASES)]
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
