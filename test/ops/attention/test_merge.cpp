#include "ck_tile/ops/attention_decode.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <cmath>
#include <random>

namespace ck_tile::test {
namespace {

using MergeAttention = DeviceTest;

/// Dense parts, of which about a quarter of the rows are empty and hold NaN. Row 0 always is.
template <typename P>
struct RandomParts {
    static constexpr index_t batch = 2, heads = 3, queries = 5, rows = batch * heads * queries;
    index_t count, columns;
    std::vector<P> values;
    std::vector<float> lses;

    RandomParts(index_t parts, index_t width, std::uint32_t seed)
        : count(parts), columns(width), lses(std::size_t{rows} * count) {
        std::mt19937 random(seed);
        std::uniform_real_distribution<float> uniform(-3, 3);
        for (index_t i = 0; i < count * rows; ++i) {
            const bool is_empty = i % rows == 0 || random() % 4 == 0;
            // Some rows are far outside the range of a float's exp.
            lses[i / rows * rows + lse_of(i % rows)] =
                is_empty ? -numeric<float>::infinity()
                         : uniform(random) + static_cast<float>(i % 3 - 1) * 500;
            for (index_t j = 0; j < columns; ++j) {
                values.push_back(is_empty ? numeric<P>::quiet_NaN()
                                          : type_convert<P>(uniform(random)));
            }
        }
    }
    static index_t lse_of(index_t row) {
        return (row / (heads * queries) * heads + row % heads) * queries + row / heads % queries;
    }
    /// Adds a row's parts to its weighted sums, and returns the sum of their weights.
    double add(index_t row, std::vector<double>& sums) const {
        double total = 0;
        for (index_t part = 0; part < count; ++part) {
            const double weight = std::exp(double{lses[part * rows + lse_of(row)]});
            for (index_t j = 0; weight > 0 && j < columns; ++j) {
                sums[j] += weight * type_convert<float>(values[(part * rows + row) * columns + j]);
            }
            total += weight;
        }
        return total;
    }
};
using MergeShape = RandomParts<float>;

template <typename T>
merge_attention_args<T> merge_into(T* o, index_t columns, float* lse) {
    return {{o}, MergeShape::batch, MergeShape::heads, MergeShape::queries, columns, lse};
}

template <typename T, typename... Parts>
void expect_merged(const std::vector<T>& o, const std::vector<float>& lse, const Parts&... parts) {
    const auto columns = static_cast<index_t>(o.size()) / MergeShape::rows;
    for (index_t row = 0; row < MergeShape::rows; ++row) {
        std::vector<double> sums(columns);
        const double total = (parts.add(row, sums) + ...);
        const float got = lse[MergeShape::lse_of(row)];
        ASSERT_TRUE(got == std::log(total) || std::abs(got - std::log(total)) < 1e-4) << row;
        for (index_t j = 0; j < columns; ++j) {
            ASSERT_NEAR(type_convert<float>(o[row * columns + j]), total == 0 ? 0 : sums[j] / total,
                        sizeof(T) == 4 ? 1e-5 : 0x1p-6)
                << row << ", " << j;
        }
    }
}

TEST_F(MergeAttention, AnyNumberOfParts) {
    for (const index_t count : {0, 1, 2, 11, 25, 41, 170}) {
        const index_t columns = count % 2 == 0 ? 24 : 136;
        const RandomParts<float> parts(count, columns, count);
        const DeviceVector<float> values(parts.values), lses(parts.lses), lse(MergeShape::rows, 7);
        const DeviceVector<bf16_t> o(static_cast<std::size_t>(MergeShape::rows) * columns, 7);
        merge_attention(merge_into(o.data(), columns, lse.data()),
                        attention_parts<float>{{values.data()}, lses.data(), count});
        expect_merged(o.read(), lse.read(), parts);
    }
}

TEST_F(MergeAttention, ASecondPartJoinsARunningResultInPlace) {
    const RandomParts<float> running(1, 72, 1);
    const RandomParts<fp16_t> next(1, 72, 2);
    const DeviceVector<float> o(running.values), old_lse(running.lses), next_lse(next.lses),
        lse(next.lses);
    const DeviceVector<fp16_t> next_o(next.values);
    merge_attention(merge_into(o.data(), 72, lse.data()),
                    attention_parts<float>{{o.data()}, old_lse.data()},
                    attention_parts<fp16_t>{{next_o.data()}, next_lse.data()});
    expect_merged(o.read(), lse.read(), running, next);
}

TEST_F(MergeAttention, PartsMayInterleave) {
    const index_t rows = MergeShape::rows;
    const RandomParts<float> parts(2, 8, 3);
    std::vector<float> mixed(parts.values.size());
    for (index_t i = 0; i < 2 * rows * 8; ++i) {
        mixed[i / 8 % rows * 16 + i / 8 / rows * 8 + i % 8] = parts.values[i];
    }
    const DeviceVector<float> values(mixed), lses(parts.lses), lse(rows, 7);
    const DeviceVector<bf16_t> o(std::size_t{rows} * 8, 7);
    const attention_tensor<const float> first{values.data(), rows * 16 / 2, MergeShape::heads * 16,
                                              16};
    merge_attention(merge_into(o.data(), 8, lse.data()),
                    attention_parts<float>{first, lses.data(), 2, 8});
    expect_merged(o.read(), lse.read(), parts);
}

TEST_F(MergeAttention, BadArgumentsAreNamed) {
    const RandomParts<float> given(2, 8, 4);
    const DeviceVector<float> values(given.values), lses(given.lses);
    const DeviceVector<bf16_t> o(std::size_t{MergeShape::rows} * 8, 7);
    const auto expect_named = [](const std::string& words, const merge_attention_args<bf16_t>& args,
                                 const attention_parts<float>& parts) {
        try {
            merge_attention(args, parts);
            ADD_FAILURE() << "not refused: " << words;
        } catch (const std::invalid_argument& error) {
            EXPECT_TRUE(std::string(error.what()).starts_with("merge_attention: " + words))
                << error.what();
        }
    };
    const auto args = merge_into(o.data(), 8, nullptr);
    const attention_parts<float> parts{{values.data()}, lses.data(), 2};
    expect_named("v_head_size", merge_into(o.data(), 4, nullptr), parts);
    expect_named("lse overlaps parts.lse", merge_into(o.data(), 8, lses.data()), parts);
    expect_named("o overlaps parts.o",
                 merge_into(reinterpret_cast<bf16_t*>(values.data()), 8, nullptr), parts);
    expect_named("parts.lse is null", args, {parts.o});
    expect_named("parts.o must have a count", args, {parts.o, parts.lse, -1});
    expect_named("parts.o must have an o_stride", args, {parts.o, parts.lse, 2, 2});
    EXPECT_TRUE(o.read() == std::vector<bf16_t>(std::size_t{MergeShape::rows} * 8, 7));
}

} // namespace
} // namespace ck_tile::test
