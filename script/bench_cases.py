"""The families of cases that script/bench times. The files of bench/ describe their buffers."""

import csv
import math
import sys
from pathlib import Path

from bench_case import NUMBER, TYPE_BYTES, Case

MOVE_OPS = ("copy", "add", "transpose", "permute")
PLAIN_ROW_OPS = ("bias", "rowsum", "softmax", "layernorm", "rmsnorm")
FUSED_ROW_OPS = (
    "quantize",
    "add_rmsnorm_quant",
    "silu_and_mul",
    "topk_softmax",
    "layernorm_bwd",
    "rmsnorm_bwd",
    "softmax_bwd",
)
ROW_OPS = (*PLAIN_ROW_OPS, *FUSED_ROW_OPS)
GEMM_OPS = ("gemm", "scaled_gemm", "int4_gemm", "grouped_gemm", "tutorial_gemm")
ATTENTION_OPS = ("attention", "attention_bwd", "decode", "tutorial_attention")
OPS = (*MOVE_OPS, *ROW_OPS, *GEMM_OPS, *ATTENTION_OPS)
# With at most so many rows in the mean, a grouped GEMM's rate is that of reading its weights.
FEW_ROWS_OF_GROUP = 64


def numbers(text: str, separator: str = "x") -> tuple[int, ...]:
    return tuple(map(int, text.split(separator)))


class MoveCase(Case):
    def parse(self) -> None:
        types = "fp16|bf16|fp32" if self.op == "add" else "fp16|bf16|fp32|int8"
        if self.op == "permute":
            found = self.match(
                rf"({types}) ([1-9]\d*(?:x[1-9]\d*){{0,7}}) (\d(?:-\d)*)", "'fp16 64x99x128 2-0-1'"
            )
            self.shape, self.order = numbers(found[2]), numbers(found[3], "-")
        else:
            found = self.match(rf"({types}) ([1-9]\d*(?:x[1-9]\d*){{1,2}})", "'fp16 16x4095x4097'")
            self.shape = (1, *numbers(found[2]))[-3:]
            self.order = (0, 2, 1) if self.op == "transpose" else (0, 1, 2)
        if sorted(self.order) != list(range(len(self.shape))):
            sys.exit(f"bench: the order of '{self.text}' must name each dimension once")
        self.type = found[1]
        size = math.prod(self.shape) * TYPE_BYTES[self.type]
        self.tensor_bytes = (size, size if self.op == "add" else 16, size)
        self.moved_bytes = (3 if self.op == "add" else 2) * size


