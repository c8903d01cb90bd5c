// Works out, apart from the code that moves the data, what a transfer touches and what it promises,
// and tells the checker and the profiler.
#pragma once

#include "ck_tile/core/layout/access_plan.hpp"
#include "ck_tile/emulator/observe_partition.hpp"
#include "ck_tile/emulator/observed_view.hpp"

namespace ck_tile::detail::emulator {

/// One lane's part in one load, store or update.
class observed_transfer {
  public:
    /// A `vector_dim` of -1 says that a vector's elements follow each other in memory, whatever the
    /// descriptor says.
    [[gnu::noinline]] observed_transfer(access_kind kind, call_site site, const observed_view& view,
                                        long_index_t shift, bool skips_pads, index_t vector_dim,
                                        index_t width, bool in_lockstep)
        : view_(view), shift_(shift), skips_pads_(skips_pads), width_(width),
          made_{kind,
                site,
                view.space,
                view.data,
                static_cast<std::size_t>(view.element_bytes),
                static_cast<std::size_t>(width * view.element_bytes)} {
        made_.dims = view.dims;
        made_.vector_dim = vector_dim;
        if (active_checker != nullptr) {
            active_checker->start_operation(site, name_of(kind), in_lockstep);
        }
    }

    /// One instruction, `lead` elements into the vector at `index`. A store passes its `values`; a
    /// load that passes a place for them gets them.
    [[gnu::noinline]] void instruction(index_t* index, index_t lead, void* values) {
        const observed_view::place head = view_.locate(view_.descriptor, index);
        const long_index_t first = head.offset + shift_ + lead;
        const auto at = [&](index_t i) {
            return lead + i == 0 ? head : along(index, head, lead + i);
        };
        const observed_view::place front = at(0), back = width_ == 1 ? front : at(width_ - 1);

        index_t low = 0, high = width_;
        if (view_.is_per_element && !skips_pads_ && !(front.valid && back.valid)) {
            while (low < high && !at(low).valid) {
                ++low;
            }
            while (low < high && !at(high - 1).valid) {
                --high;
            }
        } else if (!view_.is_per_element && !skips_pads_ && !head.valid) {
            high = 0;
        }
        const long_index_t inside = first - view_.base;
        const bool in_range = inside + low >= 0 && inside + high <= view_.size;
        if (view_.space == address_space_enum::global && !view_.is_trusted && !in_range) {
            low = static_cast<index_t>(std::clamp<long_index_t>(-inside, low, high));
            high = static_cast<index_t>(std::clamp<long_index_t>(view_.size - inside, low, high));
        }

        made_.index = index;
        made_.lead = lead + low;
        made_.begin = view_.data + (first + low) * view_.element_bytes;
        made_.end = made_.begin + (high - low) * view_.element_bytes;
        char* const live_values =
            values == nullptr ? nullptr : static_cast<char*>(values) + low * view_.element_bytes;
        made_.values = live_values;
        made_.is_unused = skips_pads_ && !front.valid && !back.valid;

        if (active_profiler != nullptr && made_.kind != access_kind::async_store) {
            active_profiler->record(made_, block_runner::current().thread());
        }
        if (active_checker == nullptr) {
            return;
        }
        if (lead == 0 && (view_.space == address_space_enum::global || made_.is_deferred())) {
            active_checker->loads().count_access();
        }
        if (!view_.is_per_element && !skips_pads_ && !head.valid && back.valid) {
            fail("broken vector promise: the vector starts in padding, so its valid elements are "
                 "lost",
                 0);
        }
        if (low == high) {
            return;
        }
        if (!view_.is_per_element) {
            check_vector(head, high == width_ ? back : at(high - 1), lead + high - 1);
        }
        check_range(first + low, first + high, in_range, high - low == width_);
        check_lengths(index, head, lead + low, lead + high);
        active_checker->check(made_);
        if (made_.kind == access_kind::atomic && active_checker->order().has_fenced()) {
            for (auto at = made_.begin; at < made_.end; at += made_.element_bytes) {
                active_checker->order().write_flag(at, view_.space != address_space_enum::lds);
            }
        }
        if (made_.is_load() && live_values != nullptr) {
            std::memcpy(live_values, reinterpret_cast<const void*>(made_.begin),
                        made_.end - made_.begin);
        }
    }

