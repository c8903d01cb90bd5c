// Decode's second launch, which merges the parts of the tiles that were split.
#pragma once

#include "ck_tile/ops/attention/decode/kernel/rows.hpp"
#include "ck_tile/ops/attention/merge/kernel/merged_row.hpp"

namespace ck_tile::attention_impl {

template <typename T, typename F>
struct MergeSplitsKernel {
    static constexpr index_t kBlockSize = merge_threads::kBlockSize, kMinBlocks = 4;
    static constexpr auto kDependentLaunch = dependent_launch::kernel_waits;

    struct Args {
        attention_rules<T, F> rules;
        head_tensor<T> o;
        partial_results partials;
        merge_threads threads;
        fast_divisor blocks_per_record, tile_rows, tiles;
        bool has_record_per_team;
    };

    CK_TILE_DEVICE void operator()(index_t block, const Args& args) const {
        const partial_results& partials = args.partials;
        const index_t record = args.blocks_per_record.divide(block);
        const merge_threads::place own = args.threads.of(block - record * args.blocks_per_record);
        const index_t kv_head = args.tile_rows.divide(own.row);
        wait_for_earlier_kernels();

        const split_tile tile = partials.read(record);
        // Nothing wrote the record of a tile that its sequence lacks, so that is ruled out first.
        const index_t batch = args.has_record_per_team ? tile.batch : args.tiles.divide(record);
        const index_t first_row =
            args.has_record_per_team ? tile.row : (record - batch * args.tiles) * args.tile_rows;
        const decode_sequence sequence = decode_sequence::of(args.rules, batch);
        if (first_row >= sequence.rows || tile.parts < 2) {
            return;
        }

        const index_t row = first_row + own.row - kv_head * args.tile_rows;
        merged_row merged(own);
        T* to = nullptr;
        float* lse = nullptr;
        if (kv_head < partials.kv_heads && row < sequence.rows) {
            const float* const first =
                partials.values +
                (partials.first_row(tile.first_slot, 0) + own.row) * partials.row_stride();
            const long_index_t stride = partials.slot_rows() * partials.row_stride();
            merged.add(
                row_parts<float>{first, first + partials.columns, stride, stride, tile.parts});
            to = args.o.data + sequence.offset_in(args.o, kv_head, row);
            lse = args.rules.lse != nullptr ? sequence.lse_of(args.rules, kv_head, row) : nullptr;
        }
        merged.store(to, lse);
    }
};

} // namespace ck_tile::attention_impl
