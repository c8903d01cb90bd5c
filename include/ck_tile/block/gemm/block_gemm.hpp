// C (M x N) += A (M x K) * B (N x K)^T, by the warps of a block. C is a tile of floats, or of int32
// for int8. A and B are each an lds_tile, a window or a tile.
#pragma once

#include "ck_tile/block/gemm/gemm_choice.hpp"
#include "ck_tile/block/gemm/warpgroup_gemm.hpp"

namespace ck_tile {

/// Whether a block GEMM must issue the proxy fence that shows ordinary stores in LDS to wgmma.
enum class operand_fence { needed, not_needed };
/// Pass it last if TMA wrote the operands, or if an earlier call has fenced since they were stored.
inline constexpr operand_fence already_fenced = operand_fence::not_needed;

/// The first MWarp x NWarp warps of the block all make each call. No call holds a barrier.
template <typename Atom, index_t M, index_t N, index_t MWarp, index_t NWarp>
class BlockGemm {
    static_assert(detail::check_gemm_shape<M, N, Atom::kM, Atom::kN, MWarp, NWarp>::checked);
    using T = typename Atom::ADataType;
    using ASide = detail::gemm_side<Atom, true, M, MWarp, NWarp>;
    using BSide = detail::gemm_side<Atom, false, N, MWarp, NWarp>;
    using Warpgroups = detail::warpgroup_gemm<T, M, N, MWarp, NWarp>;

    static constexpr bool has_warpgroups = detail::arch::has_warpgroups && MWarp * NWarp % 4 == 0;
    template <typename B>
    static constexpr bool is_wgmma = has_warpgroups && ASide::is_mma && MWarp % 4 == 0 &&
                                     detail::wgmma_reads<detail::operand_t<B>>();

  public:
    using WarpGemm = Atom;
    static constexpr index_t kM = M, kN = N, kBlockSize = MWarp * NWarp * get_warp_size();

    template <index_t K>
    using ADistribution = tile_distribution<typename ASide::template Encoding<K>>;
    template <index_t K>
    using BDistribution = tile_distribution<typename BSide::template Encoding<K>>;
    using CDistribution = tile_distribution<detail::sums_encoding<Atom, ASide, BSide>>;
    using CTile = static_distributed_tensor<typename Atom::CDataType, CDistribution>;

    /// Whether start() on operands of these types returns before it has finished.
    template <typename A, typename B>
    static constexpr bool kIsAsync = is_wgmma<B> && chains_products<T>;

    /// Returns an accumulator of zeros. Use it, and not CTile{}, ahead of a loop of start() calls:
    /// ptxas serialises the loop if it can move the zeros to the path that skips it.
    CK_TILE_HOST_DEVICE static constexpr CTile MakeCBlockTile() {
        CTile c{};
        if constexpr (has_warpgroups) {
            if (!__builtin_is_constant_evaluated()) {
                detail::pin_sums<CTile::get_thread_buffer_size()>(c.thread_buf_.data);
            }
        }
        return c;
    }

    /// Returns a row before which the calling thread's warpgroup has no part of C, or without wgmma
    /// 0. If the rows from there on are not needed, its threads may leave all calls out.
    CK_TILE_DEVICE static index_t first_row_of_warpgroup() {
        if constexpr (has_warpgroups && ASide::is_mma && MWarp % 4 == 0 && NWarp == 1) {
            return detail::arch::uniform_warp_id() / 4 * 64;
        } else {
            return 0;
        }
    }

    /// Adds a * b to c, and has finished when it returns.
    template <typename C, typename A, typename B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    operator()(C& c, A&& a, B&& b, operand_fence fence = {},
               detail::call_site site = detail::here()) const
        requires(!std::is_same_v<remove_cvref_t<B>, operand_fence>)
    {
        multiply<adds, finishes>(c, detail::as_operand(a), detail::as_operand(b), fence, site);
    }
    /// Returns a * b.
    template <typename A, typename B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE CTile operator()(
        A&& a, B&& b, operand_fence fence = {}, detail::call_site site = detail::here()) const {
        CTile c;
        multiply<!adds, finishes>(c, detail::as_operand(a), detail::as_operand(b), fence, site);
        return c;
    }

