#include "garray/rma/internal/served_network.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/direct.h"
#include "garray/rma/internal/served_requests.h"
#include "garray/serve/internal/client.h"
#include "garray/serve/internal/endpoint.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/round_trip.h"
#include "garray/serve/internal/server.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

// From here on a run goes straight between the buffer and the block. That costs MPI a round trip
// more than frames do, and saves two copies.
constexpr int64_t kLeastStraightBytes = 256 << 10;

}  // namespace

ServedNetwork::ServedNetwork(TeamState& team, ElementType type)
    : Network(team),
      team_(team),
      type_(type),
      object_(MeetingId(team.nonce(), Purpose::kWindow, team.agreements())) {}

void ServedNetwork::Open(Handler handler) {
  const MpiLock lock;
  endpoint_ = &Endpoint::Of(team_);
  endpoint_->server().Add(object_, std::move(handler));
}

void ServedNetwork::Close() {
  if (std::exchange(closed_, true)) return;
  FlushAll();
  Barrier(team_.comm());
  const MpiLock lock;
  requests_.clear();
  if (endpoint_ != nullptr) std::exchange(endpoint_, nullptr)->server().Remove(object_);
}

void ServedNetwork::Start(const Access& access, const Patch& patch, RequestId request_id,
                          bool copy_values) {
  const int64_t size = type_.size;
  const int64_t most = (longest_payload() - int64_t{sizeof(Plane)}) / size;
  if (most == 0) {
    return patch.ForEachRun([&](int64_t at, int64_t buffer_at) {
      for (int64_t i = 0; i < patch.run(); ++i) {
        Apply(access.Skipping((buffer_at + i) * size), patch.rank, at + i);
      }
    });
  }
  const MpiLock lock;
  const bool put = access.kind == Access::Kind::kPut;
  const bool straight =
      !access.atomic() && !copy_values && patch.run() * size >= kLeastStraightBytes;
  if (straight) {
    patch.ForEachRun([&](int64_t at, int64_t buffer_at) {
      ForEachChunk(patch.run(), size, [&](int64_t first, int count) {
        const Access part = access.Skipping((buffer_at + first) * size);
        client().Transfer(AddressOf(patch.rank, kStraightVerb),
                          BytesOf(Plane::Of(access, at + first, count)), put,
                          put ? const_cast<void*>(part.values) : part.results, count * size);
      });
    });
  } else {
    const Patch::Loop rows = patch.rows();
    patch.ForEachPlane([&](int64_t at, int64_t buffer_plane) {
      const int64_t rows_at_once = std::max<int64_t>(most / patch.run(), 1);
      for (int64_t row = 0; row < rows.count; row += rows_at_once) {
        for (int64_t column = 0; column < patch.run(); column += most) {
          Post(access.Skipping((buffer_plane + (row * rows.buffer_stride) + column) * size),
               patch.rank,
               Plane::Of(access, at + (row * rows.stride) + column,
                         std::min(most, patch.run() - column),
                         std::min(rows_at_once, rows.count - row), rows.stride),
               rows.buffer_stride);
        }
      }
    });
  }
  Track(patch.rank, /*borrows=*/straight || access.results != nullptr, request_id);
  client().SendIfIdle(team_.RankInRoot(patch.rank));
}

void ServedNetwork::Post(const Access& access, int rank, Plane plane, int64_t buffer_stride) {
  const int64_t run_bytes = plane.run * type_.size;
  const int64_t bytes = plane.rows * run_bytes;
  // The caller's buffer takes the place of a block, and the payload that of a buffer.
  const auto in_buffer = [plane, buffer_stride] {
    return Plane{.run = plane.run, .rows = plane.rows, .stride = buffer_stride}.ToPatch();
  };
  Receiver receiver;
  if (access.results != nullptr) {
    receiver = [in_buffer, type = type_, results = access.results](Bytes reply) {
      CopyDirect({.kind = Access::Kind::kPut, .values = reply.data()}, type, in_buffer(),
                 static_cast<std::byte*>(results));
    };
  }
  std::byte* const payload = client().Post(AddressOf(rank, kPlaneVerb),
                                           int64_t{sizeof(plane)} + (plane.writes ? bytes : 0),
                                           bytes, std::move(receiver));
  std::memcpy(payload, &plane, sizeof(plane));
  if (!plane.writes) return;
  std::byte* const out = payload + sizeof(plane);
  auto* const values = static_cast<std::byte*>(const_cast<void*>(access.values));
  if (access.scale == nullptr) {
    return CopyDirect({.kind = Access::Kind::kGet, .results = out}, type_, in_buffer(), values);
  }
  const Combiner scale(type_, Op::kReplace, access.scale);
  for (int64_t row = 0; row < plane.rows; ++row) {
    scale(out + (row * run_bytes), values + (row * buffer_stride * type_.size), plane.run);
  }
}

