// The constants that set the speed of the row-wise operators. A vector has 16 bytes. Those marked
// "empirical" have no derivation: they are the values with which script/bench measured the row
// cases of docs/benchmarks.md on an H100. AMD's chips use the same ones, and have not been timed.
#pragma once

#include "ck_tile/core/arch/target.hpp"
#include "ck_tile/core/numeric/integer.hpp"

namespace ck_tile::rows_impl::tuning {

// RowKernel, for an operator that writes rows and so needs each row twice.

/// The largest block, and how many must fit on a multiprocessor. Together they limit a thread to 64
/// of Hopper's registers.
inline constexpr index_t most_threads = 512, min_blocks = 2;
/// The vectors that a thread loads at once, and keeps in registers. With the residual's, four are
/// half of those 64 registers.
inline constexpr index_t chunk = 4;
/// The most vectors that a thread takes before a cluster shares the row. Empirical. The largest
/// block then has 160 KiB of the row.
inline constexpr index_t steps_before_cluster = 20;
/// The dynamic LDS that every chip grants without being asked: half of AMD's 64 KiB.
inline constexpr long_index_t certain_lds_bytes = 32768;
/// AMD has no predicated load. A branch around each makes clang wait for one before the next, so a
/// chunk's loads share one branch. A thread also has twice the registers there, which hold a whole
/// chunk of gamma and beta.
inline constexpr bool loads_whole_chunks = !target::needs_aligned_vectors;
/// Only NVIDIA has a load that leaves the L1 cache alone.
inline constexpr bool may_bypass_cache = target::needs_aligned_vectors;
/// Past both of these, a row bypasses the L1 cache, which is left to gamma and beta. Empirical.
inline constexpr index_t bypass_vectors = 2048, bypass_steps = 2 * chunk;
/// Past this many vectors a thread in a cluster, gamma and beta are prefetched into L2. Empirical.
inline constexpr index_t prefetch_steps = 20;
/// From this length on, the vectors of a misaligned row start at a 32-byte sector, at the price of
/// up to one more vector of single elements. Empirical.
inline constexpr index_t sector_aligned_columns = 1024;

// RowKernel, for a reduction, which keeps nothing and so gains from fewer, longer-lived threads.

/// The largest block, and the vectors that each thread aims for. Empirical.
inline constexpr index_t reduce_most_threads = 256, reduce_steps = 16;
/// The most vectors that a thread takes before a cluster shares the row. Empirical.
inline constexpr index_t reduce_steps_before_cluster = 64;

// RowKernel, for both.

/// The fewest lanes on a row. Four vectors are two whole sectors, and keep down the cache lines
/// that one instruction touches.
inline constexpr index_t fewest_threads = 4;
/// A row that is up to a ninth short of a power of two of threads still gets that many. Empirical.
inline constexpr index_t round_up_eighths = 9;
/// The size of a block that takes several rows. Empirical.
inline constexpr index_t shared_block_threads = 128;

// RowKernel, for a few long rows that are split by way of the workspace.

/// The blocks to aim for in all: about four waves of an H100's 132 multiprocessors, at 4 blocks of
/// split_threads each. Each block needs 16 bytes of workspace.
inline constexpr long_index_t split_blocks = 2048;
inline constexpr index_t split_threads = 256;
/// Rows are split once a thread would have more vectors than this. Empirical.
inline constexpr index_t steps_before_split = 32;
/// Shorter rows ask for no workspace, since no plan would split them.
inline constexpr long_index_t split_columns = 8192;
/// The fewest vectors that a thread reduces in the first launch. Empirical.
inline constexpr index_t split_steps = 2 * chunk;
/// In the second launch, the rows that share a block's piece of gamma and beta, and the vectors
/// that a thread writes. Empirical.
inline constexpr index_t follow_rows = 4, follow_steps = 4 * chunk;

// NarrowRowKernel.

/// The block, and the vectors that each thread copies to LDS, which are 16 KiB in all. Empirical.
inline constexpr index_t narrow_threads = 256, narrow_steps = 4;
/// The blocks that must fit, for an operator that writes rows. Five limit a thread to 48 of
/// Hopper's registers, which nvcc 13 meets without a spill. AMD's LDS has room for fewer.
inline constexpr index_t narrow_min_blocks = CK_TILE_BACKEND_NVIDIA ? 5 : min_blocks;
/// A row is narrow if about this many fit in that LDS, which makes it at most 1 KiB. Empirical.
inline constexpr index_t narrow_fewest_rows = 16;
/// Aligned rows of more vectors than this are faster in RowKernel. Empirical.
inline constexpr index_t narrow_aligned_vectors = 7;
/// The plan spreads the threads' rows by an odd factor below narrow_spread_limit, until at most
/// this many lanes start in one bank. Empirical.
inline constexpr index_t narrow_conflicts = 2, narrow_spread_limit = 16;
/// LDS has this many banks of 4 bytes on NVIDIA and on CDNA3.
inline constexpr index_t lds_banks = 32;

} // namespace ck_tile::rows_impl::tuning
