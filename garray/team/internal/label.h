#ifndef GARRAY_TEAM_INTERNAL_LABEL_H_
#define GARRAY_TEAM_INTERNAL_LABEL_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/team.h"

namespace garray::internal {

absl::Status RankOutsideTeam(const Team& team, int rank);

// Returns OutOfRange unless `rank` is in `team`.
inline absl::Status CheckRank(const Team& team, int rank) {
  return rank >= 0 && rank < team.size() ? absl::OkStatus() : RankOutsideTeam(team, rank);
}

// Which of a team's objects this is, for messages and for the ranks to agree on.
class Label {
 public:
  // Collective: begins the `operation` that creates a `kind` of object.
  static absl::StatusOr<Label> Agree(const Team& team, absl::string_view operation,
                                     absl::string_view kind, const std::string& name,
                                     absl::string_view arguments, const absl::Status& own);

  const Team& team() const { return team_; }
  const std::string& name() const { return name_; }
  int64_t serial() const { return serial_; }
  const std::string& subject() const { return subject_; }
  // The subject and the serial number, for ranks to agree that they mean the same object.
  const std::string& identity() const { return identity_; }

  // Where ranks wait for the object's locks.
  Meeting& meeting() const { return *meeting_; }

  // `status` with the object's name and this rank in its message.
  absl::Status Blame(const absl::Status& status) const;
  // Ends the job unless `status` is OK.
  void Require(const absl::Status& status) const;

  // Collective. Syncs, and agrees on the object, on `arguments` and on `own`.
  absl::Status Begin(absl::string_view operation, absl::string_view arguments,
                     const absl::Status& own) const;

 private:
  Label(Team team, std::string name, std::string subject);

  Team team_;
  std::string name_;
  std::string subject_;
  int64_t serial_;
  std::string identity_;
  std::shared_ptr<Meeting> meeting_;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_LABEL_H_
