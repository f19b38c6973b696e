#include "garray/graph/files/internal/columns.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "garray/graph/files/internal/fields.h"

namespace garray::graph_internal {
namespace {

constexpr int64_t kNone = Columns::kNone;

bool IsOneOf(absl::string_view word, std::initializer_list<absl::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::optional<int> PickedNumber(const std::string& pick) {
  int number = 0;
  return absl::SimpleAtoi(pick, &number) ? std::optional(number) : std::nullopt;
}

int64_t FindName(const Row& names, const std::string& name) {
  const auto at = std::ranges::find(names.cells, absl::AsciiStrToLower(name));
  return at == names.cells.end() ? kNone : at - names.cells.begin();
}

// Of several columns with `role`, such as "source" and "source_id", the first that holds a number.
int64_t FindRole(const TableTop& table, Role role) {
  int64_t found = kNone;
  for (int64_t column = 0; column < std::ssize(table.names.cells); ++column) {
    if (RoleOf(table.names.cells[column]) != role) continue;
    if (IsNumber(table.first.Cell(column))) return column;
    if (found == kNone) found = column;
  }
  return found;
}

// Sets `column` if `pick` is not empty.
absl::Status Pick(const TableTop& table, const char* flag, const std::string& pick,
                  int64_t& column) {
  if (pick.empty()) return absl::OkStatus();
  const std::optional<int> number = PickedNumber(pick);
  column = number ? int64_t{*number} - 1 : FindName(table.names, pick);
  if (column >= 0) return absl::OkStatus();
  const std::vector<std::string>& names = table.names.cells;
  return absl::InvalidArgumentError(absl::StrCat(
      flag, " is \"", pick, "\", but ",
      number          ? "columns count from 1"
      : names.empty() ? "no header row names the columns of this edge; give a number"
                      : absl::StrCat("the columns are named ", absl::StrJoin(names, ", "))));
}

// Completes the ids that the options left open.
absl::Status ChooseIds(const TableTop& table, Columns& columns) {
  const bool picked = columns.source != kNone || columns.target != kNone;
  const int64_t source = columns.source != kNone ? columns.source : FindRole(table, Role::kSource);
  const int64_t target = columns.target != kNone ? columns.target : FindRole(table, Role::kTarget);
  // The usual columns are the first two that are not the weight's.
  const int64_t first = columns.weight == 0 ? 1 : 0;
  const int64_t second = columns.weight == 0 || columns.weight == 1 ? 2 : 1;
  if (picked || (source != kNone && target != kNone)) {
    columns.source = source != kNone ? source : first;
    columns.target = target != kNone ? target : second;
    return absl::OkStatus();
  }
  const std::vector<std::string>& names = table.names.cells;
  if (names.size() >= 3 && table.first.cells.size() >= 3 && !table.first.cells[0].empty() &&
      (names[0].empty() || names[0].starts_with("unnamed:"))) {
    return absl::InvalidArgumentError(
        "the header row leaves the first column unnamed, so it may be a row index and not the "
        "sources; pick the columns with --source-column and --target-column");
  }
  columns.source = first;
  columns.target = second;
  if (!names.empty() &&
      (second != 1 || (source != kNone && source != 0) || (target != kNone && target != 1))) {
    columns.warning = absl::StrCat(
        "this row does not name both a source and a target, so they are taken from columns ",
        first + 1, " and ", second + 1, "; pick them with --source-column and --target-column");
  }
  return absl::OkStatus();
}

// The letters and digits of a column's name. A type or a unit may follow them, as in "weight:float"
// and "weight (kg)". A phrase such as "from: the census" is no name, and stays whole.
std::string BareName(const std::string& name) {
  if (absl::StrContains(name, ": ")) return name;
  std::string word = name.substr(0, name.find_first_of(":([", 1));
  std::erase_if(word, [](char c) { return !absl::ascii_isalnum(c); });
  return word;
}

// Whether `cell` is text, and not a number or a way to write that one is missing.
bool IsWord(std::string_view cell) {
  return !cell.empty() && absl::ascii_isalpha(cell[0]) &&
         !IsOneOf({cell.data(), cell.size()},
                  {"na", "n/a", "nan", "null", "none", "inf", "infinity"});
}

// Takes the first column after the ids that may be a weight. Returns a warning if its name does not
// sound like one, or if another column may be.
std::string GuessWeight(const TableTop& table, Columns& columns) {
  const std::vector<std::string>& names = table.names.cells;
  const bool trust_names = table.clearly_named || table.names.separator != ' ';
  const int64_t usual = std::max(columns.source, columns.target) + 1;
  const auto may_be_weight = [&](int64_t column) {
    if (!trust_names || column >= std::ssize(names) || names[column].empty()) return true;
    if (RoleOf(names[column]) != Role::kUnknown) return false;
    if (IsMeasure(names[column])) return true;
    const std::string_view cell = table.first.Cell(column);
    if (column == usual) return !table.clearly_named || !IsWord(cell);
    return !cell.empty() && !IsWord(cell);
  };
  columns.weight = usual;
  while (!may_be_weight(columns.weight)) ++columns.weight;
  if (!trust_names) return "";

  const std::string name(table.names.Cell(columns.weight));
  const auto warning = [](const std::string& choice) {
    return absl::StrCat("no column is named weight, so the weights are ", choice,
                        "; pick their column with --weight-column, or use --unweighted");
  };
  const std::string taken = absl::StrCat("taken from \"", name, "\"");
  for (int64_t column = 0; column < std::ssize(names); ++column) {
    if (column != columns.source && column != columns.target && column != columns.weight &&
        RoleOf(names[column]) == Role::kUnknown && IsNumber(table.first.Cell(column))) {
      return warning(absl::StrCat(name.empty() ? "not taken" : taken + " and not", " from \"",
                                  names[column], "\""));
    }
  }
  return table.clearly_named && !name.empty() && !IsMeasure(name) ? warning(taken) : "";
}

}  // namespace

Row Row::Split(std::string_view text, char separator) {
  const std::string ended = std::string(text) + '\n';
  Fields line(ended, {.separator = separator});
  line.NextLine();
  Row row = {.separator = separator};
  while (!line.AtLineEnd()) row.cells.push_back(absl::AsciiStrToLower(std::string(line.Cell())));
  if (line.EndsWithSeparator()) row.cells.emplace_back();
  return row;
}

std::string_view Row::Cell(int64_t column) const {
  return column < std::ssize(cells) ? cells[column] : std::string_view();
}

int64_t Row::Filled() const {
  int64_t count = std::ssize(cells);
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

bool IsNumber(std::string_view text) {
  double number = 0;
  return absl::SimpleAtod({text.data(), text.size()}, &number) && std::isfinite(number);
}

Role RoleOf(const std::string& name) {
  const std::string word = BareName(name);
  absl::string_view stem = word;
  for (const char* suffix : {"id", "index", "node", "vertex"}) absl::ConsumeSuffix(&stem, suffix);
  for (const char* prefix : {"id", "node", "vertex"}) absl::ConsumePrefix(&stem, prefix);
  // By themselves, "start" and "end" may be times.
  const bool bare = stem == word;
  if (IsOneOf(stem, {"source", "src", "from", "origin"}) || (!bare && stem == "start")) {
    return Role::kSource;
  }
  if (IsOneOf(stem, {"target", "tgt", "trg", "destination", "dest", "dst", "to"}) ||
      (!bare && stem == "end")) {
    return Role::kTarget;
  }
  if (IsOneOf(word, {"weight", "weights", "edgeweight", "linkweight"})) return Role::kWeight;
  if (IsOneOf(word, {"", "id", "edgeid", "index", "unnamed", "key", "label", "name", "type", "kind",
                     "timestamp", "timeset", "unixts", "date", "year"})) {
    return Role::kDetail;
  }
  return Role::kUnknown;
}

bool IsMeasure(const std::string& name) {
  return BareName(name) == "combinedscore" ||
         IsOneOf(BareName(name), {"w", "wt", "value", "length", "distance", "dist", "km", "miles",
                                  "cost", "capacity", "count", "score", "rating", "strength"});
}

bool PicksColumns(const ReadGraphOptions& options) {
  return !(options.source_column + options.target_column + options.weight_column).empty();
}

bool HasPickedNames(const Row& names, const ReadGraphOptions& options) {
  bool any = false;
  for (const std::string* pick :
       {&options.source_column, &options.target_column, &options.weight_column}) {
    if (pick->empty() || PickedNumber(*pick)) continue;
    if (FindName(names, *pick) == kNone) return false;
    any = true;
  }
  return any;
}

absl::StatusOr<Columns> ChooseColumns(const TableTop& table, const ReadGraphOptions& options) {
  Columns columns = {.source = kNone,
                     .target = kNone,
                     .weight = kNone,
                     .separator = table.first.separator,
                     .has_names = table.clearly_named,
                     .name_count = std::ssize(table.names.cells)};
  const std::string& weight = options.weight_column;
  absl::Status status = Pick(table, "--source-column", options.source_column, columns.source);
  status.Update(Pick(table, "--target-column", options.target_column, columns.target));
  if (table.first.Cell(2).starts_with('{') && !weight.empty() && !PickedNumber(weight)) {
    columns.weight = 2;
    columns.weight_key = weight;
  } else {
    status.Update(Pick(table, "--weight-column", weight, columns.weight));
  }
  if (weight.empty() && table.names.cells.size() >= 3) {
    const int64_t named = FindRole(table, Role::kWeight);
    if (named != columns.source && named != columns.target) columns.weight = named;
  }
  status.Update(ChooseIds(table, columns));
  if (!status.ok()) return status;
  if (columns.weight == kNone) {
    const std::string warning = GuessWeight(table, columns);
    if (columns.warning.empty() && options.weighted && !options.discard_weights) {
      columns.warning = warning;
    }
  }
  std::array all = {columns.source, columns.target, columns.weight};
  std::ranges::sort(all);
  if (const auto* twice = std::ranges::adjacent_find(all); twice != all.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("column ", *twice + 1, " would be two of the source, the target and the ",
                     "weight; give --source-column, --target-column and --weight-column one each"));
  }

  if (const int64_t type = FindName(table.names, "type"); type != kNone) {
    columns.undirected = table.first.Cell(type) == "undirected";
    if (columns.undirected || table.first.Cell(type) == "directed") columns.direction = type;
  }
  return columns;
}

}  // namespace garray::graph_internal
