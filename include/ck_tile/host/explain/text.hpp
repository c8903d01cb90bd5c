// Phrases and grids of text.
#pragma once

#include "ck_tile/core/numeric/integer.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ck_tile {

/// The most rows and columns that a grid shows. A larger one has "..." for its middle.
struct explain_limits {
    index_t rows = 64, columns = 32;
};

namespace detail::explaining {

using indices = std::vector<index_t>;
using strings = std::vector<std::string>;

/// Concatenates text and integers.
template <typename... Parts>
std::string cat(const Parts&... parts) {
    std::string text;
    const auto add = [&](const auto& part) {
        if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(part)>>) {
            text += std::to_string(part);
        } else {
            text += part;
        }
    };
    (add(parts), ...);
    return text;
}

template <typename Items>
std::string join(const Items& items, std::string_view separator) {
    std::string text;
    std::string_view before;
    for (const auto& item : items) {
        text += cat(before, item);
        before = separator;
    }
    return text;
}

inline std::string counted(long_index_t count, std::string_view noun) {
    return cat(count, " ", noun, count == 1 ? "" : "s");
}

inline std::string shape_text(const indices& lengths) {
    return lengths.empty() ? "1" : join(lengths, " x ");
}

/// "4 rows", "4 columns", or "4 in dimension 2".
inline std::string extent_text(index_t length, std::size_t dim, std::size_t dims) {
    return dims == 1   ? counted(length, "element")
           : dims == 2 ? counted(length, dim == 0 ? "row" : "column")
                       : cat(length, " in dimension ", dim);
}

/// "4 rows or 8 columns", for the lengths above 1.
inline std::string vector_spans(const indices& lengths) {
    strings spans;
    for (std::size_t dim = 0; dim < lengths.size(); ++dim) {
        if (lengths[dim] > 1) {
            spans.push_back(extent_text(lengths[dim], dim, lengths.size()));
        }
    }
    return join(spans, " or ");
}

inline void check_limits(explain_limits limits) {
    if (limits.rows < 1 || limits.columns < 1) {
        throw std::invalid_argument("explain_limits needs at least 1 row and 1 column");
    }
}

/// The positions to show out of `counts`, row-major. An empty entry stands for those left out.
inline std::vector<indices> abbreviate(const indices& counts, index_t limit) {
    long_index_t total = 1;
    for (const index_t count : counts) {
        total = std::min<long_index_t>(total * count, limit + 1LL);
    }
    const auto nth = [&](index_t n, bool from_end) {
        indices at(counts.size());
        for (std::size_t dim = counts.size(); dim-- > 0; n /= counts[dim]) {
            at[dim] = from_end ? counts[dim] - 1 - n % counts[dim] : n % counts[dim];
        }
        return at;
    };
    const index_t tail = total > limit ? limit / 4 : 0;
    std::vector<indices> shown;
    for (index_t n = 0; n < std::min<long_index_t>(total, limit) - tail; ++n) {
        shown.push_back(nth(n, false));
    }
    if (total > limit) {
        shown.emplace_back();
    }
    for (index_t n = tail; n-- > 0;) {
        shown.push_back(nth(n, true));
    }
    return shown;
}

inline std::string align_columns(const std::vector<strings>& lines) {
    std::size_t label_width = 0, width = 0;
    for (const strings& line : lines) {
        for (std::size_t i = 0; i < line.size(); ++i) {
            std::size_t& widest = i == 0 ? label_width : width;
            widest = std::max(widest, line[i].size());
        }
    }
    std::string text;
    for (const strings& line : lines) {
        for (std::size_t i = 0; i < line.size(); ++i) {
            text.append((i == 0 ? label_width + 2 : width + 1) - line[i].size(), ' ');
            text += line[i] + (i == 0 && line.size() > 1 ? " |" : "");
        }
        text += '\n';
    }
    return text;
}

/// A box of indices as text. The last dimension runs across and the others down; a single
/// dimension is folded into lines.
struct grid {
    indices lengths;
    indices runs = indices(lengths.size(), 1); ///< The elements that share a cell.
    indices origin = indices(lengths.size());  ///< Added to the labels only.

    using cell_text = std::function<std::string(const indices&)>;

    std::string text(explain_limits limits, const cell_text& cell) const {
        if (lengths.empty()) {
            return cat("  ", cell({}), "\n");
        }
        if (*std::min_element(lengths.begin(), lengths.end()) < 1) {
            return "  (no elements)\n";
        }
        indices down;
        for (std::size_t dim = 0; dim < lengths.size(); ++dim) {
            down.push_back(lengths[dim] / runs[dim]);
        }
        const std::size_t last = lengths.size() - 1;
        const index_t across = last > 0 ? down[last] : std::min({down[0], limits.columns, 16});
        if (last > 0) {
            down.pop_back();
        } else {
            down[0] = (down[0] - 1) / across + 1;
        }

        const std::vector<indices> columns = abbreviate({across}, limits.columns);
        std::vector<strings> lines{{""}};
        for (const indices& column : columns) {
            lines[0].push_back(column.empty() ? "..."
                               : last > 0     ? label(last, column[0])
                                              : cat("+", column[0] * runs[0]));
        }
        for (const indices& row : abbreviate(down, limits.rows)) {
            lines.push_back(row.empty() ? strings{"..."}
                            : last > 0  ? line(row, columns, cell)
                                        : folded_line(row[0] * across, across, cell));
        }
        return align_columns(lines);
    }

  private:
    std::string label(std::size_t dim, index_t position) const {
        const long_index_t first = long_index_t{origin[dim]} + position * runs[dim];
        return runs[dim] == 1 ? cat(first) : cat(first, "-", first + runs[dim] - 1);
    }

    strings line(indices at, const std::vector<indices>& columns, const cell_text& cell) const {
        strings labels;
        for (std::size_t dim = 0; dim < at.size(); ++dim) {
            labels.push_back(label(dim, at[dim]));
            at[dim] *= runs[dim];
        }
        strings cells{join(labels, ", ")};
        at.push_back(0);
        for (const indices& column : columns) {
            at.back() = column.empty() ? 0 : column[0] * runs.back();
            cells.push_back(column.empty() ? "..." : cell(at));
        }
        return cells;
    }

    strings folded_line(index_t first, index_t count, const cell_text& cell) const {
        strings cells{cat(long_index_t{origin[0]} + first * runs[0])};
        for (index_t i = 0; i < std::min(count, lengths[0] / runs[0] - first); ++i) {
            cells.push_back(cell({(first + i) * runs[0]}));
        }
        return cells;
    }
};

} // namespace detail::explaining
} // namespace ck_tile
