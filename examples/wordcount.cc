// Prints the most frequent words of a file, as `count word`, ties in byte order.
//
//   mpirun -n 4 bazel-bin/examples/wordcount FILE [--top=N]
//
// Words lie between ASCII white space. The file may be gzip or UTF-16. Each rank reads a share of
// its lines, and a map from word to count adds them up, and grows as it must.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "examples/team_options.h"
#include "garray/garray.h"
#include "garray/text/text_reader.h"

namespace {

using Counts = garray::HashMap<std::string, int64_t>;

constexpr int64_t kChunk = 4 << 20;

bool IsSpace(char c) { return absl::ascii_isspace(static_cast<unsigned char>(c)); }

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
  GARRAY_ASSIGN_OR_RETURN(auto reader, garray::TextReader::Open(team, {path}));
  const int64_t longest = counts.max_entry_bytes() - int64_t{sizeof(int64_t)};
  const auto too_long = [&](std::string_view text) { return std::ssize(text) > longest; };
  for (bool more = true; more;) {
    std::string text;
    std::optional<std::string_view> line;
    while (std::ssize(text) < kChunk && (line = reader.Next())) {
      if (too_long(*line) && std::ranges::any_of(Split(*line), too_long)) {
        reader.Fail(absl::StrCat("a word is over ", longest, " bytes long"));
      } else {
        (text += *line) += ' ';
      }
    }
    GARRAY_RETURN_IF_ERROR(counts.CollectiveAccumulate(Split(text), 1));
    GARRAY_ASSIGN_OR_RETURN(more, team.AllReduce(line.has_value(), garray::Op::kOr));
  }
  return reader.Finish();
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
  using Counted = garray::Packet<int64_t, char>;
  GARRAY_RETURN_IF_ERROR(garray::Exchange<Counted>(
      counts.team(),
      [&](garray::Outbox<Counted>& outbox) {
        for (const auto& [count, word] : own) outbox.Send(0, {count, word});
      },
      [&](int /*source*/, const Counted& word) {
        all.emplace_back(word.head, std::string(word.values.begin(), word.values.end()));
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
