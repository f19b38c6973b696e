// The C API of access to arrays.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/handles.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/access.h"

namespace garray::internal::c {
namespace {

using Kind = Access::Kind;

// A call's buffers, with `count` elements in each one that its kind has.
struct Buffers {
  absl::Status Check(const char* function) const {
    const bool fetches = kind == Kind::kGet || kind == Kind::kGetAccumulate;
    GARRAY_RETURN_IF_ERROR(c::Check(function, {{"the values", values, writes ? count : 0},
                                               {"the results", results, fetches ? count : 0}}));
    return ToOp(op).status();
  }
  Access access() const { return {kind, values, results, static_cast<Op>(op)}; }

  Kind kind;
  const void* values = nullptr;
  void* results = nullptr;
  int64_t count = 1;
  garray_op op = GARRAY_REPLACE;
  bool writes = kind != Kind::kGet;
};

Buffers ToLoad(void* results, int64_t count) {
  return {.kind = Kind::kGetAccumulate, .results = results, .count = count, .writes = false};
}

// Through copies, since the caller's buffers may be one, or part of the array.
using Scratch = absl::InlinedVector<std::byte, 32>;

garray_code OnElement(const char* function, const garray_array* array, const int64_t* index,
                      const Buffers& buffers) {
  const Caller caller = TakeCaller();
  return Call(function, {{"array", array}, {"index", index}}, [&] {
    GARRAY_RETURN_IF_ERROR(buffers.Check(function));
    Access access = buffers.access();
    GARRAY_RETURN_IF_ERROR(array->core->CheckElement(index, access));
    const int64_t size = array->core->window().type().size;
    Scratch scratch(2 * size);
    if (access.values != nullptr) access.values = std::memcpy(scratch.data(), access.values, size);
    if (access.results != nullptr) access.results = &scratch[size];
    array->core->RunOnElement(access, index, /*blocking=*/true, caller);
    if (access.results != nullptr) std::memcpy(buffers.results, access.results, size);
    return absl::OkStatus();
  });
}

garray_code OnBox(const char* function, const garray_array* array, const garray_box* box,
                  const Buffers& buffers, const int64_t* strides, bool blocking) {
  const Caller caller = TakeCaller();
  return Call(function, {{"array", array}, {"box", box}}, [&] {
    GARRAY_RETURN_IF_ERROR(buffers.Check(function));
    Coords step;
    std::ranges::replace_copy(box->step, step.begin(), 0, 1);
    return array->core->Run({.access = buffers.access(),
                             .box = {array->core->layout().dims(), box->lo, box->hi, step.data()},
                             .buffer_size = buffers.count,
                             .buffer_strides = strides,
                             .blocking = blocking,
                             .caller = caller});
  });
}

absl::StatusOr<Batch> ToBatch(const char* function, const ArrayCore& array, const int64_t* indices,
                              const Buffers& buffers) {
  GARRAY_RETURN_IF_ERROR(Check(function, {{"indices", indices, buffers.count}}));
  GARRAY_RETURN_IF_ERROR(buffers.Check(function));
  return Batch{.access = buffers.access(),
               .indices = indices,
               .size = buffers.count,
               .value_count = buffers.writes ? buffers.count : 0,
               .value_bytes = array.window().type().size,
               .result_count = buffers.writes ? 0 : buffers.count};
}

garray_code OnList(const char* function, const garray_array* array, const int64_t* indices,
                   const Buffers& buffers) {
  const Caller caller = TakeCaller();
  return Call(function, {{"array", array}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const Batch batch, ToBatch(function, *array->core, indices, buffers));
    return RunBatch(*array->core, batch, caller);
  });
}

absl::Status ScatterAnyType(const ArrayCore& array, const Batch& batch) {
  const ElementType type = array.window().type();
  if (type.is_number()) {
    absl::Status status;
    WithNumberType(type.kind,
                   [&]<class T>(T /*zero*/) { status = ScatterWithOp<T>(array, batch); });
    return status;
  }
  return ScatterCollectively(
      array, batch, OpName(batch.access.op), [&](std::byte* block, Records records) {
        for (size_t at = 0; at < records.bytes.size(); at += records.offset_bytes + type.size) {
          int64_t offset = 0;
          std::memcpy(&offset, &records.bytes[at], records.offset_bytes);
          std::memcpy(block + (offset * type.size), &records.bytes[at + records.offset_bytes],
                      type.size);
        }
      });
}

garray_code OnListCollectively(const char* function, const garray_array* array,
                               const int64_t* indices, const Buffers& buffers) {
  return Call(function, {{"array", array}}, [&] {
    const ArrayCore& core = *array->core;
    const absl::StatusOr<Batch> batch = ToBatch(function, core, indices, buffers);
    GARRAY_RETURN_IF_ERROR(core.team().Agree(function, "", core.Blame(batch.status())));
    return buffers.writes ? ScatterAnyType(core, *batch) : GatherCollectively(core, *batch);
  });
}

garray_code FlushSome(const char* function, const garray_array* array, std::optional<int> rank,
                      bool local) {
  return Call(function, {{"array", array}}, [&] {
    GARRAY_RETURN_IF_ERROR(array->core->CheckRank(rank.value_or(0)));
    local ? array->core->FlushLocal(rank) : array->core->Flush(rank);
    return absl::OkStatus();
  });
}

constexpr bool kBlocking = true;
constexpr bool kAsync = false;

}  // namespace

