#include "garray/graph/files/internal/preamble.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace garray::graph_internal {
namespace {

constexpr size_t kMostSkippedKept = 32;

// What separates the fields of `line`. Names may hold blanks, so among names those come last.
char SeparatorOf(Fields line) {
  const std::string_view text = line.Rest();
  if (IsNumber(line.Word())) {
    const std::string_view taken = text.substr(0, text.size() - line.Rest().size());
    for (const char mark : {',', ';', '|', '\t'}) {
      if (taken.find(mark) != std::string_view::npos) return mark;
    }
    return ' ';
  }
  for (const char mark : {'\t', ';', '|', ','}) {
    if (Row::Split(text, mark).cells.size() > 1) return mark;
  }
  return ' ';
}

bool MayBeWeight(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  return IsNumber(cell) || cell.starts_with('{');
}

// Whether a row is two names, and then nothing or a weight.
bool IsEdgeOfNames(const Row& row) {
  return row.cells.size() == 2 || (row.cells.size() > 2 && MayBeWeight(row.cells[2]));
}

// Whether `mark` stands in `text` outside double quotes and braces.
bool HasBare(std::string_view text, char mark) {
  bool quoted = false;
  int64_t depth = 0;
  for (const char c : text) {
    quoted ^= c == '"';
    if (quoted) continue;
    depth += (c == '{' ? 1 : 0) - (c == '}' ? 1 : 0);
    if (c == mark && depth <= 0) return true;
  }
  return false;
}

// Whether bars, and blanks too, split `text` into an edge, and nothing says which is meant. A bar
// in both names, as in gi|123 gi|456, is part of them.
bool BarsAreInDoubt(std::string_view text) {
  const Row words = Row::Split(text, ' ');
  if (!HasBare(text, '|') || !IsEdgeOfNames(words) || !IsEdgeOfNames(Row::Split(text, '|')))
    return false;
  return absl::StrContains(words.cells[0], '|') != absl::StrContains(words.cells[1], '|');
}

// What separates the fields of an edge between names.
char SeparatorOfNames(std::string_view text) {
  if (HasBare(text, '\t')) return '\t';
  const Row words = Row::Split(text, ' ');
  const bool blanks_fit = IsEdgeOfNames(words);
  for (const char mark : {';', ','}) {
    // The comma of "ann bob 0,5" is the weight's.
    const bool in_weight = blanks_fit && words.cells.size() > 2 &&
                           absl::StrContains(words.cells[2], mark) &&
                           !absl::StrContains(words.cells[0] + words.cells[1], mark);
    if (HasBare(text, mark) && !in_weight) return mark;
  }
  return HasBare(text, '|') && (!blanks_fit || BarsAreInDoubt(text)) ? '|' : ' ';
}

// Whether two names of columns are such as "protein1" and "protein2", or "Gene A" and "Gene B".
bool AreNumberedEnds(absl::string_view first, absl::string_view second) {
  if (first.empty() || first.size() != second.size()) return false;
  const size_t last = first.size() - 1;
  const std::string marks = {first[last], second[last]};
  if (first.substr(0, last) != second.substr(0, last) || (marks != "12" && marks != "ab"))
    return false;
  return std::ranges::any_of(
      std::array{"node", "vertex", "id", "name", "protein", "gene", "user", "interactor"},
      [&](const char* stem) { return absl::StrContains(first, stem); });
}

// Whether a first line among names is a header row, although it names no source and no target.
bool MayBeHeaderOfNames(const Row& row) {
  if (row.cells.size() < 3) return false;
  if (row.cells[0].empty()) return true;  // Above a row index.
  // Vertices may well be called node1 and node2, but then no word stands where the weight does.
  const std::string& third = row.cells[2];
  if (third.empty() || MayBeWeight(third)) return false;
  return RoleOf(third) == Role::kWeight || IsMeasure(third) ||
         AreNumberedEnds(row.cells[0], row.cells[1]);
}

// Drops the words that name no column of their own: the middle one of "source -> target" and
// "source to target", and both "node"s of "source node target node".
void DropFillers(std::vector<std::string>& words) {
  if (words.size() < 3 || RoleOf(words[0]) != Role::kSource || RoleOf(words[2]) != Role::kTarget) {
    return;
  }
  if (words.size() >= 4 && words[3] == words[1]) {
    words.erase(words.begin() + 3);
  } else if (words[1] != "to" && std::ranges::any_of(words[1], absl::ascii_isalnum)) {
    return;
  }
  words.erase(words.begin() + 1);
}

// Splits a line that may name the columns, by its own separator.
Row SplitNames(std::string_view text) {
  const std::string ended = std::string(text) + '\n';
  Fields line(ended, {});
  Row names = Row::Split(text, line.NextLine() ? SeparatorOf(line) : ' ');
  if (names.separator == ' ') DropFillers(names.cells);
  return names;
}

// The text of `comment`, after any label such as "Columns:".
std::string_view WithoutLabel(Fields comment) {
  const std::string_view text = comment.Rest();
  const std::string word = comment.LowerWord();
  return word == "columns:" || word == "fields:" || word == "format:" ? comment.Rest() : text;
}

// Whether the words may be a title and no names, as in "Links from A to B".
bool MayBeProse(const Row& row) {
  return row.separator == ' ' && std::ranges::count(row.cells, "to") > 0;
}

bool BeginsWithIds(const Row& row) {
  if (row.cells.size() < 2) return false;
  const Role first = RoleOf(row.cells[0]);
  const Role second = RoleOf(row.cells[1]);
  return std::min(first, second) == Role::kSource && std::max(first, second) == Role::kTarget;
}

// R's write.table quotes its row names but no numbers, and gives them no place in the header row.
// Names are quoted too, so among those a row name shows by being a number.
bool BeginsWithRowName(Fields edge, bool names) {
  if (edge.Next() != '"') return false;
  const bool number = IsNumber(edge.Word());
  return names ? number : edge.Next() != '"';
}

// The text of `line` from its first field on. A tab before that may end an empty field.
std::string_view TextOf(const Fields& line) {
  return line.Line().starts_with('\t') ? line.Line() : line.Rest();
}

}  // namespace

