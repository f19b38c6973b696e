#include "garray/exchange/internal/channel.h"

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/exchange.h"
#include "garray/team/internal/clock.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/resource.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr int kRoundTag = 1;
constexpr int kClosingTag = 2;  // Of the empty message with which a rank leaves a channel.

// A message's bytes. It grows without clearing them, and keeps its memory when it shrinks.
class MessageBuffer {
 public:
  explicit MessageBuffer(int64_t size)
      : capacity_(std::max<int64_t>(size, 0)),
        size_(static_cast<int>(capacity_)),
        data_(std::make_unique<std::byte[]>(capacity_)) {}

  // Returns false, and changes nothing, if memory has run out.
  bool Resize(int64_t size) {
    if (size > capacity_) {
      const int64_t capacity = std::max(size, 2 * capacity_);
      auto* data = new (std::nothrow) std::byte[capacity];
      if (data == nullptr) return false;
      data_.reset(data);
      capacity_ = capacity;
    }
    size_ = static_cast<int>(size);
    return true;
  }
  std::byte* data() const { return data_.get(); }
  int size() const { return size_; }

 private:
  int64_t capacity_;
  int size_;
  std::unique_ptr<std::byte[]> data_;
};

}  // namespace

// A channel's buffers and requests, with a link for each peer. The team owns this, so that messages
// in flight keep their buffers after the channel is destroyed.
class Channel::Links final : public Resource {
 public:
  struct Link {
    int rank;
    bool any_size;
    MessageBuffer out;
    MessageBuffer in;
    MPI_Request sending = MPI_REQUEST_NULL;
    MPI_Request receiving = MPI_REQUEST_NULL;
    MPI_Request closing = MPI_REQUEST_NULL;
    bool arrived = false;  // This round's message.
    bool closed = false;   // The peer has left.
  };

  // Collective, just after an agreement.
  Links(const TeamState& team, std::vector<Link> links, Name name)
      : team_(team),
        name_(std::move(name)),
        links_(std::move(links)),
        sent_(MeetingId(team.nonce(), Purpose::kSending, team.agreements()), team.rank()),
        expected_(MeetingId(team.nonce(), Purpose::kReceiving, team.agreements()), team.rank()) {
    const BlockingLock lock(team);
    MPI_Comm_dup(team.comm(), &comm_);
    CountContexts(1);
  }

  Link& operator[](size_t position) { return links_[position]; }
  std::span<Link> all() { return links_; }

  // Fails unless the channel is usable, and a round has `started` or not.
  absl::Status Check(bool started) const {
    GARRAY_RETURN_IF_ERROR(failure_);
    GARRAY_RETURN_IF_ERROR(sent_.failure());
    GARRAY_RETURN_IF_ERROR(expected_.failure());
    if (left_) return absl::FailedPreconditionError("used after its team was closed");
    if (started == started_) return absl::OkStatus();
    return absl::FailedPreconditionError(started ? "waits, but has not started"
                                                 : "starts again before it has waited");
  }

  void Start() {
    const MpiLock lock;
    started_ = true;
    sent_.set_step(++round_);
    if (links_.empty() || !links_.front().any_size) expected_.set_step(round_);
    for (Link& link : links_) {
      link.arrived = false;
      if (!link.any_size) Receive(link);
    }
    for (Link& link : links_) {
      MPI_Isend(link.out.data(), link.out.size(), MPI_BYTE, link.rank, kRoundTag, comm_,
                &link.sending);
    }
  }

  absl::Status Wait() {
    started_ = false;
    expected_.set_step(round_);
    failure_.Update(
        WaitFor({.explain = [this] { return Explain(); }, .team = &team_, .interruptible = true},
                [this] { return PollRound(); }));
    for (const Link& link : links_) {
      if (!link.closed) continue;
      failure_.Update(absl::FailedPreconditionError(
          absl::StrCat("its neighbour, rank ", link.rank,
                       ", destroyed it, returned early or lost a neighbour")));
    }
    if (!failure_.ok()) Leave();  // Passes the failure on to the other peers.
    return failure_;
  }

