// A tensor view without its type, so that the checker's code is compiled once for all of them.
#pragma once

#include "ck_tile/core/layout/access_plan.hpp"
#include "ck_tile/emulator/access.hpp"

#include <algorithm>

namespace ck_tile::detail::emulator {

/// A view without its type.
struct observed_view {
    struct place {
        long_index_t offset;
        bool valid;
    };

    template <typename View>
    explicit observed_view(const View& view)
        : data(reinterpret_cast<std::uintptr_t>(view.buf_.p_data_)), size(view.buf_.buffer_size_),
          base(view.buf_.first_), element_bytes(sizeof(typename View::DataType)),
          dims(View::get_num_of_dimension()), space(View::buffer_view::get_address_space()),
          is_trusted(detail::is_trusted<View::bounds>),
          is_aligned(is_trusted && View::bounds != bounds_check::trusted_unaligned),
          is_per_element(detail::is_per_element<View::bounds>), descriptor(&view.desc_),
          locate([](const void* erased, const index_t* index) {
              const auto found =
                  static_cast<const typename View::TensorDesc*>(erased)->locate(index);
              return place{found.offset, found.valid};
          }) {
        index_t dim = 0;
        ck_tile::apply([&](auto... each) { ((lengths[dim++] = each), ...); },
                       view.desc_.get_lengths());
    }

    /// Whether `index`, moved `along` one dimension, is within the lengths.
    bool has_index(const index_t* index, index_t dim, index_t along) const {
        bool inside = true;
        for (index_t d = 0; d < dims; ++d) {
            const long_index_t at = long_index_t{index[d]} + (d == dim ? along : 0);
            inside &= 0 <= at && at < lengths[d];
        }
        return inside;
    }

    /// Whether no element has this offset. It is known only of a view whose strides nest, and is
    /// false for any other.
    [[gnu::noinline]] bool lies_between_rows(long_index_t offset) const {
        index_t index[max_factors] = {};
        const long_index_t first = locate(descriptor, index).offset;
        std::pair<long_index_t, long_index_t> steps[max_factors];
        long_index_t lowest = first, last = first;
        for (index_t d = 0; d < dims; ++d) {
            index[d] = lengths[d] > 1 ? 1 : 0;
            const long_index_t stride = locate(descriptor, index).offset - first;
            index[d] = 0;
            steps[d] = {std::abs(stride), lengths[d]};
            lowest += std::min<long_index_t>(stride, 0) * (lengths[d] - 1);
            last += stride * (lengths[d] - 1);
        }
        for (index_t d = 0; d < dims; ++d) {
            index[d] = static_cast<index_t>(lengths[d] - 1);
        }
        std::sort(steps, steps + dims);
        long_index_t span = 0;
        for (index_t d = 0; d < dims; span += steps[d].first * (steps[d].second - 1), ++d) {
            if (steps[d].first != 0 && steps[d].first <= span) {
                return false;
            }
        }
        long_index_t left = offset - lowest;
        for (index_t d = dims - 1; d >= 0 && steps[d].first != 0; --d) {
            left -= std::clamp<long_index_t>(left / steps[d].first, 0, steps[d].second - 1) *
                    steps[d].first;
        }
        return left != 0 && locate(descriptor, index).offset == last;
    }

    [[gnu::cold]] std::string describe_lengths() const {
        std::string text;
        for (index_t d = 0; d < dims; ++d) {
            text += (d > 0 ? " x " : "") + std::to_string(lengths[d]);
        }
        return text;
    }

    std::uintptr_t data;
    long_index_t size, base, element_bytes;
    index_t dims;
    address_space_enum space;
    bool is_trusted, is_aligned, is_per_element;
    const void* descriptor;
    place (*locate)(const void*, const index_t*);
    long_index_t lengths[max_factors];
};

} // namespace ck_tile::detail::emulator
