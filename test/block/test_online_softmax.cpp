#include "ck_tile/block/online_softmax.hpp"
#include "ck_tile/block/positions.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <cmath>
#include <random>

namespace ck_tile::test {
namespace {

using OnlineSoftmax = DeviceTest;

/// Gives each row's LSE, the mean of its column numbers under the softmax, and its greatest weight.
struct WeighColumns {
    static constexpr index_t height = get_warp_size(), width = 16, steps = 6;
    using Spread = tile_layout<tile_dim<by::step<2>, by::warp<2>, by::lane<height / 4>>,
                               tile_dim<by::lane<4>, by::step<4>>>;
    using Scores = static_distributed_tensor<float, Spread>;

    CK_TILE_DEVICE void operator()(const float* all, float scale, float* out) const {
        online_softmax<Scores> softmax(scale);
        Scores sums{}, greatest{};
        for (index_t first = 0; first < steps * width; first += width) {
            Scores scores = load_tile(make_padded_window(all, {height, steps * width},
                                                         steps * width, {0, first}, Spread{}));
            softmax.weigh(scores);
            softmax.rescale(sums);
            tile_elementwise_inout([](float& most, float x) { most = max(most, x); }, greatest,
                                   scores);
            map_positions(scores, {0, first}, [](float x, index_t, index_t j) { return x * j; });
            tile_elementwise_inout([](float& sum, float x) { sum += x; }, sums, scores);
        }
        const auto totals = softmax.totals();
        map_rows(sums, multiplies{}, totals.factors);
        store_vector(totals.log_sum_exp(), out, 0, height);
        store_vector(reduce_tile<1>(sums, ReduceOp::Add{}), out + height, 0, height);
        store_vector(reduce_tile<1>(greatest, ReduceOp::Max{}), out + 2 * height, 0, height);
    }
};

/// score(row, column, noise) gets a seeded noise from 0 to 1.
template <typename Score>
void expect_softmax(float scale, Score score) {
    constexpr index_t height = WeighColumns::height;
    constexpr index_t length = WeighColumns::steps * WeighColumns::width;
    std::mt19937 random(1);
    std::vector<float> scores(std::size_t{height} * length);
    for (index_t i = 0; i < height * length; ++i) {
        scores[i] = score(i / length, i % length, static_cast<float>(random() % 64) / 64);
    }
    const DeviceVector<float> in(scores), out(std::size_t{3} * height, NAN);
    run_warps<WeighColumns>(2, in.data(), scale, out.data());
    const std::vector<float> found = out.read();
    for (index_t row = 0; row < height; ++row) {
        SCOPED_TRACE(row);
        const float* own = &scores[std::size_t{length} * row];
        const double top = *std::max_element(own, own + length);
        if (top == -HUGE_VAL) {
            EXPECT_EQ(found[row], -HUGE_VALF);
            EXPECT_EQ(found[height + row], 0);
            continue;
        }
        double sum = 0, moment = 0;
        for (index_t j = 0; j < length; ++j) {
            sum += std::exp(scale * (own[j] - top));
            moment += std::exp(scale * (own[j] - top)) * j;
        }
        EXPECT_NEAR(found[row], scale * top + std::log(sum), 1e-4 + 1e-6 * std::abs(scale * top));
        EXPECT_NEAR(found[height + row], moment / sum, 0.01);
        EXPECT_LE(found[2 * height + row], 257);
    }
}

TEST_F(OnlineSoftmax, RowsMayRiseOrFallAtAnyPace) {
    for (const float pace : {0.001F, 0.02F, 3.0F}) {
        for (const float start : {0.0F, -40.0F, 2000.0F}) {
            SCOPED_TRACE(testing::Message() << "pace " << pace << " from " << start);
            expect_softmax(0.5F, [=](index_t row, index_t column, float noise) {
                return start + pace * static_cast<float>((row % 16 - 4) * column) + noise;
            });
        }
    }
}

TEST_F(OnlineSoftmax, OneLaneMayHoldTheOnlyHighScore) {
    expect_softmax(1, [](index_t row, index_t column, float noise) {
        return row == 5 && column == 70 ? 500 : noise;
    });
}

TEST_F(OnlineSoftmax, HiddenAndHugeScores) {
    for (const float level : {0.0F, 1e9F, -1e9F, -3e38F}) {
        SCOPED_TRACE(level);
        expect_softmax(1, [=](index_t row, index_t column, float noise) {
            return column < 4 * row || column >= 4 * row + 40 ? -HUGE_VALF : level + 200 * noise;
        });
    }
}

} // namespace
} // namespace ck_tile::test
