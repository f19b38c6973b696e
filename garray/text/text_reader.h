#ifndef GARRAY_TEXT_TEXT_READER_H_
#define GARRAY_TEXT_TEXT_READER_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/handle.h"
#include "garray/team/team.h"
#include "garray/text/text_options.h"  // IWYU pragma: export

namespace garray {

// Gives each rank its share of the records of some text files. docs/text.md is its manual.
//
//   GARRAY_ASSIGN_OR_RETURN(auto reader, garray::TextReader::Open(team, {"a.txt", "b.txt.gz"}));
//   while (const std::optional<std::string_view> line = reader.Next()) {
//     if (!Parse(*line)) reader.Fail("expected two numbers");
//   }
//   GARRAY_RETURN_IF_ERROR(reader.Finish());
//
// Every record goes to one rank, and a rank's come in the order of the files. A file may be gzip,
// or UTF-16 with a byte-order mark, and its lines may end in LF, CRLF or CR.
class TextReader {
 public:
  // Collective. Every rank can read every file. An error names the file that is missing, is no
  // regular file, or is packed in another way.
  static absl::StatusOr<TextReader> Open(const Team& team, const std::vector<std::string>& paths,
                                         const TextOptions& options = {});

  TextReader(TextReader&& other) noexcept;
  TextReader& operator=(TextReader&& other) noexcept;
  ~TextReader();

  // This rank's next record, valid until the next call, or nothing at the end of its share or after
  // a fault. It has no byte-order mark and no final line ending, and '\n' between its lines.
  std::optional<std::string_view> Next();

  // The position among the paths of the file that it is from.
  int file() const;

  // Notes that the last record is wrong, at its line number `line`, counted from 0.
  void Fail(std::string cause, int line = 0);

  // Collective. Returns the first fault in the order of the files, as `FILE:LINE: cause`: one that
  // was noted, a record over the limit, or damage to a file. It is the same for any number of
  // ranks.
  absl::Status Finish();

 private:
  class Body;

  explicit TextReader(std::unique_ptr<Body> body);

  internal::Handle<std::unique_ptr<Body>> body_;
};

}  // namespace garray

#endif  // GARRAY_TEXT_TEXT_READER_H_
