// A block GEMM as wgmma instructions, on the accumulators of a BlockGemm of WarpGemmMma.
#pragma once

#include "ck_tile/block/gemm/block_operand.hpp"

namespace ck_tile {

/// Whether wgmma takes elements of this type: fp16, bf16, int8 and OCP's 8-bit floats.
template <typename T>
inline constexpr bool is_wgmma_type = detail::arch::is_wgmma_type<T>;

/// Whether a block GEMM of this type may leave its sums in wgmma's hands from one start to the
/// next. Those of 8-bit floats would lose bits there, so each start adds its product in float.
template <typename T>
inline constexpr bool chains_products = sizeof(T) > 1 || std::is_integral_v<T>;

} // namespace ck_tile

namespace ck_tile::detail {

/// Keeps the compiler from moving any use of these accumulators across the call, since it cannot
/// see that a wgmma in flight writes them.
template <index_t Count, typename Sum>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void pin_sums(Sum* sums) {
    CK_TILE_UNROLL
    for (index_t i = 0; i < Count; ++i) {
        arch::pin(sums[i]);
    }
}

template <typename Operand>
CK_TILE_HOST_DEVICE constexpr bool wgmma_reads() {
    if constexpr (in_panels<Operand>) {
        using T = typename Operand::DataType;
        return arch::is_wgmma_type<T> && (sizeof(T) == 2 || !Operand::kTransposed);
    } else {
        return false;
    }
}

/// MWarp is a multiple of 4. Each warpgroup takes 64 rows at a time, and N / NWarp columns.
template <typename T, index_t M, index_t N, index_t MWarp, index_t NWarp = 1>
class warpgroup_gemm {
    using ASide = gemm_side<WarpGemmMma<T>, true, M, MWarp, NWarp>;
    static constexpr index_t columns = N / NWarp, repeats = ASide::repeats, step = ASide::step;

  public:
    /// Begins c = a * b, or += if `adds`, as one group for arch::wgmma_wait. It takes `Steps` steps
    /// along k from step `First`, and Columns of B's from column `From`. c has the sums of those
    /// alone.
    template <index_t First, index_t Steps, index_t Columns = columns, index_t From = 0, typename A,
              typename B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void start(sum_of<T>* c, const A& a, const B& b,
                                                          bool adds, call_site site = here()) {
        if constexpr (wgmma_reads<A>()) {
            const std::uint64_t first =
                arch::moved_descriptor(describe(a, 0), distance<A>(own_rows(), 0));
            issue<First, Steps, Columns, From, A::kTransposed>(
                c, b, adds, site, [&](index_t i, index_t r) {
                    return arch::moved_descriptor(
                        first, distance<A>(r * ASide::stride, (First + i) * step));
                });
        } else {
            dwords<4> words[Steps][repeats];
            read<First>(words, a, site, iota<Steps>{});
            issue<First, Steps, Columns, From, false>(
                c, b, adds, site, [&](index_t i, index_t r) { return words[i][r]; });
        }
    }

    /// Adds a * b to the first Columns of c in float, and waits for it. wgmma itself sums 8-bit
    /// products in fewer bits. More than 128 go in two halves, or the product would not fit in the
    /// registers beside the sums.
    template <index_t Columns = columns, typename A, typename B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void add(float* c, const A& a, const B& b,
                                                        call_site site = here()) {
        if constexpr (repeats == 1 && Columns > 128 && Columns % 16 == 0) {
            add_part<Columns / 2, 0>(c, a, b, site);
            add_part<Columns / 2, Columns / 2>(c, a, b, site);
        } else {
            add_part<Columns, 0>(c, a, b, site);
        }
    }

  private:
    /// Where the calling warpgroup's first 64 rows start. The shuffle that makes this uniform saves
    /// registers, but it delays each start, which a chain of products hides and others do not.
    CK_TILE_DEVICE static index_t own_rows() {
        if constexpr (MWarp == 4) {
            return 0;
        } else {
            const index_t warp = chains_products<T> ? arch::uniform_warp_id()
                                                    : static_cast<index_t>(threadIdx.x / 32 % 32);
            return warp % (NWarp == 1 ? 32 : MWarp) / 4 * 64;
        }
    }

    template <index_t Columns, index_t From, typename A, typename B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void add_part(float* c, const A& a, const B& b,
                                                             call_site site) {
        constexpr index_t size = repeats * Columns / 2;
        float part[size];
        start<0, B::kDepth / step, Columns, From>(part, a, b, false, site);
        arch::wgmma_wait<0>(site);
        pin_sums<size>(part);
        CK_TILE_UNROLL
        for (index_t i = 0; i < size; ++i) {
            c[From / 2 + i] += part[i];
        }
        pin_sums<size>(c + From / 2);
    }

