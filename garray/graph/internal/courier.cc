#include "garray/graph/internal/courier.h"

#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

absl::StatusOr<Courier> Courier::Create(const Team& team, std::shared_ptr<const Part> part,
                                        const char* owner) {
  const auto ranks = part->peers | std::views::transform(&Peer::rank);
  GARRAY_ASSIGN_OR_RETURN(auto exchange, NeighborExchange<Word>::Create(
                                             team, std::vector<int>(ranks.begin(), ranks.end())));
  return Courier(team, std::move(part), owner, std::move(exchange));
}

void Courier::RequireSamePart(const Part* other) const {
  if (other == &part()) return;
  Abort(absl::StrCat(owner_, " of the ", part().Describe(),
                     ": the VertexSet is of another graph, or was moved from"));
}

absl::Status Courier::Explain(Notice own, const absl::StatusOr<Notice>& all) const {
  if (all.ok() && all->mixed) {
    return absl::InvalidArgumentError(absl::StrCat(owner_, " of the ", part_->Describe(),
                                                   ": the ranks made different calls on it"));
  }
  // A round also fails, here and then at the neighbours, if there is no room for its messages.
  absl::Status here = absl::IsResourceExhausted(all.status()) ? all.status() : absl::OkStatus();
  if (own.out_of_memory) here = OutOfMemory(owner_, team_.rank());
  const absl::Status memory = team_.Agree(here);
  return all.ok() || absl::IsResourceExhausted(memory) ? memory : all.status();
}

}  // namespace garray::graph_internal
