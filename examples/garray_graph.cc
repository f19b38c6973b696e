// The command garray-graph, which tools/install installs. docs/graph-command.md is its manual.

#include "examples/graph_driver/analysis.h"

int main(int argc, char** argv) {
  return garray::examples::RunDriver(argc, argv, garray::examples::Endings::kSayTheForm);
}