bool Preamble::NamesColumns(const Row& row) const {
  if (HasPickedNames(row, options_)) return true;
  const auto source = std::ranges::find(row.cells, Role::kSource, RoleOf);
  const auto target = std::ranges::find(row.cells, Role::kTarget, RoleOf);
  if (source == row.cells.end() || target == row.cells.end()) return false;
  return !MayBeProse(row) || std::abs(target - source) == 1;
}

void Preamble::AddText(const Fields& line) {
  Line added = {std::string(TextOf(line)), line.line_offset()};
  const Row row = SplitNames(added.text);
  if (NamesColumns(row) || (options_.names && MayBeHeaderOfNames(row))) {
    naming_ = std::move(added);
    skipped_.clear();
    return;
  }
  if (skipped_.size() == kMostSkippedKept) skipped_.pop_back();
  skipped_.push_back(std::move(added));
}

void Preamble::AddComment(const Fields& comment) {
  if (naming_ && !naming_->comment) return;
  const std::string_view text = WithoutLabel(comment);
  const Row row = SplitNames(text);
  // Most comments are prose, so even the first word must be a usual name for a column.
  const bool usual = !row.cells.empty() && RoleOf(row.cells[0]) != Role::kUnknown;
  if (HasPickedNames(row, options_) || (usual && NamesColumns(row)) ||
      (options_.names && row.cells.size() >= 2 && AreNumberedEnds(row.cells[0], row.cells[1]))) {
    naming_ = {std::string(text), comment.line_offset(), true};
  }
}

bool Preamble::IsHeaderRow(const Fields& line) const {
  if (naming_ && !naming_->comment) return false;
  const Row row = SplitNames(TextOf(line));
  // Excel may begin with a line that names the separator.
  const bool excel = line.Rest().starts_with("sep=") && line.Rest().size() == 5;
  return excel || NamesColumns(row) || MayBeHeaderOfNames(row);
}

bool Preamble::HasSource(const Fields& line) const {
  if (!naming_ && options_.source_column.empty()) return false;
  const TableTop table = Align(line);
  const absl::StatusOr<Columns> columns = ChooseColumns(table, options_);
  return columns.ok() && IsNumber(table.first.Cell(columns->source));
}

const Preamble::Line* Preamble::HeaderLine() const {
  if (naming_) return &*naming_;
  return skipped_.empty() ? nullptr : &skipped_.back();
}

