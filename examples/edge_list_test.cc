#include "examples/edge_list.h"

#include <cstdint>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace garray::examples {
namespace {

using ::testing::HasSubstr;

struct Outcome {
  std::vector<Edge> edges;
  std::string error;
};

Outcome ReadInParts(const std::string& path, int parts) {
  Outcome outcome;
  for (int part = 0; part < parts && outcome.error.empty(); ++part) {
    const absl::Status status =
        ReadEdgeList(path, part, parts, [&](Edge edge) { outcome.edges.push_back(edge); });
    outcome.error = std::string(status.message());
  }
  return outcome;
}

// Also checks that the outcome is the same in any number of parts. For a short text, 100 parts
// put a boundary at every byte.
Outcome Read(const std::string& text) {
  const std::string path = testing::TempDir() + "edges.txt";
  std::ofstream(path, std::ios::binary) << text;
  Outcome whole = ReadInParts(path, 1);
  for (const int parts : {2, 3, 5, 7, 100}) {
    const Outcome split = ReadInParts(path, parts);
    EXPECT_EQ(split.edges, whole.edges) << parts << " parts";
    EXPECT_EQ(split.error, whole.error) << parts << " parts";
  }
  return whole;
}

TEST(EdgeListTest, ReadsFilesAsPeopleSaveThem) {
  const std::string byte_order_mark = "\xEF\xBB\xBF";
  for (const std::string& text : std::vector<std::string>{
           "1 20\n300 0\n",
           "1 20\n300 0",
           "1\t20\r\n300\t0\r\n",
           "1,20\r300,0\r",
           byte_order_mark + "1;20\n300;0\n",
           byte_order_mark + "# comment\n1 20\n300 0\n",
           "  1 ,  20  \n\n \t\n,,\n300 ,0\n\n",
           "\"1\",\"20\"\n'300','0'\n",
           "% asym\n1 20 # first\n# 7 7\n300 0%second\n",
           "Votes of 2008\n\nfrom,to,weight\n1,20,0.5\n300,0,\"a, b\"\n",
           "1;20;0,5\n300;0;1,5\n",
           "1.0,20.0\n300.0,0.0\n",
       }) {
    SCOPED_TRACE(text);
    const Outcome outcome = Read(text);
    EXPECT_EQ(outcome.error, "");
    EXPECT_EQ(outcome.edges, (std::vector<Edge>{{1, 20}, {300, 0}}));
  }
}

TEST(EdgeListTest, SymmetricHeaderGivesBothDirections) {
  EXPECT_EQ(Read("% sym unweighted\n1 2\n3 3\n").edges,
            (std::vector<Edge>{{1, 2}, {2, 1}, {3, 3}}));
}

TEST(EdgeListTest, ReadsTheLargestId) {
  EXPECT_EQ(Read("9223372036854775807 0").edges, (std::vector<Edge>{{INT64_MAX, 0}}));
}

TEST(EdgeListTest, ReadsFilesAndLinesLongerThanItsBuffer) {
  std::mt19937 random(1);
  std::vector<Edge> edges;
  std::string text;
  for (int i = 0; i < 50'000; ++i) {
    edges.push_back({i, static_cast<int64_t>(random() >> (random() % 32))});
    absl::StrAppend(&text, i, " ", edges.back().target, " ",
                    std::string(i == 20'000 ? 200'000 : 0, 'x'), random() % 2 == 0 ? "\n" : "\r\n");
  }
  EXPECT_EQ(Read(text).edges, edges);
  EXPECT_THAT(Read(text + "end").error, HasSubstr("edges.txt:50001: "));
}

TEST(EdgeListTest, NamesTheFirstBadLineAndItsCause) {
  const struct {
    const char* line;
    const char* cause;
  } cases[] = {
      {"7", "a vertex id is missing"},
      {"7,,8", "a vertex id is missing"},
      {",7,8", "a vertex id is missing"},
      {"7 -8", "a vertex id is negative"},
      {"7 8.5", "a vertex id is not a whole number"},
      {"7 8.000", "a vertex id is not a whole number"},
      {"7 1e3", "a vertex id is not a whole number"},
      {"\"7 8", "a vertex id is not a whole number"},
      {"from to", "a vertex id is not a whole number"},
      {"7 9223372036854775808", "a vertex id does not fit in 63 bits"},
      {"7 1,412", "separators are mixed"},
      {"7,5;8", "separators are mixed"},
  };
  for (const auto& [line, cause] : cases) {
    for (const char* end : {"\n", "\r\n", "\r"}) {
      EXPECT_THAT(Read(absl::StrCat("# title", end, "1 2", end, end, line, end, "bad", end)).error,
                  HasSubstr(absl::StrCat("edges.txt:4: ", cause)))
          << line;
    }
  }
}

TEST(EdgeListTest, ABadFirstEdgeIsNotAHeader) {
  EXPECT_THAT(Read("-1 2\n3 4\n").error, HasSubstr(":1: a vertex id is negative: \"-1 2\""));
}

TEST(EdgeListTest, RefusesWhatIsNotAnEdgeList) {
  EXPECT_THAT(Read("").error, HasSubstr("edges.txt has no edges"));
  EXPECT_THAT(Read("alice bob\n").error, HasSubstr("edges.txt has no edges"));
  EXPECT_THAT(Read("\x1F\x8B\x08").error, HasSubstr("gunzip"));
  EXPECT_THAT(Read({'\xFF', '\xFE', '1', '\0'}).error, HasSubstr("UTF-16"));
  EXPECT_THAT(Read({'1', '\0', ' ', '\0', '2', '\0'}).error, HasSubstr("not UTF-8"));
  EXPECT_THAT(Read("%%MatrixMarket matrix\n2 2 1\n1 2\n").error, HasSubstr("Matrix Market"));
  EXPECT_THAT(ReadInParts(testing::TempDir(), 2).error, HasSubstr("Is a directory"));
  EXPECT_THAT(ReadInParts("absent.txt", 2).error, HasSubstr("absent.txt: No such file"));
  EXPECT_THAT(ReadInParts("/dev/null", 2).error, HasSubstr("not a regular file"));
}

}  // namespace
}  // namespace garray::examples
