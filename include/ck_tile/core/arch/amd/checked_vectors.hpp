// The vectors of a tile, moved exactly wherever the edges of their buffer fall.
//
// The hardware's range check drops the whole of a vector that starts before the buffer, and the
// whole of a dword that ends after it. Such a vector is *cut*: it loses elements that are inside.
// So does a vector that is partly padding.
#pragma once

#include "ck_tile/core/arch/amd/checked_memory.hpp"
#include "ck_tile/core/arch/amd/cold_paths.hpp"

namespace ck_tile::detail::arch {

/// Count vectors of N elements each, in one of the kinds of Memory in checked_memory.hpp. Sizes and
/// offsets count elements. Elements that are outside or invalid read as zero and are not written.
///
/// All vectors move first, with no wait between them. If one of the wave's vectors was cut, they
/// then move once more, an element at a time. Where vectors are whole, that costs one branch.
template <typename Memory, std::uint32_t N, index_t Count>
class checked_vectors {
    using offset = typename Memory::offset;
    static constexpr std::uint32_t bytes = Memory::element_bytes;
    using Element = word<bytes>;
    using Word = word<N * bytes>;

  public:
    CK_TILE_DEVICE checked_vectors(const void* base, offset size)
        : memory_(base, size),
          skews_(Memory::loses_elements_at_end ? static_cast<std::uint32_t>(size) : 0) {}

    /// Puts vector k at `start + step`, of which `step` is often a constant. It is `valid` if all
    /// of its elements are.
    CK_TILE_DEVICE void place(index_t k, offset start, offset step, bool valid) {
        starts_[k] = start * Memory::per_element;
        // The compiler would derive 64-bit steps from each other, at a greater cost.
        steps_[k] = (sizeof step == 8 ? unshared(step) : step) * Memory::per_element;
        valid_[k] = valid;
        skews_ |= static_cast<std::uint32_t>(start | step);
    }

    /// Fills `words` with the vectors, one after another. If a vector may be partly valid,
    /// `is_valid(k, i)` answers for element i of vector k. Otherwise it is nullptr.
    template <typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load(void* words, Valid is_valid) {
        registers data[Count];
        CK_TILE_UNROLL
        for (index_t k = 0; k < Count; ++k) {
            data[k] = to_registers(memory_.template load<Word>(vector_offset(k), valid_[k]));
        }
        if (is_any_cut(is_valid)) {
            CK_TILE_NO_UNROLL
            for (std::uint32_t i = 0; i != N; ++i) {
                CK_TILE_UNROLL
                for (index_t k = 0; k < Count; ++k) {
                    shift_in(data[k], memory_.template load<Element>(element_offset<Valid>(k, i),
                                                                     has(is_valid, k, i)));
                }
            }
        }
        CK_TILE_UNROLL
        for (index_t k = 0; k < Count; ++k) {
            __builtin_memcpy(static_cast<char*>(words) + k * sizeof(Word), data + k, sizeof(Word));
        }
    }

    template <typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(const void* words, Valid is_valid) {
        registers data[Count];
        CK_TILE_UNROLL
        for (index_t k = 0; k < Count; ++k) {
            Word each;
            __builtin_memcpy(&each, static_cast<const char*>(words) + k * sizeof each, sizeof each);
            memory_.store(each, vector_offset(k), valid_[k]);
            data[k] = to_registers(each);
        }
        if (is_any_cut(is_valid)) {
            CK_TILE_NO_UNROLL
            for (std::uint32_t i = 0; i != N; ++i) {
                CK_TILE_UNROLL
                for (index_t k = 0; k < Count; ++k) {
                    // Every tile at a ragged edge comes here, so its whole vectors are left out.
                    const bool is_done = by_element<Valid> && valid_[k] && !may_be_cut<Valid>(k);
                    memory_.store(shift_in(data[k], Element{}), element_offset<Valid>(k, i),
                                  !is_done && has(is_valid, k, i));
                }
            }
        }
    }

  private:
    static constexpr index_t dword_count = (N * bytes + 3) / 4;
    using registers = in_registers<N * bytes>;
    template <typename Valid>
    static constexpr bool by_element = !std::is_null_pointer_v<Valid>;

