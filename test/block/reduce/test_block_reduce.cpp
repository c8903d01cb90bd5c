#include "block/reduce/row_kernel.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace ck_tile::test {
namespace {

using BlockReduce = DeviceTest;
using by::lane, by::step, by::warp;
constexpr index_t W = get_warp_size();

/// Every thread's results against the rows of `x`, which also has the rows that spare threads hold.
template <typename Layout>
void expect_rows(index_t threads, const std::vector<float>& x) {
    using Kernel = ReduceRows<Layout>;
    const DeviceVector<float> in(x);
    const DeviceVector<float> out(std::size_t{3} * threads * Kernel::results, -1);
    launch_kernel(stream_config{}, make_kernel(Kernel{}, 1, threads, 0, in.data(), out.data()));
    const std::vector<float> got = out.read();
    for (std::size_t i = 0; i < got.size(); i += 3) {
        ASSERT_GE(got[i], 0);
        const float* const row = &x.at(static_cast<std::size_t>(got[i]) * Kernel::columns);
        const float sum = std::accumulate(row, row + Kernel::columns, 0.0F);
        const float most = *std::max_element(row, row + Kernel::columns);
        ASSERT_TRUE(std::isnan(sum) ? std::isnan(got[i + 1]) && std::isnan(got[i + 2])
                                    : got[i + 1] == sum && got[i + 2] == most)
            << "thread " << i / 3 / Kernel::results << ", row " << got[i] << ": " << got[i + 1]
            << " and " << got[i + 2] << ", not " << sum << " and " << most;
    }
}

/// Negative whole numbers, whose sums are exact; then the same with a NaN here and there.
template <typename Layout>
void expect_random_rows(index_t warps) {
    std::mt19937 random(warps);
    std::vector<float> x(8192);
    for (float& value : x) {
        value = -1 - static_cast<float>(random() % 4000);
    }
    expect_rows<Layout>(warps * W, x);
    constexpr index_t columns = ReduceRows<Layout>::columns;
    for (std::size_t row = 0; row + columns <= x.size(); row += 2 * columns) {
        x[row + random() % columns] = NAN;
    }
    expect_rows<Layout>(warps * W, x);
}

// Lanes and warps both hold several rows, and the columns' factors lie on both sides of the rows'.
using Interleaved = tile_distribution<tile_distribution_encoding<
    sequence<>, tuple<sequence<2, 2, 2, 2>, sequence<2, 3, 2, W / 4, 2>>,
    tuple<sequence<2, 1>, sequence<2, 1, 2>>, tuple<sequence<1, 1>, sequence<2, 2, 3>>,
    sequence<1, 2, 1, 2>, sequence<3, 4, 0, 0>>>;
using Replicated =
    tile_layout<tile_replicas<warp<2>, lane<2>>, tile_dim<lane<2>>, tile_dim<warp<2>, lane<W / 4>>>;
using OddLanes = tile_distribution<tile_distribution_encoding<
    sequence<>, tuple<sequence<3>, sequence<2, 5, 2>>, tuple<sequence<2>, sequence<2, 1, 2>>,
    tuple<sequence<0>, sequence<1, 0, 2>>, sequence<>, sequence<>>>;
// Neighbouring lanes hold different rows, so a butterfly starts in its middle.
using RowsInQuads = tile_distribution<tile_distribution_encoding<
    sequence<>, tuple<sequence<4>, sequence<1, W / 4>>, tuple<sequence<2>, sequence<2, 1>>,
    tuple<sequence<0>, sequence<1, 0>>, sequence<>, sequence<>>>;
using FewLanes = tile_layout<tile_dim<step<2>, lane<3>>, tile_dim<warp<2>, lane<4>>>;
using FortyEight = tile_layout<tile_dim<step<1>>, tile_dim<warp<64 / W>, lane<48 * W / 64>>>;

static_assert(ReduceRows<FortyEight>::lds_bytes == 64 / W * sizeof(float));
static_assert(ReduceRows<Interleaved>::lds_bytes == sizeof(float) * 6 * 4 * 2);
static_assert(
    std::is_same_v<ReduceRows<FewLanes>::Y::StaticTileDistribution,
                   tile_distribution<decltype(detail::make_reduce_tile_distribution_encoding(
                       FewLanes::DstrEncode{}, sequence<1>{}))>>);

TEST_F(BlockReduce, InterleavedFactors) { expect_random_rows<Interleaved>(6); }
TEST_F(BlockReduce, NeighboursHoldOtherRows) { expect_random_rows<RowsInQuads>(1); }
TEST_F(BlockReduce, CountsReplicasOfTheInputOnce) {
    expect_random_rows<Replicated>(4);
    expect_random_rows<Replicated>(6);
}
TEST_F(BlockReduce, LaneFactorsThatAreNotPowersOfTwo) { expect_random_rows<OddLanes>(2); }
TEST_F(BlockReduce, SpareLanesHoldTheNextRows) { expect_random_rows<FewLanes>(2); }

TEST_F(BlockReduce, OneTo48Over48Threads) {
    std::vector<float> x(128);
    std::iota(x.begin(), x.end(), 1.0F);
    expect_rows<FortyEight>(64, x);
    if (W == 64) {
        expect_rows<FortyEight>(48, x);
    }
}

TEST_F(BlockReduce, RefusesABlockWithOtherWarps) {
    if (!is_emulated()) {
        GTEST_SKIP() << "a GPU traps";
    }
    EXPECT_THROW(expect_random_rows<Interleaved>(5), std::length_error);
}

/// The tile that remembers its copies is still a tile: it can be cast and stored.
struct StoreSums {
    CK_TILE_DEVICE void operator()(int* out) const {
        auto x = make_static_distributed_tensor<float>(Replicated{});
        set_tile(x, 3);
        auto y = block_tile_reduce<float>(x, sequence<1>{}, ReduceOp::Add{}, 0);
        block_tile_reduce_sync(y, ReduceOp::Add{});
        const auto view =
            make_naive_tensor_view_packed<address_space_enum::global>(out, y.get_lengths());
        store_tile(make_tile_window(view, y.get_lengths(), {0}, y.get_tile_distribution()),
                   cast_tile<int>(y));
    }
};

TEST_F(BlockReduce, StoresTheResultOfAReplicatedInput) {
    const DeviceVector<int> out(3, -1);
    run_warps<StoreSums>(4, out.data());
    EXPECT_EQ(out.read(), (std::vector{3 * W / 4, 3 * W / 4, -1}));
}

struct moments {
    float count, sum;
};
struct add_moments {
    CK_TILE_DEVICE moments operator()(moments acc, fp16_t x) const {
        return {acc.count + 1, acc.sum + type_convert<float>(x)};
    }
    CK_TILE_HOST_DEVICE moments combine(moments a, moments b) const {
        return {a.count + b.count, a.sum + b.sum};
    }
};

/// Two warps reduce a 2 x 4W tile whose element (i, j) is j + i, and write six values a thread.
struct Stages {
    CK_TILE_DEVICE void operator()(float* out) const {
        using Layout = tile_layout<tile_dim<step<2>>, tile_dim<warp<2>, lane<W>, step<2>>>;
        using Problem = BlockReduce2dProblem<fp16_t, float, void>;
        auto x = make_static_distributed_tensor<fp16_t>(Layout{});
        sweep_tile(x, [&](auto index) {
            const auto at = get_x_indices_from_distributed_indices(Layout{}, index);
            x(index) = type_convert<fp16_t>(at[0] + at[1]);
        });
        const auto add = [](auto a, auto b) { return a + b; };
        out += get_thread_id() * 6;

        auto y = block_tile_reduce<float>(x, sequence<1>{}, add, type_convert<fp16_t>(100));
        block_tile_reduce(y, x, sequence<1>{}, add);
        out[0] = y.get_thread_buffer()[1];
        block_tile_reduce_sync(y, add, bool_constant<false>{});
        out[1] = get_lane_id() == 0 ? y.get_thread_buffer()[1] : 0;

        const auto ordered = [](float acc, float a, float b) { return acc + 2 * a - b; };
        out[2] = BlockReduce2d<Problem>{}(x, 5, ordered, sequence<1, 2>{}).get_thread_buffer()[1];
        out[3] = block_tile_reduce<float>(x, sequence<0>{}, add, 0).get_thread_buffer()[1];

        auto squares = block_tile_reduce<float>(x, sequence<1>{}, ReduceOp::SquareAdd{}, 0);
        block_tile_reduce_sync(squares, ReduceOp::SquareAdd{});
        out[4] = squares.get_thread_buffer()[0];

        alignas(8) __shared__ char lds[32];
        auto both = block_tile_reduce<moments>(x, sequence<1>{}, add_moments{}, moments{});
        block_tile_reduce_sync(both, add_moments{});
        BlockReduce2dCrossWarpSync<Problem>{}(both, lds, add_moments{});
        out[5] = both.get_thread_buffer()[0].sum / both.get_thread_buffer()[0].count;
    }
};

TEST_F(BlockReduce, EachStageAndFunction) {
    const DeviceVector<float> out(std::size_t{12} * W, -1);
    run_warps<Stages>(2, out.data());
    std::vector<float> expected;
    for (int t = 0; t < 2 * W; ++t) {
        int in_warp = 0, squares = 0;
        for (int j = t / W * 2 * W; j < (t / W + 1) * 2 * W; ++j) {
            in_warp += 50 + 2 * (j + 1);
            squares += j * j;
        }
        for (const int value :
             {106 + 8 * t, t % W == 0 ? in_warp : 0, 5 + 2 * t, 4 * t + 3, squares}) {
            expected.push_back(static_cast<float>(value));
        }
        expected.push_back(2 * W - 0.5F);
    }
    EXPECT_EQ(out.read(), expected);
}

} // namespace
} // namespace ck_tile::test
