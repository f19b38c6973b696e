#ifndef GARRAY_LAYOUT_INTERNAL_AXIS_H_
#define GARRAY_LAYOUT_INTERNAL_AXIS_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "garray/layout/internal/divider.h"

namespace garray::internal {

// How one dimension is dealt out to `parts` parts. The factories trust their arguments.
class Axis {
 public:
  struct Place {
    int part;
    int64_t local;   // The index within the part.
    int64_t length;  // Of the part.
  };

  // Some indices of a stepped range that one part holds: `repeats` groups of `count` each. Within a
  // group, positions in the range are consecutive and local indices are the range's step apart.
  struct Run {
    Place place;       // Of the first index.
    int64_t position;  // Of the first index, counted in steps from the start of the range.
    int64_t count;
    int64_t repeats = 1;
    int64_t local_period = 0;
    int64_t position_period = 0;
  };
  using Runs = absl::InlinedVector<Run, 2>;

  Axis() = default;
  static Axis Block(int64_t extent, int parts);
  static Axis Irregular(std::vector<int64_t> boundaries);
  static Axis Cyclic(int64_t extent, int parts, int64_t block);

  int64_t extent() const { return extent_; }
  int parts() const { return parts_; }
  // Whether each part is one range of indices.
  bool contiguous() const { return kind_ != Kind::kCyclic; }
  // Whether each part is one block of Length(0).
  bool even() const { return kind_ == Kind::kBlock && blocks_[1].start == 0; }
  // No range of indices in one part is longer.
  int64_t longest_block() const { return contiguous() ? extent_ : blocks_[0].length; }
  // The `block` that Cyclic was given, even with one part; otherwise 0.
  int64_t dealt_block() const { return dealt_block_; }

  // `index` is in [0, extent). No division instruction, and no branch that depends on `index`.
  [[gnu::always_inline]] Place Locate(int64_t index) const {
    if (kind_ == Kind::kBlock) [[likely]] {
      const Blocks& blocks = blocks_[index >= blocks_[1].start ? 1 : 0];
      const int64_t within = index - blocks.start;
      const int64_t part = blocks.divider.Divide(within);
      return {blocks.first_part + static_cast<int>(part), within - (part * blocks.length),
              blocks.length};
    }
    if (kind_ == Kind::kCyclic) {
      const int64_t block = blocks_[0].divider.Divide(index);
      const int64_t round = rounds_.Divide(block);
      const auto part = static_cast<int>(block - (round * parts_));
      return {part, index - ((block - round) * blocks_[0].length), CyclicLength(part)};
    }
    const int64_t* start = boundaries_.get();
    for (int left = parts_; left > 1; left -= left / 2) {
      start += start[left / 2] <= index ? left / 2 : 0;
    }
    return {static_cast<int>(start - boundaries_.get()), index - start[0], start[1] - start[0]};
  }

  int64_t Length(int part) const;

  // The inverse of Locate. On a contiguous axis `local` may also lie outside the part.
  int64_t Global(int part, int64_t local) const;

  // How many indices of `part` lie below `index`, which is in [0, extent].
  int64_t CountBelow(int part, int64_t index) const;

  // Appends the runs of the `count` indices lo, lo + step, ..., which all lie in [0, extent).
  // Their number grows with the parts touched, not with the rounds of a cyclic axis.
  void Split(int64_t lo, int64_t count, int64_t step, Runs& runs) const;

  bool operator==(const Axis& other) const;
  std::string ToString() const;

 private:
  enum class Kind : uint8_t { kBlock, kIrregular, kCyclic };

  // Consecutive blocks of one length.
  struct Blocks {
    int64_t start = 0;
    int64_t length = 0;
    Divider divider;
    int first_part = 0;
  };

  int64_t CyclicLength(int part) const {
    return whole_rounds_length_ + (part < last_part_ ? blocks_[0].length : 0) +
           (part == last_part_ ? last_length_ : 0);
  }

  Kind kind_ = Kind::kBlock;
  int parts_ = 1;
  int64_t extent_ = 0;
  // Block: the longer blocks, then the shorter. Cyclic: the first holds the block length.
  std::array<Blocks, 2> blocks_;
  // Irregular: parts + 1 boundaries.
  std::shared_ptr<const int64_t> boundaries_;
  // Cyclic: in the last round, parts before `last_part_` get a block and it gets `last_length_`.
  Divider rounds_;
  int64_t whole_rounds_length_ = 0;
  int64_t last_length_ = 0;
  int last_part_ = 0;
  int64_t dealt_block_ = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_LAYOUT_INTERNAL_AXIS_H_
