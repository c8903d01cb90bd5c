// RDNA's matrix instruction as a warp GEMM, for warps of 32 lanes.
//
// The instruction's first operand is our B and its second our A, so a lane gets 8 neighbouring sums
// of one row. A is laid out in the same way on every chip, which lets one GEMM's C be the next
// one's A: lane l has half of row l % 16. Only B differs. On gfx12 it is laid out as A is. gfx11
// wants a whole row in each lane, twice over, and deals out the sums in turn to the two halves of
// the warp.
#pragma once

#include "ck_tile/block/gemm/warp_gemm.hpp"

namespace ck_tile {
namespace detail {

template <index_t WarpSize, typename>
struct check_wmma_lanes : rule {
    static_assert(WarpSize == 32,
                  "a WMMA needs a WarpSize of 32: DefaultWarpGemm suits any target");
};

/// Runs through the Count elements of each lane.
template <index_t Count, typename A, typename B>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void wmma_steps(sum_of<A>* c, const A* a, const B* b,
                                                    call_site site) {
    if constexpr (arch::has_wmma<A> && arch::has_wmma<B>) {
        CK_TILE_UNROLL
        for (index_t i = 0; i < Count; i += arch::wmma_per_lane) {
            arch::wmma(c, b + i, a + i, site);
        }
    } else {
        using Wide = widened_input<A, B>;
        wmma_steps<Count>(c, converted<Wide, Count>(a).data, converted<Wide, Count>(b).data, site);
        // Or clang may widen all of a step's operands first, and run out of registers.
        scheduling_barrier();
    }
}

/// With WholeRows, B is laid out for gfx11. That atom works on any chip, because the host may not
/// know which one it is and must see the same types as the device.
template <typename A, typename B, bool WholeRows>
class wmma_atom {
    static_assert(are_gemm_inputs<A, B>, "a WMMA takes fp16, bf16, int8, or two 8-bit floats");
    static constexpr index_t depth = 32 / sizeof(A), half = depth / 2;

    template <index_t Half>
    using half_rows = tile_distribution_encoding<sequence<>, tuple<sequence<16>, sequence<2, Half>>,
                                                 tuple<sequence<2, 1>>, tuple<sequence<0, 0>>,
                                                 sequence<2>, sequence<1>>;
    /// Lanes 2 j and 2 j + 1 of each half of the warp have rows j and 8 + j.
    using whole_rows =
        tile_distribution_encoding<sequence<2>, tuple<sequence<2, 8>, sequence<depth>>,
                                   tuple<sequence<0, 1, 1>>, tuple<sequence<0, 1, 0>>, sequence<2>,
                                   sequence<0>>;

  public:
    using ADataType = A;
    using BDataType = B;
    using AWarpDstrEncoding = half_rows<half>;
    using BWarpDstrEncoding = std::conditional_t<WholeRows, whole_rows, half_rows<half>>;
    using CWarpDstrEncoding = half_rows<8>;

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void multiply(sum_of<A>* c, const A* a, const B* b,
                                                             call_site site) {
        static_assert(check_wmma_lanes<get_warp_size(), A>::checked);
        if constexpr (!WholeRows) {
            // Only HIP's host pass gets here with no such instruction.
            if constexpr (arch::wmma_per_lane == 8) {
                wmma_steps<half>(c, a, b, site);
            }
        } else if constexpr (arch::wmma_per_lane == 16) {
            wmma_steps<depth>(c, joined(a, site).data, b, site);
        } else if constexpr (arch::wmma_per_lane == 8) {
            wmma_steps<half>(c, a, halved(b, site).data, site);
        } else {
            by_shuffles(c, a, b, site);
        }
    }

  private:
    /// Returns the lane's whole row of A, half of which the lane 16 away has.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static thread_buffer<A, depth> joined(const A* a,
                                                                              call_site site) {
        const bool is_upper = get_lane_id() >= 16;
        const auto own = bit_cast<dwords<4>>(converted<A, half>(a));
        array<std::uint32_t, 8> row;
        CK_TILE_UNROLL
        for (index_t i = 0; i < 4; ++i) {
            const std::uint32_t other = arch::shuffle_xor<16, true, false>(own.at[i], site);
            row[i] = is_upper ? other : own.at[i];
            row[i + 4] = is_upper ? own.at[i] : other;
        }
        return bit_cast<thread_buffer<A, depth>>(row);
    }

    /// The same product with no WMMA. The loop takes four sums at a time and stays rolled, or the
    /// compiler would keep all of B's rows in registers at once.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void by_shuffles(sum_of<A>* c, const A* a,
                                                                const B* b, call_site site) {
        const auto row = converted<sum_of<A>>(joined(a, site));
        CK_TILE_NO_UNROLL
        for (index_t first = 0; first < 8; first += 4) {
            CK_TILE_UNROLL
            for (index_t j = 0; j < 4; ++j) {
                const index_t lane = 2 * (first + j) + get_lane_id() / 16;
                sum_of<A> sum = c[j];
                add_products(
                    sum, row,
                    converted<sum_of<A>>(warp_shuffle(converted<B, depth>(b), lane, site)));
                c[j] = c[j + 4];
                c[j + 4] = sum;
            }
        }
    }

    /// Returns what the lane would hold of B without WholeRows.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static thread_buffer<B, half> halved(const B* b,
                                                                             call_site site) {
        const index_t lane = get_lane_id();
        const auto row = bit_cast<array<std::uint32_t, 8>>(converted<B, depth>(b));
        dwords<4> own;
        CK_TILE_UNROLL
        for (index_t i = 0; i < 4; ++i) {
            const std::uint32_t lower = row[i], upper = row[i + 4];
            own.at[i] = lane >= 16 ? upper : lower;
        }
        return bit_cast<thread_buffer<B, half>>(
            warp_shuffle(own, (lane & 16) + lane % 8 * 2 + lane / 8 % 2, site));
    }
};

} // namespace detail

/// 16 x 16 over 32 bytes of k. A lane holds 8 neighbouring elements of one row of C.
template <typename A, typename B = A>
using WarpGemmWmma = WarpGemm<detail::wmma_atom<A, B, CK_TILE_TARGET_GFX != 1200>>;

} // namespace ck_tile
