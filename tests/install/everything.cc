// Uses each part of an installed garray that hello.cc does not, so that all of it must link.
#include <cstdint>
#include <fstream>
#include <iostream>

#include "garray/garray.h"
#include "garray/graph/components.h"
#include "garray/graph/files/read_graph.h"
#include "garray/io/checkpoint.h"
#include "garray/linear/sparse_multiply.h"

absl::Status Main(garray::Team& team) {
  if (team.rank() == 0) std::ofstream("edges.txt") << "5 6\n6 7\n8 9\n";
  GARRAY_RETURN_IF_ERROR(team.Sync());
  GARRAY_ASSIGN_OR_RETURN(const garray::Graph graph, garray::ReadGraph(team, "edges.txt"));
  GARRAY_ASSIGN_OR_RETURN(const auto labels, garray::ConnectedComponents(graph));
  GARRAY_RETURN_IF_ERROR(garray::SaveCheckpoint(team, "labels.h5", {{"labels", labels}}));
  GARRAY_ASSIGN_OR_RETURN(const auto reader, garray::CheckpointReader::Open(team, "labels.h5"));
  GARRAY_ASSIGN_OR_RETURN(const auto loaded, reader.LoadArray<int64_t>("labels"));
  if (loaded.Get(2) != 5 || loaded.Get(4) != 8) return absl::DataLossError("a label is wrong");
  GARRAY_ASSIGN_OR_RETURN(const auto arcs, garray::SparseMatrix<int64_t>::FromGraph(graph));
  GARRAY_ASSIGN_OR_RETURN(auto sums, garray::Array<int64_t>::CreateLike(labels));
  GARRAY_RETURN_IF_ERROR(garray::Multiply(arcs, labels, sums));
  if (sums.Get(3) != 8) return absl::DataLossError("a product is wrong");
  std::cout << "verified\n";
  return absl::OkStatus();
}

int main(int argc, char** argv) { return garray::Run(argc, argv, Main); }
