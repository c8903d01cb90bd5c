// A strided tensor in host memory, and loops over an index space.
#pragma once

#include "ck_tile/core/numeric/integer.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"
#include "ck_tile/host/host_tensor_descriptor.hpp"
#include "ck_tile/host/parallel_for.hpp"

#include <cstddef>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace ck_tile {
namespace detail {

/// Calls f(index) for the indices numbered `begin` to `end` in row-major order. f must not change
/// it.
template <typename F>
void for_each_host_index(const std::vector<std::size_t>& lengths, std::size_t begin,
                         std::size_t end, F&& f) {
    if (begin == end) {
        return;
    }
    std::vector<std::size_t> index(lengths.size());
    for (std::size_t d = lengths.size(), rest = begin; d-- > 0; rest /= lengths[d]) {
        index[d] = rest % lengths[d];
    }
    for (std::size_t i = begin; i < end; ++i) {
        f(index);
        for (std::size_t d = lengths.size(); d-- > 0;) {
            if (++index[d] < lengths[d]) {
                break;
            }
            index[d] = 0;
        }
    }
}

template <typename F, std::size_t... Ds>
decltype(auto) call_with_indices(F& f, [[maybe_unused]] const std::vector<std::size_t>& index,
                                 std::index_sequence<Ds...>) {
    return f(std::size_t{index[Ds]}...);
}

/// Dimension k of the result is dimension axes[k]. With no axes, the dimensions are reversed.
inline HostTensorDescriptor permuted(const HostTensorDescriptor& from,
                                     const std::vector<std::size_t>& axes) {
    const std::size_t rank = from.get_num_of_dimension();
    std::vector<std::size_t> lengths(rank), strides(rank), uses(rank);
    for (std::size_t k = 0; k < rank; ++k) {
        const std::size_t axis = axes.empty() ? rank - 1 - k : axes.size() == rank ? axes[k] : rank;
        if (axis >= rank || uses[axis]++ != 0) {
            throw std::invalid_argument("the axes " + list_to_string(axes) +
                                        " are not a permutation of " + std::to_string(rank) +
                                        " dimensions");
        }
        lengths[k] = from.get_length(axis);
        strides[k] = from.get_stride(axis);
    }
    return {lengths, strides};
}

} // namespace detail

/// Calls f(i0, i1, ...) once for every index, on up to `num_threads` host threads (0: one per
/// core).
template <typename F, typename... Lengths>
struct ParallelTensorFunctor {
    ParallelTensorFunctor(F f, Lengths... lengths)
        : f_(std::move(f)), space_(std::initializer_list<detail::extent>{lengths...}) {}

    void operator()(std::size_t num_threads = 1) const {
        const auto visit = [&](const std::vector<std::size_t>& index) {
            detail::call_with_indices(f_, index, std::index_sequence_for<Lengths...>{});
        };
        const auto run = [&](std::size_t begin, std::size_t end) {
            detail::for_each_host_index(space_.get_lengths(), begin, end, visit);
        };
        detail::parallel_for(space_.get_element_size(), run, 1, num_threads);
    }

  private:
    F f_;
    HostTensorDescriptor space_;
};

/// Returns a callable that takes a number of host threads, and calls f(i0, i1, ...) once for every
/// index below the lengths.
template <typename F, typename... Lengths>
auto make_ParallelTensorFunctor(F f, Lengths... lengths) {
    return ParallelTensorFunctor<F, Lengths...>(std::move(f), lengths...);
}

/// A tensor in host memory, which starts as zeros and is row-major unless strides are given. As a
/// range it is its whole storage, gaps between rows included. Construction throws
/// std::length_error, naming the size, if the memory cannot be had.
template <typename T>
struct HostTensor {
    using Descriptor = HostTensorDescriptor;
    using Data = std::vector<T>;
    using value_type = T;

    HostTensor(const Descriptor& descriptor) : mDesc(descriptor), mData(allocate(mDesc)) {}
    HostTensor(std::initializer_list<detail::extent> lengths) : HostTensor(Descriptor(lengths)) {}
    template <detail::extent_range Lengths>
    HostTensor(const Lengths& lengths) : HostTensor(Descriptor(lengths)) {}
    HostTensor(detail::extent_list lengths, detail::extent_list strides)
        : HostTensor(Descriptor(std::move(lengths), std::move(strides))) {}
    template <typename U>
    explicit HostTensor(const HostTensor<U>& other) : HostTensor(other.template CopyAsType<T>()) {}

    std::size_t get_num_of_dimension() const { return mDesc.get_num_of_dimension(); }
    const std::vector<std::size_t>& get_lengths() const { return mDesc.get_lengths(); }
    const std::vector<std::size_t>& get_strides() const { return mDesc.get_strides(); }
    std::size_t get_length(std::size_t dimension) const { return mDesc.get_length(dimension); }
    std::size_t get_stride(std::size_t dimension) const { return mDesc.get_stride(dimension); }
    std::size_t get_element_size() const { return mDesc.get_element_size(); }
    std::size_t get_element_space_size() const { return mDesc.get_element_space_size(); }
    std::size_t get_element_space_size_in_bytes() const {
        return get_element_space_size() * sizeof(T);
    }