    /// Begins c += a * b. Until a wait() covers it, only another start() may use c, and nothing may
    /// write to an operand in LDS.
    template <typename C, typename A, typename B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    start(C& c, A&& a, B&& b, operand_fence fence = {}, detail::call_site site = detail::here()) {
        multiply<adds, !finishes>(c, detail::as_operand(a), detail::as_operand(b), fence, site);
    }
    /// Is start() for a caller that needs only the first Columns of c, a multiple of 8. The others
    /// may get any value. wgmma then takes less time, if each warp has 16 whole rows.
    template <index_t Columns, typename C, typename A, typename B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    start_columns(C& c, A&& a, B&& b, operand_fence fence = {},
                  detail::call_site site = detail::here()) {
        static_assert(0 < Columns && Columns <= N && Columns % 8 == 0,
                      "start_columns takes a multiple of 8 Columns, up to N");
        if constexpr (is_wgmma<B> && NWarp == 1 && ASide::repeats == 1 && Columns < N) {
            static_assert(BrokenRule<C, detail::operand_t<A>, detail::operand_t<B>>::checked);
            show_operands(fence);
            if constexpr (chains_products<T>) {
                Warpgroups::template start<0, detail::operand_t<B>::kDepth / Atom::kK, Columns>(
                    c.thread_buf_.data, detail::as_operand(a), detail::as_operand(b), adds, site);
            } else {
                CK_TILE_DETAIL_CHECK(use_tiles(c));
                Warpgroups::template add<Columns>(c.thread_buf_.data, detail::as_operand(a),
                                                  detail::as_operand(b), site);
            }
        } else {
            start(c, a, b, fence, site);
        }
    }
    /// Begins c = a * b, under the same rules. With wgmma it is asynchronous for 8-bit types too.
    template <typename C, typename A, typename B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    start_product(C& c, A&& a, B&& b, operand_fence fence = {},
                  detail::call_site site = detail::here()) {
        multiply<!adds, !finishes>(c, detail::as_operand(a), detail::as_operand(b), fence, site);
    }

    /// Waits for all of this warp's starts but the newest Pending. After it, c may be used if its
    /// last start is among those.
    template <index_t Pending = 0>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void wait(CTile& c,
                                                         detail::call_site site = detail::here()) {
        if constexpr (has_warpgroups) {
            detail::arch::wgmma_wait<Pending>(site);
            detail::pin_sums<CTile::get_thread_buffer_size()>(c.thread_buf_.data);
        }
    }

    /// Stores a tile that could be this GEMM's A, such as a rounded accumulator, to an lds_tile of
    /// the same shape and type. It does what store_tile does, but on sm_90a by stmatrix.
    template <index_t K, matrix_order Order, detail::tile A>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    store_a(lds_tile<T, M, K, Order>& to, const A& a, detail::call_site site = detail::here()) {
        using Rule =
            BrokenRule<CTile, A,
                       static_distributed_tensor<typename Atom::BDataType, BDistribution<K>>>;
        static_assert(Rule::checked);
        if constexpr (detail::arch::has_warpgroups && ASide::is_mma && sizeof(T) == 2 &&
                      Order == matrix_order::row_major) {
            static_for<0, K / Atom::kK, 1>{}([&](auto step) CK_TILE_FORCE_INLINE {
                typename ASide::Step part;
                AReader<A>::read(part, a, step, site);
                detail::store_matrices<ASide>(to.operand(), step, part, site);
            });
        } else {
            store_tile(to.window(), a, {}, {}, site);
        }
    }

    /// Cuts K into blocks of Depth, and calls hook(product, number<block>{}) with the CTile of each
    /// block's product in turn. A hook can scale the product before it adds it to its sums.
    template <index_t Depth, typename A, typename B, typename Hook>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    for_each_product(A&& a, B&& b, Hook&& hook, operand_fence fence = {},
                     detail::call_site site = detail::here()) {
        using Rule = BrokenRule<CTile, detail::operand_t<A>, detail::operand_t<B>>;
        static_assert(Rule::checked);
        if constexpr (std::is_same_v<Rule, detail::rule>) {
            constexpr index_t depth = detail::operand_length<detail::operand_t<A>, 1>();
            if constexpr (Depth <= 0 || depth % Depth != 0 || Depth % Atom::kK != 0) {
                static_assert(detail::wrong_gemm_blocks<depth, Depth, Atom::kK>::checked);
            } else {
                static_for<0, depth / Depth, 1>{}([&](auto block) CK_TILE_FORCE_INLINE {
                    constexpr index_t steps = Depth / Atom::kK;
                    CTile product;
                    run<!adds, finishes, decltype(block)::value * steps, steps>(
                        product, detail::as_operand(a), detail::as_operand(b), fence, site);
                    hook(product, block);
                    fence = already_fenced;
                });
            }
        }
    }

