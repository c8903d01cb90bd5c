// The GEMM's tiles, and the constants of the rules that choose among them.
#pragma once

#include "ck_tile/block.hpp"
#include "ck_tile/ops/gemm/job.hpp"

namespace ck_tile {
namespace gemm_impl {

/// Whether a tile source of tile_access::aligned takes the matrix.
template <typename T>
CK_TILE_HOST bool is_small_and_whole(const global_matrix<T>& x) {
    return x.has_whole_vectors() && x.span() <= long_index_t{CK_TILE_MAX_VIEW_BYTES / sizeof(T)};
}

} // namespace gemm_impl

/// Tiles of up to 64 x 64, or 128 x N, which TMA feeds to wgmma on sm_90a. The rule chooses their
/// columns, in eights. Each line of an operand must start at a multiple of 16 bytes, and it must
/// lie along k if it has 8 bits or N is 320.
template <typename T, index_t N>
struct GemmPipelineBulk {
    static_assert(N == 64 || N == 128 || N == 256 || (N == 320 && sizeof(T) == 2),
                  "the bulk pipeline's N is 64, 128 or 256, or for 16-bit elements also 320");
    using DataType = T;
    static constexpr const char* kName = "bulk";
    static constexpr index_t kM = min(N, 128), kN = N, kThreads = 2 * kM, kMinBlocks = 1;
    static constexpr index_t kTmaBlocks = N == 64 ? 3 : 1;
    static constexpr tile_access kAccess = tile_access::tma_only;
    static constexpr ring_copies kCopies = ring_copies::best;

    CK_TILE_HOST static bool takes(const gemm_impl::gemm_job<T>& job) {
        return job.k > 0 && job.a.is_aligned() && job.is_b_aligned() &&
               ((sizeof(T) == 2 && N <= 256) || job.is_along_k());
    }
};

/// Tiles of Side x Side through registers, on every target. It takes any GEMM. If Aligned, it uses
/// buffer loads, and takes only operands below 2 GiB whose lines are whole, aligned vectors.
template <typename T, bool Aligned = false, index_t Side = 128>
struct GemmPipelinePrefetch {
    static_assert(Side == 64 || Side == 128 || (Side == 256 && Aligned),
                  "the prefetch pipeline's Side is 64 or 128, or if it is Aligned also 256");
    using DataType = T;
    static constexpr const char* kName = Aligned ? "prefetch, aligned" : "prefetch";
    /// A thread copies 64 bytes of each operand in a step.
    static constexpr index_t kM = Side, kN = Side, kThreads = 2 * Side;
    static constexpr index_t kMinBlocks = Side == 256 ? 1 : 2, kTmaBlocks = 1;
    static constexpr tile_access kAccess = Aligned ? tile_access::aligned : tile_access::any;
    static constexpr ring_copies kCopies = ring_copies::registers;

    CK_TILE_HOST static bool takes(const gemm_impl::gemm_job<T>& job) {
        using gemm_impl::is_small_and_whole;
        return !Aligned ||
               (is_small_and_whole(job.a) && is_small_and_whole(job.b) && job.is_b_aligned());
    }
};

/// For int4 weights: tiles of M x 128, or with a gate M x 256. If Aligned, A is row-major, below
/// 2 GiB, and in whole, aligned vectors, and Hopper copies by TMA.
template <typename T, index_t M, bool Aligned = true, index_t N = 128>
struct GemmPipelineInt4 {
    static_assert(M == 16 || M == 32 || M == 64 || M == 128,
                  "the int4 pipeline's M is 16, 32, 64 or 128");
    using DataType = T;
    static constexpr const char* kName = Aligned ? "int4, aligned" : "int4";
    static constexpr index_t kM = M, kN = N, kThreads = 256, kMinBlocks = M * N <= 64 * 128 ? 2 : 1;
    static constexpr index_t kTmaBlocks = M * N <= 32 * 128 ? 2 : 1;
    static constexpr tile_access kAccess = Aligned ? tile_access::aligned : tile_access::any;
    static constexpr ring_copies kCopies = Aligned ? ring_copies::best : ring_copies::registers;

