#ifndef GARRAY_TEAM_INTERNAL_MEETING_H_
#define GARRAY_TEAM_INTERNAL_MEETING_H_

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace garray::internal {

// What would end a wait: that `member` of a meeting, or each of them, reaches `step`.
struct Need {
  static constexpr int64_t kEveryMember = -1;

  uint64_t meeting;
  int64_t step;
  int64_t member = kEveryMember;
  // The need is not met while fewer members than this have a Meeting of that id. Otherwise one that
  // has none is taken to have finished.
  int64_t quorum = 0;
};

// One process's side of something at which ranks wait for each other, such as a team's collectives
// or a halo's rounds. It says how far this process has come. That tells a deadlock, in which a
// message was never sent, from a long transfer.
class Meeting {
 public:
  // In place of a member, for the meeting of an object's locks, which has no steps.
  static constexpr int kNoMember = -1;

  // `id` is the same on all members, and differs from any other meeting's.
  Meeting(uint64_t id, int member);
  Meeting(const Meeting&) = delete;
  Meeting& operator=(const Meeting&) = delete;
  ~Meeting();

  // Visits the meetings of this process. It needs the MpiLock.
  static void ForEach(absl::FunctionRef<void(Meeting&)> visit);

  uint64_t id() const { return id_; }
  int member() const { return member_; }
  int64_t step() const { return step_; }
  void set_step(int64_t step) { step_ = step; }

  // The need that `member` comes as far as this process has.
  Need Awaiting(int64_t member = Need::kEveryMember) const { return {id_, step_, member}; }
  // A need that no step meets. It only marks this meeting as part of any deadlock.
  Need Blocked() const { return {.meeting = id_, .quorum = std::numeric_limits<int64_t>::max()}; }

  // Set on every member once one has given up a wait here, which leaves them out of step for good.
  const absl::Status& failure() const { return failure_; }
  void Fail(const absl::Status& failure) { failure_.Update(failure); }

  // What this process holds here that others may want, for a deadlock's message. Empty if nothing.
  std::string Holdings() const { return holdings_ ? holdings_() : ""; }
  void set_holdings(std::function<std::string()> holdings) { holdings_ = std::move(holdings); }

 private:
  uint64_t id_;
  int member_;
  int64_t step_ = 0;
  absl::Status failure_;
  std::function<std::string()> holdings_;

  Meeting* next_;
  Meeting** link_;  // The pointer to this one in the process's list.
};

enum class Purpose : uint8_t {
  kCollectives,
  kObject,
  kSending,
  kReceiving,
  kExchange,
  kExchangeEnd,
  kWindow
};

// The id of the meeting with this `number` among those that a team has for `purpose`.
uint64_t MeetingId(uint64_t team, Purpose purpose, int64_t number = 0);

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_MEETING_H_
