// The device side of script/bench, as a C library. Every function returns null or an error message.
#include "add/add.hpp"
#include "ck_tile/host/device_memory.hpp"
#include "ck_tile/ops/batched_transpose.hpp"
#include "copy/copy.hpp"

#include <string>
#include <string_view>

using namespace ck_tile;

// Outside the unnamed namespace, or the functions that take it would not be exported.
struct job {
    const char* op;
    const char* type;
    const void *a, *b;
    void* y;
    long_index_t batch, height, width;
};

namespace {

constexpr index_t threads = 256;

/// Calls Body{}(i, args...) for each i below `count`, one thread each.
template <typename Body>
struct EachIndex {
    static constexpr index_t kBlockSize = threads;
    template <typename... Args>
    CK_TILE_DEVICE void operator()(index_t block, long_index_t count, Args... args) const {
        if (const long_index_t i = long_index_t{block} * threads + get_thread_id(); i < count) {
            Body{}(i, args...);
        }
    }
};
template <typename Body, typename... Args>
void for_each_index(long_index_t count, Args... args) {
    launch_tiles<EachIndex<Body>>(nullptr, integer_divide_ceil(count, threads), count, args...);
}

/// Random bytes without bit 6, so that each float of any width is finite and none is the poison.
struct Randomize {
    CK_TILE_DEVICE void operator()(long_index_t i, std::uint8_t* data, std::uint64_t seed) const {
        const std::uint64_t x = (i + (seed << 40)) * 0x9E3779B97F4A7C15;
        data[i] = static_cast<std::uint8_t>((x ^ x >> 31) * 0xD6E8FEB86659FD93 >> 56 & 0xBF);
    }
};

struct PlainCopy {
    CK_TILE_DEVICE void operator()(long_index_t i, const int32x4_t* x, int32x4_t* y) const {
        y[i] = x[i];
    }
};

enum class operation { copy, add, transpose };

/// Compares with plain index arithmetic, bit for bit.
struct Check {
    template <typename T>
    CK_TILE_DEVICE void operator()(long_index_t i, operation op, const T* a, const T* b, const T* y,
                                   long_index_t height, long_index_t width, int* wrong) const {
        const long_index_t within = i % (height * width);
        T expected =
            a[op == operation::transpose ? i - within + within % height * width + within / height
                                         : i];
        if (op == operation::add) {
            expected = type_convert<T>(type_convert<float>(a[i]) + type_convert<float>(b[i]));
        }
        using bytes = ext_vector_t<std::uint8_t, sizeof(T)>;
        for (index_t k = 0; k < index_t{sizeof(T)}; ++k) {
            if (bit_cast<bytes>(expected)[k] != bit_cast<bytes>(y[i])[k]) {
                *wrong = 1;
            }
        }
    }
};

operation operation_of(const job& j) {
    const std::string_view name = j.op;
    return name == "copy" ? operation::copy : name == "add" ? operation::add : operation::transpose;
}

/// Calls f(a, b, y) with the job's pointers at their type.
template <typename F>
void with_pointers(const job& j, F f) {
    const auto call = [&]<typename T>(T) {
        f(static_cast<const T*>(j.a), static_cast<const T*>(j.b), static_cast<T*>(j.y));
    };
    const std::string_view name = j.type;
    name == "fp16" ? call(fp16_t{}) : name == "fp32" ? call(fp32_t{}) : call(ck_tile::int8_t{});
}

template <typename F>
const char* guarded(F f) {
    static std::string message;
    try {
        f();
        return nullptr;
    } catch (const std::exception& error) {
        message = error.what();
        return message.c_str();
    }
}

} // namespace

extern "C" {

const char* device_name(char* name, std::size_t size) {
    return guarded([&] {
        hipDeviceProp_t properties{};
        hip_check_error(hipGetDeviceProperties(&properties, 0), "no GPU");
        std::string(properties.name).copy(name, size - 1);
    });
}

const char* allocate_random(void** data, std::size_t bytes, std::uint64_t seed) {
    return guarded([&] {
        hip_check_error(hipMalloc(data, bytes), "cannot allocate device memory");
        for_each_index<Randomize>(bytes, static_cast<std::uint8_t*>(*data), seed);
    });
}

const char* release(void* data) {
    return guarded([&] { HIP_CHECK_ERROR(hipFree(data)); });
}

const char* plain_copy(void* to, const void* from, std::size_t bytes) {
    return guarded([&] {
        for_each_index<PlainCopy>(bytes / 16, static_cast<const int32x4_t*>(from),
                                  static_cast<int32x4_t*>(to));
    });
}

const char* runtime_copy(void* to, const void* from, std::size_t bytes) {
    return guarded([&] {
        HIP_CHECK_ERROR(hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, nullptr));
    });
}

const char* launch(const job* j) {
    return guarded([&] {
        with_pointers(*j, [&](const auto* a, const auto* b, auto* y) {
            if (operation_of(*j) == operation::copy) {
                example::copy(a, y, j->batch * j->height, j->width, -1, nullptr);
            } else if (operation_of(*j) == operation::add) {
                example::add(a, b, y, j->batch * j->height * j->width, nullptr);
            } else {
                batched_transpose(a, y, j->batch, j->height, j->width);
            }
        });
    });
}

/// Poisons the output, launches, and fails unless every element is right.
const char* verify(const job* j) {
    return guarded([&] {
        with_pointers(*j, [&](const auto* a, const auto* b, auto* y) {
            const long_index_t count = j->batch * j->height * j->width;
            HIP_CHECK_ERROR(hipMemset(y, 0xFF, count * sizeof(*y)));
            if (const char* error = launch(j)) {
                throw std::runtime_error(error);
            }
            const DeviceMem wrong(sizeof(int));
            wrong.SetZero();
            for_each_index<Check>(count, operation_of(*j), a, b, static_cast<decltype(a)>(y),
                                  j->height, j->width, static_cast<int*>(wrong.GetDeviceBuffer()));
            if (wrong.ToHost<int>()(0) != 0) {
                throw std::runtime_error("the result is wrong");
            }
        });
    });
}

/// The device time of what `work` queues on the default stream.
const char* time_work(void (*work)(), float* milliseconds) {
    return guarded([&] {
        gpu_timer timer;
        timer.start(nullptr);
        work();
        timer.stop(nullptr);
        *milliseconds = timer.duration();
    });
}

} // extern "C"
