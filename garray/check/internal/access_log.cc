#include "garray/check/internal/access_log.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "garray/base/internal/caller.h"
#include "garray/check/internal/use.h"
#include "garray/team/internal/clock.h"
#include "garray/team/internal/lockstep.h"

namespace garray::internal {
namespace {

// An entry is this header; then, if they have changed, the process and the others' times; then
// runs.
enum Header : uint8_t { kLineAndUse, kFile, kStart, kDone, kClockWords, kRunWords, kHeaderWords };

}  // namespace

Stamp Stamp::Now(Use use, Caller caller) {
  const Clock& clock = Clock::OfProcess();
  return {use, caller, clock.now(), clock.now(), clock.others()};
}

void AccessLog::Add(const Stamp& stamp, int owner, int64_t offset, int64_t count) {
  NoteChange();
  uses_ |= int64_t{1} << stamp.use.code();
  by_owner_.resize(layout_.ranks());
  OwnerLog& log = by_owner_[owner];
  lockstep::Words& words = log.words;
  const std::array<int64_t, kHeaderWords> header = {
      (int64_t{stamp.caller.line()} * Use::kCodes) + stamp.use.code(),
      reinterpret_cast<intptr_t>(stamp.caller.file()), stamp.start, stamp.done};
  const bool same_clock = log.others == stamp.others;
  const bool same_entry =
      same_clock && std::equal(header.begin(), header.begin() + kClockWords, &words[log.last]);
  if (same_entry && offset >= words[words.size() - 2] && offset <= words.back()) {
    words.back() = std::max(words.back(), offset + count);
    return;
  }
  // An array takes at most half of what the others have left, so that a busy one starves none.
  const int64_t before = std::ssize(words);
  if (before + budget_.used[owner] >= budget_.words_per_owner) {
    overflowed_ = true;
    return;
  }
  if (!same_entry) {
    log.last = words.size();
    words.insert(words.end(), header.begin(), header.end());
  }
  if (!same_clock) {
    log.others = stamp.others;
    words[log.last + kClockWords] = 1 + std::ssize(*stamp.others);
    words.push_back(Clock::OfProcess().process());
    words.insert(words.end(), stamp.others->begin(), stamp.others->end());
  }
  words[log.last + kRunWords] += 2;
  words.push_back(offset);
  words.push_back(offset + count);
  budget_.used[owner] += std::ssize(words) - before;
}

void AccessLog::Close() {
  NoteChange();
  closing_ = true;
}

std::vector<lockstep::Words> AccessLog::Take() {
  std::vector<lockstep::Words> words(layout_.ranks());
  for (size_t owner = 0; owner < by_owner_.size(); ++owner) {
    words[owner] = std::move(by_owner_[owner].words);
    budget_.used[owner] -= std::ssize(words[owner]);
  }
  by_owner_.clear();
  uses_ = 0;
  overflowed_ = closing_ = false;
  return words;
}

std::vector<Entry> AccessLog::Read(const std::vector<lockstep::Words>& words) {
  std::vector<Entry> entries;
  for (int rank = 0; rank < std::ssize(words); ++rank) {
    std::span<const int64_t> clock;
    for (std::span<const int64_t> rest = words[rank]; !rest.empty();) {
      const std::span<const int64_t> header = rest.first(kHeaderWords);
      rest = rest.subspan(kHeaderWords);
      if (header[kClockWords] > 0) clock = rest.first(header[kClockWords]);
      entries.push_back({rank, static_cast<int>(clock[0]),
                         Use(static_cast<int>(header[kLineAndUse] % Use::kCodes)),
                         Caller::At(reinterpret_cast<const char*>(header[kFile]),
                                    static_cast<int>(header[kLineAndUse] / Use::kCodes)),
                         header[kStart], header[kDone], clock.subspan(1),
                         rest.subspan(header[kClockWords], header[kRunWords])});
      rest = rest.subspan(header[kClockWords] + header[kRunWords]);
    }
  }
  return entries;
}

}  // namespace garray::internal
