#include "garray/fortran/internal/calls.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/fortran/internal/argument.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/mpi_util.h"

namespace garray::internal::fortran {

// The statement `flush`, from gfortran's library. Null is all units.
void FlushUnit(const int* unit) asm("_gfortran_flush_i4");

namespace {

// As `error stop` would, on all ranks. Abort would lose what the program has printed, and gfortran
// would bury the message under a backtrace.
[[noreturn]] void EndJob(const std::string& message) {
  FlushUnit(nullptr);
  PrintFailure(message);
  AbortJob();
}

absl::Status ReadThenCall(const Team& team, const char* operation, Step read, Step call) {
  const absl::Status mistake = Catch(read);
  if (mistake.ok()) return call();
  return SyncAndAgree(
      StateOf(team), operation, {},
      {mistake.code(), absl::StrCat(mistake.message(), " (rank ", team.rank(), ")")});
}

}  // namespace

absl::StatusOr<garray_array*> HeldArray::Whole() const {
  if (extent == Extent::kWhole) return Get("array");
  return absl::InvalidArgumentError("it takes a whole array, and not a garray_section");
}

absl::StatusOr<garray_box> ReadBox(const garray_array* array, const Descriptor* lo,
                                   const Descriptor* hi, const Descriptor* step) {
  const int dims = garray_array_dims(array);
  GARRAY_ASSIGN_OR_RETURN(const AnyIndex firsts, Argument("lo", lo).Reversed(dims, -1));
  GARRAY_ASSIGN_OR_RETURN(const AnyIndex ends, Argument("hi", hi).Reversed(dims));
  GARRAY_ASSIGN_OR_RETURN(const AnyIndex steps, Argument("step", step).Reversed(dims));
  garray_box box = {};
  for (int d = 0; d < dims; ++d) {
    box.lo[d] = firsts[d];
    box.hi[d] = std::max(firsts[d], ends[d]);  // As in Fortran, it may be empty by any margin.
    box.step[d] = steps.empty() ? 1 : steps[d];
    if (box.step[d] < 1) return Argument("step", step).Mistake("is below 1");
  }
  return box;
}

absl::Status CheckInside(const garray_array* array, const garray_box& box) {
  const AnyIndex shape = array->body.shape();
  bool outside = false;
  for (size_t d = 0; d < shape.size(); ++d) {
    if (box.lo[d] == box.hi[d]) return absl::OkStatus();
    outside |= box.lo[d] < 0 || box.hi[d] > shape[d];
  }
  if (!outside) return absl::OkStatus();
  std::string given;
  std::string bounds;
  for (size_t d = shape.size(); d-- > 0;) {
    absl::StrAppend(&given, box.lo[d] + 1, ":", box.hi[d], d > 0 ? ", " : "");
    absl::StrAppend(&bounds, "1:", shape[d], d > 0 ? ", " : "");
  }
  return absl::OutOfRangeError(absl::StrCat("(", given, ") is outside the bounds (", bounds,
                                            ") of ", Subject("array", array->body.name())));
}

absl::StatusOr<AnyIndex> ReadIndex(const garray_array* array, const Descriptor* index) {
  GARRAY_ASSIGN_OR_RETURN(AnyIndex reversed,
                          Argument("index", index).Reversed(garray_array_dims(array), -1));
  garray_box box = {};
  for (size_t d = 0; d < reversed.size(); ++d) {
    box.lo[d] = reversed[d];
    box.hi[d] = Combine<Op::kSum>(reversed[d], int64_t{1});
  }
  GARRAY_RETURN_IF_ERROR(CheckInside(array, box));
  return reversed;
}

void Run(const char* function, int* stat, absl::FunctionRef<absl::Status()> body) {
  garray_internal_note_line("an unknown line of Fortran", 0);
  const absl::Status status = Catch(body);
  c::TakeCaller();
  if (stat != nullptr) *stat = GARRAY_OK;
  if (status.ok()) return;
  const std::string message =
      absl::StrCat(absl::StrReplaceAll(function, {{"fortran_", ""}}), ": ", status.message(),
                   absl::StrContains(status.message(), '[')
                       ? "; in brackets, dimensions are reversed and indices start at 0"
                       : "");
  if (stat == nullptr) EndJob(message);
  *stat = garray_fail(status.raw_code(), message.c_str());
}

void RunTogether(const char* function, int* stat, const Held<garray_team>& team,
                 const char* operation, Step read, Step call) {
  Run(function, stat, [&] {
    GARRAY_ASSIGN_OR_RETURN(const garray_team* handle, team.Get("team"));
    return ReadThenCall(handle->body, operation, read, call);
  });
}

void RunTogether(const char* function, int* stat, std::initializer_list<const HeldArray*> operands,
                 const char* operation, Step read, Step call) {
  const auto check_and_read = [&] {
    for (const HeldArray* operand : operands) {
      if (operand == nullptr) continue;
      GARRAY_RETURN_IF_ERROR(operand->Get("array").status());
      if (operand->extent == HeldArray::Extent::kBadSection) {
        return absl::InvalidArgumentError(
            "garray_section takes a whole array, and for each of its dimensions an integer `lo`, "
            "`hi` and positive `step`");
      }
      if (operand->box() != nullptr)
        GARRAY_RETURN_IF_ERROR(CheckInside(operand->handle, operand->section));
    }
    return read();
  };
  Run(function, stat, [&] {
    GARRAY_ASSIGN_OR_RETURN(const garray_array* first, (*operands.begin())->Get("array"));
    return ReadThenCall(first->body.team(), operation, check_and_read, call);
  });
}

extern "C" int garray_fortran_copy_message(Descriptor* text) {
  const std::string_view message = garray_error_message();
  message.copy(static_cast<char*>(text->base_addr), text->elem_len);
  return static_cast<int>(message.size());
}

}  // namespace garray::internal::fortran
