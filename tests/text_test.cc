#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "garray/garray.h"
#include "garray/text/text_reader.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using Records = std::vector<std::string>;

class Texts : public TeamTest {
 protected:
  // Collective. Returns the path of a new file of `text`.
  std::string File(const std::string& text, bool gzip = false) {
    std::string path = absl::StrCat(testing::TempDir(), "text", files_++);
    EXPECT_TRUE(team().Sync().ok());
    if (rank() == 0 && gzip) {
      gzFile file = gzopen(path.c_str(), "wb1");
      gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
      gzclose(file);
    } else if (rank() == 0) {
      std::ofstream(path, std::ios::binary) << text;
    }
    EXPECT_TRUE(team().Sync().ok());
    return path;
  }

  // The records of all ranks, sorted. One that contains "bad" is failed at its last line.
  absl::StatusOr<Records> Read(const std::vector<std::string>& paths,
                               const TextOptions& options = {}) {
    GARRAY_ASSIGN_OR_RETURN(auto reader, TextReader::Open(team(), paths, options));
    std::string own;
    own_records_ = 0;
    for (; const std::optional<std::string_view> record = reader.Next(); ++own_records_) {
      if (record->find("bad") != std::string::npos) {
        reader.Fail("it is bad", static_cast<int>(std::ranges::count(*record, '\n')));
      }
      (own += *record) += '\0';
    }
    GARRAY_RETURN_IF_ERROR(reader.Finish());
    GARRAY_ASSIGN_OR_RETURN(const std::vector<char> all,
                            team().AllGather(std::vector(own.begin(), own.end())));
    Records records;
    for (size_t at = 0; at < all.size(); at += records.back().size() + 1)
      records.emplace_back(&all[at]);
    std::ranges::sort(records);
    return records;
  }

  // Of `count` records, each of a title and `lines` more, or if that is negative of up to nine
  // more.
  static Records Sample(int count, int lines) {
    Random random(count);
    Records records;
    for (int i = 0; i < count; ++i) {
      std::string& record = records.emplace_back(absl::StrCat(">", i));
      for (int left = lines >= 0 ? lines : random.Below(10); left > 0; --left) {
        (record += '\n').append(random.Below(i == 5 ? 100'000 : 40), 'x');
      }
    }
    return records;
  }
  static std::string Text(const Records& records) {
    std::string text;
    for (const std::string& record : records) (text += record) += '\n';
    return text;
  }

  int files_ = 0;
  int64_t own_records_ = 0;
};
INSTANTIATE_TEST_SUITE_P(AnyNodes, Texts, testing::Values(0));

TEST_P(Texts, EveryRecordComesOnceHoweverTheFileWasSaved) {
  for (const auto& [lines, options] :
       {std::pair(0, TextOptions()), {3, {.lines_per_record = 4}}, {-1, {.record_start = ">"}}}) {
    for (const int count : {1, 2, lines == 0 ? 100'000 : 15'000}) {
      Records records = Sample(count, lines);
      const std::string text = Text(records);
      std::ranges::sort(records);
      for (const bool gzip : {false, true}) {
        SCOPED_TRACE(absl::StrCat(lines, " lines, ", count, " records, gzip ", gzip));
        for (const std::string& saved :
             {text, "\xEF\xBB\xBF" + absl::StrReplaceAll(text, {{"\n", "\r\n"}}),
              absl::StrReplaceAll(text, {{"\n", "\r"}})}) {
          EXPECT_TRUE(Read({File(saved, gzip)}, options).value() == records);
          if (count > 2) EXPECT_GT(own_records_, count / ranks() / 8);
        }
      }
    }
  }
}

TEST_P(Texts, SeveralFilesOfAllKindsAreShared) {
  Records all;
  std::vector<std::string> paths;
  for (const int count : {0, 3000, 1, 0, 9000, 20, 500, 2}) {
    const Records records = Sample(count, 1);
    all.insert(all.end(), records.begin(), records.end());
    paths.push_back(File(Text(records), /*gzip=*/paths.size() % 3 == 0));
  }
  std::ranges::sort(all);
  EXPECT_TRUE(Read(paths, {.lines_per_record = 2}).value() == all);
  EXPECT_EQ(Read({}).value(), Records());
}

TEST_P(Texts, OddEndsAndBeginnings) {
  EXPECT_EQ(Read({File("b\n\na")}).value(), (Records{"", "a", "b"}));
  EXPECT_EQ(Read({File(std::string("\xFF\xFE\xE9\0\n\0z\0", 8))}).value(),
            (Records{"z", "\xC3\xA9"}));
  EXPECT_EQ(Read({File("a\nb\n\n\n \t\n")}, {.lines_per_record = 2}).value(), Records{"a\nb"});
  EXPECT_EQ(Read({File("a\nb\nc")}, {.lines_per_record = 2}).value(), (Records{"a\nb", "c"}));
  EXPECT_EQ(Read({File("\n\n>a\nb")}, {.record_start = ">"}).value(), Records{">a\nb"});
  EXPECT_EQ(Read({File("x\ny\n>a")}, {.record_start = ">"}).value(), (Records{">a", "x\ny"}));
}

TEST_P(Texts, TheFirstFaultNamesItsFileAndLine) {
  Records records = Sample(20'000, 1);
  records[12'345] += "bad";
  records[19'999] += "bad";
  for (const bool gzip : {false, true}) {
    const std::vector paths = {File("a\nb\n"), File(Text(records), gzip), File("bad")};
    EXPECT_ERROR(Read(paths), kInvalidArgument, paths[1] + ":24692: it is bad");
    EXPECT_ERROR(Read(paths, {.lines_per_record = 2}), kInvalidArgument,
                 paths[1] + ":24692: it is bad");
  }
  const std::string cut = File(Text(records), /*gzip=*/true);
  if (rank() == 0) std::filesystem::resize_file(cut, std::filesystem::file_size(cut) - 9);
  EXPECT_ERROR(Read({cut}), kInvalidArgument, "truncated");
}

TEST_P(Texts, WhatCannotBeReadIsRefused) {
  const std::string good = File("a\n");
  EXPECT_ERROR(Read({good, good + ".missing"}), kNotFound, good + ".missing");
  EXPECT_ERROR(Read({File("PK\3\4")}), kInvalidArgument, "a zip archive");
  EXPECT_ERROR(Read({good}, {.lines_per_record = 0}), kInvalidArgument, "at least 1");
  EXPECT_ERROR(Read({good}, {.lines_per_record = 2, .record_start = ">"}), kInvalidArgument,
               "both");
  const std::string wide = File("a\n" + std::string(300'000, 'x') + "\nb\n");
  EXPECT_ERROR(Read({wide}, {.max_record_bytes = 1 << 16}), kInvalidArgument,
               wide + ":2: the line is longer than the limit of 65536");
  const std::string short_lines = Text(Records(50'000, "x"));
  for (const int before : {0, 28'000, 86'000}) {
    const std::string late =
        File(short_lines + std::string(70'000, 'x') + "\n" + short_lines.substr(0, before));
    EXPECT_ERROR(Read({late}, {.max_record_bytes = 1 << 16}), kInvalidArgument,
                 "the line is longer");
  }
  const std::string tall = File(">a\n>b\n" + Text(Records(50'000, "xx")));
  EXPECT_ERROR(Read({tall}, {.record_start = ">", .max_record_bytes = 1 << 16}), kInvalidArgument,
               tall + ":2: the record is longer");
}

}  // namespace

}  // namespace garray::test
