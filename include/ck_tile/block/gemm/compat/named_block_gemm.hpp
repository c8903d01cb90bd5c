// BlockGemm with the members that CK Tile's pipelines read.
#pragma once

#include "ck_tile/block/gemm/block_gemm.hpp"

namespace ck_tile::detail {

/// The types of a problem, and the BlockGemm that a policy chooses for it.
template <typename Problem_, typename Policy_>
struct gemm_problem_types {
    using Problem = Problem_;
    using Policy = Policy_;
    using ADataType = typename Problem::ADataType;
    using BDataType = typename Problem::BDataType;
    using CDataType = typename Problem::CDataType;
    using BlockGemmShape = typename Problem::BlockGemmShape;

    static constexpr auto choice = Policy::template GetWarpGemmMWarpNWarp<Problem>();
    using Atom = remove_cvref_t<decltype(choice[number<0>{}])>;
    static_assert(std::is_same_v<CDataType, typename Atom::CDataType>,
                  "the problem's C must have the type in which its warp GEMM sums");

    template <index_t M = BlockGemmShape::kM>
    using Gemm = BlockGemm<Atom, M, BlockGemmShape::kN, index_t{choice[number<1>{}]},
                           index_t{choice[number<2>{}]}>;
};

template <typename Problem, typename Policy, typename Types = gemm_problem_types<Problem, Policy>>
class named_block_gemm : public Types, public Types::template Gemm<> {
    using Shape = typename Problem::BlockGemmShape;
    using Base = typename Types::template Gemm<>;
    static_assert(Base::kBlockSize == Problem::kBlockSize,
                  "the block size must be the policy's warps times the warp size");

  public:
    /// Returns the distribution of an A of M x K in registers.
    template <index_t M = Shape::kM, index_t K = Shape::kK>
    CK_TILE_HOST_DEVICE static constexpr auto MakeABlockTileDistribution() {
        return typename Types::template Gemm<M>::template ADistribution<K>{};
    }

    /// These return the encodings of the problem's three tiles in registers.
    CK_TILE_HOST_DEVICE static constexpr auto MakeABlockDistributionEncode() {
        return typename Base::template ADistribution<Shape::kK>::DstrEncode{};
    }
    CK_TILE_HOST_DEVICE static constexpr auto MakeBBlockDistributionEncode() {
        return typename Base::template BDistribution<Shape::kK>::DstrEncode{};
    }
    CK_TILE_HOST_DEVICE static constexpr auto MakeCBlockDistributionEncode() {
        return typename Base::CDistribution::DstrEncode{};
    }
};

/// A GEMM by one warp, which may be any of the block's: its tiles have lanes, but no warps. A is a
/// tile, and B is a window.
template <typename Problem, typename Policy, typename Types = gemm_problem_types<Problem, Policy>>
class one_warp_gemm : public Types {
    using Shape = typename Problem::BlockGemmShape;
    using Atom = typename Types::Atom;
    using Base = typename Types::template Gemm<>;
    static_assert(Base::kBlockSize == get_warp_size(),
                  "the policy of a one-warp GEMM must choose 1 x 1 warps");

    template <index_t Rows, index_t Columns, typename Encoding>
    using repeated = tile_distribution<
        embed_t<tile_distribution_encoding<sequence<>, tuple<sequence<Rows>, sequence<Columns>>,
                                           tuple<>, tuple<>, sequence<1, 2>, sequence<0, 0>>,
                Encoding>>;
    using as_block =
        tile_distribution_encoding<sequence<1>, tuple<sequence<>, sequence<>>, tuple<sequence<0>>,
                                   tuple<sequence<0>>, sequence<>, sequence<>>;

  public:
    using WarpGemm = Atom;
    using CTile = static_distributed_tensor<
        typename Atom::CDataType,
        repeated<Shape::kM / Atom::kM, Shape::kN / Atom::kN, typename Atom::CWarpDstrEncoding>>;
    static constexpr index_t kBlockSize = Problem::kBlockSize;

    /// Returns the distribution of an A of M x K in registers.
    template <index_t M = Shape::kM, index_t K = Shape::kK>
    CK_TILE_HOST_DEVICE static constexpr auto MakeABlockTileDistribution() {
        return repeated<M / Atom::kM, K / Atom::kK, typename Atom::AWarpDstrEncoding>{};
    }
    CK_TILE_HOST_DEVICE static constexpr CTile MakeCBlockTile() { return {}; }

    /// Adds a * b to c.
    template <tile A, window B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(CTile& c, const A& a, const B& b,
                                                        call_site site = here()) const {
        using AEncoding = std::conditional_t<encoding_of<A>::NDimP == 1,
                                             embed_t<as_block, encoding_of<A>>, encoding_of<A>>;
        typename Base::CTile sums{c.get_thread_buffer()};
        Base{}(sums,
               make_static_distributed_tensor<typename A::DataType>(tile_distribution<AEncoding>{},
                                                                    a.get_thread_buffer()),
               b, {}, site);
        c.get_thread_buffer() = sums.get_thread_buffer();
    }
    /// Returns a * b.
    template <tile A, window B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE CTile operator()(const A& a, const B& b,
                                                         call_site site = here()) const {
        CTile c{};
        (*this)(c, a, b, site);
        return c;
    }
};

} // namespace ck_tile::detail
