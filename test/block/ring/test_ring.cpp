// Tile sources, sinks, staged copies, the ring and the main loop.
#include "ring_kernels.hpp"
#include "support/chip.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

#include <random>
#include <thread>

namespace ck_tile::test {
namespace {

using Rings = DeviceTest;
constexpr auto by_rows = matrix_order::row_major, by_columns = matrix_order::column_major;

/// A batch of matrices of small integers, with gaps between their lines.
template <typename T>
struct Matrices {
    Matrices(index_t rows, index_t columns, matrix_order order, index_t batches, index_t gap,
             unsigned seed)
        : shape(order == by_rows ? row_major_matrix<T>(nullptr, rows, columns, columns + gap)
                                 : column_major_matrix<T>(nullptr, rows, columns, rows + gap)),
          values(random_values(batches * shape.lines * shape.stride + 1, seed)), device(values) {
        shape = shape.batched(batches, shape.lines * shape.stride);
        shape.data = device.data();
    }
    static std::vector<T> random_values(std::size_t count, unsigned seed) {
        std::mt19937 random(seed);
        std::vector<T> drawn(count);
        for (T& each : drawn) {
            each = type_convert<T>(static_cast<float>(random() % 7 + 1));
        }
        return drawn;
    }
    std::size_t offset(index_t batch, index_t row, index_t column) const {
        return batch * shape.batch_stride +
               (shape.transposed ? column * shape.stride + row : row * shape.stride + column);
    }
    float at(index_t batch, index_t row, index_t column) const {
        return row < shape.rows() && column < shape.columns()
                   ? type_convert<float>(values[offset(batch, row, column)])
                   : 0;
    }
    global_matrix<const T> input() const { return shape; }

    global_matrix<T> shape;
    std::vector<T> values;
    DeviceVector<T> device;
};

template <typename Tile, index_t Threads, ring_copies Copies = ring_copies::best,
          tile_access Access = tile_access::aligned>
void expect_tiles() {
    using T = typename Tile::DataType;
    constexpr index_t unit = Access == tile_access::any ? 1 : 16 / sizeof(T);
    constexpr index_t size = Tile::kRows * Tile::kColumns, down = 2, across = 11, batches = 2;
    std::mt19937 random(size);
    for (int round = 0; round < 3; ++round) {
        const auto length = [&](index_t most) {
            return round == 0 ? 0 : unit * static_cast<index_t>(1 + random() % (most / unit));
        };
        const index_t rows = length(down * Tile::kRows), columns = length(across * Tile::kColumns);
        SCOPED_TRACE(testing::Message() << rows << " x " << columns << " in tiles of "
                                        << Tile::kRows << " x " << Tile::kColumns);
        const Matrices<T> from(rows, columns, Tile::kOrder, batches, unit, round);
        const DeviceVector<T> to(batches * down * across * size, type_convert<T>(9.0F));
        launch_ring(
            nullptr,
            CopyThroughRing<Tile, Threads, Copies, Access>{from.input(), to.data(), down, across},
            batches * down);
        const std::vector<T> found = to.read();
        for (index_t i = 0; i < static_cast<index_t>(found.size()); ++i) {
            const index_t tile = i / size, within = i % size;
            ASSERT_EQ(type_convert<float>(found[i]),
                      from.at(tile / across / down,
                              tile / across % down * Tile::kRows + within / Tile::kColumns,
                              tile % across * Tile::kColumns + within % Tile::kColumns))
                << "tile " << tile << ", element " << within;
        }
    }
}

TEST_F(Rings, TilesArriveWithZerosBeyondTheEdges) {
    expect_tiles<lds_tile<fp16_t, 72, 128>, 128>();
    expect_tiles<lds_tile<fp16_t, 128, 64, by_columns>, 256>();
    expect_tiles<lds_tile<float, 8, 32>, 128>();
    expect_tiles<lds_tile<fp16_t, 16, 48>, 128>();
    expect_tiles<lds_tile<fp16_t, 32, 32, by_columns>, 128>();
}

TEST_F(Rings, RegistersTakeAnyAlignmentAndTurnAnyType) {
    constexpr auto registers = ring_copies::registers;
    expect_tiles<lds_tile<fp16_t, 64, 64, by_columns>, 128, registers, tile_access::any>();
    expect_tiles<lds_tile<fp8_t, 32, 128, by_columns>, 64, registers>();
}

/// Calls f(batch, row, column, sum) for each element of a times the transpose of b.
template <typename F>
void for_each_product(const Matrices<fp16_t>& a, const Matrices<fp16_t>& b, index_t batches,
                      index_t m, index_t n, index_t k, F f) {
    for (index_t i = 0; i < batches * m * n; ++i) {
        const index_t batch = i / (m * n), row = i / n % m, column = i % n;
        float sum = 0;
        for (index_t along = 0; along < k; ++along) {
            sum += a.at(batch, row, along) * b.at(batch, column, along);
        }
        f(batch, row, column, sum);
    }
}

template <typename C, index_t M, index_t N, matrix_order BOrder, bool Overlaps,
          ring_copies Copies = ring_copies::best>
void expect_products(index_t m, index_t n, index_t k, index_t batches, index_t gap_of_d) {
    SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k);
    using Kernel = TwoProducts<C, M, N, BOrder, Overlaps, Copies>;
    const Matrices<fp16_t> a(m, k, by_rows, batches, 8, 1), b(n, k, BOrder, batches, 0, 2);
    const Matrices<C> c(m, n, by_rows, batches, 8, 3), d(m, n, by_rows, batches, gap_of_d, 4);
    launch_main_loop(nullptr, Kernel{a.input(), b.input(), c.shape, d.shape},
                     GemmPairScheduler(batches, m, n, M, N, integer_divide_ceil(k, 64)), true);

