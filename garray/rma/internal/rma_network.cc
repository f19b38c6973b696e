#include "garray/rma/internal/rma_network.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/log.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/in_flight.h"
#include "garray/rma/internal/staged_gets.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/pending.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

// The unflushed bytes of the process, under the MpiLock. Each operation counts for at least
// kLeastLoad, so that this one sum also bounds their number.
constexpr int64_t kLeastLoad = kMostUnflushedBytes / kMostUnflushedOperations;
int64_t process_load = 0;

MPI_Op MpiOp(Op op) {
  const std::array<MPI_Op, 8> ops = {MPI_SUM,  MPI_PROD, MPI_MIN,  MPI_MAX,
                                     MPI_BAND, MPI_BOR,  MPI_BXOR, MPI_REPLACE};
  return ops[static_cast<size_t>(op)];
}

// One side of a message, as the count and the type that MPI takes.
class Side {
 public:
  Side(int rows, int64_t run_bytes, int64_t stride, MpiElement element)
      : count_(static_cast<int>(run_bytes / element.unit_bytes)), type_(element.unit) {
    if (rows == 1 || stride == run_bytes) {
      count_ *= rows;
    } else {
      type_ = derived_.emplace(MPI_Type_create_hvector, rows, count_, stride, element.unit).get();
      count_ = 1;
    }
  }
  // Runs of `run_bytes` at `displacements`.
  Side(std::span<const MPI_Aint> displacements, int64_t run_bytes, MpiElement element)
      : Side(1, run_bytes, 0, element) {
    const auto runs = static_cast<int>(displacements.size());
    derived_.emplace(MPI_Type_create_hindexed_block, runs, count_, displacements.data(), type_);
    type_ = derived_->get();
    count_ = 1;
  }

  int count() const { return count_; }
  MPI_Datatype type() const { return type_; }

 private:
  int count_;
  MPI_Datatype type_;
  std::optional<Datatype> derived_;
};

// Starts a put, a get or an accumulate, with a `request` unless that is null.
void StartInMpi(const Access& access, const Side& near, int rank, MPI_Aint at, const Side& far,
                MPI_Win window, MPI_Request* request) {
  const auto call = [&](auto plain, auto with_request, auto* buffer, auto... op) {
    if (request == nullptr) {
      plain(buffer, near.count(), near.type(), rank, at, far.count(), far.type(), op..., window);
    } else {
      with_request(buffer, near.count(), near.type(), rank, at, far.count(), far.type(), op...,
                   window, request);
    }
  };
  if (access.kind == Access::Kind::kPut) {
    call(MPI_Put, MPI_Rput, access.values);
  } else if (access.kind == Access::Kind::kGet) {
    call(MPI_Get, MPI_Rget, access.results);
  } else {
    call(MPI_Accumulate, MPI_Raccumulate, access.values, MpiOp(access.op));
  }
}

}  // namespace

RmaNetwork::RmaNetwork(TeamState& team, ElementType type)
    : Network(team), team_(team), type_(type) {}

absl::Status RmaNetwork::Open(std::byte* block, int64_t bytes) {
  const MpiLock lock;
  absl::Status status = CreateWindow(team_, block - kHeaderBytes, kHeaderBytes + bytes, window_);
  refused_ = !status.ok();
  if (window_ == MPI_WIN_NULL) return status;
  CountContexts(1);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window_);
  faults_ = WindowFaults::Of(team_, window_, type_);
  return status;
}

bool RmaNetwork::WasRefused(const absl::Status& failure) const {
  std::array<int64_t, 2> ranks = {window_ != MPI_WIN_NULL ? 1 : 0, refused_ ? 1 : 0};
  lockstep::Sum(team_, ranks);
  const auto [made, refused] = ranks;
  if (made > 0 && made < team_.size()) {
    Fatal(absl::StrCat(failure.message(), "; ending the job, since other ranks hold that window"));
  }
  return refused > 0;
}

void RmaNetwork::Close() {
  const MpiLock lock;
  if (window_ == MPI_WIN_NULL) return;
  FlushAll();
  MPI_Win_unlock_all(window_);
  MPI_Win_free(&window_);
  CountContexts(-1);
}

