// The measures of a plan, and the report's three forms.
#include "tools/report/report.h"

#include <gtest/gtest.h>

#include <set>

#include "core/util/integer_math.h"
#include "test/support/has_text.h"
#include "tools/report/markup.h"
#include "tools/report/solved.h"

namespace snugfit {
namespace {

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

// Byte by byte and moment by moment, on plans that overlap freely.
TEST(Overlaps, CoverExactlyWhatIsHeldTwice) {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    Problem problem;
    std::vector<Bytes> offsets;
    for (std::size_t buffer = 0; buffer < 8; ++buffer) {
      problem.lower.push_back(random.below(8));
      problem.upper.push_back(problem.lower.back() + 1 + random.below(5));
      problem.size.push_back(1 + random.below(6));
      offsets.push_back(random.below(14));
    }
    const Layout layout = layouts_of(problem, offsets)[0];
    const std::vector<Overlap> overlaps = overlaps_of(problem, 0, layout, 1000);
    for (int cell = 0; cell < 13 * 20; ++cell) {
      const auto covers = [time = cell / 20, byte = cell % 20](const auto& box) {
        return box.lower <= time && time < box.upper && box.low <= byte && byte < box.high;
      };
      std::set<std::size_t> holders;
      std::set<std::size_t> named;
      for (const Holding& holding : layout.holdings) {
        if (covers(holding)) holders.insert(holding.buffer);
      }
      for (const Overlap& overlap : overlaps) {
        if (covers(overlap)) named.insert({overlap.earlier, overlap.later});
      }
      if (holders.size() == 1) holders.clear();
      ASSERT_TRUE(std::ranges::includes(holders, named) && holders.size() == named.size()) << round;
    }
  }
}

TEST(Report, SaysWhatLetsBuffersShare) {
  Problem problem;
  for (Time pair = 0; pair < 5; ++pair) {
    problem.lower.insert(problem.lower.end(), 2, pair);
    problem.upper.insert(problem.upper.end(), 2, pair + 1);
  }
  problem.size.assign(10, 8);
  problem.aliases = {{1, 0}};
  problem.may_share = {{2, 3}};
  problem.branches = {{{4}, {5}}};
  problem.exclusions = {{7, 6}};
  std::vector<Bytes> offsets(10);
  EXPECT_TRUE(has(Report(problem, offsets).json(), R"({"alias":2,"may_share":2,"branch":2,"exclusion":2,"none":2})"));
  offsets[3] = offsets[9] = 8;
  const Report report(problem, offsets);
  EXPECT_TRUE(report.valid);
  EXPECT_TRUE(has(report.json(), R"("shared":{"alias":2,"branch":2,"exclusion":2})"));
  EXPECT_TRUE(has(report.svg(), "shared bytes"));
}

// The two sides of a fork, and their join.
Problem forked() {
  Problem problem;
  problem.size = {8, 32, 16, 32};
  problem.graph = {{{.name = "net.left/Conv", .reads = {0}, .writes = {1}},
                    {.name = "net.right/Conv#2", .reads = {0}, .writes = {2}},
                    {.name = "head/Add", .reads = {1, 2}, .writes = {3}, .in_place = {{3, 1}}}},
                   {3}};
  return problem;
}

TEST(Report, FollowsThePlansOrderOfOperators) {
  const Problem problem = forked();
  const std::vector<Bytes> offsets{48, 0, 32, 0};
  const std::vector<std::size_t> order{1, 0, 2};
  const Report report(problem, offsets, {.order = order});
  EXPECT_TRUE(report.valid);
  const std::string json = report.json();
  EXPECT_TRUE(has(json, R"("at_peak":{"time":1,"operator":"net.left/Conv","live":56,)"));
  EXPECT_TRUE(
      has(json, R"("module":[{"name":"net.left","bytes":32}, {"name":"net.right","bytes":16}, {"name":"inputs")"));
  EXPECT_TRUE(has(json, R"("kind":[{"name":"Conv","bytes":48}, )"));
  EXPECT_TRUE(has(json, R"("shared":{"in_place":2})"));
  EXPECT_TRUE(has(report.html(), R"("operators":["net.right/Conv#2","net.left/Conv","head/Add"])"));

  const std::vector<std::size_t> backwards{2, 1, 0};
  const Report misordered(problem, offsets, {.order = backwards});
  EXPECT_TRUE(misordered.placed && !misordered.valid);
  EXPECT_TRUE(has(misordered.svg(), "The plan is invalid"));
}

TEST(Report, DrawsOneRunOfStreamsAndJudgesAll) {
  Problem problem;
  problem.size = {8, 8};
  problem.clocks = {2, {0, 0, 0, 1}, {1, 0, 0, 2}};
  EXPECT_FALSE(Report(problem, std::vector<Bytes>{0, 0}).valid);
  const Report report(problem, std::vector<Bytes>{0, 8});
  EXPECT_EQ(report.lower_bounds[0], 16);
  EXPECT_TRUE(has(report.svg(), "one possible run"));
  EXPECT_FALSE(has(report.svg(), "waste"));
}

TEST(Report, CountsSpillsAtTheirCost) {
  Problem problem = plain({{0, 1, 8}, {0, 1, 4}, {0, 1, 2}});
  problem.pools = {{"a"}, {"b"}, {"c"}};
  problem.allowed_pools = {{0, 1, 2}, {0, 2}, {2, 0}};
  problem.spill_cost = {100, -1, 7};
  const std::vector<PoolIndex> pools{2, 2, 2};
  const Report report(problem, std::vector<Bytes>{0, 8, 12}, {.pools = pools});
  EXPECT_TRUE(has(report.json(), R"("spilled":{"buffers":2,"bytes":12,"cost":204})"));
}

TEST(Report, ShowsWhyAProblemDoesNotFit) {
  const Problem problem = plain({{0, 2, 8}, {1, 3, 6}});
  Options options;
  options.capacity = 10;
  const Result result = solve(problem, options);
  const Report report = report_of(problem, result, explain(problem, options, result, OverCapacityPlan::kYes), 10);
  EXPECT_TRUE(has(report.svg(), "peak 14 B · lower bound 14 B · capacity 10 B · over by 4 B"));
  EXPECT_TRUE(has(report.json(), R"("text":"spill: '1' (6))"));
}

TEST(Report, ReadsModulesAndKindsFromNames) {
  for (const auto& [name, module, kind] : std::initializer_list<std::array<std::string_view, 3>>{
           {"encoder.layer.0.attention/MatMul#12", "encoder.layer.0.attention", "MatMul"},
           {"/features/norm2/Relu6_3_output_0", "features/norm2", "Relu6"},
           {"model/conv/CONV_2D;model/bias", "model/conv", "CONV_2D"},
           {"layer1.0.conv1.weight", "layer1.0.conv1", "weight"},
           {"fusion.17.2", "", "fusion"},
           {"conv12", "", "conv"},
           {"17", "", ""},
           {"/", "", ""}}) {
    EXPECT_EQ(parts_of(name).module, module) << name;
    EXPECT_EQ(parts_of(name).kind, kind) << name;
  }
}

TEST(Report, GroupsByLifetimeWhereNamesSayNothing) {
  Problem problem = plain({{0, 200, 8}, {0, 1, 8}, {5, 10, 8}});
  for (const char* name : {"t0", "t1", "t2"}) problem.names.push_back(name);
  const std::vector<Grouping> groupings = groupings_of(problem, problem, {});
  ASSERT_EQ(groupings.size(), 1);
  EXPECT_EQ(groupings[0].group_of, (std::vector<std::uint8_t>{0, 3, 2}));
}

TEST(Report, NamesStayText) {
  const std::string name = "</script><b a='\"'>&\x01\xff";
  Problem problem = plain({{0, 1, 8}});
  problem.names.push_back(name);
  problem.pools = {{name}};
  problem.lower.clear();
  problem.upper.clear();
  problem.graph.operators = {{.name = name, .writes = {0}}};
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
                  R"("peak":null,"load":16,"waste":null,"at_peak":{"time":1,"live":16,"buffers":["0", "1"],)"));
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
