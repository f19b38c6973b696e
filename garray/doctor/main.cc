// garray-doctor: says how garray runs under the mpirun line that starts it, and whether that works.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "garray/array/array.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/doctor/checks.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/run.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

using Timer = std::chrono::steady_clock;

constexpr size_t kMostListed = 8;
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
  Say(team, "path",
      nodes.size() == 1 ? "shared memory; GARRAY_RANKS_PER_NODE=1 would check MPI's one-sided calls"
                        : "one-sided MPI between nodes and for all atomics; shared memory for "
                          "copies within a node");
  return absl::OkStatus();
}

template <class Call>
std::string MeanTime(Call call) {
  call();  // Opens the connection.
  const auto start = Timer::now();
  int calls = 0;
  for (; calls < 100'000 && Timer::now() - start < std::chrono::milliseconds(50); calls += 10) {
    for (int i = 0; i < 10; ++i) call();
  }
  return absl::StrFormat(
      "%.3g us", std::chrono::duration<double, std::micro>(Timer::now() - start).count() / calls);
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
    words.Accumulate(target, kStop);
  }
  while (team.rank() == 0 && words.FetchAdd(target, 1) < kStop) {
  }
  GARRAY_ASSIGN_OR_RETURN(served, team.AllReduce(served, Op::kOr));
  Say(team, "progress",
      served ? "a busy target is served"
             : "note: a busy target is not served until it calls MPI: set "
               "TeamOptions::progress_thread, or call Team::Progress");
  return absl::OkStatus();
}

absl::Status TimeCalls(const Team& team) {
  BeginStep("a get, a put or a fetch-add");
  GARRAY_ASSIGN_OR_RETURN(auto words,
                          Array<int64_t>::Create(team, team.size(), {.name = "latency"}));
  const std::span<const int> node = team.node_ranks();
  std::array<int, 2> peers = {node.size() > 1 ? node[1] : 0, 0};  // Rank 0's; 0 for none.
  for (int rank = team.size() - 1; rank > 0; --rank) {
    if (!std::ranges::binary_search(node, rank)) peers[1] = rank;
  }
  GARRAY_RETURN_IF_ERROR(team.Broadcast(peers, 0));
  for (const int peer : peers) {
    if (team.rank() != 0 || peer == 0) continue;
    const std::string get = MeanTime([&] { words.Get(peer); });
    const std::string put = MeanTime([&] { words.Put(peer, 1); });
    Say(team, "latency",
        absl::StrCat(peer == peers[0] ? "within a node" : "between nodes", ": get ", get, ", put ",
                     put, ", fetch-add ", MeanTime([&] { words.FetchAdd(peer, 1); })));
  }
  return team.size() == 1 ? absl::OkStatus()
                          : CheckBusyTarget(words, peers[1] != 0 ? peers[1] : peers[0]);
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
  return absl::DataLossError(absl::StrCat("FAULT: wrong results for ", ListSome(wrong),
                                          ". Remedy: ", WrongResultsAdvice()));
}

absl::Status Examine(const Team& team) {
  Say(team, "MPI", MpiVersion());
  GARRAY_RETURN_IF_ERROR(DescribeNodes(team));
  GARRAY_RETURN_IF_ERROR(TimeCalls(team));
  GARRAY_RETURN_IF_ERROR(CheckResults(team));
  BeginStep("the end of the job");
  Say(team, "verdict", "no fault found");
  return absl::OkStatus();
}

}  // namespace
}  // namespace garray::internal

int main(int argc, char** argv) {
  if (argc > 1) {
    const bool asked = argv[1] == std::string("--help");
    (asked ? std::cout : std::cerr) << "Usage: mpirun [YOUR OPTIONS] garray-doctor\n"
                                       "Says how garray runs under that launch, and checks its "
                                       "transfers and atomics. Fails on a fault.\n";
    return asked ? EXIT_SUCCESS : 2;
  }
  garray::internal::BeginStep(
      "the start of the job",
      "check that a plain MPI program runs on these hosts, and on which network interface");
  return garray::Run(argc, argv, garray::internal::Examine);
}