void RmaNetwork::Start(const Access& access, const Patch& patch, RequestId request_id,
                       bool copy_values) {
  const MpiLock lock;
  const int64_t size = type_.size;
  const Patch::Loop rows = patch.rows();
  const bool by_run = access.kind == Access::Kind::kGetAccumulate
                          ? WindowFaults::kFetchesWithGaps
                          : request_id != 0 && faults_.requests_with_gaps;
  patch.ForEachPlane([&](int64_t plane, int64_t buffer_plane) {
    ForEachChunk(patch.run(), size, [&](int64_t column, int run) {
      ForEachChunk(
          rows.count, by_run ? max_message_bytes : run * size, [&](int64_t row, int count) {
            const int64_t skip = (buffer_plane + (row * rows.buffer_stride) + column) * size;
            Send(access.Skipping(skip),
                 {patch.rank, (plane + (row * rows.stride) + column) * size, count, run,
                  rows.stride * size, rows.buffer_stride * size},
                 request_id, copy_values);
          });
    });
  });
}

void RmaNetwork::StartIndexed(const Access& access, int rank, std::span<const int64_t> offsets,
                              int64_t length) {
  const int64_t size = type_.size * length;
  // A message fits one fragment, together with the 8 bytes of its datatype for each run.
  const int64_t most = (WindowFaults::kFragmentBytes - WindowFaults::kOperationBytes) /
                       (8 + (access.kind == Access::Kind::kGet ? 0 : size));
  if (offsets.size() < 4 || most < 4 || size > WindowFaults::kFragmentBytes ||
      (access.atomic() && faults_.indexed_accumulates)) {
    for (int64_t i = 0; i < std::ssize(offsets); ++i) {
      Start(access, Patch::Run(rank, offsets[i], length, i * length), /*request_id=*/0,
            /*copy_values=*/false);
    }
    return;
  }
  const MpiElement element = ToMpi(type_, access.op);
  std::vector<MPI_Aint> displacements;
  ForEachChunk(std::ssize(offsets), std::max(size, DivideUp(max_message_bytes, most)),
               [&](int64_t first, int count) {
                 displacements.resize(count);
                 for (int i = 0; i < count; ++i) displacements[i] = offsets[first + i] * type_.size;
                 const MpiLock lock;
                 Admit(access, rank, count * (size + 8));
                 StartInMpi(access.Skipping(first * size), Side(1, count * size, 0, element), rank,
                            kHeaderBytes, Side(displacements, size, element), window_, nullptr);
               });
}

void RmaNetwork::Send(Access access, Message message, RequestId request_id, bool copy_values) {
  const int64_t run_bytes = message.run * type_.size;
  Admit(access, message.rank, message.rows * run_bytes, /*ends_fragment=*/request_id != 0);
  if (copy_values || access.scale != nullptr) {
    const Combiner copy(type_, Op::kReplace, access.scale);
    std::byte* staged =
        staged_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(message.rows * run_bytes))
            .get();
    for (int64_t row = 0; row < message.rows; ++row) {
      copy(staged + (row * run_bytes),
           static_cast<const std::byte*>(access.values) + (row * message.buffer_stride),
           message.run);
    }
    access.values = staged;
    message.buffer_stride = run_bytes;
  } else if (faults_.gets_with_gaps_leak && access.kind == Access::Kind::kGet && message.rows > 1 &&
             message.buffer_stride != run_bytes) {
    access.results =
        staged_gets_.Add({message.rank, request_id, static_cast<std::byte*>(access.results),
                          message.rows, run_bytes, message.buffer_stride});
    message.buffer_stride = run_bytes;
  }
  Issue(access, message,
        request_id != 0 ? &requests_[request_id].emplace_back(MPI_REQUEST_NULL) : nullptr);
}

void RmaNetwork::Issue(const Access& access, const Message& message, MPI_Request* request) {
  if (access.kind == Access::Kind::kGetAccumulate) return Fetch(access, message);
  const MpiElement element = ToMpi(type_, access.op);
  const int64_t run_bytes = message.run * type_.size;
  StartInMpi(access, Side(message.rows, run_bytes, message.buffer_stride, element), message.rank,
             kHeaderBytes + message.displacement,
             Side(message.rows, run_bytes, message.stride, element), window_, request);
}

