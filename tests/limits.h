// Ways for a test to bring its process to a limit.
#ifndef TESTS_LIMITS_H_
#define TESTS_LIMITS_H_

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <vector>

#include "absl/base/config.h"  // IWYU pragma: keep
#include "absl/status/status.h"
#include "garray/team/team.h"
#include "gtest/gtest.h"
#include "tests/status_matchers.h"

namespace garray::test {

#if defined(ABSL_HAVE_ADDRESS_SANITIZER) || defined(ABSL_HAVE_THREAD_SANITIZER)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

// If `applies`, limits `resource` to `most` for a scope.
class ScopedLimit {
 public:
  ScopedLimit(bool applies, int resource, int64_t most) : resource_(resource) {
    getrlimit(resource, &usual_);
    const rlimit lowered = {static_cast<rlim_t>(most), usual_.rlim_max};
    EXPECT_TRUE(!applies || setrlimit(resource, &lowered) == 0);
  }
  ScopedLimit(const ScopedLimit&) = delete;
  ScopedLimit& operator=(const ScopedLimit&) = delete;
  ~ScopedLimit() { setrlimit(resource_, &usual_); }

 private:
  int resource_;
  rlimit usual_ = {};
};

// RLIMIT_NOFILE limits a descriptor's number. This takes up every free one below count().
class FilledDescriptors {
 public:
  FilledDescriptors() {
    while (gaps_.empty() || gaps_.back() < 200) gaps_.push_back(open("/", O_PATH));
  }
  FilledDescriptors(const FilledDescriptors&) = delete;
  FilledDescriptors& operator=(const FilledDescriptors&) = delete;
  ~FilledDescriptors() {
    for (const int gap : gaps_) close(gap);
  }

  int count() const { return gaps_.back() + 1; }

 private:
  std::vector<int> gaps_;
};

// Returns the status of `call`, during which the last rank's `resource` is limited to `most`.
absl::Status Under(const Team& team, int resource, int64_t most, auto call) {
  const ScopedLimit limit(team.rank() == team.size() - 1, resource, most);
  return StatusOf(call());
}

inline int64_t AddressSpaceInUse() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace garray::test

#endif  // TESTS_LIMITS_H_
