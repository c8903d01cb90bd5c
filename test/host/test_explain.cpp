// explain and draw_svg on C++ objects. test/example/test_explain.py tests the words and pictures
// of distributions in depth.
#include "ck_tile/core.hpp"
#include "ck_tile/host/explain.hpp"
#include "support/device_vector.hpp"

#include <gtest/gtest.h>

namespace ck_tile::test::explained {
namespace {

constexpr index_t lanes = get_warp_size();
using Pairs = tile_layout<tile_dim<by::warp<2>>, tile_dim<by::lane<lanes>, by::step<2>>>;

template <typename F>
std::string output_of(F f) {
    ::testing::internal::CaptureStdout();
    f();
    return ::testing::internal::GetCapturedStdout();
}
template <typename T>
std::string printed(const T& x, explain_limits limits = {}) {
    return output_of([&] { explain(x, limits); });
}

/// How often `part` occurs, with each run of spaces in `text` counted as one.
int count(std::string text, const std::string& part) {
    const auto spaces = [](char a, char b) { return a == ' ' && b == ' '; };
    text.erase(std::unique(text.begin(), text.end(), spaces), text.end());
    int found = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
        ++found;
    }
    return found;
}

void expect_once(const std::string& text, std::initializer_list<std::string> parts) {
    for (const std::string& part : parts) {
        EXPECT_EQ(count(text, part), 1) << "'" << part << "' in\n" << text;
    }
}

TEST(Explain, OwnersAndLayoutAgreeWithTheCompiler) {
    using Mixed = tile_layout<tile_replicas<by::lane<2>>, tile_dim<by::step<2>, by::warp<3>>,
                              tile_dim<by::lane<4>, by::step<3>, by::lane<4>>>;
    const detail::flat_encoding& flat = detail::flat_of<Mixed::DstrEncode>;
    const detail::explaining::ownership owners(flat);
    for (index_t i = 0; i < 3 * 32 * 6; ++i) {
        const index_t warp = i / 192, lane = i / 6 % 32, slot = i % 6;
        const auto x = Mixed::get_ps_ys_to_xs_adaptor().calculate_bottom_index(
            multi_index<4>{warp, lane, slot / 3, slot % 3});
        ASSERT_EQ(owners.element({warp, lane}, slot), (std::vector<index_t>{x[0], x[1]}));
        ASSERT_EQ(owners.owner({x[0], x[1]}).warp, warp);
        ASSERT_EQ(owners.owner({x[0], x[1]}).lane, lane % 16);
    }

    const std::string text = printed(Mixed{});
    expect_once(text, {"The same encoding",
                       "tile_layout<tile_replicas<by::lane<2>>,\n tile_dim<by::step<2>, "
                       "by::warp<3>>,\n tile_dim<by::lane<4>, by::step<3>, by::lane<4>>>"});
    EXPECT_EQ(printed(Mixed::DstrEncode{}), text);
    EXPECT_EQ(draw_svg(Mixed{}), draw_svg(make_static_distributed_tensor<int>(Mixed{})));
    expect_once(draw_svg(Mixed{}, "<b>"), {"<title>&lt;b&gt;</title>"});
    EXPECT_THROW(explain(Mixed{}, {0, 1}), std::invalid_argument);
}

TEST(Explain, AnInvalidEncodingCompiles) {
    using Unowned =
        tile_distribution_encoding<sequence<>, tuple<sequence<32, 4>>, tuple<sequence<1>>,
                                   tuple<sequence<0>>, sequence<>, sequence<>>;
    expect_once(printed(Unowned{}), {"Invalid encoding: the factor (1, 1), the 4 in dimension 0"});
    EXPECT_THROW(draw_svg(Unowned{}), std::invalid_argument);
}

TEST(Explain, DescriptorsViewsAndWindows) {
    const auto rows =
        make_naive_tensor_descriptor(make_tuple(2, 3), make_tuple(10, 1), number<2>{}, number<1>{});
    expect_once(printed(rows), {"Descriptor of 2 x 3 elements, in an element space of 13",
                                "vectors of 2 columns", "0 | 0 1 2\n 1 | 10 11 12\n"});
    expect_once(
        printed(make_naive_tensor_descriptor_packed(make_tuple(long_index_t{1} << 20, 3, 1 << 20)),
                {4, 4}),
        {"0, 2 | 2097152 2097153 2097154 ... 3145727\n ...\n 1048575, 2 | 3298533834752 "});
    expect_once(printed(make_naive_tensor_descriptor_packed(make_tuple(0, 3))), {"(no elements)"});

    const float* const nowhere = nullptr;
    const auto view = make_tensor_view<address_space_enum::global>(nowhere, rows);
    const auto padded = pad_tensor_view(view, make_tuple(2, 4), sequence<0, 1>{});
    expect_once(printed(padded), {"View of 2 x 4 elements of 4 bytes, on a buffer of 13 in global",
                                  "0 | 0 1 2 .\n 1 | 10 11 12 .\n . padding"});
    expect_once(printed(make_tile_window(view, make_tuple(2, 2), {0, 2})),
                {"Window of 2 x 2 at (0, 2)", "no distribution", "| 2 3\n 0 | 2 *3\n 1 | 12 -\n"});
    expect_once(printed(make_tile_window(make_tensor_view<address_space_enum::lds>(nowhere, rows),
                                         sequence<1, 2>{}, {1, 2})),
                {"1 | 12 !13\n", "nothing checks"});
    expect_once(printed(make_tile_window(padded, make_tuple(2, 4), {0, 0}, Pairs{}, {0, 0})),
                {"lengths differ", "Owners, as warp:lane"});
    expect_once(printed(make_tile_window(view, Pairs::get_lengths(), {0, 0}, Pairs{}, {0, 0})),
                {"1 instruction of 8 bytes.\n\n"});
    expect_once(printed(make_null_tile_window(make_tuple(1, 1))), {"absent"});
}

TEST(Explain, ATileOnTheHostIsOneThreadsShare) {
    auto tile = make_static_distributed_tensor<bf16_t>(Pairs{});
    tile.get_thread_buffer()[1] = type_convert<bf16_t>(-1.5F);
    expect_once(printed(tile), {"0 | 0 -1.5\n", "1 | 1:0 1:1 "});
}

#if CK_TILE_BACKEND_EMULATOR
struct ExplainingKernel {
    void operator()(const int* data) const {
        const auto view = make_naive_tensor_view_packed<address_space_enum::global>(
            data, make_tuple(4, 2 * lanes));
        auto window = make_tile_window(view, Pairs::get_lengths(), {0, 0}, Pairs{});
        for (index_t step = 0; step < 2; ++step) {
            if (step == 0 || get_thread_id() != 1) {
                explain(load_tile(window));
            }
            move_tile_window(window, {2, 0});
        }
        explain(view);
        explain(make_tile_window(view, make_tuple(1, 1), {get_warp_id(), 0}));

        auto copies = make_static_distributed_tensor<int>(
            tile_layout<tile_replicas<by::lane<lanes / 4>>, tile_dim<by::lane<2>>>{});
        set_tile(copies, get_thread_id() == 3 ? -1 : 70 + get_warp_id());
        explain(copies);
    }
};

TEST(Explain, AKernelPrintsOncePerBlock) {
    using detail::explaining::cat;
    const DeviceVector<int> data(tabulate(8 * lanes, [](int i) { return i + 1000; }));
    const auto run = [&](index_t blocks) {
        return output_of([&] {
            launch_kernel({}, make_kernel(ExplainingKernel{}, blocks, 2 * lanes, 0, data.data()));
        });
    };
    const std::string text = run(1);
    expect_once(text, {"0 | 1000 1001 1002 ", cat("1 | ", 1000 + 2 * lanes, " "),
                       cat("0 | ", 1000 + 4 * lanes, " ", 1001 + 4 * lanes, " . . "),
                       "did not make this call", "View of", "1 x 1 at (0, 0)", "1 x 1 at (1, 0)",
                       cat("block 0, thread ", lanes, ":"), "0 | 70 ?70\n", "0 | 71 71\n"});
    EXPECT_EQ(count(text, cat("Left out: ", lanes / 2, " threads")), 2);
    EXPECT_EQ(count(text, "test_explain.cpp:"), 7);
    EXPECT_LT(text.find("did not make this call"), text.find("View of"));
    EXPECT_EQ(count(run(5), "test_explain.cpp:"), 35);
}
#endif

} // namespace
} // namespace ck_tile::test::explained
