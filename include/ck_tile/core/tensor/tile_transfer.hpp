// Walks an access plan: moves one thread's share of a tile between its registers and a view.
#pragma once

#include "ck_tile/core/container/static_loops.hpp"
#include "ck_tile/core/layout/access_plan.hpp"
#include "ck_tile/core/tensor/static_distributed_tensor.hpp"
#include "ck_tile/core/tensor/tensor_view.hpp"

namespace ck_tile::detail {

struct any_order {
    CK_TILE_DEVICE explicit any_order(call_site, bool = false) {}
    CK_TILE_DEVICE void meet() const {}
};

/// Whether a tile's elements are spread over the lanes of a whole warp.
CK_TILE_HOST_DEVICE constexpr bool spreads_over_warp(const distribution_table& table) {
    const index_t lanes = table.p_lengths.size - 1;
    bool spreads = false;
    for (index_t i = 0; i < table.count; ++i) {
        const factor& each = table.factors[i];
        spreads |= each.p == lanes && each.dim >= 0 && each.length > 1;
    }
    return spreads && table.p_lengths.at[lanes] == CK_TILE_WARP_SIZE;
}

template <typename View, typename Encoding, bool CheckPads>
class tile_transfer {
    using T = remove_cv_t<typename View::DataType>;
    using Offset = typename View::buffer_view::offset_type;
    static constexpr index_t dims = Encoding::NDimX;
    static constexpr bool is_global =
        View::buffer_view::get_address_space() == address_space_enum::global;
    static constexpr bool is_lds =
        View::buffer_view::get_address_space() == address_space_enum::lds;
    static constexpr bool per_element = is_per_element<View::bounds>;
    static constexpr bool skips_pads = !CheckPads && (is_global || is_trusted<View::bounds>);

  public:
    using plan = access_plan<Encoding, typename View::TensorDesc, sizeof(T)>;

    /// The thread's first element is at `origin + thread_part`. `shift` is added to each offset.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE tile_transfer(const View& view, multi_index<dims> origin,
                                                      multi_index<dims> thread_part,
                                                      long_index_t shift)
        : view_(view), shift_(static_cast<Offset>(shift)) {
        if (checks_every_access || shift != 0) {
            reach_check<View, lengths_of<Encoding>>::require(view, origin, shift);
        }
        CK_TILE_UNROLL
        for (index_t d = 0; d < dims; ++d) {
            start_.data[d] = wrapping_add(origin.data[d], thread_part.data[d]);
        }
    }

    // These do every access if Access is -1, or else only that one.
    template <index_t Access, bool Raw = false>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load(T* slots, call_site site) const {
        CK_TILE_DETAIL_KEEP_LOCKSTEP(is_global, false, site);
        const ordering order(site, is_loaded_by_warp);
        CK_TILE_DETAIL_OBSERVE(observe_tile(
            Raw && !is_lds ? access_kind::raw_load : access_kind::load, site, observed_view(view_),
            {plan{}, table_of<Encoding>, start_.data, Access}, shift_, skips_pads, slots));
        if constexpr (has_batches) {
            Word words[count<Access>];
            batch<Access>().load(words);
            each<Access>([&](const piece<dims>& p) CK_TILE_FORCE_INLINE {
                copy_elements<plan::slot_step, 1>(slots + p.slot, words + number_of<Access>(p));
            });
        } else {
            each<Access>([&](const piece<dims>& p) CK_TILE_FORCE_INLINE {
                const auto data = read(p);
                copy_elements<plan::slot_step, 1>(slots + p.slot, &data);
            });
        }
        order.meet();
    }

