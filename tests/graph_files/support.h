#ifndef TESTS_GRAPH_FILES_SUPPORT_H_
#define TESTS_GRAPH_FILES_SUPPORT_H_

#include <string>
#include <string_view>

#include "garray/graph/files/options.h"

namespace garray::test {

void WriteFile(const std::string& path, std::string_view bytes);
std::string Gzip(std::string_view bytes);

// Reads a file as so many ranks would, one after another. Returns the error, or else the sorted
// edges, as in "1>2 3>4:0.5". Undirected ones look like "1-2", and a header that makes vertices 1
// to 7 adds "[7]" in front. Each warning follows on a line of its own.
std::string ReadInParts(const std::string& path, int parts, const ReadGraphOptions& options = {});

}  // namespace garray::test

#endif  // TESTS_GRAPH_FILES_SUPPORT_H_
