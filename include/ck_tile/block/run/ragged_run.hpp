// Contiguous elements whose number and alignment are known only at run time.
#pragma once

#include "ck_tile/block/run/packed_vector.hpp"

namespace ck_tile {
namespace detail {

template <address_space_enum Space>
struct check_run_has_edges : rule {
    static_assert(Space == address_space_enum::global,
                  "only a run in global memory has a range check: in LDS, use the accesses that "
                  "take your word, such as load_aligned, get and gather");
};

/// A view of `length` elements that is exact at both ends, in vectors of up to Vector elements.
template <index_t Vector, typename T, typename Length>
CK_TILE_DEVICE auto view_of_run(T* data, Length length) {
    return with_bounds_check<bounds_check::per_element>(
        make_naive_tensor_view_packed<address_space_enum::global>(data, ck_tile::make_tuple(length),
                                                                  number<Vector>{}));
}

/// The positions of a vector's elements, when they follow each other.
template <typename Offset>
struct neighbours {
    Offset first;
    CK_TILE_DEVICE Offset operator()(index_t k) const { return first + k; }
};
struct every_element {
    CK_TILE_DEVICE bool operator()(index_t) const { return true; }
};

} // namespace detail

/// The `length` elements from `data` on, such as one row of a matrix whose rows are not whole
/// vectors. Positions count elements from `data`. T is const for a run that is only read.
///
/// `load`, `store` and `window` are exact at any position. The other accesses check nothing on a
/// GPU: the caller promises that they stay inside the run, and the emulator holds it to that.
///
/// With an Offset of index_t, a run in global memory spans at most 2 GiB, and takes fewer
/// registers.
template <typename T, typename Offset = long_index_t,
          address_space_enum Space = address_space_enum::global>
class ragged_run {
    static_assert(std::is_same_v<Offset, index_t> || std::is_same_v<Offset, long_index_t>,
                  "the offsets of a ragged_run are index_t or long_index_t");

  public:
    using value_type = remove_cv_t<T>;
    /// The elements in 16 bytes.
    static constexpr index_t kVector = 16 / sizeof(T);
    template <index_t N = kVector>
    using vector = packed_vector<value_type, N>;

    /// A length below 1 gives an empty run.
    CK_TILE_DEVICE ragged_run(T* data, std::type_identity_t<Offset> length)
        : buffer_(data, length < 0 ? 0 : length) {}

    CK_TILE_DEVICE T* data() const { return buffer_.p_data_; }
    CK_TILE_DEVICE Offset size() const { return buffer_.buffer_size_; }

    /// Returns how far the run starts past a multiple of N elements. Vectors that start at -lead()
    /// and every N elements from there are aligned.
    template <index_t N = kVector>
    CK_TILE_DEVICE index_t lead() const {
        return misalignment<N>(data());
    }
    /// Returns whether the N elements from `at` on are inside the run and aligned to their size.
    template <index_t N = kVector>
    CK_TILE_DEVICE bool has_vector(Offset at) const {
        return at >= 0 && at + N <= size() && misalignment<N>(data() + at) == 0;
    }

    /// Loads the N elements from `at` on, with zeros for those outside the run. A vector that is
    /// aligned and inside is one instruction. On NVIDIA a misaligned one of 16 bytes is two.
    template <index_t N = kVector>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE vector<N>
    load(Offset at, detail::call_site site = detail::here()) const {
        static_assert(detail::check_run_has_edges<Space>::checked);
        return bit_cast<vector<N>>(read<N, bounds_check::per_element>(buffer_, at, site));
    }
    /// Loads them with `fill` for those outside the run, such as minus infinity for a maximum.
    template <index_t N = kVector>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE vector<N>
    load(Offset at, value_type fill, detail::call_site site = detail::here()) const {
        const vector<N> loaded = load<N>(at, site);
        if (at >= 0 && at + N <= size()) {
            return loaded;
        }
        auto elements = loaded.elements();
        CK_TILE_UNROLL
        for (index_t k = 0; k < N; ++k) {
            elements.data[k] = detail::is_below<Offset>(at + k, size()) ? elements.data[k] : fill;
        }
        return elements;
    }
    /// Stores a packed_vector or a thread_buffer from `at` on, without the elements that fall
    /// outside the run. On NVIDIA, one that is misaligned goes an element at a time.
    template <typename V>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(Offset at, const V& values,
                                                   detail::call_site site = detail::here()) const {
        static_assert(detail::check_run_has_edges<Space>::checked);
        write<bounds_check::per_element>(at, packed(values), site);
    }

