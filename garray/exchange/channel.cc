#include "garray/exchange/channel.h"

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/memory.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/exchange.h"
#include "garray/exchange/router.h"
#include "garray/team/clock.h"
#include "garray/team/collective.h"
#include "garray/team/long_wait.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/mpi_util.h"
#include "garray/team/resource.h"
#include "garray/team/team.h"
#include "garray/team/team_state.h"

namespace garray::internal {
namespace {

constexpr int kRoundTag = 1;
constexpr int kFarewellTag = 2;  // The last message on a link.

// A message's bytes. It grows without clearing them, and keeps its memory when it shrinks.
class Parcel {
 public:
  explicit Parcel(int64_t size) {
    std::fill_n(Resize(std::max<int64_t>(size, 0)), size, std::byte{});
  }

  std::byte* Resize(int64_t size) {
    if (size > capacity_) {
      capacity_ = std::max(size, 2 * capacity_);
      data_ = std::make_unique_for_overwrite<std::byte[]>(capacity_);
    }
    size_ = static_cast<int>(size);
    return data_.get();
  }
  std::byte* data() const { return data_.get(); }
  int size() const { return size_; }

 private:
  std::unique_ptr<std::byte[]> data_;
  int64_t capacity_ = 0;
  int size_ = 0;
};

}  // namespace

// Belongs to the team, so messages in flight keep their buffers after the channel is destroyed.
class Channel::Links final : public Resource {
 public:
  struct Link {
    int rank;
    bool any_size;
    Parcel out;
    Parcel in;
    MPI_Request sending = MPI_REQUEST_NULL;
    MPI_Request receiving = MPI_REQUEST_NULL;
    MPI_Request farewell = MPI_REQUEST_NULL;
    bool gone = false;
  };

  Links(const TeamState& team, std::span<const Peer> peers) : checked_(team.options().check) {
    for (const Peer& peer : peers) {
      links_.push_back(
          {peer.rank, peer.bytes_in == kAnySize, Parcel(peer.bytes_out), Parcel(peer.bytes_in)});
    }
    const MpiLock lock;
    MPI_Comm_dup(team.comm(), &comm_);
    CountContexts(1);
  }

  Link& operator[](size_t position) { return links_[position]; }
  std::span<Link> all() { return links_; }

  absl::Status Check(bool started) const {
    if (!failure_.ok()) return failure_;
    if (left_) return absl::FailedPreconditionError("used after its team was closed");
    if (started == started_) return absl::OkStatus();
    return absl::FailedPreconditionError(started ? "waits, but has not started"
                                                 : "starts again before it has waited");
  }

  void Start() {
    const MpiLock lock;
    started_ = true;
    for (Link& link : links_) {
      if (!link.any_size) Receive(link);
    }
    for (Link& link : links_) {
      MPI_Isend(link.out.data(), link.out.size(), MPI_BYTE, link.rank, kRoundTag, comm_,
                &link.sending);
    }
  }

  absl::Status Wait() {
    started_ = false;
    for (Link& link : links_) {
      AwaitMessage(link);
      if (link.gone) {
        failure_ = absl::FailedPreconditionError(
            absl::StrCat("its neighbour, rank ", link.rank,
                         ", destroyed it, returned early or lost a neighbour"));
      }
    }
    // A long message may not arrive unless its sender is inside MPI.
    for (Link& link : links_) {
      if (!link.gone) Await(link.sending);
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
    for (Link& link : links_) {
      MPI_Isend(nullptr, 0, MPI_BYTE, link.rank, kFarewellTag, comm_, &link.farewell);
    }
  }

  void Free() override {
    if (comm_ == MPI_COMM_NULL) return;
    Leave();
    const MpiLock lock;
    for (Link& link : links_) {
      while (!link.gone) AwaitMessage(link);
    }
    for (Link& link : links_) {
      Await(link.sending);
      Await(link.farewell);
    }
    MPI_Comm_free(&comm_);
    CountContexts(-1);
  }

 private:
  void Receive(Link& link) {
    MPI_Irecv(link.in.data(), link.in.size(), MPI_BYTE, link.rank, MPI_ANY_TAG, comm_,
              &link.receiving);
  }

  // Posts the receive, unless the message's size is not yet known.
  bool Expect(Link& link) {
    if (link.receiving != MPI_REQUEST_NULL) return true;
    const MpiLock lock;
    if (link.any_size) {
      MPI_Status status;
      int found = 0;
      int bytes = 0;
      MPI_Iprobe(link.rank, MPI_ANY_TAG, comm_, &found, &status);
      if (found == 0) return false;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      link.in.Resize(bytes);
    }
    Receive(link);
    return true;
  }

  void AwaitMessage(Link& link) {
    MPI_Status status;
    LongWait wait(checked_, "a round among neighbours");
    for (Backoff backoff; !Expect(link) || !Test(link.receiving, &status); backoff.Pause()) {
      Router::PollCurrent();
      wait.Note(link.rank);
    }
    link.gone = status.MPI_TAG == kFarewellTag;
  }

  bool checked_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  std::vector<Link> links_;
  bool started_ = false;
  bool left_ = false;
  absl::Status failure_;
};

absl::StatusOr<Channel> Channel::Create(const Team& team, std::span<const Peer> peers) {
  TeamState& state = StateOf(team);
  absl::Status own = CheckContextStock();
  for (const Peer& peer : peers) {
    if (peer.bytes_out > std::numeric_limits<int>::max()) {
      own = absl::InvalidArgumentError(absl::StrCat("rank ", team.rank(), " would send ",
                                                    FormatBytes(peer.bytes_out), " to neighbour ",
                                                    peer.rank, ", and the limit is 2 GiB"));
    }
  }
  GARRAY_RETURN_IF_ERROR(state.Agree("the creation of a channel", {}, own));
  Channel channel;
  channel.links_ = Connect(team, peers);
  if (team.options().check) {
    const MpiLock lock;
    const int64_t bytes = std::ssize(std::as_bytes(std::span(*Clock::OfProcess().others())));
    std::vector<Peer> same(peers.begin(), peers.end());
    for (Peer& peer : same) peer = {peer.rank, bytes, bytes};
    channel.clocks_ = Connect(team, same);
  }
  return channel;
}

std::shared_ptr<Channel::Links> Channel::Connect(const Team& team, std::span<const Peer> peers) {
  const auto links = std::make_shared<Links>(StateOf(team), peers);
  StateOf(team).resources().Add(links);
  return {links.get(), [links, team](Links* /*same*/) {
            links->Leave();
            StateOf(team).resources().Release(*links);
          }};
}

std::byte* Channel::outgoing(size_t position) const { return (*links_)[position].out.data(); }

const std::byte* Channel::incoming(size_t position) const { return (*links_)[position].in.data(); }

std::byte* Channel::Resize(size_t position, int64_t bytes) {
  return (*links_)[position].out.Resize(bytes);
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