// The message is one run.
void RmaNetwork::Fetch(const Access& access, const Message& message) {
  const MPI_Aint at = kHeaderBytes + message.displacement;
  const MpiElement element = ToMpi(type_, access.op);
  const int64_t bytes = message.run * type_.size;
  const bool writes = access.values != nullptr;
  const MPI_Op op = writes ? MpiOp(access.op) : MPI_NO_OP;
  if (message.run == 1 && !faults_.fetch_and_op) {
    const int64_t unused = 0;
    MPI_Fetch_and_op(writes ? access.values : &unused, access.results, element.unit, message.rank,
                     at, op, window_);
  } else if (op == MPI_REPLACE && faults_.swap_fetches_new_value) {
    const int64_t word = type_.size % 8 == 0 ? 8 : 4;
    for (int64_t done = 0; done < bytes; done += word) {
      const Access part = access.Skipping(done);
      MPI_Fetch_and_op(part.values, part.results, word == 8 ? MPI_UINT64_T : MPI_UINT32_T,
                       message.rank, at + done, op, window_);
    }
  } else {
    const auto count = static_cast<int>(bytes / element.unit_bytes);
    MPI_Get_accumulate(access.values, writes ? count : 0, element.unit, access.results, count,
                       element.unit, message.rank, at, count, element.unit, op, window_);
  }
}

void RmaNetwork::Apply(const Access& access, int rank, int64_t offset) {
  const MpiLock lock;
  KeepOrder(access, rank, type_.size);
  Issue(access, {rank, offset * type_.size, 1, 1, 0, 0}, nullptr);
  FinishAlone(rank);
}

void RmaNetwork::CompareExchange(int rank, int64_t offset, const void* expected,
                                 const void* desired, void* result) {
  if (faults_.compare_and_swap) {
    return CompareExchangeUnderLock(rank, offset, expected, desired, result);
  }
  const MpiLock lock;
  KeepOrder({.kind = Access::Kind::kGetAccumulate}, rank, 2 * type_.size);
  // SimGrid declares it without the const.
  MPI_Compare_and_swap(desired, const_cast<void*>(expected), result,
                       ToMpi(type_, Op::kReplace).unit, rank, kHeaderBytes + (offset * type_.size),
                       window_);
  FinishAlone(rank);
}

// A compare-exchange races with every other kind of update, so it has only its like to exclude.
// They take turns by a ticket lock in the owner's header, which a Window's Tickets cannot reach.
void RmaNetwork::CompareExchangeUnderLock(int rank, int64_t offset, const void* expected,
                                          const void* desired, void* result) {
  constexpr LockMode kMode = LockMode::kExclusive;
  const auto fetch_add = [&](MPI_Aint word, uint64_t amount) {
    const MpiLock lock;
    uint64_t before = 0;
    KeepOrder({.kind = Access::Kind::kGetAccumulate}, rank, sizeof(before));
    MPI_Fetch_and_op(&amount, &before, MPI_UINT64_T, rank, 8 * word, MPI_SUM, window_);
    FinishAlone(rank);
    return before;
  };
  const uint64_t ticket = fetch_add(kRequestsWord, TicketStep(kMode));
  WaitForTransfer([&] { return IsGranted(kMode, ticket, fetch_add(kReleasesWord, 0)); });
  int64_t before = 0;
  Apply({.kind = Access::Kind::kGetAccumulate, .results = &before}, rank, offset);
  if (std::memcmp(&before, expected, type_.size) == 0) {
    Apply({.kind = Access::Kind::kAccumulate, .values = desired}, rank, offset);
  }
  std::memcpy(result, &before, type_.size);
  fetch_add(kReleasesWord, TicketStep(kMode));
}

void RmaNetwork::FinishAlone(int rank) {
  MPI_Win_flush(rank, window_);
  if (dirty_.erase(rank) > 0) AfterFlush();
  // An operation on this rank need not make progress, so polling with one would starve the others.
  if (rank == team_.rank()) team_.Progress();
}