extern "C" {

garray_code garray_array_get_element(const garray_array* array, const int64_t* index,
                                     void* result) {
  return OnElement(__func__, array, index, {.kind = Kind::kGet, .results = result});
}

garray_code garray_array_put_element(garray_array* array, const int64_t* index, const void* value) {
  return OnElement(__func__, array, index, {Kind::kPut, value});
}

garray_code garray_array_load_element(const garray_array* array, const int64_t* index,
                                      void* result) {
  return OnElement(__func__, array, index, ToLoad(result, 1));
}

garray_code garray_array_accumulate_element(garray_array* array, const int64_t* index,
                                            const void* value, garray_op op) {
  return OnElement(__func__, array, index, {.kind = Kind::kAccumulate, .values = value, .op = op});
}

garray_code garray_array_fetch_op_element(garray_array* array, const int64_t* index,
                                          const void* value, void* before, garray_op op) {
  return OnElement(__func__, array, index, {Kind::kGetAccumulate, value, before, 1, op});
}

garray_code garray_array_compare_exchange_element(garray_array* array, const int64_t* index,
                                                  const void* expected, const void* desired,
                                                  void* before) {
  const Caller caller = TakeCaller();
  return Call(__func__,
              {{"array", array},
               {"index", index},
               {"expected", expected},
               {"desired", desired},
               {"before", before}},
              [&] {
                const ArrayCore& core = *array->core;
                const ElementType type = core.window().type();
                GARRAY_RETURN_IF_ERROR(core.CheckElement(index));
                if (!type.is_integer()) {
                  return core.Blame(absl::InvalidArgumentError(
                      type.ToString() + " elements have no compare-exchange"));
                }
                int64_t result = 0;
                core.CompareExchange(index, expected, desired, &result, caller);
                std::memcpy(before, &result, type.size);
                return absl::OkStatus();
              });
}

garray_code garray_array_get(const garray_array* array, const garray_box* box, void* results,
                             int64_t count, const int64_t* strides) {
  return OnBox(__func__, array, box, {Kind::kGet, nullptr, results, count}, strides, kBlocking);
}

garray_code garray_array_put(garray_array* array, const garray_box* box, const void* values,
                             int64_t count, const int64_t* strides) {
  return OnBox(__func__, array, box, {Kind::kPut, values, nullptr, count}, strides, kBlocking);
}

garray_code garray_array_load(const garray_array* array, const garray_box* box, void* results,
                              int64_t count, const int64_t* strides) {
  return OnBox(__func__, array, box, ToLoad(results, count), strides, kBlocking);
}

garray_code garray_array_accumulate(garray_array* array, const garray_box* box, const void* values,
                                    int64_t count, const int64_t* strides, garray_op op) {
  return OnBox(__func__, array, box, {Kind::kAccumulate, values, nullptr, count, op}, strides,
               kBlocking);
}

garray_code garray_array_fetch_op(garray_array* array, const garray_box* box, const void* values,
                                  void* results, int64_t count, garray_op op) {
  return OnBox(__func__, array, box, {Kind::kGetAccumulate, values, results, count, op}, nullptr,
               kBlocking);
}

garray_code garray_array_get_async(const garray_array* array, const garray_box* box, void* results,
                                   int64_t count, const int64_t* strides) {
  return OnBox(__func__, array, box, {Kind::kGet, nullptr, results, count}, strides, kAsync);
}

garray_code garray_array_put_async(garray_array* array, const garray_box* box, const void* values,
                                   int64_t count, const int64_t* strides) {
  return OnBox(__func__, array, box, {Kind::kPut, values, nullptr, count}, strides, kAsync);
}

garray_code garray_array_accumulate_async(garray_array* array, const garray_box* box,
                                          const void* values, int64_t count, const int64_t* strides,
                                          garray_op op) {
  return OnBox(__func__, array, box, {Kind::kAccumulate, values, nullptr, count, op}, strides,
               kAsync);
}

garray_code garray_array_flush(const garray_array* array, int rank) {
  return FlushSome(__func__, array, rank, /*local=*/false);
}

garray_code garray_array_flush_all(const garray_array* array) {
  return FlushSome(__func__, array, std::nullopt, /*local=*/false);
}

garray_code garray_array_flush_local(const garray_array* array, int rank) {
  return FlushSome(__func__, array, rank, /*local=*/true);
}

garray_code garray_array_flush_local_all(const garray_array* array) {
  return FlushSome(__func__, array, std::nullopt, /*local=*/true);
}

garray_code garray_array_gather(const garray_array* array, const int64_t* indices, void* results,
                                int64_t count) {
  return OnList(__func__, array, indices, {Kind::kGet, nullptr, results, count});
}

garray_code garray_array_scatter(garray_array* array, const int64_t* indices, const void* values,
                                 int64_t count) {
  return OnList(__func__, array, indices, {Kind::kPut, values, nullptr, count});
}

garray_code garray_array_scatter_accumulate(garray_array* array, const int64_t* indices,
                                            const void* values, int64_t count, garray_op op) {
  return OnList(__func__, array, indices, {Kind::kAccumulate, values, nullptr, count, op});
}

garray_code garray_array_collective_gather(const garray_array* array, const int64_t* indices,
                                           void* results, int64_t count) {
  return OnListCollectively(__func__, array, indices, {Kind::kGet, nullptr, results, count});
}

garray_code garray_array_collective_scatter_accumulate(garray_array* array, const int64_t* indices,
                                                       const void* values, int64_t count,
                                                       garray_op op) {
  return OnListCollectively(__func__, array, indices,
                            {Kind::kAccumulate, values, nullptr, count, op});
}

}  // extern "C"
}  // namespace garray::internal::c
