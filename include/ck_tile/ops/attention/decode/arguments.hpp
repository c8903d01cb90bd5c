// What a caller tells attention_decode, beside its attention_args.
#pragma once

#include "ck_tile/ops/attention/arguments.hpp"

namespace ck_tile {

/// Factors in device memory: one for each (batch, KV head), or fewer where a stride is 0.
struct attention_descale {
    const float* data = nullptr; ///< Null stands for factors of 1.
    long_index_t batch_stride = 0, head_stride = 0;
};

/// How K and V are stored, and how their keys are shared among the multiprocessors.
struct attention_cache {
    /// Page numbers in device memory, or null for a contiguous cache. Key j of sequence b is row
    /// j % page_size of page `page_table[b * table_stride + j / page_size]`. K and V are then
    /// tensors of (page, row, head, column), whose batch_stride is that of a page. A page whose
    /// number is not below `pages`, or is negative, reads as zeros.
    const index_t* page_table = nullptr;
    long_index_t page_size = 0, pages = 0;
    long_index_t table_stride = -1; ///< -1 stands for the pages that `keys` keys fill.

    /// For an 8-bit cache: the true value is the stored one times its factor.
    attention_descale k_descale{}, v_descale{};

    /// The equal parts into which each sequence's keys are cut. With 0, the device cuts the batch
    /// into equal shares, so that a long sequence gets more parts than a short one. Any other
    /// number makes the bits of a sequence's result independent of the lengths of the others.
    long_index_t splits = 0;
};

} // namespace ck_tile
