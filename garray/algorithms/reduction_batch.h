#ifndef GARRAY_ALGORITHMS_REDUCTION_BATCH_H_
#define GARRAY_ALGORITHMS_REDUCTION_BATCH_H_

#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/term.h"
#include "garray/base/op.h"
#include "garray/team/team.h"

namespace garray {

// Several reductions that share one collective, and so one trip over the network:
//
//   garray::ReductionBatch batch(team);
//   batch.Dot(r, z, &rho);
//   batch.Norm2(r, &residual);
//   GARRAY_RETURN_IF_ERROR(batch.Run());  // Sets both.
//
// Every rank lists the same reductions, which are those of reduce.h. Listing one reads nothing. The
// batch borrows the arrays and the results, and may run any number of times.
class ReductionBatch {
  using Kind = internal::Term::Kind;

 public:
  // The arrays belong to `team`.
  explicit ReductionBatch(Team team) : team_(std::move(team)) {}

  template <internal::Readable S>
  void Sum(const S& source, internal::ElementOf<S>* result) {
    Add(Kind::kSum, source, source, result);
  }
  template <internal::Readable X, internal::Readable Y>
    requires internal::Alike<X, Y>
  void Dot(const X& x, const Y& y, internal::ElementOf<X>* result) {
    Add(Kind::kDot, x, y, result);
  }
  template <internal::Readable X, internal::Readable Y>
    requires internal::Alike<X, Y>
  void ConjugatedDot(const X& x, const Y& y, internal::ElementOf<X>* result) {
    Add(Kind::kConjugatedDot, x, y, result);
  }
  template <internal::Readable S>
  void Norm1(const S& source, double* result) {
    Add(Kind::kNorm1, source, source, result);
  }
  template <internal::Readable S>
  void Norm2(const S& source, double* result) {
    Add(Kind::kSquares, source, source, result);
  }
  template <internal::Readable S>
  void NormInf(const S& source, double* result) {
    Add(Kind::kNormInf, source, source, result);
  }

  // A number from a loop of your own. Run replaces it as Team::AllReduce(*value, op) would.
  template <class T>
    requires std::same_as<T, double> || std::same_as<T, int64_t>
  void AllReduce(T* value, Op op) {
    numbers_.push_back({value, kElementType<T>, op});
  }

  // Collective, and begins with a Sync as the algorithms do. A step over the network carries 16
  // real numbers. Returns the first mistake among the reductions, and then sets no result.
  absl::Status Run();

 private:
  struct Result {
    void* at;
    ElementType type;
  };
  struct OwnNumber {
    void* at;
    ElementType type;
    Op op;
  };

  template <class X, class Y, class T>
  void Add(Kind kind, const X& x, const Y& y, T* result) {
    static_assert(internal::Number<internal::ElementOf<X>>, "a batch reduces arrays of numbers");
    terms_.push_back(internal::Term::Of(kind, x, y));
    results_.push_back({result, kElementType<T>});
  }

  Team team_;
  std::vector<internal::Term> terms_;
  std::vector<Result> results_;  // For each term.
  std::vector<OwnNumber> numbers_;
};

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_REDUCTION_BATCH_H_
