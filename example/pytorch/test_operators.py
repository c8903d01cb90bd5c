"""Checks the operators against PyTorch's. The class OnGpu is skipped where there is no GPU."""

import unittest

import torch
from ck_tile_torch import add, batched_transpose
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx

GPU = "cuda"
FLOATS = [torch.float16, torch.bfloat16, torch.float32]
SHAPES = [
    (2, 128, 256),
    (3, 257, 131),
    (2, 3, 4096),
    (70000, 3, 2),
    (1, 1, 1),
    (0, 4, 5),
    (2, 0, 5),
]


def ours(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return batched_transpose(add(a * 2, b)) - 1


def theirs(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return (a * 2 + b).mT.contiguous() - 1


def sample(
    shape: tuple[int, ...], dtype: torch.dtype = torch.float32, offset: int = 0
) -> torch.Tensor:
    """Random values that start `offset` elements into their allocation."""
    values = torch.randn(torch.Size(shape).numel() + offset) * 20
    return values.to(dtype).to(GPU)[offset:].view(shape)


def assert_same(actual: object, expected: object) -> None:
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, check_stride=False)


class WithoutGpu(unittest.TestCase):
    def test_mistakes_are_named(self) -> None:
        x = torch.empty(2, 4, 4, device="meta")
        host = torch.empty(2, 4, 4)
        for operator, args, error, message in [
            (add, (x.double(), x.double()), TypeError, "float32, but is Double"),
            (add, (x, x.half()), TypeError, "dtypes differ: Float and Half"),
            (add, (x, host), ValueError, "devices differ: meta and cpu"),
            (add, (host, host), ValueError, "a must be on a GPU, but is on cpu"),
            (add, (x, x[:1]), ValueError, r"shapes differ: \[2, 4, 4\] and \[1, 4, 4\]"),
            (add, (x.mT, x), ValueError, r"a must be contiguous.*strides \[16, 1, 4\]"),
            (add, (x, x[0].expand(2, 4, 4)), ValueError, r"b must be contiguous.*\[0, 4, 1\]"),
            (batched_transpose, (x.cdouble(),), TypeError, "8 bytes, but is ComplexDouble"),
            (batched_transpose, (x[0],), ValueError, r"width\], but has shape \[4, 4\]"),
            (batched_transpose, (x[:, :, ::2],), ValueError, "x must be contiguous"),
            (batched_transpose, (host,), ValueError, "x must be on a GPU"),
            (batched_transpose, (host.to_sparse(),), ValueError, "x must be dense"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                operator(*args)

    def test_fake_tensors_get_the_shape_dtype_and_device(self) -> None:
        with FakeTensorMode():
            x = torch.empty(2, 3, 5, dtype=torch.bfloat16, device="cuda")
            y = batched_transpose(add(x, x))
        self.assertEqual((y.shape, y.stride()), ((2, 5, 3), (15, 3, 1)))
        self.assertEqual((y.dtype, y.device), (x.dtype, x.device))

    def test_tracing_leaves_the_sizes_symbolic(self) -> None:
        x = torch.empty(2, 3, 5, device="meta")
        *_, result, _ = make_fx(ours, tracing_mode="symbolic")(x, x.clone()).graph.nodes
        self.assertEqual(
            [size.node.expr.is_number for size in result.meta["val"].shape], [False] * 3
        )


@unittest.skipUnless(torch.cuda.is_available(), "no GPU")
class OnGpu(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(0)

    def test_add(self) -> None:
        for dtype in FLOATS:
            for shape in [*SHAPES, (), (1_000_003,)]:
                for offsets in [(0, 0), (1, 3)]:
                    with self.subTest(dtype=dtype, shape=shape, offsets=offsets):
                        a, b = (sample(shape, dtype, offset) for offset in offsets)
                        assert_same(add(a, b), a + b)

    def test_batched_transpose(self) -> None:
        for dtype in [torch.int8, *FLOATS, torch.float64]:
            for shape in SHAPES:
                for offset in [0, 1]:
                    with self.subTest(dtype=dtype, shape=shape, offset=offset):
                        x = sample(shape, dtype, offset)
                        assert_same(batched_transpose(x), x.mT)

    def test_mistakes_are_named(self) -> None:
        x = sample((2, 4, 4))
        with self.assertRaisesRegex(ValueError, "devices differ: cuda:0 and cpu"):
            add(x, x.cpu())
        with self.assertRaisesRegex(ValueError, "must be contiguous"):
            batched_transpose(x.mT)

    def test_opcheck(self) -> None:
        a, b = (sample((2, 5, 7)).clone().requires_grad_() for _ in range(2))
        torch.library.opcheck(add.default, (a, b))
        torch.library.opcheck(batched_transpose.default, (a,))

    def test_gradients(self) -> None:
        args = [sample((2, 5, 7)).clone().requires_grad_() for _ in range(2)]
        grad = sample((2, 5, 7)).mT
        assert_same(*(torch.autograd.grad(f(*args), args, grad) for f in (ours, theirs)))

    def test_compile(self) -> None:
        compiled = torch.compile(ours, fullgraph=True, dynamic=True)
        with torch._dynamo.config.patch(error_on_recompile=True):
            for shape in [(3, 33, 65), (2, 128, 64)]:
                a, b = sample(shape).clone(), sample(shape).clone()
                assert_same(compiled(a, b), theirs(a, b))

    def test_side_stream(self) -> None:
        a, b = sample((3, 257, 131)), sample((3, 257, 131))
        late = torch.zeros_like(a)
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            # Loading a kernel or growing the allocator's pool may wait for the device.
            _ = add(late, b), batched_transpose(late)
            del _
            # A launch on any other stream would overtake the copy, and read zeros.
            torch.cuda._sleep(500_000_000)
            late.copy_(a)
            results = add(late, b), batched_transpose(late)
        self.assertFalse(stream.query(), "an operator waited for the device")
        stream.synchronize()
        assert_same(results, (a + b, a.mT))

    def test_graph_capture(self) -> None:
        a, b = sample((3, 257, 131)), sample((3, 257, 131))
        ours(a, b)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = ours(a, b)
        for _ in range(2):
            a.normal_()
            graph.replay()
            assert_same(y, theirs(a, b))

    @unittest.skipUnless(torch.cuda.device_count() > 1, "no second GPU")
    def test_tensors_on_a_device_that_is_not_current(self) -> None:
        a, b = (sample((3, 257, 131)).to("cuda:1") for _ in range(2))
        assert_same(ours(a, b), theirs(a, b))
        self.assertEqual(torch.cuda.current_device(), 0)


if __name__ == "__main__":
    unittest.main()
