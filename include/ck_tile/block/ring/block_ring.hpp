// A ring of stages in LDS, which producers fill from tile sources and consumers use in turn.
#pragma once

#include "ck_tile/block/ring/barrier_ring.hpp"
#include "ck_tile/block/ring/tma_ring.hpp"

namespace ck_tile {

enum class ring_copies {
    best,      ///< TMA on sm_90a, and registers elsewhere.
    registers, ///< On every target, which a source of tile_access::any needs.
};

/// A ring's second sequence of stages, Count of them, for tiles that stay in LDS while many of its
/// other stages pass. With two, the next can arrive while one is in use.
template <typename Stage, index_t Count = 1>
using resident_stages = detail::stage_array<Stage, Count>;

namespace detail {

template <index_t Threads, index_t WarpSize, index_t MinStages>
struct check_ring_shape : rule {
    static_assert(Threads > 0 && Threads % WarpSize == 0 && Threads <= 1024 && MinStages >= 1,
                  "a ring has 1 to 1024 Threads in whole warps, and at least one stage");
};
template <std::size_t StageBytes, index_t MinStages, std::size_t ReservedBytes,
          std::size_t Capacity>
struct check_ring_fits : rule {
    static_assert(StageBytes * MinStages + ReservedBytes <= Capacity,
                  "a ring's MinStages stages of StageBytes, and its ReservedBytes and residents, "
                  "must fit the "
                  "target's Capacity of LDS: use smaller tiles");
};

} // namespace detail

/// A kernel names one as its `Ring`, and launch_ring calls kernel(ring). Stage is a struct of
/// lds_tiles, and Threads is the number of threads that consume. There are at least MinStages
/// stages, and with TMA as many as fit beside ReservedBytes of the kernel's own __shared__ arrays.
/// So many TmaBlocks fit a multiprocessor.
///
/// The object that the kernel gets has:
///   produces, consumes          constants that give the calling thread's roles
///   acquire() -> Stage&         waits until the next stage is free
///   copy(tile, source, origin)  starts filling one of its tiles
///   commit()                    hands it to the consumers
///   wait() -> Stage&            waits until the next stage is full
///   release()                   frees the oldest stage that was waited for
///   store(sink, tile, origin)   rounds a tile to the sink's type and stores it
///   add(sink, tile, origin)     adds a tile of floats, each element atomically
///   sync()                      is a barrier of the consumers, which also finishes their stores
///   consumers                   is the scope in which reduce_tile joins their warps
///   resident                    has the first five calls for the Residents, if there are any
template <typename Stage, index_t Threads, index_t MinStages = 1,
          ring_copies Copies = ring_copies::best, std::size_t ReservedBytes = 0,
          typename Residents = resident_stages<detail::nothing, 0>, index_t TmaBlocks = 1>
struct block_ring {
    static_assert(detail::check_ring_shape<Threads, get_warp_size(), MinStages>::checked);
    static_assert(TmaBlocks == 1 || (TmaBlocks == 2 && Threads <= 256) ||
                      (TmaBlocks == 3 && Threads <= 128),
                  "a ring has 1 TmaBlocks, or with up to 256 Threads 2, or with 128 Threads 3");

  private:
    static constexpr std::size_t most_stages = 8;
    static constexpr std::size_t other_bytes =
        ReservedBytes + Residents::kCount * sizeof(typename Residents::Stage);
    /// The mbarriers take 1 KiB with their padding, and so may the gap after a kernel's own arrays.
    static constexpr std::size_t padding = ReservedBytes > 0 ? 2048 : 1024;
    static constexpr std::size_t room_beside(std::size_t bytes, index_t blocks) {
        const std::size_t of_block = (228 / blocks - 1) * std::size_t{1024};
        return of_block - min(bytes + padding, of_block);
    }
    static constexpr index_t stages_beside(std::size_t bytes) {
        return static_cast<index_t>(
            min(most_stages, room_beside(bytes, TmaBlocks) / sizeof(Stage)));
    }
    static constexpr std::size_t box_bytes = Threads / 32 * sizeof(detail::sink_boxes);
    static constexpr index_t beside_boxes = stages_beside(other_bytes + box_bytes);
    /// Stores by TMA give way if the stages need their LDS.
    static constexpr bool has_boxes = beside_boxes >= max(MinStages, 2);
    static constexpr index_t tma_stages = has_boxes ? beside_boxes : stages_beside(other_bytes);
    using TmaLayout =
        detail::tma_layout<Stage, tma_stages, Threads, Residents, has_boxes, TmaBlocks>;
    /// With an empty member that is [[no_unique_address]], nvcc 13.0 would declare twice the LDS.
    struct plain_stages : Residents {
        Stage at[MinStages];
    };
    static constexpr bool is_static = sizeof(plain_stages) + ReservedBytes <= get_smem_capacity();

