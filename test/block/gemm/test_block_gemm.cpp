// The warp and block GEMMs on their own, against plain loops over small integers.
#include "block/gemm/fixture.hpp"
#include "ck_tile/ops/gemm.hpp"
#include "ck_tile/ops/reduce.hpp"

namespace ck_tile::test {
namespace {

using BlockGemmTest = DeviceTest;

/// The instruction of one atom under the encoding of another's C.
struct Mismatched : detail::mfma_atom<fp16_t, fp16_t, 32, 8, false, false> {
    using CWarpDstrEncoding = WarpGemmMfmaF16F16F32M32N32K8SwizzleA::CWarpDstrEncoding;
};

template <typename Atom>
struct ByShuffles : Atom {
    CK_TILE_DEVICE static void multiply(float* c, const bf16_t* a, const bf16_t* b,
                                        detail::call_site site) {
        detail::mfma_by_shuffles<Atom::kM>(c, a, b, site);
    }
};

template <index_t Lanes = get_warp_size()>
void check_atoms() {
    EXPECT_TRUE(multiplies<WarpGemmFma<float>>());
    if constexpr (Lanes == 64) {
        EXPECT_TRUE(multiplies<WarpGemmMfmaF16F16F32M32N32K8>());
        EXPECT_TRUE(multiplies<WarpGemmMfmaF16F16F32M16N16K16>());
        EXPECT_TRUE(multiplies<WarpGemmMfmaF16F16F32M32N32K16SwizzleA>());
        EXPECT_TRUE(multiplies<WarpGemmMfmaBf16Bf16F32M32N32K16TransposedCDistribution>());
        EXPECT_TRUE(multiplies<WarpGemmMfmaBf16Bf16F32M16N16K32TransposedCDistribution>());
        EXPECT_TRUE(multiplies<WarpGemmMfmaBf16Bf16F32M32N32K8SwizzleBTransposedCDistribution>());
        EXPECT_TRUE(multiplies<WarpGemmMfma_f32_32x32x16_fp8_bf8>());
        EXPECT_TRUE(multiplies<WarpGemmMfma_f32_32x32x16_bf8_fp8_CTransposed>());
        EXPECT_TRUE((multiplies<WarpGemmMfmaDispatcher<fp8_t, fp8_t, float, 16, 16, 32, false>>()));
        EXPECT_TRUE(multiplies<WarpGemm<ByShuffles<WarpGemmMfmaBf16Bf16F32M32N32K8>>>());
        EXPECT_TRUE(multiplies<WarpGemm<ByShuffles<WarpGemmMfmaBf16Bf16F32M16N16K16>>>());
        EXPECT_FALSE(multiplies<WarpGemm<Mismatched>>());
    } else {
        EXPECT_TRUE(multiplies<DefaultWarpGemm<bf16_t>>());
        EXPECT_TRUE(multiplies<DefaultWarpGemm<fp8_t>>());
    }
}

/// A holds every code once, each in a row of its own, and B picks it out.
template <typename Atom>
void check_each_code() {
    using T = typename Atom::ADataType;
    const DeviceVector<T> ones(Atom::kN * Atom::kK, T{1});
    for (int first = 0; first < 256; first += Atom::kM) {
        std::vector<T> a(Atom::kM * Atom::kK, T{0});
        const auto code_of = [&](int row) {
            return bit_cast<T>(static_cast<std::uint8_t>(first + row));
        };
        for (int row = 0; row < Atom::kM; ++row) {
            a[row * Atom::kK + row % Atom::kK] = code_of(row);
        }
        const DeviceVector<T> x(a);
        const DeviceVector<float> c(Atom::kM * Atom::kN, -1);
        run_warps<OneWarp<Atom>>(1, x.data(), ones.data(), c.data());
        const std::vector<float> found = c.read();
        for (int row = 0; row < Atom::kM; ++row) {
            const float value = code_of(row), sum = found[row * Atom::kN];
            EXPECT_TRUE(isnan(value) ? isnan(sum) : sum == value) << first + row;
        }
    }
}

TEST_F(BlockGemmTest, EachByteIsMultipliedExactly) {
    check_each_code<DefaultWarpGemm<fp8_fnuz_t>>();
    check_each_code<DefaultWarpGemm<bf8_fnuz_t>>();
    check_each_code<DefaultWarpGemm<fp8_ocp_t>>();
    check_each_code<DefaultWarpGemm<bf8_ocp_t>>();
}

TEST_F(BlockGemmTest, EachAtom) { check_atoms(); }

template <index_t Rows, index_t Columns>
using Spread =
    tile_layout<tile_dim<by::step<Rows / 32>, by::warp<4>, by::lane<8>>,
                tile_dim<by::lane<get_warp_size() / 8>, by::step<Columns * 8 / get_warp_size()>>>;

template <typename T, index_t Rows, index_t Columns>
CK_TILE_DEVICE void fill(gemm_lds<T, Rows, Columns>& lds, T* from) {
    store_tile(lds.window(), load_tile(dense<Spread<Rows, Columns>>(from)));
}

/// Sums the same product with the operands in each kind of place. bt is the transpose of b.
template <typename Gemm, index_t K>
struct EveryPlace {
    template <typename T>
    CK_TILE_DEVICE void operator()(T* a, T* b, T* bt, float* c) const {
        __shared__ gemm_lds<T, Gemm::kM, K> a_lds;
        __shared__ gemm_lds<T, Gemm::kN, K> b_lds;
        fill(a_lds, a);
        fill(b_lds, b);
        block_sync_lds();
        auto sums = Gemm{}(a_lds, b_lds);
        // The FMA atom's lanes each hold all of their B, so it gets a little at a time.
        constexpr index_t part = Gemm::WarpGemm::kK * 2;
        CK_TILE_NO_UNROLL
        for (index_t k = 0; k < K; k += part) {
            using Part = typename Gemm::template BDistribution<part>;
            Gemm{}(sums,
                   make_tile_window(a_lds.window().get_bottom_tensor_view(),
                                    make_tuple(number<Gemm::kM>{}, number<part>{}), {0, k}),
                   load_tile(make_tile_window(b_lds.window(), {0, k}, Part{})));
        }
        Gemm{}(sums, load_tile(dense<typename Gemm::template ADistribution<K>>(a)), b_lds);
        if constexpr (Gemm::kN * sizeof(T) % 128 == 0) {
            __shared__ gemm_lds<T, K, Gemm::kN> bt_lds;
            fill(bt_lds, bt);
            block_sync_lds();
            Gemm{}(sums, a_lds, bt_lds.transposed());
        } else {
            Gemm{}(sums, a_lds, b_lds.window());
        }
        store_tile(dense<typename Gemm::CDistribution>(c), sums);
    }
};

template <typename Gemm>
void check_places() {
    using T = typename Gemm::WarpGemm::ADataType;
    constexpr int m = Gemm::kM, n = Gemm::kN, k = 128 / sizeof(T);
    const auto a = small_integers<T>(m * k, 3), b = small_integers<T>(n * k, 4);
    std::vector<T> bt(b.size());
    for (int i = 0; i < n * k; ++i) {
        bt[i % k * n + i / k] = b[i];
    }
    const DeviceVector<T> x(a), y(b), yt(bt);
    const DeviceVector<float> c(m * n, -1);
    run_block<EveryPlace<Gemm, k>>(x.data(), y.data(), yt.data(), c.data());
    std::vector<float> expected = product(a, b, k);
    for (float& sum : expected) {
        sum *= 4;
    }
    EXPECT_EQ(c.read(), expected);
}

TEST_F(BlockGemmTest, OperandsInEveryPlace) {
    constexpr index_t threads = 4 * get_warp_size();
    using Shape = TileGemmShape<sequence<128, 64, 64>, sequence<2, 2, 1>, sequence<16, 16, 32>>;
    check_places<
        BlockGemmASmemBSmemCRegV1<BlockGemmProblem<fp16_t, fp16_t, float, threads, Shape>>>();
    check_places<DefaultBlockGemm<bf16_t, 128, 64, threads>>();
    check_places<DefaultBlockGemm<bf8_t, 128, 64, threads>>();
    check_places<BlockGemm<WarpGemmFma<fp16_t>, threads, 32, 4, 1>>();
}

/// The heart of attention: s = q k^T, its row maxima, and s v, with s in registers throughout.
struct TwoInARow {
    static constexpr index_t rows = 4 * get_warp_size();
    using Gemm = DefaultBlockGemm<fp16_t, rows, 64, 4 * get_warp_size(), 1>;

