// The members of encodings, tiles and views that CK Tile's operators read, in kernels of their
// style.
#include "emulator/hip/hip_test.hpp"

namespace ck_tile::test {
namespace {

using CompatTiles = DeviceTest;
constexpr index_t lanes = get_warp_size();

/// A warp is (R 2, H 3), and a lane is (R 0, H 1, R 1). R 3 has no owner.
using Replicated =
    tile_distribution_encoding<sequence<4, lanes / 8, 2, 1>, tuple<sequence<5, 2, 1, 3>>,
                               tuple<sequence<0, 1>, sequence<0, 1, 0>>,
                               tuple<sequence<2, 3>, sequence<0, 1, 1>>, sequence<1, 1>,
                               sequence<0, 2>>;
static_assert(Replicated::rs_lengths_[number<1>{}] == lanes / 8 && Replicated::rs_lengths_[0] == 4);
static_assert(Replicated::hs_lengthss_[number<0>{}][3] == 3);
static_assert(Replicated::ps_to_rhss_major_[number<1>{}] == sequence<0, 1, 0>{} &&
              Replicated::ps_to_rhss_minor_[number<0>{}] == sequence<2, 3>{});
static_assert(Replicated::ys_to_rhs_major_ == sequence<1, 1>{} &&
              Replicated::ys_to_rhs_minor_ == sequence<0, 2>{});
static_assert(Replicated::detail::does_p_own_r_[0] == array<bool, 4>{false, false, true, false} &&
              Replicated::detail::does_p_own_r_[1] == array<bool, 4>{true, true, false, false});
static_assert(Replicated::detail::ps_over_rs_derivative_[0] == multi_index<4>{0, 0, 3, 0} &&
              Replicated::detail::ps_over_rs_derivative_[1] == multi_index<4>{lanes / 4, 1, 0, 0});
static_assert(tile_distribution<Replicated>::calculate_rs_index_from_ps_index({10, lanes - 2}) ==
              multi_index<4>{3, lanes / 8 - 2, 1, 0});

using Five = static_distributed_tensor<float, tile_distribution<Replicated>>;
template <typename T, index_t N>
using Own = static_distributed_tensor<T, tile_layout<tile_dim<by::step<N>, by::lane<lanes>>>>;
static_assert(Five::kThreadElementSpaceSize == 5);
static_assert(detail::is_similiar_distributed_tensor_v<Five, Own<float, 5>> &&
              !detail::is_similiar_distributed_tensor_v<Five, Own<float, 4>> &&
              !detail::is_similiar_distributed_tensor_v<Five, Own<int, 5>> &&
              !detail::is_similiar_distributed_tensor_v<Five, int>);
static_assert(Five::get_distributed_spans()[number<0>{}].impl_ == sequence<5, 1>{});
static_assert(tile_distributed_index<3, 0>::impl_.at(0) == 3);
static_assert(Own<int, 1>::StaticTileDistribution::calculate_rs_index_from_ps_index({}).size() ==
              0);

/// Sums rows as CK Tile's reductions do: down a tree over each replication factor that the lanes
/// own, and back up it.
struct SumRowsByTables {
    using Input =
        tile_distribution_encoding<sequence<>, tuple<sequence<3, 2, 4>, sequence<2, 2, lanes / 8>>,
                                   tuple<sequence<1>, sequence<2, 1, 2>>,
                                   tuple<sequence<1>, sequence<0, 2, 2>>, sequence<1, 2>,
                                   sequence<0, 1>>;
    static constexpr index_t rows = 24, columns = lanes / 2;

    template <typename Tile>
    CK_TILE_DEVICE static void join_lanes(Tile& sums) {
        using Encoding = typename Tile::StaticTileDistribution::DstrEncode;
        constexpr index_t lane = Encoding::NDimP - 1;
        const auto distribution = sums.get_tile_distribution();
        const auto digits = distribution.calculate_rs_index_from_ps_index(
            detail::get_partition_index(distribution));
        static_for<0, Tile::kThreadElementSpaceSize, 1>{}([&](auto slot) {
            int& sum = sums.get_thread_buffer()(slot);
            static_for<0, Encoding::NDimR, 1>{}([&](auto r) {
                if constexpr (Encoding::detail::does_p_own_r_[lane][r]) {
                    constexpr index_t length = Encoding::rs_lengths_[r];
                    constexpr index_t step = Encoding::detail::ps_over_rs_derivative_[lane][r];
                    for (index_t half = length / 2; half > 0; half /= 2) {
                        sum = ReduceOp::Add{}(sum, warp_shuffle_down(sum, half * step));
                    }
                    sum = warp_shuffle_up(sum, digits[r] * step);
                }
            });
        });
    }

