#include "garray/team/internal/deadlock.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/element.h"
#include "garray/team/internal/meeting.h"

namespace garray::internal {
namespace {

constexpr absl::string_view kDeadlockHeading =
    "deadlock: every rank of the job waits in garray, and nothing can change:";
constexpr size_t kMostPlaces = 8;
constexpr int kMostRanges = 6;

template <class List>
void AppendList(std::string& bytes, const List& list) {
  const size_t count = list.size();
  bytes.append(reinterpret_cast<const char*>(&count), sizeof(count));
  bytes.append(reinterpret_cast<const char*>(list.data()), count * sizeof(list[0]));
}

template <class List>
void TakeList(absl::string_view& bytes, List& list) {
  list.resize(LoadBytes<size_t>(bytes.data()));
  bytes.remove_prefix(sizeof(size_t));
  bytes.remove_prefix(
      bytes.copy(reinterpret_cast<char*>(list.data()), list.size() * sizeof(list[0])));
}

// The members of each meeting, and how far they have come.
class Attendance {
 public:
  explicit Attendance(std::span<const WaitReport> reports) {
    for (int process = 0; process < std::ssize(reports); ++process) {
      for (const auto& [meeting, member, step] : reports[process].positions) {
        meetings_[meeting][member] = {process, step};
      }
    }
  }

  // Adds the processes that `need` waits for to `late`, and returns whether it is met.
  bool Check(const Need& need, std::set<int>& late) {
    const std::map<int64_t, Member>& members = meetings_[need.meeting];
    const auto [first, end] = need.member == Need::kEveryMember
                                  ? std::pair(members.begin(), members.end())
                                  : members.equal_range(need.member);
    bool met = std::ssize(members) >= need.quorum;
    for (auto member = first; member != end; ++member) {
      if (member->second.step >= need.step) continue;
      late.insert(member->second.process);
      met = false;
    }
    return met;
  }

 private:
  struct Member {
    int process;
    int64_t step;
  };

  std::map<uint64_t, std::map<int64_t, Member>> meetings_;
};

// The processes that wait in one place.
struct Waiters {
  std::set<int> processes;
  std::set<int> awaited;
  std::set<std::pair<uint64_t, int64_t>> checked;  // The needs of every member, which they share.
};

// For example "ranks 0-3, 7".
std::string ListRanks(const std::set<int>& ranks) {
  std::string text = ranks.size() == 1 ? "rank " : "ranks ";
  auto next = ranks.begin();
  for (int ranges = 0; ranges < kMostRanges && next != ranks.end(); ++ranges) {
    const int first = *next;
    int last = first;
    while (++next != ranks.end() && *next == last + 1) ++last;
    absl::StrAppend(&text, ranges > 0 ? ", " : "", first);
    if (last > first) absl::StrAppend(&text, "-", last);
  }
  if (next != ranks.end())
    absl::StrAppend(&text, " and ", std::distance(next, ranks.end()), " more");
  return text;
}

std::string DescribeWaiters(const Waiters& waiters, std::span<const WaitReport> reports) {
  const int first = *waiters.processes.begin();
  const WaitReport& report = reports[first];
  std::string line =
      absl::StrCat(ListRanks(waiters.processes),
                   waiters.processes.size() == 1 ? " waits in " : " wait in ", report.place);
  if (!waiters.awaited.empty()) absl::StrAppend(&line, " for ", ListRanks(waiters.awaited));
  if (report.detail.empty()) return line;
  const bool alike = std::ranges::all_of(
      waiters.processes, [&](int process) { return reports[process].detail == report.detail; });
  return absl::StrCat(line, " (", alike ? "" : absl::StrCat("rank ", first, ": "), report.detail,
                      ")");
}

std::string DescribeDeadlock(std::vector<const Waiters*> groups,
                             std::span<const WaitReport> reports) {
  // The odd ones out come first, since they are the likely cause.
  std::ranges::sort(groups, {}, [](const Waiters* group) {
    return std::pair(group->processes.size(), *group->processes.begin());
  });
  std::string message(kDeadlockHeading);
  size_t unlisted = reports.size();
  for (const Waiters* group : std::span(groups).first(std::min(groups.size(), kMostPlaces))) {
    absl::StrAppend(&message, "\n  ", DescribeWaiters(*group, reports));
    unlisted -= group->processes.size();
  }
  if (unlisted > 0) absl::StrAppend(&message, "\n  and ", unlisted, " more wait in other places");
  return message;
}

}  // namespace

std::string WaitReport::Encode() const {
  std::string bytes(1, static_cast<char>(on_deadlock));
  AppendList(bytes, place);
  AppendList(bytes, detail);
  AppendList(bytes, needs);
  AppendList(bytes, positions);
  return bytes;
}

WaitReport WaitReport::Decode(absl::string_view bytes) {
  WaitReport report = {.on_deadlock = static_cast<OnDeadlock>(bytes.front())};
  bytes.remove_prefix(1);
  TakeList(bytes, report.place);
  TakeList(bytes, report.detail);
  TakeList(bytes, report.needs);
  TakeList(bytes, report.positions);
  return report;
}

std::optional<Deadlock> FindDeadlock(std::span<const WaitReport> reports) {
  Attendance attendance(reports);
  std::map<std::string, Waiters> by_place;
  std::set<uint64_t> meetings;
  for (int process = 0; process < std::ssize(reports); ++process) {
    Waiters& waiters = by_place[reports[process].place];
    waiters.processes.insert(process);
    for (const Need& need : reports[process].needs) {
      meetings.insert(need.meeting);
      const bool repeated = need.member == Need::kEveryMember &&
                            !waiters.checked.emplace(need.meeting, need.step).second;
      if (!repeated && attendance.Check(need, waiters.awaited)) return std::nullopt;
    }
  }
  std::vector<const Waiters*> groups;
  groups.reserve(by_place.size());
  for (const auto& [place, waiters] : by_place) groups.push_back(&waiters);
  const auto some = [&](OnDeadlock reaction) {
    return std::ranges::count(reports, reaction, &WaitReport::on_deadlock) > 0;
  };
  return Deadlock{.message = DescribeDeadlock(std::move(groups), reports),
                  .ends_job = some(OnDeadlock::kEndJob) || !some(OnDeadlock::kReturn),
                  .meetings = {meetings.begin(), meetings.end()}};
}

bool IsDeadlock(const absl::Status& status) {
  return absl::StartsWith(status.message(), kDeadlockHeading);
}

}  // namespace garray::internal