    CK_TILE_HOST static bool takes(const gemm_impl::gemm_job<T>& job) {
        return !Aligned || (!job.a.transposed && gemm_impl::is_small_and_whole(job.a));
    }
};

namespace gemm_impl {

template <typename Pipeline>
inline constexpr bool is_int4_pipeline = false;
template <typename T, index_t M, bool Aligned, index_t N>
inline constexpr bool is_int4_pipeline<GemmPipelineInt4<T, M, Aligned, N>> = true;

} // namespace gemm_impl

namespace gemm_impl::tuning {

/// The aligned register pipeline's tiles. NVIDIA has one, since its fast path is TMA. The largest
/// needs the registers of 8 waves of 64 lanes.
inline constexpr index_t smallest_side = target::has_buffer_loads ? 64 : 128;
inline constexpr index_t largest_side =
    target::has_buffer_loads && get_warp_size() == 64 ? 256 : 128;

/// The wgmmas that are compiled for a bulk tile of N columns, beside its own. A narrower tile takes
/// the next of them. Below 64 columns, nothing waits for the matrix cores. Operands that do not
/// both lie along k, as weights and activations do, get only one more, which keeps the compile time
/// down.
template <index_t N, bool IsAlongK>
using narrower_products = std::conditional_t<
    N == 320, sequence<288, 304>,
    std::conditional_t<N == 256,
                       std::conditional_t<IsAlongK, sequence<160, 192, 224>, sequence<192>>,
                       std::conditional_t<N == 128 && IsAlongK, sequence<64, 96>, sequence<>>>>;

/// The fewest rows of a tile with int4 weights. On CDNA, 16 would take another MFMA than the larger
/// tiles do, and a row's bits would depend on m.
inline constexpr index_t fewest_int4_rows = get_warp_size() / 2;
/// The most. AMD's LDS holds two blocks of 64 rows, and one converts while the other multiplies.
inline constexpr index_t most_int4_rows = target::has_mma ? 128 : 64;
/// Converting a step's weights lasts as long as multiplying them by so many rows.
inline constexpr double rows_of_conversion = 48;
/// With TMA, in NVIDIA's unit: a step of 128 rows, and the least that one takes in a block alone.
inline constexpr double int4_step_time = 1.1, int4_step_latency = 0.6;
/// The launch that adds up its splits overlaps it.
inline constexpr double int4_launch_time = 2;
/// Its splits may be short, since a few rows have few sums to add up.
inline constexpr index_t least_steps_of_int4_split = 2;

/// Without TMA, a tile is finished in so many parts. A whole one of 256 x 256 leaves too few
/// registers for an epilogue that loads, and takes as long to compile as the main loop.
inline constexpr index_t parts_of_epilogue = 4;

/// A split with fewer steps spends most of its time starting and ending.
inline constexpr index_t least_steps_of_split = 8;

/// What a GEMM costs beside its steps along k, in one unit of time.
struct overheads {
    double launch_time;
    double epilogue_steps;   ///< An epilogue takes as long as this many steps of its own tile.
    double partial_sum_time; ///< To write and read back one of a split's sums.
    double bytes_per_time;   ///< What the device's memory delivers.
};

// NVIDIA's constants were measured on an H100, and serve its other chips too. The unit of time is
// one step of the 128 x 256 TMA tile, about 0.7 microseconds.

inline constexpr overheads nvidia{4, 2.5, 0.12 / (128 * 256), 2e6};
inline constexpr double microseconds_of_unit = 0.7;
/// A step of the tile that goes through registers, and the least that one takes in a block alone.
inline constexpr double register_step_time = 1.5, register_step_latency = 2.2;
/// To repack an operand, in microseconds: the launch, and the bytes that a multiprocessor copies in
/// one.
inline constexpr double repack_launch_time = 2, repack_bytes_per_time = 12e3;

/// The bulk rule's times, in microseconds. They are a least-squares fit to some 10,000 timings of
/// random shapes and tilings on an H200, whose multiprocessors are an H100's. The choices hardly
/// depend on the memory's rate, which is between the two cards'.
struct bulk_times {
    /// A launch, and what a pair adds, or a block that leaves the next kernel no room to start.
    double launch = 1.86, pair = 0.254, large_block = 0.204;
    /// A step's products for 256 columns, what a busy device adds, and the share for 64 rows.
    double product = 0.451, product_when_busy = 0.0657, half_rows = 0.497;
    /// Starting them takes as long as so many columns. The factor is for more than 256.
    double product_start = 4.83, in_two_parts = 1.14;
    /// To load a step's 128 bytes of one line, and what a busy device adds. The factors are for a
    /// line that a pair shares, and for one that straddles two of the cache's.
    double line = 0.000423, line_when_busy = 0.000651, shared_line = 0.642, straddling_line = 1.62;
    double line_from_memory = 1.23;   ///< A factor for one that no other block reads.
    double contended_line = 0.000621; ///< More for a straddling line that every block loads.
    /// The instructions of a step, and the wait for its loads, which a ring's stages share. A pair
    /// lengthens that wait by a factor.
    double least_step = 0.146, least_small_step = 0.107, latency = 0.755, latency_of_pair = 1.06;
    double busy_stages = 0.747; ///< So many are being read, and wait for no load.
    /// An epilogue, each 64 of its columns, each element on a busy device, and a last box that TMA
    /// cannot store.
    double epilogue = 0.0183, box = 0.275, element = 2.46e-5, partial_box = 0.174;
    /// Factors for the columns of a split and of a swapped tile, and for a neighbour's epilogue.
    double of_split = 2.2, of_swapped = 1.3, overlapped = 0.114;
    double bytes_per_time = 3.7e6;
    /// Adding up splits: the launch, each split, and each of its sums.
    double sum_launch = 0.785, split = 0.101, partial_sum = 8.58e-7;
};
/// The products of 8-bit floats, which are then added to the sums, and those with block scales.
inline constexpr double promoted_product_time = 1.71, block_scaled_product_time = 1.35;
/// Either is waited for once in each 128 columns, which lengthens the shortest step so much.
inline constexpr double wait_for_product = 0.107, wait_for_scales = 0.109;

// Nothing was measured on AMD. Its times are in microseconds, and come from published peaks.

/// One card of a family. A unit is what HIP counts as a multiprocessor: a compute unit, or on RDNA
/// a workgroup processor, which is two. A device with fewer units is taken to have less bandwidth.
struct amd_chip {
    double units, megahertz, terabytes_per_second;
    double flops_of_16_bits, flops_of_8_bits; ///< For a unit in a clock, on its matrix cores.
    index_t lds_bytes;                        ///< Of a unit.
};

/// One die of an MI250, from ROCm's "MI250 microarchitecture". It widens 8-bit floats.
inline constexpr amd_chip cdna2{104, 1700, 1.6, 1024, 1024, 64 << 10};
/// The MI300X, from ROCm's "MI300 series microarchitecture".
inline constexpr amd_chip cdna3{304, 2100, 5.3, 2048, 4096, 64 << 10};
/// The MI350X, from ROCm's "GPU specifications" and the card's published peaks.
inline constexpr amd_chip cdna4{256, 2200, 8, 4096, 8192, 160 << 10};
/// The Radeon RX 7900 XTX and RX 9070 XT, from the cards' published specifications.
inline constexpr amd_chip rdna3{48, 2500, 0.96, 1024, 1024, 128 << 10};
inline constexpr amd_chip rdna4{32, 2970, 0.64, 2048, 4096, 128 << 10};

/// By the version of the instruction set, such as 9.4 for gfx942.
constexpr amd_chip amd_chip_of(int major, int minor) {
    return major >= 12  ? rdna4
           : major > 9  ? rdna3
           : minor >= 5 ? cdna4
           : minor == 4 ? cdna3
                        : cdna2;
}

/// For a unit in a clock: the published matrix rate of each CDNA, and RDNA's rate of plain FMAs.
inline constexpr double amd_flops_of_floats = 256;

/// The threads for which a unit has registers, at the two waves for each SIMD that every tile
/// allows.
inline constexpr index_t amd_resident_threads = 512;

// These four are assumptions. A unit's cache delivers a dword to each of 16 lanes in a clock. A
// load takes half a microsecond, and a launch what it takes on the H100. A tile's first loads and
// its stores take a step each.
inline constexpr double amd_cache_bytes = 64, amd_load_latency = 0.5, amd_launch_time = 2.8;
inline constexpr double amd_epilogue_steps = 2;

} // namespace gemm_impl::tuning
} // namespace ck_tile
