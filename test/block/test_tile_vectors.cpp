#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <cmath>
#include <random>

namespace ck_tile::test {
namespace {

using TileVectors = DeviceTest;

constexpr index_t M = 128, N = 64;
/// The accumulator of a block GEMM. With two warps across, both rows and columns span warps.
template <index_t Across>
using Sums = typename DefaultBlockGemm<fp16_t, M, N, 2 * Across * get_warp_size(), Across>::CTile;

template <typename T>
CK_TILE_DEVICE auto matrix_window(T* data, index_t width, index_t column) {
    const auto view =
        make_naive_tensor_view_packed<address_space_enum::global>(data, make_tuple(M, width));
    return make_tile_window(view, tuple<number<M>, number<N>>{}, {0, column});
}
template <typename Tile>
CK_TILE_DEVICE Tile load_matrix(const float* data, index_t width, index_t column) {
    return load_tile(
        make_tile_window(matrix_window(data, width, column), Tile::get_tile_distribution()));
}

/// Whole numbers from -50 to 49, whose sums are exact.
std::vector<float> random_numbers(index_t count) {
    std::mt19937 random(count);
    std::vector<float> values(count);
    for (float& value : values) {
        value = static_cast<float>(random() % 100) - 50;
    }
    return values;
}

/// Writes the rows' sums of squares, the columns' maxima and minima, and the sum of all.
template <index_t Across>
struct ReduceEachWay {
    static constexpr index_t kBlockSize = 2 * Across * get_warp_size();
    CK_TILE_DEVICE void operator()(const float* x, float* out) const {
        const auto tile = cast_tile<fp16_t>(load_matrix<Sums<Across>>(x, N, 0));
        store_vector(reduce_tile<1>(tile, ReduceOp::SquareAdd{}), out, 0, M);
        store_vector(reduce_tile<0>(tile, ReduceOp::FastMax{}), out + M, 0, N);
        const auto least = [](float a, float b) { return a < b ? a : b; };
        store_vector(reduce_tile<0>(tile, least, 99.0F), out + M + N, 0, N);
        const auto total = reduce_tile<0>(reduce_tile<1>(tile, ReduceOp::Add{}), ReduceOp::Add{});
        out[M + 2 * N + get_thread_id()] = total.get_thread_buffer()[0];
    }
};

template <index_t Across>
void expect_reductions() {
    constexpr index_t threads = 2 * Across * get_warp_size();
    const std::vector<float> x = random_numbers(M * N);
    std::vector<float> expected(M + 2 * N, 0);
    std::fill_n(expected.begin() + M, N, -99);
    std::fill_n(expected.begin() + M + N, N, 99);
    float total = 0;
    for (index_t i = 0; i < M * N; ++i) {
        expected[i / N] += x[i] * x[i];
        expected[M + i % N] = max(expected[M + i % N], x[i]);
        expected[M + N + i % N] = min(expected[M + N + i % N], x[i]);
        total += x[i];
    }
    expected.resize(M + 2 * N + threads, total);
    const DeviceVector<float> in(x), out(expected.size(), -1);
    run_warps<ReduceEachWay<Across>>(2 * Across, in.data(), out.data());
    EXPECT_EQ(out.read(), expected);
}

TEST_F(TileVectors, ReducesAnAccumulatorAlongEitherDimension) {
    expect_reductions<1>();
    expect_reductions<2>();
}

/// Each block of a cluster has N columns of the matrix, and writes the sums of the whole rows.
struct SumOverCluster {
    static constexpr index_t kBlockSize = 4 * get_warp_size();
    CK_TILE_DEVICE void operator()(index_t block, const float* x, float* out, index_t width) const {
        const auto tile = load_matrix<Sums<2>>(x, width, block * N);
        store_vector(reduce_tile<1>(tile, ReduceOp::Add{}, across_cluster{}), out + block * M, 0,
                     M);
    }
};

TEST_F(TileVectors, ReducesAcrossACluster) {
    const index_t most = max_cluster_size<SumOverCluster, const float*, float*, index_t>();
    for (index_t blocks = 1; blocks <= most; ++blocks) {
        const index_t width = blocks * N;
        const std::vector<float> x = random_numbers(M * width);
        std::vector<float> expected(std::size_t{M} * blocks, 0);
        for (index_t i = 0; i < blocks * M * width; ++i) {
            expected[i / width] += x[i % (M * width)];
        }
        const DeviceVector<float> in(x), out(expected.size(), -1);
        launch_tiles<SumOverCluster>(nullptr, {blocks, SumOverCluster::kBlockSize, 0, blocks},
                                     static_cast<const float*>(in.data()), out.data(), width);
        EXPECT_EQ(out.read(), expected) << blocks;
    }
}

/// Adds a bias to the columns and scales the rows, both from `first` on of an array of `length`.
struct AddAndScale {
    CK_TILE_DEVICE void operator()(float* x, const fp16_t* values, fp16_t* copy, index_t first,
                                   index_t length) const {
        auto tile = load_matrix<Sums<2>>(x, N, 0);
        const auto bias = load_per_column(tile, values, first, length);
        map_columns(tile, plus{}, cast_tile<float>(bias));
        map_rows(
            tile, [](float sum, float scale, int more) { return sum * scale + more; },
            load_per_row(tile, values, first, length), make_per_row(tile, 3));
        store_tile(matrix_window(x, N, 0), tile);
        store_vector(bias, copy, first, length);
    }
};

TEST_F(TileVectors, LoadAndStoreAnyPartOfAnArray) {
    std::mt19937 random(1);
    const std::vector<float> x = random_numbers(M * N), numbers = random_numbers(4 * N);
    const DeviceVector<fp16_t> values(std::vector<fp16_t>(numbers.begin(), numbers.end()));
    for (int round = 0; round < 24; ++round) {
        const bool is_whole = round < 2;
        const index_t skew = is_whole ? 0 : static_cast<index_t>(random() % 3);
        const index_t first = is_whole ? round * N : static_cast<index_t>(random() % 200) - 80;
        const index_t length = is_whole ? 2 * N : static_cast<index_t>(random() % 150);
        const auto exists = [&](index_t i) { return 0 <= first + i && first + i < length; };
        const auto value = [&](index_t i) { return exists(i) ? numbers[skew + first + i] : 0; };

        const DeviceVector<float> tile(x);
        const DeviceVector<fp16_t> copy(numbers.size(), 77);
        run_warps<AddAndScale>(4, tile.data(), static_cast<const fp16_t*>(values.data() + skew),
                               copy.data() + skew, first, length);
        const std::vector<float> found = tile.read();
        for (index_t i = 0; i < M * N; ++i) {
            ASSERT_EQ(found[i], (x[i] + value(i % N)) * value(i / N) + 3) << round << ", " << i;
        }
        const std::vector<fp16_t> copied = copy.read();
        for (index_t i = 0; i < 4 * N; ++i) {
            const index_t column = i - skew - first;
            const bool is_stored = 0 <= column && column < N && exists(column);
            ASSERT_EQ(type_convert<float>(copied[i]), is_stored ? numbers[i] : 77) << round;
        }
    }
}

/// An online softmax in base 2 over three tiles of scores. The output is narrower than the scores,
/// and in place of a second GEMM it takes in the weights' sums, so that all of it ends as 1.
struct SoftmaxByHand {
    static constexpr index_t kBlockSize = 2 * get_warp_size();
    CK_TILE_DEVICE void operator()(const float* x, float* log_sums, float* ones) const {
        typename DefaultBlockGemm<fp16_t, M, 32, 2 * get_warp_size(), 1>::CTile output{};
        auto peaks = make_per_row(output, numeric<float>::lowest());
        auto sums = make_per_row(Sums<1>{}, 0.0F);
        for (index_t column = 0; column < 3 * N; column += N) {
            auto scores = load_matrix<Sums<1>>(x, 3 * N, column);
            const auto raised =
                tile_elementwise_in(maximize{}, peaks, reduce_tile<1>(scores, ReduceOp::FastMax{}));
            const auto shrink = tile_elementwise_in(
                [](float old, float now) { return fast_exp2(old - now); }, peaks, raised);
            peaks = raised;
            map_rows(
                scores, [](float score, float peak) { return fast_exp2(score - peak); }, peaks);
            map_rows(
                output, [](float o, float by, float more) { return o * by + more; }, shrink,
                reduce_tile<1>(scores, ReduceOp::Add{}));
            tile_elementwise_inout([](float& sum, float by) { sum *= by; }, sums, shrink);
            block_tile_reduce(sums, scores, sequence<1>{}, ReduceOp::Add{});
        }
        join_partials(sums, ReduceOp::Add{});
        map_rows(output, [](float o, float sum) { return o / sum; }, sums);
        store_vector(reduce_tile<1>(output, ReduceOp::Max{}), ones, 0, M);
        const auto log_sum = [](float peak, float sum) { return peak + log(sum) * 1.44269504F; };
        store_vector(tile_elementwise_in(log_sum, peaks, sums), log_sums, 0, M);
    }
};

TEST_F(TileVectors, OnlineSoftmax) {
    const std::vector<float> x = random_numbers(M * 3 * N);
    const DeviceVector<float> in(x), log_sums(M, 0), ones(M, 0);
    run_warps<SoftmaxByHand>(2, static_cast<const float*>(in.data()), log_sums.data(), ones.data());
    for (index_t row = 0; row < M; ++row) {
        double sum = 0;
        for (index_t j = 0; j < 3 * N; ++j) {
            sum += std::exp2(double{x[row * 3 * N + j]});
        }
        ASSERT_NEAR(log_sums.read()[row], std::log2(sum), 1e-4) << row;
        ASSERT_NEAR(ones.read()[row], 1, 1e-5) << row;
    }
}

} // namespace
} // namespace ck_tile::test
