#include "examples/kmer_parts/counting.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "examples/kmer_parts/kmer.h"
#include "garray/garray.h"
#include "garray/text/line_reader.h"
#include "garray/text/text_reader.h"

namespace kmers {
namespace {

using Updates = garray::MapUpdateBuffer<Kmer, uint64_t>;

// What a byte of a sequence is, if it is no base.
enum Letter : uint8_t { kUnknownBase = 4, kBlank, kForeign };

constexpr std::array<uint8_t, 256> kMeanings = [] {
  std::array<uint8_t, 256> meanings = {};
  meanings.fill(kForeign);
  for (int letter = 'A'; letter <= 'Z'; ++letter) {
    const size_t base = std::min<size_t>(kLetters.find(static_cast<char>(letter)), kUnknownBase);
    meanings[letter] = meanings[letter - 'A' + 'a'] = static_cast<uint8_t>(base);
  }
  meanings['-'] = meanings['.'] = meanings['*'] = kUnknownBase;
  meanings[' '] = meanings['\t'] = meanings['\n'] = kBlank;
  return meanings;
}();

// `sequence` begins at line 1 of its record.
void CountSequence(std::string_view sequence, Shape shape, Updates& updates,
                   garray::TextReader& reader) {
  Kmer kmer = 0;
  Kmer other_strand = 0;
  int64_t known = 0;  // Bases in a row.
  for (const char& letter : sequence) {
    const uint64_t base = kMeanings[static_cast<uint8_t>(letter)];
    if (base < kUnknownBase) {
      kmer = shape.Shift(kmer, base);
      other_strand = (other_strand >> 2) | ((3 - base) << (2 * (shape.k - 1)));
      if (++known >= shape.k) updates.Push(std::min(kmer, other_strand), 1);
    } else if (base == kUnknownBase) {
      known = 0;
    } else if (base == kForeign) {
      return reader.Fail("a sequence has something other than letters",
                         1 + static_cast<int>(std::count(sequence.data(), &letter, '\n')));
    }
  }
}

// Takes the first line off `lines`.
std::string_view TakeLine(std::string_view& lines) {
  const std::string_view line = lines.substr(0, lines.find('\n'));
  lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

std::string_view SequenceOfFasta(std::string_view record, garray::TextReader& reader) {
  if (TakeLine(record).starts_with('>')) return record;
  reader.Fail("a FASTA file begins with '>', and a FASTQ file with '@'");
  return {};
}

std::string_view SequenceOfFastq(std::string_view record, garray::TextReader& reader) {
  const std::string_view name = TakeLine(record);
  const std::string_view sequence = TakeLine(record);
  const std::string_view separator = TakeLine(record);
  const std::string_view qualities = TakeLine(record);
  if (!name.starts_with('@')) {
    reader.Fail("a FASTQ record has four lines, and begins with '@'");
  } else if (!separator.starts_with('+')) {
    reader.Fail("a FASTQ record has four lines, and the third begins with '+'", 2);
  } else if (qualities.size() != sequence.size()) {
    reader.Fail(
        absl::StrCat("there are ", sequence.size(), " bases but ", qualities.size(), " qualities"),
        3);
  } else {
    return sequence;
  }
  return {};
}

// Any trouble with the file is left for the TextReader to report.
bool IsFastq(const std::string& path) {
  absl::StatusOr<garray::LineReader> lines = garray::LineReader::Open(path, 0);
  const std::string_view start = lines.ok() ? lines->Peek() : "";
  return start.substr(std::min(start.find_first_of("@>"), start.size())).starts_with('@');
}

}  // namespace

absl::StatusOr<Counts> Count(const garray::Team& team, const std::string& path, Shape shape) {
  const bool fastq = IsFastq(path);
  GARRAY_ASSIGN_OR_RETURN(
      auto reader,
      garray::TextReader::Open(
          team, {path}, {.lines_per_record = fastq ? 4 : 1, .record_start = fastq ? "" : ">"}));
  GARRAY_ASSIGN_OR_RETURN(Counts counts, Counts::Create(team, {.name = "k-mers", .grows = true}));
  GARRAY_ASSIGN_OR_RETURN(Updates updates, Updates::Create(counts));
  while (const std::optional<std::string_view> record = reader.Next()) {
    CountSequence((fastq ? SequenceOfFastq : SequenceOfFasta)(*record, reader), shape, updates,
                  reader);
  }
  GARRAY_RETURN_IF_ERROR(team.Agree(updates.Flush()));
  GARRAY_RETURN_IF_ERROR(reader.Finish());
  return counts;
}

}  // namespace kmers
