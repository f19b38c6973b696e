#include "examples/graph_driver/output.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "garray/garray.h"

namespace garray::examples {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kStreamedAtOnce = 1 << 20;  // Bytes.

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

bool Put(const std::string& text, std::FILE* file) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

bool IsOpenAs(const struct stat& file, int descriptor) {
  struct stat open = {};
  return fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev && open.st_ino == file.st_ino;
}

}  // namespace

absl::StatusOr<Output> Output::Prepare(const Team& team, const std::string& path,
                                       const std::vector<std::string>& inputs) {
  Output output(team, path);
  GARRAY_RETURN_IF_ERROR(team.Agree(team.rank() == 0 ? output.Inspect(inputs) : absl::OkStatus()));
  GARRAY_RETURN_IF_ERROR(team.Broadcast(output.kind_, 0));
  // A rehearsal, which leaves nothing behind if the job is killed in its long work.
  if (output.kind_ == Kind::kFile) GARRAY_RETURN_IF_ERROR(output.WriteFile("", /*keep=*/false));
  return output;
}

absl::Status Output::Write(const std::string& own_text) const {
  if (kind_ == Kind::kFile) return WriteFile(own_text, /*keep=*/true);
  GARRAY_ASSIGN_OR_RETURN(std::vector<int64_t> bounds, team_.AllGather(std::ssize(own_text)));
  bounds.insert(bounds.begin(), 0);
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  GARRAY_ASSIGN_OR_RETURN(const auto parts, Distribution<1>::Irregular(bounds));
  GARRAY_ASSIGN_OR_RETURN(auto text, Array<char>::Create(team_, parts, {.name = "output"}));
  std::ranges::copy(own_text, text.Local().begin());
  GARRAY_RETURN_IF_ERROR(team_.Sync());
  return team_.Agree(team_.rank() == 0 ? WriteStream(text) : absl::OkStatus());
}

absl::Status Output::Inspect(const std::vector<std::string>& inputs) {
  if (path_ == "-") {
    kind_ = Kind::kStandardOutput;
    return absl::OkStatus();
  }
  std::error_code ignored;
  struct stat file = {};
  if (stat(path_.c_str(), &file) != 0) {
    GARRAY_RETURN_IF_ERROR(Check(errno == ENOENT));
  } else if (S_ISDIR(file.st_mode)) {
    return absl::InvalidArgumentError(absl::StrCat("cannot write ", path_, ": it is a folder"));
  } else if (std::ranges::any_of(inputs, [&](const auto& input) {
               return fs::equivalent(path_, input, ignored);
             })) {
    return absl::InvalidArgumentError(
        absl::StrCat("--output would overwrite the input ", path_, ": name another file"));
  } else if (IsOpenAs(file, STDOUT_FILENO)) {
    kind_ = Kind::kStandardOutput;
  } else if (IsOpenAs(file, STDERR_FILENO)) {
    kind_ = Kind::kStandardError;
  } else {
    GARRAY_RETURN_IF_ERROR(Check(access(path_.c_str(), W_OK) == 0));
    if (!S_ISREG(file.st_mode)) kind_ = Kind::kOtherStream;
  }
  if (kind_ != Kind::kFile) return absl::OkStatus();
  // The last link may lead to a file that is yet to be made. Had they formed a loop, stat failed.
  fs::path target = fs::absolute(path_);
  while (fs::is_symlink(target, ignored)) target = target.parent_path() / fs::read_symlink(target);
  target_ = target;
  return absl::OkStatus();
}

absl::Status Output::WriteFile(const std::string& own_text, bool keep) const {
  const bool leads = team_.rank() == 0;
  std::string own_name;
  absl::Status made;
  if (leads) {
    own_name = fs::path(target_).replace_filename(
        absl::StrCat(".graph-", absl::Hex(std::random_device()()), ".part"));
    made = Check(File(std::fopen(own_name.c_str(), "wx")) != nullptr);
  }
  GARRAY_RETURN_IF_ERROR(team_.Agree(made));
  const absl::Cleanup remove = [&] {
    if (leads) std::remove(own_name.c_str());
  };

  GARRAY_ASSIGN_OR_RETURN(const std::vector<char> letters, team_.AllGather(own_name));
  const std::string name(letters.begin(), letters.end());
  GARRAY_ASSIGN_OR_RETURN(const int64_t offset,
                          team_.ExclusiveScan(std::ssize(own_text), Op::kSum));
  File file(std::fopen(name.c_str(), "r+"));
  absl::Status written;
  if (file == nullptr && errno == ENOENT) {
    written = absl::NotFoundError(
        absl::StrCat("cannot write ", path_, ": rank ", team_.rank(),
                     " does not see its folder; use one that all ranks share, or --output=-"));
  } else {
    written = Check(file != nullptr && fseeko(file.get(), offset, SEEK_SET) == 0 &&
                    Put(own_text, file.get()) && std::fclose(file.release()) == 0);
  }
  GARRAY_RETURN_IF_ERROR(team_.Agree(written));
  if (!keep) return absl::OkStatus();

  absl::Status renamed;
  if (leads) {
    struct stat old = {};
    if (stat(target_.c_str(), &old) == 0) chmod(name.c_str(), old.st_mode & ACCESSPERMS);
    renamed = Check(std::rename(name.c_str(), target_.c_str()) == 0);
  }
  return team_.Agree(renamed);
}

absl::Status Output::WriteStream(const Array<char>& text) const {
  File opened;
  std::FILE* stream = kind_ == Kind::kStandardOutput ? stdout : stderr;
  if (kind_ == Kind::kOtherStream) {
    opened.reset(std::fopen(path_.c_str(), "w"));
    if (opened == nullptr) return Check(false);
    stream = opened.get();
  }
  for (int64_t first = 0; first < text.size(); first += kStreamedAtOnce) {
    const Box<1> box(first, std::min(first + kStreamedAtOnce, text.size()));
    std::string some(box.size(), '\0');
    GARRAY_RETURN_IF_ERROR(text.Get(box, std::span(some)));
    GARRAY_RETURN_IF_ERROR(Check(Put(some, stream)));
  }
  return absl::OkStatus();
}

absl::Status Output::Check(bool succeeded) const {
  if (succeeded) return absl::OkStatus();
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat("cannot write ", path_));
}

}  // namespace garray::examples
