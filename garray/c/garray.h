// garray for C11. garray_CLASS_METHOD does what that C++ call does; docs/c.md has the rules.
// This includes all of it but checkpoint.h and linear.h.
//
// Calls are one-sided unless they say that they are collective. All that can fail return a code,
// and set their outputs only with GARRAY_OK. A pointer may be NULL only where that is said, or if
// its count is 0. A bad argument is an error, on every rank of a collective, and no exception
// leaves. Two mistakes are beyond that: using a destroyed handle is undefined, and a rank that
// passes a NULL handle or communicator to a collective cannot reach the others, which wait.

#ifndef GARRAY_C_GARRAY_H_
#define GARRAY_C_GARRAY_H_

// IWYU pragma: begin_exports
#include "garray/c/algorithms.h"
#include "garray/c/array.h"
#include "garray/c/base.h"
#include "garray/c/containers.h"
#include "garray/c/sync.h"
#include "garray/c/team.h"
#include "garray/c/transfers.h"
// IWYU pragma: end_exports

#endif  // GARRAY_C_GARRAY_H_
