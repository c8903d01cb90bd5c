// The GEMM on real values, whose sums are rounded, against double and a bound on that rounding.
#include "ck_tile/ops/gemm/variants.hpp"
#include "gemm_check.hpp"
#include "support/chip.hpp"

#include <cmath>

namespace ck_tile::test {
namespace {

using GemmAccuracy = DeviceTest;

/// The most that a sum can be off, as a fraction of the sum of its products' magnitudes, S.
///
/// Each product is exact in a float. Matrix cores truncate instead of rounding, so a term loses at
/// most 2^-23 S when it is aligned to the running sum, and the sum as much again when it is
/// normalised. That holds in any order, and so for split-K too.
///
/// On 8-bit inputs wgmma keeps only 13 bits below the leading one. The 128 products of a step and
/// its 4 running sums each lose up to 2^-13 of that step's S. Steps are joined in float, so this
/// part does not grow with k.
double error_fraction(int k, bool is_8_bit_wgmma) {
    return k * 0x1p-22 + (is_8_bit_wgmma ? 132 * 0x1p-13 : 0);
}

/// With `same_sign` nothing cancels, so sums grow large and a short accumulator shows most.
template <typename T, typename C>
void expect_accurate(const GemmCase& x, bool same_sign) {
    SCOPED_TRACE(testing::Message() << x << (same_sign ? ", positive" : ""));
    std::mt19937 random(x.k);
    // No value is subnormal, which gfx90a would take for zero.
    const auto draw = [&] {
        const float size = std::uniform_real_distribution<float>(0.125F, 2)(random);
        return type_convert<T>(same_sign || random() % 2 == 0 ? size : -size);
    };
    Matrix<T> a(x.a, x.m, x.k, 1), b(x.b, x.k, x.n, 1);
    Matrix<C> c(x.c, x.m, x.n, 1);
    std::generate(a.values.begin(), a.values.end(), draw);
    std::generate(b.values.begin(), b.values.end(), draw);
    const DeviceVector<T> a_device(a.values), b_device(b.values);
    const DeviceVector<C> c_device(c.values);
    // The same types as in check_gemm, so that the two share their kernels.
    const gemm_args<T, C, AddPosition> args{.a = a.template at<const T>(a_device.data()),
                                            .b = b.template at<const T>(b_device.data()),
                                            .c = c.at(c_device.data()),
                                            .m = x.m,
                                            .n = x.n,
                                            .k = x.k,
                                            .split_k = x.split_k};
    const DeviceMem scratch(gemm_workspace_bytes(args));
    const std::string pipeline =
        gemm(args, nullptr, {scratch.GetDeviceBuffer(), scratch.GetBufferSize()});
    c.values = c_device.read();

    const double fraction = error_fraction(x.k, sizeof(T) == 1 && has_tma_gemm());
    // The epilogue's addition rounds to a float, and the store to C.
    const double rounding = 0x1p-24 + (sizeof(C) == 4 ? 0 : 0x1p-11);
    for (int i = 0; i < x.m; ++i) {
        for (int j = 0; j < x.n; ++j) {
            double exact = AddPosition{}(0, {0, i, j}), magnitudes = 0;
            for (int k = 0; k < x.k; ++k) {
                const double product =
                    double{type_convert<float>(a(0, i, k))} * type_convert<float>(b(0, k, j));
                exact += product;
                magnitudes += std::abs(product);
            }
            const double in_sum = fraction * magnitudes;
            ASSERT_NEAR(type_convert<float>(c(0, i, j)), exact,
                        in_sum + rounding * (std::abs(exact) + in_sum))
                << pipeline << ", row " << i << ", column " << j;
        }
    }
}

template <typename T, typename C>
void expect_every_path_accurate() {
    for (const bool same_sign : {false, true}) {
        expect_accurate<T, C>({40, 24, 384}, same_sign);
        expect_accurate<T, C>({.m = 40, .n = 24, .k = 384, .split_k = 3}, same_sign);
        expect_accurate<T, C>({33, 17, 259, {true}, {false}, {true}}, same_sign);
    }
    expect_accurate<T, C>({8, 16, is_emulated() ? 2048 : 8192}, true);
}

/// m only chooses among the variants, so it is enough that those agree at any m.
template <typename T>
void expect_the_same_row() {
    constexpr int most = 130, n = 24, k = 400;
    std::mt19937 random(1);
    std::vector<T> values(std::size_t{most} * k);
    std::generate(values.begin(), values.end(), [&] {
        return type_convert<T>(std::uniform_real_distribution<float>(-2, 2)(random));
    });
    const DeviceVector<T> both(values);
    std::vector<float> first;
    for (const int m : {1, most}) {
        const DeviceVector<float> c(std::size_t{1} * m * n, 0);
        const gemm_args<T, float, AddPosition> args{.a = {both.data()},
                                                    .b = {both.data(), matrix_layout::column_major},
                                                    .c = {c.data()},
                                                    .m = m,
                                                    .n = n,
                                                    .k = k,
                                                    .split_k = 1};
        for (const gemm_variant& variant : gemm_variants(args)) {
            gemm_with(variant, args);
            std::vector<float> row = c.read();
            row.resize(n);
            first = first.empty() ? row : first;
            EXPECT_EQ(row, first) << m << " rows, " << variant.pipeline << " " << variant.tile_n;
        }
    }
}

TEST_F(GemmAccuracy, WithoutSplitsARowsBitsDoNotDependOnM) {
    expect_the_same_row<bf16_t>();
    expect_the_same_row<fp8_t>();
}

TEST_F(GemmAccuracy, Fp16RoundsOnce) { expect_every_path_accurate<fp16_t, fp16_t>(); }
TEST_F(GemmAccuracy, Bf16) { expect_every_path_accurate<bf16_t, float>(); }
TEST_F(GemmAccuracy, Fp8) { expect_every_path_accurate<fp8_t, float>(); }

} // namespace
} // namespace ck_tile::test
