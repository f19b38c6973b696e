#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/element_access.h"
#include "garray/array/internal/transfer.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/hash.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/doctor/checks.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/access.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

using Bytes = std::vector<std::byte>;
using Kind = Access::Kind;

// MPIs treat one element, a few, many, and those with gaps in different code.
struct Form {
  enum class Call : uint8_t { kElements, kBox, kList };

  const char* name;
  Call call;
  bool fetches;
  int64_t count;
  int64_t step;
};
constexpr std::array<Form, 8> kForms = {
    {{"one element", Form::Call::kElements, false, 4, 1},
     {"one element, fetched", Form::Call::kElements, true, 4, 1},
     {"short box", Form::Call::kBox, false, 3, 1},
     {"long box", Form::Call::kBox, false, 3000, 1},
     {"box, fetched", Form::Call::kBox, true, 40, 1},
     {"box with gaps", Form::Call::kBox, false, 40, 3},
     {"index list", Form::Call::kList, false, 40, 3},
     {"index list, fetched", Form::Call::kList, true, 8, 3}}};
constexpr int64_t kBlock = 3000;

// So many ranks update each owner, each so often: few enough that no 8-bit sum overflows.
constexpr int kMostUpdaters = 5;
constexpr int kRounds = 4;

// What `updater` combines into the element at `position`; updater -1 gives its first value. Every
// total is exact in any order.
template <class T>
T Operand(Op op, int updater, int64_t position) {
  const std::array<int64_t, 2> seed = {op == Op::kReplace ? std::min(updater, 0) : updater,
                                       position};
  const uint64_t random = StableHash(seed.data(), sizeof(seed));
  const auto number = [](auto value) { return static_cast<T>(static_cast<int8_t>(value)); };
  if (op == Op::kSum || op == Op::kProduct) {
    T value = number(1 + (random % 5));
    if (op == Op::kProduct) value = number(updater <= 0 ? 1 + (random % 2) : 1);
    if constexpr (Complex<T>) value *= op == Op::kSum ? T(1, 2) : T(0, 1);
    return value;
  }
  if constexpr (Integer<T>) return static_cast<T>(random);  // Half have the top bit set.
  return number(random);
}

class Trial {
 public:
  Trial(const Team& team, std::unique_ptr<ArrayCore> array)
      : team_(team),
        array_(std::move(array)),
        type_(array_->window().type()),
        updaters_(std::min(team.size(), kMostUpdaters)) {}

  // Whether garray would refuse the call.
  bool Refuses(Op op, const Form& form) const {
    const Access access = {form.fetches ? Kind::kGetAccumulate : Kind::kAccumulate, &kFirst,
                           nullptr, op};
    return !array_->window().Check(access).ok();
  }

  // Collective. Whether every element ends as serial arithmetic says, and is then fetched so.
  absl::StatusOr<bool> Totals(Op op, const Form& form) const {
    Bytes expected = Operands(op, -1, kBlock);
    std::ranges::copy(expected, array_->OwnBlock());
    GARRAY_RETURN_IF_ERROR(team_.Sync());
    const Combiner combine(type_, op);
    absl::Status status;
    for (int updater = 0; updater < updaters_; ++updater) {
      const Bytes values = Operands(op, updater, form.count);
      // An odd number, or xor would undo itself.
      for (int round = op == Op::kXor ? 1 : 0; round < kRounds; ++round) {
        status.Update(Update(op, form, (team_.rank() + updater) % team_.size(), values).status());
        for (int64_t i = 0; i < form.count; ++i) {
          combine(&expected[i * form.step * type_.size], &values[i * type_.size], 1);
        }
      }
    }
    GARRAY_RETURN_IF_ERROR(team_.Agree(status));
    GARRAY_RETURN_IF_ERROR(team_.Sync());
    GARRAY_ASSIGN_OR_RETURN(const bool right, Matches(array_->OwnBlock(), expected, kBlock, 1));
    if (!right || !form.fetches) return right;
    const absl::StatusOr<Bytes> fetched =
        Update(op, form, (team_.rank() + 1) % team_.size(), Operands(op, 0, form.count));
    GARRAY_RETURN_IF_ERROR(team_.Agree(fetched.status()));
    GARRAY_RETURN_IF_ERROR(team_.Sync());
    return Matches(fetched->data(), expected, form.count, form.step);
  }

  // Collective, for integers. Whether ranks that count up together draw each number once.
  absl::StatusOr<bool> CountsUp(bool by_compare_exchange) const {
    constexpr int kEach = 20;
    std::memset(array_->OwnBlock(), 0, type_.size);
    GARRAY_RETURN_IF_ERROR(team_.Sync());
    std::vector<int64_t> drawn;
    if (team_.rank() >= team_.size() - updaters_) {
      for (int i = 0; i < kEach; ++i) drawn.push_back(by_compare_exchange ? SwapNext() : AddOne());
    }
    GARRAY_RETURN_IF_ERROR(team_.Sync());
    GARRAY_ASSIGN_OR_RETURN(std::vector<int64_t> all, team_.AllGather(drawn));
    std::ranges::sort(all);
    std::vector<int64_t> expected(all.size());
    std::iota(expected.begin(), expected.end(), 0);
    return all == expected;
  }

 private:
  static constexpr int64_t kFirst = 0;

