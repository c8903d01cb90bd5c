// The elementwise kernels' tuning constants. They were chosen on NVIDIA's Hopper, and every target
// uses them: none was measured on AMD hardware.
#pragma once

#include "ck_tile/core/arch/target.hpp"
#include "ck_tile/core/numeric/integer.hpp"

namespace ck_tile::elementwise_impl::tuning {

/// A thread starts the loads of this many vectors before it uses any, so a block has 8 KiB of each
/// operand in flight.
inline constexpr index_t steps = 2, block_size = 256;

/// AMD's compiler waits for a load where its branch ends. So there, all the inputs that are vectors
/// are loaded first, with no branch, and the others after them.
inline constexpr bool loads_vectors_first = target::has_buffer_loads;

/// Where an input runs across the output's rows, this many neighbouring lanes take vectors of one
/// row, which fills two sectors, and the next lanes take the next row.
inline constexpr index_t chunk_vectors = 4;

} // namespace ck_tile::elementwise_impl::tuning
