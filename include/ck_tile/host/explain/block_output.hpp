// Printing from an emulated kernel: once per block, and with a tile gathered from its threads.
// No thread ever waits for another here, so printing cannot hide a race or cause a hang.
#pragma once

#include "ck_tile/core/arch/caller.hpp"
#include "ck_tile/host/explain/distribution_text.hpp"

#include <cstdio>
#include <map>

namespace ck_tile::detail::explaining {

inline void print(const std::string& text) {
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
}

/// A tile's values, as its threads bring them.
class gathered_tile {
  public:
    gathered_tile(const flat_encoding& e, explain_limits limits) : o_(e), limits_(limits) {}

    void add(thread_id id, const strings& buffer) {
        if (id.lane >= o_.lanes || (o_.has_warps && id.warp >= o_.warps)) {
            ++surplus_;
            return;
        }
        for (index_t slot = 0; slot < o_.table.buffer_size; ++slot) {
            const auto [at, first] = values_.emplace(o_.element(id, slot), value{buffer[slot]});
            at->second.disputed |= !first && at->second.text != buffer[slot];
        }
    }

    std::string text() const {
        bool missing = false, disputed = false;
        const std::string values = grid{o_.lengths}.text(limits_, [&](const indices& x) {
            const auto found = values_.find(x);
            if (found == values_.end()) {
                missing = true;
                return std::string(".");
            }
            disputed |= found->second.disputed;
            return cat(found->second.disputed ? "?" : "", found->second.text);
        });
        return cat("Tile of ", distribution_words(o_, CK_TILE_WARP_SIZE), "\nValues\n", values,
                   missing ? "  .  its owner did not make this call\n" : "",
                   disputed ? "  ?  its replicas hold different values\n" : "",
                   surplus_ > 0 ? cat("  Left out: ", counted(surplus_, "thread"),
                                      " that the distribution has no place for\n")
                                : "",
                   "\n", owner_grid(o_, limits_));
    }

  private:
    struct value {
        std::string text;
        bool disputed = false;
    };

    ownership o_;
    explain_limits limits_;
    std::map<indices, value> values_;
    index_t surplus_ = 0;
};

/// The nth calls that a block's threads make from one line belong together. Entries are printed in
/// the order in which they began, each as soon as it is complete or the block has ended.
class block_output {
  public:
    static block_output& of(const caller& who) {
        if (!*who.block_notes) {
            *who.block_notes = std::make_shared<block_output>();
        }
        return *static_cast<block_output*>(who.block_notes->get());
    }

    block_output() = default;
    block_output(const block_output&) = delete;
    ~block_output() { flush(true); }

    /// Drops a text that another thread has brought to the same call.
    void add_text(const caller& who, const std::string& text) {
        const std::size_t key = std::hash<std::string>{}(text);
        if (positions_.emplace(cat(next_call(who), " text ", key), entries_.size()).second) {
            entries_.push_back({cat(who.place, ", thread ", who.thread, ":\n", text), {}, 0});
        }
        flush(false);
    }

    /// Without a warp factor, each warp has a tile of its own.
    void add_tile(const caller& who, const flat_encoding& e, const strings& buffer,
                  explain_limits limits) {
        const thread_id id{who.thread / CK_TILE_WARP_SIZE, who.thread % CK_TILE_WARP_SIZE};
        const bool per_warp = e.p_major_counts.size == 1;
        const std::string group = per_warp ? cat(", warp ", id.warp) : "";
        const auto [position, first] = positions_.emplace(
            cat(next_call(who), group, " tile ", encoding_source(e)), entries_.size());
        if (first) {
            const index_t threads =
                per_warp
                    ? std::min(who.block_threads - id.warp * CK_TILE_WARP_SIZE, CK_TILE_WARP_SIZE)
                    : who.block_threads;
            entries_.push_back({cat(who.place, group, ":\n"),
                                std::make_unique<gathered_tile>(e, limits), threads});
        }
        entries_[position->second].tile->add(id, buffer);
        --entries_[position->second].awaited;
        flush(false);
    }

  private:
    struct entry {
        std::string text;
        std::unique_ptr<gathered_tile> tile;
        index_t awaited;
    };

    std::string next_call(const caller& who) {
        return cat(who.place, " call ", calls_[{who.place, who.thread}]++);
    }

    void flush(bool ended) {
        while (printed_ < entries_.size() && (ended || entries_[printed_].awaited == 0)) {
            const entry done = std::move(entries_[printed_++]);
            print(cat(done.text, done.tile ? done.tile->text() : "", "\n"));
        }
    }

    std::map<std::pair<std::string, index_t>, index_t> calls_;
    std::map<std::string, std::size_t> positions_;
    std::vector<entry> entries_;
    std::size_t printed_ = 0;
};

} // namespace ck_tile::detail::explaining
