#include "ck_tile/block/run/ragged_run.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <numeric>
#include <random>

namespace ck_tile::test {
namespace {

using RaggedRun = DeviceTest;
using Element = std::int16_t;
constexpr index_t lanes = get_warp_size(), vector = 8, room = 4 * lanes * vector;
constexpr Element untouched = -1;

enum class method { checked, window, promised };

/// Copies n elements, in vectors that are aligned in the output.
template <typename Offset>
struct CopyRun {
    CK_TILE_DEVICE void operator()(method how, const Element* x, Element* y, index_t n) const {
        const ragged_run<const Element, Offset> in(x, n);
        const ragged_run<Element, Offset> out(y, n);
        for (index_t first = -out.lead(); first < n; first += lanes * vector) {
            const index_t at = first + get_lane_id() * vector;
            if (how == method::checked) {
                out.store(at, in.load(at));
            } else if (how == method::window) {
                using Layout = tile_layout<tile_dim<by::lane<lanes>, by::step<vector>>>;
                store_tile(out.window(first, Layout{}), load_tile(in.window(first, Layout{})));
            } else if (n > 0) {
                const auto nearest = [&](index_t k) { return clamp(at + k, 0, n - 1); };
                out.store_or_scatter(out.has_vector(at), at,
                                     in.load_or_gather(in.has_vector(at), at, nearest), nearest,
                                     [&](index_t k) { return nearest(k) == at + k; });
            }
        }
    }
};

std::vector<Element> counting_from_one() {
    std::vector<Element> values(room);
    std::iota(values.begin(), values.end(), 1);
    return values;
}

template <typename Offset>
void expect_exact_copies() {
    std::mt19937 random(sizeof(Offset));
    const std::vector<Element> values = counting_from_one();
    const DeviceVector<Element> x(values);
    for (int round = 0; round < 90; ++round) {
        const auto from = static_cast<index_t>(random() % 24),
                   to = static_cast<index_t>(random() % 24);
        const auto n = static_cast<index_t>(random() % (round < 45 ? 20 : room - 24)) - 2;
        const DeviceVector<Element> y(room, untouched);
        run_warps<CopyRun<Offset>>(1, static_cast<method>(round % 3), x.data() + from,
                                   y.data() + to, n);
        std::vector<Element> expected(room, untouched);
        std::copy_n(values.begin() + from, max(n, 0), expected.begin() + to);
        ASSERT_EQ(y.read(), expected) << "round " << round;
    }
}

TEST_F(RaggedRun, CopiesAnyLengthAtAnyAlignment) {
    expect_exact_copies<index_t>();
    expect_exact_copies<long_index_t>();
}

/// Each lane writes four vectors that it has loaded in different ways, by way of LDS.
struct LoadEachWay {
    CK_TILE_DEVICE void operator()(const Element* x, Element* y) const {
        alignas(16) __shared__ Element memory[lanes * vector];
        const lds_run<Element> lds(memory, lanes * vector);
        const ragged_run in(x + 3, 21), all(x, room);
        const ragged_run out(y, room);
        const index_t lane = get_lane_id();
        out.store_aligned(4 * lane * vector, in.load(lane - 10));
        out.store_aligned((4 * lane + 1) * vector, in.load(lane - 10, 99));
        out.store_aligned((4 * lane + 2) * vector, all.load_unaligned(lane));
        lds.store_aligned(lane * vector, all.load_once(lane * vector));
        out.store_aligned((4 * lane + 3) * vector,
                          lds.load_or_gather(lane % 2 == 0, lane * vector));
    }
};

TEST_F(RaggedRun, EachLoad) {
    const DeviceVector<Element> x(counting_from_one()), y(room, untouched);
    run_warps<LoadEachWay>(1, x.data(), y.data());
    const std::vector<Element> found = y.read();
    for (index_t i = 0; i < room; ++i) {
        const index_t lane = i / vector / 4, k = i % vector, at = lane - 10 + k;
        const bool inside = 0 <= at && at < 21;
        const index_t expected[] = {inside ? at + 4 : 0, inside ? at + 4 : 99, lane + k + 1,
                                    lane * vector + k + 1};
        ASSERT_EQ(found[i], expected[i / vector % 4]) << i;
    }
}

/// Odd lanes ask for nothing, at a position that is outside the run.
struct LoadInEvenLanes {
    CK_TILE_DEVICE void operator()(const Element* x, Element* y) const {
        const index_t at = get_lane_id() * vector;
        const bool wanted = get_lane_id() % 2 == 0;
        ragged_run(y, room).store_aligned(
            at,
            ragged_run<const Element, index_t>(x, room).load_aligned_if(wanted, wanted ? at : -3));
    }
};

TEST_F(RaggedRun, ALoadThatIsNotWantedGivesZeros) {
    const DeviceVector<Element> x(counting_from_one()), y(room, untouched);
    run_warps<LoadInEvenLanes>(1, x.data(), y.data());
    const std::vector<Element> found = y.read();
    for (index_t i = 0; i < lanes * vector; ++i) {
        ASSERT_EQ(found[i], i / vector % 2 == 0 ? i + 1 : 0) << i;
    }
}

/// The positions are so far out that their offsets in bytes wrap round into the run.
struct ReachFarOutside {
    CK_TILE_DEVICE void operator()(int* data) const {
        const ragged_run<int, index_t> run(data, 8);
        if (get_lane_id() == 0) {
            run.store(0, run.load<1>(1 << 30));
            run.store((1 << 30) + 1, thread_buffer<int, 1>{3});
            run.store((1 << 30) + 4, thread_buffer<int, 4>{3});
        }
    }
};

TEST_F(RaggedRun, APositionFarOutsideDoesNotWrap) {
    const DeviceVector<int> data(8, 7);
    run_warps<ReachFarOutside>(1, data.data());
    EXPECT_EQ(data.read(), (std::vector{0, 7, 7, 7, 7, 7, 7, 7}));
}

struct LoadAligned {
    CK_TILE_DEVICE void operator()(const Element* x, index_t at) const {
        ignore = ragged_run(x, 20).load_aligned(at);
    }
};

TEST_F(RaggedRun, TheCheckerHoldsAKernelToItsPromise) {
    if (!is_emulated()) {
        GTEST_SKIP() << "a GPU checks nothing";
    }
    const DeviceVector<Element> x(room, 0);
    EXPECT_NO_THROW(run_warps<LoadAligned>(1, x.data(), 8));
    EXPECT_THROW(run_warps<LoadAligned>(1, x.data(), 4), std::runtime_error);
    EXPECT_THROW(run_warps<LoadAligned>(1, x.data(), 16), std::runtime_error);
}

} // namespace
} // namespace ck_tile::test
