// What the GEMM jobs share. Their shape is m, n, k, and the batch or the groups. Their order says
// which of A and B are column-major. C is bf16.
#pragma once

#include "ck_tile/ops/gemm/variants.hpp"
#include "job.hpp"

namespace bench {

template <typename T>
gemm_args<T, bf16_t> gemm_of(const job& j) {
    const auto layout = [&](int i) {
        return j.order[i] != 0 ? matrix_layout::column_major : matrix_layout::row_major;
    };
    return {{static_cast<const T*>(j.a), layout(0)},
            {static_cast<const T*>(j.b), layout(1)},
            {static_cast<bf16_t*>(j.y)},
            j.shape[0],
            j.shape[1],
            j.shape[2],
            j.shape[3]};
}

/// An element of C, and the operands' elements that it depends on.
template <typename T>
struct product_place {
    const job& j;
    long_index_t batch, row, column;

    CK_TILE_DEVICE float a(long_index_t at, long_index_t which) const {
        const long_index_t m = j.shape[0], k = j.shape[2];
        return type_convert<float>(static_cast<const T*>(
            j.a)[which * m * k + (j.order[0] != 0 ? at * m + row : row * k + at)]);
    }
    CK_TILE_DEVICE float b(long_index_t at, long_index_t which) const {
        const long_index_t n = j.shape[1], k = j.shape[2];
        return type_convert<float>(static_cast<const T*>(
            j.b)[which * n * k + (j.order[1] != 0 ? column * k + at : at * n + column)]);
    }
};

/// Every element is written, and every 61st is the sum of terms(place)(at) along k.
template <typename T, typename Terms>
struct IsProduct {
    CK_TILE_DEVICE bool operator()(long_index_t i, const bf16_t* c, const job& j) const {
        if (i % 61 != 0) {
            return !ck_tile::isnan(c[i]);
        }
        const long_index_t m = j.shape[0], n = j.shape[1];
        const auto term = Terms{}(product_place<T>{j, i / n / m, i / n % m, i % n});
        float sum = 0, magnitudes = 0;
        for (long_index_t at = 0; at < j.shape[2]; ++at) {
            sum += term(at);
            magnitudes += ck_tile::abs(term(at));
        }
        return ck_tile::abs(type_convert<float>(c[i]) - sum) <=
               0.01F * ck_tile::abs(sum) + 2e-4F * magnitudes;
    }
};

struct PlainTerms {
    template <typename Place>
    CK_TILE_DEVICE auto operator()(const Place& of) const {
        return [of](long_index_t at) { return of.a(at, of.batch) * of.b(at, of.batch); };
    }
};

/// C has `rows` rows in all.
template <typename Terms, typename T, typename... Options>
std::string answer(const job& j, gemm_request request, long_index_t rows,
                   const gemm_args<T, bf16_t, KeepSum, Options...>& args) {
    using std::to_string;
    if (request == gemm_request::launch || request == gemm_request::verify) {
        const device_workspace workspace{j.workspace, j.workspace_bytes};
        const auto launch = [&] {
            if (j.variant == 0) {
                gemm(args, j.stream, workspace);
            } else {
                gemm_with(gemm_variants(args).at(j.variant - 1), args, j.stream, workspace);
            }
        };
        checked<IsProduct<T, Terms>>(request == gemm_request::verify, launch, args.c.data,
                                     rows * args.n, j);
        return {};
    }
    std::string lines;
    std::size_t most = gemm_workspace_bytes(args);
    for (const gemm_variant& v : gemm_variants(args)) {
        lines += v.pipeline + (" " + to_string(v.tile_m)) + "x" + to_string(v.tile_n);
        lines += v.is_swapped ? ", swapped" : "";
        lines += v.split_k > 1 ? ", split " + to_string(v.split_k) : "";
        lines += v.is_chosen ? "\t1\n" : "\t0\n";
        most = max(most, v.workspace_bytes);
    }
    return request == gemm_request::variants ? lines : to_string(most);
}

} // namespace bench
