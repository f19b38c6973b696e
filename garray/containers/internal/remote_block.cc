#include "garray/containers/internal/remote_block.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "garray/containers/internal/block.h"
#include "garray/containers/internal/field.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

void RemoteBlock::Preload(int64_t at, int64_t count) {
  FlushWritesTo(at, count);
  read_.push_back({at, std::vector<uint64_t>(count)});
  window_.Start({.kind = Access::Kind::kGet, .results = read_.back().words.data()},
                Patch::Run(rank_, at, count));
  reading_ = true;
}

const uint64_t* RemoteBlock::Words(int64_t at, int64_t count) {
  auto known = std::ranges::find_if(read_, [&](const Stretch& stretch) {
    return stretch.at <= at && at + count <= stretch.end();
  });
  if (known == read_.end()) {
    Preload(at, count);
    known = read_.end() - 1;
  }
  if (reading_) Flush();
  return known->words.data() + (at - known->at);
}

void RemoteBlock::Write(int64_t at, Field field) {
  Stretch written = {at, std::vector<uint64_t>(WordsFor(field.size()))};
  field.copy(reinterpret_cast<char*>(written.words.data()), field.size());
  if (reading_) Flush();
  FlushWritesTo(at, std::ssize(written.words));
  for (Stretch& known : read_) {
    for (int64_t i = std::max(at, known.at); i < std::min(written.end(), known.end()); ++i) {
      known.words[i - known.at] = written.words[i - at];
    }
  }
  const std::vector<uint64_t>& words = writing_.emplace_back(std::move(written)).words;
  window_.Start({.kind = Access::Kind::kPut, .values = words.data()},
                Patch::Run(rank_, at, std::ssize(words)));
}

void RemoteBlock::FlushWritesTo(int64_t at, int64_t count) {
  const auto overlaps = [&](const Stretch& put) { return put.at < at + count && at < put.end(); };
  if (std::ranges::any_of(writing_, overlaps)) Flush();
}

void RemoteBlock::Flush() {
  window_.Flush({&rank_, 1});
  reading_ = false;
  writing_.clear();
}

}  // namespace garray::internal