    /// Cuts c into up to Parts equal rectangles, and calls f(part, corner) for each, where `part`
    /// is a tile that f may change, and `corner` is its first row and column in c. The loop is not
    /// unrolled, so an epilogue in f takes the code and the registers of one part.
    template <index_t Parts, typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void for_each_part(const CTile& c, F&& f) {
        // A part must be one run of each thread's sums.
        constexpr index_t down = gcd(ASide::repeats, Parts);
        constexpr index_t across =
            down < ASide::repeats || BSide::is_unbroken ? 1 : gcd(BSide::repeats, Parts / down);
        CK_TILE_DETAIL_CHECK(use_tiles(c));
        visit_parts<M / down, N / across>(c, f, detail::iota<down * across>{});
    }

  private:
    /// Registers have no run-time index, so each part is picked in a branch of its own. They are
    /// picked from a local copy, or clang 15 would choose among pointers, and put c in memory.
    template <index_t Rows, index_t Columns, typename F, index_t... Each>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void visit_parts(const CTile& c, F& f,
                                                                sequence<Each...>) {
        using Part = typename BlockGemm<Atom, Rows, Columns, MWarp, NWarp>::CTile;
        Part all[sizeof...(Each)];
        __builtin_memcpy(static_cast<void*>(all), &c, sizeof c);
        CK_TILE_NO_UNROLL
        for (index_t i = 0; i < index_t{sizeof...(Each)}; ++i) {
            Part part = all[0];
            ((Each > 0 && i == Each ? static_cast<void>(part = all[Each]) : void()), ...);
            f(part, multi_index<2>{i / (N / Columns) * Rows, i % (N / Columns) * Columns});
        }
    }

    template <typename, index_t, index_t, index_t, index_t>
    friend class BlockGemm;
    using Doubled = typename detail::doubled_atom<Atom>::type;
    static constexpr bool adds = true, finishes = true;
    template <typename C, typename A, typename B>
    using BrokenRule = detail::broken_gemm_rule<ASide, BSide, CTile, C, A, B>;
    template <typename A>
    using AReader = detail::block_operand<ASide, A>;
    template <typename B>
    using BReader = detail::block_operand<BSide, B>;

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void show_operands(operand_fence fence) {
        if (fence == operand_fence::needed) {
            detail::arch::show_lds_to_engines();
        }
    }

    /// Checks the arguments, and runs through all of K.
    template <bool Adds, bool Finishes, typename C, typename A, typename B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    multiply([[maybe_unused]] C& c, [[maybe_unused]] const A& a, [[maybe_unused]] const B& b,
             [[maybe_unused]] operand_fence fence, [[maybe_unused]] detail::call_site site) {
        static_assert(BrokenRule<C, A, B>::checked);
        if constexpr (std::is_same_v<BrokenRule<C, A, B>, detail::rule> && !detail::is_host_pass) {
            run<Adds, Finishes, 0, detail::operand_length<A, 1>() / Atom::kK>(c, a, b, fence, site);
        }
    }

    /// Multiplies `Steps` steps along k from step `First`.
    template <bool Adds, bool Finishes, index_t First, index_t Steps, typename A, typename B>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void run(CTile& c, const A& a, const B& b,
                                                        [[maybe_unused]] operand_fence fence,
                                                        detail::call_site site) {
        constexpr bool is_async = is_wgmma<B> && (chains_products<T> || !Adds);
        if constexpr (is_wgmma<B>) {
            show_operands(fence);
        }
        if constexpr (is_async) {
            Warpgroups::template start<First, Steps>(c.thread_buf_.data, a, b, Adds, site);
        }
        // wait<N> counts only wgmmas, so a start that is not one leaves none in flight.
        if constexpr (Finishes ? is_async : !is_wgmma<B>) {
            wait(c, site);
        }
        if constexpr (!is_async) {
            CK_TILE_DETAIL_CHECK(use_tiles(c));
            if constexpr (!Adds) {
                c = {};
            }
            if constexpr (is_wgmma<B>) {
                Warpgroups::add(c.thread_buf_.data, a, b, site);
            } else if constexpr (!std::is_void_v<Doubled> && detail::doubles_well<A> &&
                                 detail::doubles_well<B> && First % 2 == 0 && Steps % 2 == 0) {
                BlockGemm<Doubled, M, N, MWarp, NWarp>::template by_warps<First / 2>(
                    c, a, b, site, detail::iota<Steps / 2 - 1, First / 2 + 1>{});
            } else {
                by_warps<First>(c, a, b, site, detail::iota<Steps - 1, First + 1>{});
            }
        }
    }

