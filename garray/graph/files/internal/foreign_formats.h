// Recognises formats that garray does not read, so that it can refuse them by name.
#ifndef GARRAY_GRAPH_FILES_INTERNAL_FOREIGN_FORMATS_H_
#define GARRAY_GRAPH_FILES_INTERNAL_FOREIGN_FORMATS_H_

#include <string>
#include <string_view>

namespace garray::graph_internal {

// Returns what a file that begins with `start` is, in words that follow "is", or null.
const char* ForeignTextFormat(const std::string& path, std::string_view start);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_FILES_INTERNAL_FOREIGN_FORMATS_H_
