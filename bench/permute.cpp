#include "ck_tile/ops/permute.hpp"
#include "job.hpp"

namespace bench {

void run_permute(const job& j, bool verifies) {
    with_bits(j, [&](const auto* a, auto* y) {
        const auto launch = [&] {
            permute(a, y, std::span(j.shape, j.rank), std::span(j.order, j.rank), j.stream);
        };
        checked<IsPermuted>(verifies, launch, y, j.count(), j);
    });
}

} // namespace bench
