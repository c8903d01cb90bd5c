#pragma once

#include "ck_tile/ops/batched_transpose/pipeline/batched_transpose_problem.hpp"

namespace ck_tile {

/// BlockTile and NumWarps are sequence<M, N>.
template <typename T, typename BlockTile, typename NumWarps, bool PadM, bool PadN>
struct BatchedTransposeLdsProblem
    : detail::transpose_problem<T, BlockTile, detail::product(NumWarps{}) * get_warp_size(), PadM,
                                PadN, false, false> {};

} // namespace ck_tile
