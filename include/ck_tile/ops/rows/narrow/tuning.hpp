// The constants of the narrow kernel. Those marked "empirical" have no derivation: they were chosen
// by timing on an H100. AMD's chips use the same ones, and have not been timed.
#pragma once

#include "ck_tile/core/arch/target.hpp"
#include "ck_tile/core/numeric/integer.hpp"

namespace ck_tile::rows_impl::tuning {

/// The block, and the vectors that each thread copies to LDS, which are 16 KiB in all. Empirical.
inline constexpr index_t narrow_threads = 256, narrow_steps = 4;
/// The blocks that must fit, for an operator that writes rows. Five limit a thread to 48 of
/// Hopper's registers, which nvcc 13 meets without a spill. AMD's LDS has room for fewer.
inline constexpr index_t narrow_min_blocks = CK_TILE_BACKEND_NVIDIA ? 5 : 2;
/// A row is narrow if about this many fit in that LDS, which makes it at most 1 KiB. Empirical.
inline constexpr index_t narrow_fewest_rows = 16;
/// Aligned rows of more vectors than this are faster on a row_team, and so are those that
/// give a multiprocessor fewer bytes than this. Empirical.
inline constexpr index_t narrow_aligned_vectors = 7, narrow_aligned_bytes = 16 << 10;
/// The plan spreads the threads' rows by an odd factor below narrow_spread_limit, until at most
/// this many lanes start in one bank. Empirical.
inline constexpr index_t narrow_conflicts = 2, narrow_spread_limit = 16;
/// LDS has this many banks of 4 bytes on NVIDIA and on CDNA3.
inline constexpr index_t lds_banks = 32;

} // namespace ck_tile::rows_impl::tuning
