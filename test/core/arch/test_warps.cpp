// Ids, barriers and cross-lane operations.
#include "ck_tile/core/arch/arch.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test {
namespace {

constexpr int lanes = get_warp_size();
static_assert(warpSize == CK_TILE_WARP_SIZE && lanes == warpSize);

/// Threads write `out[thread]`; where they do not, -1 remains.
template <typename Kernel, typename... Args>
void expect_threads(int warps, int (*expected)(int thread), Args... args) {
    const DeviceVector<int> out(warps * lanes, -1);
    run_warps<Kernel>(warps, out.data(), args...);
    EXPECT_EQ(out.read(), tabulate(warps * lanes, expected));
}

using Warps = DeviceTest;

struct Ids {
    CK_TILE_DEVICE void operator()(int* out) const {
        const bool agree = get_thread_local_1d_id() == get_thread_id() &&
                           get_block_1d_id() == get_block_id() &&
                           get_warp_id(bool_constant<false>{}) == get_warp_id() &&
                           get_block_size() == 2 * lanes + 5 && get_grid_size() == 3;
        out[get_thread_global_1d_id()] =
            agree ? 1000 * get_block_id() + 100 * get_warp_id() + get_lane_id() : -1;
    }
};

TEST_F(Warps, Ids) {
    constexpr int threads = 2 * lanes + 5;
    const DeviceVector<int> out(3 * threads, -1);
    launch_kernel(stream_config{}, make_kernel(Ids{}, 3, threads, 0, out.data()));
    EXPECT_EQ(out.read(), tabulate(3 * threads, [](int i) {
                  return i / threads * 1000 + i % threads / lanes * 100 + i % threads % lanes;
              }));
}

struct AnyLane {
    CK_TILE_DEVICE void operator()(int* out) const {
        // In warp 0 no lane has it, in warp 1 the last, and in warp 2 the first.
        const int thread = get_thread_id();
        out[thread] = warp_any(thread == 2 * lanes - 1 || thread == 2 * lanes) ? 1 : 0;
    }
};

TEST_F(Warps, Any) {
    expect_threads<AnyLane>(3, [](int thread) { return thread >= lanes ? 1 : 0; });
}

struct Coordinates {
    CK_TILE_DEVICE void operator()(int* out) const {
        const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        out[block * 120 + thread] = get_lane_id();
    }
};

TEST_F(Warps, LanesRunThroughAllThreeDimensions) {
    const DeviceVector<int> out(24 * 120, -1);
    launch_kernel(stream_config{},
                  make_kernel(Coordinates{}, dim3(2, 4, 3), dim3(4, 6, 5), 0, out.data()));
    EXPECT_EQ(out.read(), tabulate(24 * 120, [](int i) { return i % 120 % lanes; }));
}

/// The warps from `first` up to `last` pass values round a ring, and the others exit.
struct Ring {
    CK_TILE_DEVICE void operator()(int* out, int first, int last) const {
        __shared__ int lds[4 * lanes];
        if (first <= get_warp_id() && get_warp_id() <= last) {
            const int me = get_thread_id() - first * lanes, count = (last - first + 1) * lanes;
            int value = me;
            for (int round = 0; round < 2; ++round) {
                lds[me] = value;
                block_sync_lds();
                value = lds[(me + lanes + 1) % count];
                s_waitcnt_barrier<0, 0, 0>();
            }
            out[get_thread_id()] = value;
        }
    }
};

TEST_F(Warps, BarriersJoinTheBlock) {
    expect_threads<Ring>(4, [](int t) { return (t + 2 * lanes + 2) % (4 * lanes); }, 0, 3);
}

TEST_F(Warps, BarriersDoNotWaitForExitedWarps) {
    expect_threads<Ring>(
        4, [](int t) { return t < lanes || t >= 3 * lanes ? -1 : (t - lanes + 2) % (2 * lanes); },
        1, 2);
    expect_threads<Ring>(2, [](int t) { return t < lanes ? (t + 2) % lanes : -1; }, 0, 0);
    expect_threads<Ring>(2, [](int t) { return t < lanes ? -1 : (t + 2) % lanes; }, 1, 1);
}

constexpr int in_warp_of(int thread, int lane) { return thread / lanes * lanes + lane % lanes; }

struct Shuffles {
    CK_TILE_DEVICE void operator()(int* out, int form) const {
        const int me = get_thread_id();
        if (form == 0) {
            out[me] = warp_shuffle_down(me, 5);
        } else if (form == 1) {
            out[me] = warp_shuffle_up(me, 5);
        } else {
            const long_index_t wide = warp_shuffle(me * 0x100000001, 3 * get_lane_id() + 1);
            const std::uint8_t narrow = warp_shuffle(static_cast<std::uint8_t>(me), 2);
            out[me] = static_cast<int>((wide >> 32) + (wide & 0xFFFF)) + 1000 * narrow;
        }
    }
};

TEST_F(Warps, ShufflesWrap) {
    expect_threads<Shuffles>(2, [](int t) { return in_warp_of(t, t + 5); }, 0);
    expect_threads<Shuffles>(2, [](int t) { return in_warp_of(t, t + lanes - 5); }, 1);
    expect_threads<Shuffles>(
        2, [](int t) { return 2 * in_warp_of(t, 3 * t + 1) + 1000 * in_warp_of(t, 2); }, 2);
}

struct FirstLane {
    CK_TILE_DEVICE void operator()(int* out) const {
        const index_t first = __builtin_amdgcn_readfirstlane(threadIdx.x);
        out[get_thread_id()] = first + __builtin_amdgcn_readfirstlane(7) +
                               static_cast<int>(amd_wave_read_first_lane(0.5 * threadIdx.x));
    }
};

TEST_F(Warps, ReadFirstLane) {
    expect_threads<FirstLane>(3, [](int t) { return 7 + in_warp_of(t, 0) * 3 / 2; });
}

// A pair of NVIDIA's warps needs all 64 lanes at each cross-lane operation.
#if !(CK_TILE_BACKEND_NVIDIA && CK_TILE_WARP_SIZE == 64)
struct FirstActiveLane {
    CK_TILE_DEVICE void operator()(int* out) const {
        if (get_lane_id() >= 3 && get_lane_id() % 2 == 1) {
            out[get_thread_id()] = __builtin_amdgcn_readfirstlane(get_thread_id());
        }
    }
};

TEST_F(Warps, ReadFirstLaneTakesTheFirstActiveOne) {
    expect_threads<FirstActiveLane>(
        2, [](int t) { return t % lanes >= 3 && t % 2 == 1 ? in_warp_of(t, 3) : -1; });
}
#endif

// Only AMD's lanes are sure to join again after a branch.
#if !CK_TILE_BACKEND_NVIDIA
struct Branches {
    CK_TILE_DEVICE void operator()(int* out) const {
        int value = get_lane_id();
        if (value >= 8) {
            value = __builtin_amdgcn_readfirstlane(value);
        }
        out[get_thread_id()] = warp_shuffle_down(value, 4);
    }
};

TEST_F(Warps, LanesJoinAfterABranch) {
    expect_threads<Branches>(1, [](int t) { return min((t + 4) % lanes, 8); });
}
#endif

} // namespace
} // namespace ck_tile::test
