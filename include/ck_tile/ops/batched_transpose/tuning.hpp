// The transposes' tuning constants. Those that come from timing were chosen on NVIDIA's Hopper:
// none was measured on AMD hardware.
#pragma once

#include "ck_tile/core/arch/target.hpp"
#include "ck_tile/core/numeric/integer.hpp"

namespace ck_tile::transpose_impl::tuning {

/// A kernel with a fixed tile takes a job only if it fills this many quarters of its tiles.
inline constexpr index_t least_filled_quarters = 3;

/// The aligned kernel's tile has rows and columns of this many bytes, because memory is fastest in
/// pieces of 256 bytes or more. The limit on its rows keeps a tile of bytes within 32 KiB of LDS.
inline constexpr index_t aligned_piece_bytes = 256, aligned_most_rows = 128;
/// With that tile, a thread moves from two to eight vectors.
inline constexpr index_t aligned_block_size = 256;

/// A thread of the interleaving kernel takes one vector of each row, so a tile is 2 KiB wide.
inline constexpr index_t interleave_block_size = 128;

/// The staged kernel's LDS gives a thread eight vectors on NVIDIA. AMD's 64 KiB hold two blocks,
/// which are twice as large there, to give each SIMD four waves.
inline constexpr index_t staged_lds_bytes = 32768,
                         staged_block_size = target::has_buffer_loads ? 512 : 256;
/// Neighbouring lanes write this many vectors of one output row, which is a cache line.
inline constexpr index_t staged_chunk_vectors = 8;
/// Up to this height a tile holds whole output rows. Above it, the short pieces of input that this
/// needs cost more time than the ragged ends of rows do.
inline constexpr index_t staged_tallest_run = 320;

} // namespace ck_tile::transpose_impl::tuning
