// The C API's errors, types and operations.
#ifndef GARRAY_C_BASE_H_
#define GARRAY_C_BASE_H_

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming)

// ---- Errors. ----

// The values of absl::StatusCode. Any other number that you pass in counts as GARRAY_UNKNOWN.
typedef int garray_code;
enum {
  GARRAY_OK = 0,
  GARRAY_UNKNOWN = 2,
  GARRAY_INVALID_ARGUMENT = 3,
  GARRAY_NOT_FOUND = 5,
  GARRAY_RESOURCE_EXHAUSTED = 8,
  GARRAY_FAILED_PRECONDITION = 9,
  GARRAY_ABORTED = 10,  // Checked mode found a mistake.
  GARRAY_OUT_OF_RANGE = 11,
  GARRAY_UNIMPLEMENTED = 12,
  GARRAY_INTERNAL = 13,
  GARRAY_UNAVAILABLE = 14,
  GARRAY_DATA_LOSS = 15,
};

// The message of this thread's last error, or "". It lasts until the next one.
const char* garray_error_message(void);
// Makes `message` that, and returns `code`: for errors of your own. Like every error, it first
// completes this rank's async operations, so that an early return frees no borrowed buffer.
garray_code garray_fail(garray_code code, const char* message);

// Returns the code of the expression from the calling function unless it is GARRAY_OK.
#define GARRAY_TRY(...)                                 \
  do {                                                  \
    const garray_code garray_tried = (__VA_ARGS__);     \
    if (garray_tried != GARRAY_OK) return garray_tried; \
  } while (0)

// ---- Types and operations. ----

// A garray_type or a garray_op is an int, so that a wrong one can be refused.
typedef int garray_type;
enum {
  GARRAY_INT8 = 1,
  GARRAY_INT16,
  GARRAY_INT32,
  GARRAY_INT64,
  GARRAY_UINT8,
  GARRAY_UINT16,
  GARRAY_UINT32,
  GARRAY_UINT64,
  GARRAY_FLOAT,
  GARRAY_DOUBLE,
  GARRAY_COMPLEX_FLOAT,
  GARRAY_COMPLEX_DOUBLE,
  GARRAY_OPAQUE,  // Any bytes, with GARRAY_REPLACE alone.
  GARRAY_BOOL,    // Likewise.
  GARRAY_STRING,  // Bytes of any length, for a map or an attribute.
};

// For example "int32" or "complex<double>"; "unknown" for what is no garray_type.
const char* garray_type_name(garray_type type);

typedef int garray_op;
enum {
  GARRAY_SUM,
  GARRAY_PRODUCT,
  GARRAY_MIN,
  GARRAY_MAX,
  GARRAY_AND,
  GARRAY_OR,
  GARRAY_XOR,
  GARRAY_REPLACE
};

// Not for programs: with these, macros tell checked mode the line of each access.
void garray_internal_note_line(const char* file, int line);
#define GARRAY_INTERNAL_AT(call) (garray_internal_note_line(__FILE__, __LINE__), call)

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // GARRAY_C_BASE_H_
