#ifndef GARRAY_TEXT_TEXT_OPTIONS_H_
#define GARRAY_TEXT_TEXT_OPTIONS_H_

#include <cstdint>
#include <string>

namespace garray {

// What a TextReader takes for a record: by default a line. The same on every rank. Set at most one
// of the first two.
struct TextOptions {
  // So many lines, as 4 for FASTQ. The last record of a file may have fewer. One of only blank
  // lines is skipped. Above 1, opening counts the lines of a plain file.
  int lines_per_record = 1;
  // A line that begins with this, as ">" for FASTA, and those up to the next. What a file has
  // before the first is a record too, unless it is only blank lines.
  std::string record_start = {};

  // A longer record is an error. It is at least 64 KiB.
  int64_t max_record_bytes = int64_t{1} << 30;
};

}  // namespace garray

#endif  // GARRAY_TEXT_TEXT_OPTIONS_H_
