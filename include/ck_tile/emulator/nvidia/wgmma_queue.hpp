// One warp's wgmmas that no wait has covered. Each reads its operands only at that wait. Until then
// the queue holds the sums, and the lanes' accumulators hold a NaN.
#pragma once

#include "ck_tile/emulator/nvidia/matrix_descriptor.hpp"

#include <array>
#include <deque>
#include <list>
#include <optional>

namespace ck_tile::detail::emulator {

/// What one lane brings to a wgmma.
struct wgmma_operands {
    float* d;
    std::uint64_t a, b;
    dwords<4> a_registers;
    bool adds;
};

/// What the instruction's name says.
struct wgmma_shape {
    element_type type;
    index_t n;
    bool a_in_registers, a_transposed, b_transposed;
};

class wgmma_queue {
  public:
    void fence() {
        has_fenced_ = true;
        accumulators_.remove_if([](const accumulator& each) { return each.users == 0; });
    }

    /// `first_row` is the warp's first of the 64 rows of A.
    void start(const wgmma_shape& shape, wgmma_operands* const* lanes, index_t first_row,
               call_site site) {
        const stamp issued = start_operation(site, "wgmma");
        if (!has_fenced_) {
            report("missing wgmma fence: none comes before the warp's first wgmma", {issued});
        }
        product& added = products_.emplace_back(
            product{shape.type,
                    lanes[0]->adds,
                    committed_ + 1,
                    &take(lanes, shape.n, issued),
                    {lanes[0]->b, shape.b_transposed, shape.type, 0, shape.n, site}});
        if (shape.a_in_registers) {
            for (index_t lane = 0; lane < 32; ++lane) {
                shape.type.unpack_a(lanes[lane]->a_registers.at, lane, added.a_values);
            }
        } else {
            added.a.emplace(lanes[0]->a, shape.a_transposed, shape.type, first_row, 16, site);
        }
        if (active_checker != nullptr) {
            if (agent_ == 0) {
                agent_ = active_checker->order().new_agent(
                    "nothing orders the write against a wgmma's read, which lasts until its wait");
            }
            if (added.a) {
                added.a->check({agent_, added.group});
            }
            added.b.check({agent_, added.group});
        }
    }

    void commit() {
        ++committed_;
        early_wait_ = {};
    }

    void wait(std::uint32_t pending, call_site site) {
        const stamp now = start_operation(site, "wgmma wait");
        const std::uint32_t covered = committed_ - std::min(pending, committed_);
        for (; !products_.empty() && products_.front().group <= covered; products_.pop_front()) {
            run(products_.front());
        }
        if (!products_.empty() && products_.back().group > committed_) {
            early_wait_ = now;
        }
        if (agent_ != 0) {
            active_checker->order().learn(agent_, covered);
        }
    }

    /// A lane of the warp uses these bytes of its registers, by `operation` if that is known.
    void use_registers(index_t lane, const void* first, std::size_t bytes,
                       const stamp* operation) const {
        const auto* const begin = static_cast<const char*>(first);
        for (const accumulator& each : accumulators_) {
            const auto* const own = reinterpret_cast<const char*>(each.registers[lane]);
            if (each.users > 0 && begin < own + each.n / 2 * sizeof(float) && own < begin + bytes) {
                fail("accumulator used before its wait: no wgmma wait covers the wgmma that writes "
                     "it",
                     each.issued, operation);
            }
        }
    }

    void finish() const {
        if (!products_.empty()) {
            fail("missing wgmma wait: the block ends, and no wait has covered a wgmma",
                 products_.front().sums->issued);
        }
    }

    /// A line for a report, if a wait has come while a wgmma was in no group.
    std::string missing_commit() const {
        return early_wait_.time == 0 ? ""
                                     : "\n  missing wgmma commit: this wait does not cover a wgmma "
                                       "that is in no group" +
                                           active_checker->describe(early_wait_);
    }