void RmaNetwork::KeepOrder(const Access& access, int rank, int64_t bytes) {
  if (!access.atomic()) return;
  const auto target = dirty_.find(rank);
  if (target == dirty_.end()) return;
  const InFlight& earlier = target->second;
  if ((faults_.fragment_order && rank != team_.rank() && earlier.MayBeOvertakenBy(access, bytes)) ||
      (faults_.mixed_atomics && earlier.DiffersFrom(access))) {
    Flush({&rank, 1});
  }
}

void RmaNetwork::Admit(const Access& access, int rank, int64_t bytes, bool ends_fragment) {
  KeepOrder(access, rank, bytes);
  if (process_load >= kMostUnflushedBytes) FlushStage(nullptr, Stage::kInFlight);
  const int64_t load = std::max(bytes, kLeastLoad);
  process_load += load;
  load_ += load;
  InFlight& in_flight = dirty_[rank];
  in_flight.Add(access, bytes);
  if (ends_fragment) in_flight.EndFragment();
  MarkDirty();
}

// MPI_Win_flush_all works on all targets at once, but may send to each rank of the team.
bool RmaNetwork::IsMostOfTeam(size_t targets) const {
  return targets > 2 && targets * 2 > static_cast<size_t>(team_.size());
}

void RmaNetwork::Flush(std::span<const int> ranks) {
  const MpiLock lock;
  if (dirty_.empty()) return;
  if (IsMostOfTeam(ranks.size())) {
    MPI_Win_flush_all(window_);
    dirty_.clear();
  }
  for (const int rank : ranks) {
    if (dirty_.erase(rank) > 0) MPI_Win_flush(rank, window_);
  }
  AfterFlush();
}

void RmaNetwork::FlushAll() {
  const MpiLock lock;
  if (IsMostOfTeam(dirty_.size())) {
    MPI_Win_flush_all(window_);
  } else {
    for (const auto& [rank, in_flight] : dirty_) MPI_Win_flush(rank, window_);
  }
  dirty_.clear();
  AfterFlush();
}

void RmaNetwork::FlushLocal(int rank) {
  const MpiLock lock;
  const auto target = dirty_.find(rank);
  if (target == dirty_.end()) return;
  if (faults_.local_flush_of_one && dirty_.size() > 1) return FlushLocalAll();
  MPI_Win_flush_local(rank, window_);
  target->second.EndFragment();
  staged_gets_.Deliver([&](const StagedGets::Get& get) { return get.rank == rank; });
}

void RmaNetwork::FlushLocalAll() {
  const MpiLock lock;
  const bool at_once =
      IsMostOfTeam(dirty_.size()) || (faults_.local_flush_of_one && dirty_.size() > 1);
  if (at_once) MPI_Win_flush_local_all(window_);
  for (auto& [rank, in_flight] : dirty_) {
    if (!at_once) MPI_Win_flush_local(rank, window_);
    in_flight.EndFragment();
  }
  staged_gets_.Deliver([](const StagedGets::Get& /*get*/) { return true; });
}

void RmaNetwork::AfterFlush() {
  staged_gets_.Deliver([&](const StagedGets::Get& get) { return !dirty_.contains(get.rank); });
  if (!dirty_.empty()) return;
  for (auto& [request_id, requests] : requests_) {
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
  requests_.clear();
  staged_.clear();
  process_load -= load_;
  load_ = 0;
  MarkClean();
}

void RmaNetwork::Fence() {
  const MpiLock lock;
  if (window_ != MPI_WIN_NULL) MPI_Win_sync(window_);
}

bool RmaNetwork::Test(RequestId request_id) {
  const MpiLock lock;
  const auto entry = requests_.find(request_id);
  if (entry == requests_.end()) return true;
  int done = 0;
  MPI_Testall(static_cast<int>(entry->second.size()), entry->second.data(), &done,
              MPI_STATUSES_IGNORE);
  if (done == 0) return false;
  requests_.erase(entry);
  staged_gets_.Deliver([&](const StagedGets::Get& get) { return get.request_id == request_id; });
  return true;
}

}  // namespace garray::internal