  Bytes Operands(Op op, int updater, int64_t count) const {
    Bytes bytes(count * type_.size);
    WithNumberType(type_.kind, [&]<class T>(T /*zero*/) {
      for (int64_t i = 0; i < count; ++i) {
        const T value = Operand<T>(op, updater, i);
        std::memcpy(&bytes[i * type_.size], &value, sizeof(T));
      }
    });
    return bytes;
  }

  // Collective. Whether on all ranks `found` holds every `step`th of `expected`.
  absl::StatusOr<bool> Matches(const std::byte* found, const Bytes& expected, int64_t count,
                               int64_t step) const {
    bool right = true;
    WithNumberType(type_.kind, [&]<class T>(T /*zero*/) {
      for (int64_t i = 0; i < count; ++i) {
        right &= LoadBytes<T>(found + (i * type_.size)) ==
                 LoadBytes<T>(&expected[i * step * type_.size]);
      }
    });
    return team_.AllReduce(right, Op::kAnd);
  }

  // Returns what it fetched.
  absl::StatusOr<Bytes> Update(Op op, const Form& form, int owner, const Bytes& values) const {
    Bytes results(values.size());
    const Access access = {form.fetches ? Kind::kGetAccumulate : Kind::kAccumulate, values.data(),
                           form.fetches ? results.data() : nullptr, op};
    const int64_t lo = owner * kBlock;
    const int64_t hi = lo + (form.count * form.step);
    if (form.call == Form::Call::kBox) {
      GARRAY_RETURN_IF_ERROR(
          RunTransfer(*array_, {access, {1, &lo, &hi, &form.step}, form.count, nullptr}));
      return results;
    }
    std::vector<int64_t> indices;
    for (int64_t index = lo; index < hi; index += form.step) indices.push_back(index);
    if (form.call == Form::Call::kList) {
      GARRAY_RETURN_IF_ERROR(RunBatch(*array_,
                                      {access, indices.data(), form.count, form.count, type_.size,
                                       false, form.fetches ? form.count : 0},
                                      Caller::Library()));
      return results;
    }
    for (int64_t i = 0; i < form.count; ++i) {
      array_->Require(RunOnElement(*array_, access.Skipping(i * type_.size), &indices[i], true,
                                   Caller::Library()));
    }
    return results;
  }

  int64_t AddOne() const {
    int64_t drawn = 0;
    WithNumberType(type_.kind, [&]<class T>(T before) {
      const T one(1);
      array_->Require(RunOnElement(*array_, {Kind::kGetAccumulate, &one, &before, Op::kSum},
                                   &kFirst, true, Caller::Library()));
      if constexpr (Integer<T>) drawn = static_cast<uint8_t>(before);
    });
    return drawn;
  }

  // An attempt fails only if another rank's succeeded, so a right MPI needs few. Else returns -1.
  int64_t SwapNext() const {
    int64_t drawn = -1;
    WithNumberType(type_.kind, [&]<class T>(T expected) {
      if constexpr (Integer<T>) {
        for (int attempt = 0; attempt < 200 && drawn < 0; ++attempt) {
          const auto desired = static_cast<T>(expected + 1);
          T before = 0;
          array_->Require(CompareExchangeElement(*array_, &kFirst, &expected, &desired, &before,
                                                 Caller::Library()));
          if (std::exchange(expected, before) == before) drawn = static_cast<uint8_t>(before);
        }
      }
    });
    return drawn;
  }

  const Team& team_;
  std::unique_ptr<ArrayCore> array_;
  ElementType type_;
  int updaters_;
};

}  // namespace

absl::Status CheckAtomics(const Team& team, ElementType type, Findings& findings) {
  const std::array shape = {kBlock * team.size()};
  const std::array<int64_t, 1> ghosts = {};
  GARRAY_ASSIGN_OR_RETURN(auto array,
                          ArrayCore::Create(team, Layout::OnRanks(shape, {}, team.size()),
                                            {.name = "atomics", .type = type, .ghosts = ghosts}));
  const Trial trial(team, std::move(array));
  const auto record = [&](bool right, const std::string& what) {
    findings.Record(right, absl::StrCat(type.ToString(), " ", what));
  };
  for (const Op op :
       {Op::kSum, Op::kProduct, Op::kMin, Op::kMax, Op::kAnd, Op::kOr, Op::kXor, Op::kReplace}) {
    if (!type.Has(op)) continue;
    const auto refused =
        std::ranges::count_if(kForms, [&](const Form& form) { return trial.Refuses(op, form); });
    if (refused > 0) {
      findings.refused.push_back(absl::StrCat(type.ToString(), " ", OpName(op),
                                              refused < std::ssize(kForms) ? " (fetched)" : ""));
    }
    for (const Form& form : kForms) {
      if (trial.Refuses(op, form)) continue;
      GARRAY_ASSIGN_OR_RETURN(const bool right, trial.Totals(op, form));
      record(right, absl::StrCat(OpName(op), " (", form.name, ")"));
    }
  }
  for (const bool by_compare_exchange : {false, true}) {
    if (!type.is_integer()) continue;
    GARRAY_ASSIGN_OR_RETURN(const bool right, trial.CountsUp(by_compare_exchange));
    record(right, by_compare_exchange ? "compare-exchange" : "fetch-add (values fetched)");
  }
  return absl::OkStatus();
}

}  // namespace garray::internal
