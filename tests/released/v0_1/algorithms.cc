// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "garray/garray.h"
#include "tests/released/v0_1/require.h"

namespace released {
namespace {

using garray::Array;
using garray::Box;
using garray::Op;

void Elementwise(const garray::Team& team) {
  auto a = Ok(Array<int64_t>::Create(team, 4));
  auto b = Ok(Array<int64_t>::Create(team, 4));
  Ok(garray::Generate(a, [](int64_t i) { return i + 1; }));
  Ok(garray::Fill(b, 9));
  Ok(garray::Transform(b, [](int64_t x) { return x + 1; }));
  Ok(garray::Axpy(2, a, b));
  Ok(garray::Scale(b, 3));
  REQUIRE(Holds(All(b), {36, 42, 48, 54}));
  Ok(garray::Transform(a, b, [](int64_t x) { return -x; }));
  Ok(garray::Transform(a, b, b, std::multiplies<>()));
  REQUIRE(Holds(All(b), {-1, -4, -9, -16}));

  const garray::ArraySlice<const int64_t, 1> start = std::as_const(a).Slice({0, 2});
  using Slice = garray::ArraySlice<const int64_t, 1>;
  static_assert(std::is_same_v<Slice::value_type, int64_t> &&
                std::is_same_v<Slice::element_type, const int64_t> && Slice::kDimensions == 1);
  REQUIRE(start.box() == Box<1>(0, 2));
  Ok(garray::Copy(start, b.Slice({2, 4})));
  REQUIRE(Holds(All(b), {-1, -4, 1, 2}));
  REQUIRE(absl::IsInvalidArgument(garray::Copy(start, b)));
}

void ScansAndSorts(const garray::Team& team) {
  auto a = Ok(Array<int64_t>::Create(team, 4));
  auto b = Ok(Array<int64_t>::Create(team, 4));
  if (team.rank() == 0) Ok(a.Put(a.bounds(), Numbers{3, 1, 4, 2}));
  Ok(garray::InclusiveScan(a, b));
  REQUIRE(Holds(All(b), {3, 4, 8, 10}));
  Ok(garray::InclusiveScan(a, b, Op::kMax));
  REQUIRE(Holds(All(b), {3, 3, 4, 4}));
  Ok(garray::InclusiveScan(a, b, std::multiplies<>()));
  REQUIRE(Holds(All(b), {3, 3, 12, 24}));
  Ok(garray::ExclusiveScan(a, b, 2, std::multiplies<>()));
  REQUIRE(Holds(All(b), {2, 6, 6, 24}));
  Ok(garray::ExclusiveScan(a, b, Op::kProduct));
  REQUIRE(Holds(All(b), {1, 3, 3, 12}));
  Ok(garray::ExclusiveScan(a, b));
  REQUIRE(Holds(All(b), {0, 3, 4, 8}));

  Ok(garray::SortByKey(a, b));
  REQUIRE(Holds(All(a), {1, 2, 3, 4}) && Holds(All(b), {3, 8, 0, 4}));
  Ok(garray::SortByKey(a, b, std::less<>()));
  Ok(garray::Sort(b));
  Ok(garray::Sort(a, std::greater<>()));
  REQUIRE(Holds(All(a), {4, 3, 2, 1}) && Holds(All(b), {0, 3, 4, 8}));
}

void Reductions(const garray::Team& team) {
  auto x = Ok(Array<double>::Create(team, 3));
  if (team.rank() == 0) Ok(x.Put(x.bounds(), std::vector{3.0, -12.0, 4.0}));
  REQUIRE(Ok(garray::Sum(x)) == -5 && Ok(garray::ReproducibleSum(x)) == -5);
  REQUIRE(Ok(garray::Reduce(x, 2, std::multiplies<>())) == -288);
  REQUIRE(Ok(garray::TransformReduce(x, 10, std::plus<>(),
                                     [](double v) { return v > 0 ? 1 : 0; })) == 12);
  REQUIRE(Ok(garray::Dot(x, x)) == 169);
  REQUIRE(Ok(garray::Norm1(x)) == 19 && Ok(garray::Norm2(x)) == 13 && Ok(garray::NormInf(x)) == 12);
  const garray::Extremum<double, 1> least = Ok(garray::Min(x));
  const auto [value, index] = Ok(garray::Max(x));
  REQUIRE(least.value == -12 && least.index == 1 && value == 4 && index == 2);
}

void Copies(const garray::Team& team) {
  auto wide = Ok(Array<int64_t, 2>::Create(team, {2, 3}));
  auto tall = Ok(Array<int64_t, 2>::Create(team, {3, 2}));
  Ok(garray::Generate(wide, [](const garray::Index<2>& at) { return (10 * at[0]) + at[1]; }));
  Ok(garray::Transpose(wide, tall));
  REQUIRE(Holds(All(tall), {0, 10, 1, 11, 2, 12}));
  Ok(garray::Scale(tall, 2));
  Ok(garray::Permute(tall, wide, {1, 0}));
  REQUIRE(Holds(All(wide), {0, 2, 4, 20, 22, 24}));

  const garray::Team part = Ok(team.Split(team.rank() == 0 ? 0 : 1));
  if (team.rank() == 0) {
    auto own = Ok(Array<int64_t, 2>::Create(part, {2, 3}));
    Ok(garray::CopyToSubTeam(wide, own));
    Ok(garray::Scale(own, -1));
    Ok(garray::CopyFromSubTeam(own, wide));
  } else {
    Ok(garray::CopyToSubTeam(wide, nullptr));
    Ok(garray::CopyFromSubTeam(nullptr, wide));
  }
  REQUIRE(Holds(All(wide), {0, -2, -4, -20, -22, -24}));
}

}  // namespace

void UseAlgorithms(const garray::Team& team) {
  Elementwise(team);
  ScansAndSorts(team);
  Reductions(team);
  Copies(team);
}

}  // namespace released
