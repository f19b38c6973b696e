// The module that makes a team, an array and a map.
#include <cstdint>
#include <iostream>
#include <utility>

#include "garray/team/mpi_lock.h"
#include "garray/team/run.h"
#include "modules.h"

int Make(int argc, char** argv, decltype(Use)* use) {
  return garray::Run(argc, argv, [use](garray::Team& team) -> absl::Status {
    GARRAY_ASSIGN_OR_RETURN(auto counts, garray::Array<int64_t>::Create(team, 100));
    GARRAY_ASSIGN_OR_RETURN(auto squares, garray::HashMap<int64_t, int64_t>::Create(team));
    Made made = {std::move(counts), std::move(squares), [] { const garray::MpiLock lock; }};
    use(made);
    GARRAY_RETURN_IF_ERROR(team.Agree(made.outcome));
    const int64_t last = team.size() - 1;
    if (made.counts.Get(0) != team.size() || made.squares.Find(last) != last * last) {
      return absl::DataLossError("the other module's writes are lost");
    }
    std::cout << "verified\n";
    return absl::OkStatus();
  });
}
