// The GEMM with 4-bit weights. The shape ends with their group size. The job's b is taken for
// packed weights, once its zero points have been cut to 4 bits.
#include "gemm.hpp"

namespace bench {
namespace {

struct TrimZeroPoint {
    CK_TILE_DEVICE void operator()(long_index_t i, std::uint32_t* words) const {
        words[i] &= 0x000FFFFF;
    }
};

/// By docs/gemm-options.md's table of the packed format.
struct Int4Terms {
    template <typename Place>
    CK_TILE_DEVICE auto operator()(const Place& of) const {
        const long_index_t size = of.j.shape[4], panels = integer_divide_ceil(of.j.shape[1], 128);
        const long_index_t blocks = integer_divide_ceil(of.j.shape[2], 128);
        const long_index_t groups = integer_divide_ceil(of.j.shape[2], size);
        const long_index_t panel = of.column / 128, column = of.column % 128;
        const auto* codes = static_cast<const std::uint32_t*>(of.j.b) + 32;
        const auto* scales = codes + panels * blocks * 128 * 16;
        return [=](long_index_t at) {
            const long_index_t word = at / 2 % 4 * 4 + at / 32 % 4,
                               bit = at % 2 * 16 + at / 8 % 4 * 4;
            const std::uint32_t code =
                codes[((panel * blocks + at / 128) * 128 + column) * 16 + word] >> bit & 15;
            const std::uint32_t both = scales[(panel * groups + at / size) * 128 + column];
            const float weight =
                (static_cast<float>(code) - static_cast<float>(both >> 16)) *
                type_convert<float>(bit_cast<bf16_t>(static_cast<std::uint16_t>(both)));
            return of.a(at, 0) * type_convert<float>(type_convert<bf16_t>(weight));
        };
    }
};

} // namespace

std::string int4_gemm(const job& j, gemm_request request) {
    auto args = gemm_of<bf16_t>(j);
    args.b = {};
    const int4_layout layout{.type = int4_scale_type::bf16,
                             .k = static_cast<index_t>(args.k),
                             .n = static_cast<index_t>(args.n),
                             .group_size = static_cast<index_t>(j.shape[4]),
                             .batch = 1};
    if (request == gemm_request::verify) {
        for_each_index<TrimZeroPoint>((layout.bytes() - layout.scales_offset()) / 4,
                                      static_cast<std::uint32_t*>(const_cast<void*>(j.b)) +
                                          layout.scales_offset() / 4);
    }
    return answer<Int4Terms>(j, request, args.m, args.with(int4_weights{layout, j.b}));
}

} // namespace bench
