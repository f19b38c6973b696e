// A libFuzzer target: any bytes give the same graph, or the same error, in any number of parts.

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "tests/graph_files/support.h"

// The first byte chooses the format and the options, and the rest is the file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const int choice = data[0];
  garray::ReadGraphOptions options = {.weighted = (choice & 4) == 0,
                                      .refuse_negative_weights = (choice & 8) != 0};
  if ((choice & 3) != 0) options.format = static_cast<garray::GraphFormat>(choice & 3);
  if ((choice & 19) == 16) options.weight_column = "4";
  if ((choice & 35) == 32) options.source_column = "3";
  const std::string path =
      std::filesystem::temp_directory_path() / ("garray-fuzz-" + std::to_string(getpid()));
  garray::test::WriteFile(path, {reinterpret_cast<const char*>(data) + 1, size - 1});
  const bool same = garray::test::ReadInParts(path, 1, options) ==
                    garray::test::ReadInParts(path, 2 + (choice >> 6), options);
  std::remove(path.c_str());
  if (!same) std::abort();
  return 0;
}
