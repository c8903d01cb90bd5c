// One case of script/bench, and what each family of operations does with it.
#pragma once

#include "ck_tile/host/device_memory.hpp"
#include "ck_tile/host/launch_tiles.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bench {

using namespace ck_tile;

/// The file of each family of operations says what the shape, the order and the buffers hold.
struct job {
    const char* op;
    const char* type;
    const void *a, *b;
    void* y;
    float* extra; ///< Random floats, for scales and statistics.
    void* workspace;
    std::size_t workspace_bytes;
    index_t rank;
    long_index_t shape[8];
    index_t order[8];
    index_t variant; ///< Of a GEMM: one of gemm_variants, counted from 1, or 0 for the rule.
    hipStream_t stream;

    bool is(std::string_view name) const { return name == op; }
    bool is_one_of(std::initializer_list<std::string_view> names) const {
        return std::find(names.begin(), names.end(), op) != names.end();
    }
    bool is_fp8() const { return std::string_view(type) == "fp8"; }
    long_index_t count() const {
        long_index_t product = 1;
        for (index_t d = 0; d < rank; ++d) {
            product *= shape[d];
        }
        return product;
    }
};

// With `verifies`, they poison the output, and throw unless it is right afterwards.
void run_attention(const job&, bool verifies);
void run_attention_backward(const job&, bool verifies);
void run_decode(const job&, bool verifies);
void run_fused_rows(const job&, bool verifies);
void run_tutorial_gemm(const job&, bool verifies);
void run_move(const job&, bool verifies);
void run_permute(const job&, bool verifies);
void run_rows(const job&, bool verifies);

// These need the job's other buffers, and not its workspace.
std::size_t backward_workspace_bytes(const job&);
std::size_t decode_workspace_bytes(const job&);
std::size_t fused_rows_workspace_bytes(const job&);

/// What is asked of a GEMM. All but `launch` and `verify` have an answer, and need no workspace.
enum class gemm_request {
    launch,
    verify,
    workspace_bytes, ///< The most that any of gemm_variants takes.
    /// One line for each of them: its name, a tab, and 1 if the rule chose it or else 0.
    variants,
};
// Each kind has a file of its own, so that they compile side by side.
std::string plain_gemm(const job&, gemm_request);
std::string scaled_gemm(const job&, gemm_request);
std::string int4_gemm(const job&, gemm_request);
std::string grouped_gemm(const job&, gemm_request);

/// Calls Body{}(i, args...) for each i below `count`, one thread each.
template <typename Body>
struct EachIndex {
    static constexpr index_t kBlockSize = 256;
    template <typename... Args>
    CK_TILE_DEVICE void operator()(index_t block, long_index_t count, Args... args) const {
        if (const long_index_t i = long_index_t{block} * kBlockSize + get_thread_id(); i < count) {
            Body{}(i, args...);
        }
    }
};
template <typename Body, typename... Args>
void for_each_index(long_index_t count, Args... args) {
    launch_tiles<EachIndex<Body>>(nullptr, integer_divide_ceil(count, 256), count, args...);
}

struct IsNumber {
    template <typename T>
    CK_TILE_DEVICE bool operator()(long_index_t i, const T* y) const {
        return !ck_tile::isnan(y[i]);
    }
};

/// Throws unless the result `is_right`.
inline void require_right(bool is_right) {
    if (!is_right) {
        throw std::runtime_error("the result is wrong");
    }
}

/// Returns a dense tensor in device memory, on the host.
template <typename T>
HostTensor<T> fetch(const T* data, const std::vector<long_index_t>& lengths) {
    HostTensor<T> tensor(lengths);
    HIP_CHECK_ERROR(
        hipMemcpy(tensor.data(), data, tensor.size() * sizeof(T), hipMemcpyDeviceToHost));
    return tensor;
}
template <typename T>
HostTensor<float> fetch_floats(const T* data, const std::vector<long_index_t>& lengths) {
    return fetch(data, lengths).template CopyAsType<float>();
}

template <typename IsRight>
struct FlagWrong {
    template <typename... Args>
    CK_TILE_DEVICE void operator()(long_index_t i, int* wrong, Args... args) const {
        if (!IsRight{}(i, args...)) {
            *wrong = 1;
        }
    }
};

/// Calls launch(). If it `verifies`, IsRight{}(i, y, args...) must then hold for all of y.
template <typename IsRight, typename Launch, typename T, typename... Args>
void checked(bool verifies, Launch launch, T* y, long_index_t count, Args... args) {
    if (!verifies) {
        launch();
        return;
    }
    HIP_CHECK_ERROR(hipMemset(y, 0xFF, count * sizeof(T)));
    launch();
    const DeviceMem wrong(sizeof(int));
    wrong.SetZero();
    for_each_index<FlagWrong<IsRight>>(count, static_cast<int*>(wrong.GetDeviceBuffer()), y,
                                       args...);
    require_right(wrong.ToHost<int>()(0) == 0);
}

/// Compares with plain index arithmetic, bit for bit.
struct IsPermuted {
    template <typename T>
    CK_TILE_DEVICE bool operator()(long_index_t i, const T* y, const job& j) const {
        long_index_t rest = i, source = 0;
        for (index_t k = j.rank - 1; k >= 0; rest /= j.shape[j.order[k--]]) {
            long_index_t offset = rest % j.shape[j.order[k]];
            for (index_t d = j.order[k] + 1; d < j.rank; ++d) {
                offset *= j.shape[d];
            }
            source += offset;
        }
        return y[i] == static_cast<const T*>(j.a)[source];
    }
};

/// Calls f(a, y) with pointers to integers of the elements' size.
template <typename F>
void with_bits(const job& j, F f) {
    const auto call = [&]<typename T>(T) { f(static_cast<const T*>(j.a), static_cast<T*>(j.y)); };
    const std::string_view name = j.type;
    name == "int8"   ? call(std::uint8_t{})
    : name == "fp32" ? call(std::uint32_t{})
                     : call(std::uint16_t{});
}

/// The same with pointers to floats.
template <typename F>
void with_floats(const job& j, F f) {
    const auto call = [&]<typename T>(T) { f(static_cast<const T*>(j.a), static_cast<T*>(j.y)); };
    const std::string_view name = j.type;
    name == "fp16" ? call(fp16_t{}) : name == "fp32" ? call(fp32_t{}) : call(bf16_t{});
}

} // namespace bench
