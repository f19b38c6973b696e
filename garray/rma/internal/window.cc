#include "garray/rma/internal/window.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/log.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/direct.h"
#include "garray/rma/internal/network.h"
#include "garray/rma/internal/rma_network.h"
#include "garray/rma/internal/served_network.h"
#include "garray/rma/internal/served_requests.h"
#include "garray/rma/internal/stripe_locks.h"
#include "garray/rma/request.h"
#include "garray/serve/internal/server.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/internal/node_segment.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/segment.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/team_options.h"

namespace garray::internal {
namespace {

constexpr int64_t kLeastFlatBlockBytes = 4096;

void FillElements(std::byte* block, int64_t bytes, const void* value, int64_t size) {
  constexpr int64_t kCachedBytes = 16 << 10;
  if (bytes == 0) return;
  std::memcpy(block, value, size);
  for (int64_t done = size, pattern = size; done < bytes;) {
    const int64_t step = std::min(pattern, bytes - done);
    std::memcpy(block + done, block, step);
    done += step;
    if (done <= kCachedBytes) pattern = done;
  }
}

// Segments all begin alike within a page, and often within a huge one. A loop over several would
// then use the same few cache sets for all, and take loads for earlier stores to another. So blocks
// that are worth it begin later, by a distance that differs from one window to the next.
int64_t StaggerBytes(int64_t window, int64_t block_bytes) {
  constexpr int64_t kDistance = 73 * kCacheLine;
  constexpr int64_t kPlaces = 7;
  return block_bytes < 2 * kPlaces * kDistance ? 0 : window % kPlaces * kDistance;
}

void OrderMemory() { std::atomic_thread_fence(std::memory_order_acq_rel); }

void FallBackToServing(TeamState& team, const absl::Status& refusal) {
  team.set_transport(Transport::kServed);
  LogDebug(absl::StrCat("using the served transport: ", refusal.message()));
  if (team.rank() != 0 || CanStandBy() || team.options().progress_thread) return;
  if (static constinit bool warned = false; std::exchange(warned, true)) return;
  LogWarning(absl::StrCat(
      "using the served transport, on which a rank answers others only while it is inside garray, "
      "unless MPI is started with MPI_THREAD_MULTIPLE. To accept that, set "
      "GARRAY_TRANSPORT=served. The rma transport failed: ",
      refusal.message()));
}

}  // namespace

absl::StatusOr<std::shared_ptr<Window>> Window::Create(TeamState& team, const Spec& spec) {
  const auto window = std::make_shared<Window>(&team, spec.type);
  if (absl::Status status = window->Allocate(spec); !status.ok()) {
    const bool refused = window->rma_ != nullptr && window->rma_->WasRefused(status);
    {
      const BlockingLock lock(team);
      window->Free();
    }
    if (refused && team.transport() == Transport::kAuto) {
      FallBackToServing(team, status);
      return Create(team, spec);
    }
    // So that the memory is back on every rank before any asks for it again.
    status.Update(team.Agree("the end of a failed allocation", {}, {}));
    return status;
  }
  if (window->rma_ != nullptr) team.set_transport(Transport::kRma);
  team.resources().Add(window);
  return std::shared_ptr<Window>(window.get(), [window, &team](Window* /*same*/) {
    if (InForkedChild()) return;
    window->FlushAll();
    team.resources().Release(*window);
  });
}

absl::StatusOr<std::shared_ptr<Window>> Window::Create(const Label& label, ElementType type,
                                                       int64_t count, Answer answer) {
  return Create(StateOf(label.team()), {.subject = label.subject(),
                                        .type = type,
                                        .block_size = [&](int /*rank*/) { return count; },
                                        .answer = std::move(answer)});
}

absl::Status Window::FreeAll(const Label& label, std::initializer_list<Window*> windows,
                             absl::string_view operation) {
  GARRAY_RETURN_IF_ERROR(label.Begin(operation, {}, (*windows.begin())->CheckOpen()));
  {
    const BlockingLock lock(StateOf(label.team()));
    for (Window* window : windows) window->Free();
  }
  // So that the memory is back on every rank before any asks for it again.
  return Agree(StateOf(label.team()), absl::StrCat("the end of ", operation));
}

const Window& Window::Closed() {
  static const auto* const closed = new Window(nullptr, kElementType<char>);
  return *closed;
}

Window::Window(TeamState* team, ElementType type) : team_(team), type_(type) {}

Window::~Window() = default;

absl::Status Window::Allocate(const Spec& spec) {
  const auto agree = [&](const absl::Status& own) {
    return team_->Agree("the allocation of a window", {}, Blame(*team_, spec.subject, own));
  };
  const auto total_bytes = [&](std::span<const int> ranks) {
    int64_t bytes = 0;
    for (const int rank : ranks) bytes += spec.block_size(rank) * type_.size;
    return bytes;
  };

  // The segment holds the locks, if any, and then the node's blocks in rank order. On the rma
  // transport there are no locks, and each block follows the network's header.
  const std::vector<int>& node = team_->topology().node_ranks;
  const auto node_size = static_cast<int>(node.size());
  const int64_t node_bytes = total_bytes(node);
  const bool flat =
      spec.prefer_flat && team_->one_node() && node_bytes >= kLeastFlatBlockBytes * node_size;
  const bool served = !team_->one_node() && team_->transport() == Transport::kServed;
  const bool rma = !team_->one_node() && !served;
  const int64_t header = rma ? RmaNetwork::kHeaderBytes : 0;
  locks_ = served ? StripeLocks::Unshared(node_bytes + (node_size * kCacheLine), node_size)
                  : StripeLocks(node_bytes, node_size);
  std::vector<int64_t> starts = {(rma ? 0 : locks_.table_bytes()) +
                                 StaggerBytes(team_->NextWindow(), node_bytes / node_size)};
  for (const int rank : node) {
    starts.push_back(starts.back() + header +
                     RoundUp(spec.block_size(rank) * type_.size, flat ? 1 : kCacheLine));
  }

  const int64_t segment_bytes =
      node_size > 1 ? Segment::RoundToHugePages(starts.back()) : starts.back();

  absl::Status own = rma ? CheckContextStock() : absl::OkStatus();
  own.Update(Segment::CheckRoom(total_bytes(team_->topology().host_ranks),
                                node_size > 1 ? segment_bytes : 0));
  {
    const BlockingLock lock(*team_);
    own = MapOnNode(segment_, team_->comm(), node, segment_bytes, own);
  }
  GARRAY_RETURN_IF_ERROR(agree(own));

  first_direct_ = node.front();
  direct_.resize(node.back() - node.front() + 1);
  direct_bytes_.resize(direct_.size());
  for (int i = 0; i < node_size; ++i) {
    direct_[node[i] - first_direct_] = segment_.data() + starts[i] + header;
    direct_bytes_[node[i] - first_direct_] = starts[i + 1] - starts[i] - header;
  }
  locks_.Attach(segment_.data(), segment_.data() + starts[0]);
  paces_reads_ = team_->poller().MayServeOtherNodes();
  if (flat) {
    flat_ = direct_[0];
    flat_size_ = static_cast<uint64_t>(node_bytes / type_.size);
    flat_read_size_ = paces_reads_ ? 0 : flat_size_;
  }

  if (spec.prefer_flat) {
    own_ = Direct(team_->rank());
    own_size_ = spec.block_size(team_->rank());
    for (int rank = 0; rank < team_->rank(); ++rank) own_first_ += spec.block_size(rank);
  }

  const auto position = std::ranges::find(node, team_->rank()) - node.begin();
  const int64_t own_bytes = spec.block_size(team_->rank()) * type_.size;
  own = segment_.PopulateShare(position == 0 ? 0 : starts[position],
                               position == node_size - 1 ? segment_bytes : starts[position + 1]);
  segment_.CloseFile();
  if (spec.fill != nullptr) {
    GARRAY_RETURN_IF_ERROR(agree(own));  // The block may begin in another rank's share.
    FillElements(Direct(team_->rank()), own_bytes, spec.fill, type_.size);
  }
  if (!team_->one_node()) own.Update(Connect(spec, own_bytes));
  LogDebug(absl::StrCat(spec.subject, ": ", FormatBytes(own_bytes), " here, atomics through ",
                        rma ? "MPI" : "shared memory", served ? " and requests" : ""));
  OrderMemory();
  return agree(own);
}

absl::Status Window::Connect(const Spec& spec, int64_t own_bytes) {
  if (team_->transport() != Transport::kServed) {
    auto network = std::make_shared<RmaNetwork>(*team_, type_);
    rma_ = network.get();
    network_ = std::move(network);
    const BlockingLock lock(*team_);
    absl::Status status = rma_->Open(Direct(team_->rank()), own_bytes);
    rma_->Fence();
    return status;
  }
  auto network = std::make_shared<ServedNetwork>(*team_, type_);
  served_ = network.get();
  network_ = std::move(network);
  return Catch([&] {
    served_->Open([this, answer = spec.answer](IncomingRequest& request) {
      return request.verb() < kFirstObjectVerb ? AnswerWindowRequest(*this, request)
                                               : answer(*this, request);
    });
    return absl::OkStatus();
  });
}

uint64_t Window::RequestIdFor(Request* request) const {
  return request != nullptr ? RequestAccess::IdFor(*request, network_) : 0;
}

absl::Status Window::Check(const Access& access) const {
  GARRAY_RETURN_IF_ERROR(CheckOp(type_, access.op));
  return network_ ? network_->Check(access) : absl::OkStatus();
}

void Window::Start(const Access& access, const Patch& patch, Request* request, bool copy_values) {
  NoteRead();
  if (NeedsNetwork(access, patch.rank)) {
    network_->Start(access, patch, RequestIdFor(request), copy_values);
  } else if (access.atomic()) {
    CombineDirect(access, type_, patch, Direct(patch.rank), locks_);
  } else {
    CopyDirect(access, type_, patch, Direct(patch.rank));
  }
}

void Window::StartIndexed(const Access& access, int rank, std::span<const int64_t> offsets,
                          int64_t run) const {
  rma_->StartIndexed(access, rank, offsets, run);
}

void Window::ApplyRemote(const Access& access, int rank, int64_t offset) const {
  network_->Apply(access, rank, offset);
}

void Window::CompareExchange(int rank, int64_t offset, const void* expected, const void* desired,
                             void* result) const {
  if (NeedsNetwork({.kind = Access::Kind::kGetAccumulate}, rank)) {
    return network_->CompareExchange(rank, offset, expected, desired, result);
  }
  NoteRead();
  CompareExchangeDirect(Direct(rank) + (offset * type_.size), type_.size, expected, desired, result,
                        locks_);
}

void Window::Flush(std::span<const int> ranks) const {
  if (network_) network_->Flush(ranks);
  NoteRead();  // Every blocking call on a box or a list ends here.
  OrderMemory();
}

void Window::FlushAll() const {
  if (network_) network_->FlushAll();
  OrderMemory();
}

void Window::FlushLocal(int rank) const {
  if (network_) network_->FlushLocal(rank);
  OrderMemory();
}

void Window::FlushLocalAll() const {
  if (network_) network_->FlushLocalAll();
  OrderMemory();
}

void Window::Fence() const {
  if (rma_ != nullptr) rma_->Fence();
}

void Window::Free() {
  if (network_) network_->Close();
  if (on_free_) std::exchange(on_free_, nullptr)();
  flat_size_ = flat_read_size_ = own_size_ = 0;
  paces_reads_ = false;
  direct_ = std::vector<std::byte*>();
  segment_.Unmap();
}

}  // namespace garray::internal
