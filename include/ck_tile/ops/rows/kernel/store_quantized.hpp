// The last stage of every kernel that quantises a row.
#pragma once

#include "ck_tile/ops/rows/quantized_rows.hpp"

#include <cmath>

namespace ck_tile::rows_impl {

/// The greatest magnitude, by its bits. A NaN's are the greatest, so it reaches the scale.
struct peak_bits {
    CK_TILE_DEVICE std::uint32_t operator()(std::uint32_t peak, float x) const {
        return max(peak, bit_cast<std::uint32_t>(x) & 0x7FFFFFFF);
    }
    CK_TILE_DEVICE static std::uint32_t combine(std::uint32_t a, std::uint32_t b) {
        return max(a, b);
    }
};

/// The scale of a row of zeros. It and its reciprocal are normal floats.
inline constexpr float least_scale = 0x1p-120F;

template <typename Q>
struct code_scale {
    float scale, reciprocal;

    CK_TILE_DEVICE explicit code_scale(std::uint32_t peak) {
        const float exact = bit_cast<float>(peak) / type_convert<float>(numeric<Q>::max());
        scale = exact < least_scale ? least_scale : exact;
        reciprocal = 1 / scale;
    }
    /// Returns a float that converts to the nearest code. The 8-bit floats saturate by themselves.
    CK_TILE_DEVICE float operator()(float x) const {
        return std::is_integral_v<Q> ? min(max(rintf(x * reciprocal), -127.0F), 127.0F)
                                     : x * reciprocal;
    }
};

/// Quantises the row whose pieces are values(piece). It calls also(piece, values) once for each,
/// when it has all that it needs of that piece, so `also` may store over the inputs.
template <typename Row, typename Q, typename Values, typename Also>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store_quantized(const Row& row, const quantizer& how,
                                                         Q* codes, const Values& values,
                                                         const Also& also) {
    const auto smoothed = [&](const auto& at, const auto& vector) CK_TILE_FORCE_INLINE {
        return how.smoothing == nullptr
                   ? map_elements(identity{}, vector)
                   : map_elements(multiplies<float>{}, vector, at.load(how.smoothing));
    };
    const auto held = row.hold([&]<typename Piece>(const Piece& at) CK_TILE_FORCE_INLINE {
        const auto plain = values(at);
        if constexpr (Piece::kIsHeld) {
            also(at, plain);
        }
        return smoothed(at, plain);
    });
    const ragged_run<float> scales(how.scales + row.number() * how.groups, how.groups);
    code_scale<Q> scale(0);
    // Groups need whole vectors, and ask for them by least_threads.
    const bool has_groups = Row::kWidth > 1 && how.group_lanes != 0;
    if (!has_groups) {
        scale = code_scale<Q>(row.reduce(held, peak_bits{}, 0U));
        if (row.leads()) {
            scales.set(0, scale.scale);
        }
    }
    row.for_each([&]<typename Piece>(const Piece& at) CK_TILE_FORCE_INLINE {
        const auto vector = [&]() CK_TILE_FORCE_INLINE {
            if constexpr (Piece::kIsHeld) {
                return held(at);
            } else {
                const auto plain = values(at);
                also(at, plain);
                return smoothed(at, plain);
            }
        }();
        if (has_groups) {
            const auto merge = [](std::uint32_t a, std::uint32_t b) {
                return peak_bits::combine(a, b);
            };
            scale = code_scale<Q>(
                lane_group(how.group_lanes).fold(at.fold(0U, vector, peak_bits{}), merge));
            if (at.exists() && (get_lane_id() & (how.group_lanes - 1)) == 0) {
                scales.set(at.column() >> how.group_bits, scale.scale);
            }
        }
        at.store(codes, map_elements(scale, vector));
    });
}

/// For a kernel that stores nothing but codes.
struct nothing_else {
    template <typename Piece, typename Vector>
    CK_TILE_DEVICE void operator()(const Piece&, const Vector&) const {}
};

} // namespace ck_tile::rows_impl
