// What the attention jobs share. Their shape is the batch, the heads, the KV heads, the length and
// the head size, and then 1 if they are causal. The tensors are dense, as (batch, row, head,
// column). `a` holds Q, `b` holds K and then V, and `y` gets O.
#pragma once

#include "ck_tile/host/arguments/argument_checker.hpp"
#include "ck_tile/ops/attention/backward/arguments.hpp"
#include "ck_tile/ops/attention/reference.hpp"
#include "job.hpp"

namespace bench {

using forward_args = attention_args<bf16_t>;

inline long_index_t query_elements(const forward_args& a) {
    return a.batch * a.queries * a.heads * a.head_size;
}
inline long_index_t key_elements(const forward_args& a) {
    return a.batch * a.keys * a.kv_heads * a.head_size;
}

inline forward_args attention_of(const job& j) {
    forward_args a{.q = {static_cast<const bf16_t*>(j.a)},
                   .k = {static_cast<const bf16_t*>(j.b)},
                   .v = {},
                   .o = {static_cast<bf16_t*>(j.y)},
                   .batch = j.shape[0],
                   .heads = j.shape[1],
                   .queries = j.shape[3],
                   .keys = j.shape[3],
                   .head_size = j.shape[4],
                   .kv_heads = j.shape[2],
                   .mask = j.shape[5] == 1 ? attention_mask::causal() : attention_mask{}};
    a.v.data = a.k.data + key_elements(a);
    return a;
}

// Each pass's kernels are in two files, which compile side by side.
void attend_up_to_128(const forward_args&, hipStream_t);
void attend_above_128(const forward_args&, hipStream_t);
const char* backward_up_to_64(const forward_args&, const attention_gradients<bf16_t>&, hipStream_t,
                              device_workspace);

inline std::size_t padded(std::size_t bytes) { return integer_least_multiple(bytes, 1024); }
/// The operator's part of the workspace, which follows the job's own.
inline device_workspace rest_of_workspace(const job& j, std::size_t own_bytes) {
    return {static_cast<char*>(j.workspace) + own_bytes, j.workspace_bytes - own_bytes};
}

/// A dense tensor of (batch, row, head, column) on the device. With a `table` of (batch, page), it
/// is (page, row, head, column) instead.
template <typename T>
struct head_rows {
    const T* data;
    long_index_t rows, heads, columns;
    const index_t* table = nullptr;
    long_index_t page_size = 1;

    /// Returns one head of one sequence on the host.
    std::vector<bf16_t> fetch(long_index_t batch, long_index_t head) const {
        const DeviceMem copy(rows * columns * sizeof(bf16_t));
        for_each_index<Gather>(rows * columns, static_cast<bf16_t*>(copy.GetDeviceBuffer()), *this,
                               batch, head);
        return copy.ToHost<bf16_t>().mData;
    }

    struct Gather {
        CK_TILE_DEVICE void operator()(long_index_t i, bf16_t* copy, const head_rows& x,
                                       long_index_t batch, long_index_t head) const {
            const long_index_t own = i / x.columns, size = x.page_size;
            const long_index_t page = batch * ((x.rows + size - 1) / size) + own / size;
            const long_index_t row =
                (x.table != nullptr ? x.table[page] : page) * size + own % size;
            copy[i] = type_convert<bf16_t>(
                type_convert<float>(x.data[(row * x.heads + head) * x.columns + i % x.columns]));
        }
    };
};

/// Returns up to `most` numbers below `count`, evenly spread from the first to the last.
inline std::vector<long_index_t> spread(long_index_t count, long_index_t most) {
    std::vector<long_index_t> numbers(min(count, most));
    for (long_index_t i = 1; i < std::ssize(numbers); ++i) {
        numbers[i] = i * (count - 1) / (std::ssize(numbers) - 1);
    }
    return numbers;
}

/// Throws if the error's norm passes 2% of the result's. A result of zeros gets a little room.
inline void require_close(const bf16_t* got, const std::vector<double>& wanted, const char* name) {
    double error = 0, norm = 0;
    for (const double x : wanted) {
        const double difference = type_convert<float>(*got++) - x;
        error += difference * difference;
        norm += x * x;
    }
    if (!(std::sqrt(error) <= 0.02 * std::sqrt(norm) + 1e-4)) {
        throw std::runtime_error(std::string(name) + " is wrong");
    }
}

/// Compares five rows of three heads of `a`'s O with the reference.
template <typename KV>
void check_rows(const forward_args& a, const head_rows<KV>& keys, const head_rows<KV>& values) {
    const long_index_t d = a.head_size;
    for (const long_index_t number : spread(a.batch * a.heads, 3)) {
        const long_index_t batch = number / a.heads, head = number % a.heads;
        const long_index_t kv_head = head / (a.heads / a.kv_heads);
        const auto q = head_rows<bf16_t>{a.q.data, a.queries, a.heads, d}.fetch(batch, head);
        const auto o = head_rows<bf16_t>{a.o.data, a.queries, a.heads, d}.fetch(batch, head);
        const auto k = keys.fetch(batch, kv_head), v = values.fetch(batch, kv_head);
        forward_args one{{q.data()}, {k.data()}, {v.data()}, {}, 1, 1, a.queries, a.keys, d};
        one.mask = a.mask;
        const reference_attention<bf16_t> reference(one);
        for (const long_index_t row : spread(a.queries, 5)) {
            require_close(&o[row * d], reference(0, 0, static_cast<index_t>(row)).output, "O");
        }
    }
}

} // namespace bench
