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
    expect_tile<fp16_t, fp16_t, 320>({false}, {true}, {});
    expect_tile<fp8_t, float, 64>({false}, {true}, {.padding = 1});
    expect_tile<fp8_t, float, 128>({false}, {true}, {});
    expect_tile<fp8_t, float, 256>({false}, {true}, {});
}

template <typename T, typename C>
void expect_columns(index_t tile_m, index_t tile_n, const GemmCase& x, bool is_swapped = false) {
    SCOPED_TRACE(testing::Message() << "tiles of " << tile_m << " x " << tile_n);
    check_gemm<T, C>(x, [&](const auto& args, device_workspace workspace) {
        gemm_with({"bulk", tile_m, tile_n, x.split_k, 0, false, is_swapped}, args, nullptr,
                  workspace);
        return "bulk";
    });
}

TEST_F(TmaGemm, ATileMayHaveAnyEightsOfColumns) {
    std::mt19937 random(4);
    const auto eights = [&](int most) { return 8 * (1 + static_cast<int>(random() % (most / 8))); };
    for (index_t columns = 8; columns <= 256; columns += 8) {
        const index_t rows = columns % 24 == 8 ? 64 : 128;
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
    EXPECT_THROW((expect_columns<fp16_t, fp16_t>(96, 72, {8, 8, 8})), std::invalid_argument);
}

TEST_F(TmaGemm, TheWidestTileNarrowsToo) {
    for (index_t columns = 264; columns <= 320; columns += 8) {
        expect_columns<fp16_t, fp16_t>(128, columns, {72, columns + 40, 136});
    }
    EXPECT_THROW((expect_columns<fp16_t, fp16_t>(128, 288, {8, 8, 8, {true}})),
                 std::invalid_argument);
}

TEST_F(TmaGemm, SwappedTilesAreStoredTurned) {
    std::mt19937 random(5);
    for (const index_t columns : {8, 40, 64, 72, 128, 152, 256, 304}) {
        // The widest needs both operands along k. A turned A has whole vectors.
        const bool turns_a = columns <= 256 && random() % 3 == 0;
        const int m = (columns + 9 + static_cast<int>(random() % 40)) & (turns_a ? -8 : -1);
        expect_columns<fp16_t, fp16_t>(columns <= 40 ? 64 : 128, columns,
                                       {m,
                                        136 + 8 * static_cast<int>(random() % 9),
                                        72,
                                        {turns_a},
                                        {columns > 256 || random() % 2 == 0},
                                        {},
                                        2},
                                       true);
    }
    expect_columns<fp16_t, fp16_t>(128, 88, {136, 99, 72, {}, {true}, {true}}, true);
    EXPECT_THROW((expect_columns<fp16_t, fp16_t>(128, 64, {64, 63, 64}, true)),
                 std::invalid_argument);
    EXPECT_THROW((expect_columns<fp8_t, float>(128, 64, {64, 64, 64}, true)),
                 std::invalid_argument);
}

#endif

TEST_F(TmaGemm, TakesOperandsThatItHasRepacked) {
    EXPECT_EQ((check_gemm<fp16_t, fp16_t>({257, 259, 261})), "bulk");
    EXPECT_EQ((check_gemm<fp8_t, float>({256, 272, 288, {true}, {false}})), "bulk");
}

} // namespace
} // namespace ck_tile::test
