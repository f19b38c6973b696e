// Saves and loads in which the last rank alone is near one of its limits.
#include <sys/resource.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "garray/garray.h"
#include "garray/io/checkpoint.h"
#include "tests/io/fixture.h"
#include "tests/limits.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

constexpr int64_t kMiB = 1 << 20;

class LimitsTest : public FolderTest {
 protected:
  // Raises the limit from `least` by `step` until `call` succeeds. Until then each try must fail
  // with `cause`, and leave the folder as it was.
  void Sweep(int resource, auto least, int64_t step, const std::string& cause, auto call) {
    const std::string earlier = FileBytes(path_);
    for (int64_t steps = 0; steps < 100; ++steps) {
      ASSERT_OK(team().Sync());
      const absl::Status status = Under(team(), resource, least() + (steps * step), call);
      if (status.ok()) {
        EXPECT_GT(steps, 0) << "the lowest limit had no effect";
        return;
      }
      ASSERT_TRUE(HasStatus(status, Code::kResourceExhausted, cause)) << steps << " steps";
      ASSERT_EQ(FileCount(), 1);
      ASSERT_TRUE(rank() != 0 || FileBytes(path_) == earlier);
    }
    FAIL() << "it never succeeded";
  }

  absl::StatusOr<CheckpointReader> Open() const { return CheckpointReader::Open(team(), path_); }
};
ON_ALL_NODE_LAYOUTS(LimitsTest);

TEST_P(LimitsTest, FileSize) {
  ASSERT_OK_AND_ASSIGN(auto array, Array<char>::Create(team(), kMiB, {.fill = 7}));
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<int64_t, std::string>::Create(team()));
  std::vector<int64_t> keys;
  for (int64_t key = rank(); key < 20'000; key += ranks()) keys.push_back(key);
  ASSERT_OK(map.CollectiveInsert(keys, std::vector<std::string>(keys.size(), "value")));
  const auto save = [&] { return SaveCheckpoint(team(), path_, {{"array", array}, {"map", map}}); };
  ASSERT_OK(save());
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path_));
  EXPECT_ERROR(Under(team(), RLIMIT_FSIZE, size - 1, save), kResourceExhausted,
               "file size limit of 1.4 MiB");
  ASSERT_OK(Under(team(), RLIMIT_FSIZE, size + (48 << 10), save));
  Sweep(RLIMIT_FSIZE, [] { return 0; }, kMiB / 4, "raise `ulimit -f`", save);
}

TEST_P(LimitsTest, FileDescriptors) {
  ASSERT_OK_AND_ASSIGN(auto array, Array<char>::Create(team(), 100));
  const auto save = [&] { return SaveCheckpoint(team(), path_, {{"array", array}}); };
  ASSERT_OK(save());
  const FilledDescriptors filled;
  const auto in_use = [&] { return filled.count(); };
  Sweep(RLIMIT_NOFILE, in_use, 1, "out of file descriptors", save);
  Sweep(RLIMIT_NOFILE, in_use, 1, "out of file descriptors", [&] { return Open(); });
}

TEST_P(LimitsTest, Memory) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer ends the process when it cannot allocate";
  if (ranks() > 2) return;  // It is slow, and two ranks show all that can differ.
  Overwrite("an earlier file");
  const auto cyclic = Distribution<1>::BlockCyclic(4 * kMiB, 1000, ranks()).value();
  ASSERT_OK_AND_ASSIGN(auto array, Array<char>::Create(team(), cyclic, {.fill = 7}));
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<std::string, std::string>::Create(team()));
  // One entry on the last rank, which takes more than a tile.
  std::vector<std::string> keys(rank() == 0 ? 1 : 0, "key");
  while (rank() == 0 && map.Owner(keys[0]) != last()) keys[0] += 'y';
  ASSERT_OK(map.CollectiveInsert(keys, std::vector(keys.size(), std::string(15 * kMiB, 'x'))));
  const auto sweep = [&](auto call) {
    Sweep(RLIMIT_AS, AddressSpaceInUse, 2 * kMiB, "out of memory", call);
  };
  sweep(
      [&] { return SaveCheckpoint(team(), path_, {{"array", array}, {"map", map}, {"step", 1}}); });
  sweep([&] { return Open(); });
  ASSERT_OK_AND_ASSIGN(const auto reader, Open());
  sweep([&] { return reader.LoadArray<char>("array", cyclic); });
  Sweep(RLIMIT_AS, AddressSpaceInUse, 2 * kMiB, "memory",
        [&] { return reader.LoadMap<std::string, std::string>("map"); });
  sweep([&] { return team().Agree(reader.Shape("array").status()); });
  sweep([&] { return team().Agree(reader.Attribute<int>("step").status()); });
}

}  // namespace
}  // namespace garray::test
