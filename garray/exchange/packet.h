#ifndef GARRAY_EXCHANGE_PACKET_H_
#define GARRAY_EXCHANGE_PACKET_H_

#include <span>

namespace garray {

// A message of an Exchange that is a struct and then any number of values, both trivially copyable:
//
//   outbox.Send(rank, {.head = {vertex, weight}, .values = neighbours});
//
// Send copies the values, perhaps after it has run the handler, which must leave them where they
// are. Those that a handler gets are valid until it returns.
template <class Head, class Value>
struct Packet {
  Head head;
  std::span<const Value> values;
};

}  // namespace garray

#endif  // GARRAY_EXCHANGE_PACKET_H_
