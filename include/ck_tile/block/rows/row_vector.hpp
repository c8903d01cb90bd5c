// The elements of a row that one thread of a row kernel moves at a time.
#pragma once

#include "ck_tile/block/run/ragged_run.hpp"

namespace ck_tile {

/// It is the same for every type, so that a thread has the same columns of each tensor.
inline constexpr index_t row_vector_size = 8;

/// Eight neighbouring elements, packed as they lie in memory.
template <typename T>
class row_vector {
    /// A part is what one instruction moves.
    static constexpr index_t width = min(row_vector_size, index_t{16 / sizeof(T)});
    static constexpr index_t parts = row_vector_size / width;
    using Part = packed_vector<T, width>;

  public:
    /// A row whose vectors are aligned starts at a multiple of so many elements.
    static constexpr index_t kAlignment = width;

    row_vector() = default;
    /// Rounds each of the values to T.
    CK_TILE_DEVICE
    CK_TILE_FORCE_INLINE explicit row_vector(const thread_buffer<float, row_vector_size>& values) {
        const auto each = bit_cast<array<thread_buffer<float, width>, parts>>(values);
        CK_TILE_UNROLL
        for (index_t i = 0; i < parts; ++i) {
            parts_[i] = Part::from_floats(each[i]);
        }
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE thread_buffer<float, row_vector_size> floats() const {
        array<thread_buffer<float, width>, parts> each;
        CK_TILE_UNROLL
        for (index_t i = 0; i < parts; ++i) {
            each[i] = parts_[i].floats();
        }
        return bit_cast<thread_buffer<float, row_vector_size>>(each);
    }

    /// If Aligned, the vector is whole and aligned. Otherwise what lies past the run is zero.
    template <bool Aligned>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load(ragged_run<const T> run, index_t at,
                                                  detail::call_site site) {
        CK_TILE_UNROLL
        for (index_t i = 0; i < parts; ++i) {
            if constexpr (Aligned) {
                parts_[i] = run.template load_aligned<width>(at + i * width, site);
            } else {
                parts_[i] = run.template load<width>(at + i * width, site);
            }
        }
    }
    template <bool Aligned>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(ragged_run<T> run, index_t at,
                                                   detail::call_site site) const {
        CK_TILE_UNROLL
        for (index_t i = 0; i < parts; ++i) {
            if constexpr (Aligned) {
                run.store_aligned(at + i * width, parts_[i], site);
            } else {
                run.store(at + i * width, parts_[i], site);
            }
        }
    }

  private:
    Part parts_[parts];
};

namespace detail {

template <typename T>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto unpacked(const row_vector<T>& vector) {
    return vector.floats();
}
template <typename T>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE thread_buffer<T, row_vector_size>
unpacked(const thread_buffer<T, row_vector_size>& values) {
    return values;
}

template <typename F, typename... Buffers>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto map_buffers(const F& f, const Buffers&... buffers) {
    thread_buffer<remove_cvref_t<decltype(f(buffers[0]...))>, row_vector_size> results;
    CK_TILE_UNROLL
    for (index_t i = 0; i < row_vector_size; ++i) {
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
