// A distribution in words and as a grid of owners.
#pragma once

#include "ck_tile/host/explain/encoding_text.hpp"

namespace ck_tile::detail::explaining {

struct thread_id {
    index_t warp = 0, lane = 0;
};

/// A valid distribution, with the answers that the words and the pictures share.
struct ownership {
    distribution_table table;
    indices lengths;
    indices vectors; ///< Per dimension, its last factor if a thread holds that, or else 1.
    bool has_warps;
    index_t warps, lanes;

    /// Throws std::invalid_argument if the encoding is invalid.
    explicit ownership(const flat_encoding& e) : table(e) {
        if (const std::string fault = fault_text(e); !fault.empty()) {
            throw std::invalid_argument("invalid encoding: " + fault);
        }
        lengths = entries(table.x_lengths);
        for (index_t dim = 0; dim < table.x_lengths.size; ++dim) {
            const std::vector<factor> factors = factors_of(table, dim);
            vectors.push_back(factors.empty() || factors.back().y < 0 ? 1 : factors.back().length);
        }
        has_warps = table.p_lengths.size == 2;
        warps = has_warps ? table.p_lengths.at[0] : 1;
        lanes = table.p_lengths.at[has_warps ? 1 : 0];
    }

    /// The first of the threads that hold element x.
    thread_id owner(const indices& x) const {
        thread_id id;
        for (index_t i = 0; i < table.count; ++i) {
            if (const factor& f = table.factors[i]; f.dim >= 0 && f.p >= 0) {
                (is_warp(f) ? id.warp : id.lane) += x[f.dim] / f.weight % f.length * f.step;
            }
        }
        return id;
    }

    /// The element in a slot of a thread's buffer.
    indices element(thread_id id, index_t slot) const {
        indices x(lengths.size());
        for (index_t i = 0; i < table.count; ++i) {
            if (const factor& f = table.factors[i]; f.dim >= 0) {
                const index_t counter = f.p < 0 ? slot : is_warp(f) ? id.warp : id.lane;
                x[f.dim] += counter / f.step % f.length * f.weight;
            }
        }
        return x;
    }

    bool is_warp(const factor& f) const { return has_warps && f.p == 0; }

    /// "64 x 32 elements over 4 warps of 64 lanes, 8 per thread"
    std::string headline(std::string_view times = " x ") const {
        return cat(lengths.empty() ? "1" : join(lengths, times), " elements over ",
                   has_warps ? cat(counted(warps, "warp"), " of ") : "", counted(lanes, "lane"),
                   ", ", table.buffer_size, " per thread");
    }

    /// "64 rows = 2 per thread x 4 warps x 8 lanes", for each dimension.
    strings factorings(std::string_view times = " x ") const {
        strings lines;
        for (index_t dim = 0; dim < table.x_lengths.size; ++dim) {
            strings parts;
            for (const factor& f : factors_of(table, dim)) {
                if (f.length > 1) {
                    parts.push_back(f.p < 0 ? cat(f.length, " per thread")
                                            : counted(f.length, owner_name(table, f)));
                }
            }
            lines.push_back(cat(extent_text(lengths[dim], dim, lengths.size()),
                                parts.empty() ? "" : " = ", join(parts, times)));
        }
        return lines;
    }

    /// What to add to partition index p of an owner to get its replicas, from 0 up. Of a long
    /// list, the middle is one -1.
    indices replica_offsets(index_t p) const {
        std::vector<factor> digits = factors_of(table, -1);
        std::erase_if(digits, [&](const factor& f) { return f.p != p || f.length == 1; });
        std::sort(digits.begin(), digits.end(),
                  [](const factor& a, const factor& b) { return a.step > b.step; });
        if (digits.empty()) {
            return {0};
        }
        indices counts, offsets;
        for (const factor& f : digits) {
            counts.push_back(f.length);
        }
        for (const indices& at : abbreviate(counts, 4)) {
            offsets.push_back(at.empty() ? -1 : 0);
            for (std::size_t k = 0; k < at.size(); ++k) {
                offsets.back() += at[k] * digits[k].step;
            }
        }
        return offsets;
    }

