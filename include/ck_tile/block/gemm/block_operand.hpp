// An operand of a block GEMM, wherever it lies, as one step along k at a time.
#pragma once

#include "ck_tile/block/gemm/gemm_side.hpp"
#include "ck_tile/block/gemm/lds_fragments.hpp"

namespace ck_tile::detail {

/// What the caller passed, with an lds_tile turned into its operand.
template <typename Given>
struct operand_of {
    using type = Given;
};
template <typename T, index_t Rows, index_t Columns, matrix_order Order>
struct operand_of<lds_tile<T, Rows, Columns, Order>> {
    using type = typename lds_tile<T, Rows, Columns, Order>::Operand;
};
template <typename Given>
using operand_t = typename operand_of<remove_cvref_t<Given>>::type;

template <typename Given>
CK_TILE_DEVICE constexpr decltype(auto) as_operand(const Given& given) {
    if constexpr (std::is_same_v<operand_t<Given>, Given>) {
        return given;
    } else {
        return given.operand();
    }
}

/// The operand's rows if Dim is 0, or its length along k if Dim is 1.
template <typename Operand, index_t Dim>
CK_TILE_HOST_DEVICE constexpr index_t operand_length() {
    if constexpr (in_panels<Operand>) {
        return Dim == 0 ? Operand::kRows : Operand::kDepth;
    } else if constexpr (tile<Operand>) {
        return table_of<encoding_of<Operand>>.x_lengths.at[Dim];
    } else {
        return typename Operand::WindowLengths{}[number<Dim>{}];
    }
}

/// Its `read` sets `part` to step i of an operand that keeps the rules of gemm_rules.hpp. Were the
/// step returned, clang would take it apart into its elements, and not always join 8-bit ones
/// again.
template <typename Side, typename Operand>
class block_operand {
    using T = typename Side::DataType;
    using Step = typename Side::Step;
    static constexpr index_t step = Side::step;

  public:
    template <index_t I>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void read(Step& part, const Operand& operand,
                                                         number<I>, [[maybe_unused]] call_site site)
        requires tile<Operand>
    {
        CK_TILE_DETAIL_CHECK(use_tiles(operand));
        part = pick<I>(operand, iota<Step::get_thread_buffer_size()>{});
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void read(Step& part, const Operand& operand,
                                                         index_t i, call_site site)
        requires(!tile<Operand>)
    {
        if constexpr (!in_panels<Operand>) {
            load(part, operand, i, site);
        } else if constexpr (Side::is_mma && (sizeof(T) == 2 || !Operand::kTransposed)) {
            part = load_matrices<Side>(operand, i, site);
        } else if constexpr (is_transposed_by_lanes()) {
            part = transposing_reader<Side>::read(operand, i, site);
        } else {
            load(part, operand.window(), i, site);
        }
    }

  private:
    CK_TILE_HOST_DEVICE static constexpr bool is_transposed_by_lanes() {
        if constexpr (Side::is_mfma && arch::prefers_mfma && Operand::kTransposed) {
            return transposing_reader<Side>::fits;
        } else {
            return false;
        }
    }

    template <index_t I, index_t... Slots>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static Step pick(const Operand& whole, sequence<Slots...>) {
        using to = encoding_of<Step>;
        using from = encoding_of<Operand>;
        Step part;
        CK_TILE_FOR_EACH(
            part.thread_buf_.data[Slots] = whole.thread_buf_.data[number<(
                table_of<from>.slot_of_x(table_of<to>.x_of_slot(Slots, 0), 0) +
                table_of<from>.slot_of_x(table_of<to>.x_of_slot(Slots, 1) + I * step, 1))>::value]);
        return part;
    }

    template <typename Window>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void load(Step& part, const Window& window,
                                                         index_t i, call_site site) {
        auto at = make_tile_window(window, Step::get_tile_distribution(), hoistable_partition());
        at.move({0, i * step});
        at.load(part, {}, {}, site);
    }
};

} // namespace ck_tile::detail
