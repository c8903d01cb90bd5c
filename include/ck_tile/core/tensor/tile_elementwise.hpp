// Functions of whole tiles, which pair elements by their position in the tile. A null_tensor among
// the arguments makes them do nothing.
#pragma once

#include "ck_tile/core/arch/convert.hpp"
#include "ck_tile/core/numeric/math.hpp"
#include "ck_tile/core/numeric/type_convert.hpp"
#include "ck_tile/core/tensor/sweep_tile.hpp"

namespace ck_tile {
namespace detail {

template <typename... Tiles>
inline constexpr bool any_null = (std::is_same_v<remove_cvref_t<Tiles>, null_tensor> || ...);

// Not lambdas, whose bodies nvcc hides from the host compiler when it deduces a tile's type.
template <typename F>
struct assign_result {
    F& f;
    template <typename Y, typename... Xs>
    CK_TILE_DEVICE void operator()(Y& y, const Xs&... xs) const {
        y = f(xs...);
    }
};
template <typename Y>
struct convert_to {
    template <typename X>
    CK_TILE_DEVICE remove_cv_t<Y> operator()(X x) const {
        return type_convert<Y>(x);
    }
};

template <bf16_rounding_mode Mode>
struct round_to_bf16 {
    CK_TILE_DEVICE bf16_t operator()(float x) const { return float_to_bf16<Mode>(x); }
};

/// Whether each thread holds the same elements of both tiles, and else a compile error.
template <typename First, typename Other>
CK_TILE_HOST_DEVICE constexpr bool require_same_owners() {
    constexpr index_t size = First::get_thread_buffer_size(),
                      other = Other::get_thread_buffer_size();
    constexpr bool same =
        same_owners(table_of<encoding_of<First>>, table_of<encoding_of<Other>>, false);
    static_assert(check_elements_per_thread<size, other>::checked &&
                          check_elementwise_owners < same ||
                      size != other,
                  encoding_of<First>, encoding_of < Other >> ::checked);
    return same;
}

template <typename First, typename Other, index_t Slot>
inline constexpr index_t paired_slot =
    source_slot(table_of<encoding_of<First>>, table_of<encoding_of<Other>>, false, Slot);

template <index_t Slot, typename F, typename First, typename... Rest>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void call_paired(F& f, First& first, Rest&... rest) {
    f(first.thread_buf_.data[Slot], rest.thread_buf_.data[paired_slot<First, Rest, Slot>]...);
}
template <index_t... Slots, typename F, typename... Tiles>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void each_paired(sequence<Slots...>, F& f, Tiles&... tiles) {
    CK_TILE_FOR_EACH(call_paired<Slots>(f, tiles...));
}

template <typename Y, typename Tile>
inline constexpr bool holds_elements_of = false;
template <typename Y, typename Distribution>
inline constexpr bool holds_elements_of<Y, static_distributed_tensor<Y, Distribution>> = true;

template <typename Y, typename Tile>
concept casts_together = converts_together<remove_cv_t<Y>, remove_cv_t<typename Tile::DataType>>;

} // namespace detail

/// Calls f with a reference to one element of each tile. Each thread must hold the same elements
/// of all of them.
template <typename F, typename First, typename... Rest>
CK_TILE_DEVICE CK_TILE_FORCE_INLINE void tile_elementwise_inout([[maybe_unused]] F&& f,
                                                                [[maybe_unused]] First&& first,
                                                                [[maybe_unused]] Rest&&... rest) {
    if constexpr (!detail::any_null<First, Rest...>) {
        constexpr index_t size = remove_cvref_t<First>::get_thread_buffer_size();
        CK_TILE_DETAIL_CHECK(use_tiles(first, rest...));
        if constexpr ((std::is_same_v<detail::encoding_of<First>, detail::encoding_of<Rest>> &&
                       ...)) {
            CK_TILE_UNROLL
            for (index_t i = 0; i < size; ++i) {
                f(first.thread_buf_.data[i], rest.thread_buf_.data[i]...);
            }
        } else if constexpr ((detail::require_same_owners<remove_cvref_t<First>,
                                                          remove_cvref_t<Rest>>() &&
                              ...)) {
            detail::each_paired(detail::iota<size>{}, f, first, rest...);
        }
    }
}

/// Calls f with one element of each tile, and returns the tile of its results, which has the first
/// tile's distribution. Each thread must hold the same elements of all of them.
template <typename F, typename First, typename... Rest>
CK_TILE_DEVICE constexpr auto tile_elementwise_in([[maybe_unused]] F&& f,
                                                  [[maybe_unused]] const First& first,
                                                  [[maybe_unused]] const Rest&... rest) {
    if constexpr (detail::any_null<First, Rest...>) {
        return null_tensor{};
    } else {
        using T = remove_cvref_t<decltype(f(first.thread_buf_[0], rest.thread_buf_[0]...))>;
        static_distributed_tensor<T, typename First::StaticTileDistribution> result;
        tile_elementwise_inout(detail::assign_result<F>{f}, result, first, rest...);
        return result;
    }
}

/// Returns the tile with each element converted to T by type_convert.
template <typename T, typename Tile>
CK_TILE_DEVICE constexpr auto cast_tile(const Tile& tile) {
    if constexpr (detail::holds_elements_of<T, Tile>) {
        CK_TILE_DETAIL_CHECK(use_tiles(tile));
        return tile;
    } else if constexpr (detail::casts_together<T, Tile>) {
        CK_TILE_DETAIL_CHECK(use_tiles(tile));
        static_distributed_tensor<remove_cv_t<T>, typename Tile::StaticTileDistribution> result;
        result.thread_buf_ = detail::converted<remove_cv_t<T>>(tile.thread_buf_);
        return result;
    } else {
        return tile_elementwise_in(detail::convert_to<T>{}, tile);
    }
}

/// Returns a tile of floats as bf16, rounded as Mode says. On chips with no instruction for this
/// conversion, such as gfx942, `truncate` is the cheapest.
template <typename T, bf16_rounding_mode Mode, typename Tile>
CK_TILE_DEVICE constexpr auto cast_tile(const Tile& tile) {
    static_assert(std::is_same_v<T, bf16_t> && std::is_same_v<typename Tile::DataType, float>,
                  "cast_tile takes a rounding mode only from float to bf16_t");
    if constexpr (Mode == bf16_rounding_mode::standard && detail::bf16_rounds_to_even) {
        return cast_tile<T>(tile); // It uses the chip's instruction, if there is one.
    } else {
        return tile_elementwise_in(detail::round_to_bf16<Mode>{}, tile);
    }
}

/// Sets every element to `value`, converted to the tile's element type.
template <typename Tile, typename T>
CK_TILE_DEVICE void set_tile(Tile& tile, T value) {
    const auto plain = static_cast<typename detail::plain<T>::type>(value);
    tile_elementwise_inout([&](auto& x) { x = type_convert<remove_cvref_t<decltype(x)>>(plain); },
                           tile);
}

/// Sets the elements for which predicate(x) holds, where x is the multi_index within the tile.
template <detail::tile Tile, typename T, typename Predicate>
CK_TILE_DEVICE void set_tile_if(Tile& tile, T value, Predicate predicate) {
    const auto converted =
        type_convert<typename Tile::DataType>(static_cast<typename detail::plain<T>::type>(value));
    sweep_tile(tile, [&](auto index) {
        if (predicate(
                get_x_indices_from_distributed_indices(Tile::get_tile_distribution(), index))) {
            tile(index) = converted;
        }
    });
}

/// Sets every element to zero.
template <typename Tile>
CK_TILE_DEVICE void clear_tile(Tile& tile) {
    tile = Tile{};
}

} // namespace ck_tile
