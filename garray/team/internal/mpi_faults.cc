#include "garray/team/internal/mpi_faults.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/log.h"
#include "garray/base/op.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

#ifdef OPEN_MPI
constexpr int kOpenMpiVersion = OMPI_MAJOR_VERSION;
#else
constexpr int kOpenMpiVersion = 0;
#endif
constexpr bool kHasPt2pt = kOpenMpiVersion > 0 && kOpenMpiVersion < 5;

// MPICH asserts at 2046 live windows; Open MPI numbers its contexts in 16 bits.
constexpr int kMaxContexts = kOpenMpiVersion > 0 ? 30000 : 1900;
constinit std::atomic<int> contexts = 0;

// The nonzero bytes of the value that Open MPI has for its setting `name`: so a text, or nothing
// for 0, false and an unknown setting. Before MPI_Init it takes about 0.2 s.
std::string ReadSetting([[maybe_unused]] const char* name) {
  std::string bytes;
#ifdef OPEN_MPI  // Not every MPI has the tool interface.
  int started = 0;
  int level = MPI_THREAD_SINGLE;
  MPI_Initialized(&started);
  if (started != 0) MPI_Query_thread(&level);  // The next call would overwrite it.
  if (MPI_T_init_thread(level, &level) != MPI_SUCCESS) return {};
  int index = 0;
  int length = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  if (MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &length) == MPI_SUCCESS) {
    bytes.resize(length + sizeof(uint64_t));
    MPI_T_cvar_read(handle, bytes.data());
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
#endif
  std::erase(bytes, '\0');
  return bytes;
}

// Open MPI 5's rdma gets short bitwise operations wrong with the network's own atomics, and may
// hang within a host without them. With these settings at 0, short ones take the path of long ones.
constexpr std::array kShortAtomicSettings = {"osc_rdma_acc_use_amo", "osc_rdma_network_max_amo"};
constinit bool loaded_after_mpi_init = false;

// Runs as garray is loaded, since the program may start MPI itself.
[[gnu::constructor]] void AvoidShortAtomics() {
  if (kOpenMpiVersion < 5) return;
  int started = 0;
  MPI_Initialized(&started);
  loaded_after_mpi_init = started != 0;
  if (loaded_after_mpi_init) return;  // MPI has read the environment, and allows no later change.
  for (const char* name : kShortAtomicSettings) {
    setenv(absl::StrCat("OMPI_MCA_", name).c_str(), "0", /*replace=*/0);
  }
}

bool UsesShortAtomics() {
  return std::ranges::any_of(kShortAtomicSettings,
                             [](const char* name) { return !ReadSetting(name).empty(); });
}

bool LaunchedOnOneHost() {
  const char* local = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  const char* all = std::getenv("OMPI_COMM_WORLD_SIZE");
  return local != nullptr && all != nullptr && absl::string_view(local) == all;
}

// Whether `window` belongs to Open MPI's one-sided `component`, after which it is named.
bool UsesComponent(MPI_Win window, absl::string_view component) {
  if (kOpenMpiVersion == 0) return false;
  std::array<char, MPI_MAX_OBJECT_NAME> name = {};
  int length = 0;
  MPI_Win_get_name(window, name.data(), &length);
  return absl::StartsWith(name.data(), component);
}

bool HasSeparateMemoryModel(MPI_Win window) {
  int* model = nullptr;
  int has_model = 0;
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);  // SimGrid refuses the question.
  MPI_Win_get_attr(window, MPI_WIN_MODEL, static_cast<void*>(&model), &has_model);
  MPI_Win_set_errhandler(window, MPI_ERRORS_ARE_FATAL);
  return has_model != 0 && *model != MPI_WIN_UNIFIED;
}

bool MisordersUnsigned(ElementType type) {
  const uint64_t all_ones = ~uint64_t{0};
  uint64_t larger = 0;
  MPI_Reduce_local(&all_ones, &larger, 1, ToMpi(type, Op::kMax).unit, MPI_MAX);
  return larger == 0;
}