    /// The N of each instruction: the widest that divides a warpgroup's columns. If B is
    /// transposed, an instruction must also start at the start of a panel, or stay within one.
    template <typename B, index_t Columns>
    CK_TILE_HOST_DEVICE static constexpr index_t widest() {
        if (std::is_integral_v<T>) {
            return Columns <= 256 && Columns % 32 == 0 ? Columns : gcd(Columns, 256);
        }
        constexpr index_t panel = B::panels::width;
        index_t n = 256;
        while (Columns % n != 0 || (B::kTransposed && n != N && n % panel != 0 && panel % n != 0)) {
            n -= 8;
        }
        return n;
    }

    /// Describes the operand from `row` on, which is a multiple of 8.
    template <typename Operand>
    CK_TILE_DEVICE static std::uint64_t describe(const Operand& operand, index_t row) {
        using panels = typename Operand::panels;
        return arch::wgmma_descriptor<panels::bytes>(
            operand.data + (Operand::kTransposed ? panels::offset(0, row) : row * panels::width),
            Operand::kTransposed ? Operand::kPanelBytes : 16);
    }
    template <typename Operand>
    CK_TILE_DEVICE static constexpr std::uint32_t distance(index_t row, index_t k) {
        return Operand::offset(row, k) * sizeof(T) / 16;
    }

    template <index_t First, typename A, index_t... Steps>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void read(dwords<4> (*words)[repeats], const A& a,
                                                         call_site site, sequence<Steps...>) {
        typename ASide::Step parts[sizeof...(Steps)];
        CK_TILE_FOR_EACH(
            block_operand<ASide, A>::read(parts[Steps], a, number<First + Steps>{}, site));
        __builtin_memcpy(words, parts, sizeof parts);
        CK_TILE_UNROLL
        for (index_t i = 0; i < index_t{sizeof...(Steps)} * repeats * 4; ++i) {
            arch::pin(words[i / 4 / repeats][i / 4 % repeats].at[i % 4]);
        }
    }

    /// rows(i, r) is the A operand of step First + i and repeat r.
    template <index_t First, index_t Steps, index_t Columns, index_t From, bool ATransposed,
              typename B, typename Rows>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void issue(sum_of<T>* c, const B& b, bool adds,
                                                          call_site site, Rows rows) {
        // Past 256, all Columns cut the accumulators at the same place, or ptxas would move them.
        constexpr index_t width =
            widest<B, (Columns > 256 && !B::kTransposed ? columns : Columns)>();
        constexpr index_t parts = integer_divide_ceil(Columns, width),
                          last = Columns - (parts - 1) * width;
        constexpr bool has_a_in_registers = std::is_same_v<decltype(rows(0, 0)), dwords<4>>;
        std::uint64_t firsts[parts];
        CK_TILE_UNROLL
        for (index_t part = 0; part < parts; ++part) {
            firsts[part] =
                describe(b, (NWarp == 1 ? 0 : arch::uniform_warp_id() / MWarp * columns) + From +
                                part * width);
        }
        pin_sums<repeats * Columns / 2>(c);
        CK_TILE_UNROLL
        for (index_t i = 0; i < Steps; ++i) {
            CK_TILE_UNROLL
            for (index_t j = 0; j < repeats * parts; ++j) {
                // ptxas 13.0 merges wgmmas whose inputs are equal unless a fence lies between
                // them. Descriptors differ, but a constant A has the same registers in each repeat.
                if (i == 0 && (j == 0 || (has_a_in_registers && j % parts == 0))) {
                    arch::wgmma_begin(site);
                }
                const auto start = [&]<index_t Width>(number<Width>) CK_TILE_FORCE_INLINE {
                    arch::wgmma<T, Width>::template start<ATransposed, B::kTransposed>(
                        c + (j / parts * Columns + j % parts * width) / 2, rows(i, j / parts),
                        arch::moved_descriptor(firsts[j % parts],
                                               distance<B>(0, (First + i) * step)),
                        adds || i > 0, site);
                };
                if constexpr (last == width) {
                    start(number<width>{});
                } else {
                    j % parts < parts - 1 ? start(number<width>{}) : start(number<last>{});
                }
            }
        }
        arch::wgmma_commit(site);
    }
};

} // namespace ck_tile::detail
