// The warp GEMMs, block GEMM members and epilogue that CK Tile's attention uses.
#include "block/gemm/fixture.hpp"
#include "ck_tile/ops/epilogue.hpp"
#include "ck_tile/ops/gemm/block/block_gemm_areg_bsmem_creg_one_warp_v1.hpp"
#include "ck_tile/ops/gemm/warp/warp_gemm_dispatcher.hpp"

#if defined(__gfx94__) && !defined(__gfx9__)
#error "CK Tile's warp GEMMs would do nothing"
#endif

namespace ck_tile::test {
namespace {

using CompatGemm = DeviceTest;
template <index_t Swizzle>
using Fp8Swizzled = WarpGemmMfmaFp8Fp8F32M32N32K16SwizzleBTransposedCDistribution<Swizzle>;

template <typename Warp, typename Impl = typename Warp::WarpGemmAttribute::Impl>
using figures_of = sequence<Warp::kKPerThread, Impl::kM, Impl::kN, Impl::kK, Impl::kAMLane,
                            Impl::kBNLane, Impl::kABKLane, Impl::kABKPerLane, Impl::kCMLane,
                            Impl::kCNLane, Impl::kCM0PerLane, Impl::kCM1PerLane>;
static_assert(figures_of<WarpGemmMfmaF16F16F32M32N32K16>{} ==
              sequence<8, 32, 32, 8, 32, 32, 2, 4, 2, 32, 4, 4>{});
static_assert(figures_of<WarpGemmMfmaBf16Bf16F32M16N16K16>{} ==
              sequence<4, 16, 16, 16, 16, 16, 4, 4, 4, 16, 1, 4>{});
static_assert(figures_of<Fp8Swizzled<2>>{} ==
              sequence<16, 32, 32, 16, 32, 32, 2, 8, 2, 32, 4, 4>{});
static_assert(figures_of<WarpGemmMfmaF16F16F32M4N64K16>{} ==
              sequence<16, 4, 64, 4, 4, 4, 1, 4, 1, 4, 1, 4>{});

static_assert(std::is_same_v<WarpGemmMfmaDispatcher<fp16_t, fp16_t, float, 4, 64, 16, false>,
                             WarpGemmMfmaF16F16F32M4N64K16> &&
              std::is_same_v<WarpGemmMfmaDispatcher<bf16_t, bf16_t, float, 64, 4, 16, false>,
                             WarpGemmMfmaBf16Bf16F32M64N4K16>);
static_assert(WarpGemmMfmaFp8Fp8F32M32N32K16SwizzleBTransposedCDistribution<>::kK == 32);

/// Whether lane 37 holds this element as its last.
template <typename Tile>
constexpr bool ends_at(index_t row, index_t column) {
    using Distribution = typename Tile::StaticTileDistribution;
    const auto last = Distribution::get_ys_to_d_descriptor().get_lengths() -
                      uniform_sequence_gen_t<Distribution::NDimY, 1>{};
    return Distribution::get_ps_ys_to_xs_adaptor().calculate_bottom_index(container_concat(
               multi_index<1>{37}, to_multi_index(last))) == multi_index<2>{row, column};
}
static_assert(ends_at<WarpGemmMfmaF16F16F32M4N64K16::AWarpTensor>(1, 15) &&
              ends_at<WarpGemmMfmaF16F16F32M4N64K16::BWarpTensor>(37, 15) &&
              ends_at<WarpGemmMfmaF16F16F32M4N64K16::CWarpTensor>(3, 37) &&
              ends_at<WarpGemmMfmaF16F16F32M64N4K16::CWarpTensor>(39, 1));

/// What a warp of 64 lanes does where it has no MFMA.
struct NarrowByShuffles : detail::narrow_mfma_atom<bf16_t, 64, 4, 4> {
    CK_TILE_DEVICE static void multiply(float* c, const bf16_t* a, const bf16_t* b,
                                        detail::call_site site) {
        detail::mfma_by_shuffles<4>(c, a, b, site);
    }
};

template <index_t Lanes = get_warp_size()>
void check_attention_atoms() {
    if constexpr (Lanes == 64) {
        EXPECT_TRUE(multiplies<WarpGemmMfmaF16F16F32M4N64K16>());
        EXPECT_TRUE(multiplies<WarpGemmMfmaF16F16F32M64N4K16>());
        EXPECT_TRUE(multiplies<WarpGemmMfmaBf16Bf16F32M4N64K16>());
        EXPECT_TRUE(multiplies<WarpGemmMfmaBf16Bf16F32M64N4K16>());
        EXPECT_TRUE((multiplies<WarpGemmDispatcher<fp16_t, fp16_t, float, 4, 64, 8, true>>()));
        EXPECT_TRUE(multiplies<WarpGemm<NarrowByShuffles>>());
        EXPECT_TRUE(multiplies<Fp8Swizzled<2>>());
        EXPECT_TRUE(multiplies<Fp8Swizzled<4>>());
    } else {
        GTEST_SKIP() << "an MFMA has 64 lanes";
    }
}
TEST_F(CompatGemm, WarpGemmsMultiply) { check_attention_atoms(); }

/// Copies a dense matrix to LDS, and returns a window on it that has no distribution.
template <index_t Rows, index_t Columns, typename T>
CK_TILE_DEVICE auto staged(T* lds, const T* from) {
    const auto lengths = make_tuple(number<Rows>{}, number<Columns>{});
    const auto window = make_tile_window(
        make_naive_tensor_view_packed<address_space_enum::lds>(lds, lengths), lengths, {0, 0});
    fill_window(window, from);
    return window;
}

/// out = (q k^T) v^T, as CK Tile's attention goes about it: the first product stays in registers,
/// and slices of it are the second one's A. Groups of warps each take rows of their own.
template <template <typename, typename> class Gemm, typename Atom, index_t Warps, index_t Groups>
struct TwoGemms {
    using T = typename Atom::ADataType;
    static constexpr index_t rows = Warps * Atom::kM, size = 64, threads = Warps * get_warp_size();

