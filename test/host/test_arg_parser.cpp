#include "ck_tile/host/arg_parser.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace ck_tile::test {
namespace {

class ArgParserTest : public ::testing::Test {
  protected:
    ArgParserTest() { parser.insert("m", "8", "rows").insert("prec", "fp16", "element type"); }

    bool parse(std::vector<const char*> arguments) {
        arguments.insert(arguments.begin(), "program");
        ::testing::internal::CaptureStdout();
        const bool accepted = parser.parse(static_cast<int>(arguments.size()), arguments.data());
        printed = ::testing::internal::GetCapturedStdout();
        return accepted;
    }

    const ArgParser& with_m(const std::string& value) {
        EXPECT_TRUE(parse({("-m=" + value).c_str()})) << printed;
        return parser;
    }

    ArgParser parser;
    std::string printed;
};

TEST_F(ArgParserTest, KeepsDefaultsAndTheLastOccurrence) {
    ASSERT_TRUE(parse({"-m=1", "-m=a=b"}));
    EXPECT_EQ(printed, "");
    EXPECT_EQ(parser.get_str("m"), "a=b");
    EXPECT_EQ(parser.get_str("prec"), "fp16");
    EXPECT_TRUE(parser.was_given("m") && !parser.was_given("prec"));
    EXPECT_THROW(parser.get_int("n"), std::out_of_range);
}

TEST_F(ArgParserTest, AcceptsEverySpelling) {
    EXPECT_TRUE(parse({"-m", "1"}) && parser.get_int("m") == 1);
    EXPECT_TRUE(parse({"--m=2"}) && parser.get_int("m") == 2);
    EXPECT_TRUE(parse({"--m", "-3", "-prec", "bf16"}) && parser.get_int("m") == -3);
    const char* const arguments[] = {"program", "subcommand", "-m=4"};
    EXPECT_TRUE(parser.parse(3, arguments, 2) && parser.get_int("m") == 4);
}

TEST_F(ArgParserTest, RejectsAndQuotesBadArguments) {
    for (const std::string bad :
         {"m=1", "-m", "-m=", "-M=1", "-n=1", "-", "--", "-=1", "---m=1", ""}) {
        EXPECT_FALSE(parse({bad.c_str(), "-prec=fp8"})) << bad;
        EXPECT_TRUE(printed.starts_with("'" + bad + "': ")) << printed;
    }
    EXPECT_FALSE(parse({"-a\nb=1"}));
    EXPECT_EQ(printed.find('\n'), printed.size() - 1);
}

TEST_F(ArgParserTest, PrintsHelpWithTheDefaults) {
    for (const char* flag : {"-?", "-h", "--help"}) {
        EXPECT_FALSE(parse({"-m=1", flag}));
        EXPECT_EQ(printed, "args:\n"
                           "     -m  rows (default:8)\n"
                           "  -prec  element type (default:fp16)\n");
    }
}

TEST_F(ArgParserTest, AnOptionMayBeNamedH) {
    parser.insert("h", "1", "height");
    EXPECT_TRUE(parse({"-h", "5"}) && parser.get_int("h") == 5);
    EXPECT_TRUE(!parse({"-h"}) && printed.starts_with("args:"));
}

TEST_F(ArgParserTest, ARepeatedNameKeepsTheFirst) {
    ::testing::internal::CaptureStdout();
    parser.insert("m", "9", "again");
    EXPECT_EQ(::testing::internal::GetCapturedStdout(), "option -m is already defined\n");
    EXPECT_EQ(parser.get_int("m"), 8);
}

TEST_F(ArgParserTest, PlainGettersReadLikeC) {
    EXPECT_EQ(with_m("010x").get_int("m"), 10);
    EXPECT_EQ(with_m("abc").get_int("m"), 0);
    EXPECT_EQ(with_m("4294967297").get_int("m"), INT32_MAX);
    EXPECT_EQ(parser.get_uint64("m"), 4294967297u);
    EXPECT_EQ(with_m("4000000000").get_uint32("m"), 4000000000u);
    EXPECT_EQ(with_m("1e-5s").get_float("m"), 1e-5f);
    EXPECT_EQ(parser.get_double("m"), 1e-5);
    for (const char* yes : {"t", "true", "-2"}) {
        EXPECT_TRUE(with_m(yes).get_bool("m")) << yes;
    }
    for (const char* no : {"f", "false", "0"}) {
        EXPECT_FALSE(with_m(no).get_bool("m")) << no;
    }
    EXPECT_EQ(with_m("1,-2,3").get_int_vec("m"), (std::vector<int>{1, -2, 3}));
    EXPECT_EQ(with_m("a::::b").get_string_vec("m", "::"), (std::vector<std::string>{"a", "", "b"}));
}

TEST_F(ArgParserTest, CheckedGettersRefuseAnythingElse) {
    EXPECT_EQ(with_m("-1").get_checked_int("m", -1, 9), -1);
    EXPECT_EQ(with_m("+9").get_checked_int("m", -1, 9), 9);
    for (const char* bad : {"-2", "10", "abc", "1x", "1.5", "-", " 1"}) {
        EXPECT_THROW(with_m(bad).get_checked_int("m", -1, 9), std::invalid_argument) << bad;
    }
    EXPECT_THROW(with_m("9223372036854775808").get_checked_int("m", 0, INT64_MAX),
                 std::invalid_argument);
    EXPECT_EQ(parser.get_choice("prec", {"fp32", "fp16"}), "fp16");
    EXPECT_THROW(parser.get_choice("prec", {"fp32", "fp"}), std::invalid_argument);
}

} // namespace
} // namespace ck_tile::test
