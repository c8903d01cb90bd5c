// CK Tile's functions and functors on numbers, its random numbers and its conversion in pairs.
#include "emulator/hip/hip_test.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace ck_tile::test {
namespace {

using CompatArithmetic = DeviceTest;

static_assert(log2e_v<> == 0x1.71547652b82fep0 && log2e_v<float> == 0x1.715476p0F);
static_assert(scales{3}(4) == 12 && scales{0.5F}(3) == 1.5F);
static_assert(saturates<fp8_fnuz_t>{}(1e3F) == 240 && saturates<fp8_ocp_t>{}(-1e3F) == -448);
static_assert(saturates<std::int8_t>{}(-300) == -128 && saturates<std::int8_t>{}(5.5F) == 5.5F);
static_assert(saturates<float>{}(INT32_MIN) == INT32_MIN && saturates<std::uint8_t>{}(-1) == 0);
static_assert(std::is_same_v<decltype(saturates<fp8_ocp_t>{}(1.0)), double>);
static_assert(composes(scales{2}, saturates<std::int8_t>{}, scales{100})(3) == 254);
static_assert(neg(type_convert<bf16_t>(3)) == -3 && rcp(type_convert<fp16_t>(4)) == 0.25F);
static_assert(sad_u32(3, 0xF0000000, 5) == 0xF0000002 && sad_u32(9, 2, 1) == 8);
static_assert(sad_u16(1, 65535, 2) == 65536);
static_assert(ReduceOp::AbsMax{}(2, -3) == 3, "ReduceOp comes with core.hpp");

using Quantise = composes<saturates<fp8_fnuz_t>, scales<float>>;

__global__ void functors(int* failed_line, Quantise quantise, mdiv seven) {
    KERNEL_CHECK(quantise(10.0F) == 80 && quantise(-100.0F) == -240);
    KERNEL_CHECK(ck_tile::isnan(quantise(numeric<float>::quiet_NaN())));
    KERNEL_CHECK(composes([](int x) { return x + 1; }, identity{}, scales{2})(5) == 11);
    KERNEL_CHECK(seven.get() == 7 && seven.div(0xFFFFFFFF) == 613566756);
}
TEST_F(CompatArithmetic, FunctorsAreKernelArguments) {
    const Quantise quantise = composes(saturates<fp8_fnuz_t>{}, scales{8.0F});
    EXPECT_EQ(failed_line_of(functors, 1, 1, quantise, mdiv(7)), 0);
}

TEST(CompatDivision, AgreesWithTheDivideInstruction) {
    std::mt19937 random(1);
    mdiv divisor;
    EXPECT_EQ(divisor.div(9), 9U);
    for (int i = 0; i < 20000; ++i) {
        const std::uint32_t d = std::max<std::uint32_t>(random() >> (1 + i % 31), 1);
        const std::uint32_t x = i % 3 == 0 ? UINT32_MAX / d * d - i % 2 : random();
        std::uint32_t quotient = 0, remainder = 0;
        divisor.update(d);
        divisor.divmod(x, quotient, remainder);
        ASSERT_EQ(std::pair(quotient, remainder), std::pair(x / d, x % d)) << x << " / " << d;
    }
    EXPECT_THROW(mdiv(1U << 31), std::length_error);
}

#define EACH_FUNCTION(F, x)                                                                        \
    F::expm1(x), F::sin(x), F::cos(x), F::tan(x), F::asin(x), F::acos(x), F::atan(x), F::sinh(x),  \
        F::cosh(x), F::tanh(x), F::asinh(x), F::atanh(x), F::ceil(x), F::floor(x), F::pow(x, x)

template <typename T>
struct Elementary {
    CK_TILE_DEVICE void operator()(T x, T above_one, double* results) const {
        const T values[] = {EACH_FUNCTION(ck_tile, x), ck_tile::acosh(above_one)};
        static_assert(std::is_same_v<decltype(ck_tile::tanh(x)), T> &&
                      std::is_same_v<decltype(ck_tile::pow(x, x)), T>);
        if (get_thread_id() == 0) {
            for (const T value : values) {
                *results++ = type_convert<double>(value);
            }
        }
    }
};

template <typename T>
void check_elementary(double tolerance) {
    const std::vector<double> expected{EACH_FUNCTION(std, 0.625), std::acosh(2.5)};
    const DeviceVector<double> results(expected.size(), -1);
    run_warps<Elementary<T>>(1, type_convert<T>(0.625), type_convert<T>(2.5), results.data());
    const std::vector<double> found = results.read();
    for (std::size_t i = 0; i < found.size(); ++i) {
        EXPECT_NEAR(found[i], expected[i], tolerance) << "function " << i;
    }
}
#undef EACH_FUNCTION

TEST_F(CompatArithmetic, ElementaryFunctions) {
    check_elementary<double>(1e-14);
    check_elementary<float>(1e-6);
    check_elementary<fp16_t>(1e-3);
    EXPECT_EQ(ck_tile::pow(2, 10), 1024.0);
}

/// Random123's known answers for philox4x32 with 7 rounds.
struct KnownAnswer {
    std::uint64_t key, counter_low, counter_high;
    std::uint32_t words[4];
};
constexpr KnownAnswer known_answers[] = {
    {0, 0, 0, {0x5f6fb709, 0x0d893f64, 0x4f121f81, 0x4f730a48}},
    {~0ULL, ~0ULL, ~0ULL, {0x5207ddc2, 0x45165e59, 0x4d8ee751, 0x8c52f662}},
    {0x299f31d0'a4093822,
     0x85a308d3'243f6a88,
     0x03707344'13198a2e,
     {0x4dfccaba, 0x190a87f0, 0xc47362ba, 0xb6b5242a}},
};

CK_TILE_HOST_DEVICE void draw_each_way(KnownAnswer input, std::uint32_t* words) {
    const philox generator(input.key, input.counter_low);
    auto* const bytes = reinterpret_cast<std::uint8_t*>(words);
    const uint4 all = generator.get_philox_4x32(input.counter_high);
    __builtin_memcpy(bytes, &all, 16);
    generator.get_random_16x8(bytes + 16, input.counter_high);
    for (index_t i = 0; i < 4; ++i) {
        generator.get_random_4x8(bytes + 48 + 4 * i, input.counter_high, i);
    }
    generator.get_random_8x8(bytes + 40, input.counter_high, 1);
    generator.get_random_8x8(bytes + 32, input.counter_high, 0);
}
__global__ void draw_on_device(int*, KnownAnswer input, std::uint32_t* words) {
    draw_each_way(input, words);
}

TEST_F(CompatArithmetic, PhiloxGivesTheKnownAnswers) {
    for (const KnownAnswer& answer : known_answers) {
        const auto [a, b, c, d] = answer.words;
        const std::vector<std::uint32_t> expected{a, b, c, d, a, b, c, d, a,
                                                  c, b, d, a, b, c, d, 0};
        std::vector<std::uint32_t> on_host(expected.size());
        const DeviceVector<std::uint32_t> on_device(on_host);
        draw_each_way(answer, on_host.data());
        failed_line_of(draw_on_device, 1, 1, answer, on_device.data());
        EXPECT_EQ(on_host, expected);
        EXPECT_EQ(on_device.read(), expected);
    }
}

/// Each lane has an odd number of elements, so that one has no partner.
struct CastInPairs {
    static constexpr index_t size = 5 * get_warp_size();

