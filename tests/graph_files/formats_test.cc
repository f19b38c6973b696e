#include <sys/stat.h>

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/graph_files/check.h"
#include "tests/graph_files/support.h"

namespace garray::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string Utf16(std::string_view ascii, bool big_endian) {
  std::string wide = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

std::string LongEdgeList() {
  std::string text;
  for (int i = 0; i < 20'000; ++i) absl::StrAppend(&text, i, " ", i * 7919, i % 3 ? "\n" : "\r\n");
  return text;
}

TEST(EdgeListTest, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {
           "1 20\n300 0\n",
           "1\t20\n300\t0",
           "\uFEFF1;20\n\uFEFF300;0\n",
           "\uFEFF# comment\n1|20\n300|0\n",
           "  1 ,  20  \n\n \t\n,,\n300 ,0\n\n",
           "\"1\",\"20\"\n'300',' 0 '\n",
           "% asym\n1 20 # first\n# 7 7\n300 0%second\n",
           "sep=;\nLinks from 2008 to 2009;;\n;;\nfrom;to;weight\n1;20;;\n300;0;\"\";x\n",
           "1.0,20.0\n+300,-0\n",
           "1.000000000000000000e+00 2.000000000000000000e+01\n3e+02 0.000\n",
           "1 20 {}\n300 0 {'colour': 'red'}\n",
           "1\t\t20\n\t300\t0\t\n",
       }) {
    Check("g.txt", "", {{text, "1>20 300>0"}});
  }
}

TEST(EdgeListTest, ReadsWeights) {
  for (const char* text : {
           "Votes of 2008\n\nsource,target,weight,note\n1,2,.5,\"a, b\"\n3,4,-1.2E1,c\n5,6,,d\n",
           "1;2;0,5\n3;4;-12,000\n5;6;\n",
           "1\t2\t0,5\t7\n3\t4\t-12\t7\n5\t6\t\t7\n",
           "1,2,\"0,5\"\n3,4,\"-12\"\n5,6, # none\n",
           "1 2 {'weight': 0.5}\n3 4 {'n': 1, 'weight': -12, 'm': 2}\n5 6 {}\n",
           "1 2 {\"weight\": 0.5}\n3 4 {'weight':-12}\n5 6 {\"n\": 1}\n",
           "Source ID,Target ID,Link Weight\n1,2,0.5\n3,4,-12\n5,6,\n",
           "1 2 {'Weight': np.float32(0.5)}\n3 4 {'weight': np.int64(-12), 'n': 1}\n5 6 {}\n",
           "1,2,5.0D-01\n3,4,-12\n5,6,\n",
       }) {
    Check("g.csv", "", {{text, "1>2:0.5 3>4:-12 5>6"}});
  }
  Check("g.csv", "",
        {{"1 2 0.5\n3 4 -12\n5 6\n", "1>2:0.5 3>4:-12 5>6", ":3: rows differ"},
         {"\"from\" \"to\" \"weight\"\n\"1\" \"2\" 0.5\n\"3\" \"4\" -12\n\"5\" \"6\"\n",
          "1>2:0.5 3>4:-12 5>6", ":4: rows differ"},
         {"1 2 +0.5 1199145600\n3 4 -12 # second\n5 6 # third\n", "1>2:0.5 3>4:-12 5>6",
          ":2: rows differ"},
         {"1 2 {'weight': np.float64(4.0)}\n1 3 {'weight': np.float64(1.5)}\n"
          "3 2 {'weight': np.float64(1.0)}\n2 4 {'weight': np.float64(2.0)}\n"
          "4 5 {'weight': np.float64(0.5)}\n3 5 {'weight': np.float64(9.0)}\n",
          "1>2:4 1>3:1.5 2>4:2 3>2:1 3>5:9 4>5:0.5"},
         {"1 2 {'weight': Fraction(1, 2)}\n", ":1: a weight is not a number"}});
  Check("g.csv", "", {{"1,2,friend\n3,4,nan\n", "1>2 3>4"}}, {.weighted = false});
  Check("g.csv", "", {{"1,2,0\n3,4,-1\n", ":2: a weight is negative"}},
        {.refuse_negative_weights = true});
}

TEST(EdgeListTest, NamesTheFirstBadLineAndItsCause) {
  Check("g.txt", "# title\n1\t2\t3\n\n",
        {
            {"7\nbad\n", ":4: a vertex id is missing: \"7\""},
            {"7,,8", ":4: a vertex id is missing"},
            {",7,8", ":4: a vertex id is missing"},
            {"7\t\t8", ":4: a vertex id is missing"},
            {"\t7\t8", ":4: a vertex id is missing"},
            {"7 -8", ":4: a vertex id is negative"},
            {"7 8.5", ":4: a vertex id is not a whole number"},
            {"7 0x8", ":4: a vertex id is not a whole number"},
            {"\"7 8", ":4: a vertex id is not a whole number"},
            {"from to", ":4: a vertex id is not a whole number"},
            {"7 8.000", ":4: a vertex id may hold a digit group"},
            {"7 1.23457E+11", ":4: a vertex id may have been rounded"},
            {"7 1e17", ":4: a vertex id may have been rounded"},
            {"7 9223372036854775808", ":4: a vertex id does not fit in 63 bits"},
            {"7 1,412", ":4: separators are mixed"},
            {"7,5;8", ":4: separators are mixed"},
            {"7,8,1 412", ":4: separators are mixed"},
            {"7 8 1,412", ":4: a weight's comma may mark decimals or thousands"},
            {"7 8 heavy", ":4: a weight is not a number"},
            {"7,8,2008-01-31", ":4: a weight is not a number"},
            {"7,8,50%", ":4: a weight is not a number"},
            {"7,8,#N/A", ":4: a weight is not a number"},
            {"7 8 {'weight': 'x'}", ":4: a weight is not a number"},
            {"7 8 {'weight': 1", ":4: the edge's attributes have no closing brace"},
            {"7 8 NaN", ":4: a weight is not finite"},
            {"7 8 -inf", ":4: a weight is not finite"},
            {"7 8 1e999", ":4: a weight is beyond the range"},
        });
}

TEST(EdgeListTest, HeedsHeaders) {
  Check(
      "g.txt", "",
      {
          {"9223372036854775807 0", "9223372036854775807>0"},
          {"-1 2\n3 4\n", ":1: a vertex id is negative: \"-1 2\""},
          {"% sym unweighted\n% 2 3 3\n1 2\n3 3\n", "1-2 3-3"},
          {"% symbols\n% 9 9 9\n1 2\n", "1>2"},
          {"% asym\n% 2 3 3\n1 2\n", ":2: the header promises 2 edges, but the file has 1"},
          {"% asym\n% 1 3 3\n1 2\n2 3", ":2: the header promises 1 edges, but the file has 2"},
          {"# Nodes: 9 Edges: 1\n1 2\n2 1\n", "1>2 2>1"},
          {"# A\n# Nodes: 2 Edges: 2\n1 2\n", ":2: the header promises 2 edges"},
          {",a,b\n0,5,6\n", ":2: the header row leaves the first column unnamed"},
          {"\"\",\"a\",\"b\"\n\"1\",5,6\n", ":2: the header row leaves the first column unnamed"},
          {"\ta\tb\n0\t5\t6\n", ":2: the header row leaves the first column unnamed"},
          {"Unnamed: 0,a,b\n0,5,6\n", ":2: the header row leaves the first column unnamed"},
          {"\"a\" \"b\"\n\"1\" \"5\" \"6\"\n", "1>5:6"},
          {"Links from 2008 to 2009\n5,6\n", "5>6"},
          {"\"a\" \"b\"\n\"1\" 5 6\n", ":2: the header row leaves the first column unnamed"},
          {"# Undirected graph: toy.txt\n# Toy\n# Nodes: 4 Edges: 3\n# "
           "FromNodeId\tToNodeId\n1\t4\n2\t4\n2\t3\n",
           "1-4 2-3 2-4"},
          {"# Directed graph (each unordered pair of nodes is saved once): toy.txt\n1 2\n", "1>2"},
          {"% asym dynamic\n1 2 +1 100\n2 3 +1 101\n", "1>2:1 2>3:1"},
          {"", " is empty"},
          {"alice bob\n", " has no edges"},
      });
  const char* const dynamic = "% asym dynamic\n1 2 +1 100\n2 3 +1 101\n2 3 -1 102\n";
  for (const bool weighted : {true, false}) {
    Check("out.dynamic", "", {{dynamic, ":4: in a dynamic KONECT graph this line removes an edge"}},
          {.weighted = weighted});
  }
  Check("out.dynamic", "", {{dynamic, "1>2:1 2>3:-1 2>3:1"}}, {.format = GraphFormat::kEdgeList});
}

TEST(MatrixMarketTest, ReadsAndChecks) {
  Check("g.mtx", "%%MatrixMarket matrix ",
        {
            {"coordinate pattern general\n%\n\n4 4 2\n1 2\n\n3 1 9", "[4] 1>2 3>1"},
            {"Coordinate INTEGER Symmetric\n3 3 2\n2 1 7\n3 3 0\n", "[3] 2-1:7 3-3:0"},
            {"coordinate real skew-symmetric\n2 2 1\n2 1 -.5\n", "[2] 1>2:0.5 2>1:-0.5"},
            {"coordinate real general\n2 2 0\n", "[2]"},
            {"coordinate real general\n3 3 2\n1 2 1e-400\n2 3 1\n", "[3] 1>2:0 2>3:1"},
            {"coordinate pattern symmetric\n%5 5 3\n2 1\n3 2\n5 4\n", "[5] 2-1 3-2 5-4"},
            {"coordinate integer general\n% 3 3 2\n1 1 4\n2 1 5\n", "[3] 1>1:4 2>1:5"},
            {"coordinate integer general\n% 5 5 9\n3 3 1\n2 1 5\n", "[3] 2>1:5"},
            {"coordinate pattern general\n%5 5 3\n2 1\n", ":2: the header promises 3 entries"},
            {"coordinate complex general\n", ":1: complex values cannot be weights"},
            {"coordinate text general\n", ":1: the field is not"},
            {"coordinate real\n", ":1: the symmetry is not"},
            {"array real general\n", ":1: only a coordinate matrix"},
            {"coordinate real general\n", " has no Matrix Market line"},
        });
  Check(
      "g.mtx", "%%MatrixMarket matrix coordinate real general\n",
      {
          {"2 3 1\n", ":2: the matrix is not square"},
          {"2 2\n", ":2: the number of entries is missing"},
          {"2 2 2\n1 2 1\n", ":2: the header promises 2 entries, but the file has 1 (is it trunc"},
          {"2 2 1\n1 2 1\n2 1 1\n", ":2: the header promises 1 entries, but the file has 2"},
          {"2 2 1\n0 1 1\n", ":3: vertex 0 is outside the header's range of 1 to 2"},
          {"2 2 1\n1 3 1\n", ":3: vertex 3 is outside"},
          {"2 2 1\n1 2", ":3: a weight is missing"},
      });
  Check("g.mtx", "", {{"2 2 1\n1 2\n", ":1: no %%MatrixMarket banner"}});
  Check("g.mtx", "%MatrixMarket matrix coordinate ",
        {{"complex hermitian\n2 2 1\n2 1 3 4\n", "[2] 2-1"},
         {"real general\n2 2 1\n2 1", ":3: a weight is missing"}},
        {.weighted = false});
  Check("g.mtx", "%%MatrixMarket matrix coordinate real skew-symmetric\n",
        {{"2 2 1\n2 1 3\n", ":3: the skew-symmetric entry's mirror is negative"}},
        {.refuse_negative_weights = true});
}

TEST(MetisTest, ReadsAndChecks) {
  Check("g.graph", "% comment\n",
        {
            {"4 2\n3 \n\n% comment\n1 4\n3\n\n\n", "[4] 1-3 3-4"},
            {"3 1\n2\n1\n", "[3] 1-2"},
            {"3,2,\n2,3,\n1,,\n1,,\n", "[3] 1-2 1-3"},
            {"2 1 001\n2 7\n1 7", "[2] 1-2:7"},
            {"2 1 10\n9 2\n9 1\n", "[2] 1-2"},
            {"3 1 111 2\n5 8 9 2 7\n5 8 9 1 7\n5 8 9\n", "[3] 1-2:7"},
            {"2 2\n1 2\n1\n", "[2] 1-1 1-2"},
            {"2 1 2\n", ":2: the format code is not"},
            {"2 1 1 2\n", ":2: the header counts vertex weights"},
            {"4 1\n2\n1\n", ":2: the header promises 4 vertices, but the file has 2"},
            {"2 2\n2\n1\n", ":2: the header promises 2 edges"},
            {"3 1\n2\n3\n\n", ":2: the graph is not undirected"},
            {"2 1 1\n2 7\n1 8\n", ":2: the graph is not undirected"},
            {"2 1\n2\n\n1\n", ":5: the header promises 2 vertices, but this is a further one"},
            {"2 1\n1\n0\n", ":4: vertex 0 is outside"},
            {"2 1 1\n2 7\n1\n", ":4: a weight is missing"},
            {"2 1 10 2\n1\n", ":3: a vertex size or weight is missing"},
            {"", " has no METIS header"},
        });
  Check("g.graph", "", {{"2 1 1\n2 7\n1 8\n", "[2] 1-2"}}, {.weighted = false});
}

TEST(MetisTest, TheCode100MeansSizesAndNotAMultigraph) {
  Check("g.graph", "", {{"2 1 100\n5 2\n5 1\n", "[2] 1-2"}});
  for (const char* text : {"4 7 100\n1 2 3\n1 3\n1 2\n\n", "2 4 100\n2 2\n1 1\n"}) {
    EXPECT_THAT(Read("multigraph.graph", text), HasSubstr("DIMACS10 uses it for a multigraph"));
  }
}

TEST(AdjacencyListTest, AHubMayHaveAVeryLongLine) {
  EXPECT_EQ(Read("g.adjlist", "1 2" + std::string(2'000'000, ' ') + "3\n4\n"), "1>2 1>3 4");
}

TEST(MetisTest, AHubMayHaveAVeryLongLine) {
  constexpr int kVertices = 30'000;
  std::string text = absl::StrCat(kVertices, " ", kVertices - 1, "\n");
  for (int id = 2; id <= kVertices; ++id) absl::StrAppend(&text, id, std::string(40, ' '));
  for (int id = 2; id <= kVertices; ++id) text += "\n1";
  const std::string edges = Read("g.graph", text);
  EXPECT_THAT(edges, StartsWith("[30000] 1-2 1-3 "));
  EXPECT_TRUE(Read("g.graph.gz", Gzip(text)) == edges);
}

TEST(DimacsTest, ReadsAndChecks) {
  Check("g.gr", "c 1 comment\n",
        {
            {"p sp 3 2\nc\na 1 2 5\n\na\t2\t1\t0", "[3] 1>2:5 2>1:0"},
            {"p edge 3 2\n", ":2: the DIMACS problem is not \"sp\""},
            {"a 1 2 5\n", ":2: no DIMACS line"},
            {"p sp 3 2\na 1 2 5\n", ":2: the header promises 2 arcs, but the file has 1"},
            {"p sp 3 1\na 1 4 5\n", ":3: vertex 4 is outside"},
            {"p sp 3 1\na 1 2\n", ":3: a weight is missing"},
            {"p sp 3 1\np sp 3 1\n", ":3: the line is neither an arc"},
            {"", " has no DIMACS line"},
        });
}

TEST(FileTest, TheFormatComesFromOptionThenBannerThenName) {
  const char* const matrix = "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n";
  const char* const dimacs = "c road\np sp 2 1\na 1 2 3\n";
  Check("g.txt", "", {{matrix, "[2] 1>2"}, {dimacs, "[2] 1>2:3"}});
  Check("g.txt", "", {{matrix, ":1: this is a Matrix Market"}, {dimacs, ":2: this is a DIMACS"}},
        {.format = GraphFormat::kEdgeList});
  EXPECT_EQ(Read("g.txt", "2 1\n2\n1\n", {.format = GraphFormat::kMetis}), "[2] 1-2");
  EXPECT_EQ(Read("G.GRAPH.GZ", Gzip("2 1\n2\n1\n")), "[2] 1-2");
}

TEST(FileTest, DecodesGzipAndUtf16) {
  const std::string text = LongEdgeList();
  const std::string edges = Read("g.txt", text);
  EXPECT_THAT(edges, StartsWith("0>0 1>7919 "));
  for (const std::string& bytes :
       {Gzip(text), Gzip(text.substr(0, 100'001)) + Gzip("") + Gzip(text.substr(100'001)),
        Gzip(text) + '\0', Gzip(text) + std::string(200'000, '\0'), Utf16(text, false),
        Gzip(Utf16(text, true))}) {
    EXPECT_TRUE(Read("g.txt", bytes) == edges);
  }
  EXPECT_THAT(Read("g.txt", text + "end"), StartsWith(":20001: "));
  EXPECT_THAT(Read("g.txt", Gzip(text + "end\n" + text + "1")), StartsWith(":20001: "));
}

TEST(FileTest, RefusesDamagedData) {
  const std::string packed = Gzip(LongEdgeList());
  std::string flipped = packed;
  flipped[packed.size() / 2] ^= 1;
  for (const size_t size : {size_t{2}, packed.size() / 2, packed.size() - 1}) {
    EXPECT_THAT(Read("g.gz", packed.substr(0, size)), HasSubstr("gzip data is truncated"));
  }
  EXPECT_THAT(Read("g.gz", flipped), HasSubstr("gzip data is corrupt"));
  EXPECT_THAT(Read("g.gz", packed + "junk"), HasSubstr("gzip data is corrupt"));
  EXPECT_THAT(Read("g.gz", packed + '\0' + "junk"), HasSubstr("gzip data is corrupt"));
  EXPECT_EQ(Read("g.txt", Utf16("1 2\n3 4", false) + "5"),
            ":2: the UTF-16 text is truncated or corrupt");
}

TEST(FileTest, LimitsTheLengthOfALine) {
  const std::string longest = "3 4" + std::string((1 << 20) - 3, ' ');
  EXPECT_EQ(Read("g.txt", "1 2\r\n" + longest + "\r\n5 6"), "1>2 3>4 5>6");
  EXPECT_EQ(Read("g.txt", "1 2\n" + longest + " \n5 x"),
            ":2: the line is longer than the limit of 1048576 bytes");
  EXPECT_THAT(Read("g.txt", longest + longest), StartsWith(":1: the line is longer"));
}

TEST(FileTest, ALongRunOfTabsTakesLinearTime) {
  EXPECT_EQ(Read("g.txt", "1\t2\t3\n4" + std::string(1'000'000, '\t') + "5 6"), "1>2:3 4>5:6");
}

TEST(FileTest, RefusesOtherFormatsByName) {
  const char* const pajek = "*Vertices 5\n*Edges\n2 1\n2 3\n4 3\n";
  Check("g.net", "",
        {
            {pajek, " is in Pajek format, which garray does not read"},
            {"% Roads\n*Network roads\n*vertices 2\n1 \"a\"\n", " is in Pajek"},
            {"<?xml version=\"1.0\"?>\n<graphml>\n", " is in GraphML"},
            {"\uFEFF<?xml version=\"1.0\"?>\n<gexf>\n", " is in GEXF"},
            {"<!DOCTYPE html>\n<html>\n404 1\n", " is a web page"},
            {"Creator \"yFiles\"\ngraph\n[\n  node\n  [\n    id 1\n", " is in GML"},
            {"// Roads\ndigraph G {\n1 -> 2;\n}\n", " is in Graphviz's DOT"},
            {"strict graph\n{\n1 -- 2\n}\n", " is in Graphviz's DOT"},
            {"{\n  \"links\": [\n1, 2\n]}\n", " is in JSON"},
            {"[\n  [\n    1,\n", " is in JSON"},
            {"DL n=2\nformat = edgelist1\ndata:\n1 2\n", " is in UCINET's DL"},
            {"nodedef>name\n1\n", " is in GDF"},
            {"AdjacencyGraph\n2\n1\n", " is in Ligra's"},
            {"Graph of all the roads\n1 2 {}\n", "1>2"},
            {"[Edges]\n1 2\n", "1>2"},
        });
  Check("g.tgf", "", {{"1 10\n2 20\n#\n1 2\n", " is in Trivial Graph Format"}});
  Check("g.net", "", {{pajek, "2>1 2>3 4>3"}}, {.header_lines = 2});
  EXPECT_THAT(Read("g.net.gz", Gzip(pajek)), StartsWith(" is in Pajek"));
}

TEST(FileTest, RefusesWhatIsNotText) {
  EXPECT_THAT(Read("g.xls", "\xD0\xCF\x11\xE0"), StartsWith(" is an Excel spreadsheet"));
  EXPECT_THAT(Read("g.zst", "\x28\xB5\x2F\xFD"), StartsWith(" is compressed with zstd"));
  EXPECT_THAT(Read("g.parquet", "PAR1\x15"), StartsWith(" is a Parquet file"));
  EXPECT_THAT(Read("g.h5", "\x89HDF\r\n"), HasSubstr("load it as a checkpoint"));
  EXPECT_THAT(Read("g.npy", "\x93NUMPY"), StartsWith(" is a NumPy array"));
  EXPECT_THAT(Read("g.txt", Utf16("1 2", false).substr(2)), HasSubstr("without a byte-order mark"));
  EXPECT_THAT(Read("g.xlsx", "PK\3\4"), StartsWith(" is a zip archive or a spreadsheet"));
  EXPECT_THAT(Read("g.bz2", "BZh91AY&SY"), StartsWith(" is compressed with bzip2"));
  EXPECT_THAT(Read("g.xz", {"\3757zXZ\0", 6}), StartsWith(" is compressed with xz"));
  EXPECT_THAT(Read("g.tgz", Gzip(std::string(257, '\0') + "ustar" + '\0')), HasSubstr("a tar"));
  EXPECT_THAT(ReadInParts(testing::TempDir(), 2), HasSubstr("Is a directory"));
  EXPECT_THAT(ReadInParts("absent.txt", 2), HasSubstr("absent.txt: No such file"));
  const std::string pipe = testing::TempDir() + "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_THAT(ReadInParts(pipe, 2), HasSubstr("not a regular file"));
}

}  // namespace
}  // namespace garray::test
