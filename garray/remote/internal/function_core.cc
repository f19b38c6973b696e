#include "garray/remote/internal/function_core.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/watch.h"
#include "garray/exchange/internal/router.h"
#include "garray/rma/request.h"
#include "garray/serve/internal/client.h"
#include "garray/serve/internal/endpoint.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/server.h"
#include "garray/team/internal/clock.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/function_scope.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/pending.h"
#include "garray/team/internal/read_pacer.h"
#include "garray/team/internal/resource.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

// A request is this, in checked mode the caller's clock, and the arguments. A reply is an
// absl::StatusCode in 8 bytes, in checked mode the owner's clock, and the result or a message.
struct CallHeader {
  int64_t number;
  int64_t caller;
};

Bytes BytesOfText(std::string_view text) { return std::as_bytes(std::span(text)); }

std::string_view TextOf(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void Deliver(FunctionCore::Sink& sink, const absl::Status& status, std::string_view result) {
  const absl::Status stored = CatchOutOfMemory([&] { sink(status, result); });
  if (!stored.ok()) sink(stored, {});
}

}  // namespace

// What outlives the function on this rank, until all ranks have destroyed it. It is under the
// MpiLock.
// NOLINTNEXTLINE(misc-multiple-inheritance): the team frees it, and a flush completes it.
class FunctionCore::Calls final : public Resource, public Pending {
 public:
  Calls(TeamState& team, std::string subject, int64_t result_bytes, Body body)
      : Pending(&team, Stage::kCalled),
        team_(team),
        subject_(std::move(subject)),
        object_(MeetingId(team.nonce(), Purpose::kWindow, team.agreements())),
        result_bytes_(result_bytes),
        longest_(Router::LongestMessage(team.options().buffer_bytes)),
        body_(std::move(body)) {}

  void Open() {
    const MpiLock lock;
    endpoint_ = &Endpoint::Of(team_);
    endpoint_->server().Add(object_, [this](IncomingRequest& request) { return Answer(request); });
  }
  void Disown() {
    const MpiLock lock;
    body_ = nullptr;
  }
  void Free() override {
    if (std::exchange(freed_, true)) return;
    FlushAll();
    Barrier(team_.comm());
    const MpiLock lock;
    if (endpoint_ != nullptr) endpoint_->server().Remove(object_);
  }

  absl::Status CheckCall(std::string_view arguments) const {
    if (freed_) return absl::FailedPreconditionError("used after its team was closed");
    GARRAY_RETURN_IF_ERROR(CheckOutsideRemoteFunction());
    return CheckLength("its arguments take ", arguments);
  }

  Invocation RunHere(std::string_view arguments) {
    Invocation call;
    WaitForTransfer([&] {
      const MpiLock lock;
      return Run(arguments, call);
    });
    return call;
  }

  void Send(int rank, std::string_view arguments, Sink sink, RequestId request_id, bool more) {
    WaitForTransfer([&] { return TrySend(rank, arguments, sink, request_id, more); });
  }

  // Returns false if `rank` has too many calls or frames to answer.
  bool TrySend(int rank, std::string_view arguments, Sink& sink, RequestId request_id, bool more) {
    constexpr int64_t kMostUnanswered = 4096;  // The owner may have to park them all.
    const MpiLock lock;
    Client& client = endpoint_->client();
    Peer& peer = peers_[rank];
    const Address to = {team_.RankInRoot(rank), object_, 0};
    if (peer.unanswered >= kMostUnanswered || !client.MaySend(to.rank)) {
      Nudge();
      return false;
    }
    const CallHeader header = {peer.sent, team_.rank()};
    const Clock::Times times = PublishClock();
    const Bytes clock = std::as_bytes(std::span(times));
    int64_t& of_request = unanswered_[request_id];
    Receiver receiver = [this, &peer, request_id, sink = std::move(sink)](Bytes reply) mutable {
      const auto code = static_cast<absl::StatusCode>(LoadBytes<int64_t>(reply.data()));
      const std::string_view rest = TextOf(MergeClock(reply.subspan(sizeof(int64_t))));
      Deliver(sink, absl::Status(code, {rest.data(), rest.size()}), rest);
      --peer.unanswered;
      if (--unanswered_[request_id] == 0) unanswered_.erase(request_id);
      if (unanswered_.empty()) MarkClean();
    };
    ++of_request;
    try {
      const auto bytes = static_cast<int64_t>(sizeof(header) + clock.size() + arguments.size());
      if (const int64_t most = client.frames().longest_payload(); bytes > most) {
        client.StartCall(to, {BytesOf(header), clock, BytesOfText(arguments)}, std::move(receiver));
      } else {
        std::byte* at = client.Post(
            to, bytes, std::min(8 + std::ssize(clock) + result_bytes_, most), std::move(receiver));
        for (const Bytes part : {BytesOf(header), clock, BytesOfText(arguments)}) {
          at = CopyBytes(part, at);
        }
      }
    } catch (...) {
      if (--unanswered_[request_id] == 0) unanswered_.erase(request_id);
      throw;
    }
    ++peer.sent;
    ++peer.unanswered;
    if (!std::exchange(peer.awaited, true)) awaited_.push_back(rank);
    MarkDirty();
    if (!more) client.SendIfIdle(to.rank);
    return true;
  }

  void FlushAll() override {
    if (InRemoteFunction()) return;
    WaitForTransfer([this] { return Test(kEveryRequest); });
  }

  bool Test(RequestId request_id) override {
    const MpiLock lock;
    if (request_id == kEveryRequest) return Nudge();
    if (!unanswered_.contains(request_id)) return true;
    Nudge();
    ServeRequests();
    return !unanswered_.contains(request_id);
  }

