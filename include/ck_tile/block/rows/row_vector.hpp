// The elements of a row that one thread of a row kernel moves at a time.
#pragma once

#include "ck_tile/block/run/ragged_run.hpp"

namespace ck_tile {

/// A kernel's default width. It is the same for every type, so that a thread has the same columns
/// of each tensor.
inline constexpr index_t row_vector_size = 8;

/// Width neighbouring elements, packed as they lie in memory.
template <typename T, index_t Width = row_vector_size>
class row_vector {
  public:
    /// The elements of a part, which is what one instruction moves.
    static constexpr index_t kAlignment = min(Width, index_t{16 / sizeof(T)});
    using Part = packed_vector<T, kAlignment>;

    row_vector() = default;
    /// Rounds each of the values to T.
    CK_TILE_DEVICE
    CK_TILE_FORCE_INLINE explicit row_vector(const thread_buffer<float, Width>& values) {
        const auto each = bit_cast<array<thread_buffer<float, kAlignment>, parts>>(values);
        for_each_part([&](Part& part, index_t first) CK_TILE_FORCE_INLINE {
            part = Part::from_floats(each[first / kAlignment]);
        });
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE thread_buffer<float, Width> floats() const {
        array<thread_buffer<float, kAlignment>, parts> each;
        CK_TILE_UNROLL
        for (index_t i = 0; i < parts; ++i) {
            each[i] = parts_[i].floats();
        }
        return bit_cast<thread_buffer<float, Width>>(each);
    }

    /// Calls f(part, its first element's place in the vector).
    template <typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void for_each_part(const F& f) {
        CK_TILE_UNROLL
        for (index_t i = 0; i < parts; ++i) {
            f(parts_[i], i * kAlignment);
        }
    }

  private:
    static constexpr index_t parts = Width / kAlignment;
    Part parts_[parts];
};

namespace detail {

template <typename T, index_t Width>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto unpacked(const row_vector<T, Width>& vector) {
    return vector.floats();
}
template <typename T, index_t Width>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE thread_buffer<T, Width>
unpacked(const thread_buffer<T, Width>& values) {
    return values;
}

template <typename F, index_t Width, typename... Ts>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto map_buffers(const F& f,
                                                     const thread_buffer<Ts, Width>&... buffers) {
    thread_buffer<remove_cvref_t<decltype(f(buffers[0]...))>, Width> results;
    CK_TILE_UNROLL
    for (index_t i = 0; i < Width; ++i) {
        results[i] = f(buffers[i]...);
    }
    return results;
}

} // namespace detail

/// Returns the thread_buffer of f(one element of each vector). A vector is such a buffer, or a
/// row_vector, whose elements f gets as floats.
template <typename F, typename... Vectors>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto map_elements(const F& f, const Vectors&... vectors) {
    return detail::map_buffers(f, detail::unpacked(vectors)...);
}

} // namespace ck_tile