    std::vector<C> c_wanted = c.values, d_wanted = d.values;
    for_each_product(
        a, b, batches, m, n, k, [&](index_t batch, index_t row, index_t column, float sum) {
            c_wanted[c.offset(batch, row, column)] = type_convert<C>(sum);
            d_wanted[d.offset(batch, row, column)] = type_convert<C>(sum + Kernel::warps - 1);
        });
    EXPECT_TRUE(c.device.read() == c_wanted);
    EXPECT_TRUE(d.device.read() == d_wanted);
}

TEST_F(Rings, TheMainLoopMultipliesAndStoresInsideItsSinks) {
    const index_t batches = is_emulated() ? 3 : 70;
    expect_products<fp16_t, 64, 64, by_rows, true>(136, 120, 200, batches, 1);
    expect_products<fp16_t, 64, 64, by_rows, true>(64, 248, 712, 1, 0);
    expect_products<fp16_t, 64, 64, by_rows, true>(72, 72, 0, 2, 0);
    expect_products<float, 128, 64, by_columns, false>(250, 72, 136, batches, 3);
    expect_products<float, 64, 64, by_columns, true, ring_copies::registers>(70, 72, 136, 2, 3);
}

template <index_t Columns>
void expect_narrow_product(tile_pairing pairing) {
    constexpr index_t m = 150, n = 104, k = 200, batches = 3;
    const Matrices<fp16_t> a(m, k, by_rows, batches, 8, 1), b(n, k, by_rows, batches, 0, 2);
    const Matrices<float> c(m, n, by_rows, batches, 4, 3);
    const NarrowProduct<Columns> kernel{
        a.input(), {b.input(), rows_beyond::unspecified, {Columns, true}}, c.shape};
    launch_main_loop(nullptr, kernel, GemmPairScheduler(batches, m, n, 64, Columns, 4, 1, pairing));
    std::vector<float> wanted = c.values;
    for_each_product(a, b, batches, m, n, k,
                     [&](index_t batch, index_t row, index_t column, float sum) {
                         wanted[c.offset(batch, row, column)] = sum;
                     });
    EXPECT_TRUE(c.device.read() == wanted) << Columns << " columns";
}

/// With one batch each block has one tile, whose last step lies where it then stores.
TEST_F(Rings, ATransposedTileGoesToAnyMatrix) {
    constexpr index_t n = 72, k = 640;
    for (const auto& [m, batches] : {std::pair{136, 1}, {133, multiprocessor_count() / 4 + 1}}) {
        const Matrices<fp16_t> a(m, k, by_rows, batches, 8, 1), b(n, k, by_rows, batches, 0, 2);
        const Matrices<fp16_t> c(m, n, by_rows, batches, 0, 3), d(n, m, by_rows, batches, 8, 4);
        launch_main_loop(nullptr, ProductAndTranspose{a.input(), b.input(), c.shape, d.shape},
                         GemmTileScheduler(batches, m, n, 128, 64, k / 64));
        std::vector<fp16_t> product = c.values, turned = d.values;
        for_each_product(a, b, batches, m, n, k,
                         [&](index_t batch, index_t row, index_t column, float sum) {
                             product[c.offset(batch, row, column)] =
                                 turned[d.offset(batch, column, row)] = type_convert<fp16_t>(sum);
                         });
        EXPECT_TRUE(c.device.read() == product) << m;
        EXPECT_TRUE(d.device.read() == turned) << m;
    }
}

TEST_F(Rings, TilesNarrowerThanTheirStageInEachKindOfPair) {
    for (const auto pairing :
         {tile_pairing::none, tile_pairing::shares_a, tile_pairing::shares_b}) {
        expect_narrow_product<24>(pairing);
        expect_narrow_product<48>(pairing);
    }
    const Matrices<fp16_t> b(8, 8, by_rows, 1, 0, 2);
    using Source = tile_source<lds_tile<fp16_t, 64, 64>>;
    EXPECT_THROW(Source(b.input(), rows_beyond::zeros, {.rows = 12}), std::invalid_argument);
    EXPECT_THROW(Source(b.input(), rows_beyond::zeros, {.rows = 72}), std::invalid_argument);
}

template <bool CopiesSource>
std::vector<float> sum_and_read_back(const Matrices<fp16_t>& a, index_t row) {
    const DeviceVector<float> c(128 * 64, 0), out(128, 0);
    // This thread has made no call to the runtime when it describes the matrices.
    std::exception_ptr error;
    std::thread([&] {
        try {
            const SumAndReadBack<CopiesSource> kernel{a.shape, row_major_matrix(c.data(), 128, 64),
                                                      c.data() + 127 * 64, out.data(), row};
            launch_main_loop(nullptr, kernel, TenTiles{});
        } catch (...) {
            error = std::current_exception();
        }
    }).join();
    if (error) {
        std::rethrow_exception(error);
    }
    return out.read();
}

TEST_F(Rings, ConsumersSkipTilesReduceTogetherAndSeeTheirStores) {
    const Matrices<fp16_t> a(640, 128, by_rows, 1, 0, 6);
    constexpr index_t row = 6 * 64;
    std::vector<float> wanted(128, 7);
    std::fill_n(wanted.begin(), 64, 0);
    for (index_t i = 0; i < 64 * 64 * 128; ++i) {
        wanted[i % 64] += a.at(0, row + i / 64 % 64, i / 4096) * a.at(0, row + i % 64, i / 4096);
    }
    EXPECT_EQ(sum_and_read_back<false>(a, row), wanted);
#if CK_TILE_DETAIL_EMULATED_SM == 90
    EXPECT_THROW(sum_and_read_back<true>(a, row), std::logic_error);
#endif
}

struct CopyInTwoHalves {
    static constexpr index_t kBlockSize = 64;
    using Tile = lds_tile<float, 8, 32>;

