"""The same operations in PyTorch, torch.compile and Triton."""

import sys
from collections.abc import Callable
from importlib.util import find_spec

import torch

from bench_device import Launch

Operation = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]

TYPES = {"fp16": torch.float16, "fp32": torch.float32, "int8": torch.int8}
OPERATIONS: dict[str, Operation] = {
    "copy": lambda a, _: a.clone(),
    "add": lambda a, b: a + b,
    "transpose": lambda a, _: a.transpose(1, 2).contiguous(),
}


def peers(op: str, type_name: str, shape: tuple[int, int, int]) -> dict[str, Launch]:
    """Each peer whose result equals eager PyTorch's."""
    if not torch.cuda.is_available():
        return {}
    a, b = ((torch.rand(shape, device="cuda") * 200 - 100).to(TYPES[type_name]) for _ in range(2))
    eager = OPERATIONS[op]
    found: dict[str, Launch] = {"torch": lambda: eager(a, b)}
    if find_spec("triton"):
        import bench_triton

        torch.compiler.reset()
        compiled = torch.compile(eager, dynamic=False)
        expected = eager(a, b)
        candidates: dict[str, Callable[[], torch.Tensor]] = {
            "torch.compile": lambda: compiled(a, b),
            "triton": lambda: bench_triton.run(op, a, b, torch.empty_like(expected)),
        }
        for name, launch in candidates.items():
            if torch.equal(launch(), expected):
                found[name] = launch
            else:
                print(f"bench: {name} is left out: its result differs", file=sys.stderr)
    return found