// Open MPI makes its UCX workers for a single thread unless it runs with MPI_THREAD_MULTIPLE
// (open-mpi/ompi 12577 and 13347).
void WarnOfUcxThreads(const TeamState& team) {
  int provided = 0;
  MPI_Query_thread(&provided);
  if (provided == MPI_THREAD_MULTIPLE) return;
  if (!team.options().threads && !team.options().progress_thread) return;
  if (static constinit bool warned = false; team.rank() != 0 || std::exchange(warned, true)) return;
  LogWarning(
      "Open MPI's ucx component, to version 5.0.9 at least, is unsafe from a second thread under "
      "MPI_THREAD_SERIALIZED: start MPI with MPI_THREAD_MULTIPLE, and use TeamFromCommunicator");
}

}  // namespace

std::string MpiVersion() {
  const MpiLock lock;
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text = {};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string line = text.data();
  line.resize(std::min(line.size(), line.find_first_of(",\n")));
  std::ranges::replace(line, '\t', ' ');
  return line;
}

absl::Status CheckLinkedMpi() {
  if (kOpenMpiVersion > 0 || !absl::StartsWith(MpiVersion(), "Open MPI")) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "this program is linked with Open MPI, but garray was built for another MPI: compile with "
      "that one's wrapper");
}

void StartMpi(int& argc, char**& argv, bool pretend_nodes, bool served) {
  const bool several_nodes = pretend_nodes || !LaunchedOnOneHost();
  // Reading the setting is slow, so it is left alone in a job that makes no MPI window.
  if (kHasPt2pt && std::getenv("OMPI_MCA_osc") == nullptr && several_nodes && !served) {
    if (const auto setting = AmendOneSidedSetting(ReadSetting("osc"), pretend_nodes)) {
      setenv("OMPI_MCA_osc", setting->c_str(), /*replace=*/1);
    }
  }
  int provided = 0;
  // Under MPI_THREAD_MULTIPLE, Open MPI 4 makes no window over TCP.
  MPI_Init_thread(&argc, &argv,
                  served && several_nodes ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED, &provided);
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

absl::string_view WrongResultsAdvice() {
  if (kHasPt2pt) return "pass mpirun `--mca osc sm,pt2pt`, or use another MPI";
  if (kOpenMpiVersion >= 5) {
    return "pass mpirun `--mca osc sm,rdma --mca osc_rdma_acc_use_amo 0 "
           "--mca osc_rdma_network_max_amo 0`, or use another MPI";
  }
  return "use another version or transport of this MPI, or another MPI";
}

absl::Status CheckContextStock() {
  if (contexts.load() < kMaxContexts) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("this MPI holds no more than ", kMaxContexts,
                   " teams and multi-node arrays at once: free some, or merge small arrays"));
}

void CountContexts(int change) { contexts += change; }

void Discard(const MPI_Status& found, MPI_Comm comm) {
  const MpiLock lock;
  // Within a host, Open MPI 4 overruns a contiguous buffer that is too short, so it gets one with a
  // gap. MPICH would want memory to unpack into that.
  std::array<std::byte, 3> first = {};
  const Datatype type(MPI_Type_vector, 2, 1, kOpenMpiVersion == 0 ? 1 : 2, MPI_BYTE);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);  // It fails as truncated.
  MPI_Recv(first.data(), 1, type.get(), found.MPI_SOURCE, found.MPI_TAG, comm, MPI_STATUS_IGNORE);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
}

