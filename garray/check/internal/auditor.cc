#include "garray/check/internal/auditor.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/access_log.h"
#include "garray/check/internal/races.h"
#include "garray/check/internal/traffic.h"
#include "garray/check/internal/use.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/clock.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constexpr size_t kMostFindings = 8;
constexpr size_t kRaceWords = sizeof(Race) / sizeof(int64_t);

// A log's state is a bit for each Use, and these.
constexpr int64_t kOverflowed = int64_t{1} << Use::kCodes;
constexpr int64_t kClosing = kOverflowed << 1;

// Stands in for a log's number, to say that NoteMistake was called.
constexpr int64_t kOwnMistake = 0;

// In lockstep. All ranks' races, with those between the same lines joined.
std::vector<Race> GatherRaces(const TeamState& team, const std::vector<Race>& own) {
  const lockstep::Words words = lockstep::Gather(
      team, {reinterpret_cast<const int64_t*>(own.data()), own.size() * kRaceWords});
  std::vector<Race> races;
  for (size_t at = 0; at < words.size(); at += kRaceWords)
    AddRace(races, LoadBytes<Race>(&words[at]));
  return races;
}

// In lockstep.
std::string DescribeSide(const TeamState& team, const Race::Side& side) {
  const auto rank = static_cast<int>(side.rank);
  const char* file = rank == team.rank() ? reinterpret_cast<const char*>(side.file) : "";
  return absl::StrCat("rank ", rank, "'s ", side.async != 0 ? "async " : "",
                      Use(static_cast<int>(side.use)).Name(), " at ",
                      lockstep::Text(team, file, rank), ":", side.line);
}

std::string DescribeOverlap(const Race& race, int dims) {
  Coords steps;
  steps.fill(1);
  const BoxRef box = {dims, race.lo.data(), race.hi.data(), steps.data()};
  return box.size() == 1 ? "on element " + FormatIndex(CoordSpan(race.lo).first(dims))
                         : "in box " + FormatBox(box);
}

}  // namespace

Auditor::Auditor(const TeamState& team)
    : team_(team),
      budget_{std::min(team.options().buffer_bytes, int64_t{1} << 32) / 8 / team.size(),
              std::vector<int64_t>(team.size())} {}

absl::StatusOr<Auditor*> Auditor::Of(TeamState& team) {
  if (team.auditor() == nullptr) {
    std::unique_ptr<Auditor> auditor(new Auditor(team));
    if (team.options().check) {
      const auto block_size = [](int /*rank*/) {
        const MpiLock lock;
        return kClocks * Clock::OfProcess().processes();
      };
      GARRAY_ASSIGN_OR_RETURN(auditor->clocks_, Window::Create(team, {.subject = "checked mode",
                                                                      .type = kElementType<int64_t>,
                                                                      .block_size = block_size}));
    }
    team.auditor() = std::move(auditor);
  }
  return static_cast<Auditor*>(team.auditor().get());
}

std::shared_ptr<AccessLog> Auditor::NewLog(const std::string& subject, const Layout& layout) {
  auto log = std::make_shared<AccessLog>(subject, layout, budget_, ++last_number_, changed_);
  logs_[last_number_] = {log, team_.size()};
  return log;
}

void Auditor::NoteMistake(const std::string& mistake) {
  if (mistake_.empty()) mistake_ = mistake;
}

std::map<int64_t, int64_t> Auditor::GatherChanges() {
  lockstep::Words own;  // Pairs of a number and a state.
  if (!mistake_.empty()) own = {kOwnMistake, 0};
  for (const int64_t number : std::exchange(changed_, {})) {
    const AccessLog& log = *logs_.at(number).log;
    own.push_back(number);
    own.push_back(log.uses() | (log.overflowed() ? kOverflowed : 0) |
                  (log.closing() ? kClosing : 0));
  }
  const lockstep::Words all = lockstep::Gather(team_, own);
  std::map<int64_t, int64_t> states;
  for (size_t at = 0; at < all.size(); at += 2) {
    states[all[at]] |= all[at + 1];
    if ((all[at + 1] & kClosing) != 0) --logs_.at(all[at]).open_ranks;
  }
  return states;
}

absl::Status Auditor::Audit() {
  if (clocks_ == nullptr) return absl::OkStatus();
  const MpiLock lock;
  std::map<int64_t, int64_t> states = GatherChanges();
  std::vector<std::string> findings;
  if (states.erase(kOwnMistake) > 0) GatherMistakes(findings);
  for (const auto& [number, state] : states) {
    AccessLog& log = *logs_.at(number).log;
    if (Use::AnyConflict(state)) {
      if ((state & kOverflowed) != 0 && team_.rank() == 0 && warned_.insert(log.subject()).second) {
        LogWarning(absl::StrCat(log.subject(), ": the log of checked mode overflowed, so later ",
                                "accesses before this sync went unchecked: sync more often, or ",
                                "raise TeamOptions::buffer_bytes"));
      }
      AuditLog(log, findings);
    } else {
      log.Take();
    }
    if (logs_.at(number).open_ranks == 0) logs_.erase(number);
  }
  if (findings.empty()) return absl::OkStatus();
  if (findings.size() > kMostFindings) {
    findings.resize(kMostFindings);
    findings.emplace_back("and more");
  }
  return absl::AbortedError("checked mode found:\n  " + absl::StrJoin(findings, "\n  "));
}

void Auditor::AuditLog(AccessLog& log, std::vector<std::string>& findings) const {
  const std::vector<lockstep::Words> words = lockstep::Swap(team_, log.Take());
  const std::vector<Race> own = FindRaces(log.layout(), team_.rank(), AccessLog::Read(words));
  for (const Race& race : GatherRaces(team_, own)) {
    const std::string first = DescribeSide(team_, race.sides[0]);
    const std::string second = DescribeSide(team_, race.sides[1]);
    findings.push_back(absl::StrCat(log.subject(), ": race ",
                                    DescribeOverlap(race, log.layout().dims()), " between ", first,
                                    " and ", second));
  }
}

void Auditor::GatherMistakes(std::vector<std::string>& findings) {
  lockstep::Words has_mistake(team_.size());
  has_mistake[team_.rank()] = mistake_.empty() ? 0 : 1;
  lockstep::Or(team_, has_mistake);
  for (int rank = 0; rank < team_.size() && findings.size() <= kMostFindings; ++rank) {
    if (has_mistake[rank] != 0) findings.push_back(lockstep::Text(team_, mistake_, rank));
  }
  mistake_.clear();
}

void Auditor::Finish() {
  if (!team_.options().stats) return;
  const std::string report = ReportTraffic(team_, traffic_);
  if (team_.rank() == 0) std::fputs(report.c_str(), stderr);
}

}  // namespace garray::internal
