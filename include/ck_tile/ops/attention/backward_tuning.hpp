// The kernels and the tiles of attention's backward pass, for head sizes up to D and Dv.
#pragma once

#include "ck_tile/block.hpp"

namespace ck_tile::attention_impl {

/// The gradients that a kernel makes.
enum class makes { d_q, d_k, d_v, d_k_and_d_v, all };

namespace tuning {

/// The largest head size at which one kernel has the registers for all three gradients.
inline constexpr index_t largest_head_for_all = 128;

/// Adding up dQ saves two of seven products, but takes three more passes over a tensor of floats.
constexpr bool adding_dq_pays(index_t head_size, long_index_t keys_in_sight) {
    return head_size <= largest_head_for_all && keys_in_sight >= 1024;
}

/// A step has as many columns as the registers and the LDS allow.
template <index_t D, index_t Dv, makes What>
struct hopper_backward {
    static constexpr makes kMakes = What;
    static constexpr index_t kD = D, kDv = Dv, kThreads = 256;
    static constexpr index_t kStoredD = integer_least_multiple(D, 64);
    static constexpr index_t kStoredDv = integer_least_multiple(Dv, 64);
    static constexpr index_t kColumns = D == 64 ? 128 : D <= 128 ? 64 : 32;
    /// With two, a tile's rows arrive during the tile before.
    static constexpr index_t kResidentStages = D == 64 && What != makes::all ? 2 : 1;
};
constexpr bool hopper_holds_d_k_and_d_v(index_t d, index_t dv) { return d + dv <= 320; }

/// A thread keeps its share of the tile's two operands and of the gradients in registers.
template <index_t D, index_t Dv, makes What>
struct portable_backward {
    static constexpr makes kMakes = What;
    static constexpr index_t kD = D, kDv = Dv, kStoredD = D, kStoredDv = Dv, kThreads = 256;
    static constexpr index_t kColumns = get_warp_size() == 32 && D > 64 ? 16 : 32;
    static constexpr index_t kMinBlocks =
        get_warp_size() == 64 && (D == 64 || (D <= 128 && What == makes::d_q)) ? 2 : 1;
};
/// A lane of CDNA has 512 registers, and one of any other chip 256.
constexpr bool portable_holds_d_k_and_d_v(index_t d, index_t dv) {
    return d + dv <= 4 * get_warp_size();
}

} // namespace tuning
} // namespace ck_tile::attention_impl
