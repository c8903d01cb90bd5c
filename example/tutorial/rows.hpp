// Adds a residual, normalises by the root mean square, and quantises to int8, in one pass.
#pragma once

#include "ck_tile/host/launch_rows.hpp"

#include <cmath>

namespace tutorial {

using namespace ck_tile;

struct AddNormQuantize {
    float* scales;
    index_t n;

    CK_TILE_DEVICE void operator()(const auto& row, const bf16_t* x, bf16_t* residual,
                                   const bf16_t* gamma, int8_t* codes) const {
        const auto xs = row.load(x), residuals = row.load(residual), gammas = row.load(gamma);
        const auto sums = row.hold([&](const auto& at) {
            return row_vector<bf16_t>(map_elements(plus{}, xs(at), residuals(at)));
        });
        const auto weighted = [&](const auto& at) {
            return map_elements(multiplies{}, sums(at), gammas(at));
        };

        const float inv_rms = fast_rsqrt(row.reduce(sums, ReduceOp::SquareAdd{}) / n + 1e-5F);
        const float step = max(row.reduce(weighted, ReduceOp::AbsMax{}), 1e-30F) / 127;
        if (row.leads()) {
            scales[row.number()] = step * inv_rms;
        }
        const auto code = [per_step = 1 / step](float value) { return rintf(value * per_step); };
        row.for_each([&](const auto& at) {
            at.store(codes, map_elements(code, weighted(at)));
            at.store(residual, sums(at));
        });
    }
};

inline void add_norm_quantize(const bf16_t* x, bf16_t* residual, const bf16_t* gamma, int8_t* codes,
                              float* scales, index_t m, index_t n) {
    launch_rows(nullptr, {{m, n}}, AddNormQuantize{scales, n}, row_matrix{x}, row_matrix{residual},
                in_each_row(gamma), row_matrix{codes});
}

} // namespace tutorial
