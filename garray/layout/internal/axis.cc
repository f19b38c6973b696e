#include "garray/layout/internal/axis.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/base/internal/hash.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/divider.h"

namespace garray::internal {

Axis Axis::Block(int64_t extent, int parts) {
  Axis axis;
  axis.extent_ = extent;
  axis.parts_ = parts;
  const int64_t shorter = extent / parts;
  const auto longer_parts = static_cast<int>(extent % parts);
  const int64_t longer = shorter + (longer_parts > 0 ? 1 : 0);
  axis.blocks_ = {{
      {0, longer, Divider(std::max<int64_t>(longer, 1)), 0},
      {longer * longer_parts, shorter, Divider(std::max<int64_t>(shorter, 1)), longer_parts},
  }};
  return axis;
}

Axis Axis::Irregular(std::vector<int64_t> boundaries) {
  Axis axis;
  axis.kind_ = Kind::kIrregular;
  axis.extent_ = boundaries.back();
  axis.parts_ = static_cast<int>(boundaries.size() - 1);
  const auto owner = std::make_shared<const std::vector<int64_t>>(std::move(boundaries));
  axis.boundaries_ = {owner, owner->data()};
  return axis;
}

Axis Axis::Cyclic(int64_t extent, int parts, int64_t block) {
  Axis axis = parts == 1 ? Block(extent, 1) : Axis();
  axis.dealt_block_ = block;
  if (parts == 1) return axis;
  axis.kind_ = Kind::kCyclic;
  axis.extent_ = extent;
  axis.parts_ = parts;
  axis.blocks_[0] = {0, block, Divider(block), 0};
  axis.rounds_ = Divider(parts);
  axis.whole_rounds_length_ = extent / block / parts * block;
  axis.last_part_ = static_cast<int>(extent / block % parts);
  axis.last_length_ = extent % block;
  return axis;
}

int64_t Axis::Length(int part) const {
  return contiguous() ? Global(part + 1, 0) - Global(part, 0) : CyclicLength(part);
}

int64_t Axis::Global(int part, int64_t local) const {
  if (kind_ == Kind::kIrregular) return boundaries_.get()[part] + local;
  if (kind_ == Kind::kBlock) {
    return (part * blocks_[1].length) + std::min(part, blocks_[1].first_part) + local;
  }
  const int64_t round = blocks_[0].divider.Divide(local);
  return local + (((round * (parts_ - 1)) + part) * blocks_[0].length);
}

int64_t Axis::CountBelow(int part, int64_t index) const {
  if (contiguous()) return std::clamp<int64_t>(index - Global(part, 0), 0, Length(part));
  return Cyclic(index, parts_, blocks_[0].length).Length(part);
}

void Axis::Split(int64_t lo, int64_t count, int64_t step, Runs& runs) const {
  // On a cyclic axis the pattern of owners repeats after `period` positions.
  int64_t period = count;
  int64_t round = 0;
  const int64_t block = blocks_[0].length;
  if (!contiguous() && !__builtin_mul_overflow(block, parts_, &round)) {
    period = std::min(count, round / std::gcd(round, step));
  }
  for (int64_t position = 0; position < period;) {
    const int64_t index = lo + (position * step);
    const Place place = Locate(index);
    const int64_t room = contiguous() ? place.length - place.local : block - (index % block);
    Run run = {place, position, std::min(period - position, CountSteps(0, room, step))};
    if (period < count) {
      run.repeats = ((count - position - run.count) / period) + 1;
      run.local_period = period * step / parts_;
      run.position_period = period;
      // The end of the range may cut one more repeat short.
      const int64_t last = position + ((run.repeats - 1) * period);
      if (count - last > period) {
        runs.push_back(
            {Locate(lo + ((last + period) * step)), last + period, count - last - period});
      }
    }
    runs.push_back(run);
    position += run.count;
  }
}

bool Axis::operator==(const Axis& other) const {
  if (kind_ != other.kind_ || extent_ != other.extent_ || parts_ != other.parts_) return false;
  if (kind_ != Kind::kIrregular) return blocks_[0].length == other.blocks_[0].length;
  return std::equal(boundaries_.get(), boundaries_.get() + parts_, other.boundaries_.get());
}

std::string Axis::ToString() const {
  if (kind_ == Kind::kBlock) return absl::StrCat(extent_, " in ", parts_, " blocks");
  if (kind_ == Kind::kCyclic) {
    return absl::StrCat(extent_, " dealt to ", parts_, " in blocks of ", blocks_[0].length);
  }
  const std::span boundaries(boundaries_.get(), parts_ + 1);
  if (parts_ <= 8) return absl::StrCat(extent_, " cut at ", FormatIndex(boundaries));
  return absl::StrCat(extent_, " cut in ", parts_, " at boundaries with hash ",
                      absl::Hex(StableHash(boundaries.data(), boundaries.size_bytes())));
}

}  // namespace garray::internal
