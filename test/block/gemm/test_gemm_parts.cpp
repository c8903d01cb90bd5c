// Visiting a block GEMM's accumulator a part at a time.
#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <numeric>

namespace ck_tile::test {
namespace {

using GemmParts = DeviceTest;

/// Numbers the sums by their positions, and stores them part by part.
template <typename Gemm, index_t Parts>
struct StoreParts {
    static constexpr index_t kBlockSize = Gemm::kBlockSize;

    CK_TILE_DEVICE void operator()(index_t, const tile_sink<float>& sink, index_t* calls) const {
        auto sums = Gemm::MakeCBlockTile();
        map_positions(sums, {0, 0}, [](float, index_t i, index_t j) { return i * Gemm::kN + j; });
        index_t count = 0;
        Gemm::template for_each_part<Parts>(sums, [&](auto& part, multi_index<2> corner) {
            sink.store(part, {corner[0], corner[1]});
            ++count;
        });
        if (get_thread_id() == 0) {
            *calls = count;
        }
    }
};

/// Returns the number of parts.
template <typename Gemm, index_t Parts>
index_t check_parts() {
    const DeviceVector<float> c(Gemm::kM * Gemm::kN, -1);
    const DeviceVector<index_t> calls(1, 0);
    launch_tiles<StoreParts<Gemm, Parts>>(
        nullptr, 1, tile_sink<float>(row_major_matrix(c.data(), Gemm::kM, Gemm::kN)), calls.data());
    std::vector<float> wanted(Gemm::kM * Gemm::kN);
    std::iota(wanted.begin(), wanted.end(), 0.0F);
    EXPECT_EQ(c.read(), wanted);
    return calls.read()[0];
}

/// Each warp has Down x Across atoms.
template <index_t MWarp, index_t NWarp, index_t Down, index_t Across,
          typename Atom = DefaultWarpGemm<fp16_t>>
using Grid = BlockGemm<Atom, MWarp * Down * Atom::kM, NWarp * Across * Atom::kN, MWarp, NWarp>;

TEST_F(GemmParts, CoverTheAccumulator) {
    EXPECT_EQ((check_parts<Grid<2, 2, 2, 4>, 4>()), 4);
    EXPECT_EQ((check_parts<Grid<2, 1, 4, 2>, 2>()), 2);
    EXPECT_EQ((check_parts<Grid<1, 2, 1, 2>, 8>()), 2);
    EXPECT_EQ((check_parts<Grid<1, 1, 3, 2>, 2>()), 1);
    // For wgmma each warp has one unbroken range of columns, which is not cut.
    EXPECT_GE((check_parts<Grid<4, 2, 2, 2>, 4>()), 2);
}

} // namespace
} // namespace ck_tile::test
