// The two ways to reach global memory with a range check. In both, an access that is invalid or out
// of range reads zeros and writes nothing. An offset before the start is a very large one.
#pragma once

#include "ck_tile/core/arch/amd/cold_paths.hpp"

namespace ck_tile::detail::arch {

/// Elements of Bytes behind a buffer descriptor, whose offsets count bytes.
template <std::uint32_t Bytes, amd_buffer_coherence_enum Coherence>
class described_memory {
  public:
    using offset = std::uint32_t;
    static constexpr std::uint32_t element_bytes = Bytes;
    static constexpr offset per_element = Bytes;
    /// The hardware checks each dword of a vector by itself.
    static constexpr bool loses_elements_at_end = Bytes < 4;

    CK_TILE_DEVICE described_memory(const void* base, offset elements)
        : resource_(buffer_resource(base, elements * Bytes)) {}

    CK_TILE_DEVICE offset end() const { return resource_.at[2]; }

    template <typename Word>
    CK_TILE_DEVICE Word load(offset at, bool valid) const {
        return amd::buffer_load<Word, access_flags<Coherence, true>>(resource_, masked(at, valid));
    }
    template <typename Word>
    CK_TILE_DEVICE void store(Word data, offset at, bool valid) const {
        amd::buffer_store<access_flags<Coherence, true>>(data, resource_, masked(at, valid));
    }

  private:
    dwords<4> resource_;
};

/// Elements of Bytes, at multiples of Alignment, that may be too many for a descriptor. Offsets
/// count elements, so that they cannot wrap.
template <std::uint32_t Bytes, std::size_t Alignment, amd_buffer_coherence_enum Coherence>
class pointed_memory {
  public:
    using offset = std::uint64_t;
    static constexpr std::uint32_t element_bytes = Bytes;
    static constexpr offset per_element = 1;
    static constexpr bool loses_elements_at_end = true;

    CK_TILE_DEVICE pointed_memory(const void* base, offset elements)
        : base_(static_cast<char*>(const_cast<void*>(base))), end_(elements) {}

    template <typename Word, std::size_t WordBytes = sizeof(Word)>
    CK_TILE_DEVICE bool holds(offset at) const {
        const auto starts = static_cast<long_index_t>(end_ - (WordBytes / Bytes - 1));
        return at < static_cast<offset>(starts > 0 ? starts : 0);
    }

    template <typename Word>
    CK_TILE_DEVICE Word load(offset at, bool valid) const {
        return valid && holds<Word>(at)
                   ? bit_cast<Word>(
                         arch::load<in_memory<Word>, global, Coherence>(base_ + at * Bytes))
                   : Word{};
    }
    template <typename Word>
    CK_TILE_DEVICE void store(Word data, offset at, bool valid) const {
        wait_for_value(data);
        if (valid && holds<Word>(at)) {
            arch::store<global, Coherence>(bit_cast<in_memory<Word>>(data), base_ + at * Bytes);
        }
    }

  private:
    static constexpr auto global = address_space_enum::global;
    template <typename Word>
    using in_memory = unaligned_word<Word, Alignment>;

    char* base_;
    offset end_;
};

} // namespace ck_tile::detail::arch
