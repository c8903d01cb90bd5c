// A pointer, a size, and the rules for accesses that fall outside it.
#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/layout/index_range.hpp"
#include "ck_tile/core/tensor/atomic_update.hpp"
#include "ck_tile/core/tensor/word_elements.hpp"

namespace ck_tile {

namespace detail {

/// An element offset in two parts. `step` is often a constant, which then goes into the
/// instruction.
template <typename Offset>
struct address {
    Offset base, step;
    CK_TILE_HOST_DEVICE constexpr Offset sum() const { return wrapping_add(base, step); }
};

} // namespace detail

/// The `buffer_size_` elements from offset `first_` on. With 32-bit offsets, a global buffer is
/// limited to CK_TILE_MAX_VIEW_BYTES, and its range check holds for offsets that are `addressable`.
template <address_space_enum Space, typename T, typename Offset = index_t,
          amd_buffer_coherence_enum Coherence = amd_buffer_coherence_enum::coherence_default>
struct buffer_view {
    static_assert(sizeof(T) <= 16 && is_power_of_two_integer(sizeof(T)),
                  "the elements of a view must have 1, 2, 4, 8 or 16 bytes");
    using type = T;
    using offset_type = Offset;

    T* p_data_ = nullptr;
    Offset buffer_size_ = 0;
    Offset first_ = 0;

    constexpr buffer_view() = default;
    CK_TILE_HOST_DEVICE constexpr buffer_view(T* data, long_index_t size, long_index_t first = 0)
        : p_data_(data), buffer_size_(static_cast<Offset>(size)),
          first_(static_cast<Offset>(first)) {
        constexpr std::uint64_t limit = CK_TILE_MAX_VIEW_BYTES / (is_global ? sizeof(T) : 1);
        static_assert(CK_TILE_MAX_VIEW_BYTES <= 1ULL << 31, "a buffer spans at most 2 GiB");
        if (!detail::is_wide<Offset> && static_cast<std::uint64_t>(size) > limit) {
            detail::stop(is_global
                             ? "a global view with 32-bit offsets is limited to 2 GiB "
                               "(CK_TILE_MAX_VIEW_BYTES): pass long_index_t lengths or strides"
                             : "a view with 32-bit offsets is limited to 2^31 elements: "
                               "pass long_index_t lengths or strides");
        }
    }

    CK_TILE_HOST_DEVICE static constexpr address_space_enum get_address_space() { return Space; }
    CK_TILE_HOST_DEVICE void init_raw() {}

    /// The offsets that keep their meaning in the buffer's arithmetic. A global buffer counts bytes
    /// in 32 bits, so what lies between 2 GiB before and 4 GiB after its start cannot wrap into it.
    CK_TILE_HOST_DEVICE constexpr detail::offset_band addressable() const {
        constexpr long_index_t gib = (1LL << 30) / sizeof(T);
        if constexpr (detail::is_wide<Offset>) {
            return {0, 1LL << 62};
        } else if constexpr (is_global) {
            return {first_ + gib, 3 * gib - 1024}; // Less what a float may be rounded by.
        } else {
            return {0, 1LL << 31};
        }
    }

    /// Whether a tile's vectors of N go through `arch::vector_batch`, which is cheaper for several
    /// at once than `load` and `store` are for each.
    template <index_t N, bounds_check Bounds>
    static constexpr bool has_batches =
        detail::arch::has_checked_buffers && Space == address_space_enum::global && N > 1 &&
        !detail::is_trusted<Bounds>;

    template <index_t N, index_t Count>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto start_batch() const {
        return detail::arch::vector_batch<T, Offset, Coherence, N, Count>(begin(), size());
    }

