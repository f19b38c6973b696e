#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/array.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/doctor/checks.h"
#include "garray/layout/box.h"
#include "garray/layout/distribution.h"
#include "garray/rma/request.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

// Each rank's block has so many rows of so many elements.
constexpr int64_t kRows = 8;
constexpr int64_t kRowLength = 10'001;
constexpr int64_t kUntouched = -1;

enum class Verb : uint8_t { kPut, kGet, kAccumulate };
constexpr std::array kVerbNames = {"put", "get", "accumulate"};

enum class Completion : uint8_t { kBlocking, kFlush, kLocalFlush, kRequest };
constexpr std::array kCompletionNames = {"blocking", "flushed", "flushed locally",
                                         "with a request"};

// MPIs treat short and long messages, and gaps on either side, in different code.
struct Shape {
  const char* name;
  int64_t rows;
  int64_t columns;
  int64_t buffer_stride;
};
constexpr std::array<Shape, 8> kShapes = {
    {{"one element", 1, 1, 1},
     {"short run", 1, 100, 100},
     {"long run", kRows, kRowLength, kRowLength},
     {"short, gaps at the target", kRows, 100, 100},
     {"long, gaps at the target", kRows, kRowLength - 1, kRowLength - 1},
     {"long, gaps in the buffer", kRows, kRowLength, kRowLength + 1},
     {"short, gaps on both sides", kRows, 100, 200},
     {"a column", kRows, 1, 3}}};

// What a transfer moves to or from an element of a block.
int64_t Payload(int64_t row, int64_t column) { return (row * kRowLength) + column; }

class TransferTrial {
 public:
  // Each rank's target is `distance` ranks after it.
  TransferTrial(Array<int64_t, 2> array, int distance)
      : array_(std::move(array)),
        first_row_(kRows * ((team().rank() + distance) % team().size())) {}

  // Collective. Whether on every rank the right elements arrived, in time, and no others changed.
  absl::StatusOr<bool> Run(Verb verb, Completion completion, const Shape& shape) {
    const bool gets = verb == Verb::kGet;
    const std::span<int64_t> block = array_.Local().span();
    std::vector<int64_t> buffer(shape.rows * shape.buffer_stride);
    const int64_t offset = verb == Verb::kAccumulate ? -kUntouched : 0;
    std::ranges::fill(gets ? std::span(buffer) : block, kUntouched);
    Fill(gets ? block : buffer, gets ? kRowLength : shape.buffer_stride, shape, offset);
    GARRAY_RETURN_IF_ERROR(team().Sync());

    const absl::Status status = Transfer(verb, completion, shape, buffer);
    const std::vector<int64_t> got = buffer;
    // The buffer is the program's again, so an MPI that still reads it sends these.
    std::ranges::fill(buffer, kUntouched - 1);
    GARRAY_RETURN_IF_ERROR(team().Agree(status));
    GARRAY_RETURN_IF_ERROR(team().Sync());

    std::vector<int64_t> expected(gets ? got.size() : block.size(), kUntouched);
    Fill(expected, gets ? shape.buffer_stride : kRowLength, shape, 0);
    return team().AllReduce(gets ? got == expected : std::ranges::equal(block, expected), Op::kAnd);
  }

  // Collective. The same for a scatter, and then a gather, of a list of `count` indices.
  absl::StatusOr<bool> RunLists(int64_t count) {
    const std::span<int64_t> block = array_.Local().span();
    std::ranges::fill(block, kUntouched);
    std::vector<int64_t> expected(block.begin(), block.end());
    std::vector<Index<2>> indices;
    std::vector<int64_t> values;
    for (int64_t i = 0; i < count; ++i) {
      indices.push_back({first_row_ + (i % kRows), 3 * i});
      values.push_back(Payload(i % kRows, 3 * i));
      expected[values.back()] = values.back();
    }
    GARRAY_RETURN_IF_ERROR(team().Sync());
    std::vector<int64_t> gathered(count);
    absl::Status status = array_.Scatter(indices, values);
    status.Update(array_.Gather(indices, gathered));
    GARRAY_RETURN_IF_ERROR(team().Agree(status));
    GARRAY_RETURN_IF_ERROR(team().Sync());
    return team().AllReduce(gathered == values && std::ranges::equal(block, expected), Op::kAnd);
  }