    template <index_t Access, memory_operation_enum Op>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void update(const T* slots, call_site site) const {
        CK_TILE_DETAIL_KEEP_LOCKSTEP(is_global, true, site);
        const ordering order(site);
        CK_TILE_DETAIL_OBSERVE(observe_tile(
            kind_of(Op), site,
            observed_view(view_, trusts_rows && Op == memory_operation_enum::set),
            {plan{}, table_of<Encoding>, start_.data, Access}, shift_, skips_pads, slots));
        if constexpr (has_batches && Op == memory_operation_enum::set) {
            static_assert(!std::is_const_v<typename View::buffer_view::type>,
                          "cannot store to a view of const elements");
            Word words[count<Access>];
            each<Access>([&](const piece<dims>& p) CK_TILE_FORCE_INLINE {
                copy_elements<1, plan::slot_step>(words + number_of<Access>(p), slots + p.slot);
            });
            batch<Access>().store(words);
        } else {
            each<Access>([&](const piece<dims>& p) CK_TILE_FORCE_INLINE {
                Word data;
                copy_elements<1, plan::slot_step>(&data, slots + p.slot);
                const auto element_valid = [&](index_t i) { return is_element_valid(p, i); };
                if constexpr (Op == memory_operation_enum::set) {
                    view_.buf_.template store<View::bounds>(data, address_of(p), is_valid(p),
                                                            element_valid);
                } else {
                    view_.buf_.template update<Op, View::bounds>(data, address_of(p), is_valid(p),
                                                                 element_valid);
                }
            });
        }
        order.meet();
    }

    /// `target` says where each piece goes: see async_target.hpp.
    template <index_t Access, typename Target>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void load_async(const Target& target,
                                                        call_site site) const {
        const arch::warp_order order(site);
        CK_TILE_DETAIL_OBSERVE(observe_async<plan>(
            site, observed_view(view_), {plan{}, table_of<Encoding>, start_.data, Access}, shift_,
            skips_pads, target));
        if (!load_directly<Access>(target, site)) {
            each<Access>([&](const piece<dims>& p)
                             CK_TILE_FORCE_INLINE { target.write(p, read(p)); });
            arch::finish_register_copy();
        }
    }

  private:
    using Word = word<plan::width * sizeof(T)>;
    /// The lanes of a warp may exchange data through LDS with no barrier, as AMD's lockstep allows.
    using ordering = std::conditional_t<is_global, any_order, arch::warp_order>;
    /// All lanes must load such a tile, so the load can wait for those that are still in a branch.
    static constexpr bool is_loaded_by_warp = is_lds && spreads_over_warp(table_of<Encoding>);

    static constexpr bool has_batches =
        View::buffer_view::template has_batches<plan::width, View::bounds>;

    /// An unpadded matrix of run-time shape is taken at its word that rows are whole vectors. This
    /// is the view of most existing kernels, whose loops then hold no branch.
    static constexpr bool trusts_rows = has_batches && dims > 1 &&
                                        is_strided<typename View::TensorDesc> &&
                                        !View::TensorDesc::is_static();

    /// The number of pieces in one access or in all, and a piece's place among them.
    template <index_t Access>
    static constexpr index_t count = plan::num_pieces / (Access < 0 ? 1 : plan::num_accesses);
    template <index_t Access>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static index_t number_of(const piece<dims>& p) {
        return (Access < 0 ? p.access * count<0> : 0) + p.lead / plan::width;
    }

    template <index_t Access>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto batch() const {
        auto vectors = view_.buf_.template start_batch<plan::width, count<Access>, !trusts_rows>();
        each<Access>([&](const piece<dims>& p) CK_TILE_FORCE_INLINE {
            view_.buf_.place(vectors, number_of<Access>(p), address_of(p), is_valid(p));
        });
        if constexpr (trusts_rows && checks_every_access) {
            refuse_cuts(vectors, count<Access>);
        }
        return vectors;
    }