    using Grid = sequence<Warps, 1, 1>;
    using Shape =
        TileGemmShape<sequence<rows, size, 32>, Grid, sequence<Atom::kM, Atom::kN, Atom::kK>>;
    using Problem = BlockGemmProblem<T, T, float, threads, Shape>;
    using Policy = BlockGemmARegBSmemCRegV2CustomPolicy<T, T, float, Grid, Atom>;
    using Block = Gemm<Problem, Policy>;
    static_assert(std::is_same_v<tuple<typename Block::Problem, typename Block::Policy,
                                       typename Block::BlockGemmShape, typename Block::ADataType,
                                       typename Block::BDataType, typename Block::CDataType>,
                                 tuple<Problem, Policy, Shape, T, T, float>>);

    CK_TILE_DEVICE void operator()(const T* q, const T* k, const T* v, fp16_t* out) const {
        __shared__ T k_lds[size * size], v_lds[size * size];
        const auto keys = staged<size, size>(k_lds, k), values = staged<size, size>(v_lds, v);
        block_sync_lds();

        const index_t first = get_warp_id() / Warps * rows;
        constexpr auto whole = Block::template MakeABlockTileDistribution<rows, size>();
        const auto s =
            Block{}(load_tile(dense<remove_cv_t<decltype(whole)>>(q + first * size)), keys);
        const auto p = cast_tile<typename Block::ADataType>(s);
        auto sums = Block::MakeCBlockTile();
        static_for<0, size, Block::BlockGemmShape::kK>{}([&](auto at) {
            Block{}(sums, get_slice_tile(p, sequence<0, at>{}, sequence<rows, at + 32>{}),
                    get_slice_tile(values, sequence<0, at>{}, sequence<size, at + 32>{}));
        });

        auto window = make_tile_window(make_naive_tensor_view_packed<address_space_enum::global>(
                                           out, sequence<Groups * rows, size>{}),
                                       sequence<rows, size>{}, {first, 0});
        Default2DEpilogue<Default2DEpilogueProblem<float, fp16_t, true, false>>{}(window, sums);
    }