    /// N elements, or zeros. `valid` is the pad validity of the vector; under per_element it says
    /// that all elements are valid, and `element_valid(i)` is asked otherwise.
    template <index_t N, bounds_check Bounds, typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto load(detail::address<Offset> at, bool valid,
                                                  [[maybe_unused]] Valid element_valid) const {
        using Word = detail::word<N * sizeof(T)>;
        if constexpr (is_batch_of_one<N, Bounds>) {
            auto batch = start_batch<N, 1>();
            batch.place(0, position({at.base, 0}), at.step, valid);
            Word data;
            batch.load(&data, nullptr);
            return data;
        } else if constexpr (in_hardware && (N == 1 || !detail::is_per_element<Bounds>)) {
            return read<Word, Bounds>(at, valid);
        } else if constexpr (Bounds == bounds_check::trusted_unaligned &&
                             detail::arch::needs_aligned_words && N > 1) {
            static_assert(sizeof(Word) == 16, "a trusted_unaligned view needs vectors of 16 bytes");
            return valid ? read_joined<Word, Bounds>(at) : Word{};
        } else {
            Word data{};
            if (valid && is_whole<N, Bounds>(at)) {
                data = read<Word, Bounds>(at, true);
            } else if constexpr (has_slow_path<N, Bounds>) {
                if (!(valid && read_misaligned<Bounds>(data, at)) &&
                    may_be_partial<N, Bounds>(at, valid)) {
                    data = detail::gather_word<Word, element>([&](index_t i) {
                        const detail::address<Offset> one{at.sum(), i};
                        return element_valid(i) && contains<1, Bounds>(one)
                                   ? read<element, Bounds>(one, true)
                                   : element{};
                    });
                }
            }
            return data;
        }
    }

    template <bounds_check Bounds, typename Word, typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(Word data, detail::address<Offset> at,
                                                   bool valid,
                                                   [[maybe_unused]] Valid element_valid) const {
        static_assert(!std::is_const_v<T>, "cannot store to a view of const elements");
        static_assert(Bounds != bounds_check::trusted_unaligned,
                      "cannot store to a trusted_unaligned view");
        constexpr index_t N = count_in<Word>;
        if constexpr (is_batch_of_one<N, Bounds>) {
            auto batch = start_batch<N, 1>();
            batch.place(0, position({at.base, 0}), at.step, valid);
            batch.store(&data, nullptr);
        } else if constexpr (in_hardware && (N == 1 || !detail::is_per_element<Bounds>)) {
            write<Bounds>(data, at, valid);
        } else if (valid && is_whole<N, Bounds>(at)) {
            write<Bounds>(data, at, true);
        } else if constexpr (has_slow_path<N, Bounds>) {
            if (may_be_partial<N, Bounds>(at, valid)) {
                detail::scatter_word<element, detail::is_trusted<Bounds>>(
                    data, [&](index_t i, element value) {
                        const detail::address<Offset> one{at.sum(), i};
                        if (element_valid(i) && contains<1, Bounds>(one)) {
                            write<Bounds>(value, one, true);
                        }
                    });
            }
        }
    }

    /// Combines the elements of `data` into memory.
    template <memory_operation_enum Op, bounds_check Bounds, typename Word, typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void update(Word data, detail::address<Offset> at,
                                                    bool valid, Valid element_valid) const {
        constexpr index_t N = count_in<Word>;
        if constexpr (Op == memory_operation_enum::set) {
            store<Bounds>(data, at, valid, element_valid);
        } else if constexpr (Op == memory_operation_enum::add) {
            using vector = ext_vector_t<T, N>;
            auto values = bit_cast<vector>(data);
            const auto old = bit_cast<vector>(load<N, Bounds>(at, valid, element_valid));
            CK_TILE_UNROLL
            for (index_t i = 0; i < N; ++i) {
                values[i] = detail::combined<Op>(old[i], values[i]);
            }
            store<Bounds>(bit_cast<Word>(values), at, valid, element_valid);
        } else if (valid && contains<N, Bounds>(at) && aligns_atomics<N>({at.sum(), 0})) {
            whole_atomics<Op, Bounds>(data, at, true);
        } else if constexpr (N > 1) {
            if (may_be_partial<N, Bounds>(at, valid)) {
                element_atomics<Op, Bounds>(data, at, element_valid);
            }
        }
    }

    // The two ways of an atomic `update`, which a tile takes for all of its vectors in turn.

