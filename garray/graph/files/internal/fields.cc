#include "garray/graph/files/internal/fields.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "garray/graph/internal/name_list.h"

namespace garray::graph_internal {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool IsBlank(char c) { return c == ' ' || c == '\t'; }
bool IsDelimiter(char c) { return c == ',' || c == ';' || c == '|'; }
bool IsQuote(char c) { return c == '"' || c == '\''; }

const char* SkipPunctuation(const char* next) {
  while (IsBlank(*next) || IsDelimiter(*next) || IsQuote(*next)) ++next;
  return next;
}

std::string_view WithoutBlanks(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

// The quote on its line that closes `open`, or null. A doubled quote stands for itself.
const char* ClosingQuote(const char* open) {
  for (const char* next = open + 1; *next != '\n' && *next != '\r'; ++next) {
    if (*next == *open && *++next != *open) return next - 1;
  }
  return nullptr;
}

// These begin with #, but are data and no comment.
bool IsSpreadsheetError(std::string_view text) {
  return std::ranges::any_of(
      std::array{"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"},
      [&](const char* error) { return text.starts_with(error); });
}

// Returns invalid_argument unless all of `text` is a number.
template <class Number>
std::errc Convert(std::string_view text, Number& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [after, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return after == text.data() + text.size() ? error : std::errc::invalid_argument;
}

// Whether `mark` may stand between thousands in `text`, as in 12,345.
bool MayBeGrouped(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const size_t at = text.find_first_not_of(kDigits);
  return at >= 1 && at <= 3 && text[0] != '0' && text[at] == mark && text.size() == at + 4 &&
         text.find_last_not_of(kDigits) == at;
}

// Whether `text`, which is the whole number `value`, may have lost digits, as 1.23457E+11 has. A
// short form such as R's 1e+05 is exact.
bool MayBeRounded(std::string_view text, double value) {
  const auto digits =
      std::ranges::count_if(text.substr(0, text.find_first_of("eE")), absl::ascii_isdigit);
  return value >= 0x1p53 || (digits > 3 && value >= std::pow(10.0, digits));
}

// Returns what is wrong with `text` as a non-negative integer, or null.
const char* ConvertInteger(std::string_view text, int64_t& value) {
  if (text.empty()) return " is missing";
  if (MayBeGrouped(text, '.')) return " may hold a digit group or decimals; write plain digits";
  if (text.ends_with(".0")) text.remove_suffix(2);
  if (Convert(text, value) == std::errc()) return value < 0 ? " is negative" : nullptr;
  double real = 0;
  const std::errc error = Convert(text, real);
  if (error != std::errc() || !std::isfinite(real) || real != std::floor(real)) {
    return " is not a whole number";
  }
  if (real < 0) return " is negative";
  if (real >= 0x1p63) return " does not fit in 63 bits";
  if (MayBeRounded(text, real)) return " may have been rounded; write all its digits";
  value = static_cast<int64_t>(real);
  return nullptr;
}

}  // namespace

std::string_view Fields::ToEnding(const char* from) {
  const char* ending = from;
  while (!IsEnding(*ending)) ++ending;
  return {from, ending};
}

Fields::Kind Fields::StartLine() {
  // Files that were concatenated each bring a byte-order mark.
  while (std::string_view(next_, end_).starts_with(kByteOrderMark)) next_ += kByteOrderMark.size();
  if (*next_ != '\t' || !InTable()) {
    while (IsBlank(*next_)) ++next_;
  }
  if (rules_.names && IsQuote(*next_) && next_[1] != *next_) return Kind::kData;
  return IsSpreadsheetError({next_, end_}) ? Kind::kData : KindOfRest();
}

Fields::Kind Fields::KindOfRest() const {
  const char first = *SkipPunctuation(next_);
  if (IsEnding(first)) return Kind::kBlank;
  return IsComment(first) ? Kind::kComment : Kind::kData;
}

bool Fields::AtNumber() const {
  const char* next = SkipPunctuation(next_);
  if (*next == '-' || *next == '+') ++next;
  if (*next == '.') ++next;
  return IsDigit(*next);
}

bool Fields::IsEmptyField() const {
  // A field such as a spreadsheet's #N/A is no comment.
  if (IsComment(*next_)) {
    if (next_ == line_) return kind_ != Kind::kData;
    if (IsBlank(next_[1])) return true;
    return !IsDelimiter(next_[-1]) && !(next_[-1] == '\t' && InTable());
  }
  return IsDelimiter(*next_) || *next_ == '\t' || (IsQuote(*next_) && next_[1] == *next_);
}

bool Fields::InTable() const {
  if (rules_.tabs == 0) return rules_.separator == '\t';
  if (std::exchange(counted_line_, line_) != line_) {
    in_table_ = std::ranges::count(Line(), '\t') == rules_.tabs;
  }
  return in_table_;
}

bool Fields::EndsWithSeparator() const {
  const char* after = next_;
  while (after != line_ && after[-1] == ' ') --after;
  if (after == line_) return false;
  return separator_ == ' ' ? after[-1] == '\t' && InTable() : after[-1] == separator_;
}

// In a `weight`, a percent sign is part of the text, as is a comma unless commas separate fields.
std::string_view Fields::TakeText(bool weight) {
  const char* const begin = next_;
  if (IsQuote(*begin)) {
    const char* close = begin + 1;
    while (!IsEnding(*close) && *close != *begin) ++close;
    const auto ends_field = [](char c) {
      return IsEnding(c) || IsBlank(c) || IsDelimiter(c) || IsComment(c);
    };
    if (*close == *begin && ends_field(close[1])) {
      next_ = close + 1;
      return WithoutBlanks({begin + 1, close});
    }
  }
  for (; !IsEnding(*next_) && !IsBlank(*next_); ++next_) {
    const bool kept = weight && (*next_ == '%' || next_ == begin ||
                                 (*next_ == ',' && separator_ != ',' && IsDigit(next_[1])));
    if (!kept && (IsDelimiter(*next_) || IsComment(*next_))) break;
  }
  return {begin, next_};
}

// Returns the delimiter, or else a space.
char Fields::TakeSeparator() {
  for (int64_t tabs = 0; IsBlank(*next_); ++next_) {
    if (*next_ == '\t' && ++tabs == 2 && InTable()) return ' ';
  }
  if (!IsDelimiter(*next_)) return ' ';
  const char delimiter = *next_++;
  while (IsBlank(*next_)) ++next_;
  return delimiter;
}

void Fields::EndNumber() {
  const char separator = TakeSeparator();
  if (separator_ == 0) separator_ = separator;
  if (separator != separator_ && (separator == ' ' ? !AtEnd() : AtNumber())) {
    Fail("separators are mixed; write numbers without digit groups or units");
  }
}

int64_t Fields::UnusualInteger(const char* what, const char* advice_on_a_word) {
  int64_t value = 0;
  const std::string_view text = TakeText(false);
  if (const char* cause = ConvertInteger(text, value)) {
    const bool word = text.find_first_not_of("0123456789+-.eE") != std::string_view::npos;
    Fail(absl::StrCat(what, cause, word ? advice_on_a_word : ""));
    return 0;
  }
  EndNumber();
  return value;
}

double Fields::Weight() {
  double value = 0;
  const auto [after, error] = std::from_chars(next_, end_, value);
  if (error != std::errc() || !TakePlainSeparator(after)) value = UnusualWeight();
  if (!std::isfinite(value)) Fail("a weight is not finite");
  if (value < 0 && rules_.refuse_negative_weights) {
    Fail("a weight is negative, which shortest paths do not allow");
  }
  return value;
}

double Fields::UnusualWeight() {
  if (AtEmpty()) Fail("a weight is missing");
  std::string text(TakeText(true));
  if (separator_ != ';' && MayBeGrouped(text, ',')) {
    Fail("a weight's comma may mark decimals or thousands; write a point, or no digit groups");
  }
  std::ranges::replace(text, ',', '.');
  std::ranges::replace(text, 'D', 'E');  // Fortran's exponent.
  double value = 0;                      // One too small for a double becomes 0.
  if (!absl::SimpleAtod(text, &value) || text.find_first_of("xX") != std::string::npos) {
    Fail(
        "a weight is not a number (--unweighted ignores weights, and --weight-column picks another "
        "column of an edge list)");
  }
  if (std::isinf(value) && text.find_first_of(kDigits) != std::string::npos) {
    Fail("a weight is beyond the range of a double");
  }
  EndNumber();
  return value;
}

void Fields::SkipWeight() {
  if (AtEmpty() || TakeText(true).empty()) Fail("a weight is missing");
  TakeSeparator();
}

std::string_view Fields::Word() {
  const std::string_view word = TakeText(false);
  TakeSeparator();
  return word;
}

std::string Fields::LowerWord() { return absl::AsciiStrToLower(std::string(Word())); }

bool Fields::EndsCell(char c) const {
  if (separator_ != ' ') return IsEnding(c) || c == separator_;
  return IsEnding(c) || c == '\t' || (c == ' ' && !InTable());
}

// Moves from the end of a cell to the start of the next.
void Fields::LeaveCell() {
  const bool tabs_end_cells = separator_ == ' ' && InTable();
  if (*next_ == (separator_ == ' ' ? '\t' : separator_)) ++next_;
  while (*next_ == ' ' || (*next_ == '\t' && !tabs_end_cells)) ++next_;
}

std::string_view Fields::Cell() {
  const char* const begin = next_;
  const char* close = nullptr;
  if (IsQuote(*begin)) {
    close = ClosingQuote(begin);
    // An apostrophe that merely begins a word encloses nothing.
    if (close != nullptr && *begin == '\'' && !EndsCell(close[1])) close = nullptr;
    if (close != nullptr) next_ = close;
  } else if (*begin == '{') {
    for (int64_t depth = 0; !IsEnding(*next_); ++next_) {
      if (*next_ == '{') ++depth;
      if (*next_ == '}' && --depth == 0) break;
    }
  }
  while (!EndsCell(*next_)) ++next_;
  const std::string_view text =
      close != nullptr ? std::string_view(begin + 1, close) : std::string_view(begin, next_);
  LeaveCell();
  return WithoutBlanks(text);
}

std::string_view Fields::Name(std::string& spare) {
  const char* const begin = next_;
  const char* close = IsQuote(*begin) ? ClosingQuote(begin) : nullptr;
  if (close != nullptr) {
    const char* after = close + 1;
    while (IsBlank(*after) && !EndsCell(*after)) ++after;
    if (EndsCell(*after)) {
      next_ = after;
    } else {
      close = nullptr;
    }
  }
  while (!EndsCell(*next_)) ++next_;
  if (close == nullptr && *begin == '"') {
    Fail("a name begins with a quote but does not end with it; double each quote within a name");
  }
  std::string_view name =
      close != nullptr ? std::string_view(begin + 1, close) : WithoutBlanks({begin, next_});
  if (close != nullptr && name.find(*begin) != std::string_view::npos) {
    name = spare = absl::StrReplaceAll({name.data(), name.size()},
                                       {{std::string(2, *begin), std::string(1, *begin)}});
  }
  // In CSV and TSV, an apostrophe keeps a spreadsheet from taking a name for a formula.
  if (close != nullptr && (separator_ == ',' || InTable()) && name.starts_with('\'') &&
      name.substr(std::min(name.find_first_not_of('\''), name.size())).find_first_of("=+-@\t") ==
          0) {
    name.remove_prefix(1);
  }
  if (name.empty()) Fail("a vertex's name is missing");
  if (name.size() > kLongestName)
    Fail(absl::StrCat("a name is longer than ", kLongestName, " bytes"));
  LeaveCell();
  return name;
}

Fields::Length Fields::MeasureUnusual(int64_t taken) {
  Length length = {taken, taken};
  while (!AtLineEnd()) {
    ++length.all;
    if (!Cell().empty()) length.filled = length.all;
  }
  if (EndsWithSeparator()) ++length.all;
  return length;
}

void Fields::EnterComment() {
  next_ = SkipPunctuation(next_);
  while (IsComment(*next_) || IsBlank(*next_)) ++next_;
}

void Fields::Fail(std::string cause) {
  if (!failed()) cause_ = std::move(cause);
  next_ += Rest().size();
}

void Fields::FailOutside(int64_t id, int64_t last) {
  Fail(absl::StrCat("vertex ", id, " is outside the header's range of 1 to ", last));
}

}  // namespace garray::graph_internal
