// Which weights attention's dropout keeps.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile {

/// A score's place. `query` and `key` count from the start of their sequence.
struct attention_position {
    index_t batch, head, query, key;
};

/// Zeroes each weight with probability `rate`, and divides the others by 1 - rate.
struct attention_dropout {
    float rate = 0; ///< From 0 up to, but without, 1.
    std::uint64_t seed = 0, offset = 0;
    /// Optional: two numbers in device memory, which are added to `seed` and `offset`. A graph's
    /// replays can so differ.
    const std::uint64_t* state = nullptr;

    /// Returns whether the weight at a position is kept. It is a hash of the seed, the offset and
    /// the position, so it is the same on every target and in the backward pass. It ignores
    /// `state`.
    CK_TILE_HOST_DEVICE bool keeps(attention_position at) const {
        const std::uint64_t head = std::uint64_t{static_cast<std::uint32_t>(at.batch)} << 32 |
                                   static_cast<std::uint32_t>(at.head);
        const std::uint64_t stream = mix(mix(mix(seed) + offset) + head);
        const std::uint32_t row = mix(static_cast<std::uint32_t>(stream + at.query));
        const std::uint32_t column =
            at.key * 0x9E3779B9U + static_cast<std::uint32_t>(stream >> 32);
        return mix(row ^ column) >= static_cast<std::uint32_t>(rate * 0x1p32F);
    }

  private:
    // The finalisers of SplitMix64 and MurmurHash3: each input bit flips half of the output's.
    CK_TILE_HOST_DEVICE static std::uint64_t mix(std::uint64_t x) {
        x += 0x9E3779B97F4A7C15;
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
        x = (x ^ x >> 27) * 0x94D049BB133111EB;
        return x ^ x >> 31;
    }
    CK_TILE_HOST_DEVICE static std::uint32_t mix(std::uint32_t x) {
        x = (x ^ x >> 16) * 0x85EBCA6B;
        x = (x ^ x >> 13) * 0xC2B2AE35;
        return x ^ x >> 16;
    }
};

} // namespace ck_tile
