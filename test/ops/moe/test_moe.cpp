// The routing of a mixture of experts. test/docs runs a whole layer.
#include "ops/moe/moe_check.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {
namespace {

using Moe = DeviceTest;

TEST_F(Moe, ChoosesTheBestExperts) {
    int turn = 0;
    for (const RowsCase& x : std::vector<RowsCase>{
             {{1, 1}}, {{70, 8}}, {{33, 60}, 1}, {{300, 128}}, {{5, 257}, 3}, {{3, 4096}, 8}}) {
        for (const long_index_t k : {1, 8}) {
            check_routing(x, random_rows<bf16_t>(x.shape.m, x.shape.n, turn), min(k, x.shape.n),
                          turn);
            ++turn;
        }
        ++turn;
    }
}

TEST_F(Moe, TiesAndNanChooseDistinctExpertsFromTheLowest) {
    const bf16_t nan = numeric<bf16_t>::quiet_NaN(), low = -numeric<bf16_t>::infinity(), one{1};
    HostTensor<bf16_t> logits({4, 4});
    logits.mData = {nan, nan, nan, nan, low, one, low, one, low, low, low, low, one, nan, one, one};
    EXPECT_EQ(check_routing({{4, 4}}, logits, 3, 6),
              std::vector({0, 1, 2, 1, 3, 0, 0, 1, 2, 0, 1, 2}));
    EXPECT_EQ(check_routing({{4, 4}}, logits, 3, 3),
              std::vector({0, 1, 2, 1, 3, 0, 0, 1, 2, 0, 2, 3}));
}

TEST_F(Moe, SortsAndCombines) {
    std::mt19937 random(1);
    for (const auto [tokens, k, experts, n] :
         {std::array{0, 2, 3, 8}, {1, 1, 1, 1}, {9, 6, 11, 2056}, {1500, 3, 5, 7}}) {
        std::vector<index_t> ids(std::size_t{1} * tokens * k);
        std::generate(ids.begin(), ids.end(), [&, count = experts] {
            return static_cast<int>(random() % (count + 2)) - 1;
        });
        const std::vector<index_t> places = check_sort(ids, k, experts);

        // What no choice has taken is NaN.
        HostTensor<fp16_t> x = random_rows<fp16_t>(long_index_t{tokens} * k, n, 1), y({tokens, n});
        std::fill(x.mData.end() - std::count(places.begin(), places.end(), -1) * n, x.mData.end(),
                  numeric<fp16_t>::quiet_NaN());
        const HostTensor<float> weights = random_rows<float>(tokens, k, 2);
        reference_moe_combine<fp16_t>(
            {{x.data()}, weights.data(), places.data(), {y.data()}, tokens, k, n});
        const DeviceRows<fp16_t> input({{long_index_t{tokens} * k, n}, n % 8}, x),
            output({{tokens, n}, 8});
        const DeviceVector<float> factors(weights.mData);
        const DeviceVector<index_t> sorted(places);
        moe_combine<fp16_t>(
            {input.in(), factors.data(), sorted.data(), output.out(), tokens, k, n});
        output.expect_near(y.CopyAsType<float>(), 2e-5);
    }
}

TEST_F(Moe, RefusesBadArguments) {
    const DeviceVector<index_t> memory(64, 0);
    index_t* const p = memory.data();
    auto* const floats = reinterpret_cast<float*>(p);
    const row_matrix<const bf16_t> logits{reinterpret_cast<bf16_t*>(p)};
    EXPECT_EQ(message_of([&] { topk_softmax<bf16_t>({logits, floats + 8, p + 16, 1, 4, 5}); }),
              "topk_softmax: k must not be more than experts");
    EXPECT_EQ(message_of([&] { topk_softmax<bf16_t>({logits, floats + 8, p + 9, 1, 4, 2}); }),
              "topk_softmax: ids overlaps weights");
    EXPECT_EQ(message_of([&] { moe_sort({p, 1, 2, 5000, p + 8, p + 16, p + 24}); }),
              "moe_sort: experts must be 0 to 4096");
    EXPECT_EQ(message_of([&] { moe_sort({p, 1, 2, 4, p + 8, p + 16, p}); }),
              "moe_sort: places overlaps ids");
}

} // namespace
} // namespace ck_tile::test
