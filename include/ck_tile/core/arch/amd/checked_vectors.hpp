// Vector accesses at the two ends of a buffer.
//
// The hardware's range check drops the whole of a vector that starts before the buffer, and the
// whole of a dword that ends after it. Such a vector is *cut*: it loses elements that are inside.
#pragma once

#include "ck_tile/core/arch/amd/cold_paths.hpp"

namespace ck_tile::detail::arch {

using one_register = std::uint32_t __attribute__((vector_size(4)));
using two_registers = std::uint32_t __attribute__((vector_size(8)));
using four_registers = std::uint32_t __attribute__((vector_size(16)));

/// Count vectors of one buffer, each of N elements of Bytes. Sizes and offsets count elements.
/// Elements outside the buffer, and invalid vectors, read as zero and are not written.
///
/// If one of a wave's vectors is cut, they all move once more, an element at a time. Where vectors
/// are whole, that costs one branch for all of them.
template <std::uint32_t Bytes, std::uint32_t N, amd_buffer_coherence_enum Coherence, index_t Count>
class checked_vectors {
    using Element = word<Bytes>;
    using Word = word<N * Bytes>;

  public:
    CK_TILE_DEVICE checked_vectors(const void* base, std::uint32_t size)
        : resource_(buffer_resource(base, size * Bytes)), skews_(Bytes < 4 ? size : 0) {}

    /// Puts vector k at `start + step`, of which `step` is often a constant.
    CK_TILE_DEVICE void place(index_t k, std::uint32_t start, std::uint32_t step, bool valid) {
        starts_[k] = start * Bytes;
        steps_[k] = step * Bytes;
        valid_[k] = valid;
        skews_ |= start | step;
    }

    /// Fills `words`, which has room for the vectors, one after another.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load(void* words) {
        registers data[Count];
        CK_TILE_UNROLL
        for (index_t k = 0; k < Count; ++k) {
            data[k] = to_registers(amd::buffer_load<Word, flags>(resource_, vector_offset(k)));
        }
        if (is_any_cut()) {
            CK_TILE_NO_UNROLL
            for (std::uint32_t i = 0; i != N * Bytes; i += Bytes) {
                CK_TILE_UNROLL
                for (index_t k = 0; k < Count; ++k) {
                    shift_in(data[k],
                             amd::buffer_load<Element, flags>(resource_, element_offset(k, i)));
                }
            }
        }
        CK_TILE_UNROLL
        for (index_t k = 0; k < Count; ++k) {
            __builtin_memcpy(static_cast<char*>(words) + k * sizeof(Word), data + k, sizeof(Word));
        }
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(const void* words) {
        registers data[Count];
        CK_TILE_UNROLL
        for (index_t k = 0; k < Count; ++k) {
            Word each;
            __builtin_memcpy(&each, static_cast<const char*>(words) + k * sizeof each, sizeof each);
            amd::buffer_store<flags>(each, resource_, vector_offset(k));
            data[k] = to_registers(each);
        }
        if (is_any_cut()) {
            CK_TILE_NO_UNROLL
            for (std::uint32_t i = 0; i != N * Bytes; i += Bytes) {
                CK_TILE_UNROLL
                for (index_t k = 0; k < Count; ++k) {
                    amd::buffer_store<flags>(shift_in(data[k], Element{}), resource_,
                                             element_offset(k, i));
                }
            }
        }
    }

  private:
    static constexpr int flags = access_flags<Coherence, true>;
    static constexpr index_t dword_count = (N * Bytes + 3) / 4;
    /// One value to the compiler, which otherwise takes it apart where the two paths join.
    using registers =
        std::conditional_t<dword_count == 4, four_registers,
                           std::conditional_t<dword_count == 2, two_registers, one_register>>;

    /// A constant goes into the instruction only if no access before a branch shares its sum.
    CK_TILE_DEVICE std::uint32_t vector_offset(index_t k) const {
        return masked(unshared(starts_[k]) + steps_[k], valid_[k]);
    }
    CK_TILE_DEVICE std::uint32_t element_offset(index_t k, std::uint32_t byte) const {
        return masked(starts_[k] + byte + steps_[k], valid_[k]);
    }

    /// Whether some vector has bytes on both sides of an end. None can if the buffer's size and
    /// all offsets are whole vectors, which is most often known before a loop.
    CK_TILE_DEVICE bool is_any_cut() {
        if (__builtin_expect(!in_any_lane(skews_ % N != 0), true)) {
            return false;
        }
        constexpr std::uint32_t inner = N * Bytes - 1;
        bool is_cut = false;
        CK_TILE_UNROLL
        for (index_t k = 0; k < Count; ++k) {
            starts_[k] = fresh_copy(starts_[k]);
            const std::uint32_t last = starts_[k] + (steps_[k] + inner);
            is_cut |= last < inner || (Bytes < 4 && last - resource_.at[2] < inner);
        }
        return in_any_lane(is_cut);
    }

    template <typename W>
    CK_TILE_DEVICE static registers to_registers(W word) {
        registers data{};
        __builtin_memcpy(&data, &word, sizeof word);
        return data;
    }

    /// Moves the elements down by one, puts `last` at the top, and returns the one that fell out.
    CK_TILE_DEVICE static Element shift_in(registers& data, Element last) {
        Element first;
        __builtin_memcpy(&first, &data, Bytes);
        const registers old = data, top = to_registers(last);
        CK_TILE_UNROLL
        for (index_t i = 0; i < dword_count; ++i) {
            const index_t from = i + (Bytes + 3) / 4;
            const std::uint32_t above = (from < dword_count ? old : top)[from % dword_count];
            if constexpr (Bytes >= 4) {
                data[i] = above;
            } else {
                constexpr std::uint32_t width = N * Bytes == 2 ? 16 : 32;
                data[i] = old[i] >> 8 * Bytes | above << (width - 8 * Bytes);
            }
        }
        return first;
    }

    dwords<4> resource_;
    /// A multiple of N, unless some vector could be cut.
    std::uint32_t skews_;
    std::uint32_t starts_[Count], steps_[Count];
    bool valid_[Count];
};

} // namespace ck_tile::detail::arch
