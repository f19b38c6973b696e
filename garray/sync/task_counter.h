#ifndef GARRAY_SYNC_TASK_COUNTER_H_
#define GARRAY_SYNC_TASK_COUNTER_H_

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/array.h"
#include "garray/layout/box.h"
#include "garray/team/team.h"

namespace garray {

// The same on every rank.
struct TaskCounterOptions {
  int64_t chunk = 1;    // How many tasks a rank claims at a time.
  bool guided = false;  // Start with large chunks, and shrink them to `chunk` as tasks run out.
};

// Hands out the tasks 0 to size - 1, each once, to whichever rank or thread asks next:
//
//   GARRAY_ASSIGN_OR_RETURN(auto tasks, garray::TaskCounter::Create(team, count));
//   for (int64_t task : tasks) Compute(task);
//
// Claiming is one-sided: one fetch-add on rank 0. A loop that breaks drops the rest of its chunk.
class TaskCounter {
 public:
  using Options = TaskCounterOptions;
  class Iterator {
   public:
    using value_type = int64_t;
    using difference_type = std::ptrdiff_t;

    int64_t operator*() const { return task_; }
    Iterator& operator++() {
      if (++task_ == end_) Claim();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return task_ == end_; }

   private:
    friend class TaskCounter;

    explicit Iterator(TaskCounter& counter) : counter_(&counter) { Claim(); }
    void Claim() {
      const Box<1> chunk = counter_->Next();
      task_ = chunk.lo();
      end_ = chunk.hi();
    }

    TaskCounter* counter_;
    int64_t task_ = 0;
    int64_t end_ = 0;
  };

  // Collective. Returns InvalidArgument for a negative size or a chunk below 1.
  static absl::StatusOr<TaskCounter> Create(const Team& team, int64_t size,
                                            const TaskCounterOptions& options = {});

  // Collective. Starts again, with `size` tasks.
  absl::Status Reset(int64_t size);

  const Team& team() const { return claims_.team(); }
  int64_t size() const { return size_; }

  // Claims a chunk, which is empty once none is left.
  Box<1> Next();

  Iterator begin() { return Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }

 private:
  TaskCounter(Array<int64_t> claims, const TaskCounterOptions& options)
      : claims_(std::move(claims)), options_(options) {}

  // Consecutive chunks of one length. The last stage goes on until the tasks run out.
  struct Stage {
    int64_t first_task;
    int64_t chunk;
  };

  Array<int64_t> claims_;
  TaskCounterOptions options_;
  int64_t size_ = 0;
  std::vector<Stage> stages_;
};

}  // namespace garray

#endif  // GARRAY_SYNC_TASK_COUNTER_H_
