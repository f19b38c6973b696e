// Files whose vertices are names.

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/graph_files/check.h"

namespace garray::test {
namespace {

TEST(NamesTest, TakesEverySeparatorAndQuoting) {
  for (const char* text : {
           "Ann Lee,bob,2\nbob,007,0.5\n",
           "Ann Lee\tbob\t2\nbob\t007\t0.5",
           "Ann Lee;bob;2\nbob;007;0,5\n",
           "Ann Lee | bob | 2\nbob | 007 | 0.5\n",
           "\"Ann Lee\" bob 2\n  bob   007 0.5 # A note\n",
           "\uFEFF\"Ann Lee\", \"bob\", \"2\"\n\n\"bob\",\"007\",\"0.5\"\n",
           "'Ann Lee' bob {'weight': 2}\nbob 007 {'weight': 0.5}\n",
           "# People\nsource,target,weight\nAnn Lee,bob,2\nbob,007,0.5\n",
           "weight\tto\tfrom\n2\tbob\tAnn Lee\n0.5\t007\tbob\n",
           ",source,target,weight\n0,Ann Lee,bob,2\n1,bob,007,0.5\n",
           "\"Ann Lee\" bob {'weight': 2, 'kind': 'a;b'}\nbob 007 {'weight': 0.5, 'x': 1}\n",
           "\"Ann Lee\" bob 2,0\nbob 007 0,5\n",
           "sep=;\nsource;target;weight\nAnn Lee;bob;2\nbob;007;0,5\n",
           "\"from\" \"to\" \"weight\"\n\"1\" \"Ann Lee\" \"bob\" 2\n\"2\" \"bob\" \"007\" 0.5\n",
           "#node1\tnode2\tnode1_id\tscore\nAnn Lee\tbob\tP1\t2\nbob\t007\tP2\t0.5\n",
           "protein1 protein2 combined_score\n\"Ann Lee\" bob 2\nbob 007 0.5\n",
           "# FromNode\tToNode\tWeight\nAnn Lee\tbob\t2\nbob\t007\t0.5\n",
       }) {
    Check("graph.txt", "", {{text, "[Ann Lee]>[bob]:2 [bob]>[007]:0.5"}}, {.names = true});
  }
}

TEST(NamesTest, KeepsANameAsItIs) {
  Check("graph.txt", "",
        {{"sp|P1|A sp|P2|B\n", "[sp|P1|A]>[sp|P2|B]"},
         {"gi|123 gi|456\n", "[gi|123]>[gi|456]"},
         {"Ann \"Lee, Bo\"\n", "[Ann]>[Lee, Bo]"},
         {"source target\na b,c\n", "[a]>[b,c]"},
         {"7 07\n7 7.0\n", "[7]>[07] [7]>[7.0]"},
         {"\"#a\" #b\n\"#a\" %c\n", "[#a]>[#b] [#a]>[%c]"},
         {"\"a,\"\"b\"\"\",\" c\"\n", "[a,\"b\"]>[ c]"},
         {"'t Hooft,d'Arc\n", "['t Hooft]>[d'Arc]"},
         {"Zoë,zoë\n", "[Zoë]>[zoë]"},
         {"\"'=1+1\",\"''-x\"\n", "[=1+1]>['-x]"},
         {"source target\nto from\n", "[to]>[from]"}},
        {.names = true});
  Check("graph.adjlist", "", {{"#nx.py\n# a note\na b #c\n\"d e\"\n", "[a]>[#c] [a]>[b] [d e]"}},
        {.names = true});
}

TEST(NamesTest, SaysWhatIsWrongOrInDoubt) {
  Check("graph.txt", "",
        {{"a,b\nc\n", ":2: a vertex's name is missing"},
         {"a,b\nc,,1\n", ":2: a vertex's name is missing"},
         {"a,b\n\"c,d\n", ":2: a name begins with a quote but does not end with it"},
         {"fan,idol,since\na,b,1\n", ":1: a weight is not a number"},
         {"source,target\n", " has no edges"},
         {"fan,idol\na,b\n", "[a]>[b] [fan]>[idol]",
          ":1: this line is read as an edge, but its names are on no other"},
         {"New York|Boston\n", "[New York]>[Boston]", ":1: the bar is taken for the separator"},
         {"SRC\tDST\nTP53\tSRC\n", "[TP53]>[SRC]", ":2: this edge has a name from the header row"},
         {"from,to\na,b\nfrom,to\n", "[a]>[b] [from]>[to]",
          ":3: this edge has a name from the header row"},
         {",gene1,gene2\n0,a,b\n", ":2: the header row leaves the first column unnamed"},
         {"protein1 protein2 fusion combined_score\na b 0 490\n", "[a]>[b]:0",
          ":1: no column is named weight"},
         {"a b\n#c a\n", "[a]>[b]", ":2: this line is skipped as a comment"},
         {"from,to\n#c,a\na,b\n", "[a]>[b]", ":2: this line is skipped as a comment"},
         {"#c a\na b\n", "[a]>[b]", ":1: this line is skipped as a comment"}},
        {.names = true});
  Check("graph.txt", "",
        {{"fan,idol\na,b\n", "[a]>[b]"},
         {"fan,idol\n#c,a\na,b\n", "[a]>[b]", ":2: this line is skipped as a comment"}},
        {.header_lines = 1, .names = true});
  Check("graph.txt", "",
        {{"Ann Lee Bo Ek\n", "[Ann]>[Lee]", ":1: the first two of these 4 fields"}},
        {.weighted = false, .names = true});
  Check("graph.gr", "", {{"p sp 1 0\n", ": the vertices of this format are numbers"}},
        {.names = true});
  EXPECT_THAT(Read("graph.txt", "a " + std::string(9000, 'b'), {.names = true}),
              testing::HasSubstr("longer than 8192"));
}

TEST(NamesTest, AreRefusedWithAdviceUnlessAskedFor) {
  for (const char* text :
       {"ann bob\nbob cy\n", "source,target\nann,bob\n", "1 2\n2 cy\n", "1a 2b\n"}) {
    EXPECT_THAT(Read("graph.txt", text), testing::HasSubstr("use --names")) << text;
  }
  EXPECT_THAT(Read("graph.adjlist", "ann bob\n"), testing::HasSubstr("use --names"));
}

}  // namespace
}  // namespace garray::test
