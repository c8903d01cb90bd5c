// C++ source as tokens, without its comments and strings.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace example {

struct token {
    std::string text; ///< Empty at the end.
    int line;
};

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool starts_name(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/// The length of the token, comment or string that starts `rest`.
inline std::size_t lexeme_size(std::string_view rest) {
    const auto up_to = [&](std::size_t end, std::size_t extra) {
        return end == std::string_view::npos ? rest.size() : end + extra;
    };
    if (rest.starts_with("//")) {
        return up_to(rest.find_first_of("\r\n"), 0);
    }
    if (rest.starts_with("/*")) {
        return up_to(rest.find("*/", 2), 2);
    }
    if (rest[0] == '"') {
        return up_to(rest.find_first_of("\"\r\n", 1), 1);
    }
    std::size_t size = 1;
    if (starts_name(rest[0]) || is_digit(rest[0])) {
        while (size < rest.size() &&
               (starts_name(rest[size]) || is_digit(rest[size]) ||
                (is_digit(rest[0]) && (rest[size] == '\'' || rest[size] == '.')))) {
            ++size;
        }
    } else if (rest.starts_with("::") || rest.starts_with("<<") || rest.starts_with("==")) {
        size = 2;
    } else {
        while (size < rest.size() &&
               (rest[size] & 0xC0) == 0x80) { // The rest of a UTF-8 character.
            ++size;
        }
    }
    return size;
}

inline std::vector<token> tokenize(std::string_view source) {
    constexpr std::string_view no_break_space = "\xC2\xA0", byte_order_mark = "\xEF\xBB\xBF";
    std::vector<token> tokens;
    int line = 1;
    while (!source.empty()) {
        const std::string_view text = source.substr(0, lexeme_size(source));
        const bool blank = static_cast<unsigned char>(text[0]) <= ' ' || text == "\\" ||
                           text == no_break_space || text == byte_order_mark;
        if (!blank && !text.starts_with("//") && !text.starts_with("/*")) {
            tokens.push_back({text[0] == '"' ? "\"" : std::string(text), line});
        }
        line += static_cast<int>(std::count(text.begin(), text.end(), '\n'));
        source.remove_prefix(text.size());
    }
    tokens.push_back({"", line});
    return tokens;
}

} // namespace example
