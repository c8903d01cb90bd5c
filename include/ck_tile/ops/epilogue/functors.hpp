// What a GEMM does with each sum before it rounds and stores it.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile {

/// An element of C.
struct gemm_position {
    index_t batch, row, column;
};

struct KeepSum {
    CK_TILE_DEVICE float operator()(float sum, gemm_position) const { return sum; }
};

/// gelu is the form with tanh.
enum class activation { none, relu, gelu, silu };

/// kind(sum + bias[column]). The bias may be null.
template <typename T>
struct BiasActivation {
    const T* bias = nullptr;
    activation kind = activation::none;

    CK_TILE_DEVICE bool is_identity() const { return bias == nullptr && kind == activation::none; }

    CK_TILE_DEVICE float operator()(float sum, gemm_position at) const {
        const float x = bias == nullptr ? sum : sum + type_convert<float>(bias[at.column]);
        // Both smooth ones are x / (1 + 2^p(x)).
        constexpr float log2e = 1.44269504F, gelu = -1.59576912F * log2e;
        const bool is_gelu = kind == activation::gelu;
        const float p = x * ((is_gelu ? gelu : -log2e) + (is_gelu ? 0.044715F * gelu : 0) * x * x);
        if (is_gelu || kind == activation::silu) {
            return x * detail::arch::quick_reciprocal(1 + detail::arch::quick_exp2(p));
        }
        return kind == activation::relu && x < 0 ? 0 : x;
    }
};

} // namespace ck_tile
