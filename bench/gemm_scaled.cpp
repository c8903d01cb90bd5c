// The scaled GEMM. The order's third entry is 1 for block scales. `extra` has A's scales, and from
// the next 16 bytes on B's. Both are column-major, as cuBLAS needs them.
#include "gemm.hpp"

namespace bench {
namespace {

struct scales_of {
    bool by_blocks;
    long_index_t along; ///< The scales of a row or a column.
    const float *a, *b;

    CK_TILE_HOST_DEVICE explicit scales_of(const job& j)
        : by_blocks(j.order[2] != 0), along(by_blocks ? integer_divide_ceil(j.shape[2], 128) : 1),
          a(j.extra), b(a + integer_least_multiple(j.shape[0] * along, 4)) {}
};

struct ScaledTerms {
    template <typename Place>
    CK_TILE_DEVICE auto operator()(const Place& of) const {
        return [of, scales = scales_of(of.j)](long_index_t at) {
            const long_index_t block = scales.by_blocks ? at / 128 : 0;
            const long_index_t column = scales.by_blocks ? of.column / 128 : of.column;
            return of.a(at, 0) * of.b(at, 0) * scales.a[block * of.j.shape[0] + of.row] *
                   scales.b[column * scales.along + block];
        };
    }
};

} // namespace

std::string scaled_gemm(const job& j, gemm_request request) {
    const scales_of scales(j);
    const auto ask = [&](const auto& args) {
        return answer<ScaledTerms>(j, request, args.m, args);
    };
    if (!scales.by_blocks) {
        const gemm_scales both{{scales.a, scale_per::row}, {scales.b, scale_per::column}};
        return j.is_fp8() ? ask(gemm_of<fp8_t>(j).with(both))
                          : ask(gemm_of<std::int8_t>(j).with(both));
    }
    if (!j.is_fp8()) {
        throw std::invalid_argument("block scales are timed for fp8 alone");
    }
    return ask(gemm_of<fp8_t>(j).with(gemm_block_scales{{scales.a, matrix_layout::column_major},
                                                        {scales.b, matrix_layout::column_major}}));
}

} // namespace bench
