// A distribution as a picture: a box per vector, with a hue per warp and a shade per lane.
#pragma once

#include "ck_tile/host/explain/distribution_text.hpp"
#include "ck_tile/host/explain/svg.hpp"

namespace ck_tile::detail::explaining {

class distribution_picture {
  public:
    static constexpr index_t max_elements = 65536, max_warps = 32;

    distribution_picture(const flat_encoding& e, std::string_view title) : o_(e) {
        double elements = 1;
        for (const index_t length : o_.lengths) {
            elements *= length;
        }
        if (elements > max_elements || o_.warps > max_warps) {
            throw std::invalid_argument(cat("a picture is limited to ", max_elements,
                                            " elements and ", max_warps, " warps; this tile is ",
                                            shape_text(o_.lengths), " over ",
                                            counted(o_.warps, "warp")));
        }
        elements_ = static_cast<index_t>(elements);
        choose_shape();
        const std::string headline = o_.headline(times);
        draw_heading(title, headline);
        draw_planes();
        draw_legend();
        svg_ = page_.finish(title.empty() ? headline : title);
    }

    const std::string& svg() const { return svg_; }

  private:
    static constexpr index_t cell = 20, margin = canvas::margin;
    static constexpr std::string_view times = " \xC3\x97 ";
    static constexpr std::string_view outline = "fill='none' stroke='#1f2328' stroke-width='2'";
    static constexpr std::string_view numbers = "<g font-size='11' text-anchor='middle'>";

    /// A plane is the last two dimensions. A single dimension is folded into rows.
    void choose_shape() {
        const std::size_t dims = o_.lengths.size();
        columns_ = dims == 0 ? 1 : o_.lengths.back();
        across_ = dims == 0 ? 1 : o_.vectors.back();
        if (dims == 1) {
            const index_t fold = std::max(32 / across_, 1) * across_;
            columns_ = std::min(columns_, fold);
            rows_ = (elements_ - 1) / columns_ + 1;
        } else if (dims > 1) {
            rows_ = o_.lengths[dims - 2];
            down_ = across_ == 1 ? o_.vectors[dims - 2] : 1;
        }
    }

    indices index_of(index_t element) const {
        indices x(o_.lengths.size());
        for (std::size_t dim = x.size(); dim-- > 0; element /= o_.lengths[dim]) {
            x[dim] = element % o_.lengths[dim];
        }
        return x;
    }

    std::string fill(thread_id id) const {
        static constexpr double hues[] = {210, 30, 140, 330, 265, 52, 180, 2};
        const index_t round = id.warp / 8;
        const double depth = 1.0 * id.lane / std::max(o_.lanes - 1, 1);
        const double hue = hues[id.warp % 8];
        const double saturation = (hue > 100 && hue < 200 ? 0.55 : 0.88) / (1 + 0.9 * round);
        const double range = hue > 250 || hue < 10 ? 0.19 : 0.26; // Purples and reds look darker.
        return cat("fill='", colour(hue + 9 * round, saturation, 0.9 - range * depth), "'");
    }

    void draw_heading(std::string_view title, const std::string& headline) {
        page_.line(margin, margin + 14, title.empty() ? headline : title, 15, true);
        strings lines = o_.factorings(times);
        if (!title.empty()) {
            lines.insert(lines.begin(), headline);
        }
        for (const std::string& line : lines) {
            page_.line(margin, page_.bottom() + 20, line);
        }
    }

    /// A vector of `down` by `across` elements, with thin lines between them.
    void draw_vector(index_t x, index_t y, index_t down, index_t across, thread_id id) {
        const box b{x + 1, y + 1, across * cell - 3, down * cell - 3};
        page_.rect(b, fill(id));
        std::string path;
        for (index_t i = 1; i < down * across; ++i) {
            path += down > 1 ? cat("M", b.x, " ", y + i * cell - 1, ".5h", b.width)
                             : cat("M", x + i * cell - 1, ".5 ", b.y, "v", b.height);
        }
        if (!path.empty()) {
            page_.add(cat("<path d='", path, "' stroke='#fff' opacity='.55'/>"));
        }
        page_.label(x + cell / 2 - 1, y + 14, cat(id.lane));
    }

