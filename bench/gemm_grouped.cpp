// The GEMM whose rows are cut into groups. `extra` gets the groups' ends.
#include "gemm.hpp"

#include <random>

namespace bench {
namespace {

struct GroupedTerms {
    template <typename Place>
    CK_TILE_DEVICE auto operator()(const Place& of) const {
        long_index_t group = 0;
        while (reinterpret_cast<const index_t*>(of.j.extra)[group] <= of.row) {
            ++group;
        }
        return [of, group](long_index_t at) { return of.a(at, 0) * of.b(at, group); };
    }
};

/// Each row picks a group at random, and the busiest is three times as likely as the idlest.
std::vector<index_t> uneven_ends(long_index_t rows, long_index_t groups) {
    std::mt19937 random(1);
    std::vector<double> weights(groups);
    std::generate(weights.begin(), weights.end(),
                  [&] { return std::uniform_real_distribution(0.5, 1.5)(random); });
    std::discrete_distribution<index_t> pick(weights.begin(), weights.end());
    std::vector<index_t> ends(groups);
    for (long_index_t row = 0; row < rows; ++row) {
        ++ends[pick(random)];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    return ends;
}

} // namespace

std::string grouped_gemm(const job& j, gemm_request request) {
    const auto args = gemm_of<bf16_t>(j).with(gemm_groups{reinterpret_cast<index_t*>(j.extra)});
    if (request == gemm_request::verify) {
        HIP_CHECK_ERROR(hipMemcpy(j.extra, uneven_ends(args.m, args.batch).data(),
                                  args.batch * sizeof(index_t), hipMemcpyHostToDevice));
    }
    return answer<GroupedTerms>(j, request, args.m, args);
}

} // namespace bench
