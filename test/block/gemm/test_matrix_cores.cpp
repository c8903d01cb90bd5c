// What only some chips have: WMMA, the deeper MFMAs and int8. Each atom also runs where they are
// missing.
#include "block/gemm/fixture.hpp"

namespace ck_tile::test {
namespace {

using MatrixCores = DeviceTest;

/// gfx11's instruction without the order of rows that it needs.
template <typename T>
struct RowsInOrder : detail::wmma_atom<T, T, true> {
    using BWarpDstrEncoding =
        tile_encoding<tile_replicas<by::lane<2>>, tile_dim<by::lane<16>>, tile_dim<by::step<16>>>;
};
/// The instruction with an A that differs between the halves of the warp.
template <typename T>
struct RowsOnce : detail::wmma_atom<T, T, true> {
    CK_TILE_DEVICE static void multiply(float* c, const T* a, const T* b, detail::call_site site) {
        const thread_buffer<T, 16> not_replicated{a[0], a[1]};
        detail::arch::wmma(c, b, not_replicated.data, site);
    }
};

#if CK_TILE_WARP_SIZE == 32
TEST_F(MatrixCores, EachWmma) {
    using Byte = std::int8_t;
    EXPECT_TRUE(multiplies<WarpGemmWmma<fp16_t>>());
    EXPECT_TRUE(multiplies<WarpGemmWmma<Byte>>());
    EXPECT_TRUE((multiplies<WarpGemmWmma<bf16_t, bf16_t>>()));
    EXPECT_TRUE((multiplies<WarpGemmWmma<fp8_ocp_t, bf8_ocp_t>>()));
    EXPECT_TRUE((multiplies<WarpGemmWmma<bf8_fnuz_t, fp8_fnuz_t>>()));
    // What a build gets that has not said that its chips are gfx12.
    EXPECT_TRUE((multiplies<WarpGemm<detail::wmma_atom<fp16_t, fp16_t, true>>>()));
    EXPECT_TRUE((multiplies<WarpGemm<detail::wmma_atom<Byte, Byte, true>>>()));
    EXPECT_FALSE(multiplies<WarpGemm<RowsInOrder<fp16_t>>>());
#if CK_TILE_EMULATED_GFX == 1100
    EXPECT_THROW(multiplies<WarpGemm<RowsOnce<fp16_t>>>(), std::logic_error);
#endif
}

#else
TEST_F(MatrixCores, EachDeepMfma) {
    using Byte = std::int8_t;
    EXPECT_TRUE((multiplies<WarpGemmMfma<Byte, Byte, 16, 32>>()));
    EXPECT_TRUE((multiplies<WarpGemmMfma<Byte, Byte, 16, 64, true>>()));
    EXPECT_TRUE((multiplies<WarpGemmDispatcher<Byte, Byte, std::int32_t, 32, 32, 32, false>>()));
    EXPECT_TRUE((multiplies<WarpGemmMfma<fp8_t, bf8_t, 32, 64, true, true>>()));
    EXPECT_TRUE((multiplies<WarpGemmMfma<bf8_t, fp8_t, 16, 128>>()));
    EXPECT_TRUE((multiplies<WarpGemmMfma<float, float, 32, 8, true, true>>()));
    EXPECT_TRUE((multiplies<WarpGemmMfma<float, float, 16, 16>>()));
}
#endif

/// Adds a * b to sums that a float could not hold, along k and then transposed.
template <typename Gemm, index_t K>
struct IntegerSums {
    CK_TILE_DEVICE void operator()(std::int8_t* a, std::int8_t* b, std::int32_t* c) const {
        __shared__ lds_tile<std::int8_t, Gemm::kM, K> a_lds;
        __shared__ lds_tile<std::int8_t, Gemm::kN, K> b_lds;
        __shared__ lds_tile<std::int8_t, K, Gemm::kN> bt_lds;
        fill_window(a_lds.window(), a);
        fill_window(b_lds.window(), b);
        fill_window(bt_lds.transposed().window(), b);
        block_sync_lds();
        auto sums = Gemm::MakeCBlockTile();
        set_tile(sums, 1 << 30);
        Gemm{}(sums, a_lds, b_lds);
        Gemm::start(sums, a_lds, bt_lds.transposed());
        Gemm::wait(sums);
        store_tile(dense<typename Gemm::CDistribution>(c), sums);
    }
};

TEST_F(MatrixCores, Int8SumsInInt32) {
    constexpr index_t m = 128, n = 64, k = 64;
    using Gemm = DefaultBlockGemm<std::int8_t, m, n, 4 * get_warp_size()>;
    const auto a = small_integers<std::int8_t>(m * k, 1, 127),
               b = small_integers<std::int8_t>(n * k, 2, 127);
    const DeviceVector<std::int8_t> x(a), y(b);
    const DeviceVector<std::int32_t> c(m * n, -1);
    run_block<IntegerSums<Gemm, k>>(x.data(), y.data(), c.data());
    std::vector<std::int32_t> expected;
    for (const float sum : product(a, b, k)) {
        expected.push_back((1 << 30) + 2 * static_cast<std::int32_t>(sum));
    }
    EXPECT_TRUE(c.read() == expected);
}

} // namespace
} // namespace ck_tile::test