  void Fail(const absl::Status& error) {
    failure_.Update(error);
    Leave();
  }

  void Leave() override {
    const MpiLock lock;
    if (left_) return;
    left_ = true;
    sent_.set_step(round_ + 1);
    for (Link& link : links_) {
      MPI_Isend(nullptr, 0, MPI_BYTE, link.rank, kClosingTag, comm_, &link.closing);
    }
  }

  void Free() override {
    if (comm_ == MPI_COMM_NULL) return;
    Leave();
    const MpiLock lock;
    for (Link& link : links_) {
      while (!link.closed) WaitForTransfer([&] { return PollMessage(link); });
    }
    for (Link& link : links_) {
      Await(link.sending);
      Await(link.closing);
    }
    MPI_Comm_free(&comm_);
    CountContexts(-1);
  }

 private:
  void Receive(Link& link) {
    MPI_Irecv(link.in.data(), link.in.size(), MPI_BYTE, link.rank, MPI_ANY_TAG, comm_,
              &link.receiving);
  }

  // Returns whether the next message from `link` has arrived.
  bool PollMessage(Link& link) {
    const MpiLock lock;
    MPI_Status status;
    if (link.receiving == MPI_REQUEST_NULL) {
      if (link.any_size) {
        int found = 0;
        int bytes = 0;
        MPI_Iprobe(link.rank, MPI_ANY_TAG, comm_, &found, &status);
        if (found == 0) return false;
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        if (!link.in.Resize(bytes)) {
          failure_.Update(absl::ResourceExhaustedError(
              absl::StrCat("out of memory for ", FormatBytes(bytes), " from rank ", link.rank)));
          Discard(status, comm_);
          return true;
        }
      }
      Receive(link);
    }
    if (!Test(link.receiving, &status)) return false;
    link.closed = status.MPI_TAG == kClosingTag;
    return true;
  }

  // Returns whether the round is over. That includes this rank's sends, since a long message may
  // not arrive unless its sender is inside an MPI call.
  bool PollRound() {
    bool done = true;
    for (Link& link : links_) {
      link.arrived = link.arrived || PollMessage(link);
      done &=
          link.arrived && (link.closed || link.sending == MPI_REQUEST_NULL || Test(link.sending));
    }
    return done;
  }

  WaitAccount Explain() const {
    WaitAccount account = {.call = name_.call,
                           .object = name_.object.empty() ? team_.name() : name_.object,
                           .detail = absl::StrCat("round ", round_)};
    for (const Link& link : links_) {
      if (link.arrived && (link.closed || link.sending == MPI_REQUEST_NULL)) continue;
      account.needs.push_back((link.arrived ? expected_ : sent_).Awaiting(link.rank));
      account.rank = link.rank;
    }
    return account;
  }

  const TeamState& team_;
  Name name_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  std::vector<Link> links_;
  int64_t round_ = 0;
  Meeting sent_;      // Its step counts the messages sent on each link, the closing one too.
  Meeting expected_;  // Its step counts the rounds whose messages this rank is ready to receive.
  bool started_ = false;
  bool left_ = false;
  absl::Status failure_;
};

absl::StatusOr<Channel> Channel::Create(const Team& team, std::span<const Peer> peers,
                                        const Name& name) {
  Channel channel;
  GARRAY_ASSIGN_OR_RETURN(std::shared_ptr<Links> links, Connect(team, peers, name));
  channel.links_ = Handle(std::move(links));
  if (team.options().check) {
    std::vector<Peer> same(peers.begin(), peers.end());
    {
      const MpiLock lock;
      const int64_t bytes = std::ssize(std::as_bytes(std::span(*Clock::OfProcess().others())));
      for (Peer& peer : same) peer = {peer.rank, bytes, bytes};
    }
    GARRAY_ASSIGN_OR_RETURN(channel.clocks_, Connect(team, same, name));
  }
  return channel;
}

