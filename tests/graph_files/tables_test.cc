// What an edge list says of its own columns, the options that pick them, and the warnings.

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/graph_files/check.h"

namespace garray::test {
namespace {

TEST(TableTest, BelievesColumnNamesInAnyOrderAndCase) {
  for (const char* text : {
           "id,Source,Target,Weight\n0,5,6,0.5\n1,7,8,2\n",
           "WEIGHT;TARGET;SOURCE\n0,5;6;5\n2;8;7\n",
           "weight src_id dest_id\n0.5 5 6\n2 7 8\n",
           "To Node\tFrom Node\tLink Weight\n6\t5\t0.5\n8\t7\t2\n",
           "# To From Weight\n6 5 0.5\n8 7 2\n",
           "# Columns: weight, target, source\n0.5 6 5\n2 8 7\n",
           "#,source,target,weight\n0,5,6,0.5\n1,7,8,2\n",
           ",source,target,weight\n0,5,6,0.5\n1,7,8,2\n",
           "\tsource\ttarget\tweight\n0\t5\t6\t0.5\n1\t7\t8\t2\n",
           "\"from\" \"to\" \"weight\"\n\"1\" 5 6 0.5\n\"2\" 7 8 2\n",
           "Roads, 2008\nname,to,from,km\n\"A \"\"1\"\", north\",6,5,0.5\nMain Street #2,8,7,2\n",
           "source,source_id,target,target_id,weight\nann,5,bob,6,0.5\n't Hooft,7,d'Arc,8,2\n",
           "source\ttarget\tlabel\tnote\tweight\n5\t6\t\t\t0.5\n7\t8\tan edge\t\t2\n",
           ":START_ID,:END_ID,:TYPE,weight:float\n5,6,ROAD,0.5\n7,8,ROAD,2\n",
           "source,target,year,length\n5,6,2008,0.5\n7,8,2009,2\n",
           "a,b,time,weight\n5,6,9,0.5\n7,8,9,2\n",
           "\uFEFF\"target\" | \"source\" | \"weight\"\n6 | 5 | 0.5\n8 | 7 | 2\n",
       }) {
    Check("g.csv", "", {{text, "5>6:0.5 7>8:2"}});
  }
  Check("g.csv", "",
        {
            {"Source,Target,Id\n5,6,9\n", "5>6"},
            {"source,target,year,note\n5,6,2008,new\n", "5>6"},
            {"source,target,relation\n5,6,friend\n", "5>6"},
            {"source,target,delay\n5,6,NA\n", ":2: a weight is not a number"},
            {"# from to timestamp\n5 6 1199145600\n", "5>6"},
            {"# To From\n5 6\n", "6>5"},
            {"weight,target,source\n1,2,3\n1,2\n", ":3: a vertex id is missing"},
            {"weight,target,source\n#N/A,2,1\n1,2,3\n", ":2: a weight is not a number"},
            {"source,target\n1,2\n#REF!,3\n", ":3: a vertex id is missing"},
            {"id,target,source\n1,,3\n", ":2: a vertex id is missing"},
            {"from,to,length\n5,6,NA\n", ":2: a weight is not a number"},
        });
}

TEST(TableTest, TakesNoProseForColumnNames) {
  for (const char* top : {"Links from A to B\n", "From A to B\n", "# Columns: source target\n",
                          "# source target and then the weight\n", "Votes in each year\n",
                          "Road network\n\nsource target weight\n", "# Undirected: no\n"}) {
    Check("g.txt", top,
          {{"5 6 0.5 9\n", "5>6:0.5", top[0] == 'R' ? ":3: the first edge has more" : ""}});
  }
}

TEST(TableTest, TakesNoConnectingWordForAColumn) {
  for (const char* top : {"# source -> target\n", "# source to target\n",
                          "# Date: 2008, From: the census, To: all\n"}) {
    Check("g.txt", top, {{"5 6 7\n", "5>6:7"}});
  }
  Check("g.txt", "# source node target node\n", {{"5 6 7 8\n", "5>6:7"}});
}

TEST(TableTest, ReadsGephisExport) {
  Check("gephi.csv", "Source,Target,Type,Id,Label,timeset,Weight\n",
        {
            {"1,2,Directed,0,,,4.0\n1,3,Directed,1,,,1.5\n3,2,Directed,2,,,1.0\n"
             "2,4,Directed,3,,,2.0\n4,5,Directed,4,,,0.5\n3,5,Directed,5,,,9.0\n",
             "1>2:4 1>3:1.5 2>4:2 3>2:1 3>5:9 4>5:0.5"},
            {"1,2,Undirected,0,,,4.0\n", "1-2:4"},
            {"1,2,Undirected,0,,,4\n2,3,Directed,1,,,1\n",
             ":3: this edge is directed, and the first is not"},
        });
  Check("gephi.csv", "", {{"Source,Target,Type\n1,2,Directed\n2,3,Undirected\n", "1>2 2>3"}},
        {.directed = false});
}

TEST(TableTest, OptionsPickColumns) {
  Check("g.csv", "",
        {{"n,cost,B,A\n0,0.5,6,5\n", "5>6:0.5"},
         {"# a b n cost\n5 6 0 0.5\n", "5>6:0.5"},
         {"source,target,weight,a,b,cost\nx,y,z,5,6,0.5\n", "5>6:0.5"},
         {"a,b,price\n5,6,0.5\n",
          ":2: --weight-column is \"Cost\", but the columns are named a, b, price"},
         {"5,6,0.5\n", ":1: --source-column is \"a\", but no header row names"}},
        {.source_column = "a", .target_column = "b", .weight_column = "Cost"});
  Check("g.csv", "",
        {{"x 6 5 9 0.5\ny 8 7 9\n", "5>6:0.5 7>8"},
         {",b,a,n,w\n0,6,5,9,0.5\n", "5>6:0.5"},
         {"2008-01-31 10:00,6,5,\"9,1\",0.5\n", "5>6:0.5"},
         {"1\t6\t5\t\t0.5\t9\n", "5>6:0.5"},
         {"1 6 5 9\n", ":1: --weight-column is \"5\", but no edge has a weight there"}},
        {.source_column = "3", .target_column = "2", .weight_column = "5"});
  Check("g.txt", "", {{"5 6 {'weight': 9, 'length': 0.5}\n", "5>6:0.5"}},
        {.weight_column = "length"});
}

TEST(TableTest, RefusesOptionsThatCannotHold) {
  Check("g.txt", "", {{"1 2 3\n", ":1: --source-column is \"0\", but columns count from 1"}},
        {.source_column = "0"});
  Check("g.txt", "", {{"1 2 3\n", ":1: column 2 would be two of"}}, {.source_column = "2"});
  Check("g.txt", "", {{"1 2 3\n", ": --weight-column picks weights"}},
        {.weighted = false, .weight_column = "3"});
  Check("g.txt", "", {{"1 2\n", ": --header-lines is negative"}}, {.header_lines = -1});
  Check("g.txt", "", {{"1 2\n", " has no edges after the lines"}}, {.header_lines = 1});
  Check("g.txt", "", {{"p sp 2 1\na 1 2 3\n", ": the file is not read as an edge list"}},
        {.weight_column = "3"});
}

TEST(WarningTest, SkippedLinesThatLookLikeEdges) {
  const char* const names = "TP53 MDM2\nBRCA1 TP53\nEGFR GRB2\n7157 4193\n672 7157\n";
  Check("g.txt", "",
        {{names, "672>7157 7157>4193", ":1: this line looks like an edge"},
         {"# Genes\nTP53 4193\n1 2\n", "1>2", ":2: this line looks like an edge"},
         {"from,to\nann,bob\n1,2\n", "1>2", ":2: this line looks like an edge"},
         {"user item\n1 2\n", "1>2"},
         {"Road network\nfrom to\n1 2\n", "1>2"},
         {"Roads;\nu;v\n1;2\n", "1>2"}});
  EXPECT_THAT(Read("g.txt", names), testing::HasSubstr("--header-lines=3"));
  Check("g.txt", "", {{names, "672>7157 7157>4193"}}, {.header_lines = 3});
  Check("g.txt", "", {{names, ":1: a vertex id is not a whole number"}}, {.header_lines = 0});
}

TEST(WarningTest, AFirstLineUnlikeTheRest) {
  const char* const counted = "5 6\n1 2 4.0\n1 3 1.5\n3 2 1.0\n2 4 2.0\n4 5 0.5\n3 5 9.0\n";
  const std::string edges = "1>2:4 1>3:1.5 2>4:2 3>2:1 3>5:9 4>5:0.5";
  Check("g.txt", "",
        {{counted, edges + " 5>6",
          ":1: this line is read as an edge, but has 2 fields where all the others have 3; skip it "
          "with --header-lines=1, or keep it with --header-lines=0: \"5 6\""},
         {"#\n3 4\n1 2\n2 3\n3 1\n1 3\n", "1>2 1>3 2>3 3>1 3>4",
          ":2: this line is read as an edge, but may count"},
         {"3 3 3\n1 2 5\n2 3 5\n3 1 5\n", "1>2:5 2>3:5 3>1:5 3>3:3",
          ":1: this line is read as an edge, but may count"},
         {"3 4\n1 2\n2 3\n3 1\n1 9\n", "1>2 1>9 2>3 3>1 3>4"},
         {"2\n1 2\n",
          ":1: a vertex id is missing; if this line is no edge, skip it with --header-lines=1"}});
  Check("g.txt", "", {{counted, edges}}, {.header_lines = 1});
  Check("g.txt", "", {{counted, edges + " 5>6"}}, {.header_lines = 0});
}

TEST(WarningTest, RowsOfDifferingLength) {
  const char* const lists = "1 2 3 4\n2 5\n3 5 6\n4 6\n5 1\n6 1\n";
  const char* const all = "1>2 1>3 1>4 2>5 3>5 3>6 4>6 5>1 6>1";
  const char* const firsts = "1>2 2>5 3>5 4>6 5>1 6>1";
  Check("ragged.adjlist", "", {{lists, all}, {"# Made by NetworkX\n7\n8 7\n", "7 8>7"}});
  Check("g.txt", "", {{lists, all}}, {.format = GraphFormat::kAdjacencyList});
  Check("g.txt", "",
        {{lists, firsts, ":2: rows differ in length, and this is the first of 5 without"}},
        {.weighted = false});
  Check("g.txt", "", {{lists, firsts}},
        {.weighted = false, .source_column = "1", .target_column = "2"});
  Check("g.txt", "",
        {{"1 2 5\n2 3 5\n3 4", "1>2:5 2>3:5 3>4", ":3: rows differ in length"},
         {"1,2,5,New York\n2,3,5,\"a, b\"\n3,4,,\n", "1>2:5 2>3:5 3>4"},
         {"1 2 {'a': 1, 'b': {}}\n2 3 {} # none\n", "1>2 2>3"},
         {"1,2,\n2,3\n", "1>2 2>3"}});
}

TEST(WarningTest, ColumnsThatTheHeaderRowLeavesOpen) {
  Check("g.csv", "",
        {{"from,to,length,toll\n5,6,0.5,9\n", "5>6:0.5",
          ":1: no column is named weight, so the weights are taken from \"length\" and not from"},
         {"from,to,time\n5,6,9\n", "5>6:9",
          ":1: no column is named weight, so the weights are taken from \"time\"; pick"},
         {"cost,from,to\n9,5,6\n", "5>6", ":1: no column is named weight"},
         {"weight,a,b\n9,5,6\n", "5>6:9", ":1: this row does not name both a source and a target"},
         {"target,user\n5,6\n", "5>6", ":1: this row does not name both a source and a target"},
         {"from to\n1 5 6\n", "1>5:6",
          ":1: the first edge has more fields than this row has names"}});
  Check("g.csv", "", {{"from,to,length,toll\n5,6,0.5,9\n", "5>6:9"}}, {.weight_column = "toll"});
}

}  // namespace
}  // namespace garray::test