    /// Returns an element. An index that the tensor does not have throws std::out_of_range.
    template <detail::host_integer... Is>
    T& operator()(Is... is) {
        return mData[mDesc.GetOffsetFromMultiIndex(is...)];
    }
    template <detail::host_integer... Is>
    const T& operator()(Is... is) const {
        return mData[mDesc.GetOffsetFromMultiIndex(is...)];
    }
    T& operator()(const std::vector<std::size_t>& index) {
        return mData[mDesc.GetOffsetFromMultiIndex(index)];
    }
    const T& operator()(const std::vector<std::size_t>& index) const {
        return mData[mDesc.GetOffsetFromMultiIndex(index)];
    }

    T* data() { return mData.data(); }
    const T* data() const { return mData.data(); }
    auto begin() { return mData.begin(); }
    auto begin() const { return mData.begin(); }
    auto end() { return mData.end(); }
    auto end() const { return mData.end(); }
    std::size_t size() const { return mData.size(); }

    /// Sets the whole storage to zero.
    void SetZero() { mData.assign(mData.size(), T{}); }

    /// Calls f(*this, index) for every index, in row-major order.
    template <typename F>
    void ForEach(F&& f) {
        detail::for_each_host_index(get_lengths(), 0, get_element_size(),
                                    [&](auto& index) { f(*this, index); });
    }
    template <typename F>
    void ForEach(F&& f) const {
        detail::for_each_host_index(get_lengths(), 0, get_element_size(),
                                    [&](auto& index) { f(*this, index); });
    }

    /// Sets every element to g(i0, i1, ...), for ranks 1 to 6.
    template <typename G>
    void GenerateTensorValue(G g, std::size_t num_threads = 1) {
        if (!generate_at_any_rank(g, num_threads, std::index_sequence<1, 2, 3, 4, 5, 6>{})) {
            throw std::invalid_argument("GenerateTensorValue cannot call the generator with " +
                                        std::to_string(get_num_of_dimension()) + " indices");
        }
    }

    /// Returns a copy with the same lengths and strides, with each element converted by
    /// type_convert.
    template <typename U>
    HostTensor<U> CopyAsType() const {
        HostTensor<U> copy(mDesc);
        copy.is_raw_storage = is_raw_storage;
        const auto convert = [from = data(), to = copy.data()](std::size_t first,
                                                               std::size_t last) {
            for (std::size_t i = first; i < last; ++i) {
                to[i] = type_convert<U>(from[i]);
            }
        };
        detail::parallel_for(size(), convert, detail::elementwise_grain);
        return copy;
    }

    /// Returns a copy whose dimension k is this tensor's dimension axes[k]. Only the lengths and
    /// strides are reordered, and not the storage. By default the dimensions are reversed.
    HostTensor transpose(const std::vector<std::size_t>& axes = {}) const {
        HostTensor result = *this;
        result.mDesc = detail::permuted(mDesc, axes);
        return result;
    }

    /// Returns a dense copy of the box from `begins` up to, but not including, `ends`. Throws
    /// std::out_of_range unless that box is part of this tensor.
    HostTensor slice(const detail::extent_list& begins, const detail::extent_list& ends) const {
        const std::size_t rank = get_num_of_dimension();
        std::vector<std::size_t> lengths = ends.values, source(rank);
        bool fits = begins.values.size() == rank && lengths.size() == rank;
        for (std::size_t d = 0; fits && d < rank; ++d) {
            fits = begins.values[d] <= lengths[d] && lengths[d] <= get_length(d);
            lengths[d] -= begins.values[d];
        }
        if (!fits) {
            throw std::out_of_range("a tensor of lengths " + detail::list_to_string(get_lengths()) +
                                    " has no slice from " + detail::list_to_string(begins.values) +
                                    " to " + detail::list_to_string(ends.values));
        }
        HostTensor result(lengths);
        result.ForEach([&](HostTensor& to, const std::vector<std::size_t>& index) {
            for (std::size_t d = 0; d < rank; ++d) {
                source[d] = begins.values[d] + index[d];
            }
            to(index) = (*this)(source);
        });
        return result;
    }

    Descriptor mDesc;
    Data mData;
    /// Set by DeviceMem::ToHost: this is the storage of a tensor whose shape is not known.
    bool is_raw_storage = false;

  private:
    static Data allocate(const Descriptor& descriptor) {
        const std::size_t count = descriptor.get_element_space_size();
        const auto too_large = [&] {
            return std::length_error("out of host memory for a tensor of lengths " +
                                     detail::list_to_string(descriptor.get_lengths()) + ": " +
                                     std::to_string(count) + " elements of " +
                                     std::to_string(sizeof(T)) + " bytes");
        };
        if (count > Data().max_size()) {
            throw too_large();
        }
        try {
            return Data(count);
        } catch (const std::bad_alloc&) {
            throw too_large();
        }
    }

    /// Returns false, having done nothing, unless the tensor has this rank and g accepts it.
    template <typename G, std::size_t... Ds>
    bool generate(G& g, std::size_t num_threads, std::index_sequence<Ds...>) {
        if constexpr (std::is_invocable_v<G&, decltype(Ds)...>) {
            if (get_num_of_dimension() == sizeof...(Ds)) {
                const auto set = [&](auto... is) { (*this)(is...) = type_convert<T>(g(is...)); };
                make_ParallelTensorFunctor(set, get_length(Ds)...)(num_threads);
                return true;
            }
        }
        return false;
    }
    template <typename G, std::size_t... Ranks>
    bool generate_at_any_rank(G& g, std::size_t num_threads, std::index_sequence<Ranks...>) {
        return (generate(g, num_threads, std::make_index_sequence<Ranks>{}) || ...);
    }
};

} // namespace ck_tile