    /// A constant goes into the instruction only if no access before a branch shares its sum.
    CK_TILE_DEVICE offset vector_offset(index_t k) const {
        return unshared(starts_[k]) + steps_[k];
    }
    /// Whether the way by elements starts from one copy of each 32-bit start. It is rare without
    /// pads, and so saves that register by making a copy at each use.
    template <typename Valid>
    static constexpr bool keeps_copies = by_element<Valid> && sizeof(offset) == 4;
    template <typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE offset rare_start(index_t k) const {
        return keeps_copies<Valid> ? starts_[k] : fresh_copy(starts_[k]);
    }
    /// Of 64-bit offsets, the compiler would otherwise keep a running pointer for each vector.
    template <typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE offset element_offset(index_t k, std::uint32_t i) const {
        const offset ahead = i * Memory::per_element;
        return (sizeof ahead == 8 ? fresh_copy(starts_[k] + ahead) : rare_start<Valid>(k) + ahead) +
               steps_[k];
    }

    template <typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool has([[maybe_unused]] Valid is_valid, index_t k,
                                                 [[maybe_unused]] std::uint32_t i) const {
        if constexpr (by_element<Valid>) {
            return is_valid(k, static_cast<index_t>(i));
        } else {
            return valid_[k];
        }
    }

    /// False if vector k is sure to have lost nothing at an end of the memory.
    template <typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool may_be_cut(index_t k) const {
        if constexpr (sizeof(offset) == 8) {
            // The access has made this test already, and the exact one is long in 64 bits.
            return valid_[k] && !memory_.template holds<Word>(vector_offset(k));
        } else {
            constexpr offset inner = N * Memory::per_element - 1;
            const offset last = rare_start<Valid>(k) + (steps_[k] + inner);
            return last < inner || (Memory::loses_elements_at_end && last - memory_.end() < inner);
        }
    }

    /// None is cut if the size and all offsets are whole vectors, which is most often known before
    /// a loop, and no vector can be partly valid.
    template <typename Valid>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool is_any_cut(Valid is_valid) {
        bool has_pads = false;
        if constexpr (by_element<Valid>) {
            CK_TILE_UNROLL
            for (index_t k = 0; k < Count; ++k) {
                has_pads |= !valid_[k];
            }
        }
        if (__builtin_expect(!in_any_lane(has_pads || skews_ % N != 0), true)) {
            return false;
        }
        bool is_cut = false;
        CK_TILE_UNROLL
        for (index_t k = 0; k < Count; ++k) {
            if constexpr (keeps_copies<Valid>) {
                starts_[k] = fresh_copy(starts_[k]);
            }
            is_cut |= may_be_cut<Valid>(k);
        }
        if constexpr (by_element<Valid>) {
            if (in_any_lane(has_pads)) {
                CK_TILE_NO_UNROLL
                for (std::uint32_t i = 0; i != N; ++i) {
                    CK_TILE_UNROLL
                    for (index_t k = 0; k < Count; ++k) {
                        is_cut |= has(is_valid, k, i) && !valid_[k];
                    }
                }
            }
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
        __builtin_memcpy(&first, &data, bytes);
        const registers old = data, top = to_registers(last);
        CK_TILE_UNROLL
        for (index_t i = 0; i < dword_count; ++i) {
            const index_t from = i + (bytes + 3) / 4;
            const std::uint32_t above = (from < dword_count ? old : top)[from % dword_count];
            if constexpr (bytes >= 4) {
                data[i] = above;
            } else if constexpr (N * bytes == 2) {
                data[i] = old[i] >> 8 | above << 8;
            } else {
                data[i] = amd::v_alignbyte(above, old[i], bytes);
            }
        }
        return first;
    }

    Memory memory_;
    /// A multiple of N, unless some vector could cross an end.
    std::uint32_t skews_;
    offset starts_[Count] = {}, steps_[Count] = {};
    bool valid_[Count] = {};
};

/// The batch for Count vectors of N elements of T, with offsets as wide as Offset.
template <typename T, typename Offset, amd_buffer_coherence_enum Coherence, index_t N,
          index_t Count>
using vector_batch = checked_vectors<
    std::conditional_t<sizeof(Offset) == 8, pointed_memory<sizeof(T), alignof(T), Coherence>,
                       described_memory<sizeof(T), Coherence>>,
    N, Count>;

} // namespace ck_tile::detail::arch
