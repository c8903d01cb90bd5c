// The permute's tuning constants. Those that come from timing were chosen on NVIDIA's Hopper: none
// was measured on AMD hardware.
#pragma once

#include "ck_tile/core/arch/target.hpp"
#include "ck_tile/core/numeric/integer.hpp"

namespace ck_tile::permute_impl::tuning {

/// A last dimension that stays in place skips LDS from this many vectors on, which is a cache line.
inline constexpr index_t least_row_vectors = 8;
/// From this height and width on, a transpose with ragged output rows goes to batched_transpose.
inline constexpr index_t least_transpose_side = 128;

/// A box has this many vectors for each thread, which makes 32 KiB of LDS on NVIDIA. On AMD it
/// makes 24 KiB, so that two blocks and their tables share 64 KiB and give each SIMD four waves.
inline constexpr index_t box_steps = target::has_buffer_loads ? 3 : 8,
                         box_block_size = target::has_buffer_loads ? 512 : 256;
/// The sizes of a block's tables, which add 5 KiB to its LDS.
inline constexpr index_t box_most_rows = 256, box_longest_period = 512;
/// Neighbouring lanes write 2^3 vectors of one row, which is a cache line.
inline constexpr index_t box_chunk_bits = 3;
/// Ragged output rows share sectors with other blocks, so they are made this many times as long as
/// the input's rows.
inline constexpr index_t ragged_row_weight = 5;

/// The last box along a dimension repeats part of the one before. The planner allows that for one
/// part in so many: at first, then for a box that is at most half full, and last for such a box
/// whose rows are not whole sectors.
inline constexpr index_t repeat_parts = 16, repeat_parts_half_full = 6, repeat_parts_ragged = 8;

} // namespace ck_tile::permute_impl::tuning