    /// Whether the vector's pairs of 2-byte elements are sure to be aligned.
    template <index_t N>
    CK_TILE_DEVICE bool aligns_atomics(detail::address<Offset> at) const {
        return !in_pairs<N> || ((low_address({}) + in_bytes(at.base)) | in_bytes(at.step)) % 4 == 0;
    }
    /// What `takes_whole_atomics` needs to know of vectors that are all aligned, or not.
    template <index_t N>
    CK_TILE_DEVICE auto whole_starts(bool are_aligned) const {
        return are_aligned ? starts<N>() : 0;
    }
    CK_TILE_DEVICE bool takes_whole_atomics(Offset at,
                                            std::make_unsigned_t<Offset> whole_starts) const {
        return position({at, 0}) < whole_starts;
    }
    /// Whether some element of a vector that is not whole may still be there.
    template <index_t N, bounds_check Bounds>
    CK_TILE_DEVICE bool may_be_partial(detail::address<Offset> at, bool valid) const {
        return (detail::is_per_element<Bounds> || valid) &&
               (!checks_range<Bounds> || position(at) + (N - 1) < size() + (N - 1));
    }
    /// Does nothing unless `whole`.
    template <memory_operation_enum Op, bounds_check Bounds, typename Word>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void whole_atomics(Word data, detail::address<Offset> at,
                                                           bool whole) const {
        constexpr index_t N = count_in<Word>;
        using Unit = std::conditional_t<in_pairs<N>, ext_vector_t<T, 2>, remove_cv_t<T>>;
        constexpr index_t step = count_in<Unit>;
        Unit units[N / step];
        __builtin_memcpy(static_cast<void*>(units), &data, sizeof data);
        if (whole || has_masked_atomic<Op, Unit>) {
            CK_TILE_UNROLL
            for (index_t i = 0; i < N / step; ++i) {
                atomic<Op, Bounds>(units[i], at, i * step, whole);
            }
        }
    }
    /// For a vector that does not take whole atomics.
    template <memory_operation_enum Op, bounds_check Bounds, typename Word, typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void element_atomics(Word data, detail::address<Offset> at,
                                                             Valid element_valid) const {
        detail::scatter_word<element, false>(data, [&](index_t i, element value) {
            const detail::address<Offset> one{at.sum(), i};
            if constexpr (in_hardware && sizeof(T) == 2) {
                detail::arch::update_half_dword(
                    begin(), position(one), element_valid(i) && contains<1, Bounds>(one),
                    [&](T old) { return detail::combined<Op>(old, bit_cast<T>(value)); });
            } else if (element_valid(i) && contains<1, Bounds>(one)) {
                atomic<Op, Bounds>(bit_cast<remove_cv_t<T>>(value), at, i, true);
            }
        });
    }

    // The asynchronous form of `load`, into LDS. It needs a survey of all vectors first.
    template <typename Word>
    CK_TILE_DEVICE auto start_survey(detail::call_site site) const {
        return detail::arch::async_survey<Word>(begin(), in_bytes(size()), site);
    }
    template <bounds_check Bounds, typename Word>
    CK_TILE_DEVICE void survey(detail::arch::async_survey<Word>& survey, const void* to,
                               bool to_is_whole, detail::address<Offset> at, bool valid) const {
        constexpr index_t N = count_in<Word>;
        const bool all_or_nothing =
            (in_hardware && !detail::is_per_element<Bounds> &&
             (!is_batch_of_one<N, Bounds> || (position(at) | size()) % N == 0)) ||
            (valid && is_whole<N, Bounds>(at)) || !may_be_partial<N, Bounds>(at, valid);
        survey.add(to, low_address(at), to_is_whole && all_or_nothing);
    }
    template <typename Word, bounds_check Bounds>
    CK_TILE_DEVICE void load_async(void* to, detail::address<Offset> at, bool valid,
                                   detail::call_site site) const {
        constexpr index_t N = count_in<Word>;
        detail::arch::async_copy<Word, Coherence>(
            to, begin(), in_bytes(size()), static_cast<Offset>(position(at)),
            valid && (in_hardware || contains<N, Bounds>(at)), site);
    }

