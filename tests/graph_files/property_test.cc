// Random graphs, written in every format and in random styles, read back unchanged. Once damaged,
// they give one outcome in any number of parts.

#include <algorithm>
#include <initializer_list>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tests/graph_files/support.h"

namespace garray::test {
namespace {

using Row = std::vector<std::string>;

class Sample {
 public:
  explicit Sample(int seed)
      : random_(seed),
        format_(static_cast<GraphFormat>(seed % 4)),
        vertices_(1 + Below(30)),
        weighted_(format_ == GraphFormat::kDimacs || Below(2) == 0),
        undirected_(format_ == GraphFormat::kMetis ||
                    (format_ != GraphFormat::kDimacs && Below(2) == 0)),
        separator_(Pick({" ", "\t", "   ", ",", ";", ", ", " ; ", "|"})),
        quote_(Pick({"", "", "\""})),
        ending_(Pick({"\n", "\r\n", "\r"})),
        text_(Pick({"", "\uFEFF"})) {
    for (int left = 1 + Below(60); left > 0; --left) {
      std::pair ends(1 + Below(vertices_), 1 + Below(vertices_));
      if (undirected_ && ends.first > ends.second) std::swap(ends.first, ends.second);
      edges_[ends] = absl::StrCat((Below(400) - 40) / 4.0);
    }
    WriteHeader();
    format_ == GraphFormat::kMetis ? WriteVertices() : WriteEdges();
    if (Below(2) == 0) text_.resize(text_.size() - ending_.size());
  }

  GraphFormat format() const { return format_; }
  int Below(int limit) { return static_cast<int>(random_() % limit); }
  std::string Bytes() { return Below(4) == 0 ? Gzip(text_) : text_; }

  // In the notation of ReadInParts.
  std::string Expected() const {
    std::string text = format_ == GraphFormat::kEdgeList ? "" : absl::StrCat("[", vertices_, "]");
    for (const auto& [ends, weight] : edges_) {
      absl::StrAppend(&text, text.empty() ? "" : " ", ends.first, undirected_ ? "-" : ">",
                      ends.second, weighted_ ? ":" + weight : "");
    }
    return text;
  }

  void Damage() {
    const size_t at = Below(static_cast<int>(text_.size()) + 1);
    const std::string filler = Pick({"", "\n", "\r", " ", "\t", ",", "\"", "#", "-", ".", "e", "0",
                                     "x", "\xFF", "99999999999999999999"});
    text_.replace(at, Below(8) == 0 ? std::string::npos : Below(3), filler);
  }

 private:
  std::string Pick(std::initializer_list<const char*> choices) {
    return choices.begin()[Below(static_cast<int>(choices.size()))];
  }

  void Write(const Row& row) {
    if (Below(8) == 0) absl::StrAppend(&text_, Pick({"# 1 2", "%"}), ending_);
    if (Below(8) == 0 && format_ != GraphFormat::kMetis) text_ += Pick({"", " "}) + ending_;
    text_ += Pick({"", "", " "});
    for (size_t i = 0; i < row.size(); ++i) {
      absl::StrAppend(&text_, i > 0 ? separator_ : "", quote_, row[i], quote_);
    }
    text_ += Pick({"", "", " "}) + ending_;
  }

  std::string Weight(std::string weight) {
    if (separator_ == ";" && Below(2) == 0) std::ranges::replace(weight, '.', ',');
    return weight;
  }

  void WriteHeader() {
    const std::string vertices = absl::StrCat(vertices_);
    const std::string edges = absl::StrCat(edges_.size());
    if (Below(3) == 0) text_ += "The graph of 2008" + ending_;
    switch (format_) {
      case GraphFormat::kEdgeList:
        if (undirected_) absl::StrAppend(&text_, "% sym", ending_, "% ", edges, " 9 9", ending_);
        if (Below(2) == 0) Write({"source", "target", "weight"});
        return;
      case GraphFormat::kMatrixMarket:
        absl::StrAppend(&text_, "%%MatrixMarket matrix coordinate ", weighted_ ? "real" : "pattern",
                        undirected_ ? " symmetric" : " general", ending_);
        return Write({vertices, vertices, edges});
      case GraphFormat::kMetis:
        return Write({vertices, edges, weighted_ ? "1" : "0"});
      default:
        return Write({"p", "sp", vertices, edges});
    }
  }

  void WriteEdges() {
    for (const auto& [ends, weight] : edges_) {
      Row row = {absl::StrCat(ends.first), absl::StrCat(ends.second)};
      if (format_ == GraphFormat::kDimacs) row.insert(row.begin(), "a");
      if (weighted_) row.push_back(Weight(weight));
      if (weighted_ && Below(4) == 0) row.push_back(Pick({"note", "17"}));
      Write(row);
    }
  }

  void WriteVertices() {
    for (int vertex = 1; vertex <= vertices_; ++vertex) {
      Row row;
      for (const auto& [ends, weight] : edges_) {
        if (ends.first != vertex && ends.second != vertex) continue;
        row.push_back(absl::StrCat(ends.first + ends.second - vertex));
        if (weighted_) row.push_back(Weight(weight));
      }
      Write(row);
    }
  }

  std::mt19937 random_;
  const GraphFormat format_;
  const int vertices_;
  const bool weighted_;
  const bool undirected_;
  const std::string separator_;
  const std::string quote_;
  const std::string ending_;
  std::string text_;
  std::map<std::pair<int, int>, std::string> edges_;
};

TEST(PropertyTest, StylesAndPartsDoNotMatter) {
  const std::string path = testing::TempDir() + "sample";
  for (int seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    Sample sample(seed);
    const ReadGraphOptions options = {.format = sample.format()};
    WriteFile(path, sample.Bytes());
    const std::string outcome = ReadInParts(path, 1 + sample.Below(9), options);
    ASSERT_EQ(outcome.substr(0, outcome.find('\n')), sample.Expected());  // Without warnings.
    for (int round = 0; round < 3; ++round) {
      sample.Damage();
      WriteFile(path, sample.Bytes());
      ASSERT_EQ(ReadInParts(path, 2 + sample.Below(9), options), ReadInParts(path, 1, options));
    }
  }
}

}  // namespace
}  // namespace garray::test
