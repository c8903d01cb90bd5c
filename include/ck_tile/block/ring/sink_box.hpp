// The LDS through which a warp on Hopper stores its 16 rows of wgmma's accumulators.
#pragma once

#include "ck_tile/block/global_matrix.hpp"
#include "ck_tile/block/lds_tile.hpp"
#include "ck_tile/block/run/ragged_run.hpp"
#include "ck_tile/core/arch/nvidia/tensor_copy.hpp"

namespace ck_tile::detail {

/// A warp has two.
struct sink_boxes {
    lds_tile<std::uint8_t, 16, 128> box[2];
};

/// One of them, as 16 rows of T. A tile's boxes are numbered in the order of its registers.
template <typename T>
class sink_box {
    static constexpr index_t width = 128 / sizeof(T), vector = 16 / sizeof(T);
    using Lds = lds_tile<T, 16, width>;

  public:
    CK_TILE_DEVICE sink_box(sink_boxes& both, index_t which)
        : lds_(reinterpret_cast<Lds&>(both.box[which])) {}

    CK_TILE_DEVICE T* data() const { return lds_.data; }

    /// Fills it with the tile's box i, a constant.
    ///
    /// stmatrix takes 16 columns of 16-bit elements at a time. ptxas keeps its addresses in
    /// registers through the main loop, which a GEMM can afford, and attention cannot.
    template <bool MayUseMatrices, typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void put(const Tile& tile, index_t i,
                                                 call_site site) const {
        const Part<width> values{converted<T, width / 2>(tile.thread_buf_.data + i * width / 2)};
        if constexpr (MayUseMatrices && sizeof(T) == 2) {
            const auto words = bit_cast<array<dwords<4>, 4>>(values.thread_buf_);
            const index_t lane = get_lane_id();
            const index_t first = Lds::Operand::offset(lane % 16, lane / 16 * 8);
            CK_TILE_UNROLL
            for (index_t j = 0; j < 4; ++j) {
                arch::stmatrix(lds_.data + (first ^ 16 * j), words[j], site);
            }
        } else {
            store_tile(lds_.window(), values, {}, {}, site);
        }
    }
    /// The same for any i. Registers have no run-time index, so each box has a branch.
    template <typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void put_any(const Tile& tile, index_t i,
                                                     call_site site) const {
        static_for<0, Tile::get_thread_buffer_size() / (width / 2), 1>{}(
            [&](index_t each) CK_TILE_FORCE_INLINE {
                if (i == each) {
                    put<true>(tile, each, site);
                }
            });
    }

    /// Is `put` for a tile of floats, without bank conflicts. The swizzle puts two neighbouring
    /// rows into the same banks, so the odd rows store their second half first.
    template <typename Tile>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void put_floats(const Tile& tile, index_t i,
                                                        call_site site) const {
        constexpr index_t size = width / 4;
        const T* const values = tile.thread_buf_.data + i * width / 2;
        const index_t odd = get_lane_id() / 4 & 1;
        CK_TILE_UNROLL
        for (index_t turn = 0; turn < 2; ++turn) {
            Part<width / 2> half;
            CK_TILE_UNROLL
            for (index_t j = 0; j < size; ++j) {
                const T first = values[j], second = values[size + j];
                half.thread_buf_.data[j] = odd == turn ? first : second;
            }
            store_tile(make_tile_window(lds_.window().get_bottom_tensor_view(), half.get_lengths(),
                                        {0, (odd ^ turn) * (width / 2)}),
                       half, {}, {}, site);
        }
    }

