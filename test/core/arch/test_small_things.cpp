#include "ck_tile/core.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <cmath>
#include <random>

namespace ck_tile::test {
namespace {

using SmallThings = DeviceTest;

struct Approximate {
    static constexpr index_t kBlockSize = 256;
    CK_TILE_DEVICE void operator()(index_t, const float* in, float* out) const {
        const index_t i = get_thread_id();
        prefetch_global(in + i);
        scheduling_barrier();
        float x = *pin_address(in + i);
        pin_loaded(x);
        out[4 * i] = fast_exp2(x);
        out[4 * i + 1] = fast_rcp(x);
        out[4 * i + 2] = fast_rsqrt(x * x);
        out[4 * i + 3] = fast_tanh(x);
    }
};

TEST_F(SmallThings, FastFunctionsKeepTheirErrorBounds) {
    std::mt19937 random(1);
    std::vector<float> xs(256);
    for (float& x : xs) {
        x = std::uniform_real_distribution<float>(-8, 8)(random);
    }
    xs[0] = -INFINITY;
    xs[1] = 100;
    DeviceVector<float> in(xs), out(std::vector<float>(1024));
    launch_tiles<Approximate>(nullptr, 1, in.data(), out.data());
    const std::vector<float> got = out.read();
    for (std::size_t i = 0; i < xs.size(); ++i) {
        const double x = xs[i], exact[] = {std::exp2(x), 1 / x, 1 / std::sqrt(1.0 * xs[i] * xs[i])};
        for (std::size_t f = 0; f < 3; ++f) {
            EXPECT_NEAR(got[4 * i + f], exact[f], std::abs(exact[f]) * 0x1.4p-22) << f << ' ' << x;
        }
        EXPECT_NEAR(got[4 * i + 3], std::tanh(x), 0x1p-10) << x;
    }
}

/// Each block reads the next one's number from that block's dynamic LDS.
struct PassAround {
    static constexpr index_t kBlockSize = 128;
    struct alignas(1024) Lds {
        int padding[12500]; // With the rest, more than the 48 KiB that can be static on NVIDIA.
        int number;
    };
    CK_TILE_DEVICE void operator()(index_t tile, int* out) const {
        __shared__ int shifts_the_dynamic_lds[3];
        Lds& lds = dynamic_lds<Lds>();
        if (get_thread_id() == 0) {
            lds.number = tile;
            shifts_the_dynamic_lds[tile % 3] = get_cluster_size();
        }
        cluster_sync();
        if (get_thread_id() == kBlockSize - 1) {
            out[3 * tile] =
                cluster_load(&lds.number, (get_cluster_rank() + 1) % get_cluster_size());
            out[3 * tile + 1] = shifts_the_dynamic_lds[tile % 3];
            const volatile auto address = reinterpret_cast<std::uintptr_t>(&lds);
            out[3 * tile + 2] = static_cast<int>(address % alignof(Lds));
        }
        cluster_sync_relaxed();
    }
};

TEST_F(SmallThings, BlocksOfAClusterReadEachOthersAlignedLds) {
    constexpr std::size_t bytes = dynamic_lds_bytes<PassAround::Lds>;
    const index_t cluster = min(max_cluster_size<PassAround, int*>(bytes), 2);
    DeviceVector<int> out(std::vector<int>(12, -1));
    launch_tiles<PassAround>(nullptr, {4, 0, bytes, cluster}, out.data());
    const std::vector<int> got = out.read();
    for (std::size_t tile = 0; tile < 4; ++tile) {
        EXPECT_EQ(got[3 * tile], static_cast<int>(tile) ^ (cluster - 1));
        EXPECT_EQ(got[3 * tile + 1], cluster);
        EXPECT_EQ(got[3 * tile + 2], 0);
    }
}

/// The first warpgroup hands 128 values to the second.
template <bool Named>
struct HandOver {
    static constexpr index_t kBlockSize = 256;
    CK_TILE_DEVICE void operator()(index_t, int* out) const {
        __shared__ int values[128];
        const index_t thread = get_thread_id();
        if (thread < 128) {
            values[thread] = thread;
            sync_warp();
            out[thread] = values[thread ^ 1];
            if constexpr (Named) {
                named_barrier_arrive<kBlockSize * Named>(3);
            }
        }
        if constexpr (!Named) {
            block_sync_lds();
        }
        if (thread >= 128) {
            if constexpr (Named) {
                named_barrier_sync<kBlockSize * Named>(3);
            }
            out[thread] = values[255 - thread];
        }
    }
};

TEST_F(SmallThings, WarpAndNamedBarriersOrderLds) {
    DeviceVector<int> out(std::vector<int>(256, -1));
    launch_tiles<HandOver<target::has_named_barriers>>(nullptr, 1, out.data());
    const std::vector<int> got = out.read();
    for (int i = 0; i < 256; ++i) {
        EXPECT_EQ(got[i], i < 128 ? i ^ 1 : 255 - i);
    }
}

/// Rounds a 5 x 13 matrix, whose rows are 15 apart, through a window that overhangs every edge.
struct Truncate {
    static constexpr index_t kBlockSize = get_warp_size();
    using Layout =
        tile_layout<tile_dim<by::lane<kBlockSize / 4>>, tile_dim<by::lane<4>, by::step<4>>>;
    CK_TILE_DEVICE void operator()(index_t, const float* in, bf16_t* out) const {
        const auto tile = load_tile(make_padded_window(in, {5, 13}, 15, {-1, -1}, Layout{}));
        store_tile(make_padded_window(out, {6, 14}, long_index_t{15}, {-1, -1}, Layout{}),
                   cast_tile<bf16_t, bf16_rounding_mode::truncate>(tile));
    }
};

TEST_F(SmallThings, PaddedWindowsReadZeroAndCastTruncates) {
    DeviceVector<float> in(std::vector<float>(73, 1.0F + 0x1.8p-8F)); // Nearest would be 1 + 2^-7.
    DeviceVector<bf16_t> out(std::vector<bf16_t>(105, bf16_t(9.0F)));
    launch_tiles<Truncate>(nullptr, 1, in.data(), out.data());
    const std::vector<bf16_t> got = out.read();
    for (int i = 0; i < 105; ++i) {
        const int row = i / 15, column = i % 15;
        const float expected = row < 5 && column < 13 ? 1.0F : row < 6 && column < 14 ? 0.0F : 9.0F;
        EXPECT_EQ(type_convert<float>(got[i]), expected) << i;
    }
}

} // namespace
} // namespace ck_tile::test
