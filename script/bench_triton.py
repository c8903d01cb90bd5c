"""Autotuned Triton kernels for the benchmark's operations."""
# mypy: allow-untyped-decorators

import torch
import triton
import triton.language as tl

from bench_cases import PLAIN_ROW_OPS

FLAT_CONFIGS = [
    triton.Config({"size": size}, num_warps=warps)
    for size, warps in ((1024, 4), (2048, 4), (2048, 8), (4096, 8))
]
TILE_CONFIGS = [
    triton.Config({"rows": rows, "columns": columns}, num_warps=warps)
    for rows, columns, warps in (
        (32, 32, 4),
        (64, 64, 4),
        (64, 64, 8),
        (128, 64, 8),
        (128, 128, 8),
        (4, 512, 4),
        (512, 4, 4),
    )
]
ROW_CONFIGS = [
    triton.Config({"size": size}, num_warps=warps)
    for size, warps in ((1024, 2), (4096, 8), (8192, 8), (32768, 32))
]


@triton.autotune(FLAT_CONFIGS, key=["count", "adds"])
@triton.jit
def flat(
    a: tl.tensor,
    b: tl.tensor,
    y: tl.tensor,
    count: tl.tensor,
    adds: tl.constexpr,
    size: tl.constexpr,
) -> None:
    start = tl.program_id(0).to(tl.int64) * size
    i = start + tl.arange(0, size)
    if start + size <= count:  # A mask would stop the vectors where the count is odd.
        whole = tl.load(a + i)
        if adds:
            whole += tl.load(b + i)
        tl.store(y + i, whole)
    else:
        part = tl.load(a + i, mask=i < count)
        if adds:
            part += tl.load(b + i, mask=i < count)
        tl.store(y + i, part, mask=i < count)


@triton.autotune(TILE_CONFIGS, key=["height", "width"])
@triton.jit
def transpose(
    a: tl.tensor,
    y: tl.tensor,
    height: tl.constexpr,
    width: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
) -> None:
    across, down = tl.cdiv(width, columns), tl.cdiv(height, rows)
    tile = tl.program_id(0)
    start = (tile // (across * down)).to(tl.int64) * height * width
    h = (tile // across % down * rows + tl.arange(0, rows))[:, None]
    w = (tile % across * columns + tl.arange(0, columns))[None, :]
    inside = (h < height) & (w < width)
    values = tl.load(a + start + (h * width + w), mask=inside)
    tl.store(y + start + (w * height + h), values, mask=inside)


@triton.autotune(ROW_CONFIGS, key=["n", "op"])
@triton.jit
def row_wise(
    a: tl.tensor, b: tl.tensor, y: tl.tensor, n: tl.constexpr, op: tl.constexpr, size: tl.constexpr
) -> None:
    """One program a row. A row of one chunk is read once, and a longer one twice."""
    row = tl.program_id(0).to(tl.int64)
    peak = tl.full((), -1e30, tl.float32)
    total = tl.zeros((), tl.float32)
    squares = tl.zeros((), tl.float32)
    x = tl.zeros((size,), tl.float32)
    for start in range(0, n, size):
        i = start + tl.arange(0, size)
        x = tl.load(a + row * n + i, mask=i < n, other=0).to(tl.float32)
        if op == "softmax":
            x = tl.where(i < n, x, -1e30)
            higher = tl.maximum(peak, tl.max(x))
            total = total * tl.exp(peak - higher) + tl.sum(tl.exp(x - higher))
            peak = higher
        else:
            total += tl.sum(x)
            squares += tl.sum(x * x)
    if op == "rowsum":
        tl.store(y + row, total)
    else:
        for start in range(0, n, size):
            i = start + tl.arange(0, size)
            if n > size:
                x = tl.load(a + row * n + i, mask=i < n, other=0).to(tl.float32)
            if op == "softmax":
                result = tl.exp(x - peak) * (1 / total)
            elif op == "rmsnorm":
                result = x * tl.rsqrt(squares / n + 1e-5) * tl.load(b + i, mask=i < n)
            else:
                mean = total / n
                result = (x - mean) * tl.rsqrt(squares / n - mean * mean + 1e-5)
                result = result * tl.load(b + i, mask=i < n) + tl.load(b + n + i, mask=i < n)
            tl.store(y + row * n + i, result, mask=i < n)


def run(op: str, a: torch.Tensor, b: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    if op in PLAIN_ROW_OPS:
        row_wise[(a.shape[0],)](a, b, y, a.shape[1], op)
        return y
    batch, height, width = a.shape
    if op == "transpose":
        transpose[
            lambda m: (batch * triton.cdiv(height, m["rows"]) * triton.cdiv(width, m["columns"]),)
        ](a, y, height, width)
    else:
        flat[lambda m: (triton.cdiv(a.numel(), m["size"]),)](a, b, y, a.numel(), op == "add")
    return y
