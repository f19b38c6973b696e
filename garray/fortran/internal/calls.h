// The module's types as C sees them, and how its procedures report errors.
#ifndef GARRAY_FORTRAN_INTERNAL_CALLS_H_
#define GARRAY_FORTRAN_INTERNAL_CALLS_H_

#include <cstdint>
#include <initializer_list>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/handles.h"
#include "garray/fortran/internal/argument.h"

namespace garray::internal::fortran {

// A type(garray_team), and the like.
template <class Handle>
struct Held {
  // Returns InvalidArgument if there is none.
  absl::StatusOr<Handle*> Get(const char* what) const {
    if (handle != nullptr) return handle;
    return absl::InvalidArgumentError(
        absl::StrCat("`", what, "` has not been created, or has been destroyed"));
  }

  Handle* handle;
};

using HeldTeam = Held<garray_team>;

// A type(garray_array).
struct HeldArray : Held<garray_array> {
  enum class Extent : int64_t { kWhole, kSection, kBadSection };

  // The array, for a call that takes no section.
  absl::StatusOr<garray_array*> Whole() const;
  // For an algorithm: null for all of it.
  const garray_box* box() const { return extent == Extent::kWhole ? nullptr : &section; }

  Extent extent;
  garray_box section;
};
static_assert(sizeof(HeldArray) == sizeof(void*) + (22 * sizeof(int64_t)), "as garray.f90 has it");

// The box from `lo` to `hi` of `array`, in C's terms.
absl::StatusOr<garray_box> ReadBox(const garray_array* array, const Descriptor* lo,
                                   const Descriptor* hi, const Descriptor* step);
// Returns OutOfRange, in Fortran's terms, unless that box is empty or within the array.
absl::Status CheckInside(const garray_array* array, const garray_box& box);
absl::StatusOr<AnyIndex> ReadIndex(const garray_array* array, const Descriptor* index);

// The status of a call of the C API.
inline absl::Status Did(garray_code code) { return c::ToStatus(code); }

// Runs the `body` of the procedure whose C name is `function`. An error goes to `stat`, or if that
// is null ends the job.
void Run(const char* function, int* stat, absl::FunctionRef<absl::Status()> body);

// Run, for a collective whose first agreement is on `operation`. It calls `read`, which converts
// the arguments, and then `call`. A rank whose `read` fails joins that agreement, so all get the
// error.
using Step = absl::FunctionRef<absl::Status()>;
void RunTogether(const char* function, int* stat, const Held<garray_team>& team,
                 const char* operation, Step read, Step call);
// The same on the team of some operands, which it checks first. Any but the first may be null.
void RunTogether(const char* function, int* stat, std::initializer_list<const HeldArray*> operands,
                 const char* operation, Step read, Step call);

// A `read` for a call that has nothing to convert.
inline absl::Status Nothing() { return absl::OkStatus(); }

// Stores a `result` that is no error, and returns its status.
template <class T>
absl::Status Take(absl::StatusOr<T> result, T& value) {
  if (!result.ok()) return result.status();
  value = *std::move(result);
  return absl::OkStatus();
}

template <class T>
T Or(const T* optional, T otherwise) {
  return optional != nullptr ? *optional : otherwise;
}

}  // namespace garray::internal::fortran

#endif  // GARRAY_FORTRAN_INTERNAL_CALLS_H_
