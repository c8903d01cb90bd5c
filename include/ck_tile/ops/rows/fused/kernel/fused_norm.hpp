// Either norm on a row_team: with batches, weights of any type, and quantised results.
#pragma once

#include "ck_tile/ops/rows/fused/kernel/store_quantized.hpp"
#include "ck_tile/ops/rows/kernel/norm_in_double.hpp"

namespace ck_tile::rows_impl {

template <bool Centred, typename T, typename W, typename Q>
struct FusedNormKernel {
    static constexpr index_t kSteps = sizeof(T) == 2 ? 4 : 2;
    float *mean, *inv_std;
    float epsilon;
    double per_column; ///< 1 / n.
    quantizer how;

    template <typename Code>
    struct tensors {
        const T *x, *residual;
        const W *gamma, *beta;
        T *y, *sum;
        Code* codes;
    };

    template <typename Row, typename Code>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    operator()(const Row& row, const T* x, const T* residual, const W* gamma, const W* beta, T* y,
               T* sum, Code* codes) const {
        const tensors<Code> of{x, residual, gamma, beta, y, sum, codes};
        if (!normalise<float>(row, of)) [[unlikely]] {
            normalise<double>(row.unheld(), of);
        }
    }

  private:
    /// Returns x + residual as it is normalised: rounded to T, unless that overflows and a Real
    /// need not.
    template <typename Real>
    CK_TILE_DEVICE static Real joined(float x, float residual) {
        const float rounded = type_convert<float>(type_convert<T>(x + residual));
        return sizeof(Real) == 4 || __builtin_fabsf(rounded) <= numeric<float>::max()
                   ? rounded
                   : Real{x} + residual;
    }

    /// In float it gives up, with nothing written, if the statistics leave a float's range.
    template <typename Real, typename Row, typename Tensors>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool normalise(const Row& row, const Tensors& of) const {
        const auto inputs = row.load(of.x), residuals = row.load(of.residual);
        const auto weights = row.load(of.gamma, 1);
        const auto rounded = row.hold([&](const auto& at) CK_TILE_FORCE_INLINE {
            return of.residual == nullptr
                       ? inputs(at)
                       : row_vector<T>(map_elements(plus<float>{}, inputs(at), residuals(at)));
        });

        // Distances are taken from the first element, so a large mean costs no precision, and a
        // constant row is exact.
        Real pivot = 0, rest = 0;
        const auto distances = [&](const auto& at) CK_TILE_FORCE_INLINE {
            if constexpr (sizeof(Real) == 8) {
                return map_elements(
                    [&](float x, float more) { return joined<Real>(x, more) - pivot - rest; },
                    inputs(at), residuals(at));
            } else {
                return map_elements([&](float x) { return Centred ? x - pivot - rest : x; },
                                    rounded(at));
            }
        };
        if constexpr (Centred) {
            const auto first = [&](const T* data) {
                return data == nullptr || !row.exists() ? 0
                                                        : type_convert<float>(load_element(data));
            };
            pivot = joined<Real>(first(of.x), first(of.residual));
            rest = row.reduce(distances, ReduceOp::Add{}, Real{}) * static_cast<Real>(per_column);
        }
        const Real variance =
            row.reduce(distances, ReduceOp::SquareAdd{}, Real{}) * static_cast<Real>(per_column) +
            epsilon;

        Real factor = 0;
        if constexpr (sizeof(Real) == 8) {
            factor = wide_rsqrt(variance);
        } else if (row.any(!is_variance_in_range(variance))) {
            return false;
        } else {
            factor = fast_rsqrt(variance);
        }
        if (row.leads()) {
            store_statistic(mean, row.number(), pivot + rest);
            store_statistic(inv_std, row.number(), factor);
        }

        const auto results = [&](const auto& at) CK_TILE_FORCE_INLINE {
            const auto scaled = map_elements(
                [&](Real x, float weight) { return static_cast<float>(x * factor) * weight; },
                distances(at), weights(at));
            return Centred ? map_elements(plus<float>{}, scaled, at.load(of.beta)) : scaled;
        };
        // Both are read before either is stored, since they may lie over the inputs.
        const auto store = [&](const auto& at, const auto& result) CK_TILE_FORCE_INLINE {
            at.store(of.sum, rounded(at));
            at.store(of.y, result);
        };
        if constexpr (quantizes<Q>) {
            store_quantized(row, how, of.codes, results, store);
        } else {
            row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE { store(at, results(at)); });
        }
        return true;
    }

    template <typename Real>
    CK_TILE_DEVICE static void store_statistic(float* all, index_t row, Real value) {
        if (all != nullptr) {
            ragged_run<float>(all + row, 1).set(0, static_cast<float>(value));
        }
    }
};

} // namespace ck_tile::rows_impl
