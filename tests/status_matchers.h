// GoogleTest assertions on absl::Status and absl::StatusOr.
#ifndef TESTS_STATUS_MATCHERS_H_
#define TESTS_STATUS_MATCHERS_H_

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/status_macros.h"
#include "gtest/gtest.h"

namespace garray::test {

using Code = absl::StatusCode;

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <class T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Succeeds if `status` has `code`, and `text` in its message.
inline testing::AssertionResult HasStatus(const absl::Status& status, Code code,
                                          const std::string& text = "") {
  if (status.code() == code && status.message().find(text) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the status is " << status.ToString();
}

}  // namespace garray::test

#define ASSERT_OK(...)                                                                            \
  do {                                                                                            \
    ASSERT_TRUE(                                                                                  \
        ::garray::test::HasStatus(::garray::test::StatusOf(__VA_ARGS__), absl::StatusCode::kOk)); \
  } while (false)

#define EXPECT_ERROR(result, code, text) \
  EXPECT_TRUE(                           \
      ::garray::test::HasStatus(::garray::test::StatusOf(result), absl::StatusCode::code, text))

#define ASSERT_OK_AND_ASSIGN(target, ...) \
  GARRAY_TEST_ASSIGN(GARRAY_INTERNAL_JOIN(result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define GARRAY_TEST_ASSIGN(result, target, ...) \
  auto result = (__VA_ARGS__);                  \
  ASSERT_OK(result);                            \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // TESTS_STATUS_MATCHERS_H_
