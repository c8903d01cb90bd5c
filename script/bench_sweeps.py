"""The cases that script/bench draws at random. The same seed gives the same ones."""

import math
import random

from bench_case import TYPE_BYTES, Case
from bench_cases import ATTENTION_OPS, GEMM_OPS, PLAIN_ROW_OPS, ROW_OPS, make_case

SWEEP_CASES, GEMM_CASES, SMALL_ROW_CASES = 30, 100, 10
SWEEP_BYTES = 256 << 20


def log_uniform(draw: random.Random, low: float, high: float, multiple: int = 1) -> int:
    return multiple * round(math.exp(draw.uniform(math.log(low), math.log(high))) / multiple)


def random_attention(op: str, draw: random.Random) -> str:
    """The length is log-uniform from 64 to 16384, and the batch makes up 2048 to 32768 tokens.
    A decode has twice the batch and four times the length."""
    sizes = {"attention": (64, 64, 72, 80, 96, 128, 128, 128, 192, 256), "attention_bwd": (64, 128)}
    size = draw.choice(sizes.get(op, (128,)))
    heads = draw.choice([count for count in (8, 12, 16, 24, 32, 40, 64) if count * size <= 5120])
    group = draw.choice([count for count in (1, 1, 1, 2, 4, 8) if heads % count == 0])
    length = round(2 ** draw.uniform(6, 14))
    batch = max(round(2 ** draw.uniform(11, 15) / length), 1)
    if op == "decode":
        return f"bf16 b{2 * batch} h{heads}/{heads // group} kv{4 * length} d{size} page16"
    mask = " causal" if op == "tutorial_attention" or draw.random() < 0.5 else ""
    return f"bf16 b{batch} h{heads}/{heads // group} s{length} d{size}{mask}"


def random_gemm(op: str, draw: random.Random, number: int) -> str:
    """M is log-uniform from 1 to 16384, and N and K from 256 to 16384. Every fifth plain GEMM is a
    batch of 2 to 4096 smaller ones, with at most 1 GiB in all."""
    m = log_uniform(draw, 1, 16384)
    n, k = (log_uniform(draw, 256, 16384, 8) for _ in "nk")
    if op == "gemm" and number % 5 == 4:
        m, n, k = log_uniform(draw, 1, 2048), *(log_uniform(draw, 32, 2048, 8) for _ in "nk")
        batch = min(log_uniform(draw, 2, 4096), (1 << 29) // (m * k + n * k + m * n))
        return f"bf16 {batch}x{m}x{n}x{k}"
    if op in ("gemm", "tutorial_gemm"):
        return f"bf16 {m}x{n}x{k}"
    n, k = (128 * max(size // 128, 2) for size in (n, k))
    if op == "int4_gemm":
        return f"bf16 {log_uniform(draw, 1, 128)}x{n}x{k} g128"
    if op == "grouped_gemm":
        groups = min(log_uniform(draw, 4, 256), max((1 << 30) // (n * k), 2))
        return f"bf16 g{groups} {4 * m}x{n}x{k}"
    kind, scales = draw.choice((("fp8", "rowwise"), ("fp8", "blockwise"), ("int8", "rowwise")))
    return f"{kind} {4 * math.ceil(m / 4) + 16}x{n}x{k} {scales}"


def random_rows(op: str, draw: random.Random, is_small: bool) -> str:
    """A large one has just over 256 MiB, in rows of 1 to 2^22. A small one has 1 to 8192 rows of 8
    to 32768, which are multiples of 8."""
    kind = draw.choice(("fp16", "bf16", "fp32")) if op in PLAIN_ROW_OPS else "bf16"
    n = int(2 ** draw.uniform(0, 22))
    if is_small or op == "topk_softmax":
        n = log_uniform(draw, 8, 512 if op == "topk_softmax" else 32768, 8)
    m = log_uniform(draw, 1, 8192) if is_small else SWEEP_BYTES // TYPE_BYTES[kind] // n + 1
    return f"{kind} {m}x{n}" + (f" k{draw.choice((1, 2, 4, 8))}" if op == "topk_softmax" else "")


def random_move(op: str, draw: random.Random) -> str:
    """Just over 256 MiB, of which each length has a random share. A permutation has rank 3 to 6."""
    kind = draw.choice(("fp16", "bf16", "fp32"))
    count = SWEEP_BYTES // TYPE_BYTES[kind]
    weights = [draw.uniform(0.2, 1) for _ in range(draw.randint(3, 6) if op == "permute" else 3)]
    lengths = [round(count ** (weight / sum(weights))) for weight in weights[1:]]
    lengths.insert(0, count // math.prod(lengths) + 1)
    text = f"{kind} {'x'.join(map(str, lengths))}"
    if op == "permute":
        text += " " + "-".join(map(str, draw.sample(range(len(lengths)), len(lengths))))
    return text


def random_cases(op: str, seed: int) -> list[Case]:
    draw = random.Random(f"{op}{seed or ''}")
    if op in ATTENTION_OPS:
        texts = [random_attention(op, draw) for _ in range(SWEEP_CASES)]
    elif op in GEMM_OPS:
        texts = [
            random_gemm(op, draw, i) for i in range(GEMM_CASES if op == "gemm" else SWEEP_CASES)
        ]
    elif op in ROW_OPS:
        texts = [
            random_rows(op, draw, i >= SWEEP_CASES) for i in range(SWEEP_CASES + SMALL_ROW_CASES)
        ]
    else:
        texts = [random_move(op, draw) for _ in range(SWEEP_CASES)]
    return [make_case(op, text) for text in texts]


def variant_cases() -> list[Case]:
    """GEMMs from a few rows to many, on which each of the tiles should win somewhere."""
    draw = random.Random("variants")
    cases = []
    for i in range(SWEEP_CASES):
        m = log_uniform(draw, 1, 16384)
        n, k = (log_uniform(draw, 256, 16384, 16) for _ in "nk")
        cases.append(make_case("gemm", f"{'fp8' if i % 5 == 4 else 'bf16'} {m}x{n}x{k}"))
    return cases
