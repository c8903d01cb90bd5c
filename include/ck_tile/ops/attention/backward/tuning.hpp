// The kernels and the tiles of attention's backward pass, for head sizes up to D and Dv.
#pragma once

#include "ck_tile/ops/attention/chip_family.hpp"

namespace ck_tile::attention_impl {

/// Every backward kernel cuts a sequence into tiles of so many rows.
inline constexpr index_t backward_rows = 128;

/// The gradients that a kernel makes.
enum class makes { d_q, d_k, d_v, d_k_and_d_v, all };

namespace tuning {

/// The largest head size at which one kernel has the registers for all three gradients.
inline constexpr index_t largest_head_for_all = 128;

/// Adding up dQ saves two of seven products, but takes three more passes over a tensor of floats.
/// On an H100 it was behind or level at 2048 keys in sight, and 5 to 10% ahead at 4096.
constexpr bool adding_dq_pays(index_t head_size, long_index_t keys_in_sight) {
    return head_size <= largest_head_for_all && keys_in_sight >= 3072;
}

/// The sums stay in the L2 cache only while the blocks are in step, and an H100 was 22% slower when
/// they were not. Under a mask that takes tiles in pairs, which must then nearly fill their rounds.
constexpr bool pairs_fill_rounds(long_index_t tiles, index_t multiprocessors) {
    return 100 * tiles >= 93 * integer_least_multiple(tiles, long_index_t{2} * multiprocessors);
}

/// Returns how many blocks share the query heads of a tile of keys, which is a divisor of `group`.
/// Four tiles for each multiprocessor even out a causal mask. More than 32 would only take memory.
constexpr index_t group_splits(index_t group, long_index_t tiles, index_t multiprocessors) {
    index_t splits = 1;
    for (index_t more = 2; more <= group && tiles > 0 && tiles * splits < 4 * multiprocessors &&
                           tiles * more <= 32 * multiprocessors;
         ++more) {
        splits = group % more == 0 ? more : splits;
    }
    return splits;
}

/// A step has as many columns as the registers and the LDS allow.
template <index_t D, index_t Dv, makes What, bool IsPlain>
struct hopper_backward {
    static constexpr makes kMakes = What;
    static constexpr index_t kD = D, kDv = Dv, kThreads = 256;
    static constexpr index_t kStoredD = integer_least_multiple(D, 64);
    static constexpr index_t kStoredDv = integer_least_multiple(Dv, 64);
    static constexpr index_t kColumns = D == 64 && IsPlain ? 128 : D <= 128 ? 64 : 32;
    /// With two, a tile's rows arrive during the tile before.
    static constexpr index_t kResidentStages = D == 64 && What != makes::all ? 2 : 1;
};
constexpr bool hopper_holds_d_k_and_d_v(index_t d, index_t dv) { return d + dv <= 320; }

/// These come from the compilers' register counts: up to a head size of 128, nothing spills.
template <index_t D, index_t Dv, makes What>
struct portable_backward {
    static constexpr makes kMakes = What;
    static constexpr index_t kD = D, kDv = Dv,
                             kThreads = backward_rows / warp_rows * get_warp_size();
    /// Rows of whole 128-byte panels are stored without bank conflicts.
    static constexpr index_t kStoredD = integer_least_multiple(D, 64);
    static constexpr index_t kStoredDv = integer_least_multiple(Dv, 64);
    /// Whether each of the tile's two operands stays in registers. gfx11's WMMA leaves too few for
    /// either, and CDNA's second wave too few for K beside dK.
    static constexpr bool kKeepsVo = is_cdna || target::has_mma;
    static constexpr bool kKeepsQk = kKeepsVo && !(is_cdna && D == 128 && What == makes::d_k);
    static constexpr index_t kColumns = is_cdna || D <= 128 ? 32 : 16;
    static constexpr index_t kMinBlocks = is_cdna && D <= 128 ? 2 : 1;
};
/// Above this, CDNA would hold both only by giving up its second wave.
constexpr bool portable_holds_d_k_and_d_v(index_t d, index_t dv) { return d + dv <= 128; }

} // namespace tuning
} // namespace ck_tile::attention_impl
