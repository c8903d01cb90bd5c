// Each tile of the TMA pipeline, at sizes that are small enough for the emulator.
#include "ck_tile/ops/gemm/variants.hpp"
#include "gemm_check.hpp"
#include "support/chip.hpp"

namespace ck_tile::test {
namespace {

class TmaGemm : public DeviceTest {
  protected:
    void SetUp() override {
        DeviceTest::SetUp();
        if (!IsSkipped() && !has_tma_gemm()) {
            GTEST_SKIP() << "for sm_90a";
        }
    }
};

#if CK_TILE_DETAIL_NVIDIA_LAYER && CK_TILE_WARP_SIZE == 32

/// Some blocks take two tiles, whose steps go round the ring and end in the middle of it.
template <typename T, typename C, index_t N>
void expect_tile(Placing a, Placing b, Placing c) {
    const int batch = detail::arch::multiprocessors() / 2 + 1;
    check_gemm<T, C>({72, N + 8, 9 * 128 / int{sizeof(T)} - 16, a, b, c, batch},
                     [](const auto& args, device_workspace workspace) {
                         gemm_with<GemmPipelineBulk<T, N>>(args, nullptr, workspace);
                         return "bulk";
                     });
}

TEST_F(TmaGemm, EveryTileGoesRoundItsRing) {
    expect_tile<fp16_t, fp16_t, 64>({true}, {false}, {});
    expect_tile<fp16_t, fp16_t, 128>({true}, {true}, {.padding = 1});
    expect_tile<fp16_t, fp16_t, 256>({false}, {false}, {});
    expect_tile<fp8_t, float, 64>({false}, {true}, {.padding = 1});
    expect_tile<fp8_t, float, 128>({false}, {true}, {});
    expect_tile<fp8_t, float, 256>({false}, {true}, {});
}

template <typename T, typename C>
void expect_columns(index_t tile_m, index_t tile_n, const GemmCase& x) {
    SCOPED_TRACE(testing::Message() << "tiles of " << tile_m << " x " << tile_n);
    check_gemm<T, C>(x, [&](const auto& args, device_workspace workspace) {
        gemm_with({"bulk", tile_m, tile_n, x.split_k}, args, nullptr, workspace);
        return "bulk";
    });
}

TEST_F(TmaGemm, ATileMayHaveAnyEightsOfColumns) {
    std::mt19937 random(4);
    const auto eights = [&](int most) { return 8 * (1 + static_cast<int>(random() % (most / 8))); };
    for (index_t columns = 8; columns <= 256; columns += 8) {
        const index_t rows = columns <= 64 && columns % 16 == 8 ? 64 : 128;
        const bool is_turned = random() % 3 == 0;
        expect_columns<fp16_t, fp16_t>(rows, columns,
                                       {eights(280),
                                        columns + eights(2 * columns),
                                        eights(200),
                                        {random() % 4 == 0},
                                        {!is_turned},
                                        {.padding = static_cast<int>(random() % 4 / 3)},
                                        1,
                                        1 + static_cast<int>(random() % 4 / 3)});
    }
    for (const index_t columns : {40, 88, 152, 216}) {
        expect_columns<fp8_t, float>(128, columns, {150, 2 * columns + 24, 272});
    }
    EXPECT_THROW((expect_columns<fp16_t, fp16_t>(128, 100, {8, 8, 8})), std::invalid_argument);
    EXPECT_THROW((expect_columns<fp16_t, fp16_t>(64, 72, {8, 8, 8})), std::invalid_argument);
}

#endif

TEST_F(TmaGemm, TakesOperandsThatItHasRepacked) {
    EXPECT_EQ((check_gemm<fp16_t, fp16_t>({257, 259, 261})), "bulk");
    EXPECT_EQ((check_gemm<fp8_t, float>({256, 272, 288, {true}, {false}})), "bulk");
}

} // namespace
} // namespace ck_tile::test
