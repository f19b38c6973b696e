#include "garray/rma/internal/ticket_lock.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>

#include "garray/base/op.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/served_network.h"
#include "garray/rma/internal/served_requests.h"
#include "garray/rma/internal/window.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/round_trip.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {
namespace {

// On one node. Nothing else touches a lock's words, so they need none of the stripe locks.
std::atomic_ref<uint64_t> Word(const Window& window, int rank, int64_t offset) {
  return std::atomic_ref(reinterpret_cast<uint64_t*>(window.Direct(rank))[offset]);
}

}  // namespace

Tickets::Tickets(Window& window, std::span<const int> ranks, int64_t offset, LockMode mode,
                 bool peek)
    : window_(window),
      offset_(offset),
      mode_(mode),
      peeked_(peek),
      ranks_(ranks.begin(), ranks.end()),
      seen_(ranks.size()) {
  const std::array<uint64_t, 2> amounts = {TicketStep(mode), 0};
  Fetch(kRequestsWord, peek ? 2 : 1, amounts.data());
}

Tickets::~Tickets() {
  if (parked_) parked_->Cancel();
}

bool Tickets::Poll(Ranks& granted) {
  const bool peeked = std::exchange(peeked_, false);
  if (const ServedNetwork* served = window_.served();
      !peeked && served != nullptr && window_.Direct(ranks_[0]) == nullptr) {
    if (!parked_) {
      const Turn turn = {offset_ + kReleasesWord, seen_[0][kRequestsWord], mode_};
      parked_ = std::make_unique<RoundTrip>(served->client(),
                                            served->AddressOf(ranks_[0], kAwaitTurnVerb),
                                            std::initializer_list<Bytes>{BytesOf(turn)});
    }
    if (parked_->Answered()) granted.swap(ranks_);
    return !granted.empty();
  }
  if (!peeked) Fetch(kReleasesWord, 1, nullptr);
  for (size_t i = ranks_.size(); i-- > 0;) {
    if (!IsGranted(mode_, seen_[i][kRequestsWord], seen_[i][kReleasesWord])) continue;
    granted.push_back(ranks_[i]);
    ranks_[i] = ranks_.back();
    seen_[i] = seen_.back();
    ranks_.pop_back();
    seen_.pop_back();
  }
  return !granted.empty();
}

void Tickets::Fetch(int64_t first, int words, const uint64_t* amounts) {
  const int64_t at = offset_ + first;
  const auto access = [&](size_t i) {
    return Access{Access::Kind::kGetAccumulate, amounts, &seen_[i][first], Op::kSum};
  };
  if (window_.one_node()) {
    window_.NoteRead();
    for (size_t i = 0; i < ranks_.size(); ++i) {
      for (int w = 0; w < words; ++w) {
        const std::atomic_ref word = Word(window_, ranks_[i], at + w);
        seen_[i][first + w] = amounts != nullptr ? word.fetch_add(amounts[w]) : word.load();
      }
    }
  } else if (window_.served() != nullptr && window_.Direct(ranks_[0]) != nullptr) {
    window_.Start(access(0), Patch::Run(ranks_[0], at, words));
  } else if (ranks_.size() == 1 && words == 1) {
    window_.ApplyRemote(access(0), ranks_[0], at);
  } else {
    for (size_t i = 0; i < ranks_.size(); ++i) {
      window_.Start(access(i), Patch::Run(ranks_[i], at, words));
    }
    window_.Flush(ranks_);
    // An operation on this rank need not serve the others, one of which may hold the lock.
    if (std::ranges::count(ranks_, window_.team().rank()) > 0) window_.team().Progress();
  }
}

void Tickets::Release(Window& window, std::span<const int> ranks, int64_t offset, LockMode mode) {
  const uint64_t step = TicketStep(mode);
  for (const int rank : ranks) {
    if (window.one_node()) {
      Word(window, rank, offset + kReleasesWord) += step;
    } else {
      window.Start({.kind = Access::Kind::kAccumulate, .values = &step, .op = Op::kSum},
                   Patch(rank, offset + kReleasesWord));
    }
  }
  if (!window.one_node()) window.Flush(ranks);
}

}  // namespace garray::internal
