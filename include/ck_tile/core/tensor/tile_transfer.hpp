// Walks an access plan: moves one thread's share of a tile between its registers and a view.
#pragma once

#include "ck_tile/core/tensor/static_distributed_tensor.hpp"
#include "ck_tile/core/tensor/tensor_view.hpp"
#include "ck_tile/core/tensor/tile_places.hpp"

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
    static constexpr bool skips_pads = !CheckPads && (is_global || is_trusted<View::bounds>);

  public:
    using plan = access_plan<Encoding, typename View::TensorDesc, sizeof(T)>;

    /// The thread's first element is at `origin + thread_part`. `shift` is added to each offset.
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE tile_transfer(const View& view, multi_index<dims> origin,
                                                      multi_index<dims> thread_part,
                                                      long_index_t shift)
        : view_(view), shift_(static_cast<Offset>(shift)) {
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
        const places<Access> at{view_.desc_, start_.data, shift_};
        if constexpr (has_batches && plan::slot_step == 1) {
            batch(at).load(slots + at.first * plan::width, at.element_validity());
        } else if constexpr (has_batches) {
            Word words[places<Access>::count];
            batch(at).load(words, at.element_validity());
            at.each([&](const piece<dims>& p, index_t k) CK_TILE_FORCE_INLINE {
                copy_elements<plan::slot_step, 1>(slots + p.slot, words + k);
            });
        } else {
            at.each([&](const piece<dims>& p, index_t) CK_TILE_FORCE_INLINE {
                const auto data = read(at, p);
                copy_elements<plan::slot_step, 1>(slots + p.slot, &data);
            });
        }
        order.meet();
    }

    template <index_t Access, memory_operation_enum Op>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void update(const T* slots, call_site site) const {
        CK_TILE_DETAIL_KEEP_LOCKSTEP(is_global, true, site);
        const ordering order(site);
        CK_TILE_DETAIL_OBSERVE(observe_tile(kind_of(Op), site, observed_view(view_),
                                            {plan{}, table_of<Encoding>, start_.data, Access},
                                            shift_, skips_pads, slots));
        const places<Access> at{view_.desc_, start_.data, shift_};
        constexpr bool is_store = Op == memory_operation_enum::set;
        static_assert(!is_store || !has_batches ||
                          !std::is_const_v<typename View::buffer_view::type>,
                      "cannot store to a view of const elements");
        if constexpr (has_batches && is_store && plan::slot_step == 1) {
            batch(at).store(slots + at.first * plan::width, at.element_validity());
        } else if constexpr (has_batches && Op != memory_operation_enum::add) {
            Word words[places<Access>::count];
            at.each([&](const piece<dims>& p, index_t k) CK_TILE_FORCE_INLINE {
                copy_elements<1, plan::slot_step>(words + k, slots + p.slot);
            });
            if constexpr (is_store) {
                batch(at).store(words, at.element_validity());
            } else {
                update_atomically<Op>(at, words);
            }
        } else {
            at.each([&](const piece<dims>& p, index_t) CK_TILE_FORCE_INLINE {
                Word data;
                copy_elements<1, plan::slot_step>(&data, slots + p.slot);
                const auto element_valid = [&](index_t i) { return at.is_element_valid(p, i); };
                if constexpr (is_store) {
                    view_.buf_.template store<View::bounds>(data, at.address_of(p), at.is_valid(p),
                                                            element_valid);
                } else {
                    view_.buf_.template update<Op, View::bounds>(data, at.address_of(p),
                                                                 at.is_valid(p), element_valid);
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
        const places<Access> at{view_.desc_, start_.data, shift_};
        if (!load_directly(at, target, site)) {
            if constexpr (has_batches) {
                Word words[places<Access>::count];
                batch(at).load(words, at.element_validity());
                at.each([&](const piece<dims>& p, index_t k)
                            CK_TILE_FORCE_INLINE { target.write(p, words[k]); });
            } else {
                at.each([&](const piece<dims>& p, index_t)
                            CK_TILE_FORCE_INLINE { target.write(p, read(at, p)); });
            }
            arch::finish_register_copy();
        }
    }

  private:
    using Word = word<plan::width * sizeof(T)>;
    template <index_t Access>
    using places = tile_places<plan, Access, typename View::TensorDesc, Offset,
                               skips_pads                     ? pad_test::none
                               : is_per_element<View::bounds> ? pad_test::each_element
                                                              : pad_test::first_element>;
    /// The lanes of a warp may exchange data through LDS with no barrier, as AMD's lockstep allows.
    using ordering = std::conditional_t<is_global, any_order, arch::warp_order>;
    /// All lanes must load such a tile, so the load can wait for those that are still in a branch.
    static constexpr bool is_loaded_by_warp = is_lds && spreads_over_warp(table_of<Encoding>);

    static constexpr bool has_batches =
        View::buffer_view::template has_batches<plan::width, View::bounds>;

    template <typename Places>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE auto batch(const Places& at) const {
        auto vectors = view_.buf_.template start_batch<plan::width, Places::count>();
        at.place(vectors, view_.buf_.first_, iota<Places::count>{});
        return vectors;
    }

    /// Updates the whole vectors first. The others share one loop, which holds the long code for
    /// single elements. An index that varies would put the words in scratch memory, so they take
    /// turns in the first place.
    template <memory_operation_enum Op, typename Places>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE void update_atomically(const Places& at,
                                                               Word (&words)[Places::count]) const {
        const auto& buffer = view_.buf_;
        Offset offsets[Places::count];
        arch::in_registers<sizeof(Word)> data[Places::count];
        bool is_aligned = true; // One answer for all of a lane's vectors is far cheaper.
        at.each([&](const piece<dims>& p, index_t k) CK_TILE_FORCE_INLINE {
            const address<Offset> place = at.address_of(p);
            is_aligned &= buffer.template aligns_atomics<plan::width>(place);
            offsets[k] = wrapping_add(arch::unshared(place.base), place.step);
            __builtin_memcpy(data + k, words + k, sizeof(Word));
        });
        const auto starts = arch::unshared(buffer.template whole_starts<plan::width>(is_aligned));
        const auto is_whole = [&](const piece<dims>& p, index_t k) CK_TILE_FORCE_INLINE {
            return buffer.takes_whole_atomics(offsets[k], starts) && at.is_valid(p);
        };
        bool has_others = false;
        at.each([&](const piece<dims>& p, index_t k) CK_TILE_FORCE_INLINE {
            const bool whole = is_whole(p, k);
            buffer.template whole_atomics<Op, View::bounds>(bit_cast<Word>(data[k]),
                                                            {offsets[k], 0}, whole);
            has_others |= !whole;
        });
        if (__builtin_expect(arch::in_any_lane(has_others), false)) {
            CK_TILE_NO_UNROLL
            for (index_t turn = 0; turn < Places::count; ++turn) {
                const piece<dims> p = at.piece_at(turn);
                const bool is_left =
                    !is_whole(p, 0) && buffer.template may_be_partial<plan::width, View::bounds>(
                                           {offsets[0], 0}, at.is_valid(p));
                if (arch::in_any_lane(is_left)) {
                    buffer.template element_atomics<Op, View::bounds>(
                        bit_cast<Word>(data[0]), {offsets[0], 0},
                        [&](index_t i) { return is_left && at.is_element_valid(p, i); });
                }
                CK_TILE_UNROLL
                for (index_t k = 1; k < Places::count; ++k) {
                    data[k - 1] = data[k];
                    offsets[k - 1] = offsets[k];
                }
            }
        }
    }

    template <typename Places>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE Word read(const Places& at, const piece<dims>& p) const {
        return view_.buf_.template load<plan::width, View::bounds>(
            at.address_of(p), at.is_valid(p), [&](index_t i) { return at.is_element_valid(p, i); });
    }

    /// Starts the hardware's copies if it can express all of them.
    template <typename Places, typename Target>
    CK_TILE_DEVICE CK_TILE_FORCE_INLINE bool load_directly([[maybe_unused]] const Places& at,
                                                           [[maybe_unused]] const Target& target,
                                                           [[maybe_unused]] call_site site) const {
        if constexpr (is_global && Target::is_lds && arch::has_async_copy<Word, Offset>) {
            auto survey = view_.buf_.template start_survey<Word>(site);
            at.each([&](const piece<dims>& p, index_t) CK_TILE_FORCE_INLINE {
                view_.buf_.template survey<View::bounds>(survey, target.pointer(p),
                                                         target.is_whole(p), at.address_of(p),
                                                         at.is_valid(p));
            });
            if (survey.fits()) [[likely]] {
                at.each([&](const piece<dims>& p, index_t) CK_TILE_FORCE_INLINE {
                    view_.buf_.template load_async<Word, View::bounds>(
                        target.pointer(p), at.address_of(p), at.is_valid(p), site);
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

    const View& view_;
    multi_index<dims> start_;
    Offset shift_;
};

} // namespace ck_tile::detail
