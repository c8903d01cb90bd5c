// What one lane moves with one instruction.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile {
namespace detail {

template <std::size_t Bytes>
struct check_vector_bytes : rule {
    static_assert(Bytes <= 16 && is_power_of_two_integer(Bytes),
                  "a packed_vector is what one instruction moves: 1, 2, 4, 8 or 16 Bytes");
};

} // namespace detail

/// N neighbouring elements, 16 bytes by default, which are kept as whole registers. A thread_buffer
/// that is loaded in several branches is taken apart in each of them, and so is waited for at once.
/// This is taken apart only where it is used, so later loads start while it is still in flight.
/// `packed_vector<T, N>{}` holds zeros.
template <typename T, index_t N = 16 / sizeof(T)>
class packed_vector {
    static_assert(detail::check_vector_bytes<N * sizeof(T)>::checked);

  public:
    using value_type = T;
    CK_TILE_HOST_DEVICE static constexpr index_t size() { return N; }

    packed_vector() = default;
    CK_TILE_DEVICE packed_vector(const thread_buffer<T, N>& elements)
        : bits_(bit_cast<word>(elements)) {}

    /// Rounds each of the values to T.
    CK_TILE_DEVICE static packed_vector from_floats(const thread_buffer<float, N>& values) {
        return detail::converted<T>(values);
    }

    /// Returns a copy of the elements.
    CK_TILE_DEVICE thread_buffer<T, N> elements() const {
        return bit_cast<thread_buffer<T, N>>(bits_);
    }
    /// Returns the elements, converted to float.
    CK_TILE_DEVICE thread_buffer<float, N> floats() const {
        return detail::converted<float>(elements());
    }

  private:
    using word = detail::word<N * sizeof(T)>;
    word bits_;
};

} // namespace ck_tile
