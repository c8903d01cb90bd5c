"""Checks permute and the row operators. The class OnGpu is skipped where there is no GPU."""

import itertools
import unittest

import torch
from ck_tile_torch import layer_norm, permute, rms_norm, row_sum, softmax
from test_operators import FLOATS, assert_same, sample
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional

# The last of those with elements needs the workspace.
SHAPES = [(1,), (301, 3), (2, 5, 769), (9, 4096), (2, 600_001), (0, 5), (3, 0)]


def ours(x: torch.Tensor, w: torch.Tensor, b: torch.Tensor) -> list[torch.Tensor]:
    norms = [layer_norm(x), layer_norm(x, w, b, 0.5), rms_norm(x), rms_norm(x, w, 0.5)]
    return [row_sum(x), softmax(x), *norms, permute(x, list(range(x.dim()))[::-1])]


def theirs(*args: torch.Tensor) -> list[torch.Tensor]:
    x, w, b = (arg.double() for arg in args)
    results = [
        x.sum(-1),
        x.softmax(-1),
        functional.layer_norm(x, w.shape),
        functional.layer_norm(x, w.shape, w, b, 0.5),
        x * (x.square().mean(-1, keepdim=True) + 1e-5).rsqrt(),
        x * (x.square().mean(-1, keepdim=True) + 0.5).rsqrt() * w,
        x.permute(list(range(x.dim()))[::-1]),
    ]
    return [result.to(args[0].dtype) for result in results]


def inputs(
    shape: tuple[int, ...], dtype: torch.dtype = torch.float32, offset: int = 0
) -> list[torch.Tensor]:
    return [sample(size, dtype, offset).div_(16) for size in (shape, shape[-1:], shape[-1:])]


def assert_right(results: list[torch.Tensor], args: list[torch.Tensor]) -> None:
    """Allows a unit in the last place, and the error of float32 arithmetic."""
    info = torch.finfo(args[0].dtype)
    floors = [2e-5 * args[0].size(-1) ** 0.5, info.tiny * info.eps, *[5e-5] * 4, 0]
    on_host = theirs(*(arg.cpu() for arg in args))
    for result, expected, floor in zip(results, on_host, floors, strict=True):
        torch.testing.assert_close(result.cpu(), expected, rtol=info.eps + 2e-5, atol=floor)


class WithoutGpu(unittest.TestCase):
    def test_mistakes_are_named(self) -> None:
        x = torch.empty(3, 4, device="meta")
        w = x[0]
        for operator, args, error, message in [
            (row_sum, (x.double(),), TypeError, "row_sum: the dtype .* but is Double"),
            (row_sum, (w[0],), ValueError, "row_sum: x must have a dimension"),
            (softmax, (x.T,), ValueError, "softmax: x must be contiguous"),
            (softmax, (torch.empty(4),), ValueError, "softmax: x must be on a GPU"),
            (layer_norm, (x, w.half()), TypeError, "weight must be Float like x, but is Half"),
            (layer_norm, (x, w, w[:3]), ValueError, r"bias must have shape \[4\], but has shape"),
            (layer_norm, (x, w, w, -1.0), ValueError, "eps must be at least 0, but is -1"),
            (rms_norm, (x, torch.empty(4)), ValueError, "weight must be on meta like x"),
            (rms_norm, (x, w[0].expand(4)), ValueError, "weight must be contiguous"),
            (rms_norm, (x, w, float("nan")), ValueError, "eps must be at least 0"),
            (permute, (x.cdouble(), [1, 0]), TypeError, "permute: the dtype"),
            (permute, (x.T, [1, 0]), ValueError, "permute: x must be contiguous"),
            (permute, (w[(None,) * 8], [0] * 9), ValueError, "1 to 8 dimensions, but has 9"),
            *[
                (permute, (x, dims), ValueError, "each of the 2 dimensions once")
                for dims in ([0], [1, -1], [0, 2], [-3, 1], [0, 1, 0])
            ],
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                operator(*args)

    def test_tracing_gives_the_shapes_and_leaves_them_symbolic(self) -> None:
        args = [torch.empty(shape, device="meta") for shape in ((2, 3, 5), 5, 5)]
        self.assertEqual([y.shape for y in ours(*args)], [y.shape for y in theirs(*args)])
        *_, output = make_fx(ours, tracing_mode="symbolic")(*args).graph.nodes
        sizes = [size for result in output.args[0] for size in result.meta["val"].shape]
        self.assertEqual([size.node.expr.is_number for size in sizes], [False] * 20)

    def test_a_missing_backward_is_named(self) -> None:
        x = torch.empty(3, 4, device="meta", requires_grad=True)
        for operator in (softmax, layer_norm, rms_norm):
            with self.assertRaisesRegex(NotImplementedError, f"{operator.__name__} has no back"):
                operator(x).sum().backward()


@unittest.skipUnless(torch.cuda.is_available(), "no GPU")
class OnGpu(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(0)

    def test_results(self) -> None:
        for dtype, shape, offset in itertools.product(FLOATS, SHAPES, (0, 1)):
            with self.subTest(dtype=dtype, shape=shape, offset=offset):
                args = inputs(shape, dtype, offset)
                assert_right(ours(*args), args)

    def test_permute(self) -> None:
        jobs = [((3, 5, 7, 64), (2, 0, 1, 3)), ((2, 3) * 4, (-1, 2, 0, 5, 3, 6, 1, 4))]
        for dtype, (shape, dims) in itertools.product([torch.int8, *FLOATS, torch.float64], jobs):
            with self.subTest(dtype=dtype, dims=dims):
                x = sample(shape, dtype)
                assert_same(permute(x, dims), x.permute(dims))

    def test_opcheck(self) -> None:
        x, w, b = (arg.clone() for arg in inputs((2, 5, 7)))
        for operator, args in [(softmax, (x,)), (layer_norm, (x, w, b)), (rms_norm, (x, w))]:
            torch.library.opcheck(operator.default, args)
        torch.library.opcheck(row_sum.default, (x.requires_grad_(),))
        torch.library.opcheck(permute.default, (x, [1, 2, 0]))

    def test_gradients(self) -> None:
        x = sample((2, 5, 7)).clone().requires_grad_()
        grad = sample((7, 5)).T
        results = row_sum(permute(x, [1, -1, 0])), x.permute(1, -1, 0).sum(-1)
        assert_same(*(torch.autograd.grad(y, x, grad) for y in results))

    def test_compile(self) -> None:
        compiled = torch.compile(ours, fullgraph=True, dynamic=True)
        with torch._dynamo.config.patch(error_on_recompile=True):
            for shape in [(3, 33, 65), (2, 128, 64)]:
                args = [arg.clone() for arg in inputs(shape)]
                assert_right(compiled(*args), args)

    def test_graph_capture_with_a_workspace(self) -> None:
        """Capture also fails if an operator uses another stream or waits."""
        args = inputs((2, 600_001))
        ours(*args)
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            results = ours(*args)
        args[0].normal_()
        graph.replay()
        assert_right(results, args)


if __name__ == "__main__":
    unittest.main()
