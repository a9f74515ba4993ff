#include "io/text/numbers.h"

#include <gtest/gtest.h>

#include <limits>

namespace snugfit {
namespace {

TEST(ParseInteger, ReadsExactSpellings) {
  for (const char* text : {"1024", "+1024", " 1024 ", "01024", "1024.0", "1024,00", "1024.000", "0x400", "1.024E+03",
                           "1.024000000000000000e+03"}) {
    EXPECT_EQ(parse_integer(text), 1024) << text;
  }
  EXPECT_EQ(parse_integer("-1.0"), -1);
  EXPECT_EQ(parse_integer("0.000"), 0);
  EXPECT_EQ(parse_integer("-9223372036854775808"), std::numeric_limits<std::int64_t>::min());
}

TEST(ParseInteger, RefusesWhatIsLossyOrAmbiguous) {
  for (const char* text : {"",
                           "-",
                           "+-1",
                           "abc",
                           "NaN",
                           "0x",
                           "0x1.0",
                           "1.5",
                           "1.",
                           "12 34",
                           "4k",
                           "1.000",
                           "1,024",
                           "1,048,576",
                           "1.07E+09",
                           "1e3",
                           "1.25e1",
                           "1e-1",
                           "1e",
                           "1e99999999999999999999",
                           "9007199254740993.0",
                           "9223372036854775808"}) {
    EXPECT_THROW(static_cast<void>(parse_integer(text)), BadValue) << text;
  }
}

TEST(ParseBytes, ReadsSuffixes) {
  EXPECT_EQ(parse_bytes("0"), 0);
  EXPECT_EQ(parse_bytes("0x100000"), 1 << 20);
  EXPECT_EQ(parse_bytes("12B"), 12);
  EXPECT_EQ(parse_bytes("4k"), 4096);
  EXPECT_EQ(parse_bytes("4kB"), 4000);
  EXPECT_EQ(parse_bytes("1MiB"), 1 << 20);
  EXPECT_EQ(parse_bytes("1 mb"), 1'000'000);
  EXPECT_EQ(parse_bytes("1.5GiB"), Bytes{3} << 29);
  EXPECT_EQ(parse_bytes("4.35MB"), 4'350'000);
  EXPECT_EQ(parse_bytes(".0009765625KiB"), 1);
}

TEST(ParseBytes, OnlyACapacityDropsAFractionOfAByte) {
  for (const char* text : {"0.3KiB", "1.5B", "1.0001kB", "1.00000000000000000000001GiB"}) {
    EXPECT_THROW(static_cast<void>(parse_bytes(text)), BadValue) << text;
  }
  EXPECT_EQ(parse_capacity("0.3KiB"), 307);
  EXPECT_EQ(parse_capacity("8191.99999999999999999999999PiB"), std::numeric_limits<Bytes>::max());
}

TEST(ParseBytes, RefusesTheRest) {
  for (const char* text : {"", ".", "-1", "MiB", "1.5", "1x", "1MiBs", "1,024", "1,5MiB", "8192PiB", "1e6"}) {
    EXPECT_THROW(static_cast<void>(parse_bytes(text)), BadValue) << text;
  }
}

TEST(ParseDuration, ReadsUnitsAndSums) {
  EXPECT_DOUBLE_EQ(parse_duration("10s").count(), 10);
  EXPECT_DOUBLE_EQ(parse_duration("2.5").count(), 2.5);
  EXPECT_DOUBLE_EQ(parse_duration("0").count(), 0);
  EXPECT_DOUBLE_EQ(parse_duration("500ms").count(), 0.5);
  EXPECT_DOUBLE_EQ(parse_duration("1h30m").count(), 5400);
  EXPECT_DOUBLE_EQ(parse_duration("1 min 5 s").count(), 65);
  EXPECT_EQ(parse_duration("inf"), kLongestDuration);
  EXPECT_EQ(parse_duration("99999999999999h"), kLongestDuration);
}

TEST(ParseDuration, RefusesTheRest) {
  for (const char* text : {"", "s", "-1s", "1h30", "1.2.3s", "nan", "10 parsecs", "1s!"}) {
    EXPECT_THROW(static_cast<void>(parse_duration(text)), BadValue) << text;
  }
}

}  // namespace
}  // namespace snugfit
