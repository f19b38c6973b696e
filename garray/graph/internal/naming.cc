#include "garray/graph/internal/naming.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/name_list.h"

namespace garray::graph_internal {
namespace {

// The indices of `names`, in the order of their bytes.
LargeVector<size_t> SortedOrder(const NameList& names) {
  LargeVector<size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t index) { return names[index]; });
  return order;
}

// Collective. The least name of each rank's range but the first, from a sample of all names.
absl::StatusOr<std::vector<std::string>> ChooseSplitters(const Team& team, const NameList& names,
                                                         std::span<const size_t> order) {
  constexpr int64_t kSamplesForEachRank = 16;
  constexpr size_t kLongestSample = 255;
  GARRAY_ASSIGN_OR_RETURN(const int64_t total, team.AllReduce(std::ssize(order), Op::kSum));
  const size_t stride = (total / (kSamplesForEachRank * team.size())) + 1;
  std::vector<char> own;  // Each sample follows a byte with its length.
  // The ranks start at different places, since they may all have the same names.
  for (size_t at = stride * team.rank() / team.size(); at < order.size(); at += stride) {
    const std::string_view sample = names[order[at]].substr(0, kLongestSample);
    own.push_back(static_cast<char>(sample.size()));
    own.insert(own.end(), sample.begin(), sample.end());
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(const std::vector<char> all, team.AllGather(own));
  std::vector<std::string_view> samples;
  for (size_t at = 0; at < all.size(); at += 1 + samples.back().size()) {
    samples.emplace_back(all.data() + at + 1, static_cast<unsigned char>(all[at]));
  }
  std::ranges::sort(samples);
  std::vector<std::string> splitters;
  for (int rank = 1; rank < team.size() && !samples.empty(); ++rank) {
    splitters.emplace_back(samples[samples.size() * rank / team.size()]);
  }
  return splitters;
}

// Collective. Keeps the distinct names of each rank's range, which `order` sorts, and sets their
// `ids`.
absl::StatusOr<Naming> KeepRange(const Team& team, const NameList& range,
                                 std::span<const size_t> order, std::span<int64_t> ids) {
  const auto is_new = [&](size_t i) { return i == 0 || range[order[i]] != range[order[i - 1]]; };
  int64_t count = 0;
  int64_t length = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    if (!is_new(i)) continue;
    ++count;
    length += std::ssize(range[order[i]]);
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(const Distribution<1> of_ends, ByCounts(team, count));
  GARRAY_ASSIGN_OR_RETURN(const Distribution<1> of_bytes, ByCounts(team, length));
  GARRAY_ASSIGN_OR_RETURN(auto ends, Array<int64_t>::Create(team, of_ends, {.name = "name ends"}));
  GARRAY_ASSIGN_OR_RETURN(auto bytes, Array<uint8_t>::Create(team, of_bytes, {.name = "names"}));
  GARRAY_ASSIGN_OR_RETURN(int64_t next_id, team.ExclusiveScan(count, Op::kSum));
  GARRAY_ASSIGN_OR_RETURN(int64_t end, team.ExclusiveScan(length, Op::kSum));
  int64_t* next_end = ends.Local().data();
  uint8_t* next_byte = bytes.Local().data();
  for (size_t i = 0; i < order.size(); ++i) {
    if (is_new(i)) {
      const std::string_view name = range[order[i]];
      next_byte += name.copy(reinterpret_cast<char*>(next_byte), name.size());
      *next_end++ = end += std::ssize(name);
      ++next_id;
    }
    ids[order[i]] = next_id - 1;
  }
  return Naming{{}, std::move(ends), std::move(bytes)};
}

}  // namespace

absl::StatusOr<Naming> NumberNames(const Team& team, const NameList& names) {
  const LargeVector<size_t> order = SortedOrder(names);
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(const std::vector<std::string> splitters,
                          ChooseSplitters(team, names, order));
  std::vector<size_t> cuts(team.size() + 1, order.size());  // Where each range begins in `order`.
  cuts[0] = 0;
  for (size_t i = 0; i < splitters.size(); ++i) {
    cuts[i + 1] = std::ranges::lower_bound(order, std::string_view(splitters[i]), {},
                                           [&](size_t index) { return names[index]; }) -
                  order.begin();
  }
  NameList range;
  LargeVector<int> senders;
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(Exchange<std::string_view>(
      team,
      [&](Outbox<std::string_view>& outbox) {
        for (int step = 0; step < team.size(); ++step) {
          const int rank = (team.rank() + step) % team.size();
          for (size_t i = cuts[rank]; i < cuts[rank + 1]; ++i) outbox.Send(rank, names[order[i]]);
        }
      },
      [&](int source, std::string_view name) {
        range.Add(name);
        senders.push_back(source);
      }));

  LargeVector<int64_t> answers(range.size());
  GARRAY_ASSIGN_OR_RETURN(Naming naming, KeepRange(team, range, SortedOrder(range), answers));
  naming.ids.resize(names.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  // Each rank gets its answers in the order in which it asked.
  GARRAY_RETURN_IF_ERROR(Exchange<int64_t>(
      team,
      [&](Outbox<int64_t>& outbox) {
        for (size_t i = 0; i < answers.size(); ++i) outbox.Send(senders[i], answers[i]);
      },
      [&](int owner, int64_t id) { naming.ids[order[cuts[owner]++]] = id; }));
  return naming;
}

}  // namespace garray::graph_internal
