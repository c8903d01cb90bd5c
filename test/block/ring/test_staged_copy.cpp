// Staged copies from matrices of random sizes, strides and alignments, at random origins.
#include "ck_tile/block.hpp"
#include "ck_tile/host/launch_tiles.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <random>

namespace ck_tile::test {
namespace {

using StagedCopy = DeviceTest;
constexpr auto aligned = tile_access::aligned, any = tile_access::any;

template <typename Source, index_t Threads>
struct CopyOut {
    static constexpr index_t kBlockSize = Threads;
    using Tile = typename Source::LdsTile;
    using T = typename Tile::DataType;

    CK_TILE_DEVICE void operator()(index_t, const Source& from, tile_origin at, T* to) const {
        __shared__ Tile lds;
        staged_copy<Source, Threads> copy;
        copy.start(from, at);
        copy.finish(lds);
        block_sync_lds();
        const auto view = lds.window().get_bottom_tensor_view();
        for (index_t i = get_thread_id(); i < Tile::kRows * Tile::kColumns; i += Threads) {
            to[i] = view.template get_vectorized_elements<T>(make_tensor_coordinate(
                view.get_tensor_descriptor(), {i / Tile::kColumns, i % Tile::kColumns}));
        }
    }
};

/// No element of the allocation is zero, and the matrix ends where the allocation does.
template <typename T, index_t Rows, index_t Columns, index_t Threads, tile_access Access,
          bool EitherOrder>
void expect_copies() {
    using Source = tile_source<lds_tile<T, Rows, Columns>, Access, EitherOrder>;
    constexpr index_t unit = Access == any ? 1 : 16 / sizeof(T);
    std::mt19937 random(Rows * Columns + sizeof(T));
    const auto below = [&](index_t n) { return static_cast<index_t>(random() % n); };
    const auto units_below = [&](index_t n) { return unit * below(1 + below(n / unit)); };
    for (int round = 0; round < 40; ++round) {
        const bool turned = EitherOrder && round % 2 == 1;
        const index_t lines = 1 + below(1 + below(2 * (turned ? Columns : Rows)));
        const index_t width = unit + units_below(2 * (turned ? Rows : Columns));
        const bool overlaps = Access == any && round % 5 == 0;
        const index_t stride = overlaps ? below(width) : width + unit * below(3);
        const index_t skipped = unit * below(9), line = below(lines + 2);
        const index_t along = round % 3 == 0 ? 0 : unit * below(width / unit + 2);
        SCOPED_TRACE(testing::Message() << lines << " lines of " << width << ", stride " << stride
                                        << ", from " << line << ", " << along);

        std::vector<T> values(skipped + (lines - 1) * stride + width);
        for (T& value : values) {
            value = static_cast<T>(std::uint64_t{random()} << 32 | random() | 1);
        }
        const DeviceVector<T> from(values), to(Rows * Columns, T{7});
        const global_matrix<const T> matrix{from.data() + skipped, lines, width, stride, turned};
        launch_tiles<CopyOut<Source, Threads>>(
            nullptr, 1, Source(matrix), tile_origin{turned ? along : line, turned ? line : along},
            to.data());

        const std::vector<T> found = to.read();
        for (index_t i = 0; i < Rows * Columns; ++i) {
            const index_t y = line + (turned ? i % Columns : i / Columns);
            const index_t x = along + (turned ? i / Columns : i % Columns);
            ASSERT_EQ(found[i], y < lines && x < width ? values[skipped + y * stride + x] : 0) << i;
        }
    }
}

TEST_F(StagedCopy, AlignedMatricesOfEitherOrder) {
    expect_copies<std::uint8_t, 32, 64, 64, aligned, true>();
    expect_copies<std::uint16_t, 80, 48, 64, aligned, true>();
    expect_copies<std::uint32_t, 16, 32, 64, aligned, true>();
    expect_copies<std::uint64_t, 16, 12, 64, aligned, true>();
}

TEST_F(StagedCopy, UnitsOfOneAndTwoLines) {
    expect_copies<std::uint16_t, 8, 48, 64, aligned, false>();
    expect_copies<std::uint16_t, 16, 64, 64, aligned, false>();
    expect_copies<std::uint32_t, 8, 32, 64, any, false>();
}

TEST_F(StagedCopy, AnyMatrix) {
    expect_copies<std::uint8_t, 16, 32, 64, any, true>();
    expect_copies<std::uint16_t, 32, 32, 64, any, true>();
    expect_copies<std::uint64_t, 8, 8, 64, any, true>();
}

template <typename From, typename To>
void expect_converts(bool turned) {
    using Source = tile_source<lds_tile<To, 32, 48>, aligned, true, From>;
    constexpr index_t lines = 19, width = 32, stride = 48;
    std::vector<From> values((lines - 1) * stride + width);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = bit_cast<From>(
            static_cast<detail::word<sizeof(From)>>(i * (sizeof(From) == 1 ? 7 : 73) + i / 256));
    }
    const DeviceVector<From> from(values);
    const DeviceVector<To> to(32 * 48, To{7});
    const Source source(global_matrix<const From>{from.data(), lines, width, stride, turned});
    launch_tiles<CopyOut<Source, 64>>(nullptr, 1, source, tile_origin{0, 0}, to.data());
    const std::vector<To> found = to.read();
    for (index_t i = 0; i < 32 * 48; ++i) {
        const index_t y = turned ? i % 48 : i / 48, x = turned ? i / 48 : i % 48;
        const float wanted =
            y < lines && x < width
                ? type_convert<float>(type_convert<To>(type_convert<float>(values[y * stride + x])))
                : 0;
        ASSERT_TRUE(isnan(wanted) ? isnan(found[i]) : type_convert<float>(found[i]) == wanted) << i;
    }
}

TEST_F(StagedCopy, ConvertsItsElements) {
    for (const bool turned : {false, true}) {
        expect_converts<fp8_fnuz_t, fp16_t>(turned);
        expect_converts<bf8_ocp_t, bf16_t>(turned);
        expect_converts<fp16_t, bf16_t>(turned);
    }
}

using Small = tile_source<lds_tile<std::uint16_t, 8, 48>>;

TEST_F(StagedCopy, FarOriginsAndLongStridesDoNotWrap) {
    const DeviceVector<std::uint16_t> from(8, 5), to(8 * 48, 7);
    // In 32 bits, row 2 and column 2^31 would both start where row 0 does.
    const Small source(row_major_matrix(from.data(), 1, 8, 1 << 30));
    for (const tile_origin at : {tile_origin{0, 0}, {2, 0}, {1 << 30, 0}, {0, 2'000'000'000}}) {
        launch_tiles<CopyOut<Small, 64>>(nullptr, 1, source, at, to.data());
        std::vector<std::uint16_t> wanted(8 * 48, 0);
        std::fill_n(wanted.begin(), at.row + at.column == 0 ? 8 : 0, 5);
        EXPECT_EQ(to.read(), wanted);
    }
}

TEST_F(StagedCopy, RefusesOverlappingLinesAndNegativeOrigins) {
    const DeviceVector<std::uint16_t> from(64, 5), to(8 * 48, 7);
    EXPECT_THROW(Small(row_major_matrix(from.data(), 2, 16, 8)), std::invalid_argument);
#if CK_TILE_BACKEND_EMULATOR
    const Small source(row_major_matrix(from.data(), 2, 16));
    EXPECT_THROW(
        (launch_tiles<CopyOut<Small, 64>>(nullptr, 1, source, tile_origin{-1, 0}, to.data())),
        std::logic_error);
#endif
}

} // namespace
} // namespace ck_tile::test