// Splits the first edge and the header row alike, and drops names that do not fit the edge.
TableTop Preamble::Align(const Fields& edge) const {
  const Line* const line = HeaderLine();
  const std::string_view text = TextOf(edge);
  TableTop table = {
      .names = line != nullptr ? SplitNames(line->text) : Row{},
      .first = Row::Split(text, options_.names ? SeparatorOfNames(text) : SeparatorOf(edge)),
      .clearly_named = naming_.has_value()};
  std::vector<std::string>& names = table.names.cells;
  if (Row alike = Row::Split(text, table.names.separator);
      table.names.separator != ' ' && alike.cells.size() > 1 &&
      (naming_ || alike.cells.size() == names.size())) {
    table.first = std::move(alike);
  }
  if (Row words = Row::Split(text, ' ');
      options_.names && naming_ && table.names.separator == ' ' &&
      words.cells.size() == names.size() && table.first.separator != '\t') {
    table.first = std::move(words);
  }
  // Several tabs in a row may merely line up the columns.
  if (table.first.separator == '\t' && !PicksColumns(options_) &&
      (table.names.separator != '\t' || names.size() != table.first.cells.size())) {
    if (std::ranges::count(table.first.cells, "") > 0) table.first = Row::Split(text, ' ');
    if (table.names.separator == '\t' && names.size() > table.first.cells.size() &&
        !names[0].empty()) {
      std::erase(names, "");
    }
  }
  if (!naming_ && MayBeProse(table.names)) names.clear();
  if (names.empty()) return table;

  const size_t length = table.first.cells.size();
  if (length >= 3 && names.size() == length - 1 && line->text.starts_with('"') &&
      BeginsWithRowName(edge, options_.names)) {
    names.insert(names.begin(), "");
  }
  const bool delimited = table.names.separator != ' ' && names.size() >= 2;
  if (delimited && table.names.separator == table.first.separator) return table;
  if (names.size() == length || HasPickedNames(table.names, options_)) return table;
  if (!BeginsWithIds(table.names)) names.clear();
  if (names.size() > length) names.resize(2);
  return table;
}

// The first skipped line that may be an edge between vertices that have names, or null. One line of
// words alone is taken for a header row.
const Preamble::Line* Preamble::SkippedEdge(const TableTop& table) const {
  const Line* first = nullptr;
  for (const Line& line : skipped_) {
    const Row row = Row::Split(line.text, table.first.separator);
    if (row.cells.size() != table.first.cells.size() || row.Filled() < 2) continue;
    const bool after_header_row = naming_ && !naming_->comment;
    if (first != nullptr) return first;
    if (after_header_row || std::ranges::any_of(row.cells, IsNumber)) return &line;
    first = &line;
  }
  return nullptr;
}

// With names and no header row, nothing but the first edge shows where a name ends.
void Preamble::WarnOfSplit(const Fields& edge, const Row& first,
                           std::vector<Fault>& warnings) const {
  if (first.separator == '|' && BarsAreInDoubt(TextOf(edge))) {
    warnings.push_back({edge.line_offset(),
                        "the bar is taken for the separator, but a blank may be; add a header row "
                        "such as source|target, or put the names in quotes"});
  } else if (first.Filled() > 2 && !MayBeWeight(first.cells[2])) {
    warnings.push_back(
        {edge.line_offset(),
         absl::StrCat("the first two of these ", first.Filled(),
                      " fields are taken for the names; put a name that has the separator in "
                      "quotes, or pick the columns with --source-column and --target-column")});
  }
}

std::vector<std::string> Preamble::HeaderRowEnds(const Fields& edge, const Columns& columns) const {
  if (!naming_ || naming_->comment) return {};
  const Row names = Align(edge).names;
  return {std::string(names.Cell(columns.source)), std::string(names.Cell(columns.target))};
}

Columns Preamble::Finish(Fields& edge, int64_t lines, std::vector<Fault>& warnings) const {
  const TableTop table = Align(edge);
  const absl::StatusOr<Columns> columns = ChooseColumns(table, options_);
  if (!columns.ok()) {
    edge.Fail(std::string(columns.status().message()));
    return {};
  }
  if (const Line* skipped = SkippedEdge(table);
      skipped != nullptr && !options_.header_lines && !options_.names) {
    warnings.push_back(
        {skipped->offset,
         absl::StrCat("this line looks like an edge, but vertex ids must be numbers, so it is "
                      "skipped as part of a header; if that is right, say so with --header-lines=",
                      lines, kNamesAdvice)});
  }
  if (options_.names && table.names.cells.empty() && !PicksColumns(options_)) {
    WarnOfSplit(edge, table.first, warnings);
  }
  const Line* const header = HeaderLine();
  if (header == nullptr) return *columns;
  if (!columns->warning.empty()) {
    warnings.push_back({header->offset, columns->warning});
  } else if (naming_ && !header->comment && !PicksColumns(options_) &&
             std::ssize(table.names.cells) < table.first.Filled() && !table.names.cells.empty()) {
    warnings.push_back({header->offset,
                        "the first edge has more fields than this row has names, which are taken "
                        "for the first columns; pick the columns by number with --source-column "
                        "and --target-column"});
  }
  return *columns;
}

}  // namespace garray::graph_internal
