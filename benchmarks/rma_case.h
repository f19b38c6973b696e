// What the workloads of the group `rma` share: their sizes, their data and their checks.
#ifndef GARRAY_BENCHMARKS_RMA_CASE_H_
#define GARRAY_BENCHMARKS_RMA_CASE_H_

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "benchmarks/baselines.h"
#include "benchmarks/harness.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"

namespace garray::bench {

// The doubles in a message: 8 B to 4 MiB.
inline constexpr std::array kMessageLengths = {1, 1 << 4, 1 << 8, 1 << 12, 1 << 16, 1 << 19};
// The doubles that a rank holds of each system's array.
inline constexpr int64_t kRmaBlock = 1 << 21;

// One system's array.
struct RmaMemory {
  static RmaMemory Of(Array<double>& array, const std::string& system = "garray");
  static RmaMemory Of(const MpiWindow& window);

  std::string system;
  std::function<void()> sync;  // Collective. Orders its calls and the owner's loads and stores.
  double* own_block;
};

// So many messages of one length. They lie end to end, from the start of a local buffer and of the
// other rank's block.
class RmaCase {
 public:
  // What one repeat does with each message.
  enum class Effect {
    kPut,                 // Rank 0 puts it.
    kGet,                 // Rank 0 gets it.
    kAccumulate,          // Rank 0 adds it.
    kAllAccumulateTwice,  // Each rank adds it twice.
  };

  RmaCase(const Job& job, Effect effect, int length, int messages);

  double* buffer() { return buffer_.data(); }

  // The contender that does its repeats by `run`, and completes them. It refers to this case.
  Contender By(const RmaMemory& memory, std::function<void(int64_t repeats)> run);

  // Collective. Prints the rows of `name`_BYTES, in time per message.
  void Measure(const std::string& name, const std::vector<Contender>& contenders) const;

 private:
  void Reset(const RmaMemory& memory);
  bool IsRight(const RmaMemory& memory, int64_t repeats) const;

  const Job& job_;
  Effect effect_;
  int length_;
  int messages_;
  std::vector<double> buffer_;
};

}  // namespace garray::bench

#endif  // GARRAY_BENCHMARKS_RMA_CASE_H_
