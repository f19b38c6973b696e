#include "garray/text/text_reader.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "garray/base/internal/catch.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/team/team.h"
#include "garray/text/internal/file_share.h"
#include "garray/text/line_reader.h"
#include "garray/text/text_options.h"

namespace garray {

using internal::FileShare;
using internal::TextFile;

class TextReader::Body {
 public:
  Body(Team team, std::vector<std::string> paths, TextOptions options)
      : team_(std::move(team)), paths_(std::move(paths)), options_(std::move(options)) {}

  // Collective.
  absl::Status Plan() {
    GARRAY_RETURN_IF_ERROR(team_.Agree(
        "TextReader::Open",
        absl::StrCat(absl::StrJoin(paths_, ", "), " in records of ", options_.lines_per_record,
                     " lines or from \"", options_.record_start, "\", of up to ",
                     options_.max_record_bytes, " bytes"),
        CheckOptions()));
    GARRAY_RETURN_IF_ERROR(Survey());
    shares_ = internal::SharesOf(files_, team_.rank(), team_.size());
    return options_.lines_per_record > 1 ? NumberLines() : absl::OkStatus();
  }

  std::optional<std::string_view> Next() {
    std::optional<std::string_view> record;
    const absl::Status memory = internal::CatchOutOfMemory([&] {
      while (!fault_ && next_share_ + (reader_ ? 0 : 1) <= shares_.size()) {
        if (!reader_) OpenNextShare();
        if (!reader_) return;
        record = reader_->Next();
        if (record) return;
        reader_->fault() ? Stop(reader_->fault(), 0) : reader_.reset();
      }
    });
    if (!memory.ok()) fault_ = {record_offset(), "out of memory", memory.code()};
    return record;
  }

  int file() const { return next_share_ > 0 ? shares_[next_share_ - 1].file : 0; }

  void Fail(std::string cause, int line) { Stop({record_offset(), std::move(cause)}, line); }

  absl::Status Finish() {
    if (paths_.empty()) return team_.Agree(absl::OkStatus());
    // Damage comes before any other fault of its file.
    LineReader::Fault damage;
    if (fault_ && reader_)
      internal::CatchOutOfMemory([&] { damage = reader_->FindDamage(); }).IgnoreError();
    if (damage) {
      fault_ = damage;
      fault_line_ = 0;
    }
    const std::array<int64_t, 3> own = {fault_ ? file() : LineReader::kNowhere, damage ? 0 : 1,
                                        fault_.offset};
    GARRAY_ASSIGN_OR_RETURN(
        const auto first,
        team_.AllReduce(own, [](const auto& a, const auto& b) { return a < b ? a : b; }));
    return team_.Agree(fault_ && own == first ? internal::Catch([&] { return Explain(); })
                                              : absl::OkStatus());
  }

 private:
  int64_t record_offset() const { return reader_ ? reader_->record_offset() : 0; }

  absl::Status CheckOptions() const {
    if (options_.lines_per_record < 1 || options_.max_record_bytes < 64 << 10) {
      return absl::InvalidArgumentError(
          "TextOptions::lines_per_record is at least 1, and max_record_bytes at least 65536");
    }
    if (options_.lines_per_record == 1 || options_.record_start.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError("TextOptions has both lines_per_record and record_start");
  }

  // Each rank looks at some of the files, in order, so the lowest to fail has the first bad one.
  absl::Status Survey() {
    const auto count = std::ssize(paths_);
    std::vector<TextFile> own;
    const absl::Status opened = internal::Catch([&]() -> absl::Status {
      for (int64_t i = count * team_.rank() / team_.size();
           i < count * (team_.rank() + 1) / team_.size(); ++i) {
        GARRAY_ASSIGN_OR_RETURN(const LineReader lines,
                                LineReader::Open(paths_[i], options_.max_record_bytes));
        own.push_back({lines.file_size(), lines.seekable() ? 1 : 0});
      }
      return absl::OkStatus();
    });
    GARRAY_RETURN_IF_ERROR(team_.Agree(opened));
    GARRAY_ASSIGN_OR_RETURN(files_, team_.AllGather(own));
    return absl::OkStatus();
  }

  // Only a rank's last share goes on at a later rank, and only its first began at an earlier one.
  absl::Status NumberLines() {
    struct Counted {
      int64_t file = -1;
      int64_t lines = 0;
    };
    Counted own;
    const absl::Status counted = internal::Catch([&]() -> absl::Status {
      if (shares_.empty()) return absl::OkStatus();
      const FileShare& last = shares_.back();
      if (last.end >= files_[last.file].size) return absl::OkStatus();
      own.file = last.file;
      GARRAY_ASSIGN_OR_RETURN(
          own.lines,
          internal::CountLines(paths_[last.file], options_.max_record_bytes, last.begin, last.end));
      return absl::OkStatus();
    });
    GARRAY_RETURN_IF_ERROR(team_.Agree(counted));
    GARRAY_ASSIGN_OR_RETURN(const std::vector<Counted> all, team_.AllGather(own));
    for (int rank = 0; rank < team_.rank() && !shares_.empty(); ++rank) {
      if (all[rank].file == shares_[0].file) shares_[0].lines_before += all[rank].lines;
    }
    return absl::OkStatus();
  }

  void OpenNextShare() {
    const FileShare& share = shares_[next_share_++];
    absl::StatusOr<LineReader> lines =
        LineReader::Open(paths_[share.file], options_.max_record_bytes);
    if (!lines.ok()) {
      fault_ = {0, std::string(lines.status().message()), lines.status().code()};
    } else if (lines->file_size() != files_[share.file].size) {
      fault_ = {0, "the file has changed, or differs between hosts"};
    } else {
      reader_.emplace(*std::move(lines), share, options_);
    }
  }

  void Stop(LineReader::Fault fault, int line) {
    if (fault_) return;
    fault_ = std::move(fault);
    fault_line_ = line;
  }

  // It reads the file again, so only failures count lines.
  absl::Status Explain() const {
    const std::string& path = paths_[file()];
    GARRAY_ASSIGN_OR_RETURN(
        const int64_t before,
        internal::CountLines(path, options_.max_record_bytes, 0, fault_.offset));
    return {fault_.code, absl::StrCat(path, ":", before + 1 + fault_line_, ": ", fault_.cause)};
  }

  Team team_;
  std::vector<std::string> paths_;
  TextOptions options_;
  std::vector<TextFile> files_;
  std::vector<FileShare> shares_;

  size_t next_share_ = 0;
  std::optional<internal::ShareReader> reader_;  // Of the share before that.

  LineReader::Fault fault_;
  int fault_line_ = 0;  // Within its record.
};

absl::StatusOr<TextReader> TextReader::Open(const Team& team, const std::vector<std::string>& paths,
                                            const TextOptions& options) {
  auto body = std::make_unique<Body>(team, paths, options);
  GARRAY_RETURN_IF_ERROR(body->Plan());
  return TextReader(std::move(body));
}

TextReader::TextReader(std::unique_ptr<Body> body) : body_(std::move(body)) {}
TextReader::TextReader(TextReader&& other) noexcept = default;
TextReader& TextReader::operator=(TextReader&& other) noexcept = default;
TextReader::~TextReader() = default;

std::optional<std::string_view> TextReader::Next() { return body_->Next(); }

int TextReader::file() const { return body_->file(); }

void TextReader::Fail(std::string cause, int line) { body_->Fail(std::move(cause), line); }

absl::Status TextReader::Finish() { return body_->Finish(); }

}  // namespace garray
