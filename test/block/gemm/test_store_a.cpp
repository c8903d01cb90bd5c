// Storing a GEMM's A to LDS.
#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test {
namespace {

using StoreA = DeviceTest;

/// Each element's bits are its number.
template <index_t M, index_t K, matrix_order Order>
struct StoreNumbers {
    static constexpr index_t kBlockSize = 128;

    CK_TILE_DEVICE void operator()(index_t, std::uint16_t* out) const {
        using Gemm = DefaultBlockGemm<fp16_t, M, 32, kBlockSize, 1>;
        __shared__ lds_tile<fp16_t, M, K, Order> lds;
        static_distributed_tensor<fp16_t, typename Gemm::template ADistribution<K>> a{};
        map_positions(a, {0, 0}, [](fp16_t, index_t i, index_t k) {
            return bit_cast<fp16_t>(static_cast<std::uint16_t>(i * K + k));
        });
        Gemm::store_a(lds, a);
        block_sync_lds();
        const auto view = lds.window().get_bottom_tensor_view();
        for (index_t i = get_thread_id(); i < M * K; i += kBlockSize) {
            const auto at = make_tensor_coordinate(view.get_tensor_descriptor(), {i / K, i % K});
            out[i] = bit_cast<std::uint16_t>(view.template get_vectorized_elements<fp16_t>(at));
        }
    }
};

template <index_t M, index_t K, matrix_order Order = matrix_order::row_major>
void expect_numbers() {
    const DeviceVector<std::uint16_t> out(M * K, 7);
    launch_tiles<StoreNumbers<M, K, Order>>(nullptr, 1, out.data());
    const std::vector<std::uint16_t> found = out.read();
    for (index_t i = 0; i < M * K; ++i) {
        ASSERT_EQ(found[i], i) << M << " x " << K;
    }
}

TEST_F(StoreA, EachElementReachesItsPlace) {
    expect_numbers<128, 128>();
    expect_numbers<128, 96>();
    expect_numbers<256, 48>();
    expect_numbers<128, 32, matrix_order::column_major>();
}

} // namespace
} // namespace ck_tile::test