  public:
    using StageType = Stage;
    static constexpr index_t kThreads = Threads, kTmaBlocks = TmaBlocks;
    /// The LDS that a block takes without TMA.
    static constexpr std::size_t kPlainBytes = sizeof(plain_stages) + ReservedBytes;
    /// Whether two such blocks fit a compute unit.
    static constexpr bool kSharesUnit = kPlainBytes <= 32768 && Threads <= 256;

    /// Whether the ring uses TMA when it is compiled for sm_90a.
    static constexpr bool kMayUseTma = Copies == ring_copies::best && detail::may_have_tma &&
                                       Threads % 128 == 0 && Threads <= 512 &&
                                       tma_stages >= max(MinStages, 2);
    /// Whether it does on the target being compiled for. nvcc's host pass always sees false.
    static constexpr bool kUsesTma = kMayUseTma && detail::arch::has_warpgroups;
    static_assert(detail::check_ring_fits < sizeof(Stage), MinStages, other_bytes,
                  detail::may_have_tma ? 227 * 1024 : get_smem_capacity() > ::checked);

    /// A kernel with a member `ring_depth depth` gets these stages with TMA: as many as fit, up to
    /// 16, if so many `blocks` share a multiprocessor and it uses only a stage's first `bytes`. It
    /// throws std::invalid_argument for more than TmaBlocks or a Stage's bytes.
    CK_TILE_HOST static ring_depth depth(index_t blocks, std::size_t bytes = sizeof(Stage)) {
        if (blocks < 1 || blocks > TmaBlocks || bytes < 1 || bytes > sizeof(Stage)) {
            throw std::invalid_argument("block_ring::depth: blocks are from 1 to TmaBlocks, and "
                                        "bytes from 1 to those of a Stage");
        }
        bytes = integer_least_multiple(bytes, alignof(Stage));
        const auto stages = [&](std::size_t of_boxes) {
            const auto fit =
                static_cast<index_t>(room_beside(other_bytes + of_boxes, blocks) / bytes);
            // A small ring's producers take turns only if the number is even.
            return min(Threads == 128 && fit > 4 ? fit & -2 : fit, detail::most_chosen_stages);
        };
        return {stages(has_boxes ? box_bytes : 0), static_cast<index_t>(bytes), blocks, stages(0)};
    }

    /// The threads and the dynamic LDS of a block.
    CK_TILE_HOST_DEVICE static constexpr index_t block_size(bool uses_tma) {
        return Threads + (uses_tma ? 32 * detail::producer_warps : 0);
    }
    template <typename Kernel>
    CK_TILE_HOST static std::size_t lds_bytes([[maybe_unused]] const Kernel& kernel,
                                              [[maybe_unused]] bool uses_tma) {
        if constexpr (kMayUseTma) {
            if (uses_tma) {
                const ring_depth chosen = TmaLayout::depth_of(kernel);
                return detail::tma_ring_lds<TmaLayout>::bytes_before_stages(chosen) +
                       std::size_t{1} * chosen.stages * chosen.stage_bytes;
            }
        }
        return is_static ? 0 : dynamic_lds_bytes<plain_stages>;
    }

    /// The body of the kernel that launch_ring starts.
    template <typename Kernel>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void run(const Kernel& kernel) {
        if constexpr (kUsesTma) {
            detail::run_tma_ring<TmaLayout>(kernel);
        } else {
            wait_for_earlier_kernels();
            detail::ring_with_residents<Stage, MinStages, Threads, Residents> ring(stages().at,
                                                                                   stages());
            kernel(ring);
        }
    }

  private:
    CK_TILE_DEVICE static plain_stages& stages() {
        if constexpr (is_static) {
            __shared__ plain_stages ring_stages;
            return ring_stages;
        } else {
            return dynamic_lds<plain_stages>();
        }
    }
};

/// The ring of a block that takes half of a Hopper multiprocessor. The other half goes to a second
/// block, whose main loop hides this one's epilogue, or to the next kernel, which so starts early.
template <typename Stage, index_t Threads, index_t MinStages = 1>
using half_block_ring = block_ring<Stage, Threads, MinStages, ring_copies::best, 0,
                                   resident_stages<detail::nothing, 0>, 2>;

} // namespace ck_tile
