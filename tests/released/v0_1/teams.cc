// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "garray/garray.h"
#include "tests/released/v0_1/require.h"

namespace released {
namespace {

using garray::Op;

absl::StatusOr<int> Twice(const absl::Status& first, const absl::StatusOr<int>& number) {
  GARRAY_RETURN_IF_ERROR(first);
  GARRAY_ASSIGN_OR_RETURN(const int declared, number);
  int assigned = 0;
  GARRAY_ASSIGN_OR_RETURN(assigned, number);
  return declared + assigned;
}

void Agreements(const garray::Team& team) {
  const absl::Status error = absl::NotFoundError("missing");
  REQUIRE(Ok(Twice(absl::OkStatus(), 2)) == 4 && Twice(error, 2).status() == error);
  REQUIRE(Twice(absl::OkStatus(), error).status() == error);
  const absl::Status own = team.rank() == team.size() - 1 ? error : absl::OkStatus();
  REQUIRE(absl::IsNotFound(team.Agree(own)));
  Ok(team.Agree("step", "1"));
  REQUIRE(absl::IsNotFound(team.Agree("step", "2", own)));
  Ok(team.CheckMemory("a little", 100));
  REQUIRE(absl::IsResourceExhausted(team.CheckMemory("too much", int64_t{1} << 60)));
}

void Collectives(const garray::Team& team) {
  const int64_t rank = team.rank();
  const int64_t size = team.size();
  int64_t word = rank + 5;
  Ok(team.Broadcast(word, 0));
  Numbers words = {rank, 2};
  Ok(team.Broadcast(words, team.size() - 1));
  REQUIRE(word == 5 && words == Numbers{size - 1, 2});

  const Numbers ones = {1, 2};
  Ok(team.Reduce(ones, words, Op::kSum, 0));
  REQUIRE(rank != 0 || words == Numbers{size, 2 * size});
  Ok(team.AllReduce(ones, words, Op::kProduct));
  REQUIRE(words == Numbers{1, int64_t{1} << size});
  Ok(team.InclusiveScan(ones, words, Op::kSum));
  REQUIRE(words[0] == rank + 1 && Ok(team.InclusiveScan(1, Op::kSum)) == rank + 1);
  Ok(team.ExclusiveScan(ones, words, Op::kSum));
  REQUIRE(words[0] == rank && Ok(team.ExclusiveScan(1, Op::kSum)) == rank);
  REQUIRE(Ok(team.AllReduce(rank, Op::kMax)) == size - 1 && Ok(team.AllReduce(rank == 0, Op::kOr)));
  REQUIRE(Ok(team.AllReduce(2, std::plus<>())) == 2 * size);
  REQUIRE(Ok(team.AllGather(rank)).back() == size - 1);
  REQUIRE(std::ssize(Ok(team.AllGather(ones))) == 2 * size);
}

void SubTeams(const garray::Team& team) {
  REQUIRE(std::ranges::count(team.node_ranks(), team.rank()) == 1);
  const garray::Team reversed = Ok(team.Split(0, -team.rank()));
  REQUIRE(reversed.rank() == team.size() - 1 - team.rank());
  garray::Team alone = reversed;
  alone = Ok(team.Split(team.rank()));
  REQUIRE(alone.size() == 1 && alone.options().buffer_bytes == team.options().buffer_bytes);
  Ok(reversed.Close());
  REQUIRE(!reversed.Sync().ok());
}

}  // namespace

void UseTeams(const garray::Team& team) {
  const garray::TeamOptions usual;
  REQUIRE(usual.ranks_per_node == 0 && !usual.threads && !usual.progress_thread);
  REQUIRE(usual.buffer_bytes == 64 << 20 && !usual.check && !usual.stats);
  for (const auto [a, b] : {std::array{true, false}, std::array{false, true}}) {
    const garray::TeamOptions in_order = {2, a, b, 1 << 20, a, b};
    REQUIRE(in_order.ranks_per_node == 2 && in_order.threads == a && in_order.progress_thread == b);
    REQUIRE(in_order.buffer_bytes == 1 << 20 && in_order.check == a && in_order.stats == b);
  }
  Agreements(team);
  Collectives(team);
  SubTeams(team);
}

}  // namespace released
