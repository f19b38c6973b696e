#ifndef GARRAY_EXCHANGE_EXCHANGE_H_
#define GARRAY_EXCHANGE_EXCHANGE_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/internal/router.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray {

namespace internal {

template <class Message>
concept ByteString = std::same_as<Message, std::string_view>;

using StringLength = uint32_t;

struct OutboxAccess;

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

// Calls `handle(source, message)` for each message of a delivery.
template <class Message, class Handler>
void Unpack(int source, std::span<const std::byte> bytes, bool alone, Handler handle) {
  const std::byte* const end = bytes.data() + bytes.size();
  for (const std::byte* at = bytes.data(); at < end;) {
    if constexpr (ByteString<Message>) {
      const size_t length = alone ? bytes.size() : LoadBytes<StringLength>(at);
      at += alone ? 0 : sizeof(StringLength);
      handle(source, std::string_view(reinterpret_cast<const char*>(at), length));
      at += length;
    } else {
      handle(source, LoadBytes<Message>(at));
      at += sizeof(Message);
    }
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
  static_assert(internal::ByteString<Message> || internal::kPortable<Message>,
                "a message is std::string_view for bytes, or a trivially copyable value that is no "
                "pointer or view, or a std::pair of such values");

 public:
  // Copies `message` for `rank`, which may be this one. It may run the handler meanwhile. A rank
  // outside the team or a message over MaxMessageBytes is not sent, and fails the exchange.
  void Send(int rank, const Message& message) {
    if (!router_.MaySend(rank)) [[unlikely]] {
      router_.RefuseSend(rank);
    } else if constexpr (internal::ByteString<Message>) {
      const auto length = static_cast<internal::StringLength>(message.size());
      const auto bytes = static_cast<int64_t>(sizeof(length) + message.size());
      if (bytes > router_.buffer_bytes())
        return router_.SendAlone(rank, std::as_bytes(std::span(message)));
      std::byte* room = router_.Append(rank, bytes);
      std::memcpy(room, &length, sizeof(length));
      message.copy(reinterpret_cast<char*>(room + sizeof(length)), length);
    } else if (static_cast<int64_t>(sizeof(Message)) > router_.buffer_bytes()) [[unlikely]] {
      const Message copy = message;
      router_.SendAlone(rank, std::as_bytes(std::span(&copy, 1)));
    } else {
      // The handler may move what `message` refers to.
      const Message copy = message;
      std::memcpy(router_.Append(rank, sizeof(Message)), static_cast<const void*>(&copy),
                  sizeof(Message));
    }
  }

 private:
  friend struct internal::OutboxAccess;

  explicit Outbox(internal::Router& router) : router_(router) {}

  internal::Router& router_;
};

struct internal::OutboxAccess {
  template <class Message>
  static Outbox<Message> Make(Router& router) {
    return Outbox<Message>(router);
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
// strings, valid until `handle` returns. Buffers stay within TeamOptions::buffer_bytes.
//
// `handle` runs on the calling thread: inside Send, inside any call of `produce` that waits for
// another rank's program (a lock, a signal, a round, a collective of another team), and after
// `produce`. It does not communicate; replies are a second exchange. `produce` makes no collective
// call on `team`. Each returns void or a status. If either fails or throws, every rank gets the
// error, once all messages that were sent are handled. The exchange begins and ends with a Sync, so
// `handle` may update local views.
template <class Message, std::invocable<Outbox<Message>&> Producer,
          std::invocable<int, const Message&> Handler>
absl::Status Exchange(const Team& team, Producer produce, Handler handle) {
  internal::TeamState& state = internal::StateOf(team);
  GARRAY_RETURN_IF_ERROR(internal::SyncAndAgree(
      state, "Exchange",
      internal::ByteString<Message> ? "byte strings"
                                    : kElementType<Message>.ToString() + " messages"));
  internal::Router* running = nullptr;
  // It outlives `produce`, so that a handler's Send is refused.
  std::optional<Outbox<Message>> outbox;
  return internal::Router::Run(
      state, "Exchange", team.options().buffer_bytes,
      [&](internal::Router& router) {
        running = &router;
        return internal::CallForStatus(
            produce, outbox.emplace(internal::OutboxAccess::Make<Message>(router)));
      },
      [&](int source, std::span<const std::byte> bytes, bool alone) {
        internal::Unpack<Message>(source, bytes, alone, [&](int from, const Message& message) {
          const absl::Status handled =
              internal::Catch([&] { return internal::CallForStatus(handle, from, message); });
          if (!handled.ok()) [[unlikely]]
            running->Refuse(handled);
        });
      });
}

}  // namespace garray

#endif  // GARRAY_EXCHANGE_EXCHANGE_H_
