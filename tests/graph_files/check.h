// Reads texts as files, for the tests of the parsers.
#ifndef TESTS_GRAPH_FILES_CHECK_H_
#define TESTS_GRAPH_FILES_CHECK_H_

#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "tests/graph_files/support.h"

namespace garray::test {

// Returns what ReadInParts does, without the file's name, and checks that it is the same in any
// number of parts. For a short text, 64 parts put a boundary at every byte.
inline std::string Read(const char* name, std::string_view text,
                        const ReadGraphOptions& options = {}) {
  const std::string path = testing::TempDir() + name;
  WriteFile(path, text);
  const std::string whole = ReadInParts(path, 1, options);
  for (const int parts : {2, 3, text.size() < 1000 ? 64 : 5}) {
    EXPECT_TRUE(ReadInParts(path, parts, options) == whole) << parts << " parts";
  }
  return absl::StrReplaceAll(whole, {{path, ""}});
}

struct Case {
  std::string_view text;
  std::string_view expected;      // The edges, or how an error begins after the file's name.
  std::string_view warning = {};  // How the one warning begins after that name, if there is one.
};

// Reads each case, after `prefix`, with every line ending.
inline void Check(const char* name, std::string_view prefix, std::initializer_list<Case> cases,
                  const ReadGraphOptions& options = {}) {
  for (const auto& [text, expected, warning] : cases) {
    for (const char* ending : {"\n", "\r\n", "\r"}) {
      const std::string file =
          absl::StrReplaceAll(std::string(prefix).append(text), {{"\n", ending}});
      std::string outcome = Read(name, file, options);
      std::string wanted(expected);
      if (!warning.empty()) wanted.append("\n").append(warning);
      const bool in_part =
          expected.starts_with(':') || expected.starts_with(' ') || !warning.empty();
      EXPECT_EQ(outcome.find('\n', wanted.size()), std::string::npos) << outcome;
      if (in_part && outcome.starts_with(wanted)) outcome.resize(wanted.size());
      EXPECT_EQ(outcome, wanted) << file;
    }
  }
}

}  // namespace garray::test

#endif  // TESTS_GRAPH_FILES_CHECK_H_
