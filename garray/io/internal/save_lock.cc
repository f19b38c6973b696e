#include "garray/io/internal/save_lock.h"

#include <fcntl.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "garray/base/internal/hash.h"

namespace garray::internal {
namespace {

constexpr size_t kRandomDigits = 16;
constexpr absl::string_view kPartialEnding = ".partial";

// It leaves out a name that MPI would not take: see StagedFile::PathForMpi.
std::string PrefixFor(const std::string& name) {
  constexpr size_t kLongestKept = 150;
  const bool keep = name.size() <= kLongestKept && !absl::StrContains(name, ':');
  const auto hash = static_cast<uint32_t>(StableHash(name.data(), name.size()));
  return absl::StrCat(keep ? name : "checkpoint", ".garray-", absl::Hex(hash, absl::kZeroPad8));
}

// Whether `text` is `pattern`, in which # stands for a decimal number.
bool MatchesWithNumbers(absl::string_view text, absl::string_view pattern) {
  for (const char wanted : pattern) {
    const size_t length = wanted == '#'
                              ? std::min(text.find_first_not_of("0123456789"), text.size())
                              : static_cast<size_t>(absl::StartsWith(text, {&wanted, 1}));
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return text.empty();
}

// Whether `name` is that of a partial file, or of one that an MPI makes beside an open file.
bool IsLeftover(absl::string_view name, absl::string_view prefix) {
  // Nothing; then Open MPI's, from its sharedfp components lockedfile and individual.
  static constexpr std::array kEndings = {"", ".locktest.#", "-#-#.lock", ".data.#", ".metadata.#"};
  if (!absl::ConsumePrefix(&name, prefix) || !absl::ConsumePrefix(&name, "-") ||
      name.size() < kRandomDigits ||
      !std::ranges::all_of(name.substr(0, kRandomDigits), absl::ascii_isxdigit)) {
    return false;
  }
  name.remove_prefix(kRandomDigits);
  return absl::ConsumePrefix(&name, kPartialEnding) &&
         std::ranges::any_of(kEndings,
                             [&](const char* ending) { return MatchesWithNumbers(name, ending); });
}

}  // namespace

SaveLock::~SaveLock() {
  if (remove_lock_file_) unlink(LockPath().c_str());
  if (lock_ >= 0) close(lock_);
}

// The lock is on a file of its own, since on NFS it would hold up MPI's locks.
absl::Status SaveLock::Acquire(const std::filesystem::path& target) {
  folder_ = target.parent_path();
  prefix_ = PrefixFor(target.filename());
  const std::string path = LockPath();
  constexpr int kFlags = O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  lock_ = open(path.c_str(), O_RDWR | O_EXCL | kFlags, 0666);
  const bool existed = lock_ < 0 && errno == EEXIST;
  if (existed) lock_ = open(path.c_str(), O_RDWR | kFlags, 0666);
  // Another user's job may have left it.
  if (existed && lock_ < 0 && errno == EACCES) lock_ = open(path.c_str(), O_RDONLY | kFlags, 0666);
  if (lock_ < 0) {
    const int error = errno;
    return absl::ErrnoToStatus(
        error, existed ? "cannot open " + path : "cannot create a file in its folder");
  }
  struct stat opened = {};
  struct stat named = {};
  if ((flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
      fstat(lock_, &opened) != 0 || stat(path.c_str(), &named) != 0 ||
      named.st_ino != opened.st_ino) {
    return absl::UnavailableError("another job is saving to it");
  }
  // Only a kill costs a search of the folder, which may be large. If that fails, the lock file
  // stays and the next save tries again. It also stays if it has contents, which garray never gives
  // it.
  const bool clean = !existed || RemoveLeftovers();
  remove_lock_file_ = clean && S_ISREG(opened.st_mode) && opened.st_size == 0;
  return absl::OkStatus();
}

// Open MPI names a semaphore after the file that it opens, and waits for it
// (sharedfp_sm_file_open.c). A kill can leave that taken, so a name that was used before could
// hang.
absl::StatusOr<std::string> SaveLock::NewPartialPath() const {
  uint64_t random = 0;
  if (getentropy(&random, sizeof(random)) != 0) {
    return absl::ErrnoToStatus(errno, "cannot draw a name for the new file");
  }
  return (folder_ / absl::StrCat(prefix_, "-", absl::Hex(random, absl::kZeroPad16), kPartialEnding))
      .string();
}

bool SaveLock::RemoveLeftovers() const {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder_, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!IsLeftover(name, prefix_)) continue;
    sem_unlink(absl::StrCat("OMPIO_", name).c_str());  // That semaphore, if it is on this host.
    unlink(entry->path().c_str());
  }
  return !error;
}

}  // namespace garray::internal
