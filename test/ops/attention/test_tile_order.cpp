// Which block of an attention takes which tile.
#include "ck_tile/ops/attention/kernel/tile_order.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <random>
#include <set>

namespace ck_tile::test {
namespace {

using TileOrder = DeviceTest;
using attention_impl::head_tile;
using attention_impl::sequence_rows;
constexpr index_t order_rows = 16;
using Order = attention_impl::tile_order<order_rows>;

/// Each block lists up to `room` of its tiles.
struct ListTiles {
    CK_TILE_DEVICE void operator()(Order order, sequence_rows rows, head_tile* lists,
                                   index_t room) const {
        head_tile tile{};
        for (index_t round = 0, i = 0; i < room && order.next(round, rows, tile); ++i) {
            lists[get_block_id() * room + i] = tile;
        }
    }
};

/// Expects each tile once, and of equal sequences the fewest rounds. Returns the most steps that a
/// block has above the mean, if a tile's steps are its number plus one.
double visit_all(const std::vector<index_t>& lengths, bool is_packed, index_t heads, index_t blocks,
                 bool all_in_pairs = false) {
    std::vector<index_t> starts{0};
    std::multiset<std::array<index_t, 5>> wanted, found;
    const auto batch = static_cast<index_t>(lengths.size());
    for (index_t b = 0; b < batch; ++b) {
        for (index_t head = 0; head < heads; ++head) {
            for (index_t end = lengths[b]; end > 0; end -= order_rows) {
                wanted.insert({b, head, end - order_rows, is_packed ? starts[b] : 0, lengths[b]});
            }
        }
        starts.push_back(starts[b] + lengths[b]);
    }
    const DeviceVector<index_t> on_device(starts);
    const index_t longest = *std::max_element(lengths.begin(), lengths.end());
    const sequence_rows rows{is_packed ? on_device.data() : nullptr, nullptr, longest,
                             is_packed ? starts.back() : longest};
    const Order order(batch, heads, rows, blocks, all_in_pairs);
    EXPECT_LE(order.blocks(), blocks);
    const auto room =
        static_cast<index_t>(Order::count_of(batch, heads, rows)) / order.blocks() + 4;
    const DeviceVector<head_tile> lists(std::size_t{1} * order.blocks() * room, {-1, 0, 0, {}});
    launch_kernel(stream_config{},
                  make_kernel(ListTiles{}, order.blocks(), 1, 0, order, rows, lists.data(), room));

    std::vector<double> steps(order.blocks());
    const index_t fair = integer_divide_ceil(static_cast<index_t>(wanted.size()), order.blocks());
    index_t place = 0;
    for (const head_tile& tile : lists.read()) {
        if (tile.batch >= 0) {
            found.insert(
                {tile.batch, tile.head, tile.row, tile.sequence.first, tile.sequence.count});
            const index_t own = integer_divide_ceil(tile.row + order_rows, order_rows);
            steps[place / room] += own;
            EXPECT_TRUE(is_packed || all_in_pairs || place % room < fair)
                << "a block has too many tiles";
        }
        ++place;
    }
    EXPECT_TRUE(found == wanted);
    return *std::max_element(steps.begin(), steps.end()) -
           std::accumulate(steps.begin(), steps.end(), 0.0) / order.blocks();
}

TEST_F(TileOrder, VisitsEachTileOnceAndBalancesCausalWork) {
    for (std::uint32_t seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const auto up_to = [&](index_t most) { return 1 + static_cast<index_t>(random() % most); };
        const index_t blocks = up_to(seed % 2 == 0 ? 12 : 140), heads = up_to(12);
        std::vector<index_t> lengths(up_to(6), up_to(seed % 3 == 0 ? 40 : 500));
        const index_t longest_tile = integer_divide_ceil(lengths[0], order_rows);
        EXPECT_LE(visit_all(lengths, false, heads, blocks), longest_tile);
        EXPECT_LE(visit_all(lengths, false, heads, blocks, true), 2 * longest_tile);

        for (index_t& length : lengths) {
            length = up_to(4) == 1 ? order_rows * (up_to(3) - 1) : up_to(length);
        }
        visit_all(lengths, true, heads, blocks);
    }
}

} // namespace
} // namespace ck_tile::test
