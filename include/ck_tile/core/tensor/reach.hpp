// Indices and most offsets have 32 bits, so a position far enough outside a view would wrap round
// into it. These checks refuse such a position.
//
// A GPU checks a window where it is placed or moved, if its view would drop what lies outside. The
// emulator also checks every access to every view.
#pragma once

#include "ck_tile/core/arch/arch.hpp"
#include "ck_tile/core/layout/descriptor.hpp"
#include "ck_tile/core/utility/memory_kinds.hpp"

namespace ck_tile::detail {

/// True on the emulator, where a check's cost does not matter.
inline constexpr bool checks_every_access = !CK_TILE_DETAIL_DEVICE_PASS;

/// Whether a short move is checked for an index that wraps.
template <typename View>
inline constexpr bool checks_short_moves =
    checks_every_access || (!is_trusted<View::bounds> &&
                            View::buffer_view::get_address_space() == address_space_enum::global);

/// Whether some stage of a descriptor has a pad.
template <typename Descriptor, typename Dims = iota<Descriptor::get_num_of_dimension()>>
inline constexpr bool has_pads = false;
template <typename Lower, typename Stage, index_t... Dims>
inline constexpr bool has_pads<transformed_descriptor<Lower, Stage>, sequence<Dims...>> =
    (has_pads<Lower> || ... || transformed_descriptor<Lower, Stage>::facts.data[Dims].is_guarded);

CK_TILE_HOST_DEVICE constexpr bool is_short(index_t step) {
    constexpr index_t limit = 1 << 14;
    return -limit <= step && step <= limit;
}

/// Returns index + step, and refuses a sum that wraps.
template <bool ChecksShortMoves>
CK_TILE_HOST_DEVICE constexpr index_t moved_index(index_t index, index_t step) {
    const index_t sum = wrapping_add(index, step);
    if (ChecksShortMoves || !is_short(step)) {
        require_in_loop((sum < index) == (step < 0),
                        "a move takes the origin of a window past 32 bits");
    }
    return sum;
}

/// Whether the offsets of the box of Lengths at `origin` are sure to be in the band.
template <typename Lengths, typename Descriptor, index_t... Dims, typename Band>
CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE constexpr bool
is_box_in(const Descriptor& descriptor, multi_index<sizeof...(Dims)> origin, sequence<Dims...>,
          Band band) {
    const index_range box[] = {
        index_range{origin.data[Dims],
                    long_index_t{origin.data[Dims]} + number<Lengths::at(Dims)>::value - 1}...,
        index_range{}};
    return descriptor.stays_in(box, band);
}

/// The checks for a box of Lengths in a View.
template <typename View, typename Lengths, typename Dims = iota<View::get_num_of_dimension()>>
class reach_check;
template <typename View, typename Lengths, index_t... Dims>
class reach_check<View, Lengths, sequence<Dims...>> {
    using Descriptor = typename View::TensorDesc;
    using Buffer = typename View::buffer_view;
    using dims = sequence<Dims...>;
    using Index = multi_index<sizeof...(Dims)>;

  public:
    /// Stops if the offsets of the box at `origin`, with `shift` added, could wrap.
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE static constexpr void
    require([[maybe_unused]] const View& view, [[maybe_unused]] Index origin,
            [[maybe_unused]] long_index_t shift = 0) {
        if constexpr (applies) {
            if (Descriptor::only_pads && (is_guarded<Dims> && ...) && shift == 0) {
                return;
            }
            const offset_band band = view.buf_.addressable();
            if (!is_box_in<Lengths>(view.desc_, origin, dims{},
                                    offset_band{wrapping_sub(band.center, shift), band.radius})) {
                stop(refusal);
            }
        }
    }

    /// Adds `step` to an origin that has passed, and stops if it or the offsets could then wrap.
    CK_TILE_HOST_DEVICE CK_TILE_FORCE_INLINE static constexpr void
    move([[maybe_unused]] const View& view, Index& origin, Index step) {
        if constexpr (looks_ahead) {
            const index_t along = step.data[last];
            if (((Dims == last || step.data[Dims] == 0) && ...) && is_short(along)) {
                require_in_loop(along == 0 ||
                                    is_box_in<Lengths>(view.desc_, origin, dims{},
                                                       band_ahead{view.buf_.addressable(), along}),
                                refusal);
                origin.data[last] = wrapping_add(origin.data[last], along);
                return;
            }
        }
        ((origin.data[Dims] =
              moved_index<checks_short_moves<View>>(origin.data[Dims], step.data[Dims])),
         ...);
        if constexpr (applies) {
            if (!((step.data[Dims] == 0 || is_guarded<Dims>) && ...)) {
                require_in_loop(
                    is_box_in<Lengths>(view.desc_, origin, dims{}, view.buf_.addressable()),
                    refusal);
            }
        }
    }

  private:
    static constexpr const char* refusal = "a position lies so far outside its view that 32 bits "
                                           "would wrap: pad the view, or stay within 2 GiB of it";

    /// A box of the wrong rank has an error of its own.
    static constexpr bool applies =
        !is_trusted<View::bounds> && Lengths::size() == sizeof...(Dims) &&
        (Buffer::get_address_space() == address_space_enum::global || checks_every_access ||
         (!Descriptor::only_pads && has_pads<Descriptor>)) &&
        !(Descriptor::only_pads && is_wide<typename Buffer::offset_type>);

    template <index_t Dim>
    static constexpr bool is_guarded =
        Descriptor::only_pads && Descriptor::facts.data[Dim].is_guarded;

    static constexpr index_t last = index_t{sizeof...(Dims)} - 1;
    /// Whether a short move along the vectors takes the check of `band_ahead`. AMD's loops have no
    /// other range check in software, so the full one would be much of their cost. That check
    /// refuses indices close to 2^31, which only a view of bytes can have.
    static constexpr bool looks_ahead = arch::has_checked_buffers && applies &&
                                        Descriptor::only_pads &&
                                        sizeof(typename View::DataType) > 1 &&
                                        Buffer::get_address_space() == address_space_enum::global &&
                                        ((Dims == last && !is_guarded<Dims> &&
                                          Descriptor::facts.data[Dims].vector_length > 1) ||
                                         ...);
};

} // namespace ck_tile::detail
