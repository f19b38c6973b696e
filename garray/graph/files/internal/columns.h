// Which columns of an edge list hold the source, the target and the weight.
#ifndef GARRAY_GRAPH_FILES_INTERNAL_COLUMNS_H_
#define GARRAY_GRAPH_FILES_INTERNAL_COLUMNS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "garray/graph/files/options.h"

namespace garray::graph_internal {

// A line cut into fields, which are in lower case and without quotes.
struct Row {
  // A `separator` of a space stands for any blanks.
  static Row Split(std::string_view text, char separator);

  // Empty beyond the row.
  std::string_view Cell(int64_t column) const;
  // How many fields there are up to the last that is not empty.
  int64_t Filled() const;

  std::vector<std::string> cells;
  char separator = ' ';
};

bool IsNumber(std::string_view text);

// What a column's name says of it. kDetail, as "label" or "timestamp", is surely not the weight.
enum class Role : uint8_t { kSource, kTarget, kWeight, kDetail, kUnknown };
Role RoleOf(const std::string& name);
// Whether a column of this name usually holds the weights, if none is named "weight".
bool IsMeasure(const std::string& name);

// The top of an edge list.
struct TableTop {
  Row names;                   // Of the columns. There may be none.
  Row first;                   // The first edge.
  bool clearly_named = false;  // The names are surely names, and not the words of a title.
};

// Columns count from 0 here.
struct Columns {
  static constexpr int64_t kNone = -1;

  int64_t source = 0;
  int64_t target = 1;
  int64_t weight = 2;
  std::string weight_key = "weight";  // If that column holds NetworkX's attributes.
  int64_t direction = kNone;          // Gephi's "Type", which is "Directed" or "Undirected".
  bool undirected = false;            // What that says of the first edge.
  char separator = ' ';               // As in Row.
  bool has_names = false;             // A header row clearly names the columns.
  int64_t name_count = 0;
  std::string warning;  // What was guessed, if anything.
};

bool PicksColumns(const ReadGraphOptions& options);
// Whether the options pick some columns by name, and `names` has all of those.
bool HasPickedNames(const Row& names, const ReadGraphOptions& options);

// Follows the options, then the names, and then the usual order.
absl::StatusOr<Columns> ChooseColumns(const TableTop& table, const ReadGraphOptions& options);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_FILES_INTERNAL_COLUMNS_H_
