// Random 4-bit weights, and the tensors in which GPTQ or AWQ would store them.
#pragma once

#include "ck_tile/ops/gemm/repack_int4.hpp"

#include <random>

namespace ck_tile::test {

/// Its scales are powers of two.
template <typename T>
struct RandomCheckpoint {
    RandomCheckpoint(int4_source source, int depth, int columns, int group, int matrices,
                     std::mt19937& random)
        : format(source), k(depth), n(columns), group_size(group), batch(matrices),
          groups(group < 0 ? min(k, 1) : (k + group - 1) / group) {
        for (int i = 0; i < batch * k * n; ++i) {
            codes.push_back(static_cast<int>(random() % 16));
        }
        for (int i = 0; i < batch * groups * n; ++i) {
            zeros.push_back(static_cast<int>(random() % 16));
            scales.push_back(type_convert<T>(0.25F * static_cast<float>(1 << random() % 3)));
        }
        pack();
    }

    float at(int matrix, int row, int column) const {
        const int i = (matrix * groups + (group_size < 0 ? 0 : row / group_size)) * n + column;
        return static_cast<float>(codes[(matrix * k + row) * n + column] - zeros[i]) *
               type_convert<float>(scales[i]);
    }
    int4_checkpoint<T> checkpoint() const {
        return {format, qweight, qzeros, scales, k, n, group_size, batch};
    }

    void pack() {
        qzeros = along_n(zeros, format == int4_source::gptq ? 1 : 0);
        if (format == int4_source::awq) {
            qweight = along_n(codes, 0);
            return;
        }
        const int words = (k + 7) / 8;
        qweight.assign(std::size_t{1} * batch * words * n, 0);
        for (int i = 0; i < batch * k * n; ++i) {
            const int row = i / n % k;
            qweight[(i / n / k * words + row / 8) * n + i % n] |= codes[i] << row % 8 * 4;
        }
    }

    int4_source format;
    int k, n, group_size, batch, groups;
    std::vector<int> codes, zeros;
    std::vector<T> scales;
    std::vector<std::int32_t> qweight, qzeros;

  private:
    std::vector<std::int32_t> along_n(const std::vector<int>& values, int less) const {
        constexpr int awq_order[] = {0, 2, 4, 6, 1, 3, 5, 7};
        std::vector<std::int32_t> words;
        for (std::size_t row = 0; row < values.size(); row += n) {
            for (int first = 0; first < n; first += 8) {
                std::int32_t& word = words.emplace_back();
                for (int i = 0; i < 8; ++i) {
                    const int column = first + (format == int4_source::awq ? awq_order[i] : i);
                    word |= column < n ? ((values[row + column] - less) & 15) << 4 * i : 0;
                }
            }
        }
        return words;
    }
};

} // namespace ck_tile::test
