"""Checks gemm. The class OnGpu is skipped where there is no GPU."""

import itertools
import unittest

import torch
from ck_tile_torch import gemm
from torch.nn import functional

ACTIVATIONS = {
    "none": lambda x: x,
    "relu": functional.relu,
    "gelu": lambda x: functional.gelu(x, approximate="tanh"),
    "silu": functional.silu,
}


def eighths(
    *shape: int, dtype: torch.dtype = torch.float16, transposed: bool = False
) -> torch.Tensor:
    """Their sums of products are exact in float32."""
    x = (torch.randint(-8, 9, shape, device="cuda") / 8).to(dtype)
    return x.mT.contiguous().mT if transposed else x


def meta(*shape: int) -> torch.Tensor:
    return torch.empty(shape, dtype=torch.float16, device="meta")


class Refusals(unittest.TestCase):
    def test_each_names_its_cause(self) -> None:
        a, b = meta(4, 6), meta(6, 8)
        for error, text, args in [
            (TypeError, "float16 or bfloat16", (a.float(), b.float())),
            (TypeError, "dtypes differ", (a, b.bfloat16())),
            (ValueError, "2 or 3 dimensions", (meta(6), b)),
            (ValueError, "do not fit", (a, meta(5, 8))),
            (ValueError, "do not fit", (meta(2, 4, 6), meta(3, 6, 8))),
            (ValueError, "b must have contiguous rows or columns", (a, meta(12, 16)[::2, ::2])),
            (ValueError, "a must have contiguous rows or columns", (meta(1, 6).expand(4, 6), b)),
            (ValueError, "on a GPU", (torch.ones(4, 6).half(), torch.ones(6, 8).half())),
            (ValueError, r"bias must have shape \[8\]", (a, b, meta(4))),
            (ValueError, "activation must be", (a, b, None, "tanh")),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                gemm(*args)


@unittest.skipUnless(torch.cuda.is_available(), "no GPU")
class OnGpu(unittest.TestCase):
    def assert_product(self, a: torch.Tensor, b: torch.Tensor) -> None:
        self.assertTrue(torch.equal(gemm(a, b), (a.double() @ b.double()).to(a.dtype)))

    def test_shapes_and_layouts(self) -> None:
        sizes = [(1, 1, 1), (257, 129, 512), (513, 259, 301), (8, 16, 8192), (0, 3, 5), (3, 5, 0)]
        dtypes, flags = (torch.float16, torch.bfloat16), (False, True)
        for (m, n, k), dtype, a, b in itertools.product(sizes, dtypes, flags, flags):
            with self.subTest((m, n, k, dtype, a, b)):
                self.assert_product(
                    eighths(m, k, dtype=dtype, transposed=a),
                    eighths(k, n, dtype=dtype, transposed=b),
                )

    def test_batches_and_views(self) -> None:
        a, b = eighths(3, 70, 96), eighths(3, 96, 40)
        for left, right in [(a, b), (a[1], b), (a, b[2]), (a[:, 1:, 3:], b[:, 3:, :33])]:
            self.assert_product(left, right)

    def test_bias_and_activation(self) -> None:
        a, b, bias = eighths(130, 64), eighths(64, 264), eighths(264)
        for name, function in ACTIVATIONS.items():
            expected = function(a.double() @ b.double() + bias).half()
            torch.testing.assert_close(gemm(a, b, bias, name), expected)

    def test_a_chain_in_a_graph(self) -> None:
        """Each launch may start before the one that it reads from has ended."""
        x, shift = eighths(2048, 2048), torch.eye(2048, device="cuda").half().roll(1, 0)
        gemm(shift, x)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = x
            for _ in range(20):
                y = gemm(shift, y)
        graph.replay()
        self.assertTrue(torch.equal(y, x.roll(20, 0)))

    def test_tracing(self) -> None:
        torch.library.opcheck(gemm, (eighths(2, 9, 16), eighths(16, 5), eighths(5), "relu"))