    /// Returns a window for a 1-D tile that starts at position `first`. It loads zeros outside the
    /// run and stores nothing there. The run must have fewer than 2^31 elements.
    template <typename Distribution>
    CK_TILE_DEVICE auto window(index_t first, Distribution distribution) const {
        static_assert(detail::check_run_has_edges<Space>::checked);
        return make_tile_window(detail::view_of_run<kVector>(data(), size()),
                                Distribution::get_lengths(), {first}, distribution);
    }

    /// Loads one element, which must be inside the run.
    CK_TILE_DEVICE value_type get(Offset at, detail::call_site site = detail::here()) const {
        return bit_cast<value_type>(read<1, bounds_check::trusted>(buffer_, at, site));
    }
    /// Stores one element, which must be inside the run.
    CK_TILE_DEVICE void set(Offset at, value_type value,
                            detail::call_site site = detail::here()) const {
        write<bounds_check::trusted>(at, value, site);
    }

    /// Loads N elements with one instruction. has_vector<N>(at) must hold.
    template <index_t N = kVector>
    CK_TILE_DEVICE vector<N> load_aligned(Offset at,
                                          detail::call_site site = detail::here()) const {
        return bit_cast<vector<N>>(read<N, bounds_check::trusted>(buffer_, at, site));
    }
    /// Is load_aligned(at) if `wanted`, and otherwise gives zeros. With an Offset of index_t it
    /// takes no branch on AMD, so the compiler does not wait for it before the next load.
    template <index_t N = kVector>
    CK_TILE_DEVICE vector<N>
    load_aligned_if(bool wanted, Offset at,
                    [[maybe_unused]] detail::call_site site = detail::here()) const {
        constexpr auto trusted = bounds_check::trusted;
        if (wanted) {
            CK_TILE_DETAIL_OBSERVE(observe_word(access_kind::load, site, view<trusted>(),
                                                multi_index<1>{}, at, false, 0,
                                                ck_tile::detail::word<N * sizeof(T)>{}));
        }
        return bit_cast<vector<N>>(
            buffer_.template load<N, trusted>({at, 0}, wanted, detail::every_element{}));
    }
    /// Stores a packed_vector or a thread_buffer with one instruction. has_vector must hold.
    template <typename V>
    CK_TILE_DEVICE void store_aligned(Offset at, const V& values,
                                      detail::call_site site = detail::here()) const {
        write<bounds_check::trusted>(at, packed(values), site);
    }
    /// Is load_aligned for data that is read only once. On NVIDIA it leaves the L1 cache to others.
    CK_TILE_DEVICE vector<> load_once(Offset at, detail::call_site site = detail::here()) const {
        const buffer_view<Space, T, long_index_t, detail::read_once> buffer(data(), size());
        return bit_cast<vector<>>(read<kVector, bounds_check::trusted>(buffer, at, site));
    }
    /// Loads 16 bytes inside the run at any alignment, with no branch. The aligned 16-byte words
    /// that they overlap must be allocated, because NVIDIA reads those.
    CK_TILE_DEVICE vector<> load_unaligned(Offset at,
                                           detail::call_site site = detail::here()) const {
        return bit_cast<vector<>>(
            read<kVector, bounds_check::trusted_unaligned>(buffer_, at, site));
    }

    /// Loads element k of the result from position(k), which is called once for each k, in order.
    template <index_t N = kVector, typename Position>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE vector<N>
    gather(Position position, detail::call_site site = detail::here()) const {
        thread_buffer<value_type, N> elements;
        CK_TILE_UNROLL
        for (index_t k = 0; k < N; ++k) {
            elements.data[k] = get(position(k), site);
        }
        return elements;
    }
    /// Stores element k of `values` at position(k), for each k for which keep(k) holds.
    template <typename V, typename Position, typename Keep = detail::every_element>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    scatter(const V& values, Position position, Keep keep = {},
            detail::call_site site = detail::here()) const {
        const auto elements = packed(values).elements();
        constexpr index_t count = V::size();
        CK_TILE_UNROLL
        for (index_t k = 0; k < count; ++k) {
            if (keep(k)) {
                set(position(k), elements.data[k], site);
            }
        }
    }

