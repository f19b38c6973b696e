#ifndef GARRAY_EXCHANGE_EXCHANGE_H_
#define GARRAY_EXCHANGE_EXCHANGE_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "garray/base/internal/catch.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/internal/message_codec.h"
#include "garray/exchange/internal/router.h"
#include "garray/exchange/packet.h"  // IWYU pragma: export
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray {

namespace internal {

struct OutboxAccess;

// Collective: syncs, and agrees on the `kind` of message and on whether handlers send.
absl::Status BeginExchange(TeamState& team, const std::string& kind,
                           std::optional<int64_t> queue_bytes);

// Calls a function of the program's that returns a status or nothing.
template <class Function, class... Arguments>
absl::Status CallForStatus(Function& function, Arguments&&... arguments) {
  if constexpr (std::is_void_v<std::invoke_result_t<Function&, Arguments...>>) {
    function(std::forward<Arguments>(arguments)...);
    return absl::OkStatus();
  } else {
    return function(std::forward<Arguments>(arguments)...);
  }
}

}  // namespace internal

// The longest message that an exchange on `team` carries: a quarter of TeamOptions::buffer_bytes,
// so 16 MiB by default, and at most 1 GiB.
inline int64_t MaxMessageBytes(const Team& team) {
  return internal::Router::LongestMessage(team.options().buffer_bytes);
}

// Where a rank puts its messages during an Exchange.
template <class Message>
class Outbox {
  using Codec = internal::MessageCodec<Message>;
  static_assert(std::is_destructible_v<Codec>);  // Completing it refuses what is no message.

 public:
  // Copies `message` for `rank`, which may be this one. It may run the handler first, which must
  // not free what a string or a Packet refers to. A rank outside the team or a message over
  // MaxMessageBytes is not sent, and fails the exchange.
  void Send(int rank, const Message& message) {
    if (router_.MaySend(rank, Codec::Bytes(message))) [[likely]] {
      Codec::Send(router_, rank, message);
    } else {
      router_.RefuseSend(rank, Codec::Bytes(message));
    }
  }

 private:
  friend struct internal::OutboxAccess;

  explicit Outbox(internal::Router& router) : router_(router) {}

  internal::Router& router_;
};

struct internal::OutboxAccess {
  // Runs an exchange whose handler is `handle(source, message, outbox)`.
  template <class Message, class Producer, class Handler>
  static absl::Status Run(const Team& team, std::optional<int64_t> queue_bytes, Producer& produce,
                          Handler handle) {
    GARRAY_RETURN_IF_ERROR(
        BeginExchange(StateOf(team), MessageCodec<Message>::Describe(), queue_bytes));
    MessageCodec<Message> codec;
    // It outlives `produce`, and exists before anything is delivered.
    std::optional<Outbox<Message>> outbox;
    return Router::Run(
        StateOf(team), "Exchange", {.queue_bytes = queue_bytes},
        [&](Router& router) {
          return CallForStatus(produce, outbox.emplace(Outbox<Message>(router)));
        },
        [&](int source, std::span<const std::byte> bytes) {
          Outbox<Message>& box = *outbox;
          for (const std::byte* at = bytes.data(); at < bytes.data() + bytes.size();) {
            const Message message = codec.Take(at);
            const absl::Status handled =
                Catch([&] { return CallForStatus(handle, source, message, box); });
            if (!handled.ok()) [[unlikely]]
              box.router_.Refuse(handled);
          }
        });
  }
};

// Collective. Calls `produce(outbox)` once on each rank, and `handle(source, message)` on the
// receiving rank for each message sent. On return all are handled, on every rank.
//
//   garray::Exchange<Edge>(team,
//       [&](garray::Outbox<Edge>& outbox) { for (Edge e : read) outbox.Send(Owner(e), e); },
//       [&](int source, const Edge& e) { own.push_back(e); });
//
// Messages from one rank to another keep their order. With Message = std::string_view they are byte
// strings, valid until `handle` returns; see also Packet. Buffers stay within
// TeamOptions::buffer_bytes.
//
// `handle` runs on the calling thread: inside Send, inside any call of `produce` that waits for
// another rank's program (a lock, a signal, a round, a collective of another team), and after
// `produce`. It does not communicate; to send, it takes the outbox, as below. `produce` makes no
// collective call on `team`. Each returns void or a status. If either fails or throws, every rank
// gets the error, once all messages that were sent are handled. The exchange begins and ends with a
// Sync, so `handle` may update local views.
template <class Message, std::invocable<Outbox<Message>&> Producer,
          std::invocable<int, const Message&> Handler>
absl::Status Exchange(const Team& team, Producer produce, Handler handle) {
  return internal::OutboxAccess::Run<Message>(
      team, std::nullopt, produce,
      [&handle](int source, const Message& message, Outbox<Message>& /*outbox*/) -> decltype(auto) {
        return handle(source, message);
      });
}

struct ExchangeOptions {
  // The most bytes of handlers' messages that may wait on one rank, beyond its buffers. Ranks may
  // differ in it.
  int64_t queue_bytes = int64_t{1} << 30;
};

// The same with a handler that sends, as `handle(source, message, outbox)`. The exchange ends when
// every `produce` has returned and no message is left anywhere.
//
//   garray::Exchange<Visit>(team, send_the_root, [&](int, Visit v, garray::Outbox<Visit>& outbox) {
//     if (v.depth >= depth[v.vertex]) return;
//     depth[v.vertex] = v.depth;
//     for (int64_t w : Neighbors(v.vertex)) outbox.Send(Owner(w), {w, v.depth + 1});
//   });
//
// A handler's Send never waits, and runs no handler. What does not fit the buffers is queued, and
// goes before `produce` sends more. Past `queue_bytes` every rank gets ResourceExhausted. After
// that or any other error, further messages are dropped, so that the exchange ends.
template <class Message, std::invocable<Outbox<Message>&> Producer, class Handler>
  requires(!std::invocable<Handler, int, const Message&>) &&
          std::invocable<Handler, int, const Message&, Outbox<Message>&>
absl::Status Exchange(const Team& team, Producer produce, Handler handle,
                      const ExchangeOptions& options = {}) {
  return internal::OutboxAccess::Run<Message>(team, options.queue_bytes, produce,
                                              std::move(handle));
}

}  // namespace garray

#endif  // GARRAY_EXCHANGE_EXCHANGE_H_