 private:
  struct Peer {
    // This rank's calls there.
    int64_t sent = 0;
    int64_t unanswered = 0;
    bool awaited = false;  // It is in `awaited_`.
    // Its calls here.
    int64_t answered = 0;
    Invocation running;
  };

  absl::Status CheckLength(const char* what, std::string_view bytes) const {
    if (std::ssize(bytes) <= longest_) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(what, bytes.size(), " bytes, over the limit of ",
                                                   longest_,
                                                   ", which TeamOptions::buffer_bytes sets"));
  }

  // Sends what is waiting to go. Returns whether all calls have been answered.
  bool Nudge() {
    std::erase_if(awaited_, [&](int rank) {
      Peer& peer = peers_[rank];
      if (peer.unanswered == 0) return !(peer.awaited = false);
      endpoint_->client().SendIfIdle(team_.RankInRoot(rank));
      endpoint_->client().NoteWaiting(team_.RankInRoot(rank));
      return false;
    });
    return awaited_.empty();
  }

  // Returns whether the call is over.
  bool Run(std::string_view arguments, Invocation& call) {
    bool over = true;
    const absl::Status thrown = Catch([&] {
      if (!call.finish) {
        if (!body_) {
          return absl::FailedPreconditionError(
              "the rank that was called has destroyed it: Sync before any rank does");
        }
        over = !DeferFunctions::Any() && body_(arguments, call);
      }
      if (over && call.finish) over = call.finish(call);
      return absl::OkStatus();
    });
    if (!over) return false;
    call.status.Update(thrown);
    call.status.Update(CheckLength("its result takes ", call.result));
    call.status = Blame(team_, subject_, call.status);
    return true;
  }

  bool Answer(IncomingRequest& request) {
    const auto header = LoadBytes<CallHeader>(request.payload().data());
    Peer& peer = peers_[static_cast<int>(header.caller)];
    if (header.number != peer.answered || request.crowded()) return false;
    if (!Run(TextOf(MergeClock(request.payload().subspan(sizeof(header)))), peer.running)) {
      return false;
    }
    const Invocation call = std::exchange(peer.running, {});
    ++peer.answered;
    const Clock::Times times = PublishClock();
    const absl::string_view message = call.status.message();
    request.ReplyRegardless(
        {BytesOf(static_cast<int64_t>(call.status.code())), std::as_bytes(std::span(times)),
         call.status.ok() ? BytesOfText(call.result) : std::as_bytes(std::span(message))});
    return true;
  }

  Clock::Times PublishClock() const {
    return team_.options().check ? Clock::OfProcess().Publish() : Clock::Times();
  }
  // Returns what follows the clock.
  Bytes MergeClock(Bytes bytes) const {
    if (!team_.options().check) return bytes;
    const auto count = static_cast<size_t>(Clock::OfProcess().processes());
    Clock::OfProcess().Merge({reinterpret_cast<const int64_t*>(bytes.data()), count});
    return bytes.subspan(count * sizeof(int64_t));
  }

  TeamState& team_;
  std::string subject_;
  uint64_t object_;
  int64_t result_bytes_;
  int64_t longest_;
  Body body_;  // Null once this rank has destroyed the function.
  Endpoint* endpoint_ = nullptr;
  bool freed_ = false;

  std::unordered_map<int, Peer> peers_;                // By rank.
  std::vector<int> awaited_;                           // The ranks that may owe an answer.
  std::unordered_map<RequestId, int64_t> unanswered_;  // No count is 0.
};

absl::StatusOr<std::unique_ptr<FunctionCore>> FunctionCore::Create(const Team& team,
                                                                   const Spec& spec, Body body) {
  TeamState& state = StateOf(team);
  GARRAY_ASSIGN_OR_RETURN(Label label, Label::Agree(team, "RemoteFunction::Create", "function",
                                                    spec.name, spec.signature, spec.own));
  const auto calls =
      std::make_shared<Calls>(state, label.subject(), spec.result_bytes, std::move(body));
  state.resources().Add(calls);
  std::unique_ptr<FunctionCore> core(new FunctionCore(std::move(label), calls));
  GARRAY_ASSIGN_OR_RETURN(core->watch_, Watch::Create(core->label_));
  const absl::Status own = CatchOutOfMemory([&] { calls->Open(); });
  GARRAY_RETURN_IF_ERROR(
      Agree(state, "the registration of a function", {}, core->label_.Blame(own)));
  return core;
}

FunctionCore::FunctionCore(Label label, std::shared_ptr<Calls> calls)
    : label_(std::move(label)), calls_(std::move(calls)) {}

FunctionCore::~FunctionCore() {
  if (InForkedChild()) return;
  calls_->FlushAll();
  calls_->Disown();
  StateOf(label_.team()).resources().Release(*calls_);
}

void FunctionCore::Start(int rank, std::string_view arguments, Sink sink, Request* request,
                         bool more) const {
  absl::Status status = CheckRank(label_.team(), rank);
  status.Update(calls_->CheckCall(arguments));
  if (!status.ok()) return sink(label_.Blame(status), {});
  if (watch_ != nullptr) watch_->Count(rank, 1, std::ssize(arguments));
  if (rank == label_.team().rank()) {
    PaceRead(&StateOf(label_.team()));
    const Invocation call = calls_->RunHere(arguments);
    return Deliver(sink, call.status, call.result);
  }
  calls_->Send(rank, arguments, std::move(sink),
               request != nullptr ? RequestAccess::IdFor(*request, calls_) : 0, more);
}

}  // namespace garray::internal
