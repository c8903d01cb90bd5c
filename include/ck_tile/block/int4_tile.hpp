// A block of 4-bit weights in LDS, which a GEMM's warps turn into 16-bit floats in their registers.
#pragma once

#include "ck_tile/block/lds_tile.hpp"
#include "ck_tile/block/run/ragged_run.hpp"
#include "ck_tile/core/arch/packed_math.hpp"

namespace ck_tile {

/// Where the weights of a block of 128 rows by 128 along k lie in its 32-bit words.
///
/// Two neighbours along k are 16 bits apart, so one mask takes both. A lane of mma.sync or wgmma
/// finds all that it needs of a row in 16 bytes, and one of MFMA or WMMA in half the bits of
/// all 64.
struct int4_block {
    static constexpr index_t kRows = 128, kDepth = 128, kWordsOfRow = kDepth / 8;
    /// The shortest group of weights that share a scale.
    static constexpr index_t kLeastGroup = 32;

    CK_TILE_HOST_DEVICE static constexpr index_t word(index_t row, index_t k) {
        return row * kWordsOfRow + (k >> 1 & 3) * 4 + (k >> 5);
    }
    CK_TILE_HOST_DEVICE static constexpr index_t bit(index_t k) {
        return (k >> 3 & 3) * 4 + (k & 1) * 16;
    }
};

namespace detail {

/// The scale and the zero point of a group. It rounds (code - zero) * scale once, to T.
template <typename T>
class int4_group {
    /// As two Ts, this is the power of two whose last place is 1. With a code in its low bits, it
    /// is that power plus the code.
    static constexpr std::uint32_t powers = std::is_same_v<T, fp16_t> ? 0x64006400 : 0x43004300;
    static constexpr std::uint32_t signs = 0x80008000, low_nibbles = 0x000F000F;

  public:
    int4_group() = default;
    /// The word has the scale in its low half, and the zero point in its high one.
    CK_TILE_DEVICE explicit int4_group(std::uint32_t word) {
        if constexpr (arch::has_packed_math<T>) {
            constexpr std::uint32_t low_twice = 0x01000100, high_twice = 0x03020302;
            scale_ = arch::pick_bytes(word, word, low_twice);
            offset_ = arch::pick_bytes(word, word, high_twice) | powers | signs;
        } else {
            scale_ = type_convert<float>(bit_cast<T>(static_cast<std::uint16_t>(word)));
            offset_ = -static_cast<float>(word >> 16) * scale_;
        }
    }

    /// Returns the weights of the codes in bits 0 to 3 and 16 to 19, as two Ts.
    CK_TILE_DEVICE std::uint32_t pair(std::uint32_t codes) const {
        if constexpr (arch::has_packed_math<T>) {
            return arch::multiply_pairs<T>(
                arch::add_pairs<T>(arch::and_or(codes, low_nibbles, powers), offset_), scale_);
        } else {
            const float weights[] = {static_cast<float>(codes & 15) * scale_ + offset_,
                                     static_cast<float>(codes >> 16 & 15) * scale_ + offset_};
            return bit_cast<std::uint32_t>(converted<T, 2>(weights));
        }
    }

  private:
    std::conditional_t<arch::has_packed_math<T>, std::uint32_t, float> scale_, offset_;
};

/// A thread's pairs of weights in an operand, counted from its first element.
template <typename Encoding>
struct int4_pairs {
    static constexpr index_t count = table_of<Encoding>.buffer_size / 2;
    template <index_t Pair>
    static constexpr index_t row = table_of<Encoding>.x_of_slot(2 * Pair, 0);
    template <index_t Pair>
    static constexpr index_t k = table_of<Encoding>.x_of_slot(2 * Pair, 1);

