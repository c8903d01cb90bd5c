// What the transpose kernels share: the job, and the numbering of its tiles.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile::detail {

/// `batch` dense matrices of height x width, and as many of width x height.
template <typename T>
struct transpose_job {
    const T* input;
    T* output;
    long_index_t batch, height, width;
};

struct tile_position {
    index_t batch, row, column;
};

/// Tiles are numbered down the columns of each matrix, so that blocks which run together write
/// neighbouring parts of the output's rows.
class tile_grid {
  public:
    tile_grid() = default;
    CK_TILE_HOST tile_grid(long_index_t batch, long_index_t rows, long_index_t columns)
        : size_(batch * rows * columns), rows_(as_index(rows)), columns_(as_index(columns)) {}

    CK_TILE_HOST long_index_t size() const { return size_; }
    CK_TILE_HOST_DEVICE index_t columns() const { return columns_; }

    CK_TILE_HOST_DEVICE tile_position position(index_t tile) const {
        const index_t strip = rows_.divide(tile);
        const index_t batch = columns_.divide(strip);
        return {batch, tile - strip * rows_, strip - batch * columns_};
    }

  private:
    long_index_t size_ = 0;
    fast_divisor rows_, columns_;
};

} // namespace ck_tile::detail
