#include "garray/team/internal/label.h"

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/team.h"

namespace garray::internal {

absl::Status RankOutsideTeam(const Team& team, int rank) {
  return absl::OutOfRangeError(absl::StrCat("rank ", rank, " is outside a team of ", team.size()));
}

absl::StatusOr<Label> Label::Agree(const Team& team, absl::string_view operation,
                                   absl::string_view kind, const std::string& name,
                                   absl::string_view arguments, const absl::Status& own) {
  TeamState& state = StateOf(team);
  std::string subject = Subject(kind, name);
  GARRAY_RETURN_IF_ERROR(internal::Agree(state, operation, absl::StrCat(subject, " ", arguments),
                                         internal::Blame(state, subject, own)));
  return Label(team, name, std::move(subject));
}

Label::Label(Team team, std::string name, std::string subject)
    : team_(std::move(team)),
      name_(std::move(name)),
      subject_(std::move(subject)),
      serial_(NextSerial(StateOf(team_))),
      identity_(absl::StrCat(subject_, " (number ", serial_, " of its team)")),
      meeting_(std::make_shared<Meeting>(
          MeetingId(TeamId(StateOf(team_)), Purpose::kObject, serial_), Meeting::kNoMember)) {}

absl::Status Label::Blame(const absl::Status& status) const {
  return internal::Blame(StateOf(team_), subject_, status);
}

void Label::Require(const absl::Status& status) const {
  if (!status.ok()) Fatal(Blame(status).message());
}

absl::Status Label::Begin(absl::string_view operation, absl::string_view arguments,
                          const absl::Status& own) const {
  return SyncAndAgree(StateOf(team_), operation,
                      absl::StrCat(identity_, arguments.empty() ? "" : " and ", arguments),
                      Blame(own));
}

}  // namespace garray::internal
