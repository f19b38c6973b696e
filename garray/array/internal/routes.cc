#include "garray/array/internal/routes.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/exchange.h"
#include "garray/exchange/internal/router.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray::internal {

Routes::Routes(const ArrayCore& array)
    : team_(array.team()),
      layout_(array.layout()),
      serial_(NextSerial(StateOf(team_))),
      owner_starts_(team_.size() + 1),
      wanted_(team_.size()) {}

absl::StatusOr<Routes> Routes::Create(const ArrayCore& array, const int64_t* indices,
                                      int64_t count) {
  const Layout& layout = array.layout();
  GARRAY_RETURN_IF_ERROR(array.Begin("IndexPlan::Create", {}, layout.CheckIndices(indices, count)));
  Routes routes(array);
  const absl::Status sorted = CatchOutOfMemory([&] { routes.SortList(layout, indices, count); });
  GARRAY_RETURN_IF_ERROR(array.team().Agree(array.Blame(sorted)));
  GARRAY_RETURN_IF_ERROR(Exchange<int64_t>(
      routes.team_,
      [&](Outbox<int64_t>& outbox) {
        for (int r = 0; r < layout.ranks(); ++r) {
          for (int64_t d = routes.owner_starts_[r]; d < routes.owner_starts_[r + 1]; ++d) {
            outbox.Send(r, routes.offsets_[d]);
          }
        }
      },
      [&](int source, int64_t offset) { routes.wanted_[source].push_back(offset); }));
  return routes;
}

void Routes::SortList(const Layout& layout, const int64_t* indices, int64_t count) {
  // Numbers the elements block after block, so that one integer sorts them by owner and offset.
  std::vector<int64_t> block_starts(layout.ranks() + 1);
  for (int r = 0; r < layout.ranks(); ++r)
    block_starts[r + 1] = block_starts[r] + layout.StoredSize(r);
  const Batch list = {.indices = indices};
  std::vector<std::pair<int64_t, int64_t>> sorted(count);
  for (int64_t i = 0; i < count; ++i) {
    const Location location = LocateAt(layout, list, i);
    sorted[i] = {block_starts[location.rank] + location.offset, i};
  }
  std::ranges::sort(sorted);
  positions_.reserve(count);
  for (int64_t i = 0, owner = 0; i < count; ++i) {
    const auto [key, position] = sorted[i];
    positions_.push_back(position);
    if (i > 0 && key == sorted[i - 1].first) continue;
    while (key >= block_starts[owner + 1]) ++owner;
    ++owner_starts_[owner + 1];
    offsets_.push_back(key - block_starts[owner]);
    position_starts_.push_back(i);
  }
  position_starts_.push_back(count);
  std::partial_sum(owner_starts_.begin(), owner_starts_.end(), owner_starts_.begin());
}

absl::Status Routes::Begin(const ArrayCore& array, const Batch& batch, absl::string_view operation,
                           absl::string_view how) const {
  absl::Status own = CheckBatch(array, batch, /*trust_indices=*/true);
  own.Update(Router::CheckFits(array.window().type().size, team_.options().buffer_bytes));
  if (&StateOf(array.team()) != &StateOf(team_)) {
    own = absl::InvalidArgumentError("the plan was made on another team");
  } else if (array.layout() != layout_) {
    own = absl::InvalidArgumentError(absl::StrCat("the plan was made for ", layout_.ToString(),
                                                  ", not for ", array.layout().ToString()));
  }
  GARRAY_RETURN_IF_ERROR(SyncAndAgree(
      StateOf(team_), operation,
      absl::StrCat("plan number ", serial_, ", ", array.identity(), " ", how), array.Blame(own)));
  for (int owner = 0; owner < team_.size() && team_.options().stats; ++owner) {
    const int64_t count = owner_starts_[owner + 1] - owner_starts_[owner];
    array.Count(owner, count, count);
  }
  return absl::OkStatus();
}

absl::Status Routes::Gather(const ArrayCore& array, const Batch& batch) const {
  constexpr absl::string_view kName = "IndexPlan::CollectiveGather";
  GARRAY_RETURN_IF_ERROR(Begin(array, batch, kName, {}));
  const Window& window = array.window();
  const int64_t bytes = window.type().size;
  std::vector<int64_t> next = owner_starts_;
  // Copies the next `count` distinct elements from `owner`, at `find(i)`, to their positions.
  const auto place = [&](int owner, int64_t count, auto find) {
    auto* const results = static_cast<std::byte*>(batch.access.results);
    const int64_t* starts = &position_starts_[next[owner]];
    const int64_t* positions = positions_.data();
    next[owner] += count;
    WithSize(bytes, [&](auto size) {
      for (int64_t i = 0; i < count; ++i) {
        for (int64_t p = starts[i]; p < starts[i + 1]; ++p) {
          std::memcpy(results + (positions[p] * size), find(i), size);
        }
      }
    });
  };
  const auto send = [&](Router& router) {
    const std::byte* block = array.OwnBlock();
    for (int rank = 0; rank < router.ranks(); ++rank) {
      if (window.Direct(rank) != nullptr) continue;
      router.AppendMany(rank, std::ssize(wanted_[rank]), bytes,
                        [&](std::byte* out, int64_t first, int64_t count) {
                          const int64_t* offsets = &wanted_[rank][first];
                          WithSize(bytes, [&](auto size) {
                            ForEachPrefetched(
                                count, [=](int64_t i) { return block + (offsets[i] * size); },
                                [=](int64_t i, const std::byte* element) {
                                  std::memcpy(out + (i * size), element, size);
                                });
                          });
                        });
    }
    for (const int rank : team_.node_ranks()) {
      const int64_t* offsets = offsets_.data() + owner_starts_[rank];
      place(rank, owner_starts_[rank + 1] - owner_starts_[rank],
            [&, from = window.Direct(rank)](int64_t i) { return from + (offsets[i] * bytes); });
    }
    return absl::OkStatus();
  };
  return Router::Run(
      StateOf(team_), kName, {}, send, [&](int source, std::span<const std::byte> values) {
        place(source, std::ssize(values) / bytes, [&](int64_t i) { return &values[i * bytes]; });
      });
}

absl::Status Routes::Scatter(const ArrayCore& array, const Batch& batch, absl::string_view how,
                             Merge merge, Apply apply) const {
  constexpr absl::string_view kName = "IndexPlan::CollectiveScatterAccumulate";
  GARRAY_RETURN_IF_ERROR(Begin(array, batch, kName, how));
  const int64_t bytes = array.window().type().size;
  std::vector<size_t> next(team_.size());
  const auto send = [&](Router& router) {
    for (int step = 1; step <= router.ranks(); ++step) {
      const int rank = (team_.rank() + step) % router.ranks();
      router.AppendMany(
          rank, owner_starts_[rank + 1] - owner_starts_[rank], bytes,
          [&](std::byte* out, int64_t first, int64_t count) {
            merge(out, std::span(position_starts_).subspan(owner_starts_[rank] + first, count + 1),
                  positions_.data());
          });
    }
    return absl::OkStatus();
  };
  return Router::Run(
      StateOf(team_), kName, {}, send, [&](int source, std::span<const std::byte> values) {
        const size_t count = values.size() / bytes;
        apply(array.OwnBlock(), std::span(wanted_[source]).subspan(next[source], count),
              values.data());
        next[source] += count;
      });
}

}  // namespace garray::internal
