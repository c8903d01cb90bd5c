// A GEMM's data on the device, its timing, and the check of its result.
#pragma once

#include "ck_tile/ops/epilogue.hpp"
#include "ck_tile/ops/gemm/arguments.hpp"
#include "common/buffers.hpp"
#include "common/driver.hpp"

#include <cmath>

namespace example {

using activation = ck_tile::gemm_activation;
using ck_tile::HostTensor;
using ck_tile::type_convert;

inline long_index_t length_flag(const ck_tile::ArgParser& flags, const char* name) {
    return flags.get_checked_int(name, 1, 2'000'000'000);
}

/// Each batch follows the one before.
struct matrix_shape {
    long_index_t rows, columns;
    bool column_major = false;
    long_index_t stride = column_major ? rows : columns;

    CK_TILE_HOST_DEVICE long_index_t lines() const { return column_major ? columns : rows; }
    CK_TILE_HOST_DEVICE long_index_t at(long_index_t batch, long_index_t row,
                                        long_index_t column) const {
        return (batch * lines() + (column_major ? column : row)) * stride +
               (column_major ? row : column);
    }
    template <typename T>
    ck_tile::gemm_matrix<T> on(T* data) const {
        return {data,
                column_major ? ck_tile::matrix_layout::column_major
                             : ck_tile::matrix_layout::row_major,
                stride};
    }
};

struct gemm_shape {
    matrix_shape a, b, c;
    long_index_t batch = 1;

    CK_TILE_HOST_DEVICE long_index_t results() const { return batch * c.rows * c.columns; }
};

/// One plain loop in double for each element of C, on the host or the device.
struct ReferenceSums {
    static constexpr index_t kBlockSize = 256;

    template <typename T>
    CK_TILE_HOST_DEVICE static float sum(long_index_t i, const gemm_shape& s, const T* a,
                                         const T* b) {
        const long_index_t column = i % s.c.columns, row = i / s.c.columns % s.c.rows;
        const long_index_t batch = i / s.c.columns / s.c.rows;
        double total = 0;
        for (long_index_t k = 0; k < s.a.columns; ++k) {
            total += type_convert<float>(a[s.a.at(batch, row, k)]) *
                     type_convert<float>(b[s.b.at(batch, k, column)]);
        }
        return static_cast<float>(total);
    }

    template <typename T>
    CK_TILE_DEVICE void operator()(index_t tile, gemm_shape s, const T* a, const T* b,
                                   float* sums) const {
        if (const auto i = long_index_t{tile} * kBlockSize + ck_tile::get_thread_id();
            i < s.results()) {
            sums[i] = sum(i, s, a, b);
        }
    }
};

enum class filling { random, ramp, ones };

/// Multiples of 1/1024 between -1 and 1, so that no 16-bit one is subnormal.
template <typename T>
HostTensor<T> filled(long_index_t count, filling how, std::uint64_t seed) {
    HostTensor<float> drawn({count});
    fill_random(drawn, seed);
    HostTensor<T> values({count});
    for (long_index_t i = 0; i < count; ++i) {
        values.mData[i] =
            type_convert<T>(how == filling::ones   ? 1.0F
                            : how == filling::ramp ? static_cast<float>(i % 17 - 8) / 8
                                                   : std::floor(drawn.mData[i] * 256) / 1024);
    }
    return values;
}

inline double activated(activation kind, double x) {
    switch (kind) {
    case activation::relu:
        return std::max(x, 0.0);
    case activation::gelu:
        return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
    case activation::silu:
        return x / (1 + std::exp(-x));
    default:
        return x;
    }
}

/// What a sum of k products may lose, if none is larger than 1.
template <typename T>
double lost_in_sum(long_index_t k) {
    return static_cast<double>(k + 1) *
           (sizeof(T) == 1 && !std::is_integral_v<T> ? 0x1p-14 : 0x1p-18);
}

/// Whether element i is off by no more than its last place and `lost`. It prints one that is.
template <typename C>
bool is_near(long_index_t i, C found, double exact, double lost) {
    const double value = type_convert<float>(found),
                 expected = type_convert<float>(type_convert<C>(exact));
    const double last_place = type_convert<float>(ck_tile::numeric<C>::epsilon());
    if (value == expected ||
        (std::isfinite(expected) &&
         std::abs(value - expected) <= last_place * std::abs(expected) + lost)) {
        return true;
    }
    std::fprintf(stderr, "error: element %lld is %g, but should be %g\n", static_cast<long long>(i),
                 value, expected);
    return false;
}

template <typename T, typename C>
class gemm_problem {
  public:
    gemm_problem(const gemm_shape& shape, filling how, std::uint64_t seed,
                 std::size_t offset_in = 0, std::size_t offset_out = 0)
        : shape_(opened(shape)), a_(filled<T>(size(shape.a), how, seed)),
          b_(filled<T>(size(shape.b), how, seed + 1)),
          bias_(filled<C>(shape.c.columns, how, seed + 2)), a_device_(a_, offset_in),
          b_device_(b_, offset_in), bias_device_(bias_, offset_in),
          c_device_(size(shape.c), offset_out) {}

    const T* a() const { return a_device_.data(); }
    const T* b() const { return b_device_.data(); }
    const C* bias() const { return bias_device_.data(); }
    C* c() const { return c_device_.data(); }

    template <typename Launch>
    void measure(int warmup, int repeat, bool by_gpu, Launch launch) const {
        const float ms = ck_tile::launch_kernel(
            ck_tile::stream_config{nullptr, true, 0, warmup, repeat, by_gpu}, launch);
        const double m = shape_.c.rows, n = shape_.c.columns, k = shape_.a.columns;
        print_rates(ms, ((m + n) * k * sizeof(T) + m * n * sizeof(C)) * shape_.batch,
                    2 * m * n * k * shape_.batch);
    }

    /// Prints the verdict. An element may be off by its last place, and by what a float sum loses.
    bool report(bool on_device, bool with_bias = false, activation kind = activation::none) const {
        const HostTensor<float> sums = reference(on_device);
        std::vector<C> found(size(shape_.c));
        HIP_CHECK_ERROR(
            hipMemcpy(found.data(), c(), found.size() * sizeof(C), hipMemcpyDeviceToHost));
        const double lost = lost_in_sum<T>(shape_.a.columns);
        const long_index_t m = shape_.c.rows, n = shape_.c.columns;
        bool valid = true;
        C poisoned;
        std::memset(static_cast<void*>(&poisoned), poison, sizeof poisoned);
        for (long_index_t i = 0; valid && i < shape_.results(); ++i) {
            const double bias = with_bias ? type_convert<float>(bias_.mData[i % n]) : 0;
            const C value =
                std::exchange(found[shape_.c.at(i / n / m, i / n % m, i % n)], poisoned);
            valid = is_near(i, value, activated(kind, sums.mData[i] + bias), lost);
        }
        if (valid && !(std::all_of(found.begin(), found.end(), is_poisoned<C>) &&
                       c_device_.has_clean_margins())) {
            std::fprintf(stderr, "error: the kernel wrote outside its output\n");
            valid = false;
        }
        std::printf("valid:%c\n", valid ? 'y' : 'n');
        return valid;
    }

  private:
    static gemm_shape opened(const gemm_shape& s) {
        const auto elements = [&](const matrix_shape& x) {
            return 1.0 * s.batch * x.lines() * x.stride;
        };
        open_device("a GEMM of these sizes and strides ",
                    (elements(s.a) + elements(s.b)) * sizeof(T) + elements(s.c) * (sizeof(C) + 4),
                    1);
        return s;
    }
    long_index_t size(const matrix_shape& x) const { return shape_.batch * x.lines() * x.stride; }

    HostTensor<float> reference(bool on_device) const {
        if (on_device) {
            const ck_tile::DeviceMem sums(shape_.results() * sizeof(float));
            ck_tile::launch_tiles<ReferenceSums>(
                nullptr, ck_tile::integer_divide_ceil(shape_.results(), 256), shape_, a(), b(),
                static_cast<float*>(sums.GetDeviceBuffer()));
            return sums.ToHost<float>();
        }
        HostTensor<float> sums({shape_.results()});
        const auto one = [&](long_index_t i) {
            sums.mData[i] = ReferenceSums::sum(i, shape_, a_.data(), b_.data());
        };
        ck_tile::make_ParallelTensorFunctor(one,
                                            shape_.results())(std::thread::hardware_concurrency());
        return sums;
    }

    gemm_shape shape_;
    HostTensor<T> a_, b_;
    HostTensor<C> bias_;
    device_input<T> a_device_, b_device_;
    device_input<C> bias_device_;
    device_output<C> c_device_;
};

} // namespace example
