// The forward pass on scores at the edges of their range, with a functor, and with dropout.
#include "forward_check.hpp"

namespace ck_tile::test {
namespace {

using ScoreProblem = fmha::Problem<bf16_t>;
constexpr float no_score = -HUGE_VALF;

/// Makes the product of every query with key j be 256 * of_key(j).
void set_products(ScoreProblem& problem, const std::function<float(index_t)>& of_key) {
    const index_t size = problem.options.head_size;
    for (index_t i = 0; i < std::ssize(problem.q.host); ++i) {
        problem.q.host[i] = i % size == 0 ? 256.0F : 0.0F;
    }
    for (index_t key = 0; key < problem.options.keys; ++key) {
        problem.k.host[std::size_t{1} * key * size] = of_key(key);
    }
}

TEST_F(AttentionForward, AQueryThatSeesNoKeyGivesZero) {
    fmha::Options options = narrow_options(1, 5, 2);
    options.mask = attention_mask::causal();
    ScoreProblem problem(options);
    expect_rounding_only(problem);
    for (index_t i = 0; i < 4 * 8; ++i) {
        const float first_value = problem.v.host[i % 8];
        EXPECT_EQ(float{problem.o.host[i]}, i < 3 * 8 ? 0 : first_value);
        EXPECT_EQ(problem.lse.host[i / 8] == no_score, i < 3 * 8);
    }
}

TEST_F(AttentionForward, TheHighestOfVeryLowScoresWins) {
    for (const index_t winner : {0, 150, 299}) {
        ScoreProblem problem(narrow_options(1, 3, 300));
        set_products(problem, [=](index_t key) { return key == winner ? -220.0F : -240.0F; });
        expect_rounding_only(problem);
        for (index_t i = 0; i < 3 * 8; ++i) {
            EXPECT_EQ(float{problem.o.host[i]}, float{problem.v.host[winner * 8 + i % 8]});
        }
    }
}

TEST_F(AttentionForward, ScoresMayRiseOrFallFromStepToStep) {
    // For each 128 keys, the slopes move a score by about 1, 6 and 180.
    for (const float slope : {0x1p-14F, 0x1p-11F, 0x1p-6F, -0x1p-6F}) {
        SCOPED_TRACE(slope);
        ScoreProblem problem(narrow_options(1, 3, 600));
        set_products(problem, [=](index_t key) { return slope * static_cast<float>(key - 200); });
        expect_rounding_only(problem);
    }
}

TEST_F(AttentionForward, AnyFiniteScale) {
    for (const float scale : {0.0F, 0x1p-140F, 0x1p-59F, 0x1p10F, 0x1p59F, 0x1p100F, -0x1p100F}) {
        SCOPED_TRACE(scale);
        fmha::Options options = narrow_options(1, 40, 200);
        options.scale = scale;
        options.mask.right = 0;
        ScoreProblem problem(options);
        // Integers have exact products, so the reference finds the same ties.
        for (auto* tensor : {&problem.q.host, &problem.k.host}) {
            for (bf16_t& x : *tensor) {
                x = std::round(float{x});
            }
        }
        expect_rounding_only(problem);
    }
}

TEST_F(AttentionForward, ABiasOfTheLowestValueHidesAKeyUnlessAllHaveIt) {
    fmha::Options options = narrow_options(1, 6, 300);
    options.has_bias = true;
    ScoreProblem problem(options);
    for (index_t i = 0; i < 6 * 300; ++i) {
        const index_t query = i / 300, key = i % 300;
        if (query % 3 == 0 || (query % 3 == 1) == (key < 200)) {
            problem.bias.host[i] = query < 3 ? numeric<bf16_t>::lowest() : bf16_t{no_score};
        }
    }
    expect_rounding_only(problem);
    EXPECT_EQ(problem.lse.host[0], float{numeric<bf16_t>::lowest()});
    EXPECT_EQ(problem.lse.host[3], no_score);
}

TEST_F(AttentionForward, SinksFarFromTheScores) {
    fmha::Options options = narrow_options(1, 5, 2);
    options.heads = 4;
    options.mask = attention_mask::causal();
    options.has_sinks = true;
    ScoreProblem problem(options);
    problem.sinks.host = {no_score, -1e30F, 1e30F, 0};
    expect_rounding_only(problem);
}

/// Shows each query the keys of its own document, and reports a position that does not exist.
struct WithinDocuments {
    index_t queries, keys;
    int* is_outside;

