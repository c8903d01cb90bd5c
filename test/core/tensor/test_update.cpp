// update_tile and the views' own accessors.
#include "core/tensor/tile_fixture.hpp"

namespace ck_tile::test {
namespace {

using Update = DeviceTest;
using op = memory_operation_enum;

constexpr index_t update_length = 4 * get_warp_size() - 2, update_blocks = 8;

/// Both warps are replicas, and each holds its block's number plus 1, times the sign of (-1)^i.
template <typename T, op Op, address_space_enum Space, typename Length>
CK_TILE_DEVICE void update_run(T* data, Length length) {
    using Run =
        tile_layout<tile_replicas<by::warp<2>>, tile_dim<by::lane<get_warp_size()>, by::step<4>>>;
    auto tile = make_static_distributed_tensor<T>(Run{});
    for (index_t i = 0; i < 4; ++i) {
        tile.get_thread_buffer()[i] = type_convert<T>((get_block_id() + 1) * (i % 2 == 0 ? 1 : -1));
    }
    const auto view = make_naive_tensor_view<Space, Op>(data, make_tuple(length), make_tuple(1),
                                                        number<4>{}, number<1>{});
    update_tile(make_tile_window(view, Run::get_lengths(), {0}), tile);
}

template <typename T, op Op, typename Length = index_t>
struct UpdateGlobal {
    CK_TILE_DEVICE void operator()(T* data) const {
        update_run<T, Op, address_space_enum::global>(data, Length{update_length});
    }
};

/// Every block updates the same run, which starts `offset` into a buffer of -3.
template <typename T, op Op, typename Length = index_t>
void expect_atomics(index_t offset) {
    const DeviceVector<T> data(update_length + 8, type_convert<T>(-3));
    launch_kernel(stream_config{}, make_kernel(UpdateGlobal<T, Op, Length>{}, update_blocks,
                                               2 * get_warp_size(), 0, data.data() + offset));
    const std::vector<T> result = data.read();
    const int sum = update_blocks * (update_blocks + 1);
    for (index_t i = -offset; i < update_length + 8 - offset; ++i) {
        const int combined = Op == op::atomic_add ? (i % 2 == 0 ? sum : -sum) - 3
                                                  : (i % 2 == 0 ? update_blocks : -1);
        ASSERT_EQ(type_convert<float>(result[offset + i]),
                  i >= 0 && i < update_length ? combined : -3)
            << sizeof(T) << " bytes, element " << i << " from " << offset;
    }
}

TEST_F(Update, AtomicsFromAllBlocksAndReplicasCount) {
    for (const index_t offset : {0, 1}) {
        expect_atomics<float, op::atomic_add>(offset);
        expect_atomics<int, op::atomic_add>(offset);
        expect_atomics<half_t, op::atomic_add>(offset);
        expect_atomics<bf16_t, op::atomic_add>(offset);
        expect_atomics<double, op::atomic_add, long_index_t>(offset);
        expect_atomics<int, op::atomic_max>(offset);
        expect_atomics<float, op::atomic_max>(offset);
        expect_atomics<double, op::atomic_max>(offset);
    }
}

struct UpdateForms {
    CK_TILE_DEVICE void operator()(int* out) const {
        const auto adding = [&](index_t n) {
            return make_tile_window(
                make_naive_tensor_view<address_space_enum::global, op::add>(
                    out + n * cells, Lengths{}, make_tuple(columns, 1), number<4>{}, number<1>{}),
                Lengths{}, {0, 0});
        };
        auto tile = make_static_distributed_tensor<int>(Layout{});
        set_tile(tile, 10);
        update_tile(adding(0), tile);
        update_tile(make_tile_window(adding(0), Layout{}), tile, number<1>{});
        update_tile_raw(make_tile_window_linear(adding(1), Layout{}), tile, number<1>{});
        store_tile(adding(2), tile);
        update_tile(dense_window(out, 3), tile);

        alignas(16) __shared__ int lds[4 * get_warp_size()];
        for (index_t i = get_thread_id(); i < 4 * get_warp_size(); i += get_block_size()) {
            lds[i] = 5;
        }
        block_sync_lds();
        update_run<int, op::atomic_add, address_space_enum::lds>(lds, 4 * get_warp_size());
        block_sync_lds();
        out[4 * cells + get_thread_id()] = lds[get_thread_id()];
    }
};

TEST_F(Update, FollowsTheViewsOperation) {
    const DeviceVector<int> out(5 * cells, 1);
    run_warps<UpdateForms>(2, out.data());
    const std::vector<int> tiles = out.read();
    expect_tile(tiles, 0, [](int, int) { return 21; });
    expect_tile(tiles, 1, [](int row, int) { return row < rows / 2 ? 1 : 11; });
    expect_tile(tiles, 2, [](int, int) { return 10; });
    expect_tile(tiles, 3, [](int, int) { return 10; });
    for (index_t i = 0; i < 2 * get_warp_size(); ++i) {
        ASSERT_EQ(tiles[4 * cells + i], i % 2 == 0 ? 7 : 3);
    }
}

struct ViewAccessors {
    CK_TILE_DEVICE void operator()(int* data) const {
        const auto view =
            pad_tensor_view(make_naive_tensor_view<address_space_enum::global, op::atomic_add>(
                                data, make_tuple(4, 6), make_tuple(6, 1)),
                            make_tuple(1, 8), sequence<false, true>{});
        const auto at = [&](index_t row, index_t column) {
            return make_tensor_coordinate(view.get_tensor_descriptor(), {row, column});
        };
        using Six = thread_buffer<int, 6>;
        const Six first = view.get_vectorized_elements<Six>(at(0, 0), 1);
        view.set_vectorized_elements<Six>(at(2, 0), 0, first);
        view.update_vectorized_elements<Six>(at(3, 2), first);
        view.set_vectorized_elements<Six>(at(0, 6), first);
        view.set_vectorized_elements(at(0, 0), view.get_vectorized_elements<int32x2_t>(at(1, 6)));
    }
};

TEST_F(Update, ViewAccessorsKeepTheRules) {
    const DeviceVector<int> data(counting(26));
    launch_kernel(stream_config{}, make_kernel(ViewAccessors{}, 1, 1, 0, data.data()));
    EXPECT_EQ(data.read(), (std::vector<int>{0, 0, 3, 4, 5, 6,  7,  8,  9,  10, 11, 12, 2,
                                             3, 4, 5, 6, 7, 19, 20, 23, 25, 27, 29, 25, 26}));
}

} // namespace
} // namespace ck_tile::test
