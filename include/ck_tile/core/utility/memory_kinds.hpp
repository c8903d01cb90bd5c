// The kinds of memory, of update and of cache policy, and the words that instructions move.
#pragma once

#include "ck_tile/core/numeric/integer.hpp"

#include <type_traits>

namespace ck_tile {

enum class address_space_enum : std::uint16_t { generic, global, lds, sgpr, constant, vgpr };

enum class memory_operation_enum : std::uint16_t { set, atomic_add, atomic_max, add };

/// Cache policy only. `slc` marks data that will not be used again. The names in capitals are
/// gfx942's scopes, with NT1 for streaming. The values are gfx942's bits, which other chips
/// translate.
enum class amd_buffer_coherence_enum {
    coherence_default = 0,
    glc = 1,
    slc = 2,
    glc_slc = 3,
    WAVE_NT0 = 0,
    WAVE_NT1 = 2,
    GROUP_NT0 = 1,
    GROUP_NT1 = 3,
    DEVICE_NT0 = 16,
    DEVICE_NT1 = 18,
    SYSTEM_NT0 = 17,
    SYSTEM_NT1 = 19,
};

/// How closely a view guards its edges.
enum class bounds_check {
    /// A vector takes the pad validity of its first element, and a global view checks its range.
    standard,
    /// Each element of a vector has its own validity, so vectors may run past any edge. The valid
    /// elements of a vector must be neighbours.
    per_element,
    /// Only pads are checked, and not even those if a load passes `oob_conditional_check` false.
    /// The caller promises that the other vectors are inside the buffer and aligned to their size,
    /// up to 16 bytes.
    trusted,
    /// Both of the above.
    trusted_per_element,
    /// As trusted, for loads at any alignment. The aligned 16-byte words that a vector overlaps
    /// must lie inside its allocation.
    trusted_unaligned,
};

namespace detail {

/// For a load by pointer that should leave the first cache to other data. Only NVIDIA heeds it.
inline constexpr auto read_once = static_cast<amd_buffer_coherence_enum>(4);

template <bounds_check Bounds>
inline constexpr bool is_trusted = Bounds >= bounds_check::trusted;
template <bounds_check Bounds>
inline constexpr bool is_per_element =
    Bounds == bounds_check::per_element || Bounds == bounds_check::trusted_per_element;

template <index_t Count>
struct alignas(4 * Count) dwords {
    std::uint32_t at[Count];
};

/// What one instruction moves: 1, 2, 4, 8 or 16 bytes.
template <std::size_t Bytes>
using word = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t, dwords<Bytes / 4>>>>;

/// A word that lies at a multiple of Alignment only.
template <typename Word, std::size_t Alignment>
struct [[gnu::packed]] alignas(Alignment) unaligned_word {
    word<(sizeof(Word) < 4 ? sizeof(Word) : 4)> parts[(sizeof(Word) + 3) / 4];
};

} // namespace detail
} // namespace ck_tile