    /// Multiplies step `First` and the `Later` ones with the warp GEMM.
    template <index_t First, typename A, typename B, index_t... Later>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    by_warps(CTile& c, const A& a, const B& b, detail::call_site site, sequence<Later...>) {
        struct fragments {
            typename ASide::Step a;
            typename BSide::Step b;
        } now;
        const auto read = [&](fragments& into, auto step) CK_TILE_FORCE_INLINE {
            AReader<A>::read(into.a, a, step, site);
            BReader<B>::read(into.b, b, step, site);
        };
        constexpr bool is_crowded = detail::crowds_registers(sizeof c, sizeof now);
        constexpr index_t steps = 1 + sizeof...(Later), unrolled_fmas = 1024;
        constexpr bool holds_rows = detail::holds_rows_of_b<Atom>;
        if constexpr (holds_rows && !detail::tile<A> && !detail::tile<B>) {
            // Unrolled, this would spill, and with FMAs take minutes to compile.
            CK_TILE_NO_UNROLL
            for (index_t i = First; i < First + steps; ++i) {
                read(now, i);
                one_step(c, now.a, now.b, site);
            }
        } else if constexpr (std::is_same_v<Atom, WarpGemmFma<T>> && !detail::tile<B> &&
                             steps * Atom::kK * CTile::get_thread_buffer_size() > unrolled_fmas) {
            // So A goes to the thread's stack, where a loop can index it.
            typename ASide::Step of_a[steps];
            AReader<A>::read(of_a[0], a, number<First>{}, site);
            CK_TILE_FOR_EACH(AReader<A>::read(of_a[Later - First], a, number<Later>{}, site));
            CK_TILE_NO_UNROLL
            for (index_t i = 0; i < steps; ++i) {
                BReader<B>::read(now.b, b, First + i, site);
                one_step(c, of_a[i], now.b, site);
            }
        } else if constexpr (!detail::tile<B> && (holds_rows || (is_crowded && !detail::tile<A>))) {
            // No step is read ahead. Whole rows of B wait until the step before has finished, and
            // smaller operands may take its registers as they come free.
            const auto take = [&](auto step) CK_TILE_FORCE_INLINE {
                if constexpr (holds_rows) {
                    scheduling_barrier();
                }
                read(now, step);
                if constexpr (!holds_rows) {
                    scheduling_barrier();
                }
                one_step(c, now.a, now.b, site);
            };
            take(number<First>{});
            CK_TILE_FOR_EACH(take(number<Later>{}));
        } else {
            // Each step's operands are read before the step ahead of it is multiplied.
            read(now, number<First>{});
            [[maybe_unused]] const auto advance = [&](auto step) CK_TILE_FORCE_INLINE {
                fragments next;
                read(next, step);
                if constexpr (!detail::tile<A> || !detail::tile<B>) {
                    scheduling_barrier();
                }
                one_step(c, now.a, now.b, site);
                now = next;
            };
            CK_TILE_FOR_EACH(advance(number<Later>{}));
            one_step(c, now.a, now.b, site);
        }
    }
    template <typename AStep, typename BStep>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void
    one_step(CTile& c, const AStep& a, const BStep& b, detail::call_site site) {
        constexpr index_t per_a = AStep::get_thread_buffer_size() / ASide::repeats;
        constexpr index_t per_b = BStep::get_thread_buffer_size() / BSide::repeats;
        constexpr index_t per_c = Atom::CWarpTensor::get_thread_buffer_size();
        CK_TILE_UNROLL
        for (index_t i = 0; i < ASide::repeats * BSide::repeats; ++i) {
            Atom::multiply(c.thread_buf_.data + i * per_c,
                           a.thread_buf_.data + i / BSide::repeats * per_a,
                           b.thread_buf_.data + i % BSide::repeats * per_b, site);
        }
    }
};

/// The block GEMM for `Threads` threads on any target, with the warp GEMM and the grid of warps
/// that suit it. Pass NWarp = 1 to keep each row in one warp.
template <typename T, index_t M, index_t N, index_t Threads, index_t NWarp = 0>
using DefaultBlockGemm = BlockGemm<typename detail::gemm_choice<T, M, N, Threads, NWarp>::Atom, M,
                                   N, detail::gemm_choice<T, M, N, Threads, NWarp>::m_warps,
                                   detail::gemm_choice<T, M, N, Threads, NWarp>::n_warps>;

} // namespace ck_tile
