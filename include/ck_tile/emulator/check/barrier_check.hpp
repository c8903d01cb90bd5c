// A barrier is one instruction of a whole warp. Lanes may have exited, but not gone past it.
#pragma once

#include "ck_tile/emulator/check/report.hpp"

#include <algorithm>

namespace ck_tile::detail::emulator {

/// A lane that ends while its warp waits has either returned or gone past. It has gone past if it
/// was ahead of the others at an operation which they then reach.
class barrier_check {
  public:
    barrier_check(reporter& reports, std::size_t threads)
        : reports_(reports), lanes_(threads), skips_(threads / CK_TILE_WARP_SIZE + 1) {}

    void start_block() {
        for (std::vector<skip>& of_warp : skips_) {
            of_warp.clear();
        }
    }

    void count(const stamp& now) {
        std::vector<std::uint32_t>& counts = lanes_[now.thread].counts;
        if (now.site >= counts.size()) {
            counts.resize(now.site + 1);
        }
        ++counts[now.site];
        for (const skip& each : skips_[now.warp()]) {
            if (each.site == now.site) {
                fail(each.thread, " of its warp went on without it", each.barrier);
            }
        }
    }

    void reach(const stamp& now) { lanes_[now.thread].barrier = now; }

    [[gnu::cold, gnu::noinline]] void open(const stamp& now) {
        for (std::size_t first = 0; first < lanes_.size(); first += CK_TILE_WARP_SIZE) {
            open_warp(first, std::min<std::size_t>(first + CK_TILE_WARP_SIZE, lanes_.size()), now);
        }
        for (lane& each : lanes_) {
            each.counts.clear();
        }
    }

  private:
    struct lane {
        stamp barrier;
        std::vector<std::uint32_t> counts; ///< Of each operation, in this phase.
    };
    /// A thread that missed the barrier was ahead at this operation.
    struct skip {
        std::size_t thread, site;
        stamp barrier;
    };

    void open_warp(std::size_t first, std::size_t end, const stamp& now) {
        const stamp* barrier = nullptr;
        std::vector<std::uint32_t> most;
        for (std::size_t i = first; i < end; ++i) {
            const lane& each = lanes_[i];
            most.resize(std::max(most.size(), each.counts.size()));
            if (each.barrier.same_phase(now)) {
                barrier = barrier != nullptr ? barrier : &each.barrier;
                if (each.barrier.site != barrier->site) {
                    fail(i, " of its warp waits at another", *barrier,
                         reports_.describe(each.barrier));
                }
                for (std::size_t site = 0; site < each.counts.size(); ++site) {
                    most[site] = std::max(most[site], each.counts[site]);
                }
            }
        }
        for (std::size_t i = first; barrier != nullptr && i < end; ++i) {
            for (std::size_t site = 0; site < lanes_[i].counts.size(); ++site) {
                if (lanes_[i].counts[site] > most[site]) {
                    most[site] = lanes_[i].counts[site];
                    skips_[barrier->warp()].push_back({i, site, *barrier});
                }
            }
        }
    }

    [[noreturn]] void fail(std::size_t thread, const char* deed, const stamp& barrier,
                           const std::string& more = "") {
        reporter::fail("barrier that can never meet: lane " +
                       std::to_string(thread % CK_TILE_WARP_SIZE) + deed +
                       reports_.describe(barrier) + more);
    }

    reporter& reports_;
    std::vector<lane> lanes_;
    std::vector<std::vector<skip>> skips_; ///< For each warp.
};

} // namespace ck_tile::detail::emulator
