// Open MPI's choice of a one-sided component. On other MPIs these do nothing.
#ifndef GARRAY_TEAM_INTERNAL_OPEN_MPI_H_
#define GARRAY_TEAM_INTERNAL_OPEN_MPI_H_

#include <mpi.h>

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace garray::internal {

// Returns FailedPrecondition if garray was built for another MPI and is linked with Open MPI, which
// would take its handles for pointers. The other way round does not link.
absl::Status CheckLinkedMpi();

// Before MPI_Init: lets windows work over TCP, which Debian's settings forbid. A choice that the
// user made stays, and so does every other exclusion of the installation's.
void ChooseOneSidedComponents(bool pretend_nodes);

// The `osc` setting to use in place of the `installed` one, if it must change.
std::optional<std::string> AmendOneSidedSetting(absl::string_view installed, bool pretend_nodes);

// What to tell a user whose MPI made no window.
absl::string_view WindowAdvice();
// And one whose MPI gets one-sided calls wrong.
absl::string_view WrongResultsAdvice();

// Open MPI's major version, or 0 on another MPI.
#ifdef OPEN_MPI
inline constexpr int kOpenMpiVersion = OMPI_MAJOR_VERSION;
#else
inline constexpr int kOpenMpiVersion = 0;
#endif

// Whether `window` belongs to Open MPI's one-sided `component`: "pt2pt", "rdma" or "ucx".
bool UsesComponent(MPI_Win window, absl::string_view component);

// Returns FailedPrecondition if the component behind `window` is unsafe for ranks of one host.
absl::Status CheckWindowWithinHost(MPI_Win window);

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_OPEN_MPI_H_
