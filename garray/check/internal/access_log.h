#ifndef GARRAY_CHECK_INTERNAL_ACCESS_LOG_H_
#define GARRAY_CHECK_INTERNAL_ACCESS_LOG_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "garray/base/internal/caller.h"
#include "garray/check/internal/use.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/internal/clock.h"
#include "garray/team/internal/lockstep.h"

namespace garray::internal {

// A call, and when it was made.
struct Stamp {
  static Stamp Now(Use use, Caller caller);

  Use use;
  Caller caller;
  int64_t start;                               // By this process's clock.
  int64_t done;                                // Later only for an async call.
  std::shared_ptr<const Clock::Times> others;  // The other processes' times at its start.
};

// An entry of a log, as the owner reads it.
struct Entry {
  // Whether this was done before `later` started.
  bool Precedes(const Entry& later) const {
    return done <= (later.process == process ? later.start : later.others[process]);
  }

  int rank;
  int process;
  Use use;
  Caller caller;  // Its file is an address in that process.
  int64_t start;
  int64_t done;
  std::span<const int64_t> others;
  std::span<const int64_t> runs;  // Of offsets: the first of each, and then its end.
};

// How many words the logs of one rank's arrays may hold for each owner, and do hold. The limit is
// for each owner so that none receives more at a sync than one rank may log in all.
struct LogBudget {
  int64_t words_per_owner;
  std::vector<int64_t> used;
};

// This rank's accesses to one array since the last sync, by owner. Every call needs the MpiLock.
class AccessLog {
 public:
  // It adds its `number` to `changed` at the first change since it was made or last taken.
  AccessLog(std::string subject, Layout layout, LogBudget& budget, int64_t number,
            std::vector<int64_t>& changed)
      : subject_(std::move(subject)),
        layout_(std::move(layout)),
        budget_(budget),
        number_(number),
        changed_(changed) {}

  const std::string& subject() const { return subject_; }
  const Layout& layout() const { return layout_; }
  // A bit for each Use, also of accesses that found no room.
  int64_t uses() const { return uses_; }
  bool overflowed() const { return overflowed_; }
  // Whether Close has been called since the last Take.
  bool closing() const { return closing_; }

  void Add(const Stamp& stamp, int owner, int64_t offset, int64_t count);
  // Nothing more will be added.
  void Close();

  // Empties it, and returns the words for each owner.
  std::vector<lockstep::Words> Take();
  // The entries in what each rank took for this one. They borrow `words`.
  static std::vector<Entry> Read(const std::vector<lockstep::Words>& words);

 private:
  struct OwnerLog {
    lockstep::Words words;
    size_t last = 0;                             // Where the last entry starts.
    std::shared_ptr<const Clock::Times> others;  // As of that entry.
  };

  void NoteChange() {
    if (uses_ == 0 && !closing_) changed_.push_back(number_);
  }

  std::string subject_;
  Layout layout_;
  LogBudget& budget_;
  int64_t number_;
  std::vector<int64_t>& changed_;
  std::vector<OwnerLog> by_owner_;
  int64_t uses_ = 0;
  bool overflowed_ = false;
  bool closing_ = false;
};

}  // namespace garray::internal

#endif  // GARRAY_CHECK_INTERNAL_ACCESS_LOG_H_
