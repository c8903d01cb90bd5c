"""The same operations in PyTorch, torch.compile and Triton."""

import sys
from collections.abc import Callable
from importlib.util import find_spec

import torch

from bench_cases import ROW_OPS, Case
from bench_device import Launch

Operation = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]

TYPES = {"fp16": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32, "int8": torch.int8}


def operation(case: Case) -> Operation:
    """For the norms, the second input holds gamma and beta."""
    order, row = case.order, case.shape[-1:]
    operations: dict[str, Operation] = {
        "copy": lambda a, _: a.clone(),
        "add": lambda a, b: a + b,
        "bias": lambda a, b: a + b[0],
        "rowsum": lambda a, _: a.sum(1),
        "softmax": lambda a, _: a.softmax(1),
        "layernorm": lambda a, b: torch.nn.functional.layer_norm(a, row, b[0], b[1], 1e-5),
        "rmsnorm": lambda a, b: torch.nn.functional.rms_norm(a, row, b[0], 1e-5),
    }
    return operations.get(
        case.op, lambda a, _: a.permute(order).clone(memory_format=torch.contiguous_format)
    )


def peers(case: Case) -> dict[str, Launch]:
    """Each peer whose result matches eager PyTorch's."""
    if not torch.cuda.is_available():
        return {}
    by_rows = case.op in ROW_OPS
    a, b = (
        ((torch.rand(shape, device="cuda") * 2 - 1) * (2 if by_rows else 100)).to(TYPES[case.type])
        for shape in (case.shape, (2, case.shape[1]) if by_rows else case.shape)
    )
    eager = operation(case)
    found: dict[str, Launch] = {"torch": lambda: eager(a, b)}
    if find_spec("triton"):
        import bench_triton

        torch.compiler.reset()
        compiled = torch.compile(eager, dynamic=False)
        expected = eager(a, b)
        candidates: dict[str, Callable[[], torch.Tensor]] = {
            "torch.compile": lambda: compiled(a, b)
        }
        if case.op not in ("permute", "bias"):
            candidates["triton"] = lambda: bench_triton.run(
                case.op, a, b, torch.empty_like(expected)
            )
        tolerance = 0.02 if by_rows else 0
        for name, launch in candidates.items():
            if torch.allclose(launch(), expected, tolerance, tolerance * float(expected.max())):
                found[name] = launch
            else:
                print(f"bench: {name} is left out: its result differs", file=sys.stderr)
    return found
