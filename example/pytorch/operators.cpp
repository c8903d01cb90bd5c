// torch.ops.ck_tile. One function serves every device, so that tracing with meta tensors makes the
// same checks as a launch. On ROCm, PyTorch's build rewrites the CUDA names.
#include "kernels.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/core/DeviceGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

namespace example::pytorch {
namespace {

void check_dense(const at::Tensor& x, const char* name) {
    TORCH_CHECK_VALUE(x.layout() == at::kStrided, name, " must be dense, but its layout is ",
                      x.layout());
    TORCH_CHECK_VALUE(x.is_contiguous(), name, " must be contiguous, but has shape ", x.sym_sizes(),
                      " and strides ", x.sym_strides());
    TORCH_CHECK_VALUE(x.is_cuda() || x.is_meta(), name, " must be on a GPU, but is on ",
                      x.device());
}

/// Calls launch(stream) with y's device current, and with that device's current stream.
template <typename Launch>
void on_device_of(const at::Tensor& y, Launch launch) {
    if (!y.is_meta()) {
        const c10::DeviceGuard guard(y.device());
        launch(c10::cuda::getCurrentCUDAStream().stream());
    }
}

element element_of(at::ScalarType dtype) {
    switch (dtype) {
    case at::kHalf:
        return element::fp16;
    case at::kBFloat16:
        return element::bf16;
    case at::kFloat:
        return element::fp32;
    default:
        TORCH_CHECK_TYPE(false, "add: the dtype must be float16, bfloat16 or float32, but is ",
                         dtype);
    }
}

at::Tensor add(const at::Tensor& a, const at::Tensor& b) {
    const element type = element_of(a.scalar_type());
    TORCH_CHECK_TYPE(a.scalar_type() == b.scalar_type(),
                     "add: the dtypes differ: ", a.scalar_type(), " and ", b.scalar_type());
    TORCH_CHECK_VALUE(a.device() == b.device(), "add: the devices differ: ", a.device(), " and ",
                      b.device());
    TORCH_CHECK_VALUE(a.sym_sizes() == b.sym_sizes(), "add: the shapes differ: ", a.sym_sizes(),
                      " and ", b.sym_sizes());
    check_dense(a, "add: a");
    check_dense(b, "add: b");

    at::Tensor y = at::empty_symint(a.sym_sizes(), a.options());
    on_device_of(y, [&](void* stream) {
        launch_add(type, a.const_data_ptr(), b.const_data_ptr(), y.data_ptr(), y.numel(), stream);
    });
    return y;
}

at::Tensor batched_transpose(const at::Tensor& x) {
    TORCH_CHECK_TYPE(
        x.element_size() <= 8 && !x.is_quantized(),
        "batched_transpose: the dtype must be unquantized and of at most 8 bytes, but is ",
        x.scalar_type());
    TORCH_CHECK_VALUE(x.dim() == 3,
                      "batched_transpose: x must have shape [batch, height, width], but has shape ",
                      x.sym_sizes());
    check_dense(x, "batched_transpose: x");

    at::Tensor y = at::empty_symint({x.sym_size(0), x.sym_size(2), x.sym_size(1)}, x.options());
    on_device_of(y, [&](void* stream) {
        launch_transpose(x.element_size(), x.const_data_ptr(), y.data_ptr(), x.size(0), x.size(1),
                         x.size(2), stream);
    });
    return y;
}

} // namespace

TORCH_LIBRARY(ck_tile, library) {
    library.def("add(Tensor a, Tensor b) -> Tensor", {at::Tag::pt2_compliant_tag});
    library.def("batched_transpose(Tensor x) -> Tensor", {at::Tag::pt2_compliant_tag});
}

TORCH_LIBRARY_IMPL(ck_tile, CompositeExplicitAutograd, library) {
    library.impl("add", &add);
    library.impl("batched_transpose", &batched_transpose);
}

} // namespace example::pytorch
