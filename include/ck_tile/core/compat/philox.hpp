// The random numbers of CK Tile's dropout: Philox4x32 (Salmon and others, "Parallel random numbers:
// as easy as 1, 2, 3", 2011).
#pragma once

#include "ck_tile/core/config.hpp"
#include "ck_tile/core/numeric/integer.hpp"

#if CK_TILE_BACKEND_EMULATOR
#include "ck_tile/emulator/hip/vector_types.hpp"
#endif

namespace ck_tile {

/// Philox4x32 with 7 rounds. Its key is the seed. The low half of its counter is the offset, and
/// the high half is the subsequence that each call names. Calls change no state.
class philox {
  public:
    CK_TILE_HOST_DEVICE constexpr philox(std::uint64_t seed, std::uint64_t offset)
        : seed_(seed), offset_(offset) {}

    /// Returns the four words.
    template <typename Words = uint4>
    CK_TILE_HOST_DEVICE Words get_philox_4x32(std::uint64_t subsequence) const {
        std::uint32_t words[4];
        generate(words, subsequence);
        return Words{words[0], words[1], words[2], words[3]};
    }
    /// Writes the 16 bytes of the four words.
    CK_TILE_HOST_DEVICE void get_random_16x8(std::uint8_t* out, std::uint64_t subsequence) const {
        write(out, subsequence, 0, 1);
    }
    /// Writes the 8 bytes of the words `first` and `first + 2`, where `first` is 0 or 1.
    CK_TILE_HOST_DEVICE void get_random_8x8(std::uint8_t* out, std::uint64_t subsequence,
                                            index_t first) const {
        write(out, subsequence, first, 2);
    }
    /// Writes the 4 bytes of one word, from 0 to 3.
    CK_TILE_HOST_DEVICE void get_random_4x8(std::uint8_t* out, std::uint64_t subsequence,
                                            index_t word) const {
        write(out, subsequence, word, 4);
    }

  private:
    CK_TILE_HOST_DEVICE void generate(std::uint32_t* x, std::uint64_t subsequence) const {
        x[0] = static_cast<std::uint32_t>(offset_);
        x[1] = static_cast<std::uint32_t>(offset_ >> 32);
        x[2] = static_cast<std::uint32_t>(subsequence);
        x[3] = static_cast<std::uint32_t>(subsequence >> 32);
        CK_TILE_UNROLL
        for (std::uint32_t round = 0; round < 7; ++round) {
            const std::uint64_t left = x[0] * 0xD2511F53ULL, right = x[2] * 0xCD9E8D57ULL;
            x[0] = static_cast<std::uint32_t>(right >> 32 ^ (seed_ + round * 0x9E3779B9U)) ^ x[1];
            x[1] = static_cast<std::uint32_t>(right);
            x[2] = static_cast<std::uint32_t>(left >> 32 ^ ((seed_ >> 32) + round * 0xBB67AE85U)) ^
                   x[3];
            x[3] = static_cast<std::uint32_t>(left);
        }
    }

    /// Writes every `step`th word from `first`. It selects them, because a run-time index would
    /// take the words out of their registers.
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE void
    write(std::uint8_t* out, std::uint64_t subsequence, index_t first, index_t step) const {
        std::uint32_t x[4];
        generate(x, subsequence);
        for (index_t i = 0; i < 4 / step; ++i) {
            const index_t at = first + i * step;
            const std::uint32_t word = at == 0 ? +x[0] : at == 1 ? +x[1] : at == 2 ? +x[2] : +x[3];
            __builtin_memcpy(out + 4 * i, &word, 4);
        }
    }

    std::uint64_t seed_, offset_;
};

} // namespace ck_tile
