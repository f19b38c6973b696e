#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/array/internal/batch_rounds.h"
#include "garray/array/internal/packed_offsets.h"
#include "garray/array/internal/workspace.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/internal/router.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr absl::string_view kGather = "Array::CollectiveGather";

// Gathers across nodes. In each round the ranks send the offsets of the elements that they want to
// the owners, which send the elements back in that order. Those on this node are read in place.
class GatherRounds {
 public:
  // Takes the memory for the fullest round, so that no rank can run out in the middle of one.
  GatherRounds(const ArrayCore& array, const Batch& batch)
      : array_(array),
        batch_(batch),
        size_(array.window().type().size),
        offsets_(array.layout(), 0),
        rounds_(array, batch,
                BatchRounds::Quota(array, sizeof(Position) + (2 * (offsets_.bytes() + size_))),
                array.team().node_ranks()) {
    const int64_t slots = rounds_.slots();
    const int64_t incoming = rounds_.most_incoming();
    const auto [positions, questions_out, questions_in, answers_out, answers_in] =
        workspace_.Divide<5>({slots * int64_t{sizeof(Position)}, slots * offsets_.bytes(),
                              incoming * offsets_.bytes(), incoming * size_,
                              std::min(incoming, batch.size) * size_});
    positions_ = reinterpret_cast<Position*>(positions);
    questions_out_ = questions_out;
    questions_in_ = questions_in;
    answers_out_ = answers_out;
    answers_in_ = answers_in;
  }

  void Run() {
    const auto write = [positions = positions_, questions = questions_out_,
                        width = offsets_.bytes()](int64_t slot, int64_t position, int64_t offset) {
      positions[slot] = static_cast<Position>(position);
      PackedOffsets::Write(questions + (slot * width), offset);
    };
    const auto read_near = [this](int rank, int64_t first, int64_t count) {
      LookUp(array_.window().Direct(rank), questions_out_ + (first * offsets_.bytes()), count,
             ResultsOf(first));
    };
    const TeamState& team = StateOf(array_.team());
    while (rounds_.Next(write, read_near)) {
      const lockstep::Runs asked = rounds_.Outgoing(questions_out_);
      lockstep::SwapItems(team, offsets_.bytes(), asked, rounds_.Incoming(questions_in_), [] {});
      LookUp(array_.OwnBlock(), questions_in_, rounds_.incoming_count(),
             [answers = answers_out_](int64_t i, auto size) { return answers + (i * size); });
      const std::vector<int> starts = lockstep::Starts(asked.counts);
      lockstep::SwapItems(team, size_, rounds_.Incoming(answers_out_),
                          {answers_in_, asked.counts, starts},
                          [&] { rounds_.DrainNear(read_near); });
      for (size_t rank = 0; rank < asked.counts.size(); ++rank) {
        Place(answers_in_ + (starts[rank] * size_), asked.counts[rank], asked.starts[rank]);
      }
    }
  }

 private:
  // The low bits of a position in the list, which tell apart those of a round.
  using Position = uint32_t;

  // Where the results of the slots from some slot on belong.
  struct Results {
    std::byte* operator()(int64_t i, int64_t size) const {
      return of_round + (static_cast<Position>(positions[i] - first_position) * size);
    }

    std::byte* of_round;
    const Position* positions;
    Position first_position;
  };

  Results ResultsOf(int64_t first_slot) const {
    const int64_t first = rounds_.first_position();
    return {static_cast<std::byte*>(batch_.access.results) + (first * size_),
            positions_ + first_slot, static_cast<Position>(first)};
  }

  // Copies the element of `block` that question i names to `destination(i, size)`.
  template <class Destination>
  [[gnu::noinline]] void LookUp(const std::byte* block, const std::byte* questions, int64_t count,
                                Destination destination) const {
    WithSize(size_, [=, offsets = offsets_](auto size) {
      ForEachPrefetched(
          count,
          [=](int64_t i) {
            return block + (offsets.Read(questions + (i * offsets.bytes())) * size);
          },
          [=](int64_t i, const std::byte* element) {
            std::memcpy(destination(i, size), element, size);
          });
    });
  }

  [[gnu::noinline]] void Place(const std::byte* answers, int64_t count, int64_t first_slot) const {
    WithSize(size_, [=, results = ResultsOf(first_slot)](auto size) {
      for (int64_t i = 0; i < count; ++i) std::memcpy(results(i, size), answers + (i * size), size);
    });
  }

  const ArrayCore& array_;
  const Batch& batch_;
  int64_t size_;  // Of an element.
  PackedOffsets offsets_;
  BatchRounds rounds_;
  Workspace workspace_;
  // These two have an item for each slot.
  Position* positions_ = nullptr;
  std::byte* questions_out_ = nullptr;
  // In these the ranks' runs lie end to end.
  std::byte* questions_in_ = nullptr;
  std::byte* answers_out_ = nullptr;
  std::byte* answers_in_ = nullptr;
};

}  // namespace

absl::Status GatherCollectively(const ArrayCore& array, const Batch& batch) {
  const Team& team = array.team();
  absl::Status own = CheckBatch(array, batch);
  own.Update(Router::CheckFits(array.window().type().size, team.options().buffer_bytes / 2));
  std::optional<GatherRounds> rounds;
  if (own.ok() && !array.window().one_node()) {
    own = CatchOutOfMemory([&] { rounds.emplace(array, batch); });
  }
  GARRAY_RETURN_IF_ERROR(array.Begin(kGather, {}, own));
  CountBatch(array, batch);
  if (rounds) {
    rounds->Run();
  } else {
    CopyOnNode(array, batch, 0, batch.size, [](int64_t /*position*/) {});
  }
  return SyncAndAgree(StateOf(team), "the end of a gather");
}

}  // namespace garray::internal
