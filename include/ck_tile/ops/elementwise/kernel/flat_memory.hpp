// Single accesses at offsets that a kernel works out itself, as it must if its rank is a run-time
// value. They go through a view, so the checker and the profile see them.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile::detail {

template <address_space_enum Space, typename T, bounds_check Bounds = bounds_check::trusted>
class flat_memory {
  public:
    using offset = std::conditional_t<Space == address_space_enum::lds, index_t, long_index_t>;
    using element = remove_cv_t<T>;

    CK_TILE_DEVICE flat_memory(T* data, offset size) : view_(view_of(data, size)) {}

    template <typename V = element>
    CK_TILE_DEVICE V load(offset at, call_site site = here()) const {
        return view_.template get_vectorized_elements<V>(origin(), at, bool_constant<true>{}, site);
    }
    template <typename V>
    CK_TILE_DEVICE void store(offset at, const V& value, call_site site = here()) const {
        view_.template set_vectorized_elements<V>(origin(), at, value, bool_constant<true>{}, site);
    }

  private:
    CK_TILE_HOST_DEVICE static constexpr auto view_of(T* data, offset size) {
        return with_bounds_check<Bounds>(
            make_naive_tensor_view_packed<Space>(data, make_tuple(size), number<16 / sizeof(T)>{}));
    }
    CK_TILE_DEVICE auto origin() const {
        return make_tensor_coordinate(view_.get_tensor_descriptor(), multi_index<1>{});
    }

    decltype(view_of(nullptr, 0)) view_;
};

template <typename T, bounds_check Bounds = bounds_check::trusted>
using flat_global = flat_memory<address_space_enum::global, T, Bounds>;
template <typename T>
using flat_lds = flat_memory<address_space_enum::lds, T>;

/// Takes `index` apart into the digits of a mixed radix, fastest first, and calls f(digit's
/// description, its value). The last digit takes all that is left. `Digit` has a `length`.
template <typename Digit, index_t Capacity = 8>
struct digit_list {
    array<Digit, Capacity> digits;
    index_t count = 0;

    CK_TILE_HOST void push(const Digit& digit) { digits[count++] = digit; }

    template <typename F>
    CK_TILE_DEVICE CK_TILE_DETAIL_FORCE_INLINE void split(index_t index, F f) const {
        CK_TILE_DETAIL_NO_UNROLL
        for (index_t d = 0; d < count; ++d) {
            const index_t rest = d + 1 < count ? digits[d].length.divide(index) : 0;
            f(digits[d], index - rest * digits[d].length);
            index = rest;
        }
    }
};

} // namespace ck_tile::detail