  private:
    /// The registers of a wgmma, from then until the first fence after its wait.
    struct accumulator {
        std::array<float*, 32> registers;
        index_t n;
        std::vector<float> sums; ///< 16 x n.
        index_t users = 0;       ///< The wgmmas in the queue.
        stamp issued = {};       ///< The latest of them.

        template <typename F>
        void for_each(F f) {
            for (index_t lane = 0; lane < 32; ++lane) {
                for (index_t i = 0; i < n / 2; ++i) {
                    f(registers[lane][i], sums[accumulator_index(lane, i, n)]);
                }
            }
        }
    };
    struct product {
        element_type type;
        bool adds;
        std::uint32_t group;
        accumulator* sums;
        lds_matrix b;
        std::optional<lds_matrix> a = {}; ///< Empty if it came in registers.
        float a_values[32][16] = {};
    };

    static std::uint32_t bits_of(float x) { return bit_cast<std::uint32_t>(x); }

    /// Only wgmmas of one shape may follow each other on the same registers without a fence.
    accumulator& take(wgmma_operands* const* lanes, index_t n, const stamp& issued) {
        accumulator* found = nullptr;
        for (accumulator& each : accumulators_) {
            float *const own = each.registers[0], *const d = lanes[0]->d;
            if (own == d && each.n == n) {
                found = &each;
            } else if (d < own + each.n / 2 && own < d + n / 2) {
                fail(each.users > 0
                         ? "accumulator used before its wait: wgmmas of two shapes write it"
                         : "missing wgmma fence: none lies between wgmmas of two shapes on "
                           "the same registers",
                     each.issued, &issued);
            }
        }
        const bool is_new = found == nullptr;
        if (is_new) {
            found = &accumulators_.emplace_back(accumulator{{}, n, std::vector<float>(16 * n)});
            std::transform(lanes, lanes + 32, found->registers.begin(),
                           [](const wgmma_operands* lane) { return lane->d; });
        }
        if (found->users++ == 0) {
            bool is_changed = false;
            found->for_each([&](float& own, float& sum) {
                is_changed |= !is_new && bits_of(own) != bits_of(sum);
                sum = own;
                own = bit_cast<float>(register_poison);
            });
            if (is_changed) {
                fail("missing wgmma fence: none lies between a write of the accumulator and its "
                     "next "
                     "wgmma",
                     found->issued, &issued);
            }
        }
        found->issued = issued;
        return *found;
    }

    void run(product& each) {
        accumulator& to = *each.sums;
        b_values_.resize(each.type.depth() * to.n);
        if (each.a) {
            each.a->read(each.a_values[0]);
        }
        each.b.read(b_values_.data());
        if (!each.adds) {
            std::fill(to.sums.begin(), to.sums.end(), 0.0F);
        }
        add_products(each.type, to.sums.data(), each.a_values, b_values_.data(), to.n);
        if (--to.users == 0) {
            bool is_changed = false;
            to.for_each([&](float& own, const float& sum) {
                // What has changed may be another function's frame by now, so it is left alone.
                if (bits_of(own) == register_poison) {
                    own = sum;
                } else {
                    is_changed = true;
                }
            });
            if (is_changed) {
                fail("accumulator written before its wait: it changed between a wgmma and the wait "
                     "that covers it",
                     to.issued,
                     active_checker != nullptr ? &active_checker->order().now() : nullptr);
            }
        }
    }

    [[gnu::cold]] void fail(const char* finding, const stamp& issued,
                            const stamp* operation = nullptr) const {
        if (active_checker != nullptr) {
            reporter::fail(finding +
                           (operation != nullptr ? active_checker->describe(*operation) : "") +
                           active_checker->describe(issued) + missing_commit());
        }
    }

    std::deque<product> products_;
    std::list<accumulator> accumulators_;
    std::vector<float> b_values_;
    std::uint32_t committed_ = 0;
    bool has_fenced_ = false;
    agent_id agent_ = 0; ///< 0 until the checker has given it one.
    stamp early_wait_;
};

} // namespace ck_tile::detail::emulator
