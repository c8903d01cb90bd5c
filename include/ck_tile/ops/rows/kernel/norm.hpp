// Either norm, after an optional residual add, and with optionally quantised results.
#pragma once

#include "ck_tile/ops/rows/arguments.hpp"
#include "ck_tile/ops/rows/kernel/moments.hpp"
#include "ck_tile/ops/rows/kernel/store_quantized.hpp"

namespace ck_tile::rows_impl {

/// IsPlain promises weights and no residual.
template <bool Centred, typename T, typename W, typename Q, bool IsPlain>
struct NormKernel {
    static constexpr index_t kWidth = quantizes<Q> ? row_vector_size : width_of<T>;
    static constexpr index_t kSteps = 4 * width_of<T> / kWidth, kMinBlocks = 2;
    static constexpr index_t kKeptBytes = quantizes<Q> ? 0 : sizeof(T);
    static constexpr bool kPrefetches = true;
    static constexpr bool kAnyWidth = quantizes<Q>;
    norm_statistics<Centred> statistics;
    quantizer how;

    template <typename Row, typename Code>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void
    operator()(const Row& row, const T* x, const T* residual, const W* gamma, const W* beta, T* y,
               T* sum, Code* codes) const {
        if constexpr (IsPlain) {
            residual = sum = nullptr;
            // This never happens. It lets the compiler drop each later test of the two.
            if (gamma == nullptr || (Centred && beta == nullptr)) {
                return;
            }
        }
        const outputs<Code> to{y, sum, codes};
        if (!normalise(row, x, residual, gamma, beta, to)) [[unlikely]] {
            // Groups of codes need their vectors.
            redo(row.template unheld<(quantizes<Q> ? Row::kWidth : 1)>(), x, residual, gamma, beta,
                 to);
        }
    }

  private:
    template <typename Code>
    struct outputs {
        T *y, *sum;
        Code* codes;
    };