  private:
    observed_view::place along(index_t* index, observed_view::place head, index_t distance) const {
        if (made_.vector_dim < 0) {
            return {head.offset + distance, head.valid};
        }
        index[made_.vector_dim] += distance;
        const observed_view::place found = view_.locate(view_.descriptor, index);
        index[made_.vector_dim] -= distance;
        return found;
    }

    [[noreturn]] void fail(const std::string& finding, long_index_t element) const {
        active_checker->fail(finding, made_, made_.begin + element * view_.element_bytes);
    }

    /// `last` is the vector's element at `distance` from its head, and the last that is accessed.
    void check_vector(observed_view::place head, observed_view::place last,
                      index_t distance) const {
        const index_t element = distance - made_.lead;
        if (skips_pads_ && !view_.is_trusted && !head.valid) {
            fail("broken range-check opt-out: oob_conditional_check is false, but this is padding",
                 0);
        }
        if (head.valid && !last.valid && !(skips_pads_ && view_.is_trusted)) {
            fail("broken vector promise: the vector runs into padding", element);
        }
        if (head.valid && last.valid && last.offset != head.offset + distance) {
            fail("broken vector promise: its elements are not neighbours in memory", element);
        }
    }

    /// For the elements of the vector at `index` from `begin` to `end`. With no pad, a window may
    /// run past the view's lengths into its next row, but must not store between the rows.
    void check_lengths(index_t* index, observed_view::place head, index_t begin, index_t end) {
        const auto is_outside = [&](index_t i) {
            return !view_.has_index(index, made_.vector_dim, i);
        };
        made_.is_stray = made_.vector_dim >= 0 && shift_ == 0 &&
                         view_.space != address_space_enum::lds &&
                         (is_outside(begin) || is_outside(end - 1));
        for (index_t i = begin; made_.is_stray && !made_.is_load() && i < end; ++i) {
            if (is_outside(i) && view_.lies_between_rows(along(index, head, i).offset)) {
                fail("store outside the view: it has " + view_.describe_lengths() +
                         " elements and no pad, and this one lies between its rows",
                     i - begin);
            }
        }
    }

    void check_range(long_index_t begin, long_index_t end, bool in_range, bool is_whole) const {
        const auto size = [&] {
            return "the view spans " + std::to_string(view_.size) + " elements";
        };
        // A shift may select another part of the array.
        const long_index_t start = shift_ + view_.base;
        if (view_.space == address_space_enum::lds && !in_range &&
            (begin < start || end > start + view_.size)) {
            fail("LDS access out of bounds: " + size(), begin < start ? 0 : end - begin - 1);
        }
        if (view_.is_trusted && view_.space == address_space_enum::global && !in_range) {
            fail("broken range-check opt-out: the view is trusted, but " + size(),
                 begin < view_.base ? 0 : end - begin - 1);
        }
        if (view_.is_aligned && is_whole && made_.begin % made_.width != 0) {
            fail("broken range-check opt-out: the view is trusted, but the vector is misaligned",
                 0);
        }
    }

    const observed_view& view_;
    long_index_t shift_;
    bool skips_pads_;
    index_t width_;
    access made_;
};

constexpr access_kind kind_of(memory_operation_enum op) {
    return op == memory_operation_enum::set   ? access_kind::store
           : op == memory_operation_enum::add ? access_kind::add
                                              : access_kind::atomic;
}

/// An access plan without its type. It covers one access, or all if `access` is -1.
struct observed_plan {
    struct step {
        index_t lead, slot;
        const index_t *near, *far;
    };

    template <typename Plan>
    observed_plan(Plan, const distribution_table& of_tile, const index_t* thread_start,
                  index_t access)
        : table(&of_tile), start(thread_start), vector_dim(Plan::vector_dim), width(Plan::width),
          slot_step(Plan::slot_step),
          count(access < 0 ? Plan::num_pieces : Plan::num_pieces / Plan::num_accesses),
          first(access < 0 ? 0 : access * count), piece_at([](index_t k) {
              const auto& p = Plan::pieces[k];
              return step{p.lead, p.slot, p.near, p.far};
          }) {}

    /// Also writes the view's index of the piece's vector.
    step locate(index_t k, index_t* index, index_t dims) const {
        const step found = piece_at(k);
        for (index_t d = 0; d < dims; ++d) {
            index[d] = wrapping_add(start[d], found.near[d] + found.far[d]);
        }
        return found;
    }

