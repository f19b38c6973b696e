#include "examples/graph_driver/progress.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace garray::examples {
namespace {

// Under mpirun a rank's own streams tell nothing: its standard error is always a pipe, and its
// standard output always a terminal. The launcher, its parent, copies that pipe to its own.
bool ErrorsReachTerminal() {
  if (isatty(STDERR_FILENO) == 1) return true;
  std::error_code ignored;
  const bool launched = std::getenv("OMPI_COMM_WORLD_RANK") != nullptr;
  const std::string forwarded = absl::StrCat("/proc/", getppid(), "/fd/2");
  if (!launched || !std::filesystem::is_fifo("/proc/self/fd/2", ignored) ||
      !std::filesystem::is_character_file(forwarded, ignored)) {
    return false;
  }
  const int device = open(forwarded.c_str(), O_WRONLY | O_NOCTTY | O_NONBLOCK);
  if (device < 0) return false;
  const bool terminal = isatty(device) == 1;
  close(device);
  return terminal;
}

}  // namespace

Progress::Progress(int rank) : speaks_(rank == 0), on_terminal_(speaks_ && ErrorsReachTerminal()) {}

void Progress::Show(const std::string& activity) {
  if (!on_terminal_ || activity == shown_) return;
  shown_ = activity;
  // The cursor rests at the start of the line, so that another rank's error begins there.
  std::cerr << absl::StrCat("\033[K", activity, "\r");
}

void Progress::PrintTime(const std::string& step, double seconds) {
  if (!speaks_) return;
  Clear();
  // Three significant digits, and no exponent.
  const auto decimals = static_cast<int>(std::clamp(2 - std::floor(std::log10(seconds)), 0.0, 9.0));
  std::cerr << absl::StrFormat("%s: %.*f s\n", step, decimals, seconds);
}

void Progress::PrintWarning(const std::string& message) {
  if (!speaks_) return;
  Clear();
  std::cerr << absl::StrCat("warning: ", message, "\n");
}

}  // namespace garray::examples
