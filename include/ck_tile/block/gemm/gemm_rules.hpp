// The compile errors of a block GEMM. A call reports only the first rule that it breaks.
#pragma once

#include "ck_tile/block/gemm/block_operand.hpp"

namespace ck_tile::detail {

template <index_t M, index_t N, index_t AtomM, index_t AtomN, index_t MWarp, index_t NWarp>
struct check_gemm_shape : rule {
    static_assert(
        M > 0 && N > 0 && M % (AtomM * MWarp) == 0 && N % (AtomN * NWarp) == 0,
        "a block GEMM's M must be a multiple of AtomM x MWarp, and its N of AtomN x NWarp");
};

template <index_t Threads, index_t WarpSize, index_t NWarp>
struct check_gemm_threads : rule {
    static_assert(Threads > 0 && Threads % (WarpSize * NWarp) == 0,
                  "a block GEMM's Threads must be a multiple of WarpSize x NWarp");
};

// Each of these fails as soon as it is instantiated.
template <index_t M, index_t N, typename Given>
struct wrong_gemm_accumulator : rule {
    static_assert(dependent_false<Given>,
                  "a block GEMM adds to its own CTile of M x N sums, which must not be const: "
                  "make it with MakeCBlockTile()");
};
template <typename Given>
struct wrong_gemm_operand : rule {
    static_assert(dependent_false<Given>, "a block GEMM's operand is an lds_tile, or a tile or "
                                          "window of two compile-time lengths");
};
template <typename Given, typename Needed>
struct wrong_gemm_element : rule {
    static_assert(dependent_false<Given>,
                  "a block GEMM's operand has Given elements in place of Needed: use cast_tile");
};
template <index_t M, index_t N, index_t ARows, index_t AK, index_t BRows, index_t BK>
struct wrong_gemm_lengths : rule {
    static_assert(M < 0, "a block GEMM takes A as M x K and B as N x K, with the same K, but got "
                         "ARows x AK and BRows x BK");
};
template <index_t K, index_t AtomK>
struct wrong_gemm_depth : rule {
    static_assert(K < 0, "a block GEMM's K must be a multiple of AtomK");
};
template <index_t K, index_t Depth, index_t AtomK>
struct wrong_gemm_blocks : rule {
    static_assert(K < 0,
                  "for_each_product needs a Depth that divides K and is a multiple of AtomK");
};
template <index_t TileWarps, index_t GemmWarps>
struct wrong_gemm_warps : rule {
    static_assert(TileWarps < 0, "this tile lies in TileWarps warps, but the block GEMM has "
                                 "GemmWarps: load it with ADistribution or BDistribution");
};
template <index_t Rows, index_t K>
struct wrong_gemm_layout : rule {
    static_assert(Rows < 0,
                  "the threads hold other elements of this Rows x K tile than ADistribution "
                  "or BDistribution gives them. An accumulator needs NWarp = 1 to be an A");
};

CK_TILE_HOST_DEVICE constexpr index_t thread_part(const distribution_table& table, index_t p,
                                                  index_t value, index_t dim) {
    index_t x = 0;
    for (index_t i = 0; i < table.count; ++i) {
        const factor& f = table.factors[i];
        x += f.p == p && f.dim == dim ? value / f.step % f.length * f.weight : 0;
    }
    return x;
}

/// Whether each thread holds the same elements under both, however they are cut into factors.
CK_TILE_HOST_DEVICE constexpr bool same_elements(const distribution_table& to,
                                                 const distribution_table& from) {
    bool same = to.buffer_size == from.buffer_size && to.p_lengths.size == from.p_lengths.size;
    for (index_t dim = 0; dim < 2; ++dim) {
        for (index_t p = 0; p < to.p_lengths.size; ++p) {
            same = same && to.p_lengths.at[p] == from.p_lengths.at[p];
            for (index_t value = 0; same && value < to.p_lengths.at[p]; ++value) {
                same = thread_part(to, p, value, dim) == thread_part(from, p, value, dim);
            }
        }
        for (index_t slot = 0; same && slot < to.buffer_size; ++slot) {
            const index_t x = to.x_of_slot(slot, dim);
            same = from.x_of_slot(from.slot_of_x(x, dim), dim) == x;
        }
    }
    return same;
}

template <typename Operand>
concept gemm_operand = in_panels<Operand> || (tile<Operand> && encoding_of<Operand>::NDimX == 2) ||
                       (window<Operand> && all_constant<typename Operand::WindowLengths> &&
                        Operand::WindowLengths::size() == 2);

// These return a pointer to the first broken rule's class, or to `rule` if there is none. Naming a
// pointer does not instantiate the class.
template <typename Side, typename Operand>
CK_TILE_HOST_DEVICE constexpr auto* operand_rule() {
    using T = remove_cvref_t<typename Operand::DataType>;
    if constexpr (!std::is_same_v<T, typename Side::DataType>) {
        return static_cast<wrong_gemm_element<T, typename Side::DataType>*>(nullptr);
    } else if constexpr (tile<Operand>) {
        constexpr index_t depth = operand_length<Operand, 1>();
        using Given = encoding_of<Operand>;
        using Needed = typename Side::template Encoding<depth>;
        constexpr index_t warps = Given::NDimP == 1 ? 1 : table_of<Given>.p_lengths.at[0];
        constexpr index_t needed = table_of<Needed>.p_lengths.at[0];
        if constexpr (warps != needed) {
            return static_cast<wrong_gemm_warps<warps, needed>*>(nullptr);
        } else if constexpr (!same_elements(table_of<Needed>, table_of<Given>)) {
            return static_cast<wrong_gemm_layout<Side::rows, depth>*>(nullptr);
        } else {
            return static_cast<rule*>(nullptr);
        }
    } else {
        return static_cast<rule*>(nullptr);
    }
}

template <typename ASide, typename BSide, typename A, typename B>
CK_TILE_HOST_DEVICE constexpr auto* operands_rule() {
    if constexpr (!gemm_operand<A> || !gemm_operand<B>) {
        return static_cast<wrong_gemm_operand<std::conditional_t<gemm_operand<A>, B, A>>*>(nullptr);
    } else {
        constexpr index_t m = operand_length<A, 0>(), k = operand_length<A, 1>();
        constexpr index_t n = operand_length<B, 0>(), b_k = operand_length<B, 1>();
        if constexpr (m != ASide::rows || n != BSide::rows || k != b_k) {
            return static_cast<wrong_gemm_lengths<ASide::rows, BSide::rows, m, k, n, b_k>*>(
                nullptr);
        } else if constexpr (k % ASide::step != 0) {
            return static_cast<wrong_gemm_depth<k, ASide::step>*>(nullptr);
        } else if constexpr (!std::is_same_v<decltype(operand_rule<ASide, A>()), rule*>) {
            return operand_rule<ASide, A>();
        } else {
            return operand_rule<BSide, B>();
        }
    }
}

/// The first rule that a call with these arguments breaks, or `rule` itself if it breaks none.
template <typename ASide, typename BSide, typename CTile, typename C, typename A, typename B>
using broken_gemm_rule =
    std::conditional_t<std::is_same_v<C, CTile>,
                       std::remove_pointer_t<decltype(operands_rule<ASide, BSide, A, B>())>,
                       wrong_gemm_accumulator<ASide::rows, BSide::rows, C>>;

} // namespace ck_tile::detail
