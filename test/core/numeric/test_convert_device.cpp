// The GPUs convert with instructions where they have them; the results must be the host's.
#include "ck_tile/core.hpp"
#include "ck_tile/host/device_memory.hpp"
#include "ck_tile/host/kernel_launch.hpp"
#include "core/numeric/float_model.hpp"
#include "support/device_test.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace ck_tile::test {
namespace {

constexpr index_t convert_threads = 256;

template <typename Y, typename X>
struct ConvertKernel {
    CK_TILE_DEVICE void operator()(const X* from, Y* to, index_t count) const {
        for (index_t i = get_thread_global_1d_id(); i < count; i += convert_threads) {
            to[i] = type_convert<Y>(from[i]);
        }
    }
};

template <typename Y, typename X>
void expect_device_converts_like_host(const std::vector<X>& inputs) {
    const auto count = static_cast<index_t>(inputs.size());
    const DeviceMem from(inputs.size() * sizeof(X));
    const DeviceMem to(inputs.size() * sizeof(Y));
    from.ToDevice(inputs.data());
    launch_kernel(stream_config{}, make_kernel(ConvertKernel<Y, X>{}, 1, convert_threads, 0,
                                               static_cast<const X*>(from.GetDeviceBuffer()),
                                               static_cast<Y*>(to.GetDeviceBuffer()), count));
    std::vector<Y> results(inputs.size());
    to.FromDevice(results.data());
    for (index_t i = 0; i < count; ++i) {
        ASSERT_PRED2(same_value, type_convert<double>(results[i]),
                     type_convert<double>(type_convert<Y>(inputs[i])))
            << sizeof(X) << "-byte input " << std::hexfloat << type_convert<double>(inputs[i]);
    }
}

template <typename Wide>
std::vector<Wide> rounding_inputs(const FloatModel& model) {
    std::vector<Wide> inputs{static_cast<Wide>(2.117582368e-22f), bit_cast<float>(0x7FFF8C22)};
    for (const Rounding<Wide>& rounding : model.roundings<Wide>()) {
        inputs.push_back(rounding.input);
    }
    return inputs;
}

template <typename T>
void check_device_conversions(const FloatModel& model) {
    std::vector<T> codes(model.code_count());
    for (unsigned code = 0; code < model.code_count(); ++code) {
        codes[code] = bit_cast<T>(static_cast<code_t<T>>(code));
    }
    expect_device_converts_like_host<float>(codes);
    expect_device_converts_like_host<T>(rounding_inputs<float>(model));
    expect_device_converts_like_host<T>(rounding_inputs<double>(model));
}

using ConvertOnDevice = DeviceTest;

TEST_F(ConvertOnDevice, Fp16) { check_device_conversions<fp16_t>(fp16_model); }
TEST_F(ConvertOnDevice, Bf16) { check_device_conversions<bf16_t>(bf16_model); }
TEST_F(ConvertOnDevice, Fp8Fnuz) { check_device_conversions<fp8_fnuz_t>(fp8_fnuz_model); }
TEST_F(ConvertOnDevice, Bf8Fnuz) { check_device_conversions<bf8_fnuz_t>(bf8_fnuz_model); }
TEST_F(ConvertOnDevice, Fp8Ocp) { check_device_conversions<fp8_ocp_t>(fp8_ocp_model); }
TEST_F(ConvertOnDevice, Bf8Ocp) { check_device_conversions<bf8_ocp_t>(bf8_ocp_model); }

} // namespace
} // namespace ck_tile::test