    /// A sentence for each way in which threads hold the same elements.
    strings replicas() const {
        strings lines;
        for (index_t p = 0; p < table.p_lengths.size; ++p) {
            strings all;
            for (const index_t offset : replica_offsets(p)) {
                all.push_back(offset < 0 ? "..." : offset == 0 ? "n" : cat("n+", offset));
            }
            if (all.size() > 1) {
                lines.push_back(cat("Replicas: ", partition_name(p, table.p_lengths.size), "s ",
                                    join(all, ", "), " hold the same elements; n is shown."));
            }
        }
        if (!has_warps) {
            lines.emplace_back("No factor goes to warps: each warp holds a whole tile.");
        }
        return lines;
    }
};

/// One factor's share of an index, such as "4 * (lane % 8)".
inline std::string term_text(const distribution_table& table, const factor& f) {
    std::string digit = f.p < 0 ? cat("y", f.y) : owner_name(table, f);
    if (f.p >= 0 && f.length != table.p_lengths.at[f.p]) {
        digit += f.step > 1 ? cat(" / ", f.step) : "";
        digit += f.step * f.length < table.p_lengths.at[f.p] ? cat(" % ", f.length) : "";
        digit = f.weight > 1 ? cat("(", digit, ")") : digit;
    }
    return f.weight > 1 ? cat(f.weight, " * ", digit) : digit;
}

inline std::string formula_text(const distribution_table& table) {
    const auto line = [](const std::string& name, const strings& terms) {
        return cat("  ", name, " = ", terms.empty() ? "0" : join(terms, " + "), "\n");
    };
    std::string text;
    const index_t dims = table.x_lengths.size;
    for (index_t dim = 0; dim < dims; ++dim) {
        strings terms;
        for (const factor& f : factors_of(table, dim)) {
            if (f.length > 1) {
                terms.push_back(term_text(table, f));
            }
        }
        text += line(dims != 2 ? cat("x", dim) : dim == 0 ? "row" : "column", terms);
    }
    strings ranges, slot;
    for (const index_t i : entries(table.y_factors)) {
        if (factor f = table.factors[i]; f.length > 1) {
            ranges.push_back(cat("y", f.y, " < ", f.length));
            f.weight = f.step;
            slot.push_back(term_text(table, f));
        }
    }
    return cat("A thread holds", ranges.empty() ? "" : ", for each ", join(ranges, ", "), ":\n",
               text, line("slot in its buffer", slot));
}

/// Empty if the lanes fill a warp exactly.
inline std::string lanes_text(const ownership& o, index_t warp_size) {
    if (o.lanes > warp_size) {
        return cat("its ", o.lanes, " lanes do not fit a warp of ", warp_size,
                   o.lanes <= 64 ? "; on NVIDIA, compile with -DCK_TILE_WARP_SIZE=64" : "");
    }
    return o.lanes == warp_size ? ""
                                : cat("it places only ", o.lanes, " of a warp's ", warp_size,
                                      " lanes; nothing keeps the others inside the tile");
}

inline std::string distribution_words(const ownership& o, index_t warp_size) {
    std::string text = cat(o.headline(), ".\n");
    for (const std::string& line : o.factorings()) {
        text += cat("  ", line, "\n");
    }
    const std::string vectors = vector_spans(o.vectors);
    text += vectors.empty()
                ? "No vectors: no dimension ends in a per-thread factor above 1.\n"
                : cat("A vector can span ", vectors, ", if the view has them side by side.\n");
    for (const std::string& line : o.replicas()) {
        text += line + "\n";
    }
    const std::string lanes = lanes_text(o, warp_size);
    return lanes.empty() ? text : cat(text, "Warning: ", lanes, ".\n");
}

inline std::string owner_grid(const ownership& o, explain_limits limits) {
    return cat(o.has_warps ? "Owners, as warp:lane\n" : "Owners, by lane\n",
               grid{o.lengths, o.vectors}.text(limits, [&](const indices& x) {
                   const thread_id id = o.owner(x);
                   return o.has_warps ? cat(id.warp, ":", id.lane) : cat(id.lane);
               }));
}

inline std::string distribution_text(const flat_encoding& e, index_t warp_size,
                                     explain_limits limits) {
    const ownership o(e);
    return cat(distribution_words(o, warp_size), "\n", formula_text(o.table), "\nEncoding:\n",
               encoding_source(e), layout_text(e, o.table), "\n", owner_grid(o, limits));
}

} // namespace ck_tile::detail::explaining
