// Prints and draws layouts. Neither core.hpp nor host.hpp includes this header.
//
// These are host functions. An emulated kernel can call them too; in a kernel compiled for a GPU,
// a call is a compile error.
#pragma once

#include "ck_tile/core/numeric/type_convert.hpp"
#include "ck_tile/core/tensor/null_tile_window.hpp"
#include "ck_tile/host/explain/block_output.hpp"
#include "ck_tile/host/explain/distribution_svg.hpp"
#include "ck_tile/host/explain/memory_text.hpp"

namespace ck_tile {
namespace detail::explaining {

template <typename T>
concept encoding_type = requires { typename T::Ps2RHssMajor; };
template <typename T>
concept distribution_type = requires { typename T::DstrEncode; };

template <typename T>
const flat_encoding& encoding_in() {
    if constexpr (encoding_type<T>) {
        return flat_of<T>;
    } else if constexpr (distribution_type<T>) {
        return flat_of<typename T::DstrEncode>;
    } else if constexpr (loadable<T>) {
        return encoding_in<typename T::TileDstr>();
    } else {
        static_assert(tile<T>, "draw_svg takes an encoding, a distribution, a tile, or a window "
                               "with a distribution");
        return flat_of<encoding_of<T>>;
    }
}

/// Anything but a number is shown as its bytes, in memory order.
template <typename T>
std::string value_text(const T& value) {
    char text[32];
    if constexpr (std::is_integral_v<T>) {
        return cat(value);
    } else if constexpr (any_float<T>) {
        std::snprintf(text, sizeof text, "%g", type_convert<double>(value));
        return text;
    } else {
        std::string bytes;
        for (std::size_t i = 0; i < sizeof(T); ++i) {
            std::snprintf(text, sizeof text, "%02x",
                          reinterpret_cast<const unsigned char*>(&value)[i]);
            bytes += text;
        }
        return bytes;
    }
}

template <typename Tile>
strings buffer_text(const Tile& t) {
    strings values;
    for (index_t slot = 0; slot < Tile::get_thread_buffer_size(); ++slot) {
        values.push_back(value_text(t.get_thread_buffer().data[slot]));
    }
    return values;
}

template <typename T>
std::string text_of([[maybe_unused]] const T& x, [[maybe_unused]] explain_limits limits) {
    if constexpr (encoding_type<T> || distribution_type<T>) {
        const std::string fault = fault_text(encoding_in<T>());
        return fault.empty() ? distribution_text(encoding_in<T>(), CK_TILE_WARP_SIZE, limits)
                             : cat("Invalid encoding: ", fault, ".\n");
    } else if constexpr (tile<T>) {
        const ownership o(encoding_in<T>());
        const strings values = buffer_text(x);
        return cat("Tile of ", distribution_words(o, CK_TILE_WARP_SIZE),
                   "\nOne thread's values, by slot\n",
                   grid{{o.table.buffer_size}}.text(
                       limits, [&](const indices& slot) { return values[slot[0]]; }),
                   "\n", owner_grid(o, limits));
    } else if constexpr (is_null_window<T> || std::is_same_v<T, null_tensor> ||
                         std::is_same_v<T, null_tensor_view>) {
        return "Null: it stands for an absent operand.\n";
    } else if constexpr (window<T>) {
        return window_text(x, limits);
    } else if constexpr (view<T>) {
        return whole_map_text(map_of_view(x), limits);
    } else if constexpr (requires { x.get_element_space_size(), T::facts; }) {
        return whole_map_text(map_of_descriptor(x), limits);
    } else {
        static_assert(dependent_false<T>, "explain takes an encoding, a distribution, a "
                                          "descriptor, a view, a window or a tile");
        return {};
    }
}

} // namespace detail::explaining

/// Prints an encoding (valid or not), distribution, descriptor, view, window or tile to standard
/// output, in words and as a grid. In an emulated kernel each block prints once what its threads
/// pass alike, and a tile shows the values of all threads that make the call.
template <typename T>
CK_TILE_HOST void explain(const T& x, explain_limits limits = {},
                          detail::call_site site = detail::here()) {
    using namespace detail::explaining;
    check_limits(limits);
    const detail::caller who = detail::find_caller(site);
    if (who.block_notes == nullptr) {
        detail::explaining::print(text_of(x, limits));
    } else if constexpr (detail::tile<T>) {
        block_output::of(who).add_tile(who, encoding_in<T>(), buffer_text(x), limits);
    } else {
        block_output::of(who).add_text(who, text_of(x, limits));
    }
}

/// An SVG document of an encoding, a distribution, or the distribution of a window or tile. Throws
/// std::invalid_argument for an invalid encoding, or past 65536 elements or 32 warps.
template <typename T>
CK_TILE_HOST std::string draw_svg(const T&, std::string_view title = {}) {
    using namespace detail::explaining;
    return distribution_picture(encoding_in<T>(), title).svg();
}

} // namespace ck_tile