 private:
  const Team& team() const { return array_.team(); }

  static void Fill(std::span<int64_t> memory, int64_t stride, const Shape& shape, int64_t offset) {
    for (int64_t row = 0; row < shape.rows; ++row) {
      for (int64_t column = 0; column < shape.columns; ++column) {
        memory[(row * stride) + column] = Payload(row, column) + offset;
      }
    }
  }

  absl::Status Transfer(Verb verb, Completion completion, const Shape& shape,
                        std::vector<int64_t>& buffer) {
    const Box<2> box({first_row_, 0}, {first_row_ + shape.rows, shape.columns});
    const Index<2> strides = {shape.buffer_stride, 1};
    if (completion == Completion::kBlocking) {
      if (verb == Verb::kGet) return array_.Get(box, {buffer, strides});
      return verb == Verb::kPut ? array_.Put(box, {buffer, strides})
                                : array_.Accumulate(box, {buffer, strides});
    }
    Request request;  // Its destructor waits.
    Request* const tracker = completion == Completion::kRequest ? &request : nullptr;
    if (verb == Verb::kGet) {
      GARRAY_RETURN_IF_ERROR(array_.GetAsync(box, {buffer, strides}, tracker));
    } else if (verb == Verb::kPut) {
      GARRAY_RETURN_IF_ERROR(array_.PutAsync(box, {buffer, strides}, tracker));
    } else {
      GARRAY_RETURN_IF_ERROR(array_.AccumulateAsync(box, {buffer, strides}, Op::kSum, tracker));
    }
    if (completion == Completion::kFlush) array_.FlushAll();
    if (completion == Completion::kLocalFlush) array_.FlushLocalAll();
    return absl::OkStatus();
  }

  Array<int64_t, 2> array_;
  int64_t first_row_;  // Of the target's block.
};

}  // namespace

absl::Status CheckTransfers(const Team& team, Findings& findings) {
  GARRAY_ASSIGN_OR_RETURN(
      const auto rows,
      Distribution<2>::BlockOnGrid({kRows * team.size(), kRowLength}, {team.size(), 1}));
  GARRAY_ASSIGN_OR_RETURN(auto array,
                          (Array<int64_t, 2>::Create(team, rows, {.name = "transfers"})));
  // From rank 0 to the first rank of another node, if there is one.
  int distance = 1;
  while (std::ranges::binary_search(team.node_ranks(), distance)) ++distance;
  GARRAY_RETURN_IF_ERROR(team.Broadcast(distance, 0));
  TransferTrial trial(std::move(array), distance < team.size() ? distance : 1);
  for (const Verb verb : {Verb::kPut, Verb::kGet, Verb::kAccumulate}) {
    for (const Completion completion : {Completion::kBlocking, Completion::kFlush,
                                        Completion::kLocalFlush, Completion::kRequest}) {
      for (const Shape& shape : kShapes) {
        GARRAY_ASSIGN_OR_RETURN(const bool right, trial.Run(verb, completion, shape));
        findings.Record(right, absl::StrCat(kVerbNames[static_cast<int>(verb)], " ",
                                            kCompletionNames[static_cast<int>(completion)], " (",
                                            shape.name, ")"));
      }
    }
  }
  for (const int64_t count : {3, 3000}) {
    GARRAY_ASSIGN_OR_RETURN(const bool right, trial.RunLists(count));
    findings.Record(right, absl::StrCat("scatter and gather (", count, " indices)"));
  }
  return absl::OkStatus();
}

}  // namespace garray::internal
