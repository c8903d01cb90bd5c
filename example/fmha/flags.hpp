// The flags that describe an attention problem.
#pragma once

#include "common/driver.hpp"
#include "fmha/problem.hpp"

#include <charconv>

namespace fmha {

inline void add_flags(ArgParser& flags) {
    flags.insert("b", "2", "sequences")
        .insert("h", is_emulated() ? "2" : "8", "heads of Q")
        .insert("h_k", "-1", "heads of K and V, a divisor of -h; -1 is -h")
        .insert("s", is_emulated() ? "200" : "3328", "queries of each sequence")
        .insert("s_k", "-1", "keys of each sequence; -1 is -s")
        .insert("d", "128", "head size of Q and K, a multiple of 8 up to 256")
        .insert("d_v", "-1", "the same for V and O; -1 is -d")
        .insert("mode", "0", "1 packs sequences of seeded lengths up to -s and -s_k")
        .insert("mask", "0",
                "0 none; t or b causal, from the top left or the bottom right;\n"
                "t:left,right or b:left,right a window, where -1 is unbounded")
        .insert("scale_s", "0", "factor of the scores; 0 is 1 / sqrt(-d)")
        .insert("logits_soft_cap", "0", "the softcap; 0 is none")
        .insert("bias", "n", "n none, e a value for each score, a ALiBi")
        .insert("sinks", "0", "1 gives each head a sink")
        .insert("p_drop", "0", "rate of dropout, below 1");
    example::add_common_flags(flags, "fp16 or bf16", "5", "20");
}

/// Throws, with the flag as it was typed, unless the condition holds.
inline void require(const ArgParser& flags, const std::string& name, bool holds,
                    const std::string& rule) {
    if (!holds) {
        throw std::invalid_argument("'-" + name + "=" + flags.get_str(name) + "': " + rule);
    }
}

inline bool is_on(const ArgParser& flags, const char* name) {
    return flags.get_checked_int(name, 0, 1) == 1;
}

inline attention_mask mask_flag(const ArgParser& flags) {
    const std::string text = flags.get_str("mask");
    if (text == "0") {
        return {};
    }
    attention_mask mask = attention_mask::causal(text[0] == 't' ? mask_alignment::top_left
                                                                : mask_alignment::bottom_right);
    const char *at = &text[1], *const end = text.data() + text.size();
    const auto read = [&](char before, long_index_t& distance) {
        if (*at != before) {
            return false;
        }
        const auto [next, error] = std::from_chars(at + 1, end, distance);
        at = next;
        return error == std::errc{} && distance >= -1;
    };
    require(flags, "mask",
            (text[0] == 't' || text[0] == 'b') &&
                (at == end || (read(':', mask.left) && read(',', mask.right) && at == end)),
            "expected 0, t, b, or a window such as b:100,0, whose sides are at least -1");
    return mask;
}

inline Options options_of(const ArgParser& flags, const example::settings& run) {
    const auto size = [&](const char* name, index_t most, index_t otherwise = 0) {
        return otherwise > 0 && flags.get_str(name) == "-1"
                   ? otherwise
                   : static_cast<index_t>(flags.get_checked_int(name, 1, most));
    };
    constexpr index_t longest = 1 << 29;
    Options o;
    o.batch = size("b", longest);
    o.heads = size("h", longest);
    o.kv_heads = size("h_k", longest, o.heads);
    o.queries = size("s", longest);
    o.keys = size("s_k", longest, o.queries);
    o.head_size = size("d", 256);
    o.v_head_size = size("d_v", 256, o.head_size);
    o.mask = mask_flag(flags);
    o.is_packed = is_on(flags, "mode");
    const std::string bias = flags.get_choice("bias", {"n", "e", "a"});
    o.has_bias = bias == "e";
    o.has_alibi = bias == "a";
    o.has_sinks = is_on(flags, "sinks");
    o.softcap = flags.get_float("logits_soft_cap");
    o.dropout = flags.get_float("p_drop");
    if (const float scale = flags.get_float("scale_s"); scale != 0) {
        require(flags, "scale_s", std::isfinite(scale), "expected a finite number");
        o.scale = scale;
    }
    o.seed = static_cast<std::uint32_t>(run.seed);

    require(flags, "h_k", o.heads % o.kv_heads == 0,
            "expected a divisor of -h=" + flags.get_str("h"));
    require(flags, "d", o.head_size % 8 == 0, "expected a multiple of 8");
    require(flags, "d_v", o.v_head_size % 8 == 0, "expected a multiple of 8");
    require(flags, "logits_soft_cap", o.softcap >= 0 && std::isfinite(o.softcap),
            "expected a finite number that is not negative");
    require(flags, "p_drop", o.dropout >= 0 && o.dropout < 1, "expected at least 0 and below 1");
    require(flags, "b", !o.is_packed || 1.0 * o.batch * max(o.queries, o.keys) <= longest,
            "with -mode=1, the limit is 2^29 rows in all");
    const char* const aligned = "expected 0, since attention's tensors must be aligned";
    require(flags, "offset_in", run.offset_in == 0, aligned);
    require(flags, "offset_out", run.offset_out == 0, aligned);
    return o;
}

} // namespace fmha
