#include "garray/base/internal/memory.h"

#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"

namespace garray::internal {
namespace {

// The number after the word `key` in a file, or its first word if `key` is empty.
std::optional<int64_t> ReadNumber(const std::filesystem::path& path, absl::string_view key = {}) {
  std::ifstream file(path);
  std::string word;
  while (word != key && file >> word) {
  }
  int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

struct ControlGroup {
  std::filesystem::path statistics;
  int64_t limit;
  std::array<const char*, 2> used;  // Not the page cache, which the kernel gives back.
};

// The groups above this process that limit memory, under version 1 or 2 of the kernel's interface.
std::vector<ControlGroup> FindControlGroups() {
  std::vector<ControlGroup> groups;
  std::ifstream file("/proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3 || (!fields[1].empty() && fields[1] != "memory")) continue;
    const bool unified = fields[1].empty();
    std::filesystem::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const std::filesystem::path& step : std::filesystem::path(fields[2])) {
      folder /= step.relative_path();
      const auto limit = ReadNumber(folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (!limit) continue;
      groups.push_back({folder / "memory.stat",
                        *limit,
                        {unified ? "anon" : "total_rss", unified ? "shmem" : "total_shmem"}});
    }
  }
  return groups;
}

int64_t LimitOn(int resource) {
  rlimit limit = {};
  getrlimit(resource, &limit);
  return static_cast<int64_t>(
      std::min<rlim_t>(limit.rlim_cur, std::numeric_limits<int64_t>::max()));
}

}  // namespace

std::string FormatBytes(int64_t bytes) {
  static constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return absl::StrFormat("%d bytes", bytes);
  double value = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return absl::StrFormat("%.1f %s", value, kUnits[unit]);
}

int64_t AvailableRam() {
  static const auto* const groups = new std::vector(FindControlGroups());
  const std::optional<int64_t> kib = ReadNumber("/proc/meminfo", "MemAvailable:");
  int64_t available = kib ? *kib * 1024 : std::numeric_limits<int64_t>::max();
  for (const ControlGroup& group : *groups) {
    int64_t room = group.limit;
    for (const char* key : group.used) room -= ReadNumber(group.statistics, key).value_or(0);
    available = std::min(available, std::max<int64_t>(room, 0));
  }
  return available;
}

int64_t AvailableAddresses() {
  const int64_t used = ReadNumber("/proc/self/statm").value_or(0) * sysconf(_SC_PAGESIZE);
  return std::max<int64_t>(LimitOn(RLIMIT_AS) - used, 0);
}

int64_t FileSizeLimit() { return LimitOn(RLIMIT_FSIZE); }

int64_t AvailableSharedMemory() {
  struct statvfs space = {};
  if (statvfs("/dev/shm", &space) != 0 || space.f_blocks == 0) return AvailableRam();
  return static_cast<int64_t>(space.f_bavail * space.f_frsize);
}

std::string HostName() {
  std::array<char, 256> name = {};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace garray::internal