    CK_TILE_DEVICE void operator()(index_t, const tile_source<Tile>& from, float* to) const {
        __shared__ Tile lds;
        staged_copy<tile_source<Tile>, kBlockSize> copy;
        copy.start(from, {3, 4});
        copy.finish(lds);
        block_sync_lds();
        using Rows = tile_layout<tile_dim<by::step<8>>, tile_dim<by::lane<32>>>;
        if (get_thread_id() < 32) {
            const auto view =
                make_naive_tensor_view_packed<address_space_enum::global>(to, Rows::get_lengths());
            store_tile(make_tile_window(view, Rows::get_lengths(), {0, 0}),
                       load_tile(make_tile_window(lds.window(), Rows{})));
        }
    }
};

TEST_F(Rings, AStagedCopyNeedsNoRing) {
    if (CK_TILE_BACKEND_NVIDIA && get_warp_size() == 64) {
        GTEST_SKIP() << "a pair of warps needs all of its lanes";
    }
    const Matrices<float> from(9, 20, by_rows, 1, 4, 5);
    const DeviceVector<float> to(8 * 32, -1);
    launch_tiles<CopyInTwoHalves>(nullptr, 1, tile_source<CopyInTwoHalves::Tile>(from.input()),
                                  to.data());
    const std::vector<float> found = to.read();
    for (index_t i = 0; i < 8 * 32; ++i) {
        ASSERT_EQ(found[i], from.at(0, 3 + i / 32, 4 + i % 32)) << i;
    }
}

template <typename Made, typename T>
std::string refusal_of(const global_matrix<T>& matrix) {
    try {
        const Made made(matrix);
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
    return "";
}

TEST_F(Rings, AMatrixThatDoesNotSuitIsNamed) {
    using Source = tile_source<lds_tile<fp16_t, 64, 64>>;
    const DeviceVector<fp16_t> memory(64, fp16_t{});
    const fp16_t* const data = memory.data();
    const auto expect_words = [](const std::string& refusal, const char* words) {
        EXPECT_NE(refusal.find(words), std::string::npos) << refusal;
    };
    EXPECT_EQ(refusal_of<Source>(row_major_matrix(data, 4, 8)), "");
    expect_words(refusal_of<Source>(row_major_matrix(data, 4, 9)), "4 rows of 9 elements");
    expect_words(refusal_of<Source>(row_major_matrix(data + 1, 4, 8)), "starts 2 bytes past");
    expect_words(refusal_of<Source>(column_major_matrix(data, 8, 8)), "needs a row_major_matrix");
    expect_words(refusal_of<Source>(row_major_matrix(data, -4, 8)), "negative");
    expect_words(refusal_of<Source>(row_major_matrix(data, 1 << 20, 1 << 11)), "2 GiB");
    expect_words(refusal_of<Source>(row_major_matrix<const fp16_t>(nullptr, 4, 8)), "null");
    expect_words(refusal_of<tile_sink<fp16_t>>(column_major_matrix(memory.data(), 8, 8)),
                 "row-major");
    expect_words(refusal_of<tile_sink<fp16_t>>(row_major_matrix(memory.data(), 2, 8, 4)),
                 "overlap");
}

struct UsesTma {
    using Ring = block_ring<lds_tile<fp16_t, 64, 64>, 128>;
    int* answer;

    template <typename End>
    CK_TILE_DEVICE void operator()(End&) const {
        *answer = End::uses_tma ? 1 : 0;
    }
};

TEST(RingDepth, FillsTheBlocksShareOfLds) {
    using Ring = NarrowProduct<40>::Ring;
    EXPECT_EQ(Ring::depth(2).stages, 6);
    EXPECT_EQ(Ring::depth(1).stages, 12);
    EXPECT_EQ(Ring::depth(1).stages_for_one_tile, 14);
    EXPECT_EQ(Ring::depth(2, 12 << 10).stages, 8);
    EXPECT_EQ(Ring::depth(1, 1024).stages, 16);
    EXPECT_THROW(Ring::depth(3), std::invalid_argument);
    EXPECT_THROW(Ring::depth(1, 17 << 10), std::invalid_argument);
}

TEST_F(Rings, HopperTakesTma) {
    const DeviceVector<int> answer(1, -1);
    launch_ring(nullptr, UsesTma{answer.data()}, 1);
    EXPECT_EQ(answer.read()[0], has_tma_gemm() ? 1 : 0);
}

} // namespace
} // namespace ck_tile::test
