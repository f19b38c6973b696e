// The command line of an example program, parsed once garray::Run has started the ranks.

#ifndef EXAMPLES_COMMAND_LINE_H_
#define EXAMPLES_COMMAND_LINE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

namespace garray::examples {

// Every rank declares the same arguments and calls Parse:
//
//   CommandLine command_line("Counts the lines of a file.");
//   command_line.AddArgument("FILE", path, "The file to read");
//   GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
//   if (!proceed) return absl::OkStatus();
class CommandLine {
 public:
  explicit CommandLine(const std::string& description);
  ~CommandLine();

  // A required positional argument, which Parse stores in `value`.
  void AddArgument(const std::string& name, std::string& value, const std::string& help);

  // An option such as "--top", from `min` to `max`. What `value` holds now is its default.
  void AddOption(const std::string& name, int64_t& value, const std::string& help, int64_t min,
                 int64_t max);

  // An option such as "--picture", which takes a path. If it is not given, `value` stays as it is.
  void AddFile(const std::string& name, std::string& value, const std::string& help);

  // An option that takes one of `choices`. What `value` holds now is its default.
  void AddChoice(const std::string& name, std::string& value, const std::string& help,
                 const std::vector<std::string>& choices);

  // A switch such as "--collective", which sets `value` if it is given.
  void AddFlag(const std::string& name, bool& value, const std::string& help);

  // Returns true if the program should go on, and false after --help, which rank 0 prints. A usage
  // error is InvalidArgument on every rank, for garray::Run to print once.
  absl::StatusOr<bool> Parse(int argc, char** argv, int rank);

 private:
  std::unique_ptr<CLI::App> app_;
};

}  // namespace garray::examples

#endif  // EXAMPLES_COMMAND_LINE_H_