    /// Returns false, with nothing written, if the row's statistics leave a float's range.
    template <typename Row, typename Code>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool
    normalise(const Row& row, const T* x, const T* residual, const W* gamma, const W* beta,
              const outputs<Code>& to) const {
        const auto read = [&](const auto& part) CK_TILE_FORCE_INLINE {
            auto values = part.load(x);
            if (residual != nullptr) {
                const auto more = part.load(residual);
                part.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
                    values.set(at, rounded_sum(values(at), more(at)));
                });
            }
            return values;
        };
        auto early_weights = row.load(static_cast<const W*>(nullptr), 1);
        auto moments = statistics.identity();
        auto inputs =
            row.keep(read, [&](const auto& part, const auto& values) CK_TILE_FORCE_INLINE {
                // A short row's weights are on their way while it is reduced.
                if constexpr (Row::kHoldsAll) {
                    early_weights = row.load(gamma, 1);
                } else {
                    moments = moments.settled();
                }
                part.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
                    if (at.exists()) {
                        const auto floats = values(at).floats();
                        moments.start(floats[0]);
                        moments.take(at.padded(floats, moments.pivot), at.size());
                    }
                });
            });
        if (!row.combine(moments, statistics)) {
            return true;
        }
        if (row.any(!statistics.is_in_range(moments))) [[unlikely]] {
            return false;
        }

        const auto scaled = statistics.finish(moments, row.number(), row.leads());
        const auto finish_part = [&](const auto& part, const auto& values,
                                     const auto& weights) CK_TILE_FORCE_INLINE {
            const auto offsets = columns<Row>(part, Centred ? beta : nullptr, 0);
            store(part, to, values, [&](const auto& at) CK_TILE_FORCE_INLINE {
                return weighted(map_elements(scaled, values(at)), weights(at), offsets(at));
            });
        };
        if constexpr (Row::kHoldsAll) {
            finish_part(row, inputs, early_weights);
        } else if constexpr (quantizes<Q>) {
            finish_part(row, inputs, columns<Row>(row, gamma, 1));
        } else {
            inputs.for_each_part([&](const auto& part, const auto& values) CK_TILE_FORCE_INLINE {
                finish_part(part, values, columns<Row>(part, gamma, 1));
            });
        }
        return true;
    }

    /// Gamma or beta, which are asked for as far ahead as the registers allow. AMD has twice as
    /// many. A short row's are in the L1 cache.
    template <typename Row, typename Part>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static auto columns(const Part& part, const W* data,
                                                            float fill) {
        if constexpr (!quantizes<Q> &&
                      (target::has_buffer_loads || (Part::kIsAligned && !Centred))) {
            return part.load(data, fill);
        } else if constexpr (!quantizes<Q> && Part::kIsAligned && !Row::kHoldsAll) {
            return part.load_in_turn(data, fill);
        } else {
            return [=](const auto& at) CK_TILE_FORCE_INLINE { return at.load(data, fill); };
        }
    }

    template <typename Vector>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Vector rounded_sum(const Vector& a,
                                                                  const Vector& b) {
        return Vector(map_elements(plus<float>{}, a, b));
    }

    template <typename Values, typename Weights>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static auto
    weighted(const Values& values, const Weights& weights, const Weights& offsets) {
        return map_elements([](float x, float weight,
                               float offset) { return Centred ? x * weight + offset : x * weight; },
                            values, weights, offsets);
    }

    template <typename Row, typename Code, typename Inputs, typename Results>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void store(const Row& row, const outputs<Code>& to,
                                                   const Inputs& inputs,
                                                   const Results& results) const {
        // Both are read before either is stored, since they may lie over x and the residual.
        const auto store_both = [&](const auto& at, const auto& result) CK_TILE_FORCE_INLINE {
            if (to.sum != nullptr) {
                at.store(to.sum, inputs(at));
            }
            at.store(to.y, result);
        };
        if constexpr (quantizes<Q>) {
            store_quantized(row, how, to.codes, results, store_both);
        } else {
            row.for_each([&](const auto& at) CK_TILE_FORCE_INLINE {
                if (at.exists()) {
                    store_both(at, results(at));
                }
            });
        }
    }

    /// Returns x + residual as it is normalised: rounded to T, unless that overflows.
    CK_TILE_DEVICE static double wide_sum(float x, float residual) {
        const float rounded = type_convert<float>(type_convert<T>(x + residual));
        return __builtin_fabsf(rounded) <= numeric<float>::max() ? rounded : double{x} + residual;
    }

    /// The same in double, for a row of which nothing has been written.
    template <typename Row, typename Code>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void redo(const Row& row, const T* x, const T* residual,
                                                  const W* gamma, const W* beta,
                                                  const outputs<Code>& to) const {
        const auto first = [&](const T* data) {
            return data == nullptr || !row.exists() ? 0 : type_convert<float>(load_element(data));
        };
        const auto inputs = [&](const auto& at) CK_TILE_FORCE_INLINE {
            return map_elements([](float a, float b) { return wide_sum(a, b); }, at.load(x),
                                at.load(residual));
        };
        const double pivot = Centred ? wide_sum(first(x), first(residual)) : 0;
        double sum = 0, squares = 0;
        // A loop, so that the kernel has one copy of the reduction.
        CK_TILE_NO_UNROLL
        for (index_t power = Centred ? 1 : 2; power <= 2; ++power) {
            const auto terms = [&](const auto& at) CK_TILE_FORCE_INLINE {
                return map_elements(
                    [&](double value) {
                        return (value - pivot) * (power == 2 ? value - pivot : 1);
                    },
                    inputs(at));
            };
            squares = row.reduce(terms, ReduceOp::Add{}, 0.0);
            sum = power == 1 ? squares : sum;
        }
        const auto scaled = statistics.finish(pivot, sum, squares, row.number(), row.leads());
        store(
            row, to,
            [&](const auto& at)
                CK_TILE_FORCE_INLINE { return rounded_sum(at.load(x), at.load(residual)); },
            [&](const auto& at) CK_TILE_FORCE_INLINE {
                return weighted(map_elements(scaled, inputs(at)), at.load(gamma, 1), at.load(beta));
            });
    }
};

} // namespace ck_tile::rows_impl