absl::StatusOr<std::shared_ptr<Channel::Links>> Channel::Connect(const Team& team,
                                                                 std::span<const Peer> peers,
                                                                 const Name& name) {
  TeamState& state = StateOf(team);
  std::vector<Links::Link> allocated;
  const absl::Status own = Catch([&] {
    for (const Peer& peer : peers) {
      if (const int64_t bytes = std::max(peer.bytes_out, peer.bytes_in);
          bytes > std::numeric_limits<int>::max()) {
        return absl::InvalidArgumentError(absl::StrCat("rank ", team.rank(), " would exchange ",
                                                       FormatBytes(bytes), " with neighbour ",
                                                       peer.rank, ", and the limit is 2 GiB"));
      }
      allocated.push_back({peer.rank, peer.bytes_in == kAnySize, MessageBuffer(peer.bytes_out),
                           MessageBuffer(peer.bytes_in)});
    }
    return CheckContextStock();
  });
  GARRAY_RETURN_IF_ERROR(state.Agree("the creation of a channel", {}, own));
  const auto links = std::make_shared<Links>(state, std::move(allocated), name);
  state.resources().Add(links);
  return std::shared_ptr<Links>(links.get(), [links, team](Links* /*same*/) {
    if (InForkedChild()) return;
    links->Leave();
    StateOf(team).resources().Release(*links);
  });
}

std::byte* Channel::outgoing(size_t position) const { return (*links_)[position].out.data(); }

const std::byte* Channel::incoming(size_t position) const { return (*links_)[position].in.data(); }

std::byte* Channel::Resize(size_t position, int64_t bytes) {
  return (*links_)[position].out.Resize(bytes) ? outgoing(position) : nullptr;
}

int64_t Channel::incoming_bytes(size_t position) const { return (*links_)[position].in.size(); }

void Channel::Fail(const absl::Status& error) { links_->Fail(error); }

absl::Status Channel::CheckIdle() const { return links_->Check(/*started=*/false); }

absl::Status Channel::Start() {
  GARRAY_RETURN_IF_ERROR(CheckIdle());
  std::atomic_thread_fence(std::memory_order_release);
  links_->Start();
  if (clocks_ != nullptr) {
    const MpiLock lock;
    const Clock::Times times = Clock::OfProcess().Publish();
    for (Links::Link& link : clocks_->all())
      std::memcpy(link.out.data(), times.data(), link.out.size());
    clocks_->Start();
  }
  return absl::OkStatus();
}

absl::Status Channel::Wait() {
  GARRAY_RETURN_IF_ERROR(links_->Check(/*started=*/true));
  absl::Status status = links_->Wait();
  if (clocks_ != nullptr && status.ok()) {
    status = clocks_->Wait();
    const MpiLock lock;
    for (const Links::Link& link : clocks_->all()) {
      Clock::OfProcess().Merge(
          {reinterpret_cast<const int64_t*>(link.in.data()), link.in.size() / sizeof(int64_t)});
    }
  }
  std::atomic_thread_fence(std::memory_order_acquire);
  return status;
}

absl::StatusOr<std::vector<int>> MutualNeighbors(const Team& team, absl::string_view operation,
                                                 std::span<const int> neighbors) {
  absl::Status own;
  for (const int rank : neighbors) {
    if (rank >= 0 && rank < team.size()) continue;
    own.Update(absl::OutOfRangeError(
        absl::StrCat("neighbour ", rank, " is outside a team of ", team.size())));
  }
  TeamState& state = StateOf(team);
  GARRAY_RETURN_IF_ERROR(Agree(state, operation, {}, Blame(state, operation, own)));
  std::set<int> mutual(neighbors.begin(), neighbors.end());
  GARRAY_RETURN_IF_ERROR(Exchange<char>(
      team,
      [&](Outbox<char>& outbox) {
        for (const int rank : neighbors) outbox.Send(rank, 0);
      },
      [&](int source, char /*nothing*/) { mutual.insert(source); }));
  mutual.erase(team.rank());
  return std::vector<int>(mutual.begin(), mutual.end());
}

}  // namespace garray::internal