    /// Returns the first pair in the same row whose k has the same bits in `mask`.
    CK_TILE_HOST_DEVICE static constexpr index_t first_like(index_t pair, index_t mask) {
        const auto x = [](index_t i, index_t dim) {
            return table_of<Encoding>.x_of_slot(2 * i, dim);
        };
        index_t first = 0;
        while (x(first, 0) != x(pair, 0) || ((x(first, 1) ^ x(pair, 1)) & mask) != 0) {
            ++first;
        }
        return first;
    }
    /// The pairs that load this one's 16 bytes of codes, and its scale.
    template <index_t Pair>
    static constexpr index_t with_codes = first_like(Pair, 6);
    template <index_t Pair>
    static constexpr index_t with_scale = first_like(Pair, -int4_block::kLeastGroup);
};

} // namespace detail

/// An int4_block and its scales, as part of a ring's stage. T is fp16 or bf16.
template <typename T>
struct int4_tile {
    static_assert(is_any_of<T, fp16_t, bf16_t>::value, "int4 weights become fp16 or bf16");
    /// The words of a line of the two tiles, and of the matrices that fill them.
    static constexpr index_t kLine = 32;

    /// The block's words, in order.
    lds_tile<std::uint32_t, int4_block::kRows * int4_block::kWordsOfRow / kLine, kLine> codes;
    /// Four groups, from the one in which the block starts. Each has a word for each row, with the
    /// scale as a T in its low half and the zero point in its high one.
    lds_tile<std::uint32_t, 4 * int4_block::kRows / kLine, kLine> scales;

    /// Returns the weights (code - zero) * scale as the A of a block GEMM whose M is 128. A group
    /// is 2^group_bits long in the block: 32, 64 or 128.
    template <typename Gemm>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto load_a(index_t group_bits,
                                                    detail::call_site site = detail::here()) const {
        static_assert(Gemm::kM == int4_block::kRows,
                      "an int4_tile is the A of a GEMM with M = 128");
        using Distribution = typename Gemm::template ADistribution<int4_block::kDepth>;
        using Pairs = detail::int4_pairs<typename Distribution::DstrEncode>;
        // A pair's position has no bit in common with that of the thread's first, and the layouts
        // are linear in those bits. So the places of the two are an xor apart.
        const multi_index<2> own = Distribution::calculate_index();
        const index_t own_codes = place<Codes>(int4_block::word(own[0], own[1] & 6));
        const index_t own_scales = place<Scales>(own[0]);
        const lds_run<const std::uint32_t> code_words(codes.data, sizeof codes / 4);
        const lds_run<const std::uint32_t> scale_words(scales.data, sizeof scales / 4);
        thread_buffer<std::uint32_t, 4> words[Pairs::count];
        detail::int4_group<T> groups[Pairs::count];
        array<std::uint32_t, Pairs::count> weights;
        static_for<0, Pairs::count, 1>{}([&](auto pair) CK_TILE_FORCE_INLINE {
            constexpr index_t i = decltype(pair)::value, k = Pairs::template k<i>;
            constexpr index_t with_codes = Pairs::template with_codes<i>;
            constexpr index_t with_scale = Pairs::template with_scale<i>;
            constexpr index_t row = Pairs::template row<i>;
            if constexpr (with_codes == i) {
                words[i] =
                    code_words
                        .load_aligned(own_codes ^ place<Codes>(int4_block::word(row, k & 6)), site)
                        .elements();
            }
            if constexpr (with_scale == i) {
                const index_t group = k >> group_bits;
                groups[i] = detail::int4_group<T>(scale_words.get(
                    own_scales ^ place<Scales>(row) ^ place<Scales>(group * int4_block::kRows),
                    site));
            }
            const std::uint32_t word = words[with_codes][k >> 5] >> int4_block::bit(own[1]);
            weights[i] = groups[with_scale].pair(word >> int4_block::bit(k));
        });
        return make_static_distributed_tensor<T>(
            Distribution{}, bit_cast<thread_buffer<T, 2 * Pairs::count>>(weights));
    }

  private:
    using Codes = decltype(codes);
    using Scales = decltype(scales);

    /// Where a word of the matrix lies in the tile.
    template <typename Tile>
    CK_TILE_DEVICE static constexpr index_t place(std::uint32_t word) {
        return Tile::Operand::offset(static_cast<index_t>(word / kLine),
                                     static_cast<index_t>(word % kLine));
    }
};

} // namespace ck_tile
