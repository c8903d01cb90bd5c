// The job's shape is m, n and k, and its order says which of A and B are column-major.
#include "tutorial/gemm.hpp"
#include "ck_tile/ops/gemm/variants.hpp"
#include "job.hpp"

namespace bench {
namespace {

/// Every element is written, and every 61st agrees with a plain loop.
template <typename T>
struct IsProduct {
    template <typename C>
    CK_TILE_DEVICE bool operator()(long_index_t i, const C* c, const job& j) const {
        if (i % 61 != 0) {
            return !ck_tile::isnan(c[i]);
        }
        const long_index_t m = j.shape[0], n = j.shape[1], k = j.shape[2], row = i / n,
                           column = i % n;
        const auto *a = static_cast<const T*>(j.a), *b = static_cast<const T*>(j.b);
        float sum = 0;
        for (long_index_t d = 0; d < k; ++d) {
            sum += type_convert<float>(a[j.order[0] != 0 ? d * m + row : row * k + d]) *
                   type_convert<float>(b[j.order[1] != 0 ? column * k + d : d * n + column]);
        }
        return ck_tile::abs(type_convert<float>(c[i]) - sum) <=
               0.01F * ck_tile::abs(sum) + 2e-4F * k;
    }
};

template <typename T>
gemm_args<T, bf16_t> arguments(const job& j) {
    const auto layout = [&](int i) {
        return j.order[i] != 0 ? matrix_layout::column_major : matrix_layout::row_major;
    };
    return {{static_cast<const T*>(j.a), layout(0)},
            {static_cast<const T*>(j.b), layout(1)},
            {static_cast<bf16_t*>(j.y)},
            j.shape[0],
            j.shape[1],
            j.shape[2]};
}

template <typename T>
void run(const job& j, bool verifies) {
    const auto args = arguments<T>(j);
    const device_workspace workspace{j.workspace, j.workspace_bytes};
    const auto launch = [&] {
        if (j.variant == 0) {
            gemm(args, nullptr, workspace);
        } else {
            gemm_with(gemm_variants(args).at(j.variant - 1), args, nullptr, workspace);
        }
    };
    checked<IsProduct<T>>(verifies, launch, args.c.data, args.m * args.n, j);
}

} // namespace

void run_gemm(const job& j, bool verifies) { (j.is_fp8() ? run<fp8_t> : run<bf16_t>)(j, verifies); }

std::string list_gemm_variants(const job& j) {
    using std::to_string;
    std::string lines;
    for (const gemm_variant& v :
         j.is_fp8() ? gemm_variants(arguments<fp8_t>(j)) : gemm_variants(arguments<bf16_t>(j))) {
        lines += v.pipeline + (" " + to_string(v.tile_m)) + "x" + to_string(v.tile_n);
        lines += v.split_k > 1 ? ", split " + to_string(v.split_k) : "";
        lines += v.is_chosen ? "\t1\n" : "\t0\n";
    }
    return lines;
}

void run_tutorial_gemm(const job& j, bool verifies) {
    auto* const c = static_cast<bf16_t*>(j.y);
    const auto launch = [&] {
        tutorial::multiply(static_cast<const bf16_t*>(j.a), static_cast<const bf16_t*>(j.b), c,
                           j.shape[0], j.shape[1], j.shape[2]);
    };
    checked<IsProduct<bf16_t>>(verifies, launch, c, j.shape[0] * j.shape[1], j);
}

} // namespace bench
