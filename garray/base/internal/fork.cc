#include "garray/base/internal/fork.h"

#include <pthread.h>

namespace garray::internal {
namespace {

constinit bool in_forked_child = false;

}  // namespace

bool InForkedChild() { return in_forked_child; }

void NoticeForks() {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
}

}  // namespace garray::internal
