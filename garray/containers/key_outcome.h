#ifndef GARRAY_CONTAINERS_KEY_OUTCOME_H_
#define GARRAY_CONTAINERS_KEY_OUTCOME_H_

#include <cstdint>

namespace garray {

// What a map's write of a list found at one of its keys.
enum class KeyOutcome : uint8_t {
  kWasAbsent,
  kWasPresent,
  kFailed,  // It changed nothing, as when its owner had no room.
};

}  // namespace garray

#endif  // GARRAY_CONTAINERS_KEY_OUTCOME_H_
