// The requests that every served window takes, and how their owner answers them.
#ifndef GARRAY_RMA_INTERNAL_SERVED_REQUESTS_H_
#define GARRAY_RMA_INTERNAL_SERVED_REQUESTS_H_

#include <cstdint>

#include "garray/base/op.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

class IncomingRequest;
class Window;

// Each is followed by its payload, and then by its reply. Offsets are int64_t.
enum WindowVerb : uint8_t {
  kPlaneVerb,            // A Plane, and its values if it writes; its results, if any.
  kStraightVerb,         // The Plane of one run, for Client::Transfer; nothing.
  kCompareExchangeVerb,  // An offset, the expected element and the desired; the one from before.
  kAwaitChangeVerb,      // An offset and an element; the element there, once it is another.
  kAwaitTurnVerb,        // A Turn; nothing, once it has come.
  kFirstObjectVerb,      // From here on they go to Window::Spec::answer.
};

// An access to rows of elements in a block. Its values and results travel with no gaps.
struct Plane {
  static Plane Of(const Access& access, int64_t offset, int64_t run, int64_t rows = 1,
                  int64_t stride = 0) {
    return {offset, run, rows, stride, access.kind, access.op, access.values != nullptr};
  }

  Patch ToPatch() const {
    Patch patch = Patch::Run(0, offset, run);
    patch.Nest({rows, stride, run});
    return patch;
  }

  int64_t offset;
  int64_t run;
  int64_t rows;
  int64_t stride;
  Access::Kind kind;
  Op op;
  bool writes;
};

// A Handler for the verbs before kFirstObjectVerb.
bool AnswerWindowRequest(const Window& window, IncomingRequest& request);

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_SERVED_REQUESTS_H_