  private:
    using element = detail::word<sizeof(T)>;
    template <typename Word, std::size_t Bytes = sizeof(Word)>
    static constexpr index_t count_in = Bytes / sizeof(T);
    using unsigned_offset = std::make_unsigned_t<Offset>;
    static constexpr bool is_global = Space == address_space_enum::global;
    static constexpr bool in_hardware =
        detail::arch::has_checked_buffers && is_global && !detail::is_wide<Offset>;

    template <index_t N, bounds_check Bounds>
    static constexpr bool has_slow_path = N > 1 &&
                                          (detail::is_per_element<Bounds> ||
                                           (!detail::is_trusted<Bounds> &&
                                            (is_global || detail::arch::needs_aligned_words)));

    /// Whether a single vector needs a batch too, because the hardware could cut it.
    template <index_t N, bounds_check Bounds>
    static constexpr bool is_batch_of_one =
        in_hardware && N > 1 && Bounds == bounds_check::standard;

    /// An atomic instruction takes two elements of 2 bytes.
    template <index_t N>
    static constexpr bool in_pairs = sizeof(T) == 2 && N > 1;

    template <bounds_check Bounds>
    static constexpr bool checks_range = is_global && !detail::is_trusted<Bounds>;

    /// A word with the alignment that the compiler may assume. Given more, it loads an address that
    /// all lanes share with a scalar instruction, which ignores the low bits. LDS has no such load.
    template <typename Word, bounds_check Bounds>
    using in_memory =
        std::conditional_t<detail::arch::needs_aligned_words || Space == address_space_enum::lds ||
                               (detail::is_trusted<Bounds> &&
                                Bounds != bounds_check::trusted_unaligned),
                           Word, detail::unaligned_word<Word, alignof(T)>>;

    CK_TILE_DEVICE T* begin() const { return p_data_ + first_; }
    CK_TILE_DEVICE unsigned_offset size() const {
        return static_cast<unsigned_offset>(buffer_size_);
    }
    /// The distance from `begin`. A place before it is far past the end.
    CK_TILE_DEVICE unsigned_offset position(detail::address<Offset> at) const {
        return static_cast<unsigned_offset>(
            detail::wrapping_add(detail::wrapping_sub(at.base, first_), at.step));
    }

    /// The number of places at which a vector of N can start.
    template <index_t N>
    CK_TILE_DEVICE unsigned_offset starts() const {
        return size() >= N ? size() - (N - 1) : 0;
    }
    template <index_t N, bounds_check Bounds>
    CK_TILE_DEVICE bool contains(detail::address<Offset> at) const {
        const unsigned_offset count = starts<N>();
        return !checks_range<Bounds> || position(at) < count;
    }

    /// Whether one instruction can move the vector.
    template <index_t N, bounds_check Bounds>
    CK_TILE_DEVICE bool is_whole(detail::address<Offset> at) const {
        if constexpr (detail::is_trusted<Bounds>) {
            return true;
        } else {
            return contains<N, Bounds>(at) && (N == 1 || !detail::arch::needs_aligned_words ||
                                               low_address(at) % (N * sizeof(T)) == 0);
        }
    }

    CK_TILE_DEVICE std::uint32_t low_address(detail::address<Offset> at) const {
        return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(p_data_) +
                                          at.sum() * sizeof(T));
    }

    CK_TILE_DEVICE static std::uint32_t in_bytes(unsigned_offset elements) {
        return static_cast<std::uint32_t>(elements) * std::uint32_t{sizeof(T)};
    }

    /// The constant joins the pointer last, or the compiler would not keep it apart.
    template <bounds_check Bounds>
    CK_TILE_DEVICE T* pointer(detail::address<Offset> at) const {
        if constexpr (checks_range<Bounds>) {
            return begin() + static_cast<Offset>(position(at));
        } else {
            return is_global ? p_data_ + at.sum() : p_data_ + at.base + at.step;
        }
    }