    static void check() {
        // Each key has three entries, so that every product is a small integer even in fp8.
        const auto q = small_integers<T>(Groups * rows * size, 1, 2);
        auto k = small_integers<T>(size * size, 2, 1);
        for (int i = 0; i < size * size; ++i) {
            k[i] = (i % size * 5 + i / size) % size < 3 ? k[i] : T{};
        }
        const auto v = small_integers<T>(size * size, 3);
        const DeviceVector<T> x(q), y(k), z(v);
        const DeviceVector<fp16_t> out(q.size(), -1);
        run_block<TwoGemms, Groups * threads>(x.data(), y.data(), z.data(), out.data());
        const std::vector<fp16_t> found = out.read();
        EXPECT_EQ(std::vector<float>(found.begin(), found.end()),
                  product(product(q, k, size), v, size));
    }
};

TEST_F(CompatGemm, AProductIsTheNextA) {
    TwoGemms<BlockGemmARegBSmemCRegV2, DefaultWarpGemm<fp16_t>, 2, 1>::check();
#if CK_TILE_WARP_SIZE == 64
    TwoGemms<BlockGemmARegBSmemCRegV2, Fp8Swizzled<4>, 2, 1>::check();
#endif
}

TEST_F(CompatGemm, EachWarpCanHaveAGemmOfItsOwn) {
    TwoGemms<BlockGemmARegBSmemCRegOneWarpV1, DefaultWarpGemm<bf16_t>, 1, 2>::check();
}

/// Two blocks each take half of K, with all three tiles in registers, and add their products.
struct SplitK {
    static constexpr index_t size = 64, depth = 32, threads = 4 * get_warp_size();
    using Shape =
        TileGemmShape<sequence<size, size, depth>, sequence<2, 2, 1>, sequence<16, 16, 16>>;
    using Block = BlockGemmARegBRegCRegV1<BlockGemmProblem<fp16_t, fp16_t, float, threads, Shape>>;
    using Epilogue = Default2DEpilogue<Default2DEpilogueProblem<float, float, false, true, false>>;
    static_assert(Epilogue::GetSmemSize() == 0 && !Epilogue::kPadM && Epilogue::kPadN &&
                  !Epilogue::UseRawStore &&
                  Default2DEpilogueProblem<int, int, true, true>::UseRawStore);

    CK_TILE_DEVICE void operator()(const fp16_t* a, const fp16_t* b, float* c) const {
        const auto load = [](const fp16_t* data, auto encoding) {
            return load_tile(
                make_tile_window(make_naive_tensor_view_packed(data, sequence<size, 2 * depth>{}),
                                 sequence<size, depth>{}, {0, get_block_id() * depth},
                                 make_static_tile_distribution(encoding)));
        };
        auto sums = make_static_distributed_tensor<Block::CDataType>(
            make_static_tile_distribution(Block::MakeCBlockDistributionEncode()));
        Block{}(sums, load(a, Block::MakeABlockDistributionEncode()),
                load(b, Block::MakeBBlockDistributionEncode()));

        constexpr auto add = memory_operation_enum::atomic_add;
        auto window = make_tile_window(make_naive_tensor_view<address_space_enum::global, add>(
                                           c, sequence<size, size>{}, sequence<size, 1>{}),
                                       sequence<size, size>{}, {0, 0});
        Epilogue{}.operator()<decltype(window), decltype(sums), add>(window, sums, nullptr);
    }
};

TEST_F(CompatGemm, EncodingsForRegistersAndAnEpilogueThatAdds) {
    const auto a = small_integers<fp16_t>(64 * 64, 4), b = small_integers<fp16_t>(64 * 64, 5);
    const DeviceVector<fp16_t> x(a), y(b);
    const DeviceVector<float> c(64 * 64, 0);
    launch_kernel(stream_config{}, make_kernel<SplitK::threads, 1>(SplitK{}, 2, SplitK::threads, 0,
                                                                   x.data(), y.data(), c.data()));
    EXPECT_EQ(c.read(), product(a, b, 64));
}

} // namespace
} // namespace ck_tile::test
