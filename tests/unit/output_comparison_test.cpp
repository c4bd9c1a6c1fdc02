#include "cli/output_comparison.hpp"

#include "support.hpp"

namespace toporank {
namespace {

bool agrees(const std::vector<std::string_view>& plain, const std::string& scrambled,
            bool ordered = false) {
  return compare_outputs(plain, scrambled, {1e-10, ordered, {"date"}}).differences.empty();
}

TEST(OutputComparison, IgnoresTheOrderOfLinesExceptInASteadyFile) {
  const std::string plain = "rank 0: 5\nrank 1: 7\n";
  EXPECT_TRUE(agrees({plain, plain}, "rank 1: 7\nrank 0: 5\n"));
  EXPECT_FALSE(agrees({plain, plain}, "rank 1: 7\nrank 0: 5\n", true));
  EXPECT_FALSE(agrees({plain, plain}, "rank 0: 7\nrank 1: 5\n"));
}

TEST(OutputComparison, IgnoresATimingButNotTheResultBesideIt) {
  const std::vector<std::string_view> plain{"sum 12 in  0.5 s\ndate a", "sum 12 in 10.7 s\ndate b"};
  EXPECT_TRUE(agrees(plain, "sum 12 in 3e-2 s\ndate c"));
  EXPECT_FALSE(agrees(plain, "sum 13 in 0.5 s"));
}

TEST(OutputComparison, AllowsRoundingInRealsOnly) {
  EXPECT_TRUE(agrees({"0.30000000000000004", "0.30000000000000004"}, "0.3"));
  EXPECT_FALSE(agrees({"100000000000000001", "100000000000000001"}, "100000000000000002"));
  EXPECT_FALSE(agrees({"0.3", "0.3"}, "nan"));
  EXPECT_FALSE(agrees({"sum 71e3762d", "sum 71e3762d"}, "sum 52e9981d"));
}

TEST(OutputComparison, TakesWhatIsAllRoundingAsZero) {
  const std::string plain = "result 42.5, net flux 1.110e-16";
  for (const char* flux : {"-3.331e-16", "0", "5.6e-17", "8.8817841970012523e-16"})
    EXPECT_TRUE(agrees({plain, plain}, std::string("result 42.5, net flux ") + flux)) << flux;
  EXPECT_FALSE(agrees({plain, plain}, "result 42.5, net flux 1.1e-6"));
  EXPECT_FALSE(agrees({"energy 4.48e-18 J", "energy 4.48e-18 J"}, "energy 5.60e-18 J"));
}

TEST(OutputComparison, FindsAResultOnALineThatChanges) {
  const std::vector<std::string_view> plain{"run xqa gave 12.5", "run bzk gave 12.5"};
  EXPECT_THAT(compare_outputs(plain, "run mmw gave 13.5", {1e-10, false, {}}).lost_words,
              ElementsAre("12.5"));
  EXPECT_TRUE(compare_outputs(plain, "run mmw gave 12.500000000001", {1e-10, false, {}})
                  .lost_words.empty());
}

TEST(OutputComparison, FindsNoResultInALongColumnOfTimings) {
  const auto log = [](std::uint64_t seed) {
    std::string text;
    int step = 0;
    for (const int time : Random(seed).permutation(2000)) {
      if (++step <= 1000) text += fmt::format("step {} took 0.{:04}\n", step, time);
    }
    return text;
  };
  const std::string first = log(1);
  const std::string second = log(2);
  const OutputVerdict verdict = compare_outputs({first, second}, log(3), {});
  EXPECT_TRUE(verdict.differences.empty() && verdict.lost_words.empty());
}

TEST(OutputComparison, NoticesMissingAndNewLines) {
  EXPECT_FALSE(agrees({"ok\nok\n", "ok\nok\n"}, "ok\n"));
  EXPECT_FALSE(agrees({"ok\n", "ok\n"}, "ok\nwrong\n"));
}

TEST(OutputComparison, CountsNothingAsComparedIfAllOfItVaries) {
  EXPECT_EQ(compare_outputs({"took 1.5", "took 2.5"}, "took 9", {}).lines_compared, 0);
}

}  // namespace
}  // namespace toporank
