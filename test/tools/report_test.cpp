// The measures of a plan, and the report's three forms.
#include "tools/report/report.h"

#include <gtest/gtest.h>

#include "core/util/integer_math.h"
#include "tools/report/markup.h"

namespace snugfit {
namespace {

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

Problem plain(std::initializer_list<std::array<std::int64_t, 3>> rows) {
  Problem problem;
  for (const auto& [lower, upper, size] : rows) {
    problem.lower.push_back(lower);
    problem.upper.push_back(upper);
    problem.size.push_back(size);
  }
  return problem;
}

TEST(Fragmentation, WorkedExample) {
  Problem problem = plain({{0, 4, 10}, {0, 1, 20}, {1, 4, 8}, {2, 4, 4}});
  problem.alignment = {16, 1, 1, 1};
  const Fragmentation measured = fragmentation_of(layouts_of(problem, std::vector<Bytes>{0, 10, 20, 60}, {}, 70)[0]);
  // At time 2: 10 live and 6 of padding, 4 free, 8 live, 32 free, 4 live, 6 free.
  EXPECT_EQ(measured.at_peak.usage, (Usage{2, 22, 6, 42, 32, 64}));
  EXPECT_DOUBLE_EQ(measured.at_peak.usage.external(), 10.0 / 42);
  EXPECT_DOUBLE_EQ(measured.at_peak.usage.internal(), 6.0 / 28);
  EXPECT_EQ(measured.at_peak.holdings, (std::vector<std::size_t>{0, 2, 3}));
  ASSERT_EQ(measured.at_peak.histogram.size(), 2);
  EXPECT_EQ(measured.at_peak.histogram[0].from, 4);
  EXPECT_EQ(measured.at_peak.histogram[0].count, 2);
  EXPECT_EQ(measured.at_peak.histogram[0].bytes, 10);
  EXPECT_EQ(measured.load, 30);
  EXPECT_DOUBLE_EQ(measured.mean_utilisation, (30 + 18 + 22 + 22) / 4.0 / 70);
}

// The sweep and the snapshot share no logic. The plans overlap freely, as aliases do.
TEST(Fragmentation, TimelineAgreesWithSnapshots) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    Problem problem;
    std::vector<Bytes> offsets;
    const std::size_t most = round % 25 == 0 ? 400 : 25;  // the larger take the sweep several runs
    for (std::size_t buffer = 0, count = 1 + random.below(most); buffer < count; ++buffer) {
      problem.lower.push_back(random.below(most / 2));
      problem.upper.push_back(problem.lower.back() + 3 + random.below(5));
      problem.size.push_back(2 + random.below(12));
      problem.alignment.push_back(round % 2 == 0 ? 1 : 1 + random.below(8));
      offsets.push_back(random.below(60));
      if (random.below(4) > 0) continue;
      problem.gaps.push_back({buffer, problem.lower.back() + 1, problem.lower.back() + 2, 1, 1 + random.below(2)});
    }
    if (round % 3 == 0) problem.pools = {{.reserved = {{90, 95}}}};
    const Layout layout = layouts_of(problem, offsets, {}, random.below(120))[0];
    const std::vector<Usage> timeline = fragmentation_of(layout).timeline;
    ASSERT_GE(timeline.size(), 2);
    for (const Usage& usage : timeline) ASSERT_EQ(usage, snapshot_of(layout, usage.time).usage) << round;
  }
}

TEST(Fragmentation, ThinningKeepsTheFullestMoment) {
  std::vector<Usage> timeline(1000);
  timeline[777].live = 5;
  const std::vector<Usage> kept = thin_out(timeline, 7);
  EXPECT_EQ(kept.size(), 7);
  EXPECT_EQ(std::ranges::count(kept, 5, &Usage::live), 1);
}

TEST(Report, NamesStayText) {
  const std::string name = "</script><b a='\"'>&\x01\xff";
  Problem problem = plain({{0, 1, 8}});
  problem.names.push_back(name);
  problem.pools = {{name}};
  const Report report(problem, std::vector<Bytes>{0}, {.title = name, .findings = {{name, {0}}}});
  for (const std::string& text : {report.html(), report.svg()}) {
    EXPECT_FALSE(has(text, "<b a"));
    EXPECT_FALSE(has(text, "\x01"));
    EXPECT_FALSE(has(text, "\xff"));
  }
  EXPECT_TRUE(has(report.html(), R"(["\u003c/script>\u003cb a='\"'>&\u0001)"));
  EXPECT_EQ(xml_text(name + "é\uFFFF"), "&#60;/script&#62;&#60;b a=&#39;&#34;&#39;&#62;&#38;\uFFFD\uFFFDé\uFFFD");
}

TEST(Report, MarksWhatIsNoPlan) {
  const Problem problem = plain({{0, 2, 8}, {1, 3, 8}});
  EXPECT_TRUE(Report(problem, std::vector<Bytes>{0, 8}).valid);
  const Report overlapping(problem, std::vector<Bytes>{0, 4});
  EXPECT_TRUE(overlapping.placed && !overlapping.valid);
  EXPECT_TRUE(has(overlapping.svg(), "The plan is invalid"));
  EXPECT_TRUE(has(Report(problem, std::vector<Bytes>{0, 8}, {.capacity = 12}).svg(), "is not a plan"));
  EXPECT_FALSE(Report(problem, std::vector<Bytes>{0, -8}).placed);

  const Report unplaced(problem, {}, {.capacity = 12});
  EXPECT_TRUE(has(unplaced.json(),
                  R"("peak":null,"load":16,"waste":null,"at_peak":{"time":1,"live":16,"buffers":["0", "1"]})"));
  EXPECT_FALSE(has(unplaced.svg(), "<title>"));
}

TEST(Report, TakesEmptyProblemsAndExtremeValues) {
  const Problem empty;
  EXPECT_TRUE(has(Report(empty, {}).svg(), "load 0 B"));
  constexpr auto kLast = std::numeric_limits<Time>::max();
  const Problem vast = plain({{-kLast - 1, kLast, kMaxTotalBytes / 2}, {0, 1, 1}, {1, 2, 1}, {3, 3, 1}});
  const Report report(vast, std::vector<Bytes>{1, 0, 0, 0}, {.capacity = kLast});
  EXPECT_TRUE(report.valid);
  EXPECT_TRUE(has(report.svg(), "peak 1 EiB"));
  EXPECT_TRUE(has(report.html(), R"("9223372036854775807")"));
}

TEST(Report, PictureOfManyBuffersStaysSmall) {
  Problem problem;
  for (Time time = 0; time < 30'000; ++time) {
    problem.lower.push_back(time);
    problem.upper.push_back(time + 1);
    problem.size.push_back(1 + time / 100);
  }
  const std::string picture = Report(problem, std::vector<Bytes>(problem.buffers())).svg();
  EXPECT_LT(picture.size(), 1'000'000);
  EXPECT_TRUE(has(picture, "26000 smaller buffers"));
}

}  // namespace
}  // namespace snugfit
