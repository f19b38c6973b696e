#ifndef GARRAY_TEAM_INTERNAL_TAGS_H_
#define GARRAY_TEAM_INTERNAL_TAGS_H_

#include <cstdint>

namespace garray::internal {

// The kinds of message on a team's communicator. Every receive there names one.
enum Tag : uint8_t {
  kSegmentTag,  // Where a node's shared memory is.
  kBucketTag,   // See Rounds.
  kVoteTag,     // See VoteCounter.

  // The served transport's, on a root team alone. See Wire.
  kFrameTag,
  kLongRequestTag,
  kPutTag,
  kGetTag,

  kFirstLaneTag,  // Each Lane of an exchange has one.
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_TAGS_H_