void MakeProgress(MPI_Comm comm, int rank, int size) {
  constexpr int kUnusedTag = 32'749;  // A probe that finds a message need not make progress.
  int found = 0;
  // Not for any source, for which Open MPI would search a list of each rank's. And not on a
  // communicator of one rank, for which MPICH leaves the network alone.
  MPI_Iprobe(rank, kUnusedTag, size > 1 ? comm : MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

MpiElement ToMpi(ElementType type, Op op) {
  if (!type.is_number()) return {MPI_UINT8_T, 1};
  if (type.is_complex()) {
    const bool single = type.kind == ElementKind::kComplexFloat;
    if (op == Op::kProduct) return {single ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX, type.size};
    // As two reals: Open MPI 4's rdma turns short complex sums into NaN.
    return {single ? MPI_FLOAT : MPI_DOUBLE, type.size / 2};
  }
  // Fixed-width types: Open MPI 4 compares MPI_UNSIGNED_LONG as signed.
  const std::array<MPI_Datatype, 10> types = {MPI_INT8_T,  MPI_INT16_T,  MPI_INT32_T,  MPI_INT64_T,
                                              MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T,
                                              MPI_FLOAT,   MPI_DOUBLE};
  return {types[static_cast<size_t>(type.kind)], type.size};
}

absl::Status CreateWindow(const TeamState& team, void* base, int64_t bytes, MPI_Win& window) {
  MPI_Comm_set_errhandler(team.comm(), MPI_ERRORS_RETURN);
  const int error = MPI_Win_create(base, bytes, 1, MPI_INFO_NULL, team.comm(), &window);
  MPI_Comm_set_errhandler(team.comm(), MPI_ERRORS_ARE_FATAL);
  if (error != MPI_SUCCESS) {
    window = MPI_WIN_NULL;
    return absl::FailedPreconditionError(
        absl::StrCat("MPI cannot make a window across these nodes (", MpiErrorText(error), ")",
                     kHasPt2pt ? ": pass mpirun `--mca osc sm,pt2pt`, and ask MPI_Init_thread for "
                                 "MPI_THREAD_SERIALIZED at most"
                               : ""));
  }
  if (HasSeparateMemoryModel(window)) {
    return absl::UnimplementedError(
        "local access needs the unified memory model, which this MPI lacks");
  }
  if (UsesComponent(window, "ucx")) WarnOfUcxThreads(team);
  if (!UsesComponent(window, "rdma")) return absl::OkStatus();
  // Within a host, Open MPI 4's rdma crashes in a 64-bit compare-and-swap (open-mpi/ompi 7967).
  if (kHasPt2pt && std::ssize(team.topology().host_ranks) == team.size()) {
    return absl::FailedPreconditionError(
        "Open MPI's rdma component is unsafe between pretend nodes: pass mpirun `--mca osc "
        "sm,pt2pt`");
  }
  static const bool too_late = loaded_after_mpi_init && UsesShortAtomics();
  if (!too_late) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "garray was loaded after MPI_Init, too late to turn off the faulty short atomics "
      "of Open MPI's rdma component: ",
      WrongResultsAdvice()));
}

WindowFaults WindowFaults::Of(const TeamState& team, MPI_Win window, ElementType type) {
  const bool pt2pt = UsesComponent(window, "pt2pt");
  // It hands any width to UCX, which has atomics of 32 and 64 bits only (osc_ucx_comm.c).
  const bool old_ucx = UsesComponent(window, "ucx") && kOpenMpiVersion < 5;
  // A rank alone on its host swaps its own element under a lock, which the network card that swaps
  // for the others ignores (osc_rdma_accumulate.c).
  const bool lone_owner = UsesComponent(window, "rdma") && team.topology().has_lone_rank;
  return {.fragment_order = pt2pt,
          .mixed_atomics = !pt2pt,
          .local_flush_of_one = pt2pt,
          .gets_with_gaps_leak = pt2pt,
          .indexed_accumulates = !pt2pt,
          .requests_with_gaps = kOpenMpiVersion == 0,
          .fetch_and_op = !type.is_integer() || type.size < 4,
          .compare_and_swap = (old_ucx && type.size < 4) || lone_owner,
          .swap_fetches_new_value = old_ucx,
          .unsigned_order = type.is_unsigned() && MisordersUnsigned(type)};
}

absl::Status WindowFaults::Check(ElementType type, Op op, bool writes_and_fetches) const {
  if (unsigned_order && (op == Op::kMin || op == Op::kMax)) {
    return absl::UnimplementedError(
        absl::StrCat("this MPI compares ", type.ToString(), " as signed, so \"", OpName(op),
                     "\" would be wrong across nodes: use a signed type"));
  }
  if (swap_fetches_new_value && writes_and_fetches && op == Op::kReplace && type.size % 4 != 0) {
    return absl::UnimplementedError(absl::StrCat(
        "Open MPI 4's ucx component may fetch the new value when it replaces ", type.ToString(),
        " elements: use a type whose size is a multiple of 4 bytes, or pass mpirun `--mca osc "
        "sm,pt2pt`"));
  }
  return absl::OkStatus();
}

}  // namespace garray::internal
