// Starts MPI for a Python program, and ends it or the whole job.
#include <mpi.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <thread>
#include <vector>

#include "garray/base/internal/fork.h"
#include "garray/base/internal/log.h"
#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/root_team.h"
#include "garray/team/internal/team_state.h"
#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"

namespace garray::python {
namespace {

constexpr std::chrono::seconds kLongestEnding(5);

// What the program is known to end with, if it has failed.
constinit std::atomic<int> failure_status = 0;

[[noreturn]] void EndJob(int status) {
  std::fflush(nullptr);
  std::_Exit(status);  // The launcher kills the other ranks of one that has not finalised MPI.
}

// Gives this process a few seconds to end by itself.
void EndJobSoon(int status, const char* reason) {
  std::thread([=] {
    std::this_thread::sleep_for(kLongestEnding);
    internal::PrintFailure(reason);
    EndJob(status);
  }).detach();
}

// Runs once the interpreter has shut down, and before mpi4py would finalise MPI.
void AfterPython() {
  if (internal::InForkedChild()) return;
  if (failure_status != 0) EndJob(failure_status);
  // The others may have gone on into the collective that this rank gave up.
  if (WasInterrupted())
    EndJobSoon(EXIT_FAILURE, "this rank was interrupted; ending the job, as other ranks go on");
}

// Runs as the process exits, if garray has started MPI.
void FinishMpi(int status, void* /*argument*/) {
  int ended = 0;
  int ranks = 0;
  MPI_Finalized(&ended);
  if (internal::InForkedChild() || ended != 0) return;
  {
    const MpiLock lock;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (status != 0 && ranks > 1) EndJob(status);
    MPI_Finalize();  // It begins by serving the other ranks until all have come.
  }
  if (status == 0 && internal::TeamState::FoundMistakeWhileFreeing()) EndJob(EXIT_FAILURE);
}

// Returns whether it has started MPI, and not found it running.
absl::StatusOr<bool> Start(const TeamOptions& options) {
  GARRAY_RETURN_IF_ERROR(internal::CheckLinkedMpi());
  int started = 0;
  MPI_Initialized(&started);
  if (started != 0) return false;
  GARRAY_ASSIGN_OR_RETURN(const TeamOptions resolved, internal::ResolveOptions(options));
  const bool served = resolved.transport == Transport::kServed;
  int argc = 0;
  char** argv = nullptr;
  // With `served` it then asks for MPI_THREAD_MULTIPLE on any node, which mpi4py also expects.
  internal::StartMpi(argc, argv, served || resolved.ranks_per_node > 0, served);
  on_exit(FinishMpi, nullptr);
  return true;
}

}  // namespace

void BindProcess(nb::module_& module) {
  nb::enum_<Transport>(module, "Transport")
      .value("auto", Transport::kAuto)
      .value("rma", Transport::kRma)
      .value("served", Transport::kServed);
  nb::class_<TeamOptions>(module, "TeamOptions")
      .def(nb::init<>())
      .def_rw("transport", &TeamOptions::transport)
      .def_rw("threads", &TeamOptions::threads)
      .def_rw("progress_thread", &TeamOptions::progress_thread)
      .def_rw("check", &TeamOptions::check)
      .def_rw("stats", &TeamOptions::stats)
      .def_rw("ranks_per_node", &TeamOptions::ranks_per_node)
      .def_rw("buffer_bytes", &TeamOptions::buffer_bytes);

  module.def("start", [](const TeamOptions& options) {
    const bool started = Call([&] { return Start(options); });
    Py_AtExit(AfterPython);
    return started;
  });
  // `handle` is a communicator's in Fortran, or None for all ranks.
  module.def(
      "team_of",
      [](std::optional<int> handle, const TeamOptions& options) {
        if (options.threads) AllowThreads();
        Held<Team> team = Make([&] {
          return TeamFromCommunicator(handle ? MPI_Comm_f2c(*handle) : MPI_COMM_WORLD, options);
        });
        // The world lasts until MPI ends, so that the other ranks learn first of this one's
        // failure.
        static auto* const kept = new std::vector<Team>;
        if (!handle) kept->push_back(*team);
        return team;
      },
      nb::arg().none(), nb::arg());
  module.def("job_size", [] {
    return Call([] {
      const MpiLock lock;
      return absl::StatusOr<int>(internal::SizeOf(MPI_COMM_WORLD));
    });
  });
  module.def("note_failure", [](int status) {
    if (failure_status.exchange(status) == 0)
      EndJobSoon(status, "this rank has failed, and does not end; ending the job");
  });
  module.def("watch_signals", WatchSignals);
  module.def("stop_other_threads", StopOtherThreads);
  module.def("was_interrupted", WasInterrupted);
}

}  // namespace garray::python
