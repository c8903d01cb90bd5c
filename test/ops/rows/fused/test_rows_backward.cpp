// The gradients of the norms and of the softmax.
#include "ops/rows/fused/fused_check.hpp"
#include "support/device_test.hpp"

namespace ck_tile::test {
namespace {

using RowsBackward = DeviceTest;

TEST_F(RowsBackward, Norms) {
    int turn = 0;
    for (const RowsCase& x : rows_cases()) {
        check_norm_backward<true, bf16_t, float>(x, turn);
        check_norm_backward<false, float, float>(x, ++turn);
    }
}

TEST_F(RowsBackward, RowsThatNoTeamHoldsAreSplit) {
    // Each team takes several rows, and with an odd length they are misaligned.
    check_norm_backward<false, float, float>({{2 * multiprocessor_count() + 1, 8200}}, 0);
    check_norm_backward<true, bf16_t, float>({{19, 17001}}, 0);
}

TEST_F(RowsBackward, ManyShortRowsWithABiasAndNoWeight) {
    check_norm_backward<true, bf16_t, float>({{is_emulated() ? 5000 : 100000, 128}}, 1);
    // The teams are too many for one launch to add up.
    check_norm_backward<true, bf16_t, float>({{is_emulated() ? 20000 : 300000, 3}}, 1);
}

TEST_F(RowsBackward, NoRowsGiveSumsOfZeroAndNoSumsNeedNoWorkspace) {
    const DeviceVector<float> dgamma(3, 7), ones(3, 1), dx(3, 7);
    norm_backward_args<float> args{
        .x = {}, .dy = {}, .dx = {}, .shape = {0, 3}, .dgamma = dgamma.data()};
    rmsnorm_backward(args);
    EXPECT_EQ(dgamma.read(), std::vector<float>(3, 0));

    args = {{ones.data()}, {ones.data()}, {dx.data()}, {1, 3},
            nullptr,       ones.data(),   nullptr,     dgamma.data()};
    EXPECT_EQ(message_of([&] { rmsnorm_backward(args); }),
              "rmsnorm_backward: dgamma and dbeta need a workspace of "
              "norm_backward_workspace_bytes, aligned to 16 bytes");
    EXPECT_EQ(dx.read(), std::vector<float>(3, 7));
    args.dgamma = nullptr;
    rmsnorm_backward(args);
    EXPECT_NEAR(dx.read()[2], 0, 1e-6);
    args.inv_std = nullptr;
    EXPECT_EQ(message_of([&] { rmsnorm_backward(args); }), "rmsnorm_backward: inv_std is null");
}

TEST_F(RowsBackward, Softmax) {
    for (const RowsCase& x : rows_cases()) {
        SCOPED_TRACE(testing::Message() << x);
        HostTensor<fp16_t> y = random_rows<fp16_t>(x.shape.rows(), x.shape.n, 1);
        for (fp16_t& p : y.mData) {
            p = type_convert<fp16_t>(std::abs(type_convert<float>(p)) /
                                     static_cast<float>(x.shape.n));
        }
        const HostTensor<fp16_t> dy = random_rows<fp16_t>(x.shape.rows(), x.shape.n, 2);
        const DeviceRows<fp16_t> results(x, y), gradient(x, dy);
        softmax_backward(results.in(), gradient.in(), gradient.out(), x.shape);
        gradient.expect_near(reference_softmax_backward(y, dy),
                             1e-7 + 1e-4 / static_cast<double>(x.shape.n));
    }
}

} // namespace
} // namespace ck_tile::test