void ServedNetwork::Apply(const Access& access, int rank, int64_t offset) {
  const Plane plane = Plane::Of(access, offset, 1);
  const Bytes value(static_cast<const std::byte*>(access.values), plane.writes ? type_.size : 0);
  const RoundTrip call(client(), AddressOf(rank, kPlaneVerb), {BytesOf(plane), value});
  CopyBytes(call.Await(), access.results);
}

void ServedNetwork::CompareExchange(int rank, int64_t offset, const void* expected,
                                    const void* desired, void* result) {
  const auto element = [&](const void* at) {
    return Bytes(static_cast<const std::byte*>(at), type_.size);
  };
  const RoundTrip call(client(), AddressOf(rank, kCompareExchangeVerb),
                       {BytesOf(offset), element(expected), element(desired)});
  CopyBytes(call.Await(), result);
}

void ServedNetwork::Track(int rank, bool borrows, RequestId request_id) {
  const Client::Mark mark = client().mark(team_.RankInRoot(rank));
  unflushed_[rank] = mark;
  MarkDirty();
  if (!borrows) return;
  borrowing_[rank] = mark;
  if (request_id != 0) requests_[request_id][rank] = mark;
}

// Other threads may use the window during the wait, unless the caller holds the MpiLock.
void ServedNetwork::Complete(Marks& marks, std::span<const int> ranks) {
  absl::InlinedVector<std::pair<int, Client::Mark>, 4> awaited;
  {
    const MpiLock lock;
    for (const int rank : ranks) {
      const auto entry = marks.find(rank);
      if (entry == marks.end()) continue;
      awaited.emplace_back(*entry);
      client().Push(team_.RankInRoot(rank), entry->second);
    }
  }
  if (awaited.empty()) return;
  WaitForTransfer([&] {
    const MpiLock lock;
    for (; !awaited.empty(); awaited.pop_back()) {
      const auto [rank, mark] = awaited.back();
      if (!client().Reached(team_.RankInRoot(rank), mark)) return false;
      for (Marks* done : {&marks, &borrowing_}) {
        const auto entry = done->find(rank);
        if (entry != done->end() && entry->second <= mark) done->erase(entry);
      }
    }
    if (unflushed_.empty()) MarkClean();
    return true;
  });
}

void ServedNetwork::CompleteAll(Marks& marks) {
  absl::InlinedVector<int, 8> ranks;
  {
    const MpiLock lock;
    for (const auto& [rank, mark] : marks) ranks.push_back(rank);
  }
  Complete(marks, ranks);
}

void ServedNetwork::Flush(std::span<const int> ranks) {
  if (!ranks.empty()) Complete(unflushed_, ranks);
}

void ServedNetwork::FlushAll() { CompleteAll(unflushed_); }

void ServedNetwork::FlushLocal(int rank) { Complete(borrowing_, {&rank, 1}); }

void ServedNetwork::FlushLocalAll() { CompleteAll(borrowing_); }

bool ServedNetwork::Test(RequestId request_id) {
  const MpiLock lock;
  const auto entry = requests_.find(request_id);
  if (entry == requests_.end()) return true;
  ServeRequests();
  std::erase_if(entry->second, [&](const auto& rank_and_mark) {
    const int rank = team_.RankInRoot(rank_and_mark.first);
    client().Push(rank, rank_and_mark.second);
    return client().Reached(rank, rank_and_mark.second);
  });
  if (!entry->second.empty()) return false;
  requests_.erase(entry);
  return true;
}

}  // namespace garray::internal