    /// Stops at a vector that such a matrix loses elements of. A tile that is several rows wide may
    /// lose the last one: an earlier row's vector spills over it, and kernels for CK Tile count on
    /// that.
    template <typename Vectors>
    CK_TILE_DEVICE void refuse_cuts(const Vectors& vectors, index_t size) const {
        const long_index_t row = view_.desc_.get_length(number<dims - 1>{});
        const long_index_t spill = row * max(4 / index_t{sizeof(T)}, 1);
        const bool spills =
            spill <= lengths_of<Encoding>::back() && spill <= view_.buf_.buffer_size_;
        for (index_t k = 0; k < size; ++k) {
            if (vectors.is_cut_at_start(k) || (vectors.is_cut_at_end(k) && !spills)) {
                stop(
                    "a vector crosses an end of an unpadded matrix, where AMD would lose elements: "
                    "use bounds_check::per_element");
            }
        }
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Word read(const piece<dims>& p) const {
        return view_.buf_.template load<plan::width, View::bounds>(
            address_of(p), is_valid(p), [&](index_t i) { return is_element_valid(p, i); });
    }

    /// Starts the hardware's copies if it can express all of them.
    template <index_t Access, typename Target>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool load_directly([[maybe_unused]] const Target& target,
                                                           [[maybe_unused]] call_site site) const {
        if constexpr (is_global && Target::is_lds && arch::has_async_copy<Word, Offset>) {
            auto survey = view_.buf_.template start_survey<Word>(site);
            each<Access>([&](const piece<dims>& p) CK_TILE_FORCE_INLINE {
                view_.buf_.template survey<View::bounds>(
                    survey, target.pointer(p), target.is_whole(p), address_of(p), is_valid(p));
            });
            if (survey.fits()) [[likely]] {
                each<Access>([&](const piece<dims>& p) CK_TILE_FORCE_INLINE {
                    view_.buf_.template load_async<Word, View::bounds>(
                        target.pointer(p), address_of(p), is_valid(p), site);
                });
                return true;
            }
        }
        return false;
    }

    template <index_t ToStep, index_t FromStep>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void copy_elements(void* to, const void* from) {
        if constexpr (ToStep == FromStep) {
            __builtin_memcpy(to, from, plan::width * sizeof(T));
        } else {
            CK_TILE_UNROLL
            for (index_t i = 0; i < plan::width; ++i) {
                __builtin_memcpy(static_cast<char*>(to) + i * ToStep * sizeof(T),
                                 static_cast<const char*>(from) + i * FromStep * sizeof(T),
                                 sizeof(T));
            }
        }
    }

    /// A loop over the pieces would put the tile in scratch memory, so they are expanded.
    template <typename F, index_t... Ks>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void expand(F& f, sequence<Ks...>) {
        constexpr auto pieces = plan::pieces;
        CK_TILE_FOR_EACH(f(pieces.data[Ks]));
    }

    template <index_t Access, typename F>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE static void each(F f) {
        static_assert(-1 <= Access && Access < plan::num_accesses,
                      "the access number must be -1 or below get_num_of_access()");
        expand(f, iota<count<Access>, (Access < 0 ? 0 : Access * count<Access>)>{});
    }

    /// The location of start + near, of far, or of their sum, moved `along` the vector.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto locate(const piece<dims>& p, bool with_near,
                                                    bool with_far, index_t along) const {
        index_t index[dims];
        CK_TILE_UNROLL
        for (index_t d = 0; d < dims; ++d) {
            index[d] = wrapping_add(with_near ? start_.data[d] : 0,
                                    (with_near ? p.near[d] : 0) + (with_far ? p.far[d] : 0) +
                                        (d == plan::vector_dim ? along : 0));
        }
        return view_.desc_.locate(index);
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE address<Offset> address_of(const piece<dims>& p) const {
        const auto step =
            wrapping_sub(locate(p, false, true, 0).offset, locate(p, false, false, 0).offset);
        return {wrapping_add<Offset>(locate(p, true, false, 0).offset, shift_),
                wrapping_add<Offset>(step, p.lead)};
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool is_element_valid(const piece<dims>& p,
                                                              index_t i) const {
        return !per_element || skips_pads || locate(p, true, true, p.lead + i).valid;
    }

    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool is_valid(const piece<dims>& p) const {
        if constexpr (per_element) {
            return (unsigned{is_element_valid(p, 0)} &
                    unsigned{is_element_valid(p, plan::width - 1)}) != 0;
        } else {
            return skips_pads || locate(p, true, true, 0).valid;
        }
    }

    const View& view_;
    multi_index<dims> start_;
    Offset shift_;
};

} // namespace ck_tile::detail
