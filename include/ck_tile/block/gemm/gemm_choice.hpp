// Which warp GEMM, and which grid of warps, suit a block GEMM on this target.
#pragma once

#include "ck_tile/block/gemm/gemm_rules.hpp"
#include "ck_tile/block/gemm/warp_gemm_fma.hpp"
#include "ck_tile/block/gemm/warp_gemm_wmma.hpp"

namespace ck_tile {

/// The target's best for this element type. For a 16-bit one, its C is laid out as its A.
template <typename T>
using DefaultWarpGemm = std::conditional_t<
    detail::arch::has_mma && detail::are_gemm_inputs<T>, WarpGemmMma<T>,
    std::conditional_t<detail::arch::prefers_mfma && detail::are_mfma_inputs<T>,
                       WarpGemmMfma<T, T, 32, 32 / sizeof(T), true, true>,
                       std::conditional_t<detail::arch::prefers_wmma && detail::are_gemm_inputs<T>,
                                          WarpGemmWmma<T>, WarpGemmFma<T>>>>;

namespace detail {

template <typename T>
struct gemm_input {
    using type = T;
};
template <narrow_float T>
    requires(sizeof(T) == 1 && (arch::prefers_mfma || arch::prefers_wmma) && !arch::has_mfma<T> &&
             !arch::has_wmma<T>)
struct gemm_input<T> {
    using type = widened_input<T, T>;
};

} // namespace detail

/// The best type for a GEMM's operands in LDS, if they are T in global memory. It is T, unless that
/// is an 8-bit float which this AMD chip would have to widen in every warp that reads it. HIP's
/// host pass cannot see the chip, so keep the type out of a kernel's template arguments.
template <typename T>
using gemm_input_t = typename detail::gemm_input<T>::type;

namespace detail {

/// Whether each lane holds whole rows of B. Two steps of them would not fit in its registers.
template <typename Atom>
inline constexpr bool holds_rows_of_b = false;
template <typename T>
inline constexpr bool holds_rows_of_b<WarpGemmFma<T>> = true;
template <typename A, typename B>
inline constexpr bool holds_rows_of_b<WarpGemm<wmma_atom<A, B, true>>> = true;

/// Whether a lane's sums and two steps of its operands, in bytes, would leave a main loop too few
/// of AMD's 256 registers. A wave of 32 lanes needs more of them for its copies.
CK_TILE_HOST_DEVICE constexpr bool crowds_registers(std::size_t sums, std::size_t step) {
    return (arch::prefers_mfma || arch::prefers_wmma) &&
           (sums + 2 * step) / 4 > (arch::prefers_wmma ? 176 : 208);
}

/// The warp GEMM that does two of Atom's steps in fewer instructions, or void. It has the same C.
template <typename Atom>
struct doubled_atom {
    using type = void;
};
template <typename A, typename B, index_t Size, index_t K, bool TransposeC, bool Swizzle>
    requires(Size >= 16 &&
             deepest_mfma<K * Size / 32, A, B>() > deepest_mfma<K * Size / 64, A, B>())
struct doubled_atom<WarpGemmMfma<A, B, Size, K, TransposeC, Swizzle>> {
    using type = WarpGemmMfma<A, B, Size, 2 * K, TransposeC, Swizzle>;
};

/// Whether an operand can be read two steps at a time. A transposed one would get bank conflicts.
template <typename Operand>
concept doubles_well = !tile<Operand> && !requires { requires Operand::kTransposed; };

/// For the shapes that DefaultWarpGemm does not divide. Its C is laid out as its A too.
template <typename T>
using small_warp_gemm = std::conditional_t<
    arch::has_mma && are_gemm_inputs<T>, WarpGemmMma<T, 8>,
    std::conditional_t<arch::prefers_mfma && are_gemm_inputs<T>,
                       WarpGemmMfma<T, T, 16, 32 / sizeof(T), true>, WarpGemmFma<T>>>;

/// Returns the NWarp of the best grid of warps that divides m x n, or 0 if none does. Only `wanted`
/// is tried, unless it is 0. NVIDIA gets whole rows if it can, or else whole warpgroups along M, as
/// wgmma needs. Otherwise the best grid is the one whose lanes read the least.
template <typename Atom>
CK_TILE_HOST_DEVICE constexpr index_t best_n_warps(index_t m, index_t n, index_t warps,
                                                   index_t wanted) {
    constexpr index_t a = Atom::AWarpTensor::get_thread_buffer_size();
    constexpr index_t b = Atom::BWarpTensor::get_thread_buffer_size();
    index_t best = 0, least = INT32_MAX;
    for (index_t across = 1; across <= warps; ++across) {
        const index_t down = warps / across * Atom::kM, wide = across * Atom::kN;
        const bool is_preferred =
            (arch::has_mma && across == 1) || (is_mma_atom<Atom> && warps / across % 4 == 0);
        const index_t reads = is_preferred ? 0 : m / down * a + n / wide * b;
        if ((wanted == 0 || across == wanted) && warps % across == 0 && m % down == 0 &&
            n % wide == 0 && reads < least) {
            best = across;
            least = reads;
        }
    }
    return best;
}

template <typename T, index_t M, index_t N, index_t Threads, index_t NWarp>
struct gemm_choice {
    static_assert(check_gemm_threads<Threads, get_warp_size(), max(NWarp, 1)>::checked);
    static constexpr index_t warps = max(Threads / get_warp_size(), 1);

    using Atom = std::conditional_t<best_n_warps<DefaultWarpGemm<T>>(M, N, warps, NWarp) != 0,
                                    DefaultWarpGemm<T>, small_warp_gemm<T>>;
    static constexpr index_t n_warps = max(best_n_warps<Atom>(M, N, warps, NWarp), max(NWarp, 1));
    static constexpr index_t m_warps = max(warps / n_warps, 1);
};

} // namespace detail
} // namespace ck_tile