    CK_TILE_HOST_DEVICE float operator()(float score, attention_position at) const {
        if (min(at.batch, at.head, at.query, at.key) < 0 || max(at.batch, at.head) > 1 ||
            at.query >= queries || at.key >= keys) {
            *is_outside = 1;
        }
        return at.query / 50 == at.key / 90 ? score / static_cast<float>(1 + at.batch + 2 * at.head)
                                            : -numeric<float>::infinity();
    }
};

TEST_F(AttentionForward, AFunctorChangesAndHidesScores) {
    for (const index_t keys : {170, 0}) {
        const DeviceVector<int> is_outside(1, 0);
        fmha::Options options = narrow_options(2, 140, keys);
        options.heads = 2;
        options.has_bias = true;
        fmha::Problem<bf16_t, WithinDocuments> problem(options, {140, keys, is_outside.data()});
        expect_rounding_only(problem);
        EXPECT_EQ(is_outside.read()[0], 0);
    }
}

/// With equal scores and an identity matrix as V, O holds the weights.
std::vector<float> dropped_weights(attention_dropout dropout) {
    ScoreProblem problem({.heads = 2, .queries = 128, .keys = 64, .has_lse = true, .scale = 0});
    for (index_t i = 0; i < 64 * 64; ++i) {
        problem.v.host[i] = i / 64 == i % 64 ? 1.0F : 0.0F;
    }
    problem.upload();
    auto args = problem.args();
    args.dropout = dropout;
    attention_up_to<64>(args);
    problem.o.download();
    problem.lse.download();
    EXPECT_NEAR(problem.lse.host.back(), std::log(64), 1e-5);
    return {problem.o.host.begin(), problem.o.host.end()};
}

TEST_F(AttentionForward, DropoutZeroesSomeWeightsAndRaisesTheOthers) {
    const attention_dropout dropout{0.75F, 11, 22};
    const std::vector<float> weights = dropped_weights(dropout);
    for (index_t i = 0; i < 128 * 2 * 64; ++i) {
        ASSERT_EQ(weights[i], dropout.keeps({0, i / 64 % 2, i / 128, i % 64}) ? 4.0F / 64 : 0);
    }
    const DeviceVector<std::uint64_t> state(std::vector<std::uint64_t>{10, 20});
    EXPECT_EQ(dropped_weights({0.75F, 1, 2, state.data()}), weights);
    EXPECT_NE(dropped_weights({0.75F, 1, 2}), weights);
}

TEST(AttentionDropout, HasItsRateAndNeighboursAreIndependent) {
    constexpr index_t count = 1 << 16;
    for (const float rate : {0.0F, 0.01F, 0.5F, 0.9F}) {
        // The last number counts the weights that are dropped, and each of the others those that
        // are dropped together with a neighbour.
        index_t dropped[7] = {};
        for (index_t i = 0; i < count; ++i) {
            const auto drops = [&](index_t along) {
                const auto next = [&](index_t which) { return along == which ? 1 : 0; };
                return !attention_dropout{rate, 5U + next(0), 9U + next(1)}.keeps(
                    {next(2), next(3), i / 256 * 2 + next(4), i % 256 * 2 + next(5)});
            };
            for (index_t along = 0; along < 7; ++along) {
                dropped[along] += drops(6) && drops(along) ? 1 : 0;
            }
        }
        for (index_t along = 0; along < 7; ++along) {
            const double chance = along == 6 ? rate : rate * rate;
            EXPECT_NEAR(dropped[along], count * chance,
                        4 * std::sqrt(count * chance * (1 - chance)))
                << "rate " << rate << ", along " << along;
        }
    }
}

} // namespace
} // namespace ck_tile::test
