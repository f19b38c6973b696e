#ifndef GARRAY_TESTS_IO_FIXTURE_H_
#define GARRAY_TESTS_IO_FIXTURE_H_

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <utility>

#include "tests/mpi_test.h"

namespace garray::test {

inline std::string FileBytes(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

// Gives each test an empty folder, and the path of a checkpoint in it.
class FolderTest : public TeamTest {
 protected:
  void SetUp() override {
    TeamTest::SetUp();
    OnFirstRank([&] {
      std::filesystem::remove_all(folder_);
      std::filesystem::create_directory(folder_);
    });
  }

  void OnFirstRank(auto action) {
    ASSERT_OK(team().Sync());
    if (rank() == 0) action();
    ASSERT_OK(team().Sync());
  }
  void Overwrite(const std::string& bytes) {
    OnFirstRank([&] { std::ofstream(path_, std::ios::binary) << bytes; });
  }
  int64_t FileCount() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {});
  }

  std::string folder_ = testing::TempDir() + "checkpoints";
  std::string path_ = folder_ + "/run.h5";
};

}  // namespace garray::test

#endif  // GARRAY_TESTS_IO_FIXTURE_H_