    /// Writes what lies within the bounds, without TMA. Neighbouring lanes write neighbouring
    /// vectors, or else elements.
    CK_TILE_DEVICE void copy_out(const global_matrix<T>& to, const tile_bounds& bounds,
                                 arch::box_origin at, bool has_whole_vectors) const {
        const index_t first = max(bounds.first_row - at.line, 0);
        const index_t lines = min(16, bounds.end_row - at.line), lane = get_lane_id();
        T* const corner = to.data + at.batch * to.batch_stride + at.line * to.stride + at.column;
        const auto is_inside = [&](index_t j) {
            return at.column + j >= bounds.first_column && at.column + j < bounds.end_column;
        };
        if (has_whole_vectors &&
            (at.column | bounds.first_column | bounds.end_column) % vector == 0) {
            const index_t j = lane % 8 * vector;
            CK_TILE_UNROLL
            for (index_t step = 0; step < 4; ++step) {
                if (const index_t i = 4 * step + lane / 8;
                    first <= i && i < lines && is_inside(j)) {
                    ragged_run<T>(corner + i * to.stride + j, vector)
                        .store_aligned(0, lds_run<T>(lds_.data, 16 * width)
                                              .load_aligned(Lds::Operand::offset(i, j)));
                }
            }
        } else {
            CK_TILE_NO_UNROLL
            for (index_t i = first; i < lines; ++i) {
                CK_TILE_UNROLL
                for (index_t j = 0; j < width; j += 32) {
                    if (is_inside(j + lane)) {
                        corner[i * to.stride + j + lane] =
                            lds_.data[Lds::Operand::offset(i, j + lane)];
                    }
                }
            }
        }
    }

    /// The same for its transpose, which is 64 rows of 16. A transposing ldmatrix gives a lane two
    /// rows of one column from each of four matrices. Their rows are so chosen that the lane gets 8
    /// neighbours, and the next lane the other 8.
    CK_TILE_DEVICE void copy_out_turned(const global_matrix<T>& to, const tile_bounds& bounds,
                                        arch::box_origin at, bool has_whole_vectors,
                                        call_site site) const {
        const index_t lane = get_lane_id();
        T* const corner = to.data + at.batch * to.batch_stride + at.line * to.stride + at.column;
        const auto is_inside = [&](index_t i, index_t j) {
            return at.line + i >= bounds.first_row && at.line + i < bounds.end_row &&
                   at.column + j >= bounds.first_column && at.column + j < bounds.end_column;
        };
        if (has_whole_vectors &&
            (at.column | bounds.first_column | bounds.end_column) % vector == 0) {
            const index_t from_row = lane / 2 % 2 * 8 + lane / 8 * 2 + lane % 2;
            const index_t from = Lds::Operand::offset(from_row, lane / 4 % 2 * 32);
            dwords<4> words[4];
            CK_TILE_UNROLL
            for (index_t step = 0; step < 4; ++step) {
                words[step] = arch::ldmatrix<true>(lds_.data + (from ^ 8 * step), site);
            }
            CK_TILE_UNROLL
            for (index_t step = 0; step < 4; ++step) {
                const index_t i = lane / 2 % 2 * 32 + 8 * step + lane / 4, j = lane % 2 * vector;
                if (is_inside(i, j)) {
                    ragged_run<T>(corner + i * to.stride + j, vector)
                        .store_aligned(0, bit_cast<packed_vector<T>>(words[step]), site);
                }
            }
        } else {
            CK_TILE_NO_UNROLL
            for (index_t pair = 0; pair < width; pair += 2) {
                if (const index_t i = pair + lane / 16, j = lane % 16; is_inside(i, j)) {
                    corner[i * to.stride + j] = lds_.data[Lds::Operand::offset(j, i)];
                }
            }
        }
    }

  private:
    /// What a warp holds of 16 rows and so many columns.
    template <index_t Columns>
    using Part = static_distributed_tensor<
        T,
        tile_distribution<tile_distribution_encoding<
            sequence<>, tuple<sequence<2, 8>, sequence<Columns / 8, 4, 2>>, tuple<sequence<1, 2>>,
            tuple<sequence<1, 1>>, sequence<2, 1, 2>, sequence<0, 0, 2>>>>;

    Lds& lds_;
};

} // namespace ck_tile::detail
