// The names that the manual's fragments of code take for granted. No fragment runs.

#ifndef GARRAY_TESTS_DOCS_CONTEXT_H_
#define GARRAY_TESTS_DOCS_CONTEXT_H_

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/mpi_interop.h"

struct Offer {
  double price;
};

struct Context {
  void Compute(int64_t task);
  void ComputeInterior(garray::LocalView<double, 2> block);
  void ComputeRim(garray::LocalView<double, 2> block);
  void Consider(const Offer& offer);
  int OwnerOf(const std::string& word);
  int OwnerOf(int64_t vertex);
  int64_t& DepthOf(int64_t vertex);
  std::vector<int64_t> NeighborsOf(int64_t vertex);

  garray::Team team;
  MPI_Comm comm;
  MPI_Request request;
  garray::Array<int64_t> counts, balances, signals;
  garray::Array<double> data, scores;
  garray::Array<double, 2> a, b, grid;
  garray::Array<Offer> best;
  garray::HashMap<std::string, int64_t> table;
  garray::Graph graph;
  garray::Box<1> box;
  std::vector<int64_t> keys, indices, seeds;
  std::vector<int> neighbors;
  std::vector<double> values, gathered;
  std::vector<Offer> offers;
  std::vector<std::string> words;
  std::map<std::string, int> seen;
  Offer offer;
  std::string path;
  int64_t accounts, amount, i, iterations, n, round, step, tiles;
  int consumer, right;
  double sum, value;
  bool found_work;
};

#endif  // GARRAY_TESTS_DOCS_CONTEXT_H_
