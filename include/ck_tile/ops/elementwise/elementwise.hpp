// Any elementwise operation as one host function.
#pragma once

#include "ck_tile/ops/elementwise/kernel/flat_map_kernel.hpp"

namespace ck_tile {

/// An operand of `elementwise` with one stride per dimension, in elements. A stride of 0 broadcasts
/// an input along that dimension.
template <typename T>
class strided {
  public:
    CK_TILE_HOST strided(T* data, detail::list_argument<long_index_t> strides)
        : data_(data), rank_(strides.size()) {
        for (std::size_t d = 0; d < rank_ && d < detail::max_operand_rank; ++d) {
            strides_[d] = strides[d];
        }
    }
    CK_TILE_HOST T* data() const { return data_; }
    CK_TILE_HOST std::size_t rank() const { return rank_; }
    CK_TILE_HOST long_index_t stride(std::size_t d) const { return strides_[d]; }

  private:
    T* data_;
    std::size_t rank_;
    long_index_t strides_[detail::max_operand_rank]{};
};

namespace detail {

template <typename T>
CK_TILE_HOST strided<T> as_strided(const strided<T>& operand, std::span<const long_index_t>) {
    return operand;
}
template <typename T>
CK_TILE_HOST strided<T> as_strided(T* data, std::span<const long_index_t> shape) {
    long_index_t strides[max_operand_rank]{};
    std::uint64_t stride = 1; // Beside a length of 0, the others may have any product.
    for (std::size_t d = shape.size(); d-- > 0; stride *= shape[d]) {
        strides[d] = static_cast<long_index_t>(stride);
    }
    return {data, std::span<const long_index_t>(strides, shape.size())};
}

/// Checks operand `number`, which is the output if 0.
template <typename T, typename Y>
CK_TILE_HOST void check_operand(index_t number, const strided<T>& x, const strided<Y>& y,
                                std::span<const long_index_t> shape, bool empty) {
    const auto require = [&](bool holds, const char* rule) {
        if (!holds) {
            const std::string name = number == 0 ? "output" : "input " + std::to_string(number - 1);
            throw std::invalid_argument("elementwise: " + name + rule);
        }
    };
    require(x.rank() == shape.size(), " needs one stride per dimension of shape");
    if (empty) {
        return;
    }
    const auto from = reinterpret_cast<std::uintptr_t>(x.data());
    const auto to = reinterpret_cast<std::uintptr_t>(y.data());
    require(from != 0 && from % sizeof(T) == 0, " is null or not aligned to its type");
    double x_bytes = sizeof(T), y_bytes = sizeof(Y);
    bool same = from == to && x_bytes == y_bytes;
    for (std::size_t d = 0; d < shape.size(); ++d) {
        require(x.stride(d) >= 0, " has a negative stride");
        x_bytes += 1.0 * sizeof(T) * x.stride(d) * (shape[d] - 1);
        y_bytes += 1.0 * sizeof(Y) * y.stride(d) * (shape[d] - 1);
        same = same && (shape[d] == 1 || x.stride(d) == y.stride(d));
    }
    require(x_bytes <= 0x1p40, " spans more than 1 TiB");
    require(same || (from < to ? to - from >= x_bytes : from - to >= y_bytes),
            " overlaps the output without being the same tensor");
}

template <typename F, typename Y, typename... Xs>
CK_TILE_HOST void launch_elementwise(const F& f, std::span<const long_index_t> shape, bool empty,
                                     hipStream_t stream, const strided<Y>& y,
                                     const strided<Xs>&... xs) {
    static_assert(!std::is_const_v<Y>, "elementwise: the output must not be const");
    index_t number = 0;
    check_operand(number, y, y, shape, empty);
    (check_operand(++number, xs, y, shape, empty), ...);
    if (empty) {
        return;
    }
    map_shape<1 + sizeof...(Xs)> dims;
    for (std::size_t d = 0; d < shape.size(); ++d) {
        dims.insert({shape[d], {y.stride(d), xs.stride(d)...}});
    }
    long_index_t reach = 0;
    for (index_t d = 0; d < dims.rank; ++d) {
        require_argument(dims.dims[d].strides[0] > reach, "elementwise",
                         "output has strides that overlap or interleave");
        reach += (dims.dims[d].length - 1) * dims.dims[d].strides[0];
    }
    dims.merge();
    StridedMapKernel<map_steps, F, Y, remove_cv_t<Xs>...>::template launch<
        FlatMapKernel<map_steps, F, Y, remove_cv_t<Xs>...>>(stream, dims, f, y.data(),
                                                            xs.data()...);
}

} // namespace detail

/// Calls f(y&, xs...) for each index of `shape`, which has up to 8 dimensions. An operand is a
/// pointer to a dense tensor, or `strided`. An input may be the output itself. `f` may be called
/// more than once for an element. It queues the work on `stream`, and neither waits nor allocates.
/// Bad arguments throw std::invalid_argument before anything is written.
template <typename F, typename Output, typename... Inputs>
CK_TILE_HOST void elementwise(const F& f, detail::list_argument<long_index_t> shape,
                              const Output& output, const tuple<Inputs...>& inputs,
                              hipStream_t stream = nullptr) {
    const bool empty = detail::count_elements("elementwise", shape, 1) == 0;
    [&]<index_t... Is>(sequence<Is...>) {
        detail::launch_elementwise(f, shape, empty, stream, detail::as_strided(output, shape),
                                   detail::as_strided(inputs[number<Is>{}], shape)...);
    }(detail::iota<sizeof...(Inputs)>{});
}

} // namespace ck_tile