    void draw_plane(index_t first, index_t left, index_t top) {
        page_.add("<g font-size='10' fill='#656d76' text-anchor='middle'>");
        const bool folded = o_.lengths.size() == 1;
        const index_t stride = across_ == 1 && (folded || columns_ > 100) ? 2 : across_;
        for (index_t column = 0; column < columns_; column += stride) {
            page_.label(left + column * cell + cell / 2 - 1, top - 5,
                        cat(folded ? "+" : "", column));
        }
        page_.add("<g text-anchor='end'>");
        for (index_t row = 0; row < rows_; row += down_) {
            page_.label(left - 5, top + row * cell + 13, cat(folded ? row * columns_ : row));
        }
        page_.add(cat("</g></g>", numbers));
        for (index_t row = 0; row < rows_; row += down_) {
            const index_t start = first + row * columns_;
            for (index_t column = 0; column < std::min(columns_, elements_ - start);
                 column += across_) {
                const thread_id id = o_.owner(index_of(start + column));
                const index_t x = left + column * cell, y = top + row * cell;
                draw_vector(x, y, down_, across_, id);
                drawn_warps_[id.warp] = true;
                if (id.warp == 0 && id.lane == 0) {
                    page_.rect({x + 1, y + 1, across_ * cell - 3, down_ * cell - 3}, outline);
                }
            }
        }
        page_.add("</g>");
    }

    /// Planes go side by side while they fit a page.
    void draw_planes() {
        const std::size_t dims = o_.lengths.size();
        const index_t gutter = canvas::text_width(cat(dims == 1 ? elements_ : rows_), 10) + 7;
        index_t x = margin, y = page_.bottom() + 12;
        for (index_t first = 0; first < elements_; first += rows_ * columns_) {
            std::string caption;
            if (dims > 2) {
                indices leading = index_of(first);
                leading.resize(dims - 2);
                caption = cat("(", join(leading, ", "), ", row, column)");
            }
            const index_t width =
                gutter + std::max(columns_ * cell, canvas::text_width(caption, 13));
            if (x > margin && x + width > 900) {
                x = margin;
                y = page_.bottom() + 8;
            }
            if (dims > 2) {
                page_.line(x + gutter, y + 16, caption);
            }
            draw_plane(first, x + gutter, y + (dims > 2 ? 38 : 18));
            x += width + margin;
        }
    }

    std::string warp_name(index_t warp) const {
        if (!o_.has_warps) {
            return "every warp";
        }
        strings all;
        for (const index_t offset : o_.replica_offsets(0)) {
            all.push_back(offset < 0 ? "..." : cat(warp + offset));
        }
        return cat(all.size() == 1 ? "warp " : "warps ", join(all, ", "));
    }

    void draw_legend() {
        const index_t right = page_.right();
        index_t x = margin, y = page_.bottom() + 18;
        for (index_t warp = 0; warp < o_.warps; ++warp) {
            if (!drawn_warps_[warp]) {
                continue;
            }
            const std::string name = warp_name(warp);
            const index_t width = 46 + canvas::text_width(warp_name(o_.warps - 1), 13);
            if (x > margin && x + width > right) {
                x = margin;
                y += 26;
            }
            for (index_t k = 0; k < 4; ++k) {
                page_.rect({x + 1 + 9 * k, y + 1, 12, cell - 3},
                           fill({warp, k * (o_.lanes - 1) / 3}));
            }
            page_.line(x + 46, y + 14, name);
            x += width + margin;
        }

        const index_t length = down_ * across_, sample = std::min(length, 8);
        const index_t words = margin + std::max(sample * cell, 40) + 6;
        const thread_id last = o_.owner(index_of(elements_ - 1));
        y += 26;
        page_.add(numbers);
        draw_vector(margin, y, 1, sample, last);
        page_.add("</g>");
        page_.line(words, y + 14,
                   cat("lane ", last.lane, " holds ",
                       length == 1 ? "this element" : cat("this vector of ", length),
                       "; higher lanes are darker"));
        y += 26;
        page_.rect({margin + 1, y + 1, sample * cell - 3, cell - 3}, outline);
        page_.line(
            words, y + 14,
            cat("outlined: everything that lane 0", o_.has_warps ? " of warp 0" : "", " holds"));

        strings notes = o_.replicas();
        const std::size_t dims = o_.lengths.size();
        for (std::size_t dim = 0; dim + 1 < dims; ++dim) {
            if (o_.vectors[dim] > 1 && (dim + 2 < dims || down_ == 1)) {
                notes.push_back(cat("Not drawn: a vector can also span ",
                                    extent_text(o_.vectors[dim], dim, dims), "."));
            }
        }
        for (const std::string& note : notes) {
            page_.line(margin, page_.bottom() + 21, note);
        }
    }

    ownership o_;
    index_t elements_ = 1, rows_ = 1, columns_ = 1;
    index_t down_ = 1, across_ = 1; ///< The vector that is drawn.
    bool drawn_warps_[max_warps] = {};
    canvas page_;
    std::string svg_;
};

} // namespace ck_tile::detail::explaining