    CK_TILE_DEVICE void operator()(const float* from, fp16_t* to) const {
        const auto window = [](auto* data) {
            return make_tile_window(make_naive_tensor_view_packed(data, sequence<size>{}),
                                    sequence<size>{}, {0},
                                    tile_layout<tile_dim<by::step<5>, by::lane<size / 5>>>{});
        };
        store_tile(window(to), impl::cast_tile_pk_fp16_fp32<fp16_t>(load_tile(window(from))));
    }
};

TEST_F(CompatArithmetic, CastInPairsRoundsTowardZero) {
    std::mt19937 random(2);
    std::vector<float> values{1e6F, -65530.0F, 1.0F, -0x1.fp-25F, numeric<float>::infinity()};
    std::vector<std::uint16_t> expected{0x7BFF, 0xFBFF, 0x3C00, 0x8000, 0x7C00};
    while (values.size() < CastInPairs::size) {
        // A value on the way from one code to the next belongs to the first.
        const auto code = static_cast<std::uint16_t>(random() % 0x7BFF | random() % 2 << 15);
        const auto near = type_convert<float>(bit_cast<fp16_t>(code));
        const auto far = type_convert<float>(bit_cast<fp16_t>(std::uint16_t(code + 1)));
        values.push_back(near + (far - near) * static_cast<float>(random() % 8) / 8);
        expected.push_back(code);
    }
    const DeviceVector<float> from(values);
    const DeviceVector<std::uint16_t> to(values.size(), 1);
    run_warps<CastInPairs>(1, from.data(), reinterpret_cast<fp16_t*>(to.data()));
    EXPECT_EQ(to.read(), expected);
}

} // namespace
} // namespace ck_tile::test
