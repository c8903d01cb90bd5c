// The GEMM without options, by the operator and by the tutorial's kernel.
#include "gemm.hpp"
#include "tutorial/gemm.hpp"

namespace bench {

std::string plain_gemm(const job& j, gemm_request request) {
    const long_index_t rows = j.shape[3] * j.shape[0];
    return j.is_fp8() ? answer<PlainTerms>(j, request, rows, gemm_of<fp8_t>(j))
                      : answer<PlainTerms>(j, request, rows, gemm_of<bf16_t>(j));
}

void run_tutorial_gemm(const job& j, bool verifies) {
    const auto args = gemm_of<bf16_t>(j);
    const auto launch = [&] {
        tutorial::multiply(args.a.data, args.b.data, args.c.data, args.m, args.n, args.k, j.stream);
    };
    checked<IsProduct<bf16_t, PlainTerms>>(verifies, launch, args.c.data, args.m * args.n, j);
}

} // namespace bench
