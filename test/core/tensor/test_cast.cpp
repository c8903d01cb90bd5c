// cast_tile converts several elements at once. Each must come out as type_convert gives it.
#include "ck_tile/core.hpp"
#include "core/numeric/float_model.hpp"
#include "support/device_test.hpp"
#include "support/device_vector.hpp"

namespace ck_tile::test {
namespace {

using CastTile = DeviceTest;

/// Two fours, and one element that is left over.
constexpr index_t cast_width = 9;

struct CastEach {
    template <typename X, typename Y>
    CK_TILE_DEVICE void operator()(X* from, Y* to, index_t count) const {
        using Layout = tile_layout<tile_dim<by::lane<get_warp_size()>, by::step<cast_width>>>;
        auto tile = make_static_distributed_tensor<X>(Layout{});
        for (index_t first = get_thread_id(); first < count; first += get_block_size()) {
            for (index_t i = 0; i < cast_width; ++i) {
                tile.get_thread_buffer()[i] = from[(first + i) % count];
            }
            const auto result = cast_tile<Y>(tile);
            for (index_t i = 0; i < cast_width; ++i) {
                to[first * cast_width + i] = result.get_thread_buffer()[i];
            }
        }
    }
};

/// Each input passes through each place of the tile.
template <typename Y, typename X>
void expect_casts_like_host(const std::vector<X>& inputs) {
    const auto count = static_cast<index_t>(inputs.size());
    const DeviceVector<X> from(inputs);
    const DeviceVector<Y> to(inputs.size() * cast_width, Y{});
    run_warps<CastEach>(1, from.data(), to.data(), count);
    const std::vector<Y> found = to.read();
    for (index_t i = 0; i < count * cast_width; ++i) {
        const X input = inputs[(i / cast_width + i % cast_width) % count];
        ASSERT_PRED2(same_value, type_convert<double>(found[i]),
                     type_convert<double>(type_convert<Y>(input)))
            << sizeof(X) << " bytes to " << sizeof(Y) << ": " << std::hexfloat
            << type_convert<double>(input);
    }
}

/// Every `step`th input at which the model's rounding changes, and the ends of float's range.
template <typename X>
std::vector<X> edges_of(const FloatModel& model, std::size_t step = 1) {
    const auto all = model.roundings<float>();
    std::vector<X> inputs;
    for (std::size_t i = 0; i < all.size(); i += i + step + 40 < all.size() ? step : 1) {
        inputs.push_back(type_convert<X>(all[i].input));
    }
    return inputs;
}

template <typename T>
void check_byte_casts(const FloatModel& model) {
    std::vector<T> codes(256);
    for (int code = 0; code < 256; ++code) {
        codes[code] = bit_cast<T>(static_cast<std::uint8_t>(code));
    }
    expect_casts_like_host<float>(codes);
    expect_casts_like_host<fp16_t>(codes);
    expect_casts_like_host<bf16_t>(codes);
    expect_casts_like_host<bf8_t>(codes);
    expect_casts_like_host<T>(edges_of<float>(model));
    expect_casts_like_host<T>(edges_of<fp16_t>(model));
}

TEST_F(CastTile, Fp8Fnuz) { check_byte_casts<fp8_fnuz_t>(fp8_fnuz_model); }
TEST_F(CastTile, Bf8Fnuz) { check_byte_casts<bf8_fnuz_t>(bf8_fnuz_model); }
TEST_F(CastTile, Fp8Ocp) { check_byte_casts<fp8_ocp_t>(fp8_ocp_model); }
TEST_F(CastTile, Bf8Ocp) { check_byte_casts<bf8_ocp_t>(bf8_ocp_model); }
TEST_F(CastTile, Bf16) { expect_casts_like_host<bf16_t>(edges_of<float>(bf16_model, 101)); }

} // namespace
} // namespace ck_tile::test