    CK_TILE_DEVICE void operator()(const int* x, int* every_replica) const {
        const auto view = make_naive_tensor_view_packed(x, sequence<rows, columns>{});
        const auto window =
            make_tile_window(view, sequence<rows, columns>{}, {0, 0}, tile_distribution<Input>{});
        static_assert(std::is_same_v<decltype(view)::DataType, const int> &&
                      std::is_same_v<decltype(window)::DataType, int>);
        const auto tile = load_tile(window);
        auto sums = make_static_distributed_tensor<int>(make_static_tile_distribution(
            detail::make_reduce_tile_distribution_encoding(Input{}, sequence<1>{})));
        constexpr auto spans = tile.get_distributed_spans();
        sweep_tile_span(spans[number<0>{}], [&](auto row) {
            sweep_tile_uspan(
                spans[number<1>{}],
                [&](auto left, auto right) {
                    sums(make_tuple(row)) +=
                        tile[make_tuple(row, left)] + tile[make_tuple(row, right)];
                },
                sequence<2>{});
        });
        join_lanes(sums);

        // Two lengths for a view of one dimension, as CK Tile's layernorm passes.
        const auto out = make_tile_window(
            make_naive_tensor_view<address_space_enum::global, memory_operation_enum::atomic_add>(
                every_replica, sequence<rows>{}, sequence<1>{}),
            sequence<rows, 1>{}, {0});
        update_tile(make_tile_window(out, sums.get_tile_distribution()), sums);
    }
};

TEST_F(CompatTiles, AReductionByTheReplicaTables) {
    constexpr int rows = SumRowsByTables::rows, columns = SumRowsByTables::columns;
    const std::vector<int> x = tabulate(rows * columns, [](int i) { return i * i % 101; });
    std::vector<int> expected(rows);
    for (int i = 0; i < rows * columns; ++i) {
        expected[i / columns] += x[i] * (lanes / 4); // So many lanes hold each sum.
    }
    const DeviceVector<int> input(x), sums(rows, 0);
    run_warps<SumRowsByTables>(2, input.data(), sums.data());
    EXPECT_EQ(sums.read(), expected);
}

TEST(CompatSweep, PassesBoxesInRowMajorOrder) {
    std::vector<std::vector<int>> calls;
    const auto note = [&](auto... indices) {
        calls.push_back({decltype(indices)::Impl::at(0) * 10 + decltype(indices)::Impl::at(1)...});
    };
    sweep_tile_uspan(tile_distributed_span<4, 4>{}, note, sequence<2, 2>{});
    sweep_tile_uspan(tile_distributed_span<2, 1>{}, note);
    EXPECT_EQ(calls,
              (std::vector<std::vector<int>>{
                  {0, 1, 10, 11}, {2, 3, 12, 13}, {20, 21, 30, 31}, {22, 23, 32, 33}, {0}, {10}}));
}

/// Each group of four lanes copies the row that a table names for it, through LDS.
struct GatherRows {
    static constexpr index_t rows = lanes / 4, columns = 16, stored_rows = 50;
    using Layout = tile_layout<tile_dim<by::lane<rows>>, tile_dim<by::lane<4>, by::step<4>>>;

    CK_TILE_DEVICE void operator()(const int* x, const int* table, int* y) const {
        constexpr auto global = address_space_enum::global;
        const auto window = [](const auto& view) {
            return make_tile_window(view, sequence<rows, columns>{}, {0, 0}, Layout{});
        };
        using ids = tuple<sequence<0>, sequence<1>>;
        const auto gathered = transform_tensor_view(
            make_naive_tensor_view_packed<global>(x, sequence<stored_rows, columns>{}, number<4>{}),
            make_tuple(make_indexing_transform(number<rows>{}, table[get_lane_id() / 4]),
                       make_pass_through_transform(number<columns>{})),
            ids{}, ids{});
        static_assert(decltype(gathered.desc_.get_length(number<0>{}))::value == rows);

        __shared__ int lds[rows * columns];
        const auto staged = window(
            make_naive_tensor_view_packed<address_space_enum::lds>(lds, sequence<rows, columns>{}));
        store_tile(staged, load_tile(window(gathered)));
        const auto tile = load_tile(staged);
        lds_load_fence(3);
        lds_load_fence();
        store_tile(window(make_naive_tensor_view_packed<global>(y, sequence<rows, columns>{})),
                   tile);
    }
};

TEST_F(CompatTiles, AnIndexingTransformGathers) {
    constexpr int count = GatherRows::rows * 16;
    const DeviceVector<int> x(tabulate(GatherRows::stored_rows * 16, [](int i) { return i; }));
    const DeviceVector<int> table(tabulate(GatherRows::rows, [](int i) { return i * 37 % 50; }));
    const DeviceVector<int> y(count, -1);
    run_warps<GatherRows>(1, x.data(), table.data(), y.data());
    EXPECT_EQ(y.read(), tabulate(count, [](int i) { return i / 16 * 37 % 50 * 16 + i % 16; }));
}

__global__ void async_store_places(int* failed_line) {
    __shared__ fp16_t lds[1024];
    const auto descriptor =
        make_naive_tensor_descriptor_with_offset(sequence<2, 3, 128>{}, sequence<500, 136, 1>{}, 8);
    const auto window = make_tile_window(make_tensor_view<address_space_enum::lds>(lds, descriptor),
                                         sequence<2, 3, 128>{}, {0, 0, 0});
    const auto [first_row, between_accesses] = get_async_store_smem_info(window);
    KERNEL_CHECK(first_row == 16 + 272 * get_warp_id() && between_accesses == 1000);
}
TEST_F(CompatTiles, WhereARawAsyncLoadStores) {
    EXPECT_EQ(failed_line_of(async_store_places, 1, 3 * lanes), 0);
}

} // namespace
} // namespace ck_tile::test
