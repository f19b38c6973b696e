#include "examples/kmer_parts/contigs.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "examples/kmer_parts/kmer.h"
#include "garray/garray.h"

namespace kmers {
namespace {

// For each strand of a k-mer that its contig goes on from, the next base.
using Links = garray::HashMap<Kmer, uint8_t>;

// A number that is never 0, and puts k-mers in a random order.
uint64_t Scramble(Kmer kmer) { return (kmer + 1) * 0x9E3779B97F4A7C15; }

// The least of a k-mer's short parts, in that order. Neighbours in a contig mostly share it.
uint64_t Minimizer(Shape shape, Kmer kmer) {
  const int length = std::min(shape.k, 11);
  uint64_t least = std::numeric_limits<uint64_t>::max();
  for (int i = 0; i <= shape.k - length; ++i) {
    least = std::min(least, Scramble((kmer >> (2 * i)) % (Kmer{1} << (2 * length))));
  }
  return Scramble(least) >> 32;
}

// Replaces each k-mer by its only successor, or by nothing if it has none or several.
absl::Status StepToOnlySuccessors(const Counts& counts, Shape shape,
                                  std::vector<std::optional<Kmer>>& kmers) {
  std::vector<Kmer> candidates;
  for (const std::optional<Kmer>& kmer : kmers) {
    if (!kmer) continue;
    const Kmer from = *kmer;
    for (uint64_t base = 0; base < 4; ++base) {
      candidates.push_back(shape.Canonical(shape.Shift(from, base)));
    }
  }
  std::vector<std::optional<uint64_t>> found(candidates.size());
  GARRAY_RETURN_IF_ERROR(counts.Find(candidates, found));
  auto four = found.begin();
  for (std::optional<Kmer>& kmer : kmers) {
    if (!kmer) continue;
    const auto present = [](const std::optional<uint64_t>& count) { return count.has_value(); };
    kmer = shape.Shift(*kmer, std::find_if(four, four + 4, present) - four);
    if (std::count_if(four, four + 4, present) != 1) kmer.reset();
    four += 4;
  }
  return absl::OkStatus();
}

// Links each of `strands` to its only successor, if that has no other predecessor. Where there is
// no link, a contig ends, and so starts on the other strand.
absl::Status Link(const Counts& counts, Shape shape, std::span<const Kmer> strands, Links& links,
                  std::vector<Kmer>& starts) {
  std::vector<std::optional<Kmer>> next(strands.begin(), strands.end());
  GARRAY_RETURN_IF_ERROR(StepToOnlySuccessors(counts, shape, next));
  std::vector<std::optional<Kmer>> back = next;
  for (std::optional<Kmer>& kmer : back) {
    if (kmer) kmer = shape.OtherStrand(*kmer);
  }
  GARRAY_RETURN_IF_ERROR(StepToOnlySuccessors(counts, shape, back));
  std::vector<Kmer> linked;
  std::vector<uint8_t> bases;
  for (size_t i = 0; i < strands.size(); ++i) {
    const Kmer from = strands[i];
    const Kmer to = next[i].value_or(from);
    // A contig does not turn back on itself.
    if (back[i] && shape.Canonical(to) != shape.Canonical(from) && to != shape.OtherStrand(to) &&
        from != shape.OtherStrand(from)) {
      linked.push_back(from);
      bases.push_back(static_cast<uint8_t>(to % 4));
    } else {
      starts.push_back(shape.OtherStrand(from));
    }
  }
  return links.InsertEach(linked, bases);
}

struct Walk {
  Kmer first;
  Kmer last;
  std::string letters;
};

// Follows the links from a k-mer while they stay on its rank, and returns the letters that they
// add. On a path, where `floor` is 0, it erases them. On a circle it stops at a k-mer that Scramble
// puts no higher than that.
using Extend = garray::RemoteFunction<std::string(Kmer from, uint64_t floor)>;

absl::StatusOr<Extend> CreateExtend(Links& links, Shape shape) {
  return Extend::Create(links.team(), [&links, shape](Kmer kmer, uint64_t floor) -> Extend::Reply {
    std::string letters;
    while (const std::optional<uint8_t> base = links.Find(kmer)) {
      if (floor == 0) GARRAY_RETURN_IF_ERROR(links.Erase(kmer).status());
      letters += kLetters[*base];
      kmer = shape.Shift(kmer, *base);
      if (links.Owner(kmer) != links.team().rank() || Scramble(shape.Canonical(kmer)) <= floor)
        break;
    }
    return letters;
  });
}

// Walks from all `starts` at once. A path is walked from both its ends, and a circle from all its
// k-mers, so only one of those walks adds its contig.
absl::Status WalkAll(const Links& links, const Extend& extend, Shape shape,
                     const std::vector<Kmer>& starts, bool circles,
                     std::vector<std::string>& contigs) {
  std::vector<Walk> walks;
  walks.reserve(starts.size());
  for (const Kmer start : starts) walks.push_back({start, start, shape.Spell(start)});
  while (!walks.empty()) {
    std::vector<int> owners;
    std::vector<Kmer> lasts;
    std::vector<uint64_t> floors;
    for (const Walk& walk : walks) {
      owners.push_back(links.Owner(walk.last));
      lasts.push_back(walk.last);
      floors.push_back(circles ? Scramble(walk.first) : 0);
    }
    std::vector<Extend::Reply> added(walks.size());
    GARRAY_RETURN_IF_ERROR(extend.CallEach(owners, lasts, floors, added));
    std::vector<Walk> going;
    for (size_t i = 0; i < walks.size(); ++i) {
      Walk& walk = walks[i];
      walk.letters += *added[i];
      for (const char letter : *added[i]) walk.last = shape.Shift(walk.last, kLetters.find(letter));
      if (circles && walk.last == walk.first) {
        walk.letters.pop_back();
        contigs.push_back(std::move(walk.letters));
      } else if (added[i]->empty()) {
        if (walk.first <= shape.OtherStrand(walk.last)) contigs.push_back(std::move(walk.letters));
      } else if (Scramble(shape.Canonical(walk.last)) > floors[i]) {
        going.push_back(std::move(walk));
      }
    }
    walks = std::move(going);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> FindContigs(const Counts& counts, Shape shape) {
  constexpr size_t kAtOnce = 1 << 15;
  const garray::Team& team = counts.team();
  GARRAY_ASSIGN_OR_RETURN(Links links,
                          Links::Create(team, {.name = "links", .grows = true},
                                        [shape](Kmer kmer) { return Minimizer(shape, kmer); }));
  std::vector<Kmer> strands;
  std::vector<Kmer> starts;
  absl::Status status;
  for (const auto& [kmer, count] : counts.Local()) {
    strands.push_back(kmer);
    if (shape.OtherStrand(kmer) != kmer) strands.push_back(shape.OtherStrand(kmer));
    if (strands.size() < kAtOnce) continue;
    status.Update(Link(counts, shape, strands, links, starts));
    strands.clear();
  }
  status.Update(Link(counts, shape, strands, links, starts));
  GARRAY_RETURN_IF_ERROR(team.Agree(status));

  GARRAY_ASSIGN_OR_RETURN(const Extend extend, CreateExtend(links, shape));
  std::vector<std::string> contigs;
  GARRAY_RETURN_IF_ERROR(
      team.Agree(WalkAll(links, extend, shape, starts, /*circles=*/false, contigs)));
  GARRAY_RETURN_IF_ERROR(team.Sync());
  starts.clear();
  for (const auto& [kmer, base] : links.Local()) {
    if (kmer == shape.Canonical(kmer)) starts.push_back(kmer);
  }
  GARRAY_RETURN_IF_ERROR(
      team.Agree(WalkAll(links, extend, shape, starts, /*circles=*/true, contigs)));
  return contigs;
}

}  // namespace kmers
