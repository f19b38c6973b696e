// Walks through lines and takes their fields, in all the spellings of docs/graph-files.md.
#ifndef GARRAY_GRAPH_FILES_INTERNAL_FIELDS_H_
#define GARRAY_GRAPH_FILES_INTERNAL_FIELDS_H_

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace garray::graph_internal {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline constexpr const char* kNamesAdvice = " (if the vertices have names, use --names)";

// After a failure the rest of the line is skipped, what is taken is meaningless, and NextLine
// returns false. So a parser need not check each field.
class Fields {
 public:
  enum class Kind : uint8_t { kData, kBlank, kComment };

  struct Rules {
    bool refuse_negative_weights = false;
    // If not 0, in a line with exactly so many tabs each one ends a field, even an empty one.
    int64_t tabs = 0;
    // What separates the fields: one of ",;|", a tab for each single tab, or a space for any run of
    // blanks. If 0, it is whatever follows a line's first number.
    char separator = 0;
    bool names = false;  // A line that begins with a quote is data, even if a comment mark follows.
  };

  // How many fields a line has.
  struct Length {
    int64_t filled;  // Without the empty ones at its end.
    int64_t all;
  };

  // `lines` begin at `offset` of the file's text, and even the last has a line ending.
  Fields(std::string_view lines, Rules rules, int64_t offset = 0)
      : next_(lines.data()),
        end_(lines.data() + lines.size()),
        end_offset_(offset + std::ssize(lines)),
        rules_(rules),
        given_separator_(rules.separator == '\t' ? ' ' : rules.separator) {}

  // Moves to the first field of the next line. Returns false after the last line, or a failure.
  bool NextLine() {
    if (failed()) return false;
    const char* next = next_;
    if (line_ != nullptr) {
      while (!IsEnding(*next)) ++next;
      if (*next++ == '\r' && next != end_ && *next == '\n') ++next;
    }
    if (next == end_) return false;
    line_ = next_ = next;
    separator_ = given_separator_;
    kind_ = IsDigit(*next) ? Kind::kData : StartLine();
    return true;
  }

  Kind kind() const { return kind_; }
  int64_t line_offset() const { return end_offset_ - (end_ - line_); }
  // The line, or what remains of it, without its ending.
  std::string_view Line() const { return ToEnding(line_); }
  std::string_view Rest() const { return ToEnding(next_); }
  char Next() const { return *next_; }
  const Rules& rules() const { return rules_; }

  // Whether only separators and a comment remain.
  bool AtEnd() const {
    return IsEnding(*next_) || (!IsDigit(*next_) && KindOfRest() != Kind::kData);
  }
  // Whether nothing but a comment remains. An empty last field does not count.
  bool AtLineEnd() const { return IsEnding(*next_) || (IsComment(*next_) && IsEmptyField()); }
  // The same where a name may follow, which may begin with a comment mark.
  bool AtEndOfNames() const {
    return IsEnding(*next_) ||
           (IsComment(*next_) && next_[1] == ' ' && (next_[-1] == ' ' || next_[-1] == '\t'));
  }
  // At the line's end: whether its last field is empty.
  bool EndsWithSeparator() const;
  // Whether the next field that is not empty begins like a number.
  bool AtNumber() const;
  // Whether the next field is empty or absent.
  bool AtEmpty() const { return IsEnding(*next_) || (!IsDigit(*next_) && IsEmptyField()); }

  // Takes a non-negative integer. `what` names it in a failure.
  int64_t Integer(const char* what, const char* advice_on_a_word = "") {
    uint64_t value = 0;
    const auto [after, error] = std::from_chars(next_, end_, value);
    if (error != std::errc() || value > INT64_MAX || !TakePlainSeparator(after)) [[unlikely]] {
      return UnusualInteger(what, advice_on_a_word);
    }
    return static_cast<int64_t>(value);
  }
  // Takes an id. If it is a word, the failure says how to read names.
  int64_t Id() { return Integer(kVertexId, kNamesAdvice); }
  // Takes an id from 1 to `last`.
  int64_t Id(int64_t last) {
    const int64_t id = Integer(kVertexId);
    if (id < 1 || id > last) [[unlikely]]
      FailOutside(id, last);
    return id;
  }
  // Takes a vertex's name, up to the line's own separator and without quotes. It may be built in
  // `spare`.
  std::string_view Name(std::string& spare);
  // Takes a finite number.
  double Weight();
  // Takes a weight that is ignored. It must be there, so that a truncated line is noticed.
  void SkipWeight();
  // Takes text up to any separator, and returns it without quotes.
  std::string_view Word();
  std::string LowerWord();
  // Takes text up to the line's own separator, so it may hold the others. Attributes in braces
  // are one field.
  std::string_view Cell();
  // Skips the rest of the line, and counts its fields, of which `taken` have been taken before.
  Length Measure(int64_t taken) {
    if (IsEnding(*next_) && IsDigit(next_[-1])) [[likely]]
      return {taken, taken};
    while (IsDigit(*next_)) {
      const char* after = next_ + 1;
      while (IsDigit(*after) || *after == '.') ++after;
      if (!TakePlainSeparator(after)) break;
      ++taken;
    }
    if (IsEnding(*next_) && IsDigit(next_[-1])) return {taken, taken};
    return MeasureUnusual(taken);
  }
  // Skips the marks that begin a comment, so that its words can be taken.
  void EnterComment();

  void Fail(std::string cause);
  // Replaces the cause of a failure.
  void Reword(std::string cause) { cause_ = std::move(cause); }
  void AddToCause(const std::string& more) { cause_ += more; }
  bool failed() const { return !cause_.empty(); }
  const std::string& cause() const { return cause_; }

 private:
  static constexpr const char* kVertexId = "a vertex id";

  static bool IsDigit(char c) { return c >= '0' && c <= '9'; }
  static bool IsEnding(char c) { return c == '\n' || c == '\r'; }
  static bool IsComment(char c) { return c == '#' || c == '%'; }
  static std::string_view ToEnding(const char* from);

  // The fast path: moves on if the line ends at `after`, or one separator and a digit follow.
  bool TakePlainSeparator(const char* after) {
    if (!IsEnding(*after)) {
      const char separator = *after == '\t' ? ' ' : *after;
      const bool fits = separator_ == 0 ? separator == ' ' || separator == ',' || separator == ';'
                                        : separator == separator_ && separator != 0;
      if (!fits || !(IsDigit(*++after) || IsEnding(*after))) return false;
      separator_ = separator;
    }
    next_ = after;
    return true;
  }

  Kind StartLine();
  Kind KindOfRest() const;
  bool IsEmptyField() const;
  bool InTable() const;
  std::string_view TakeText(bool weight);
  char TakeSeparator();
  bool EndsCell(char c) const;
  void LeaveCell();
  void EndNumber();
  int64_t UnusualInteger(const char* what, const char* advice_on_a_word);
  double UnusualWeight();
  Length MeasureUnusual(int64_t taken);
  void FailOutside(int64_t id, int64_t last);

  const char* next_;
  const char* const end_;
  const int64_t end_offset_;
  const Rules rules_;
  const char given_separator_;
  const char* line_ = nullptr;
  Kind kind_ = Kind::kBlank;
  char separator_ = 0;  // What follows the line's first number; a space stands for any blanks.
  // The last line whose tabs were counted, and whether it has Rules::tabs of them.
  mutable const char* counted_line_ = nullptr;
  mutable bool in_table_ = false;
  std::string cause_;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_FILES_INTERNAL_FIELDS_H_
