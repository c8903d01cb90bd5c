#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <random>

namespace ck_tile::test {
namespace {

using GatheredCopy = DeviceTest;

enum class Way { staged, turned, async, window };

/// Copies 32 located rows of 64 columns to a dense matrix.
template <typename T, typename Element, Way How>
struct GatherToDense {
    static constexpr index_t kBlockSize = 128;
    using Layout =
        tile_layout<tile_dim<by::warp<kBlockSize / get_warp_size()>, by::lane<get_warp_size() / 4>>,
                    tile_dim<by::step<2>, by::lane<4>, by::step<8>>>;
    using Tile =
        std::conditional_t<How == Way::turned, lds_tile<T, 64, 32, matrix_order::column_major>,
                           lds_tile<T, 32, 64>>;

    CK_TILE_DEVICE void operator()(index_t, const Element* data, const long_index_t* offsets,
                                   index_t columns, bool waits, T* dense) const {
        const auto rows = locate_rows(data, columns, [=](index_t row) { return offsets[row]; });
        const auto to = locate_rows(dense, 64, [](index_t row) { return row * 64; });
        store_tile(make_gathered_window(to, {0, 0}, Layout{}), gather(rows, waits));
    }

    template <typename Rows>
    CK_TILE_DEVICE static auto gather(const Rows& rows, [[maybe_unused]] bool waits) {
        if constexpr (How == Way::window) {
            return load_tile(make_gathered_window(rows, {0, 0}, Layout{}));
        } else {
            __shared__ Tile tiles[2];
            using Copy = gathered_copy<Tile, kBlockSize, Element>;
            if constexpr (How == Way::async) {
                for (Tile& tile : tiles) {
                    Copy::start_async(tile, rows);
                    async_commit();
                }
                if (waits) {
                    async_wait<1, Copy>();
                }
            } else {
                Copy copy;
                copy.start(rows);
                copy.finish(tiles[0]);
            }
            block_sync_lds();
            if constexpr (How == Way::turned) {
                return load_tile(make_tile_window(tiles[0].transposed().window(), Layout{}));
            } else {
                const auto tile = load_tile(make_tile_window(tiles[0].window(), Layout{}));
                async_wait();
                return tile;
            }
        }
    }
};

/// The source holds every finite code of an 8-bit Element. Every other seed has all rows and
/// columns.
template <typename T, typename Element, Way How>
void expect_gathered(bool waits = true) {
    std::vector<Element> source(std::size_t{100} * 72);
    for (std::size_t i = 0; i < source.size(); ++i) {
        if constexpr (sizeof(Element) == 1) {
            const auto code = bit_cast<Element>(static_cast<std::uint8_t>(i % 257));
            source[i] = ck_tile::isnan(code) ? Element{1} : code;
        } else {
            source[i] = type_convert<Element>(i % 251);
        }
    }
    const DeviceVector<Element> data(source);
    for (std::uint32_t seed = 0; seed < 6; ++seed) {
        std::mt19937 random(seed);
        const auto columns = static_cast<index_t>(seed % 2 == 0 ? 64 : 8 + random() % 8 * 8);
        std::vector<long_index_t> offsets(32);
        std::vector<T> wanted(offsets.size() * 64, T{0});
        for (std::size_t row = 0; row < offsets.size(); ++row) {
            const bool is_absent = seed % 2 != 0 && random() % 3 == 0;
            offsets[row] = is_absent ? -1 - static_cast<long_index_t>(random() % 99) * 8
                                     : static_cast<long_index_t>(random() % 100) * 72;
            for (index_t j = 0; !is_absent && j < columns; ++j) {
                wanted[row * 64 + j] = type_convert<T>(source[offsets[row] + j]);
            }
        }
        const DeviceVector<long_index_t> table(offsets);
        const DeviceVector<T> dense(wanted.size(), T{7});
        launch_tiles<GatherToDense<T, Element, How>>(nullptr, 1, data.data(), table.data(), columns,
                                                     waits, dense.data());
        EXPECT_TRUE(dense.read() == wanted) << "seed " << seed;
    }
}

TEST_F(GatheredCopy, FillsATileOfEitherOrder) {
    expect_gathered<fp16_t, fp16_t, Way::staged>();
    expect_gathered<bf16_t, bf16_t, Way::turned>();
}
TEST_F(GatheredCopy, WidensEveryEightBitCode) {
    expect_gathered<bf16_t, fp8_t, Way::staged>();
    expect_gathered<fp16_t, fp8_t, Way::turned>();
    expect_gathered<bf16_t, bf8_t, Way::turned>();
    expect_gathered<float, bf16_t, Way::staged>();
}
TEST_F(GatheredCopy, LoadsAsynchronously) { expect_gathered<fp16_t, fp16_t, Way::async>(); }
TEST_F(GatheredCopy, LocatedRowsHaveAWindow) {
    expect_gathered<float, float, Way::window>();
    expect_gathered<fp8_t, fp8_t, Way::window>();
}
TEST_F(GatheredCopy, AMissingWaitIsAFinding) {
    if (!is_emulated()) {
        GTEST_SKIP() << "only the emulator checks";
    }
    EXPECT_THROW((expect_gathered<fp16_t, fp16_t, Way::async>(false)), std::runtime_error);
}

} // namespace
} // namespace ck_tile::test
