// Turns the 4-bit weights of a GPTQ or AWQ checkpoint into the layout that gemm reads, on the host.
#pragma once

#include "ck_tile/host/host_tensor.hpp"
#include "ck_tile/ops/gemm/int4_layout.hpp"

#include <span>
#include <vector>

namespace ck_tile {

enum class int4_source {
    gptq,    ///< Words run along k, and the zero points are stored less one.
    gptq_v2, ///< The same, with the zero points as they are.
    awq,     ///< Words run along n, and hold their columns in the order 0, 2, 4, 6, 1, 3, 5, 7.
};

/// The tensors of one layer, in host memory and under the checkpoint's names. The weight of row i
/// and column j of B (k x n) is (code - zero) * scale. Each tensor is row-major and dense, and
/// holds `batch` matrices one after another.
template <typename T>
struct int4_checkpoint {
    int4_source format;
    std::span<const std::int32_t> qweight; ///< k / 8 x n for GPTQ, and k x n / 8 for AWQ.
    std::span<const std::int32_t> qzeros; ///< groups x n / 8. If it is empty, each zero point is 8.
    std::span<const T> scales;            ///< groups x n.
    long_index_t k, n;
    long_index_t group_size = 128; ///< -1 is all of k.
    long_index_t batch = 1;
    /// GPTQ's group of each k. It may be empty, and is only checked: act-order is refused.
    std::span<const std::int32_t> g_idx = {};
};

namespace gemm_impl {

/// A checkpoint whose sizes have been checked.
template <typename T>
class checkpoint_reader {
  public:
    explicit checkpoint_reader(const int4_checkpoint<T>& from) : from_(from) {
        constexpr argument_checker check("repack_int4");
        const auto narrowed = [](long_index_t x) {
            return static_cast<index_t>(clamp(x, -1, int4_layout::kLongest + 1));
        };
        layout.type = scale_type_of<T>;
        layout.k = narrowed(from.k);
        layout.n = narrowed(from.n);
        layout.batch = narrowed(from.batch);
        layout.group_size = from.group_size == -1 || from.group_size >= from.k
                                ? integer_least_multiple(max(layout.k, 1), int4_block::kDepth)
                                : narrowed(from.group_size);
        layout.validate(check);

        const auto require_size = [&](const char* name, std::size_t size, long_index_t rows,
                                      long_index_t columns) {
            using std::to_string;
            check.require(size == static_cast<std::size_t>(from.batch * rows * columns), name,
                          (" has " + to_string(size) + " elements, but these sizes need " +
                           to_string(from.batch) + " x " + to_string(rows) + " x " +
                           to_string(columns))
                              .c_str());
        };
        require_size("qweight", from.qweight.size(), is_awq() ? from.k : words(from.k),
                     is_awq() ? words(from.n) : from.n);
        require_size("scales", from.scales.size(), layout.groups(), from.n);
        if (!from.qzeros.empty()) {
            require_size("qzeros", from.qzeros.size(), layout.groups(), words(from.n));
        }
        if (!from.g_idx.empty()) {
            require_size("g_idx", from.g_idx.size(), 1, from.k);
        }
        for (std::size_t i = 0; i < from.g_idx.size(); ++i) {
            check.require(from.g_idx[i] == static_cast<index_t>(i % from.k) / layout.group_size,
                          "g_idx is not in order: sort the rows of an act-order checkpoint by "
                          "group, and the columns of A in the same way");
        }
    }

    std::uint32_t code(long_index_t matrix, index_t k, index_t column) const {
        return is_awq()
                   ? along_n(from_.qweight, matrix * from_.k + k, column)
                   : nibble(from_.qweight[(matrix * words(from_.k) + k / 8) * from_.n + column],
                            k % 8);
    }
    std::uint32_t zero(long_index_t matrix, index_t group, index_t column) const {
        const std::uint32_t added = from_.format == int4_source::gptq ? 1 : 0;
        return from_.qzeros.empty()
                   ? 8
                   : (along_n(from_.qzeros, matrix * layout.groups() + group, column) + added) & 15;
    }
    std::uint32_t scale_bits(long_index_t matrix, index_t group, index_t column) const {
        return bit_cast<std::uint16_t>(
            from_.scales[(matrix * layout.groups() + group) * from_.n + column]);
    }

    int4_layout layout;

  private:
    bool is_awq() const { return from_.format == int4_source::awq; }
    static long_index_t words(long_index_t nibbles) { return (nibbles + 7) / 8; }
    static std::uint32_t nibble(std::uint32_t word, index_t i) { return word >> 4 * i & 15; }
    std::uint32_t along_n(std::span<const std::int32_t> tensor, long_index_t row,
                          index_t column) const {
        const index_t i = column % 8;
        return nibble(tensor[row * words(from_.n) + column / 8], is_awq() ? i / 2 + i % 2 * 4 : i);
    }

    const int4_checkpoint<T>& from_;
};

/// Writes the codes and scales of one panel. Places past k or n stay zero.
template <typename T>
void repack_panel(const checkpoint_reader<T>& from, long_index_t number, std::uint8_t* packed) {
    const int4_layout& layout = from.layout;
    const long_index_t matrix = number / layout.panels();
    const auto first = static_cast<index_t>(number % layout.panels()) * int4_block::kRows;
    const index_t columns = min(layout.n - first, int4_block::kRows);

    std::uint8_t* to =
        packed + int4_layout::kHeaderBytes + 4 * number * layout.code_words_of_panel();
    for (index_t begin = 0; begin < layout.k; begin += int4_block::kDepth) {
        std::uint32_t block[int4_block::kRows * int4_block::kWordsOfRow] = {};
        for (index_t k = 0; k < min(layout.k - begin, int4_block::kDepth); ++k) {
            for (index_t i = 0; i < columns; ++i) {
                block[int4_block::word(i, k)] |= from.code(matrix, begin + k, first + i)
                                                 << int4_block::bit(k);
            }
        }
        std::memcpy(to, block, sizeof block);
        to += sizeof block;
    }

    to = packed + layout.scales_offset() + 4 * number * layout.scale_words_of_panel();
    for (index_t group = 0; group < layout.groups(); ++group) {
        std::uint32_t words[int4_block::kRows] = {};
        for (index_t i = 0; i < columns; ++i) {
            words[i] = from.scale_bits(matrix, group, first + i) |
                       from.zero(matrix, group, first + i) << 16;
        }
        std::memcpy(to, words, sizeof words);
        to += sizeof words;
    }
}

} // namespace gemm_impl

/// Returns the packed weights, which are the same for every target and may be stored. It throws
/// std::invalid_argument if a tensor's size does not fit the others.
template <typename T>
std::vector<std::uint8_t> repack_int4(const int4_checkpoint<T>& checkpoint) {
    static_assert(is_any_of<T, fp16_t, bf16_t>::value,
                  "the scales of int4 weights are fp16 or bf16");
    const gemm_impl::checkpoint_reader<T> from(checkpoint);
    std::vector<std::uint8_t> packed(from.layout.bytes());
    std::memcpy(packed.data(), &from.layout, sizeof from.layout);
    const auto panel = [&](std::size_t number) {
        gemm_impl::repack_panel(from, static_cast<long_index_t>(number), packed.data());
    };
    make_ParallelTensorFunctor(panel, checkpoint.batch * from.layout.panels())(0);
    return packed;
}

} // namespace ck_tile
