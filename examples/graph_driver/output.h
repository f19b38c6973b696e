// Writes text that the ranks hold in parts.

#ifndef EXAMPLES_GRAPH_DRIVER_OUTPUT_H_
#define EXAMPLES_GRAPH_DRIVER_OUTPUT_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "garray/garray.h"

namespace garray::examples {

// A file, or a stream such as a pipe or standard output ("-" or /dev/stdout).
//
// Each rank writes its own part of a file, under a temporary name that replaces the real one when
// all have succeeded. A stream is written by rank 0, which fetches a little at a time.
class Output {
 public:
  // Collective. Checks that `path` can be written and is none of `inputs`, and changes nothing.
  static absl::StatusOr<Output> Prepare(const Team& team, const std::string& path,
                                        const std::vector<std::string>& inputs);

  bool is_standard_output() const { return kind_ == Kind::kStandardOutput; }

  // Collective. Writes the ranks' texts in their order.
  absl::Status Write(const std::string& own_text) const;

 private:
  enum class Kind : uint8_t { kFile, kStandardOutput, kStandardError, kOtherStream };

  Output(Team team, std::string path) : team_(std::move(team)), path_(std::move(path)) {}

  absl::Status Inspect(const std::vector<std::string>& inputs);
  absl::Status WriteFile(const std::string& own_text, bool keep) const;
  absl::Status WriteStream(const Array<char>& text) const;
  // OK if `succeeded`, and otherwise the error in errno.
  absl::Status Check(bool succeeded) const;

  Team team_;
  std::string path_;
  Kind kind_ = Kind::kFile;
  std::string target_;  // On rank 0: where `path_` leads, through any symbolic links.
};

}  // namespace garray::examples

#endif  // EXAMPLES_GRAPH_DRIVER_OUTPUT_H_
