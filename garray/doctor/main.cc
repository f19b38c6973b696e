// garray-doctor: says how garray runs under the mpirun line that starts it, and whether that works.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "garray/array/array.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/hash_map.h"
#include "garray/doctor/checks.h"
#include "garray/mpi_interop.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/run.h"
#include "garray/team/team.h"
#include "garray/team/team_options.h"

namespace garray::internal {
namespace {

using Timer = std::chrono::steady_clock;

constexpr size_t kMostListed = 8;
constexpr int64_t kListed = 1000;  // The length of the timed list.
constexpr unsigned kStepSeconds = 120;

// A broken MPI may hang or crash where it should have answered. This is what the job then says.
std::array<char, 512> last_words = {};

extern "C" void SayLastWords(int /*signal*/) {
  static_cast<void>(
      !write(STDERR_FILENO, last_words.data(), std::char_traits<char>::length(last_words.data())));
  _exit(EXIT_FAILURE);
}

void BeginStep(const std::string& step, absl::string_view remedy = WrongResultsAdvice()) {
  absl::SNPrintF(last_words.data(), last_words.size(),
                 "FAULT: MPI hung or crashed in %s. Remedy: %s\n", step, remedy);
  for (const int signal : {SIGALRM, SIGSEGV, SIGBUS, SIGABRT}) std::signal(signal, SayLastWords);
  alarm(kStepSeconds);
}

void Say(const Team& team, const std::string& topic, const std::string& text) {
  if (team.rank() == 0) std::cout << absl::StrFormat("%-10s%s\n", topic, text) << std::flush;
}

std::string ListSome(const std::vector<std::string>& items) {
  const auto listed = std::span(items).first(std::min(items.size(), kMostListed));
  return absl::StrCat(absl::StrJoin(listed.begin(), listed.end(), "; "),
                      listed.size() < items.size()
                          ? absl::StrCat("; and ", items.size() - listed.size(), " more")
                          : "");
}

absl::Status DescribeNodes(const Team& team) {
  struct Node {
    std::array<char, 64> host;
    int64_t ranks;
    int64_t shared_bytes;
    int64_t ram_bytes;
  };
  std::vector<Node> own;
  if (team.node_ranks().front() == team.rank()) {
    own.push_back({{}, std::ssize(team.node_ranks()), AvailableSharedMemory(), AvailableRam()});
    HostName().copy(own[0].host.data(), own[0].host.size() - 1);
  }
  GARRAY_ASSIGN_OR_RETURN(std::vector<Node> nodes, team.AllGather(own));
  Say(team, "nodes", absl::StrCat(nodes.size(), ", with ", team.size(), " ranks"));
  std::ranges::sort(nodes, {},
                    [](const Node& node) { return std::tie(node.shared_bytes, node.host); });
  for (const Node& node : std::span(nodes).first(std::min(nodes.size(), kMostListed))) {
    Say(team, "",
        absl::StrCat(node.host.data(), ": ", node.ranks,
                     " ranks; free: ", FormatBytes(node.shared_bytes), " of shared memory, ",
                     FormatBytes(node.ram_bytes), " of RAM"));
    if (node.ranks > 1 && node.shared_bytes < node.ram_bytes / 8) {
      Say(team, "",
          "note: its arrays must fit that shared memory: enlarge /dev/shm (Docker: --shm-size)");
    }
  }
  if (nodes.size() == 1) {
    Say(team, "path", "shared memory; GARRAY_RANKS_PER_NODE=1 would check the transports");
  }
  return absl::OkStatus();
}

// In microseconds.
template <class Call>
double MeanTime(Call call) {
  call();  // Opens the connection.
  const auto start = Timer::now();
  int calls = 0;
  for (; calls < 100'000 && Timer::now() - start < std::chrono::milliseconds(50); calls += 10) {
    for (int i = 0; i < 10; ++i) call();
  }
  return std::chrono::duration<double, std::micro>(Timer::now() - start).count() / calls;
}

// Rank 0's times for each kind of call between nodes.
using Times = std::array<double, 5>;

absl::StatusOr<Times> TimeTarget(Array<int64_t>& words, HashMap<int64_t, int64_t>& map, int target,
                                 const std::string& where) {
  const int64_t first = words.distribution().Owned(target)[0].lo();
  std::vector<int64_t> indices(kListed);
  for (int64_t i = 0; i < kListed; ++i) indices[i] = first + (i * 7 % kListed);
  int64_t key = 0;
  while (map.Owner(key) != target) ++key;
  absl::Status status = map.Insert(key, 1).status();
  const Times times = {MeanTime([&] { words.Get(first); }), MeanTime([&] { words.Put(first, 1); }),
                       MeanTime([&] { words.FetchAdd(first, 1); }),
                       MeanTime([&] { map.Find(key); }),
                       MeanTime([&] { status.Update(words.ScatterAccumulate(indices, 1)); })};
  Say(words.team(), "latency",
      absl::StrFormat("%s, in us: get %.3g, put %.3g, fetch-add %.3g, find %.3g, %d adds %.3g",
                      where, times[0], times[1], times[2], times[3], kListed, times[4]));
  GARRAY_RETURN_IF_ERROR(status);
  return times;
}

// Rank 0 counts up at the target, which watches the count for a second without calling MPI.
absl::Status CheckBusyTarget(Array<int64_t>& words, int target) {
  constexpr int64_t kStop = int64_t{1} << 40;
  const Team& team = words.team();
  GARRAY_RETURN_IF_ERROR(team.Sync());
  bool served = false;
  if (team.rank() == target) {
    const std::atomic_ref count(*words.Local().data());
    const int64_t first = count.load();
    const auto end = Timer::now() + std::chrono::seconds(1);
    while (!served && Timer::now() < end) served = count.load() > first + 1;
    words.Accumulate(target * kListed, kStop);
  }
  while (team.rank() == 0 && words.FetchAdd(target * kListed, 1) < kStop) {
  }
  GARRAY_ASSIGN_OR_RETURN(served, team.AllReduce(served, Op::kOr));
  Say(team, "progress",
      served ? "a busy target is served"
             : "note: a busy target is not served until it calls MPI: set "
               "TeamOptions::progress_thread, or call Team::Progress");
  return absl::OkStatus();
}

// Only rank 0 gets the times.
absl::StatusOr<Times> TimeCalls(const Team& team) {
  BeginStep("a get, a put or a fetch-add");
  GARRAY_ASSIGN_OR_RETURN(auto words,
                          Array<int64_t>::Create(team, kListed * team.size(), {.name = "latency"}));
  GARRAY_ASSIGN_OR_RETURN(auto map, HashMap<int64_t, int64_t>::Create(team, {.name = "latency"}));
  const std::span<const int> node = team.node_ranks();
  std::array<int, 2> peers = {node.size() > 1 ? node[1] : 0, 0};  // Rank 0's; 0 for none.
  for (int rank = team.size() - 1; rank > 0; --rank) {
    if (!std::ranges::binary_search(node, rank)) peers[1] = rank;
  }
  GARRAY_RETURN_IF_ERROR(team.Broadcast(peers, 0));
  absl::StatusOr<Times> times = Times{};
  for (const int peer : peers) {
    if (team.rank() != 0 || peer == 0 || !times.ok()) continue;
    times = TimeTarget(words, map, peer, peer == peers[0] ? "within a node" : "between nodes");
  }
  GARRAY_RETURN_IF_ERROR(team.Agree(times.status()));
  if (peers[1] != 0 && team.options().transport == Transport::kServed) {
    Say(team, "progress",
        "a busy target is served under MPI_THREAD_MULTIPLE, which garray::Run then asks for");
  } else if (team.size() > 1) {
    GARRAY_RETURN_IF_ERROR(CheckBusyTarget(words, peers[1] != 0 ? peers[1] : peers[0]));
  }
  return times;
}

void SayFindings(const Team& team, const std::string& topic, const Findings& findings) {
  Say(team, topic,
      absl::StrCat(findings.right, " checks right, ", findings.wrong.size(), " wrong"));
  if (findings.refused.empty()) return;
  Say(team, "",
      "note: garray refuses what this MPI is known to get wrong: " + ListSome(findings.refused));
}

absl::Status CheckResults(const Team& team) {
  Findings transfers;
  BeginStep("a put, a get or a request");
  GARRAY_RETURN_IF_ERROR(CheckTransfers(team, transfers));
  SayFindings(team, "transfers", transfers);

  Findings atomics;
  for (int scalar = 0; scalar < static_cast<int>(ElementKind::kOpaque); ++scalar) {
    ElementType type = {};
    WithNumberType(static_cast<ElementKind>(scalar),
                   [&]<class T>(T /*zero*/) { type = kElementType<T>; });
    BeginStep("the atomics of " + type.ToString());
    GARRAY_RETURN_IF_ERROR(CheckAtomics(team, type, atomics));
  }
  SayFindings(team, "atomics", atomics);

  std::vector<std::string> wrong = transfers.wrong;
  wrong.insert(wrong.end(), atomics.wrong.begin(), atomics.wrong.end());
  if (wrong.empty()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(
      "FAULT: wrong results for ", ListSome(wrong), ". Remedy: ", WrongResultsAdvice(),
      team.options().transport == Transport::kRma ? "; or set GARRAY_TRANSPORT=served" : ""));
}

// Returns no times if MPI makes no window.
absl::StatusOr<std::optional<Times>> ExamineTransport(Transport transport) {
  GARRAY_ASSIGN_OR_RETURN(const Team team,
                          TeamFromCommunicator(MPI_COMM_WORLD, {.transport = transport}));
  Say(team, "transport",
      transport == Transport::kRma ? "rma: one-sided MPI between nodes and for all atomics; shared "
                                     "memory for copies within a node"
                                   : "served: requests between nodes; shared memory within a node");
  BeginStep("the creation of a window");
  const absl::Status made = Array<char>::Create(team, 1).status();
  std::optional<Times> times;
  if (absl::IsFailedPrecondition(made) || absl::IsUnimplemented(made)) {
    Say(team, "",
        absl::StrCat("note: it cannot be used, so the default is served: ", made.message()));
  } else {
    GARRAY_RETURN_IF_ERROR(made);
    GARRAY_ASSIGN_OR_RETURN(times, TimeCalls(team));
    GARRAY_RETURN_IF_ERROR(CheckResults(team));
  }
  GARRAY_RETURN_IF_ERROR(team.Close());
  return times;
}

std::string Recommend(const std::optional<Times>& rma, const Times& served) {
  if (!rma) return "use the served transport, the only one here";
  double gain = 1;  // The geometric mean.
  for (size_t i = 0; i < served.size(); ++i) {
    gain *= std::pow((*rma)[i] / served[i], 1.0 / static_cast<double>(served.size()));
  }
  if (gain < 1) {
    return absl::StrFormat(
        "keep the rma transport, the default: on average these calls were %.2f times as fast",
        1 / gain);
  }
  return absl::StrFormat(
      "use the served transport (GARRAY_TRANSPORT=served): on average these calls were %.2f times "
      "as fast",
      gain);
}

absl::Status Examine(const Team& team) {
  Say(team, "MPI", MpiVersion());
  GARRAY_RETURN_IF_ERROR(DescribeNodes(team));
  if (std::ssize(team.node_ranks()) == team.size()) {
    GARRAY_RETURN_IF_ERROR(TimeCalls(team).status());
    GARRAY_RETURN_IF_ERROR(CheckResults(team));
  } else {
    GARRAY_ASSIGN_OR_RETURN(const auto rma, ExamineTransport(Transport::kRma));
    GARRAY_ASSIGN_OR_RETURN(const auto served, ExamineTransport(Transport::kServed));
    if (team.rank() == 0 && served) Say(team, "advice", Recommend(rma, *served));
  }
  BeginStep("the end of the job");
  Say(team, "verdict", "no fault found");
  return absl::OkStatus();
}

}  // namespace
}  // namespace garray::internal

int main(int argc, char** argv) {
  if (argc > 1) {
    const bool asked = argv[1] == std::string("--help");
    (asked ? std::cout : std::cerr)
        << "Usage: mpirun [YOUR OPTIONS] garray-doctor\n"
           "Says how garray runs under that launch, checks the transfers and "
           "atomics of both transports, and recommends one. Fails on a fault.\n";
    return asked ? EXIT_SUCCESS : 2;
  }
  garray::internal::BeginStep(
      "the start of the job",
      "check that a plain MPI program runs on these hosts, and on which network interface");
  return garray::Run(argc, argv, garray::internal::Examine, {.transport = garray::Transport::kRma});
}
