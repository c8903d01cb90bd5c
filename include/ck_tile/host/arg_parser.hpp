#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ck_tile {

/// Command-line options, written `-name=value`, `-name value`, or either with two dashes. Names are
/// case-sensitive and the last occurrence wins. `-?`, `-h` and `--help` print the options.
/// Asking for a name that was never inserted throws std::out_of_range.
class ArgParser {
  public:
    /// A repeated name prints a notice and keeps the first.
    ArgParser& insert(const std::string& name, const std::string& default_value,
                      const std::string& help) {
        if (position_of(name) != options_.size()) {
            std::printf("option -%s is already defined\n", name.c_str());
        } else {
            options_.push_back({name, default_value, default_value, help});
        }
        return *this;
    }

    void print() const {
        std::size_t width = 0;
        for (const option& o : options_) {
            width = o.name.size() > width ? o.name.size() : width;
        }
        const std::string new_line = "\n" + std::string(width + 5, ' ');
        std::printf("args:\n");
        for (const option& o : options_) {
            std::string line = std::string(width + 2 - o.name.size(), ' ') + "-" + o.name + "  ";
            for (const char c : o.help) {
                line += c == '\n' ? new_line : std::string(1, c);
            }
            std::printf("%s (default:%s)\n", line.c_str(), o.default_value.c_str());
        }
    }

    /// Returns false after printing the help, or what is wrong, on stdout.
    bool parse(int argc, const char* const argv[], int start_index = 1) {
        try {
            return parse_or_throw(argc, argv, start_index);
        } catch (const std::invalid_argument& error) {
            std::printf("%s\n", error.what());
            return false;
        }
    }

    /// Returns false after printing the help. A bad argument throws std::invalid_argument, with one
    /// line that quotes it.
    bool parse_or_throw(int argc, const char* const argv[], int start_index = 1) {
        for (int i = start_index; i < argc; ++i) {
            std::string argument = argv[i];
            if (!is_flag(argument)) {
                reject(argument, "expected -name=value");
            }
            const std::size_t name_start = argument[1] == '-' ? 2 : 1;
            const std::size_t equals = argument.find('=');
            const std::string name = argument.substr(name_start, equals - name_start);
            std::string value;
            if (equals != std::string::npos) {
                value = argument.substr(equals + 1);
            } else if (i + 1 < argc && !is_flag(argv[i + 1])) {
                value = argv[++i];
                argument += " " + value;
            }

            // A program may have an option named h; it then asks for help only without a value.
            const std::size_t position = position_of(name);
            const bool known = position != options_.size();
            if ((name == "?" || name == "h" || name == "help") && equals == std::string::npos &&
                (!known || value.empty())) {
                print();
                return false;
            }
            if (!known) {
                reject(argument, "unknown flag; --help lists the flags");
            }
            if (value.empty()) {
                reject(argument, "the flag needs a value");
            }
            options_[position].value = value;
            options_[position].given = true;
        }
        return true;
    }

    /// Whether the command line set the option.
    bool was_given(const std::string& name) const { return find(name).given; }

    // These read like C: decimal, trailing text ignored, 0 for what is not a number.
    std::string get_str(const std::string& name) const { return find(name).value; }
    int get_int(const std::string& name) const { return to_int(find(name).value); }
    std::uint32_t get_uint32(const std::string& name) const {
        return static_cast<std::uint32_t>(get_uint64(name));
    }
    std::uint64_t get_uint64(const std::string& name) const {
        return std::strtoull(find(name).value.c_str(), nullptr, 10);
    }
    float get_float(const std::string& name) const {
        return std::strtof(find(name).value.c_str(), nullptr);
    }
    double get_double(const std::string& name) const {
        return std::strtod(find(name).value.c_str(), nullptr);
    }
    bool get_bool(const std::string& name) const {
        const std::string& value = find(name).value;
        return value == "t" || value == "true" || to_int(value) != 0;
    }

    std::vector<std::string> get_string_vec(const std::string& name,
                                            const std::string& delimiter = ",") const {
        const std::string& value = find(name).value;
        std::vector<std::string> items;
        for (std::size_t start = 0; !value.empty();) {
            const std::size_t end =
                delimiter.empty() ? std::string::npos : value.find(delimiter, start);
            items.push_back(value.substr(start, end - start));
            if (end == std::string::npos) {
                break;
            }
            start = end + delimiter.size();
        }
        return items;
    }
    std::vector<int> get_int_vec(const std::string& name,
                                 const std::string& delimiter = ",") const {
        std::vector<int> numbers;
        for (const std::string& item : get_string_vec(name, delimiter)) {
            numbers.push_back(to_int(item));
        }
        return numbers;
    }

    /// The value as a decimal integer from lo to hi inclusive. Anything else throws
    /// std::invalid_argument, with one line that quotes the flag and the value.
    std::int64_t get_checked_int(const std::string& name, std::int64_t lo, std::int64_t hi) const {
        const std::string& value = find(name).value;
        const std::size_t digits_start = value.starts_with('-') || value.starts_with('+') ? 1 : 0;
        if (value.size() == digits_start ||
            value.find_first_not_of("0123456789", digits_start) != std::string::npos) {
            reject("-" + name + "=" + value, "expected an integer");
        }
        errno = 0;
        const std::int64_t number = std::strtoll(value.c_str(), nullptr, 10);
        if (errno == ERANGE || number < lo || number > hi) {
            reject("-" + name + "=" + value,
                   "expected an integer from " + std::to_string(lo) + " to " + std::to_string(hi));
        }
        return number;
    }

    /// The value, if it is one of `choices`. Otherwise throws as get_checked_int does.
    std::string get_choice(const std::string& name,
                           std::initializer_list<std::string_view> choices) const {
        const std::string& value = find(name).value;
        std::string listed;
        for (const std::string_view choice : choices) {
            if (choice == value) {
                return value;
            }
            listed.append(listed.empty() ? "" : ", ").append(choice);
        }
        reject("-" + name + "=" + value, "expected one of " + listed);
    }

  private:
    struct option {
        std::string name;
        std::string value;
        std::string default_value;
        std::string help;
        bool given = false;
    };

    /// A dash starts a flag unless it starts a negative number.
    static bool is_flag(const std::string& text) {
        return text.size() > 1 && text[0] == '-' && text[1] != '.' &&
               (text[1] < '0' || text[1] > '9');
    }

    /// Stops at the ends of int's range, so that a huge size does not wrap into a plausible one.
    static int to_int(const std::string& text) {
        const long long number = std::strtoll(text.c_str(), nullptr, 10);
        return static_cast<int>(number > INT32_MAX   ? INT32_MAX
                                : number < INT32_MIN ? INT32_MIN
                                                     : number);
    }

    [[noreturn]] static void reject(std::string argument, const std::string& reason) {
        for (char& c : argument) {
            c = static_cast<unsigned char>(c) < ' ' ? '?' : c; // Keeps the message on one line.
        }
        throw std::invalid_argument("'" + argument + "': " + reason);
    }

    /// The number of options if there is none of this name.
    std::size_t position_of(const std::string& name) const {
        std::size_t position = 0;
        while (position < options_.size() && options_[position].name != name) {
            ++position;
        }
        return position;
    }

    const option& find(const std::string& name) const {
        const std::size_t position = position_of(name);
        if (position == options_.size()) {
            throw std::out_of_range("option -" + name + " was never inserted");
        }
        return options_[position];
    }

    std::vector<option> options_;
};

} // namespace ck_tile
