// Locks and the task counter.
#include <cstdint>
#include <string>
#include <utility>

#include <mpi.h>
#include "garray/garray.h"
#include "garray/team/internal/team_state.h"
#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"

namespace garray::python {

void BindSync(nb::module_& module) {
  nb::class_<Held<LockArray>>(module, "Locks")
      .def_static("create",
                  [](const Held<Team>& team, int64_t size, const std::string& name) {
                    return Make([&] { return LockArray::Create(*team, size, {.name = name}); });
                  })
      .def("free", Method(&LockArray::Free))
      .def("lock", Method(&LockArray::Lock))
      .def("unlock", Method(&LockArray::Unlock))
      .def("lock_shared", Method(&LockArray::LockShared))
      .def("unlock_shared", Method(&LockArray::UnlockShared));

  nb::class_<Held<TaskCounter>>(module, "TaskCounter")
      .def_static("create",
                  [](const Held<Team>& team, int64_t size, int64_t chunk, bool guided) {
                    return Make([&] { return TaskCounter::Create(*team, size, {chunk, guided}); });
                  })
      .def("reset", Method(&TaskCounter::Reset))
      .def("claim", [](const Held<TaskCounter>& tasks, const Held<Team>& team) {
        const Box<1> chunk = Call([&]() -> absl::StatusOr<Box<1>> {
          // Next would end the job.
          if (internal::StateOf(*team).comm() == MPI_COMM_NULL)
            return absl::FailedPreconditionError("the team is closed");
          return tasks->Next();
        });
        return std::pair(chunk.lo(), chunk.hi());
      });
}

}  // namespace garray::python
