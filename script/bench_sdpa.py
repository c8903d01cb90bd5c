"""Attention's peers: the back ends of PyTorch's scaled_dot_product_attention."""

import math
import sys
from collections.abc import Callable
from functools import partial

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from bench_case import Case
from bench_device import Job, Launch
from bench_torch import launch_of, tensor_at

BACKENDS = {"cuDNN": SDPBackend.CUDNN_ATTENTION, "flash": SDPBackend.FLASH_ATTENTION}
# Of the difference from our checked results, by its norm. Rounding to bf16 gives about 0.004.
TOLERANCE = 0.02

Tensors = list[torch.Tensor]
Call = Callable[[], Tensors]


def tensors_at(address: int, *shapes: tuple[int, ...]) -> Tensors:
    """Dense tensors of (batch, row, head, column), one after another, seen with the heads first."""
    sizes = [math.prod(shape) for shape in shapes]
    parts = tensor_at(address, (sum(sizes),), torch.bfloat16).split(sizes)
    return [part.view(shape).transpose(1, 2) for part, shape in zip(parts, shapes, strict=True)]


def contiguous_cache(case: Case, job: Job) -> Tensors:
    """K and V, copied out of their pages."""
    batch, _, kv_heads, length, size, page = case.shape
    pages = batch * math.ceil(length / page)
    table = tensor_at(job.workspace, (pages,), torch.int32).long()
    pools = tensor_at(job.b, (2, pages, page, kv_heads, size), torch.bfloat16)
    in_order = (pool[table].view(batch, -1, kv_heads, size)[:, :length] for pool in pools)
    return [x.transpose(1, 2).contiguous() for x in in_order]


def prepared(case: Case, job: Job, backend: SDPBackend) -> tuple[Call, Tensors]:
    """The peer's call on the job's inputs, and our results. bench/ says where each lies."""
    batch, heads, kv_heads, length, size, last = case.shape
    is_causal = case.op != "decode" and last == 1
    like_q = (batch, 1 if case.op == "decode" else length, heads, size)
    like_k = (batch, length, kv_heads, size)
    cache = (
        contiguous_cache(case, job) if case.op == "decode" else tensors_at(job.b, like_k, like_k)
    )
    is_backward = case.op == "attention_bwd"
    inputs = [x.detach().requires_grad_(is_backward) for x in tensors_at(job.a, like_q) + cache]

    def forward() -> Tensors:
        with sdpa_kernel(backend):
            return [
                torch.nn.functional.scaled_dot_product_attention(
                    *inputs, is_causal=is_causal, enable_gqa=heads != kv_heads
                )
            ]

    if not is_backward:
        return forward, tensors_at(job.y, like_q)
    output, d_output = forward(), tensors_at(job.a, like_q, like_q)[1]

    def backward() -> Tensors:
        return list(torch.autograd.grad(output, inputs, [d_output], retain_graph=True))

    return backward, tensors_at(job.y, like_q, like_k, like_k)


def checked_calls(case: Case, jobs: list[Job], backend: SDPBackend) -> list[Call]:
    calls, results = zip(*(prepared(case, job, backend) for job in jobs), strict=True)
    for theirs, ours in zip(calls[0](), results[0], strict=True):
        if not (theirs.float() - ours).norm() <= TOLERANCE * ours.float().norm():
            raise RuntimeError("its result differs")
    return list(calls)


def peers(case: Case, jobs: list[Job]) -> dict[str, Launch]:
    """Each launch runs all the jobs. Our results must be in place, and theirs must match them."""
    found: dict[str, Launch] = {}
    if case.type != "bf16":
        return found
    for name, backend in BACKENDS.items():
        try:
            found[name] = launch_of(len(jobs), partial(checked_calls, case, jobs, backend))
        except RuntimeError as error:
            print(f"bench: {name} is left out of '{case.text}': {error}", file=sys.stderr)
    return found
