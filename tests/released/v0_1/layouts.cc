// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#include <array>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <vector>

#include "garray/garray.h"
#include "tests/released/v0_1/require.h"

namespace released {
namespace {

using garray::Box;
using garray::Distribution;
using garray::Index;

static_assert(garray::kMaxDimensions >= 7);
static_assert(std::is_same_v<Index<1>, int64_t> && std::is_same_v<Index<2>, garray::MultiIndex<2>>);
static_assert(std::tuple_size_v<Index<3>> == 3 &&
              std::is_same_v<std::tuple_element_t<0, Index<3>>, int64_t>);

void IndicesAndBoxes() {
  const auto [i, j] = Index<2>(std::array<int64_t, 2>{4, 6});
  REQUIRE(i == 4 && j == 6 && Index<2>() == Index<2>(0, 0));
  const Box<2> box({1, 0}, {3, 6}, {1, 4});
  REQUIRE(box.lo() == Index<2>(1, 0) && box.hi() == Index<2>(3, 6) && box.step() == Index<2>(1, 4));
  REQUIRE(box.lo(0) == 1 && box.hi(1) == 6 && box.step(1) == 4 && box.extent(1) == 2);
  REQUIRE(box.size() == 4 && !box.empty() && Box<2>().empty() && Box<1>(0, 10, 3).size() == 4);
  REQUIRE(box.Contains({2, 4}) && !box.Contains({2, 3}) && box != Box<2>({1, 0}, {3, 6}));
  Numbers visited;
  box.ForEach([&](const Index<2>& at) { visited.push_back((10 * at[0]) + at[1]); });
  REQUIRE(Holds(visited, {10, 14, 20, 24}));
  REQUIRE(Box<1>(10, 20).ToString() == "[10, 20)");
}

void Distributions() {
  const Distribution<1> cut =
      Ok(Distribution<1>::Irregular(Distribution<1>::Boundaries{0, 4, 4, 10}));
  REQUIRE(cut.shape() == 10 && cut.extent(0) == 10 && cut.size() == 10 && cut.ranks() == 3);
  REQUIRE(cut.bounds() == Box<1>(0, 10) && cut.grid() == 3 && cut.Owner(4) == 2);
  REQUIRE(cut.LocalShape(2) == 6 && cut.LocalSize(1) == 0 && cut.Owned(1).empty());
  const garray::Location location = cut.Locate(5);
  REQUIRE(location.rank == 2 && location.offset == 1 && location == garray::Location{2, 1});
  REQUIRE(cut.GlobalIndex({.rank = 2, .offset = 5}) == 9);
  const std::vector<garray::Piece<1>> pieces = Ok(cut.Pieces({3, 6}));
  REQUIRE(pieces.size() == 2);
  const garray::Piece<1>& piece = pieces[pieces[0].rank == 0 ? 0 : 1];
  const auto [rank, box, offset] = piece;
  REQUIRE(rank == 0 && box == Box<1>(3, 4) && offset == 3 && piece.box == box && piece.offset == 3);

  const Distribution<1> blocks = Ok(Distribution<1>::Block(10, 2));
  REQUIRE(blocks.Owned(1) == std::vector{Box<1>(5, 10)} && blocks.ToString() != cut.ToString());
  REQUIRE(Ok(Distribution<1>::BlockCyclic(10, 2, 2)).Owned(0).size() == 3);
  REQUIRE(Ok(Distribution<2>::BlockOnGrid({4, 4}, {2, 2})).Owner({2, 1}) == 2);
  REQUIRE(Ok(Distribution<2>::BlockCyclicOnGrid({4, 4}, {1, 1}, {2, 2})).Owner({2, 1}) == 1);
  REQUIRE(Ok(Distribution<2>::Irregular({{0, 1, 4}, {0, 5}})).LocalShape(1) == Index<2>(3, 5));
}

}  // namespace

void UseLayouts() {
  IndicesAndBoxes();
  Distributions();
}

}  // namespace released
