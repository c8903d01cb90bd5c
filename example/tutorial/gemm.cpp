#include "tutorial/gemm.hpp"
#include "gemm/problem.hpp"

int main(int argc, char** argv) {
    using namespace ck_tile;
    const char* const size = is_emulated() ? "200" : "4096";
    ArgParser flags;
    flags.insert("m", size, "rows of C")
        .insert("n", size, "columns of C, a multiple of 8")
        .insert("k", size, "terms of each sum, a multiple of 8");
    return example::run_main(flags, argc, argv, [&] {
        const auto length = [&](const char* name) {
            return static_cast<index_t>(flags.get_checked_int(name, 1, 16384));
        };
        const index_t m = length("m"), n = length("n"), k = length("k");
        if (n % 8 != 0 || k % 8 != 0) {
            throw std::invalid_argument("-n and -k must be multiples of 8");
        }
        const example::gemm_problem<bf16_t, bf16_t> data({{m, k}, {k, n, true}, {m, n}},
                                                         example::filling::random, 1);
        data.measure(is_emulated() ? 0 : 10, is_emulated() ? 1 : 50, true,
                     [&](const stream_config&) {
                         tutorial::multiply(data.a(), data.b(), data.c(), m, n, k);
                     });
        return data.report(true);
    });
}
