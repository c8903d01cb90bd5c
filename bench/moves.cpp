// Copy, add and transpose.
#include "add/add.hpp"
#include "ck_tile/ops/batched_transpose.hpp"
#include "copy/copy.hpp"
#include "job.hpp"

namespace bench {
namespace {

struct IsSum {
    template <typename T>
    CK_TILE_DEVICE bool operator()(long_index_t i, const T* y, const T* a, const T* b) const {
        const T sum = type_convert<T>(type_convert<float>(a[i]) + type_convert<float>(b[i]));
        return type_convert<float>(y[i]) == type_convert<float>(sum);
    }
};

} // namespace

void run_move(const job& j, bool verifies) {
    if (j.is("add")) {
        with_floats(j, [&](const auto* a, auto* y) {
            const auto* b = static_cast<decltype(a)>(j.b);
            checked<IsSum>(
                verifies, [&] { example::add(a, b, y, j.count(), j.stream); }, y, j.count(), a, b);
        });
        return;
    }
    with_bits(j, [&](const auto* a, auto* y) {
        const auto launch = [&] {
            if (j.is("copy")) {
                example::copy(a, y, j.shape[0] * j.shape[1], j.shape[2], -1, j.stream);
            } else {
                batched_transpose(a, y, j.shape[0], j.shape[1], j.shape[2], j.stream);
            }
        };
        checked<IsPermuted>(verifies, launch, y, j.count(), j);
    });
}

} // namespace bench
