// The main loop's two schedules without TMA. Both have one stage in LDS and the next in registers.
#pragma once

#include "ck_tile/block/ring/barrier_ring.hpp"

namespace ck_tile::detail {

/// What one call of a kernel's `fill` does with its copies. Loads of `tile_access::any` hold the
/// thread up on NVIDIA, which must join their vectors. So on Hopper they start late, once the
/// step's products are under way.
enum class copy_phase { start, start_late, store };

/// What `fill` gets as `copy`. It starts the copies in one call of `fill`, and finishes them in a
/// later one, whatever tiles and sources they are of.
template <index_t Threads, index_t Capacity, copy_phase Phase>
struct register_copier {
    copy_unit* held;
    std::uint32_t thread;
    index_t next = 0;

    template <typename Source>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void operator()(typename Source::LdsTile& tile,
                                                        const Source& source, tile_origin at,
                                                        call_site site = here()) {
        using Units = copy_units<Source, Threads>;
        constexpr bool is_late = arch::has_warpgroups && Source::kAccess == tile_access::any;
        if (next + Units::passes > Capacity) {
            stop("a step of a main loop copies each tile of its stage once, and at most 8");
        }
        if constexpr (get_warp_size() == 32 && Source::kAccess == tile_access::any) {
            // RDNA has no registers to keep such a copy's addresses from one step to the next.
            pin_word(thread);
        }
        CK_TILE_UNROLL
        for (index_t pass = 0; pass < Units::passes; ++pass) {
            if constexpr (Phase == copy_phase::store) {
                Units::store(tile, source.is_transposed(), held[next + pass],
                             Units::number(thread, pass), site);
            } else if constexpr (is_late == (Phase == copy_phase::start_late)) {
                Units::load(held[next + pass], source, at, Units::number(thread, pass), site);
            }
        }
        next += Units::passes;
    }
};

/// Runs the steps of one tile, which is `work`. Each schedule calls use(stage, step) for each.
template <typename Stage, index_t Threads, typename Kernel, typename Work>
class register_loop {
  public:
    CK_TILE_DEVICE register_loop(Stage& stage, const Kernel& kernel, const Work& work)
        : stage_(stage), kernel_(kernel), work_(work) {
        // Knowing this, clang keeps one register for both, and moves the addresses that `use` reads
        // out of a loop in which it runs under a condition.
        if (arch::has_checked_buffers && get_lane_id() != get_thread_id() % get_warp_size()) {
            __builtin_unreachable();
        }
    }

    /// Each step is loaded while the one before is used, and stored afterwards. The loop goes round
    /// once more than there are steps, so that the loads, which are most of its code, stand in it
    /// only once. The last round loads the last step again.
    template <typename Use, typename Wait>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void run_in_phases(const Use& use,
                                                           const Wait& wait_for_use) const {
        copy_unit held[capacity];
        CK_TILE_NO_UNROLL
        for (index_t step = 0;; ++step) {
            start(held, step);
            if (step > 0) {
                use(stage_, step - 1);
            }
            if constexpr (arch::has_warpgroups) {
                start<copy_phase::start_late>(held, step);
                wait_for_use();
            }
            if (step > 0) {
                block_sync_lds();
            }
            if (step == work_.steps) {
                break;
            }
            store(held, step);
            publish_stores();
            block_sync_lds();
        }
    }

    /// For CDNA, where `use` makes Sums sums in each thread. The loop has no branch, so a step's
    /// last MFMAs, whose operands are in registers by then, can run among the barriers, the next
    /// step's stores and the loads of the one after. Steps past the last repeat it.
    template <index_t Sums, typename Use>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void run_interleaved(const Use& use) {
        // This keeps the copies' addresses from being computed once for all tiles, which would cost
        // their registers in the epilogue, and in the loops of the other layouts.
        pin_word(thread_);
        copy_unit held[capacity];
        start(held, 0);
        store(held, 0);
        block_sync_lds();
        start(held, 1);
        index_t step = 0;
        CK_TILE_NO_UNROLL
        do {
            use(stage_, step);
            block_sync_lds();
            store(held, step + 1);
            block_sync_lds();
            start(held, step + 2);
            order_tail<2 * Sums / 16 * mfmas_of_slice>();
        } while (++step < work_.steps);
    }

  private:
    /// A block GEMM takes k in slices of 32 bytes and reads one ahead, so its last two are
    /// multiplied after its last read. A slice takes so many MFMAs for each 16 sums of a lane.
    static constexpr index_t mfmas_of_slice = arch::has_mfma<fp16_t, 16> ? 1 : 2;

    /// A tile's last pass may be partial. Units that are never used take no register.
    static constexpr index_t most_tiles = 8;
    static constexpr index_t capacity = sizeof(Stage) / (sizeof(copy_unit) * Threads) + most_tiles;

    // These three are not forced inline, so that their loops are unrolled before they join the main
    // loop. Otherwise clang sinks all of a step's MFMAs to the end of those loops.
    template <copy_phase Phase = copy_phase::start>
    CK_TILE_DEVICE void start(copy_unit* held, index_t step) const {
        register_copier<Threads, capacity, Phase> copy{held, thread_};
        kernel_.fill(copy, stage_, work_, min(step, work_.steps - 1));
    }
    CK_TILE_DEVICE void store(copy_unit* held, index_t step) const {
        register_copier<Threads, capacity, copy_phase::store> copy{held, thread_};
        kernel_.fill(copy, stage_, work_, min(step, work_.steps - 1));
    }

    /// Of the last Mfmas, a quarter go before the first barrier while their reads arrive, half go
    /// among the stores, and a quarter among the loads.
    template <index_t Mfmas>
    CK_TILE_DEVICE static void order_tail() {
        if constexpr (Mfmas >= 4) {
            constexpr index_t vectors = integer_divide_ceil(index_t{sizeof(Stage)}, 16 * Threads);
            constexpr index_t quarter = Mfmas / 4, wait_and_barrier = 2;
            scheduling_group<instruction_kind::matrix, quarter>();
            scheduling_group<instruction_kind::scalar, wait_and_barrier>();
            CK_TILE_UNROLL
            for (index_t i = 0; i < vectors; ++i) {
                scheduling_group<instruction_kind::lds_store, 1>();
                scheduling_group<instruction_kind::matrix, max(2 * quarter / vectors, 1)>();
            }
            CK_TILE_UNROLL
            for (index_t i = 0; i < vectors; ++i) {
                scheduling_group<instruction_kind::global_load, 1>();
                scheduling_group<instruction_kind::matrix, max(quarter / vectors, 1)>();
            }
        }
    }

    Stage& stage_;
    const Kernel& kernel_;
    const Work& work_;
    std::uint32_t thread_ = threadIdx.x;
};

} // namespace ck_tile::detail
