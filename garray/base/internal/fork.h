#ifndef GARRAY_BASE_INTERNAL_FORK_H_
#define GARRAY_BASE_INTERNAL_FORK_H_

namespace garray::internal {

// Whether this process is a child that a rank forked. Its `exit` destroys copies of the rank's
// global objects, which share the rank's memory and connections. So every destructor that would
// reach another rank, or take the MpiLock, asks this first.
bool InForkedChild();

// Call it before making such an object. A process forked earlier may itself become a rank.
void NoticeForks();

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_FORK_H_
