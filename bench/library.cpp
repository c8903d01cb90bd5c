// The device side of script/bench, as a C library. Every function returns null or an error message.
#include "job.hpp"

#include <string>

using namespace bench;

namespace {

/// Floats are uniform between -2 and 2, and no integer is the poison.
struct Randomize {
    template <typename T>
    CK_TILE_DEVICE void operator()(long_index_t i, T* data, std::uint64_t seed) const {
        const std::uint64_t x = (i + (seed << 40)) * 0x9E3779B97F4A7C15;
        const auto bits = static_cast<int>((x ^ x >> 31) * 0xD6E8FEB86659FD93 >> 40);
        data[i] = std::is_integral_v<T> ? type_convert<T>(bits % 255)
                                        : type_convert<T>(bits * 0x1p-22F - 2);
    }
};

struct PlainCopy {
    CK_TILE_DEVICE void operator()(long_index_t i, const int32x4_t* x, int32x4_t* y) const {
        y[i] = x[i];
    }
};

std::string ask_gemm(const job& j, gemm_request request) {
    return (j.is("scaled_gemm")    ? scaled_gemm
            : j.is("int4_gemm")    ? int4_gemm
            : j.is("grouped_gemm") ? grouped_gemm
                                   : plain_gemm)(j, request);
}

bool is_gemm(const job& j) {
    return j.is_one_of({"gemm", "scaled_gemm", "int4_gemm", "grouped_gemm"});
}

void run(const job& j, bool verifies) {
    if (is_gemm(j)) {
        ask_gemm(j, verifies ? gemm_request::verify : gemm_request::launch);
        return;
    }
    (j.is("tutorial_gemm")                              ? run_tutorial_gemm
     : j.is("permute")                                  ? run_permute
     : j.is("attention_bwd")                            ? run_attention_backward
     : j.is("decode")                                   ? run_decode
     : j.is_one_of({"attention", "tutorial_attention"}) ? run_attention
     : j.is_one_of({"copy", "add", "transpose"})        ? run_move
     : j.is_one_of({"bias", "rowsum", "softmax", "layernorm", "rmsnorm"})
         ? run_rows
         : run_fused_rows)(j, verifies);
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

const char* list_variants(const job* j, char* text, std::size_t size) {
    return guarded([&] { ask_gemm(*j, gemm_request::variants).copy(text, size - 1); });
}

const char* allocate_random(void** data, std::size_t bytes, const char* type, std::uint64_t seed) {
    return guarded([&] {
        hip_check_error(hipMalloc(data, bytes), "cannot allocate device memory");
        const auto fill = [&]<typename T>(T) {
            for_each_index<Randomize>(bytes / sizeof(T), static_cast<T*>(*data), seed);
        };
        const std::string_view name = type;
        name == "fp16"   ? fill(fp16_t{})
        : name == "bf16" ? fill(bf16_t{})
        : name == "fp32" ? fill(fp32_t{})
        : name == "fp8"  ? fill(fp8_t{})
                         : fill(std::uint8_t{});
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

/// Sets the job's workspace_bytes, if it depends on the device.
const char* size_workspace(job* j) {
    return guarded([&] {
        j->workspace_bytes = is_gemm(*j) ? std::stoull(ask_gemm(*j, gemm_request::workspace_bytes))
                             : j->is("attention_bwd") ? backward_workspace_bytes(*j)
                             : j->is("decode")        ? decode_workspace_bytes(*j)
                             : j->is_one_of({"layernorm_bwd", "rmsnorm_bwd"})
                                 ? fused_rows_workspace_bytes(*j)
                                 : j->workspace_bytes;
    });
}

const char* launch(const job* j) {
    return guarded([&] { run(*j, false); });
}

const char* verify(const job* j) {
    return guarded([&] { run(*j, true); });
}

/// Makes a graph that launches the jobs one after another.
const char* capture(hipGraphExec_t* graph, const job* jobs, std::size_t count) {
    return guarded([&] {
        hipStream_t stream = nullptr;
        hipGraph_t recorded = nullptr;
        HIP_CHECK_ERROR(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
        HIP_CHECK_ERROR(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
        for (std::size_t i = 0; i < count; ++i) {
            job on_stream = jobs[i];
            on_stream.stream = stream;
            run(on_stream, false);
        }
        HIP_CHECK_ERROR(hipStreamEndCapture(stream, &recorded));
        HIP_CHECK_ERROR(hipGraphInstantiateWithFlags(graph, recorded, 0));
        HIP_CHECK_ERROR(hipGraphDestroy(recorded));
        HIP_CHECK_ERROR(hipStreamDestroy(stream));
    });
}

const char* replay(hipGraphExec_t graph) {
    return guarded([&] { HIP_CHECK_ERROR(hipGraphLaunch(graph, nullptr)); });
}

const char* release_graph(hipGraphExec_t graph) {
    return guarded([&] { HIP_CHECK_ERROR(hipGraphExecDestroy(graph)); });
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
