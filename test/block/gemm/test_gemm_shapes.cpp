// The block GEMM on lds_tiles of every swizzle, either way round, at widths other than powers of 2.
#include "block/gemm/fixture.hpp"
#include "support/environment.hpp"

#include <sstream>

namespace ck_tile::test {
namespace {

using GemmShapes = DeviceTest;
constexpr bool has_matrix_cores =
    detail::arch::has_mma || detail::arch::prefers_mfma || detail::arch::prefers_wmma;

/// Sums a * b three times: with both in LDS along k, with A in registers and B column-major, and
/// with both transposed. Where B is too narrow to lie the other way round, it lies along k.
template <typename Gemm, index_t K>
struct EitherWayRound {
    template <typename T>
    CK_TILE_DEVICE void operator()(T* a, T* b, float* c) const {
        constexpr index_t m = Gemm::kM, n = Gemm::kN;
        constexpr bool is_wide = n * sizeof(T) % 32 == 0;
        __shared__ lds_tile<T, m, K> a_lds;
        __shared__ lds_tile<T, n, K> b_lds;
        __shared__ lds_tile<T, K, m> at_lds;
        __shared__ lds_tile<T, is_wide ? K : n, is_wide ? n : K> bt_lds;
        fill_window(a_lds.window(), a);
        fill_window(b_lds.window(), b);
        fill_window(at_lds.transposed().window(), a);
        block_sync_lds();
        auto sums = Gemm{}(a_lds, b_lds);
        block_sync_lds();

        constexpr auto order = is_wide ? matrix_order::column_major : matrix_order::row_major;
        auto& by_columns = b_lds.template as<order>();
        fill_window(by_columns.window(), b);
        if constexpr (is_wide) {
            fill_window(bt_lds.transposed().window(), b);
        } else {
            fill_window(bt_lds.window(), b);
        }
        block_sync_lds();
        if constexpr (has_matrix_cores) {
            Gemm{}(sums, load_tile(dense<typename Gemm::template ADistribution<K>>(a)), by_columns);
        } else {
            Gemm{}(sums, a_lds, by_columns);
        }
        if constexpr (is_wide) {
            Gemm{}(sums, at_lds.transposed(), bt_lds.transposed());
        } else {
            Gemm{}(sums, at_lds.transposed(), bt_lds);
        }
        store_tile(dense<typename Gemm::CDistribution>(c), sums);
    }
};

template <typename Gemm, index_t K>
void check_either_way() {
    using T = typename Gemm::WarpGemm::ADataType;
    SCOPED_TRACE(testing::Message()
                 << Gemm::kM << " x " << Gemm::kN << " x " << K << ", " << sizeof(T) << " bytes");
    const auto a = small_integers<T>(Gemm::kM * K, 1), b = small_integers<T>(Gemm::kN * K, 2);
    const DeviceVector<T> x(a), y(b);
    const DeviceVector<float> c(Gemm::kM * Gemm::kN, -1);
    run_block<EitherWayRound<Gemm, K>, Gemm::kBlockSize>(x.data(), y.data(), c.data());
    std::vector<float> expected = product(a, b, K);
    for (float& sum : expected) {
        sum *= 3;
    }
    EXPECT_TRUE(c.read() == expected);
}

template <typename T, index_t M, index_t N, index_t K, index_t Warps = 4>
void check_default() {
    check_either_way<DefaultBlockGemm<T, M, N, Warps * get_warp_size()>, K>();
}

TEST_F(GemmShapes, EverySwizzle) {
    check_default<fp16_t, 128, 96, 32>();
    check_default<bf16_t, 128, 80, 48>();
    check_default<fp8_t, 128, 32, 96>();
    check_default<bf8_t, 128, 64, 64>();
}

#if CK_TILE_DETAIL_NVIDIA_LAYER && CK_TILE_WARP_SIZE == 32
TEST_F(GemmShapes, EveryMultipleOfEightColumns) {
    check_default<fp16_t, 64, 8, 64>();
    check_default<bf16_t, 128, 24, 16>();
    check_default<fp8_t, 64, 40, 128>();
    check_default<bf16_t, 64, 192, 32>();
    check_default<fp16_t, 64, 320, 16>();
    // Too few warps for wgmma.
    check_default<fp16_t, 64, 24, 48, 2>();
    check_default<fp8_t, 32, 8, 64, 1>();
    check_either_way<BlockGemm<WarpGemmMma<bf16_t, 8>, 32, 48, 2, 2>, 32>();
}

TEST_F(GemmShapes, WarpgroupsShareTheColumns) {
    static_assert(std::is_same_v<DefaultBlockGemm<fp16_t, 64, 128, 256>,
                                 BlockGemm<WarpGemmMma<fp16_t>, 64, 128, 4, 2>>);
    check_default<fp16_t, 64, 128, 32, 8>();
    check_default<bf16_t, 64, 64, 64, 8>();
    check_default<bf16_t, 64, 192, 16, 8>();
    check_default<fp16_t, 64, 48, 32, 8>();
    check_default<fp8_t, 64, 64, 64, 8>();
    check_either_way<BlockGemm<WarpGemmMma<fp16_t>, 128, 32, 8, 2>, 16>();
}
#endif

#if CK_TILE_BACKEND_EMULATOR && CK_TILE_WARP_SIZE == 64
/// Reads its operands along k, and then transposed.
template <typename Gemm, index_t K>
struct ReadBothWays {
    template <typename T>
    CK_TILE_DEVICE void operator()(T* a, float* c) const {
        __shared__ lds_tile<T, Gemm::kM, K> along;
        __shared__ lds_tile<T, K, Gemm::kM> across;
        fill_window(along.window(), a);
        fill_window(across.window(), a);
        block_sync_lds();
        auto sums = Gemm{}(along, along);
        Gemm{}(sums, across.transposed(), across.transposed());
        store_tile(dense<typename Gemm::CDistribution>(c), sums);
    }
};

/// Returns the profile's verdicts on the LDS loads, in the order of their source lines.
template <typename T, index_t Side, index_t K>
std::string lds_loads() {
    const ScopedVariable profiled("CK_TILE_PROFILE", "1");
    const DeviceVector<T> a(small_integers<T>(Side * K, 3));
    const DeviceVector<float> c(Side * Side, 0);
    detail::emulator::profile::of_program().take_report();
    run_block<ReadBothWays<DefaultBlockGemm<T, Side, Side, 64>, K>, 64>(a.data(), c.data());
    std::istringstream report(detail::emulator::profile::of_program().take_report());
    std::string verdicts;
    for (std::string line; std::getline(report, line);) {
        if (const auto at = line.find("LDS load, "); at != std::string::npos) {
            verdicts += line.substr(at + 10, line.find(" (", at) - at - 10) + ". ";
        }
    }
    return verdicts;
}

TEST_F(GemmShapes, MfmaOperandsHaveNoBankConflicts) {
    const std::string best =
        "16 bytes a lane, no bank conflicts. 4 bytes a lane, no bank conflicts. ";
    EXPECT_EQ((lds_loads<fp16_t, 64, 64>()), best);
    EXPECT_EQ((lds_loads<fp16_t, 32, 32>()), best);
    EXPECT_EQ((lds_loads<fp16_t, 64, 48>()), best);
    EXPECT_EQ((lds_loads<fp8_t, 128, 32>()), best);
    EXPECT_EQ((lds_loads<fp8_t, 64, 64>()), best);
    EXPECT_EQ((lds_loads<fp8_t, 32, 128>()), best);
    // The 16 x 16 MFMA takes half of each 16 bytes along k, so it can use only half of the banks.
    // gfx950's takes two steps at once.
    EXPECT_EQ((lds_loads<fp16_t, 48, 32>()),
              CK_TILE_EMULATED_GFX == 950
                  ? best
                  : "8 bytes a lane, 2-way bank conflicts. 4 bytes a lane, no bank conflicts. ");
}
#endif

} // namespace
} // namespace ck_tile::test
