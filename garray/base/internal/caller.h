#ifndef GARRAY_BASE_INTERNAL_CALLER_H_
#define GARRAY_BASE_INTERNAL_CALLER_H_

namespace garray::internal {

// The source line of a call, for the reports of checked mode. As a last parameter that defaults to
// `{}`, it fills itself in. Programs leave it out.
class Caller {
  // Keeps a braced argument from ever converting to a Caller.
  struct Key {};

 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Caller(Key /*key*/ = {}, const char* file = __builtin_FILE(),
                   int line = __builtin_LINE())
      : file_(file), line_(line) {}

  // The library itself, whose transfers are not checked.
  static constexpr Caller Library() { return {{}, nullptr, 0}; }
  // `file` lasts as long as the process.
  static constexpr Caller At(const char* file, int line) { return {{}, file, line}; }

  const char* file() const { return file_; }
  int line() const { return line_; }

 private:
  const char* file_;
  int line_;
};

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_CALLER_H_
