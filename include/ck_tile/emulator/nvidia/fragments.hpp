// Which elements of a matrix each lane holds for mma.sync and wgmma, from the PTX ISA. It knows
// nothing of the warp GEMMs' encodings, so a wrong one gives a wrong product here as on the chip.
#pragma once

#include "ck_tile/core/numeric/sum_of.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"

#include <cstring>
#include <vector>

namespace ck_tile::detail::emulator {

/// The place of a lane's accumulator `i` in its warp's 16 rows of `columns` sums.
inline index_t accumulator_index(index_t lane, index_t i, index_t columns) {
    return (lane / 4 + i / 2 % 2 * 8) * columns + i / 4 * 8 + lane % 4 * 2 + i % 2;
}

/// Converts `count` elements of type T, and puts them `stride` floats apart.
template <typename T>
void widen(const void* from, index_t count, float* to, index_t stride) {
    for (index_t i = 0; i < count; ++i) {
        T element;
        std::memcpy(static_cast<void*>(&element), static_cast<const char*>(from) + i * sizeof(T),
                    sizeof element);
        to[i * stride] = type_convert<float>(element);
    }
}

/// An element type, for code that is compiled once for all of them.
struct element_type {
    index_t bytes;
    bool is_integer; ///< Its accumulators are then int32, whose bits the emulator keeps in floats.
    void (*widen)(const void* from, index_t count, float* to, index_t stride);

    template <typename T>
    static element_type of() {
        return {sizeof(T), std::is_integral_v<T>, emulator::widen<T>};
    }
    /// An instruction covers 32 bytes of k.
    index_t depth() const { return 32 / bytes; }

    /// Unpacks one lane's four registers of A into `a`, which is indexed by k and then by row.
    void unpack_a(const std::uint32_t* registers, index_t lane, float (*a)[16]) const {
        const index_t per_word = 4 / bytes;
        for (index_t i = 0; i < 4; ++i) {
            widen(registers + i, per_word,
                  &a[(i / 2 * 4 + lane % 4) * per_word][i % 2 * 8 + lane / 4], 16);
        }
    }
};

/// Adds the products over `depth` values of k to 16 rows of `columns` sums, a multiple of 8. `a`
/// and `b` are indexed by k first.
[[gnu::noinline]] inline void add_products(float* sums, const float (*a)[16], const float* b,
                                           index_t columns, index_t depth) {
    // Vectors keep it quick in a build without optimisation too.
    using floats [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = float;
    for (index_t row = 0; row < 16; ++row) {
        for (index_t column = 0; column < columns; column += 8) {
            floats* const own = reinterpret_cast<floats*>(sums + row * columns + column);
            floats left = own[0], right = own[1];
            for (index_t k = 0; k < depth; ++k) {
                const floats* const from =
                    reinterpret_cast<const floats*>(b + k * columns + column);
                left += a[k][row] * from[0];
                right += a[k][row] * from[1];
            }
            own[0] = left;
            own[1] = right;
        }
    }
}

/// The same for one instruction on this type. Its integer products are below 2^24, so floats sum
/// them exactly.
inline void add_products(element_type type, float* sums, const float (*a)[16], const float* b,
                         index_t columns) {
    if (!type.is_integer) {
        return add_products(sums, a, b, columns, type.depth());
    }
    std::vector<float> products(std::size_t{16} * columns);
    add_products(products.data(), a, b, columns, type.depth());
    for (std::size_t i = 0; i < products.size(); ++i) {
        sums[i] = bit_cast<float>(bit_cast<std::uint32_t>(sums[i]) + static_cast<int>(products[i]));
    }
}

} // namespace ck_tile::detail::emulator