    /// Is load_aligned(at) if `is_vector`, and otherwise gather(position). It is for a kernel that
    /// knows more cheaply than has_vector which to take, or whose elements may have a stride.
    template <index_t N = kVector, typename Position>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE vector<N>
    load_or_gather(bool is_vector, Offset at, Position position,
                   detail::call_site site = detail::here()) const {
        return is_vector ? load_aligned<N>(at, site) : gather<N>(position, site);
    }
    /// Does so for elements that follow each other from `at` on.
    template <index_t N = kVector>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE vector<N>
    load_or_gather(bool is_vector, Offset at, detail::call_site site = detail::here()) const {
        return load_or_gather<N>(is_vector, at, detail::neighbours<Offset>{at}, site);
    }
    /// Is store_aligned(at, values) if `is_vector`, and otherwise scatter(values, position, keep).
    template <typename V, typename Position, typename Keep = detail::every_element>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    store_or_scatter(bool is_vector, Offset at, const V& values, Position position, Keep keep = {},
                     detail::call_site site = detail::here()) const {
        if (is_vector) {
            store_aligned(at, values, site);
        } else {
            scatter(values, position, keep, site);
        }
    }
    /// Does so for elements that follow each other from `at` on.
    template <typename V>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    store_or_scatter(bool is_vector, Offset at, const V& values,
                     detail::call_site site = detail::here()) const {
        store_or_scatter(is_vector, at, values, detail::neighbours<Offset>{at},
                         detail::every_element{}, site);
    }

  private:
    /// The view through which the emulator's checker and profile see an access. Its descriptor is
    /// of one vector, which each access shifts, because a dimension could not pass 2^31 elements.
    template <bounds_check Bounds>
    CK_TILE_DEVICE auto view() const {
        constexpr number<kVector> width;
        return with_bounds_check<Bounds>(make_tensor_view(
            buffer_, make_naive_tensor_descriptor_packed(ck_tile::make_tuple(width), width)));
    }

    template <typename V>
    CK_TILE_DEVICE static vector<V::size()> packed(const V& values) {
        static_assert(detail::check_element_type<typename V::value_type, value_type>::checked);
        return bit_cast<vector<V::size()>>(values);
    }

    /// AMD's hardware checks a single element by its offset in bytes, which could wrap.
    template <bounds_check Bounds, std::size_t Bytes>
    CK_TILE_DEVICE bool may_exist(Offset at) const {
        return detail::is_trusted<Bounds> || Bytes > sizeof(T) || detail::is_below(at, size());
    }

    template <index_t N, bounds_check Bounds, typename Buffer>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto read(const Buffer& buffer, Offset at,
                                                  [[maybe_unused]] detail::call_site site) const {
        CK_TILE_DETAIL_OBSERVE(observe_word(access_kind::load, site, view<Bounds>(),
                                            multi_index<1>{}, at, false, 0,
                                            ck_tile::detail::word<N * sizeof(T)>{}));
        return buffer.template load<N, Bounds>({at, 0}, may_exist<Bounds, N * sizeof(T)>(at),
                                               detail::every_element{});
    }
    template <bounds_check Bounds, typename V>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void write(Offset at, V values,
                                                   [[maybe_unused]] detail::call_site site) const {
        const auto bits = bit_cast<detail::word<sizeof(V)>>(values);
        CK_TILE_DETAIL_OBSERVE(observe_word(access_kind::store, site, view<Bounds>(),
                                            multi_index<1>{}, at, false, 0, bits));
        buffer_.template store<Bounds>(bits, {at, 0}, may_exist<Bounds, sizeof(V)>(at),
                                       detail::every_element{});
    }

    buffer_view<Space, T, Offset> buffer_;
};

/// A run in LDS.
template <typename T>
using lds_run = ragged_run<T, index_t, address_space_enum::lds>;

/// Returns data[i] of an array in global memory. Unlike a plain read, the checker always sees it.
template <typename T>
CK_TILE_DEVICE T load_element(const T* data, long_index_t i = 0,
                              detail::call_site site = detail::here()) {
    return ragged_run<const T>(data + i, 1).get(0, site);
}

} // namespace ck_tile
