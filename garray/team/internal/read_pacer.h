// A program may wait by reading an element of its own node in a loop. Those reads need no MPI call,
// but the rank that it waits for may need this one to make some. So reads make one now and then,
// and so do the other calls that might stay within the node.
#ifndef GARRAY_TEAM_INTERNAL_READ_PACER_H_
#define GARRAY_TEAM_INTERNAL_READ_PACER_H_

#include <atomic>

namespace garray::internal {

class TeamState;

// Whether this process answers requests, as it does for a remote function even on one node.
extern constinit std::atomic<bool> has_responders;

// How many more reads pass before this thread next reads the clock.
extern constinit thread_local int reads_until_look;  // Not inline: all modules share the one.

// Serves other nodes if this thread has not for 0.1 ms, and sets `reads_until_look`. A null
// `team` is that of a closed window. In poller.cc.
[[gnu::cold]] void ServeBetweenReads(const TeamState* team);

[[gnu::always_inline]] inline void PaceRead(const TeamState* team) {
  if (--reads_until_look == 0) [[unlikely]]
    ServeBetweenReads(team);
}

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_READ_PACER_H_