    CK_TILE_DEVICE void operator()(fp16_t* q, fp16_t* k, fp16_t* v, float* out,
                                   float* maxima) const {
        __shared__ gemm_lds<fp16_t, 64, 64> k_lds, v_lds;
        fill(k_lds, k);
        fill(v_lds, v);
        block_sync_lds();
        const auto s = Gemm{}(load_tile(dense<Gemm::ADistribution<64>>(q)), k_lds);
        auto most = block_tile_reduce<float>(s, sequence<1>{}, ReduceOp::Max{}, -1e9F);
        block_tile_reduce_sync(most, ReduceOp::Max{});
        store_tile(dense<decltype(most)::StaticTileDistribution>(maxima), most);
        store_tile(dense<Gemm::CDistribution>(out),
                   Gemm{}(cast_tile<fp16_t>(s), v_lds.transposed()));
    }
};

TEST_F(BlockGemmTest, AnAccumulatorIsTheNextA) {
    constexpr int rows = TwoInARow::rows;
    const auto q = small_integers<fp16_t>(rows * 64, 5), k = small_integers<fp16_t>(64 * 64, 6);
    const auto v = small_integers<fp16_t>(64 * 64, 7);
    const DeviceVector<fp16_t> x(q), y(k), z(v);
    const DeviceVector<float> out(rows * 64, -1), maxima(rows, -1);
    run_block<TwoInARow>(x.data(), y.data(), z.data(), out.data(), maxima.data());

    const std::vector<float> s = product(q, k, 64), found = maxima.read();
    EXPECT_EQ(out.read(), product(s, v, 64, true));
    for (int row = 0; row < rows; ++row) {
        ASSERT_EQ(found[row], *std::max_element(&s[row * 64], &s[row * 64] + 64));
    }
}

/// A policy as CK Tile's users write them.
struct OwnPolicy {
    template <typename Problem>
    CK_TILE_HOST_DEVICE static constexpr auto GetWarpGemmMWarpNWarp() {
        return make_tuple(WarpGemmFma<fp16_t>{}, 1, 4);
    }
};
using Problem =
    BlockGemmProblem<fp16_t, fp16_t, float, 4 * get_warp_size(),
                     TileGemmShape<sequence<64, 32, 8>, sequence<1, 4, 1>, sequence<32, 32, 8>>>;
static_assert(std::is_base_of_v<BlockGemm<WarpGemmFma<fp16_t>, 64, 32, 1, 4>,
                                BlockGemmARegBRegCRegV1<Problem, OwnPolicy>>);
static_assert(std::is_base_of_v<
              BlockGemm<WarpGemmFma<fp16_t>, 64, 32, 1, 4>,
              BlockGemmARegBSmemCRegV2<
                  Problem, BlockGemmARegBSmemCRegV2CustomPolicy<
                               fp16_t, fp16_t, float, sequence<1, 4, 1>, WarpGemmFma<fp16_t>>>>);

} // namespace
} // namespace ck_tile::test
