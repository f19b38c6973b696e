#include "garray/rma/internal/served_requests.h"

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "garray/base/internal/element.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/direct.h"
#include "garray/rma/internal/stripe_locks.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/rma/internal/window.h"
#include "garray/serve/internal/server.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {
namespace {

bool AnswerPlane(const Window& window, std::byte* block, IncomingRequest& request) {
  const auto plane = LoadBytes<Plane>(request.payload().data());
  Access access = {.kind = plane.kind, .op = plane.op};
  if (plane.writes) access.values = request.payload().data() + sizeof(plane);
  if (plane.kind == Access::Kind::kGet || plane.kind == Access::Kind::kGetAccumulate) {
    access.results = request.Reply(plane.rows * plane.run * window.type().size);
    if (access.results == nullptr) return false;
  }
  if (access.atomic()) {
    CombineDirect(access, window.type(), plane.ToPatch(), block, window.locks());
  } else {
    CopyDirect(access, window.type(), plane.ToPatch(), block);
  }
  return true;
}

bool AnswerStraight(int64_t size, std::byte* block, IncomingRequest& request) {
  const auto plane = LoadBytes<Plane>(request.payload().data());
  if (plane.writes) return request.ReceivePut(block + (plane.offset * size), plane.run * size);
  request.SendGet(block + (plane.offset * size), plane.run * size);
  return true;
}

}  // namespace

bool AnswerWindowRequest(const Window& window, IncomingRequest& request) {
  std::byte* const block = window.Direct(window.team().rank());
  const int64_t size = window.type().size;
  if (request.verb() == kPlaneVerb) return AnswerPlane(window, block, request);
  if (request.verb() == kStraightVerb) return AnswerStraight(size, block, request);

  // The others begin with the offset of one element.
  const std::byte* const payload = request.payload().data();
  std::byte* const element = block + (LoadBytes<int64_t>(payload) * size);
  const std::byte* const given = payload + sizeof(int64_t);
  if (request.verb() == kCompareExchangeVerb) {
    CompareExchangeDirect(element, size, given, given + size, request.Reply(size), window.locks());
    return true;
  }
  const StripeLocks::Guard guard(window.locks(), element, element);
  if (request.verb() == kAwaitTurnVerb) {
    const auto turn = LoadBytes<Turn>(payload);
    return IsGranted(turn.mode, turn.ticket, LoadBytes<uint64_t>(element));
  }
  return std::memcmp(element, given, size) != 0 && request.Reply(Bytes(element, size));
}

}  // namespace garray::internal