    const distribution_table* table;
    const index_t* start;
    index_t vector_dim, width, slot_step, count, first;
    step (*piece_at)(index_t);
};

/// A transfer between a view and a tile's `slots`, before it happens.
[[gnu::noinline]] inline void observe_tile(access_kind kind, call_site site,
                                           const observed_view& view, const observed_plan& plan,
                                           long_index_t shift, bool skips_pads, const void* slots) {
    observed_transfer transfer(kind, site, view, shift, skips_pads, plan.vector_dim, plan.width,
                               block_runner::has_lockstep);
    check_partition(*plan.table, site, name_of(kind));
    const std::size_t bytes = view.element_bytes;
    const bool has_values = active_checker != nullptr && kind != access_kind::load;
    for (index_t k = plan.first; k < plan.first + plan.count; ++k) {
        index_t index[max_factors];
        const observed_plan::step p = plan.locate(k, index, view.dims);
        const auto slot = [&](index_t i) {
            return static_cast<const char*>(slots) + (p.slot + i * plan.slot_step) * bytes;
        };
        alignas(16) char values[16] = {};
        if (has_values && kind != access_kind::raw_load) {
            const index_t run = plan.slot_step == 1 ? plan.width : 1;
            for (index_t i = 0; i < plan.width; i += run) {
                std::memcpy(values + i * bytes, slot(i), run * bytes);
                active_checker->use_registers(slot(i), run, bytes, true);
            }
        }
        transfer.instruction(index, p.lead, has_values ? values : nullptr);
        for (index_t i = 0; has_values && kind == access_kind::raw_load && i < plan.width; ++i) {
            active_checker->await(slot(i), values + i * bytes, bytes);
        }
    }
}

/// An async load: see async_target.hpp for `target`.
template <typename Plan, typename Target>
[[gnu::noinline]] void observe_async(call_site site, const observed_view& source,
                                     const observed_plan& plan, long_index_t shift, bool skips_pads,
                                     const Target& target) {
    const std::size_t bytes = source.element_bytes;
    const observed_view lds(target.view);
    check_partition(*plan.table, site, name_of(access_kind::async_load));
    for (index_t k = plan.first; k < plan.first + plan.count; ++k) {
        index_t index[Plan::dims];
        plan.locate(k, index, Plan::dims);
        const auto& p = Plan::pieces[k];
        alignas(16) char values[16] = {};
        observed_transfer(access_kind::async_load, site, source, shift, skips_pads,
                          Plan::vector_dim, Plan::width, block_runner::has_lockstep)
            .instruction(index, p.lead, values);
        if (active_checker != nullptr) {
            active_checker->loads().count_async_bytes(Plan::width * bytes);
            const index_t width = target.is_whole(p) ? Plan::width : 1;
            for (index_t i = 0; i < Plan::width; i += width) {
                auto [to, beyond] = target.index_of(p, i);
                observed_transfer(access_kind::async_store, site, lds, beyond, false, -1, width,
                                  false)
                    .instruction(to.data, 0, values + i * bytes);
            }
        }
    }
}

/// An async load of all of `source`, which is one vector, to `index` of an LDS view. It writes
/// zeros unless the source `is_present`.
template <typename Source, typename Lds, typename Index>
[[gnu::noinline]] void observe_async_vector(call_site site, const Source& source, bool is_present,
                                            const Lds& lds, Index index) {
    constexpr index_t width = 16 / sizeof(typename Lds::DataType);
    const observed_view from(source), to(lds);
    alignas(16) char values[16] = {};
    if (index_t first = 0; is_present) {
        observed_transfer(access_kind::async_load, site, from, 0, false, -1, width, false)
            .instruction(&first, 0, values);
    }
    if (active_checker != nullptr) {
        active_checker->loads().count_async_bytes(sizeof values);
        observed_transfer(access_kind::async_store, site, to, 0, false, -1, width, false)
            .instruction(index.data, 0, values);
    }
}

/// One word of a view's own accessors.
template <typename View, typename Index, typename Word>
[[gnu::noinline]] void observe_word(access_kind kind, call_site site, const View& view, Index index,
                                    long_index_t shift, bool skips_pads, index_t lead,
                                    Word values) {
    const observed_view erased(view);
    observed_transfer(kind, site, erased, shift, skips_pads, -1,
                      // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be one element
                      sizeof(Word) / sizeof(typename View::DataType), false)
        .instruction(index.data, lead, &values);
}

} // namespace ck_tile::detail::emulator
