// The module's whole-array algorithms.
#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "absl/status/status.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/conversions.h"
#include "garray/fortran/internal/argument.h"
#include "garray/fortran/internal/calls.h"

namespace garray::internal::fortran {
namespace {

ElementType TypeIn(const HeldArray* array) { return array->handle->body.type(); }

// For a reduction that `reduce(result)` makes, in the type of the first operand.
void ReduceInto(const char* function, int* stat, std::initializer_list<const HeldArray*> operands,
                const char* operation, const Argument& result,
                absl::FunctionRef<garray_code(void*)> reduce, Step read = Nothing) {
  AnyValue value;
  const auto read_all = [&] {
    value = AnyValue(TypeIn(*operands.begin()), nullptr);
    GARRAY_RETURN_IF_ERROR(result.CheckResult(value.type()));
    return read();
  };
  RunTogether(function, stat, operands, operation, read_all, [&] {
    GARRAY_RETURN_IF_ERROR(Did(reduce(value.data())));
    return result.SetValue(value);
  });
}

void FindExtremum(const char* function, const char* operation, decltype(garray_min) find,
                  const HeldArray* array, const Descriptor* value, const Descriptor* index,
                  int* stat) {
  const Argument found("value", value);
  const Argument place("index", index);
  const auto read = [&] {
    GARRAY_RETURN_IF_ERROR(found.CheckResult(TypeIn(array)));
    return place.CheckResult(kElementType<int64_t>, garray_array_dims(array->handle));
  };
  RunTogether(function, stat, {array}, operation, read, [&] {
    AnyValue best(TypeIn(array), nullptr);
    std::array<int64_t, kMaxDimensions> at;
    GARRAY_RETURN_IF_ERROR(Did(find(array->handle, array->box(), best.data(), at.data())));
    GARRAY_RETURN_IF_ERROR(found.SetValue(best));
    return place.SetReversed(c::ToIndex(at.data(), garray_array_dims(array->handle)), 1);
  });
}

void MoveByMask(const char* function, const char* operation, decltype(garray_pack) move,
                const HeldArray* from, const HeldArray* mask, const HeldArray* to,
                const Descriptor* count, int* stat) {
  const Argument result("count", count);
  RunTogether(
      function, stat, {from, mask, to}, operation,
      [&] { return result.CheckResult(kElementType<int64_t>); },
      [&] {
        int64_t moved = 0;
        GARRAY_RETURN_IF_ERROR(Did(move(from->handle, from->box(), mask->handle, mask->box(),
                                        to->handle, to->box(), &moved)));
        return result.SetValue(moved);
      });
}

}  // namespace

extern "C" {

// The call that takes the section reports any mistake in it.
HeldArray garray_fortran_section(const HeldArray* array, const Descriptor* lo, const Descriptor* hi,
                                 const Descriptor* step) {
  HeldArray section = {{array->handle}, HeldArray::Extent::kBadSection, {}};
  const absl::Status read = Catch([&] {
    GARRAY_ASSIGN_OR_RETURN(const garray_array* handle, array->Whole());
    return Take(ReadBox(handle, lo, hi, step), section.section);
  });
  if (read.ok()) section.extent = HeldArray::Extent::kSection;
  return section;
}

void garray_fortran_fill(const HeldArray* array, const Descriptor* value, int* stat) {
  AnyValue each;
  RunTogether(
      __func__, stat, {array}, "Fill",
      [&] { return Take(Argument("value", value).Value(TypeIn(array)), each); },
      [&] { return Did(garray_fill(array->handle, array->box(), each.data())); });
}

void garray_fortran_copy(const HeldArray* from, const HeldArray* to, int* stat) {
  RunTogether(__func__, stat, {to, from}, "Copy", Nothing,
              [&] { return Did(garray_copy(from->handle, from->box(), to->handle, to->box())); });
}

void garray_fortran_transpose(const HeldArray* from, const HeldArray* to, int* stat) {
  RunTogether(__func__, stat, {to, from}, "Permute", Nothing, [&] {
    return Did(garray_transpose(from->handle, from->box(), to->handle, to->box()));
  });
}

void garray_fortran_scale(const HeldArray* array, const Descriptor* alpha, int* stat) {
  AnyValue factor;
  RunTogether(
      __func__, stat, {array}, "Scale",
      [&] { return Take(Argument("alpha", alpha).Value(TypeIn(array)), factor); },
      [&] { return Did(garray_scale(array->handle, array->box(), factor.data())); });
}

void garray_fortran_axpy(const Descriptor* alpha, const HeldArray* x, const HeldArray* y,
                         int* stat) {
  AnyValue factor;
  RunTogether(
      __func__, stat, {y, x}, "Axpy",
      [&] { return Take(Argument("alpha", alpha).Value(TypeIn(y)), factor); },
      [&] { return Did(garray_axpy(factor.data(), x->handle, x->box(), y->handle, y->box())); });
}

void garray_fortran_sum(const HeldArray* array, const Descriptor* sum, int* stat) {
  ReduceInto(__func__, stat, {array}, "Sum", {"sum", sum},
             [&](void* result) { return garray_sum(array->handle, array->box(), result); });
}

void garray_fortran_dot(const HeldArray* x, const HeldArray* y, const Descriptor* dot,
                        const Descriptor* conjugate, int* stat) {
  const absl::StatusOr<bool> flag = Argument("conjugate", conjugate).Flag();
  const bool conjugates = flag.value_or(false);
  ReduceInto(
      __func__, stat, {x, y}, conjugates ? "ConjugatedDot" : "Dot", {"dot", dot},
      [&](void* result) {
        return (conjugates ? garray_conjugated_dot : garray_dot)(x->handle, x->box(), y->handle,
                                                                 y->box(), result);
      },
      [&] { return flag.status(); });
}

void garray_fortran_norm2(const HeldArray* array, const Descriptor* norm, int* stat) {
  const Argument result("norm", norm);
  RunTogether(
      __func__, stat, {array}, "Norm2", [&] { return result.CheckResult(kElementType<double>); },
      [&] {
        double root = 0;
        GARRAY_RETURN_IF_ERROR(Did(garray_norm2(array->handle, array->box(), &root)));
        return result.SetValue(root);
      });
}

void garray_fortran_min(const HeldArray* array, const Descriptor* value, const Descriptor* index,
                        int* stat) {
  FindExtremum(__func__, "Min", garray_min, array, value, index, stat);
}

void garray_fortran_max(const HeldArray* array, const Descriptor* value, const Descriptor* index,
                        int* stat) {
  FindExtremum(__func__, "Max", garray_max, array, value, index, stat);
}

void garray_fortran_scan(const HeldArray* from, const HeldArray* to, const int* op,
                         const Descriptor* exclusive, const HeldArray* heads, int* stat) {
  const absl::StatusOr<bool> flag = Argument("exclusive", exclusive).Flag();
  const bool shifts = flag.value_or(false);
  const std::string operation = absl::StrCat("garray_", heads != nullptr ? "segmented_" : "",
                                             shifts ? "exclusive" : "inclusive", "_scan");
  const garray_op how = Or<int>(op, GARRAY_SUM);
  RunTogether(
      __func__, stat, {to, from, heads}, operation.c_str(), [&] { return flag.status(); },
      [&] {
        if (heads == nullptr) {
          return Did((shifts ? garray_exclusive_scan : garray_inclusive_scan)(
              from->handle, from->box(), to->handle, to->box(), how));
        }
        return Did((shifts ? garray_segmented_exclusive_scan : garray_segmented_inclusive_scan)(
            from->handle, from->box(), heads->handle, heads->box(), to->handle, to->box(), how));
      });
}

void garray_fortran_pack(const HeldArray* source, const HeldArray* mask, const HeldArray* packed,
                         const Descriptor* count, int* stat) {
  MoveByMask(__func__, "Pack", garray_pack, source, mask, packed, count, stat);
}

void garray_fortran_unpack(const HeldArray* packed, const HeldArray* mask,
                           const HeldArray* destination, const Descriptor* count, int* stat) {
  MoveByMask(__func__, "Unpack", garray_unpack, packed, mask, destination, count, stat);
}

void garray_fortran_sort(const HeldArray* keys, const HeldArray* values, int* stat) {
  RunTogether(__func__, stat, {keys, values}, values != nullptr ? "SortByKey" : "Sort", Nothing,
              [&] {
                return Did(values != nullptr ? garray_sort_by_key(keys->handle, keys->box(),
                                                                  values->handle, values->box())
                                             : garray_sort(keys->handle, keys->box()));
              });
}

}  // extern "C"
}  // namespace garray::internal::fortran
