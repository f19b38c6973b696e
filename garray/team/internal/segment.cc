#include "garray/team/internal/segment.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"

namespace garray::internal {
namespace {

constexpr int64_t kHugePage = int64_t{2} << 20;
constexpr int kCollapse = 25;  // MADV_COLLAPSE, from Linux 6.1; older C libraries lack the name.

absl::Status NoRoom(const char* what, int64_t needed, int64_t free, const char* remedy) {
  return absl::ResourceExhaustedError(absl::StrCat("needs ", FormatBytes(needed), " of ", what,
                                                   " on ", HostName(), ", which has ",
                                                   FormatBytes(free), " free: ", remedy));
}

absl::Status SystemError(const char* action, int64_t bytes, int error) {
  return absl::ResourceExhaustedError(absl::StrCat(
      "cannot ", action, " ", FormatBytes(bytes), " on ", HostName(), ": ",
      std::generic_category().message(error), error == EMFILE ? ": raise `ulimit -n`" : ""));
}

absl::Status CheckFileSize(int64_t bytes) {
  if (bytes <= FileSizeLimit()) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("needs ", FormatBytes(bytes), " of shared memory on ", HostName(),
                   ", which is a file, and the file size limit is ", FormatBytes(FileSizeLimit()),
                   ": raise `ulimit -f`, or set GARRAY_RANKS_PER_NODE=1"));
}

// Reserves `bytes` of addresses, a whole number of pages, where huge pages can back them.
void* ReserveAddresses(int64_t bytes) {
  const int64_t slack = bytes >= kHugePage ? kHugePage : 0;
  void* mapped = mmap(nullptr, bytes + slack, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED || slack == 0) return mapped;
  const auto address = reinterpret_cast<intptr_t>(mapped);
  const int64_t before = RoundUp(address, kHugePage) - address;
  std::byte* aligned = static_cast<std::byte*>(mapped) + before;
  if (before > 0) munmap(mapped, before);
  munmap(aligned + bytes, slack - before);
  return aligned;
}

}  // namespace

absl::Status Segment::CheckRoom(int64_t ram_bytes, int64_t shared_bytes) {
  if (const int64_t free = AvailableRam(); ram_bytes > free) {
    return NoRoom("RAM", ram_bytes, free, "use more nodes");
  }
  if (const int64_t free = AvailableSharedMemory(); shared_bytes > free) {
    return NoRoom("shared memory", shared_bytes, free, "use more nodes or enlarge /dev/shm");
  }
  return absl::OkStatus();
}

absl::Status Segment::CheckAddressRoom(int64_t bytes) {
  const int64_t free = AvailableAddresses();
  return bytes > free ? NoRoom("address space", bytes, free, "raise `ulimit -v`")
                      : absl::OkStatus();
}

absl::Status Segment::MapShared(int64_t bytes, Address& address) {
  GARRAY_RETURN_IF_ERROR(CheckFileSize(bytes));
  file_ = open("/dev/shm", O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
  struct stat file = {};
  if (file_ < 0 || ftruncate(file_, bytes) != 0 || fstat(file_, &file) != 0) {
    return SystemError("create a file in /dev/shm of", bytes, errno);
  }
  address = {getpid(), file_, file.st_ino};
  return Map(bytes);
}

absl::Status Segment::Attach(int64_t bytes, const Address& address) {
  const std::string path = absl::StrCat("/proc/", address.process, "/fd/", address.file);
  // In another process namespace the path may be some other file.
  if (struct stat file = {}; stat(path.c_str(), &file) == 0 && file.st_ino == address.inode) {
    file_ = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (file_ < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM)) {
      return SystemError("open another rank's shared memory of", bytes, errno);
    }
  }
  if (file_ >= 0) return Map(bytes);
  return absl::FailedPreconditionError(
      absl::StrCat("cannot open another rank's shared memory at ", path, " on ", HostName(),
                   ": start a host's ranks in one container, or set GARRAY_RANKS_PER_NODE=1"));
}

absl::Status Segment::MapPart(const Segment& whole, int64_t offset, int64_t bytes) {
  if (whole.file_ < 0) return MapPrivate(bytes);
  GARRAY_RETURN_IF_ERROR(CheckFileSize(offset + bytes));
  file_ = fcntl(whole.file_, F_DUPFD_CLOEXEC, 0);
  offset_ = offset;
  // Not ftruncate, which would cut off what another process has just added.
  while (file_ < 0 || fallocate(file_, 0, offset + bytes - 1, 1) != 0) {
    if (errno != EINTR) return SystemError("lengthen a file in /dev/shm by", bytes, errno);
  }
  return Map(bytes);
}

void Segment::Discard() const {
  if (data_ != nullptr) madvise(data(), bytes_, shared_ ? MADV_REMOVE : MADV_DONTNEED);
}

absl::Status Segment::Map(int64_t bytes) {
  bytes = RoundUp(std::max<int64_t>(bytes, 1), sysconf(_SC_PAGESIZE));
  void* address = ReserveAddresses(bytes);
  if (address == MAP_FAILED) return SystemError("map", bytes, errno);
  data_ = {static_cast<std::byte*>(address), [bytes](std::byte* first) { munmap(first, bytes); }};
  bytes_ = bytes;
  shared_ = file_ >= 0;
  const int sharing = shared_ ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
  if (mmap(data(), bytes, PROT_READ | PROT_WRITE, sharing | MAP_FIXED, file_, offset_) ==
      MAP_FAILED) {
    return SystemError("map", bytes, errno);
  }
  // Huge pages make random access several times faster. The kernel is free to decline them.
  if (bytes >= kHugePage) madvise(data(), bytes, MADV_HUGEPAGE);
  return absl::OkStatus();
}

absl::Status Segment::Populate(int64_t begin, int64_t end) {
  if (file_ < 0) {
    std::memset(data() + begin, 0, end - begin);
    return absl::OkStatus();
  }
  // Shared memory gets huge pages only on request, and only where one small page exists.
  for (int64_t at = RoundUp(begin, kHugePage); at < end && at + kHugePage <= bytes_;
       at += kHugePage) {
    if (fallocate(file_, 0, offset_ + at, 1) != 0 ||
        madvise(data() + at, kHugePage, kCollapse) != 0)
      break;
  }
  // In steps, since a signal undoes all of a call.
  for (int64_t at = begin; at < end;) {
    const int64_t step = std::min(kHugePage, end - at);
    if (fallocate(file_, 0, offset_ + at, step) == 0) {
      at += step;
    } else if (errno != EINTR) {
      return SystemError("fill shared memory (/dev/shm) with", bytes_, errno);
    }
  }
  return absl::OkStatus();
}

absl::Status Segment::PopulateShare(int64_t begin, int64_t end) {
  const int64_t in_huge_pages = file_ < 0 ? 0 : bytes_ / kHugePage * kHugePage;
  const auto cut = [&](int64_t at) { return at < in_huge_pages ? RoundUp(at, kHugePage) : at; };
  return Populate(cut(begin), cut(end));
}

int64_t Segment::RoundToHugePages(int64_t bytes) {
  const int64_t extra = (kHugePage - (bytes % kHugePage)) % kHugePage;
  return extra <= bytes / 4 ? bytes + extra : bytes;
}

void Segment::CloseFile() {
  if (file_ >= 0) close(file_);
  file_ = -1;
}

void Segment::Unmap() {
  CloseFile();
  data_ = nullptr;
}

}  // namespace garray::internal
