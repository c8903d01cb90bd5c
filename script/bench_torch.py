"""What the peers share: PyTorch's view of our buffers, and its graphs."""

import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace

import torch

from bench_device import Launch

FP8 = torch.float8_e4m3fnuz if torch.version.hip else torch.float8_e4m3fn
TYPES = {
    "fp16": torch.float16,
    "bf16": torch.bfloat16,
    "fp32": torch.float32,
    "int8": torch.int8,
    "fp8": FP8,
}


def tensor_at(address: int, shape: tuple[int, ...], dtype: torch.dtype) -> torch.Tensor:
    size = math.prod(shape) * dtype.itemsize
    interface = {"shape": (size,), "typestr": "|u1", "data": (address, False), "version": 2}
    memory = SimpleNamespace(__cuda_array_interface__=interface)
    return torch.as_tensor(memory, device="cuda").view(dtype).view(shape)


def launch_of(copies: int, make_calls: Callable[[], Sequence[Launch]]) -> Launch:
    """Returns the one call that make_calls gives, or a graph of its call for each of the copies."""
    if copies == 1:
        call = make_calls()[0]
        call()
        return call
    # A backward pass runs on the stream of its forward pass, so that must be the captured one.
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        calls = make_calls()
        calls[0]()
    with torch.cuda.graph(graph, stream=stream):
        outputs = [call() for call in calls]
    # The graph uses the memory that the calls and their outputs hold.
    return lambda: (graph.replay(), calls, outputs)
