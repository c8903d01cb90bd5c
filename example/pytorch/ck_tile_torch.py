"""Importing this builds and registers torch.ops.ck_tile. PyTorch caches the build."""

import os
import shlex
from functools import partial
from pathlib import Path
from typing import NoReturn

import torch
from torch.autograd.function import FunctionCtx
from torch.utils import cpp_extension

_HERE = Path(__file__).resolve().parent
_INCLUDES = [str(_HERE.parents[1] / folder) for folder in ("include", "include/compat", "example")]


def _rocm_flags() -> list[str]:
    """Chooses the chips. PyTorch's default is all that it knows, but a build has one warp size."""
    chips = os.environ.get("PYTORCH_ROCM_ARCH", "").replace(";", " ").split()
    if not chips:
        devices = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
        chips = sorted({device.gcnArchName.split(":")[0] for device in devices})
        os.environ["PYTORCH_ROCM_ARCH"] = ";".join(chips)
    warp_sizes = {32 if chip.startswith("gfx1") else 64 for chip in chips}
    if len(warp_sizes) != 1:
        raise RuntimeError(f"set PYTORCH_ROCM_ARCH to chips of one warp size; found {chips}")
    # PyTorch's hipify would rewrite the headers below extra_include_paths, so these go as flags.
    includes = [shlex.quote(f"-I{path}") for path in _INCLUDES]
    # HIP's host pass cannot see the chip, on which fp8_t and the size of LDS depend.
    target = [
        f"-DCK_TILE_TARGET_GFX={gfx}"
        for prefix, gfx in [("gfx950", 950), ("gfx12", 1200)]
        if all(chip.startswith(prefix) for chip in chips)
    ]
    return [f"-DCK_TILE_WARP_SIZE={warp_sizes.pop()}", *target, *includes]


def _cuda_flags() -> list[str]:
    """Hopper's matrix instructions need the target 90a, which PyTorch does not choose itself."""
    if chosen := os.environ.get("TORCH_CUDA_ARCH_LIST"):
        # A flag that names a chip would make PyTorch ignore the list, so the list is extended.
        if ("9.0" in chosen or "Hopper" in chosen) and "9.0a" not in chosen:
            os.environ["TORCH_CUDA_ARCH_LIST"] = f"{chosen};9.0a"
        return []
    found = map(torch.cuda.get_device_capability, range(torch.cuda.device_count()))
    chips = sorted({"90a" if chip == (9, 0) else f"{chip[0]}{chip[1]}" for chip in found})
    return [f"-gencode=arch=compute_{chip},code=sm_{chip}" for chip in chips]


if not (torch.version.hip or torch.version.cuda):
    raise ImportError("ck_tile_torch needs a ROCm or CUDA build of PyTorch")

cpp_extension.load(
    "ck_tile_torch",
    [str(_HERE / "operators.cpp"), *map(str, sorted(_HERE.glob("*.cu")))],
    extra_cflags=["-O1"],
    extra_cuda_cflags=[
        "-std=c++20",
        "-O3",
        *(_rocm_flags() if torch.version.hip else _cuda_flags()),
    ],
    extra_include_paths=[] if torch.version.hip else _INCLUDES,
    is_python_module=False,
)

add = torch.ops.ck_tile.add
batched_transpose = torch.ops.ck_tile.batched_transpose
permute = torch.ops.ck_tile.permute
row_sum = torch.ops.ck_tile.row_sum
softmax = torch.ops.ck_tile.softmax
layer_norm = torch.ops.ck_tile.layer_norm
rms_norm = torch.ops.ck_tile.rms_norm
gemm = torch.ops.ck_tile.gemm


def _keep_arguments(
    ctx: FunctionCtx, inputs: tuple[torch.Tensor, ...], output: torch.Tensor
) -> None:
    ctx.shape, ctx.others = inputs[0].shape, inputs[1:]


def _permute_backward(ctx: FunctionCtx, grad: torch.Tensor) -> tuple[torch.Tensor, None]:
    order = [dim % grad.dim() for dim in ctx.others[0]]
    return permute(grad.contiguous(), [order.index(dim) for dim in range(grad.dim())]), None


def _no_backward(name: str, *_: object) -> NoReturn:
    raise NotImplementedError(f"ck_tile::{name} has no backward: use PyTorch's for training")


torch.library.register_autograd("ck_tile::add", lambda _, grad: (grad, grad))
torch.library.register_autograd(
    "ck_tile::batched_transpose", lambda _, grad: batched_transpose(grad.contiguous())
)
torch.library.register_autograd(
    "ck_tile::permute", _permute_backward, setup_context=_keep_arguments
)
torch.library.register_autograd(
    "ck_tile::row_sum",
    lambda ctx, grad: grad[..., None].expand(ctx.shape),
    setup_context=_keep_arguments,
)
for _name in ("softmax", "layer_norm", "rms_norm", "gemm"):
    torch.library.register_autograd(f"ck_tile::{_name}", partial(_no_backward, _name))