class RowCase(Case):
    def parse(self) -> None:
        types = "fp16|bf16|fp32" if self.op in PLAIN_ROW_OPS else "bf16"
        choices, more = (f" k{NUMBER}", " k8") if self.op == "topk_softmax" else ("", "")
        found = self.match(rf"({types}) {NUMBER}x{NUMBER}{choices}", f"'bf16 32768x1000{more}'")
        self.type, self.shape = found[1], tuple(map(int, found.groups()[1:]))
        m, n, *k = self.shape
        row = n * TYPE_BYTES[self.type]
        matrix = m * row
        # The bytes of the input matrices, of gamma and beta, and of the outputs.
        inputs, columns, outputs = {
            "bias": (matrix, row, matrix),
            "rowsum": (matrix, 0, matrix // n),
            "softmax": (matrix, 0, matrix),
            "layernorm": (matrix, 2 * row, matrix),
            "rmsnorm": (matrix, row, matrix),
            "quantize": (matrix, 0, m * n),
            "add_rmsnorm_quant": (2 * matrix, row, matrix + m * n),
            "silu_and_mul": (2 * matrix, 0, matrix),
            "topk_softmax": (matrix, 0, 8 * m * sum(k)),
            "layernorm_bwd": (2 * matrix, row, matrix + 2 * row),
            "rmsnorm_bwd": (2 * matrix, row, matrix + row),
            "softmax_bwd": (2 * matrix, 0, matrix),
        }[self.op]
        self.tensor_bytes, self.extra_bytes = (inputs, 2 * row, outputs), 8 * m
        # A row's scale, or its statistics.
        floats = {"quantize": 1, "add_rmsnorm_quant": 1, "layernorm_bwd": 2, "rmsnorm_bwd": 1}
        self.moved_bytes = inputs + columns + outputs + 4 * m * floats.get(self.op, 0)


class GemmCase(Case):
    """The shape is m, n, k, the batch or the groups, and the group size of int4 weights. The order
    says which of A and B are column-major, and whether the scales go by blocks. C is bf16."""

    def parse(self) -> None:
        sizes = rf"(?P<m>[1-9]\d*)x{NUMBER}x{NUMBER}"
        pattern, example = {
            "gemm": (
                rf"(bf16|fp8) (?:(?P<batch>[1-9]\d*)x)?{sizes}(?: (?P<layouts>[RC]{{2}}))?",
                "'bf16 99x128x64' (MxNxK) or, with a batch and the layouts of A and B, "
                "'fp8 8x99x128x64 RC'",
            ),
            "scaled_gemm": (
                rf"(fp8|int8) {sizes} (?:rowwise|(?P<blocks>blockwise))",
                "'int8 99x128x64 rowwise' (MxNxK) or 'fp8 99x128x256 blockwise'",
            ),
            "int4_gemm": (rf"(bf16) {sizes} g(?P<group>[1-9]\d*)", "'bf16 9x256x512 g128' (MxNxK)"),
            "grouped_gemm": (
                rf"(bf16) g(?P<batch>[1-9]\d*) {sizes}",
                "'bf16 g8 999x256x512' (groups, then the total M x N x K)",
            ),
            "tutorial_gemm": (rf"(bf16) {sizes}", "'bf16 99x128x64' (MxNxK)"),
        }[self.op]
        found = self.match(pattern, example)
        fields, first = found.groupdict(), found.re.groupindex["m"]
        m, n, k = map(int, found.group(first, first + 1, first + 2))
        batch, group = int(fields.get("batch") or 1), int(fields.get("group") or 0)
        self.type, self.shape = found[1], (m, n, k, batch, group)
        layouts = fields.get("layouts") or "RC"
        self.order = (*(int(layout == "C") for layout in layouts), int(bool(fields.get("blocks"))))

        size, rows = TYPE_BYTES[self.type], m if self.op == "grouped_gemm" else batch * m
        weights = batch * n * k * size
        if self.op == "int4_gemm":
            self.verifying_prepares, self.moved_bytes = True, n * k // 2
            words = 16 * math.ceil(k / 128) + math.ceil(k / group)
            weights = 128 + 4 * 128 * math.ceil(n / 128) * words
        elif self.op == "grouped_gemm" and m <= FEW_ROWS_OF_GROUP * batch:
            self.moved_bytes = weights
        self.tensor_bytes = (rows * k * size, weights, rows * n * 2)
        self.extra_bytes = 4 * (batch + (m + n + 4) * math.ceil(k / 128))
        self.tflop = 2 * rows * n * k / 1e12


class AttentionCase(Case):
    verifying_prepares = True

    def parse(self) -> None:
        n = NUMBER
        pattern = rf"(bf16) b{n} h{n}/{n} s{n} d{n}( causal)?"
        example = "bf16 b2 h32/8 s1000 d128 causal"
        if self.op == "decode":
            pattern = rf"(bf16|fp8) b{n} h{n}/{n} kv{n} d{n} page{n}"
            example = "fp8 b2 h32/8 kv1000 d128 page16"
        found = self.match(pattern, f"'{example}' (batch, heads/KV heads, length, head size)")
        self.type, is_causal = found[1], found[7] == " causal"
        batch, heads, kv_heads, length, size = map(int, found.groups()[1:6])
        last = int(found[7] if self.op == "decode" else is_causal)
        self.shape = (batch, heads, kv_heads, length, size, last)
        if heads % kv_heads:
            sys.exit(f"bench: the KV heads of '{self.text}' must divide its heads")
        if self.op == "tutorial_attention" and (size, is_causal) != (128, True):
            sys.exit("bench: the tutorial's attention is causal, with a head size of 128")
        if self.op in ("attention_bwd", "decode") and size > 128:
            sys.exit(f"bench: {self.op} is built for head sizes up to 128")

        queries, keys = (
            (1, last * math.ceil(length / last)) if self.op == "decode" else (length, length)
        )
        q = 2 * batch * queries * heads * size
        kv = 2 * TYPE_BYTES[self.type] * batch * keys * kv_heads * size
        self.tensor_bytes = (2 * q, kv, q + kv) if self.op == "attention_bwd" else (q, kv, q)
        scores = queries * length / (2 if is_causal else 1)
        self.tflop = (
            (10 if self.op == "attention_bwd" else 4) * batch * heads * scores * size / 1e12
        )
        if self.op == "decode":  # Only the keys and values count.
            self.moved_bytes = kv // keys * length

    @property
    def tensor_types(self) -> tuple[str, str, str]:
        return "bf16", self.type, "bf16"


def make_case(op: str, text: str, *targets: float) -> Case:
    families = {
        MOVE_OPS: MoveCase,
        ROW_OPS: RowCase,
        GEMM_OPS: GemmCase,
        ATTENTION_OPS: AttentionCase,
    }
    return next(family for ops, family in families.items() if op in ops)(op, text, *targets)


def listed_cases(path: Path) -> list[Case]:
    with path.open() as file:
        _, *rows = csv.reader(file)
    return [make_case(op, text, *(float(x or 0) for x in shares)) for op, text, *shares in rows]
