"""The memory-bound operations in PyTorch, torch.compile and Triton, on our inputs."""

import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from bench_case import Case
from bench_cases import MOVE_OPS, PLAIN_ROW_OPS
from bench_device import Job, Launch
from bench_torch import FP8, TYPES, launch_of, tensor_at

Results: TypeAlias = Tensor | tuple[Tensor, ...]
# Its arguments are the job's a, b and extra.
Operation = Callable[[Tensor, Tensor, Tensor], Results]
EPSILON = 1e-5


def quantize(x: Tensor) -> Results:
    scale = x.abs().amax(1, keepdim=True).clamp(min=1e-30) / torch.finfo(FP8).max
    return scale, (x / scale).to(FP8)


def add_rmsnorm_quant(a: Tensor, b: Tensor, _: Tensor) -> Results:
    total = a[0] + a[1]
    return total, *quantize(functional.rms_norm(total.float(), b[0].shape, b[0].float(), EPSILON))


def layernorm_backward(a: Tensor, b: Tensor, statistics: Tensor) -> Results:
    wanted = [True, True, True]
    return tuple(
        torch.ops.aten.native_layer_norm_backward(
            a[1], a[0], b[0].shape, statistics[0], statistics[1], b[0], b[1], wanted
        )
    )


def rmsnorm_backward(a: Tensor, b: Tensor, statistics: Tensor) -> Results:
    wanted = [True, True]
    return tuple(
        torch.ops.aten._fused_rms_norm_backward(a[1], a[0], b[0].shape, statistics[1], b[0], wanted)
    )


def operation(case: Case) -> Operation:
    order, row, choices = case.order, case.shape[1:2], case.shape[-1]
    operations: dict[str, Operation] = {
        "copy": lambda a, *_: a.clone(),
        "add": lambda a, b, _: a + b,
        "bias": lambda a, b, _: a + b[0],
        "rowsum": lambda a, *_: a.sum(1),
        "softmax": lambda a, *_: a.softmax(1),
        "layernorm": lambda a, b, _: functional.layer_norm(a, row, b[0], b[1], EPSILON),
        "rmsnorm": lambda a, b, _: functional.rms_norm(a, row, b[0], EPSILON),
        "quantize": lambda a, *_: quantize(a.float()),
        "add_rmsnorm_quant": add_rmsnorm_quant,
        "silu_and_mul": lambda a, *_: functional.silu(a[:, 0]) * a[:, 1],
        "topk_softmax": lambda a, *_: tuple(a.softmax(1, dtype=torch.float32).topk(choices)),
        "layernorm_bwd": layernorm_backward,
        "rmsnorm_bwd": rmsnorm_backward,
        "softmax_bwd": lambda a, *_: torch._softmax_backward_data(a[1], a[0], 1, a.dtype),
    }
    return operations.get(
        case.op, lambda a, *_: a.permute(order).clone(memory_format=torch.contiguous_format)
    )


def inputs_of(case: Case, job: Job) -> tuple[Tensor, Tensor, Tensor]:
    dtype = TYPES[case.type]
    if case.op in MOVE_OPS:
        a = tensor_at(job.a, case.shape, dtype)
        return a, tensor_at(job.b, case.shape, dtype) if case.op == "add" else a, a
    m, n, *_ = case.shape
    has_two = case.tensor_bytes[0] > m * n * dtype.itemsize
    shape = (m, 2, n) if case.op == "silu_and_mul" else (2, m, n) if has_two else (m, n)
    return (
        tensor_at(job.a, shape, dtype),
        tensor_at(job.b, (2, n), dtype),
        tensor_at(job.extra, (2, m, 1), torch.float32),
    )


def first_of(results: Results) -> Tensor:
    return results[0] if isinstance(results, tuple) else results


def peers(case: Case, jobs: list[Job]) -> dict[str, Launch]:
    """Each peer whose first result matches eager PyTorch's."""
    inputs = [inputs_of(case, job) for job in jobs]
    candidates = {"torch": operation(case)}
    expected = first_of(candidates["torch"](*inputs[0]))
    if find_spec("triton"):
        import bench_triton

        torch.compiler.reset()
        candidates["torch.compile"] = torch.compile(candidates["torch"], dynamic=False)
        if case.op in (*MOVE_OPS, *PLAIN_ROW_OPS) and case.op not in ("permute", "bias"):
            candidates["triton"] = lambda a, b, _: bench_triton.run(
                case.op, a, b, torch.empty_like(expected)
            )
    tolerance = 0 if case.op in MOVE_OPS else 0.02
    found: dict[str, Launch] = {}
    for name, candidate in candidates.items():
        calls = [partial(candidate, *own) for own in inputs]
        result = first_of(calls[0]())
        if torch.allclose(result, expected, tolerance, tolerance * float(expected.abs().max())):
            found[name] = launch_of(len(jobs), calls.copy)
        else:
            print(f"bench: {name} is left out: its result differs", file=sys.stderr)
    return found
