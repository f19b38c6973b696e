#include "garray/exchange/internal/inquiry.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/base/internal/catch.h"
#include "garray/exchange/internal/rounds.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {

Inquiry::Inquiry(TeamState& team, Lengths lengths)
    : Inquiry(team, lengths,
              std::max<int64_t>(Rounds::BytesPerRank(team) / 2 /
                                    (lengths.question + kPositionBytes + lengths.answer),
                                1)) {}

Inquiry::Inquiry(TeamState& team, Lengths lengths, int64_t per_bucket)
    : team_(team),
      lengths_(lengths),
      questions_(team, per_bucket * (lengths.question + kPositionBytes)),
      answers_(team, per_bucket * lengths.answer) {}

absl::Status Inquiry::Run(int64_t count, const Stages& stages) {
  constexpr int64_t kPositions = int64_t{1} << (8 * kPositionBytes);
  stages_ = &stages;
  team_.SetExchanging(true);  // So that a collective in a function of the program's is refused.
  for (bool more = true; more; first_ += kPositions) {
    const int64_t part = std::clamp<int64_t>(count - first_, 0, kPositions);
    Try([&] {
      if (!lengths_.fixed) return stages.ask(first_, part);
      questions_.Fill(
          part, lengths_.question + kPositionBytes,
          [&](int64_t first, int64_t n) { stages.ask(first_ + first, n); },
          [&](int owner) { MakeRoom(owner); });
    });
    more = RunRound(/*more=*/first_ + part < count);
  }
  team_.SetExchanging(false);
  return error_;
}

void Inquiry::MakeRoom(int owner) {
  if (std::ranges::binary_search(team_.topology().node_ranks, owner)) return ReadOnNode(owner);
  RunRound(/*more=*/true);
}

void Inquiry::ReadOnNode(int owner) {
  const Messages questions = questions_.buckets()[owner].items();
  if (!questions.empty())
    Try([&] { stages_->read_on_node(owner, questions, PositionsOf(owner, 0)); });
  questions_.Empty(owner);
}

bool Inquiry::RunRound(bool more) {
  const std::span<const int> node = team_.topology().node_ranks;
  const auto read_on_node = [&] {
    for (const int owner : node) ReadOnNode(owner);
  };
  more = questions_.Swap(node, more, /*note=*/0, [] {});
  std::vector<size_t> answered(team_.size());  // By asker: the length of those questions.
  std::vector<int64_t> stored(team_.size());   // By owner.
  for (bool open = true; open;) {
    open = false;
    for (int asker = 0; asker < team_.size(); ++asker) {
      answers_.Empty(asker);
      const Messages questions = questions_.incoming(asker);
      if (answered[asker] == questions.size()) continue;
      Try([&] {
        answered[asker] +=
            stages_->answer(questions.subspan(answered[asker]), answers_.buckets()[asker]);
        open |= answered[asker] < questions.size();
      });
    }
    if (lengths_.fixed) {
      answers_.SwapAnswers(questions_, lengths_.question, lengths_.answer, read_on_node);
    } else {
      open = answers_.Swap(node, open, /*note=*/0, read_on_node);
    }
    for (int owner = 0; owner < team_.size(); ++owner) {
      const Messages answers = answers_.incoming(owner);
      if (answers.empty()) continue;
      Try([&] { stored[owner] += stages_->store(answers, PositionsOf(owner, stored[owner])); });
    }
  }
  for (int owner = 0; owner < team_.size(); ++owner) questions_.Empty(owner);
  return more;
}

Inquiry::Positions Inquiry::PositionsOf(int owner, int64_t skipped) const {
  return {questions_.Top(owner) - (skipped * kPositionBytes), first_};
}

void Inquiry::Try(absl::FunctionRef<void()> stage) {
  if (!error_.ok()) return;
  const absl::Status status = Catch([&] {
    stage();
    return absl::OkStatus();
  });
  error_.Update(status);
}

}  // namespace garray::internal
