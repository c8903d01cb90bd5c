// What the threads of a block do together.
#pragma once

#include "ck_tile/core/arch/register_budget.hpp"

#include "ck_tile/block/band_mask.hpp"
#include "ck_tile/block/gathered_rows.hpp"
#include "ck_tile/block/gemm/block_gemm_names.hpp"
#include "ck_tile/block/grouped_scheduler.hpp"
#include "ck_tile/block/int4_tile.hpp"
#include "ck_tile/block/lds_tile.hpp"
#include "ck_tile/block/online_softmax.hpp"
#include "ck_tile/block/packed_tile.hpp"
#include "ck_tile/block/positions.hpp"
#include "ck_tile/block/ragged_layout.hpp"
#include "ck_tile/block/reduce/block_reduce2d.hpp"
#include "ck_tile/block/reduce/group_reduce.hpp"
#include "ck_tile/block/reduce/reduce_tile.hpp"
#include "ck_tile/block/ring/gathered_copy.hpp"
#include "ck_tile/block/ring/main_loop.hpp"
#include "ck_tile/block/run/flat_run.hpp"
#include "ck_tile/block/tile_scheduler.hpp"
#include "ck_tile/block/tile_vectors.hpp"
#include "ck_tile/block/transposed_tile.hpp"