    template <typename Word, bounds_check Bounds>
    CK_TILE_DEVICE Word read(detail::address<Offset> at, [[maybe_unused]] bool valid) const {
        if constexpr (in_hardware) {
            return detail::arch::checked_load<Word, Coherence, checks_range<Bounds>>(
                begin(), in_bytes(size()), in_bytes(position(at)), valid);
        } else {
            return bit_cast<Word>(
                detail::arch::load<in_memory<Word, Bounds>, Space, Coherence>(pointer<Bounds>(at)));
        }
    }
    /// From the one or two aligned words that it overlaps.
    template <typename Word, bounds_check Bounds>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Word read_joined(detail::address<Offset> at) const {
        const std::uint32_t skew = low_address(at) % 16;
        const char* const first = reinterpret_cast<const char*>(pointer<Bounds>(at)) - skew;
        const Word low = detail::arch::load<Word, Space, Coherence>(first);
        const Word high =
            skew != 0 ? detail::arch::load<Word, Space, Coherence>(first + 16) : Word{};
        return detail::arch::join_words(low, high, skew);
    }
    /// Whether those words are inside the buffer, and it has read them.
    template <bounds_check Bounds, typename Word>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool
    read_misaligned([[maybe_unused]] Word& data,
                    [[maybe_unused]] detail::address<Offset> at) const {
        if constexpr (detail::arch::needs_aligned_words && is_global && sizeof(Word) == 16 &&
                      Bounds == bounds_check::per_element) {
            constexpr index_t N = count_in<Word>;
            const index_t skew = low_address(at) % 16 / sizeof(T);
            if (contains<2 * N, Bounds>({at.sum(), -skew})) {
                data = read_joined<Word, Bounds>(at);
                return true;
            }
        }
        return false;
    }
    template <bounds_check Bounds, typename Word>
    CK_TILE_DEVICE void write(Word data, detail::address<Offset> at,
                              [[maybe_unused]] bool valid) const {
        if constexpr (in_hardware) {
            detail::arch::checked_store<Coherence, checks_range<Bounds>>(
                data, begin(), in_bytes(size()), in_bytes(position(at)), valid);
        } else {
            detail::arch::store<Space, Coherence>(bit_cast<in_memory<Word, Bounds>>(data),
                                                  pointer<Bounds>(at));
        }
    }

    template <memory_operation_enum Op, typename V>
    static constexpr bool has_masked_atomic =
        in_hardware && detail::arch::has_checked_atomic<Op, V>;
    /// Updates the place `lead` elements after `at`. Only a masked atomic may be invalid.
    template <memory_operation_enum Op, bounds_check Bounds, typename V>
    CK_TILE_DEVICE void atomic(V value, detail::address<Offset> at, index_t lead,
                               [[maybe_unused]] bool valid) const {
        static_assert(!std::is_const_v<T>, "cannot update a view of const elements");
        static_assert(sizeof(T) >= 2 && sizeof(T) <= 8,
                      "atomic updates need elements of 2, 4 or 8 bytes");
        if constexpr (has_masked_atomic<Op, V>) {
            detail::arch::checked_atomic<Op>(value, begin(), in_bytes(size()),
                                             in_bytes(position(at)), in_bytes(lead), valid);
        } else {
            detail::atomic_update<Op, Space>(
                value, reinterpret_cast<V*>(pointer<Bounds>({at.sum(), lead})));
        }
    }
};

/// Returns a buffer of the `size` elements from `data`, which it does not own. A 64-bit size gives
/// 64-bit offsets. A negative size throws on the host and traps on a GPU.
template <address_space_enum Space,
          amd_buffer_coherence_enum Coherence = amd_buffer_coherence_enum::coherence_default,
          typename T, typename Size>
CK_TILE_HOST_DEVICE constexpr auto make_buffer_view(T* data, Size size) {
    if (static_cast<long_index_t>(size) < 0) {
        detail::stop("the size of a buffer must not be negative");
    }
    using offset = std::conditional_t<detail::is_wide<Size>, long_index_t, index_t>;
    return buffer_view<Space, T, offset, Coherence>(data, static_cast<long_index_t>(size));
}

} // namespace ck_tile
