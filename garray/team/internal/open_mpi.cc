#include "garray/team/internal/open_mpi.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "garray/team/internal/mpi_util.h"

namespace garray::internal {
namespace {

constexpr bool kHasPt2pt = kOpenMpiVersion > 0 && kOpenMpiVersion < 5;

// With the network's own atomics, Open MPI 5 gets short bitwise operations wrong. Without them it
// makes short operations of compare-and-swaps, whose answer may never come within a host. So all
// take the path of long ones. This runs before main, since the program may start MPI itself.
[[gnu::constructor]] void AvoidNetworkAtomics() {
  if (kOpenMpiVersion < 5) return;
  setenv("OMPI_MCA_osc_rdma_acc_use_amo", "0", /*replace=*/0);
  setenv("OMPI_MCA_osc_rdma_network_max_amo", "0", /*replace=*/0);
}

std::string ReadInstalledSetting() {
  std::string value;
#ifdef OPEN_MPI  // Not every MPI has the tool interface.
  int provided = 0;
  if (MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) != MPI_SUCCESS) return {};
  int index = 0;
  int length = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  if (MPI_T_cvar_get_index("osc", &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &length) == MPI_SUCCESS) {
    value.resize(length + 1);
    MPI_T_cvar_read(handle, value.data());
    MPI_T_cvar_handle_free(&handle);
    value.resize(value.find('\0'));
  }
  MPI_T_finalize();
#endif
  return value;
}

bool LaunchedOnOneHost() {
  const char* local = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  const char* all = std::getenv("OMPI_COMM_WORLD_SIZE");
  return local != nullptr && all != nullptr && absl::string_view(local) == all;
}

}  // namespace

absl::Status CheckLinkedMpi() {
  if (kOpenMpiVersion > 0 || !absl::StartsWith(MpiVersion(), "Open MPI")) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "this program is linked with Open MPI, but garray was built for another MPI: compile with "
      "that one's wrapper");
}

std::optional<std::string> AmendOneSidedSetting(absl::string_view installed, bool pretend_nodes) {
  if (!installed.empty() && !absl::StartsWith(installed, "^")) return std::nullopt;
  const std::vector<std::string> before =
      absl::StrSplit(installed, absl::ByAnyChar("^, "), absl::SkipEmpty());
  std::vector<std::string> excluded = before;
  std::erase(excluded, "pt2pt");
  if (pretend_nodes && std::ranges::count(excluded, "rdma") == 0) excluded.emplace_back("rdma");
  if (excluded == before) return std::nullopt;
  return excluded.empty() ? "" : "^" + absl::StrJoin(excluded, ",");
}

void ChooseOneSidedComponents(bool pretend_nodes) {
  if (!kHasPt2pt || std::getenv("OMPI_MCA_osc") != nullptr) return;
  // Reading the setting takes 0.2 s, and a job on one node makes no MPI window.
  if (!pretend_nodes && LaunchedOnOneHost()) return;
  if (const auto setting = AmendOneSidedSetting(ReadInstalledSetting(), pretend_nodes)) {
    setenv("OMPI_MCA_osc", setting->c_str(), /*replace=*/1);
  }
}

absl::string_view WindowAdvice() {
  return kHasPt2pt ? ": pass mpirun `--mca osc sm,pt2pt`, and ask MPI_Init_thread for "
                     "MPI_THREAD_SERIALIZED at most"
                   : "";
}

absl::string_view WrongResultsAdvice() {
  if (kHasPt2pt) return "pass mpirun `--mca osc sm,pt2pt`, or use another MPI";
  if (kOpenMpiVersion >= 5) {
    return "pass mpirun `--mca osc sm,rdma --mca osc_rdma_acc_use_amo 0 "
           "--mca osc_rdma_network_max_amo 0`, or use another MPI";
  }
  return "use another version or transport of this MPI, or another MPI";
}

// Open MPI names a new window after its component.
bool UsesComponent(MPI_Win window, absl::string_view component) {
  if (kOpenMpiVersion == 0) return false;
  std::array<char, MPI_MAX_OBJECT_NAME> name = {};
  int length = 0;
  MPI_Win_get_name(window, name.data(), &length);
  return absl::StartsWith(name.data(), component);
}

absl::Status CheckWindowWithinHost(MPI_Win window) {
  // Within a host, Open MPI 4's rdma crashes in a 64-bit compare-and-swap (open-mpi/ompi 7967).
  if (!kHasPt2pt || !UsesComponent(window, "rdma")) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "Open MPI's rdma component is unsafe between pretend nodes: pass mpirun `--mca osc "
      "sm,pt2pt`");
}

}  // namespace garray::internal
