"""The GEMMs' peer: the vendor's library, or PyTorch's own kernel where that has none."""

import math
import sys

import torch

from bench_case import Case
from bench_device import Job, Launch
from bench_torch import TYPES, launch_of, tensor_at


def matrices(case: Case, address: int, shape: tuple[int, int, int], which: int) -> torch.Tensor:
    """A batch of A if `which` is 0, or of B if it is 1."""
    batch, rows, columns = shape
    if case.order[which]:
        return tensor_at(address, (batch, columns, rows), TYPES[case.type]).mT
    return tensor_at(address, shape, TYPES[case.type])


def scales(case: Case, job: Job) -> tuple[torch.Tensor, torch.Tensor]:
    m, n, k, *_ = case.shape
    if case.op == "gemm":
        one = torch.ones((), device="cuda")
        return one, one
    down, along, across = (
        (m, math.ceil(k / 128), math.ceil(n / 128)) if case.order[2] else (m, 1, n)
    )
    second = job.extra + 16 * math.ceil(down * along / 4)
    return (
        tensor_at(job.extra, (along, down), torch.float32).T,
        tensor_at(second, (across, along), torch.float32).T,
    )


def call_of(case: Case, job: Job) -> Launch:
    m, n, k, batch, group = case.shape
    a = matrices(case, job.a, (1 if case.op == "grouped_gemm" else batch, m, k), 0)
    if case.op == "int4_gemm":  # The same bytes, taken for weights in PyTorch's layout.
        codes = tensor_at(job.b, (n // 8, k // 128, 32, 4), torch.int32)
        factors = tensor_at(job.b + 128 + n * k // 2, (k // group, n, 2), torch.bfloat16)
        return lambda: torch._weight_int4pack_mm(a[0], codes, group, factors)
    b = matrices(case, job.b, (batch, k, n), 1)
    if case.op == "grouped_gemm":
        ends = tensor_at(job.extra, (batch,), torch.int32)
        return lambda: torch._grouped_mm(a[0], b, ends)
    if case.type == "int8":  # It leaves the scales out.
        return lambda: torch._int_mm(a[0], b[0])
    c = tensor_at(job.y, (batch, m, n), torch.bfloat16)
    if case.type == "fp8":
        both = scales(case, job)
        return lambda: [
            torch._scaled_mm(a[i], b[i], *both, out_dtype=c.dtype) for i in range(batch)
        ]
    return lambda: torch.bmm(a, b, out=c) if batch > 1 else torch.mm(a[0], b[0], out=c[0])


def peers(case: Case, jobs: list[Job]) -> dict[str, Launch]:
    library = "hipBLAS" if torch.version.hip else "cuBLAS"
    name = "torch" if case.op in ("int4_gemm", "grouped_gemm") else library
    try:
        return {name: launch_of(len(jobs), lambda: [call_of(case, job) for job in jobs])}
    except (RuntimeError, ValueError) as error:
        print(f"bench: {name} is left out of '{case.text}': {error}", file=sys.stderr)
        return {}
