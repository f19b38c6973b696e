// How each kind of message of an Exchange lies in a buffer. A codec has:
//
//   Describe()                 The kind, for the ranks to agree on.
//   Bytes(message)             What counts towards MaxMessageBytes.
//   Send(router, rank, message)
//   Take(at)                   The message there, valid until the next Take. It moves `at` past it.
#ifndef GARRAY_EXCHANGE_INTERNAL_MESSAGE_CODEC_H_
#define GARRAY_EXCHANGE_INTERNAL_MESSAGE_CODEC_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/exchange/internal/router.h"
#include "garray/exchange/packet.h"

namespace garray::internal {

using MessageLength = uint32_t;

template <class Message>
struct MessageCodec {
  static_assert(kPortable<Message>,
                "a message is std::string_view for bytes, a Packet, or a trivially copyable value "
                "that is no pointer or view, or a std::pair of such values");

  static std::string Describe() { return kElementType<Message>.ToString() + " messages"; }
  static constexpr int64_t Bytes(const Message& /*message*/) { return sizeof(Message); }

  [[gnu::always_inline]] static void Send(Router& router, int rank, const Message& message) {
    const Message copy = message;  // The handler may move what `message` refers to.
    std::memcpy(router.Append(rank, sizeof(copy)), static_cast<const void*>(&copy), sizeof(copy));
  }
  static Message Take(const std::byte*& at) {
    return LoadBytes<Message>(std::exchange(at, at + sizeof(Message)));
  }
};

template <>
struct MessageCodec<std::string_view> {
  static std::string Describe() { return "byte strings"; }
  static int64_t Bytes(std::string_view message) { return std::ssize(message); }

  static void Send(Router& router, int rank, std::string_view message) {
    const auto length = static_cast<MessageLength>(message.size());
    std::byte* const room = router.Append(rank, int64_t{sizeof(length)} + length);
    std::memcpy(room, &length, sizeof(length));
    message.copy(reinterpret_cast<char*>(room + sizeof(length)), length);
  }
  static std::string_view Take(const std::byte*& at) {
    const auto length = LoadBytes<MessageLength>(at);
    at += sizeof(length) + length;
    return {reinterpret_cast<const char*>(at - length), length};
  }
};

// The number of values, the head, and the values, which padding aligns.
template <class Head, class Value>
class MessageCodec<Packet<Head, Value>> {
  static_assert(kPortable<Head> && kPortable<Value>,
                "a Packet's head and values are trivially copyable, and no pointers or views");

 public:
  using Message = Packet<Head, Value>;

  static std::string Describe() {
    return "packets of " + kElementType<Head>.ToString() + " and " + kElementType<Value>.ToString();
  }
  static int64_t Bytes(const Message& message) {
    return static_cast<int64_t>(sizeof(Head) + message.values.size_bytes());
  }

  static void Send(Router& router, int rank, const Message message) {
    const auto count = static_cast<MessageLength>(message.values.size());
    std::byte* const room = router.Append(rank, kValuesAt + (int64_t{sizeof(Value)} * count));
    std::memcpy(room, &count, sizeof(count));
    std::memcpy(room + sizeof(count), static_cast<const void*>(&message.head), sizeof(Head));
    CopyBytes(std::as_bytes(message.values), room + kValuesAt);
  }

  Message Take(const std::byte*& at) {
    const auto count = LoadBytes<MessageLength>(at);
    const auto head = LoadBytes<Head>(at + sizeof(count));
    const std::byte* const values = at + kValuesAt;
    at = values + (sizeof(Value) * count);
    if constexpr (alignof(Value) <= 8) {
      return {head, {reinterpret_cast<const Value*>(values), count}};
    } else {
      aligned_.resize(count, ZeroBytes<Value>());
      std::copy(values, at, reinterpret_cast<std::byte*>(aligned_.data()));
      return {head, aligned_};
    }
  }

 private:
  static constexpr int64_t kValuesAt =
      RoundUp(sizeof(MessageLength) + sizeof(Head), alignof(Value));

  std::vector<Value> aligned_;
};

}  // namespace garray::internal

#endif  // GARRAY_EXCHANGE_INTERNAL_MESSAGE_CODEC_H_
