// Prints the most frequent words of a file, as `count word`, ties in byte order.
//
//   mpirun -n 4 bazel-bin/examples/wordcount FILE [--top=N]
//
// Words lie between ASCII white space. Each rank reads a share of the file, a chunk at a time, and
// takes the words that begin there. A map from word to count adds them up, and grows as it must.

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "examples/team_options.h"
#include "garray/garray.h"

namespace {

using Counts = garray::HashMap<std::string, int64_t>;

constexpr int64_t kChunk = 4 << 20;

bool IsSpace(char c) { return absl::ascii_isspace(static_cast<unsigned char>(c)); }

class TextFile {
 public:
  absl::Status Open(const std::string& path) {
    path_ = path;
    std::error_code error;
    if (std::filesystem::is_other(path, error)) return Fail("it is a pipe or a device, not a file");
    end_ = static_cast<int64_t>(std::filesystem::file_size(path, error));
    if (error) return Fail(error.message());
    file_.open(path, std::ios::binary);
    if (!file_) return Fail(std::generic_category().message(errno));
    GARRAY_ASSIGN_OR_RETURN(const std::string start, Read(0, 3));
    if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
      return Fail("it is UTF-16: save it as UTF-8");
    }
    if (start.starts_with("\x1f\x8b")) return Fail("it is compressed: gunzip it");
    begin_ = start == "\xef\xbb\xbf" ? 3 : 0;  // A byte-order mark is no part of a word.
    return absl::OkStatus();
  }

  int64_t begin() const { return begin_; }
  int64_t end() const { return end_; }

  // The whole words that begin from byte `first` up to `last`.
  absl::StatusOr<std::string> WordsBetween(int64_t first, int64_t last, int64_t longest) {
    if (first == last) return "";
    const int64_t from = std::max(first - 1, begin_);
    GARRAY_ASSIGN_OR_RETURN(std::string text, Read(from, last));
    if (from < first) text.erase(text.begin(), std::ranges::find_if(text, IsSpace));
    for (int64_t at = last; at < end_ && !text.empty() && !IsSpace(text.back()); at += kStep) {
      if (at - last > longest) return Fail(absl::StrCat("a word is over ", longest, " bytes long"));
      GARRAY_ASSIGN_OR_RETURN(const std::string more, Read(at, at + kStep));
      const auto space = std::ranges::find_if(more, IsSpace);
      text.append(more.begin(), space == more.end() ? space : space + 1);
    }
    return text;
  }

 private:
  static constexpr int64_t kStep = 4096;

  absl::StatusOr<std::string> Read(int64_t first, int64_t last) {
    std::string text(std::min(last, end_) - first, '\0');
    if (!file_.seekg(first).read(text.data(), std::ssize(text))) return Fail("a read failed");
    return text;
  }

  absl::Status Fail(const std::string& cause) const {
    return absl::InvalidArgumentError(absl::StrCat("cannot read ", path_, ": ", cause));
  }

  std::string path_;
  std::ifstream file_;
  int64_t begin_ = 0;
  int64_t end_ = 0;
};

std::vector<std::string_view> Split(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* const end = std::find_if(at, text.end(), IsSpace);
    if (end != at) words.emplace_back(at, end);
    at = std::find_if_not(end, text.end(), IsSpace);
  }
  return words;
}

absl::Status Count(const std::string& path, Counts& counts) {
  const garray::Team& team = counts.team();
  TextFile file;
  GARRAY_RETURN_IF_ERROR(team.Agree(file.Open(path)));
  GARRAY_RETURN_IF_ERROR(team.Agree("wordcount", absl::StrCat("a file of ", file.end(), " bytes")));
  const int64_t chunk = std::min(kChunk, (file.end() / team.size()) + 1);
  for (int64_t round = file.begin(); round < file.end(); round += chunk * team.size()) {
    const int64_t first = std::min(round + (chunk * team.rank()), file.end());
    const absl::StatusOr<std::string> text =
        file.WordsBetween(first, std::min(first + chunk, file.end()), counts.max_entry_bytes() - 8);
    GARRAY_RETURN_IF_ERROR(team.Agree(text.status()));
    GARRAY_RETURN_IF_ERROR(counts.CollectiveAccumulate(Split(*text), 1));
  }
  return absl::OkStatus();
}

// The least of these come first.
template <class Word>
void KeepTop(std::vector<std::pair<int64_t, Word>>& ranking, int64_t top) {
  const auto end = ranking.begin() + std::min(top, std::ssize(ranking));
  std::ranges::partial_sort(ranking, end, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : a.second < b.second;
  });
  ranking.erase(end, ranking.end());
}

absl::Status PrintTop(const Counts& counts, int64_t top) {
  std::vector<std::pair<int64_t, std::string_view>> own;
  for (const auto& [word, count] : counts.Local()) own.emplace_back(count, word);
  KeepTop(own, top);
  std::vector<std::pair<int64_t, std::string>> all;
  GARRAY_RETURN_IF_ERROR(garray::Exchange<std::string_view>(
      counts.team(),
      [&](garray::Outbox<std::string_view>& outbox) {
        for (const auto& [count, word] : own) {
          outbox.Send(0, std::string(reinterpret_cast<const char*>(&count), 8).append(word));
        }
      },
      [&](int /*source*/, std::string_view message) {
        message.copy(reinterpret_cast<char*>(&all.emplace_back(0, message.substr(8)).first), 8);
      }));
  KeepTop(all, top);
  for (const auto& [count, word] : all) std::cout << count << ' ' << word << '\n';
  return std::cout.flush() ? absl::OkStatus() : absl::UnavailableError("cannot write the result");
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    std::string path;
    int64_t top = 10;
    garray::examples::CommandLine command_line("Prints the most frequent words of a file.");
    command_line.AddArgument("FILE", path, "Text, with words between ASCII white space");
    command_line.AddOption("--top", top, "How many words to print", 0,
                           std::numeric_limits<int64_t>::max());
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    if (!proceed) return absl::OkStatus();
    GARRAY_ASSIGN_OR_RETURN(Counts counts, Counts::Create(team, {.name = "word counts"}));
    GARRAY_RETURN_IF_ERROR(Count(path, counts));
    return PrintTop(counts, top);
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}
