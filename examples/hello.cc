// Every rank adds one to a patch of a global array; rank 0 prints the number of ranks from it.
#include <vector>

#include "garray/garray.h"

absl::Status Main(garray::Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto grid, garray::Array<double, 2>::Create(team, {1024, 1024}));
  const garray::Box<2> patch({250, 250}, {750, 750});  // Half-open; spans several ranks.
  const std::vector<double> ones(patch.size(), 1.0);
  GARRAY_RETURN_IF_ERROR(grid.Accumulate(patch, ones, garray::Op::kSum));
  GARRAY_RETURN_IF_ERROR(team.Sync());
  if (team.rank() == 0) spdlog::info("{}", grid.Get({500, 500}));  // The number of ranks.
  return absl::OkStatus();
}

int main(int argc, char** argv) {
  return garray::Run(argc, argv, Main, {.transport = garray::Transport::kServed});
}
