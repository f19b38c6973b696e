#include "garray/rma/label.h"

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/element.h"
#include "garray/base/log.h"
#include "garray/base/status_macros.h"
#include "garray/rma/window.h"
#include "garray/team/collective.h"
#include "garray/team/meeting.h"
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

absl::Status Label::Begin(const Window& window, absl::string_view operation,
                          absl::string_view arguments, const absl::Status& own) const {
  absl::Status status = window.CheckOpen();
  status.Update(own);
  return SyncAndAgree(StateOf(team_), operation,
                      absl::StrCat(identity_, arguments.empty() ? "" : " and ", arguments),
                      Blame(status));
}

absl::StatusOr<std::shared_ptr<Window>> Label::Allocate(ElementType type, int64_t count) const {
  return Window::Create(
      StateOf(team_),
      {.subject = subject_, .type = type, .block_size = [&](int /*rank*/) { return count; }});
}

absl::Status Label::Free(std::initializer_list<Window*> windows,
                         absl::string_view operation) const {
  GARRAY_RETURN_IF_ERROR(Begin(**windows.begin(), operation, {}, {}));
  for (Window* window : windows) window->Free();
  // So that the memory is back on every rank before any asks for it again.
  return internal::Agree(StateOf(team_), absl::StrCat("the end of ", operation));
}

}  // namespace garray::internal
