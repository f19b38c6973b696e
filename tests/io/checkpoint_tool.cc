// The garray side of files_test.sh: checkpoint_tool COMMAND FILE [ARGUMENT...]
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <complex>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/io/checkpoint.h"
#include "tests/io/sample.h"

namespace garray::test {
namespace {

// Saves `size` copies of each step's number, from step 1 up to `last`.
absl::Status SaveSteps(const Team& team, const std::string& path, int64_t size, int64_t last,
                       auto after_first) {
  GARRAY_ASSIGN_OR_RETURN(auto array, Array<int64_t>::Create(team, size));
  for (int64_t step = 1; step <= last; ++step) {
    std::ranges::fill(array.Local().span(), step);
    GARRAY_RETURN_IF_ERROR(SaveCheckpoint(team, path, {{"steps", array}, {"step", step}}));
    if (step == 1) after_first();
  }
  return absl::OkStatus();
}

absl::Status CheckSteps(const Team& team, const std::string& path) {
  GARRAY_ASSIGN_OR_RETURN(const auto reader, CheckpointReader::Open(team, path));
  GARRAY_ASSIGN_OR_RETURN(const auto array, reader.LoadArray<int64_t>("steps"));
  GARRAY_ASSIGN_OR_RETURN(const int64_t step, reader.Attribute<int64_t>("step"));
  const auto own = array.Local().span();
  return std::ranges::count(own, step) == std::ssize(own) ? absl::OkStatus()
                                                          : absl::InternalError("steps are mixed");
}

// Each element holds its position, in row-major order.
template <class T>
absl::Status CheckCounting(const CheckpointReader& reader, const std::string& name) {
  GARRAY_ASSIGN_OR_RETURN(const auto array, reader.LoadArray<T, 2>(name));
  std::vector<T> all(array.size());
  GARRAY_RETURN_IF_ERROR(array.Get(array.bounds(), all));
  for (int i = 0; i < std::ssize(all); ++i) {
    if (all[i] != static_cast<T>(i)) return absl::InternalError(name + " has a wrong value");
  }
  return absl::OkStatus();
}

absl::Status CheckForeign(const Team& team, const std::string& path) {
  GARRAY_ASSIGN_OR_RETURN(const auto reader, CheckpointReader::Open(team, path));
  for (const std::string how : {"little/contiguous/", "little/chunked/", "little/gzip/",
                                "big/contiguous/", "big/chunked/", "big/gzip/"}) {
    GARRAY_RETURN_IF_ERROR(CheckCounting<int32_t>(reader, how + "i4"));
    GARRAY_RETURN_IF_ERROR(CheckCounting<std::complex<double>>(reader, how + "c16"));
  }
  GARRAY_ASSIGN_OR_RETURN(const auto sparse, reader.LoadArray<int64_t>("sparse"));
  GARRAY_ASSIGN_OR_RETURN(const auto mask, reader.LoadArray<bool>("mask"));
  std::array<bool, 4> flags = {};
  GARRAY_RETURN_IF_ERROR(mask.Get(mask.bounds(), flags));
  const bool right =
      std::memcmp(flags.data(), "\0\1\1\1", flags.size()) == 0 && sparse.Get(5) == 1 &&
      sparse.Get(999'999) == -7 && reader.Attribute<std::string>("title").value() == "Wärme" &&
      reader.Attribute<int>("step").value() == 3 && reader.Attribute<bool>("done").value();
  return right ? absl::OkStatus() : absl::InternalError("something has a wrong value");
}

// Loads an array with only so many MiB of address space to spare.
absl::Status LoadWithin(const Team& team, const std::string& path, const std::string& name,
                        rlim_t spare_mib) {
  GARRAY_ASSIGN_OR_RETURN(const auto reader, CheckpointReader::Open(team, path));
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit = {(pages * sysconf(_SC_PAGESIZE)) + (spare_mib << 20), RLIM_INFINITY};
  if (setrlimit(RLIMIT_AS, &limit) != 0) return absl::InternalError("cannot set the limit");
  return reader.LoadArray<int64_t>(name).status();
}

// NOLINTBEGIN(bugprone-use-after-move)
absl::Status UseAfterMove(const Team& team, const std::string& path, const std::string& what) {
  GARRAY_ASSIGN_OR_RETURN(auto array, Array<int64_t>::Create(team, 1));
  std::vector<CheckpointItem> items = {{"array", array}};
  GARRAY_RETURN_IF_ERROR(SaveCheckpoint(team, path, items));
  GARRAY_ASSIGN_OR_RETURN(auto reader, CheckpointReader::Open(team, path));
  const auto taken = std::tuple(std::move(array), std::move(items[0]), std::move(reader));
  if (what == "array") return SaveCheckpoint(team, path, {{"array", array}});
  if (what == "item") return SaveCheckpoint(team, path, items);
  return reader.LoadMap<int64_t, std::string>("map").status();
}
// NOLINTEND(bugprone-use-after-move)

absl::Status Main(const Team& team, const std::vector<std::string>& arguments) {
  const std::string& command = arguments.at(1);
  const std::string& path = arguments.at(2);
  if (command == "save-sample") return SaveSample(team, path);
  if (command == "check-sample") return CheckSample(team, path);
  if (command == "check-foreign") return CheckForeign(team, path);
  if (command == "check-steps") return CheckSteps(team, path);
  if (command == "save") return SaveSteps(team, path, std::stoll(arguments.at(3)), 1, [] {});
  if (command == "load") {
    GARRAY_ASSIGN_OR_RETURN(const auto reader, CheckpointReader::Open(team, path));
    return reader.LoadArray<int64_t>(arguments.at(3)).status();
  }
  if (command == "load-within") {
    return LoadWithin(team, path, arguments.at(3), std::stoi(arguments.at(4)));
  }
  if (command == "use-after-move") return UseAfterMove(team, path, arguments.at(3));
  // save-until-killed FILE RANK MICROSECONDS
  return SaveSteps(team, path, 500'000, INT64_MAX, [&] {
    if (team.rank() != std::stoi(arguments.at(3))) return;
    std::thread([delay = std::chrono::microseconds(std::stoi(arguments.at(4)))] {
      std::this_thread::sleep_for(delay);
      kill(getpid(), SIGKILL);
    }).detach();
  });
}

}  // namespace
}  // namespace garray::test

int main(int argc, char** argv) {
  return garray::Run(argc, argv, [&](garray::Team& team) {
    return garray::test::Main(team, {argv, argv + argc});
  });
}
