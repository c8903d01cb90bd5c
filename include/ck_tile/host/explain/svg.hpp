// The little of SVG that the pictures use.
#pragma once

#include "ck_tile/host/explain/text.hpp"

#include <cmath>
#include <cstdio>

namespace ck_tile::detail::explaining {

/// The bytes of the character that starts `text`, or 0 if that is not UTF-8 or XML forbids it.
inline std::size_t xml_character_size(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) {
        return lead >= ' ' ? 1 : 0;
    }
    const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < size) {
        return 0;
    }
    unsigned code = lead & (0x7FU >> size);
    for (const char c : text.substr(1, size - 1)) {
        if ((c & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (c & 0x3F);
    }
    const bool allowed = size == 4 ? code >= 0x10000 && code <= 0x10FFFF
                                   : (size == 2 || code >= 0x800) && code < 0xFFFE &&
                                         (code < 0xD800 || code > 0xDFFF);
    return allowed ? size : 0;
}

/// Any bytes as the content of an element. What XML cannot hold becomes a space.
inline std::string xml_text(std::string_view text) {
    std::string escaped;
    while (!text.empty()) {
        const std::size_t size = xml_character_size(text);
        escaped += size == 0        ? " "
                   : text[0] == '<' ? "&lt;"
                   : text[0] == '>' ? "&gt;"
                   : text[0] == '&' ? "&amp;"
                                    : text.substr(0, size);
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return escaped;
}

/// As "#rrggbb". The hue is in degrees, and the others run from 0 to 1.
inline std::string colour(double hue, double saturation, double lightness) {
    const auto channel = [&](int n) {
        const double k = std::fmod(n + hue / 30, 12);
        const double swing = saturation * std::min(lightness, 1 - lightness);
        const double level = lightness - swing * std::clamp(std::min(k - 3, 9 - k), -1.0, 1.0);
        // The bias rounds a tie the same way with every compiler.
        return static_cast<unsigned char>(std::lround(255 * level + 1e-6));
    };
    char text[8];
    std::snprintf(text, sizeof text, "#%02x%02x%02x", channel(0), channel(8), channel(4));
    return text;
}

struct box {
    index_t x, y, width, height;
};

/// Grows to hold what is drawn. It has its own white card, so it reads the same on any page.
class canvas {
  public:
    static constexpr index_t margin = 20;

    /// No fonts are at hand, so this is a generous guess.
    static index_t text_width(std::string_view text, index_t size) {
        double ems = 0;
        for (const char c : text) {
            ems += c == ' ' ? 0.3 : c >= '@' && c <= 'Z' ? 0.85 : 0.55;
        }
        return static_cast<index_t>(ems * size);
    }

    void add(std::string_view markup) { body_ += cat(markup, "\n"); }

    void rect(box b, std::string_view attributes) {
        add(cat("<rect x='", b.x, "' y='", b.y, "' width='", b.width, "' height='", b.height,
                "' rx='3' ", attributes, "/>"));
        reach(b.x + b.width, b.y + b.height);
    }

    /// Text that takes its style from a group.
    void label(index_t x, index_t y, std::string_view text) {
        add(cat("<text x='", x, "' y='", y, "'>", xml_text(text), "</text>"));
    }

    /// Text that starts at x.
    void line(index_t x, index_t y, std::string_view text, index_t size = 13, bool bold = false) {
        add(cat("<text x='", x, "' y='", y, "' font-size='", size,
                bold ? "' font-weight='bold'>" : "'>", xml_text(text), "</text>"));
        reach(x + text_width(text, bold ? size + 1 : size), y);
    }

    index_t right() const { return right_; }
    index_t bottom() const { return bottom_; }

    std::string finish(std::string_view title) const {
        const index_t width = right_ + margin, height = bottom_ + margin;
        return cat(
            "<svg xmlns='http://www.w3.org/2000/svg' width='", width, "' height='", height,
            "' viewBox='0 0 ", width, " ", height,
            "' font-family='Helvetica, Arial, sans-serif' fill='#1f2328' role='img'>\n<title>",
            xml_text(title), "</title>\n<rect x='0.5' y='0.5' width='", width - 1, "' height='",
            height - 1, "' rx='8' fill='#fff' stroke='#d0d7de'/>\n", body_, "</svg>\n");
    }

  private:
    void reach(index_t x, index_t y) {
        right_ = std::max(right_, x);
        bottom_ = std::max(bottom_, y);
    }

    std::string body_;
    index_t right_ = 0, bottom_ = 0;
};

} // namespace ck_tile::detail::explaining
