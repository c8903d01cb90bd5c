// The kinds of chip that attention's tuning tells apart.
#pragma once

#include "ck_tile/block.hpp"

namespace ck_tile::attention_impl::tuning {

/// The rows of a warp's matrix instruction. A lane of CDNA, whose MFMA has 32, has 512 registers,
/// and one of any other chip 256.
inline constexpr index_t warp_rows = DefaultWarpGemm<fp16_t>::kM;
inline constexpr bool is_cdna = warp_rows == 32;
inline constexpr bool is_rdna = target::has_buffer_loads && get_warp_size() == 32;

} // namespace ck_tile::attention_impl::tuning
