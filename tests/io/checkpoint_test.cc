#include "garray/io/checkpoint.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/base/internal/hash.h"
#include "garray/garray.h"
#include "tests/io/fixture.h"
#include "tests/io/sample.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

namespace fs = std::filesystem;

class CheckpointTest : public FolderTest {
 protected:
  // How the names of a save's own files begin. Jobs of different releases must agree on it.
  const std::string prefix_ = absl::StrCat(
      path_, ".garray-",
      absl::Hex(static_cast<uint32_t>(internal::StableHash("run.h5", 6)), absl::kZeroPad8));
};
ON_ALL_NODE_LAYOUTS(CheckpointTest);

TEST_P(CheckpointTest, VersionOneOpens) { ASSERT_OK(CheckSample(team(), "tests/io/version1.h5")); }

TEST_P(CheckpointTest, LoadsOnOtherRanks) {
  ASSERT_OK(SaveSample(team(), path_));
  ASSERT_OK_AND_ASSIGN(const Team part, team().Split(rank() == 0 ? 0 : 1));
  ASSERT_OK(CheckSample(part, path_));
  EXPECT_EQ(FileCount(), 1);
  ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(team(), path_));
  EXPECT_EQ(reader.names().front(), "counts");
  EXPECT_EQ(reader.names().size(), 9);
  EXPECT_EQ(reader.Shape("heat").value(), (std::vector<int64_t>{3, 5}));
  EXPECT_EQ(reader.Shape<2>("heat").value(), (Index<2>{3, 5}));
  EXPECT_ERROR(reader.Shape<1>("heat"), kInvalidArgument, "2 dimensions and not 1");
}

TEST_P(CheckpointTest, TheFileDoesNotDependOnTheDistribution) {
  for (const Index<3>& shape : {Index<3>{1, 2, 1}, Index<3>{31, 17, 601}}) {
    const auto distributions = AllDistributions<3>(shape, ranks());
    const std::vector<int64_t> values = Random(1).Values(distributions[0].size());
    std::string first_file;
    for (size_t i = 0; i < distributions.size(); ++i) {
      const Index<3> ghosts = {0, 0, i == 0 ? 1 : 0};
      ASSERT_OK_AND_ASSIGN(auto array,
                           Array<int64_t, 3>::Create(team(), distributions[i], {.ghosts = ghosts}));
      if (rank() == last()) ASSERT_OK(array.PutAsync(array.bounds(), values));
      ASSERT_OK(SaveCheckpoint(team(), path_, {{"cube", array}}));
      if (i == 0) first_file = FileBytes(path_);
      EXPECT_TRUE(FileBytes(path_) == first_file);
      ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(team(), path_));
      const auto& other = distributions[(i + 1) % distributions.size()];
      ASSERT_OK_AND_ASSIGN(const auto loaded, reader.LoadArray<int64_t, 3>("cube", other));
      EXPECT_EQ(loaded.distribution().ToString(), other.ToString());
      EXPECT_TRUE(Snapshot(loaded) == values);
    }
  }
}

TEST_P(CheckpointTest, MapsOfManyTiles) {
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<int64_t, std::string>::Create(team()));
  std::vector<int64_t> keys(rank() == last() ? 40'000 : 0);
  std::iota(keys.begin(), keys.end(), 0);
  std::vector<std::string> values;
  values.reserve(keys.size());
  for (const int64_t key : keys)
    values.emplace_back(key == 7 ? 3 << 20 : key % 99, 'a' + (key % 26));
  ASSERT_OK(map.CollectiveInsert(keys, values));
  ASSERT_OK(SaveCheckpoint(team(), path_, {{"map", map}}));
  ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(team(), path_));
  ASSERT_OK_AND_ASSIGN(const auto loaded, reader.LoadMap<int64_t, std::string>("map"));
  std::vector<std::optional<std::string>> found(keys.size());
  ASSERT_OK(loaded.CollectiveFind(keys, found));
  EXPECT_TRUE(std::ranges::equal(found, values));
  EXPECT_EQ(loaded.CollectiveSize().value(), 40'000);
}

TEST_P(CheckpointTest, MultiMapsKeepTheirOrderAndLoadIntoAPlacement) {
  using Index = MultiMap<std::string, int>;
  ASSERT_OK_AND_ASSIGN(Index index, Index::Create(team()));
  std::vector<std::string> keys;
  std::vector<int> values;
  for (int i = 0; i < 20'000; ++i) {
    keys.emplace_back(i % 3 == 0 ? i % 50 : 1, 'k');
    values.push_back((i * ranks()) + rank());
  }
  ASSERT_OK(index.CollectiveAppend(keys, values));
  ASSERT_OK(SaveCheckpoint(team(), path_, {{"index", index}}));
  ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(team(), path_));
  ASSERT_OK_AND_ASSIGN(const Index loaded, reader.LoadMultiMap<std::string, int>("index"));
  ASSERT_OK_AND_ASSIGN(Index placed,
                       Index::Create(team(), {}, [](auto key) { return key.size(); }));
  ASSERT_OK(reader.LoadInto("index", placed));
  EXPECT_EQ(loaded.CollectiveSize().value(), 50);
  for (const std::string& key : {keys[0], keys[1], keys[3]}) {
    EXPECT_TRUE(loaded.Find(key) == index.Find(key));
    EXPECT_TRUE(placed.Find(key) == index.Find(key));
  }
  EXPECT_ERROR(reader.LoadInto("index", placed), kFailedPrecondition, "is not empty");
  EXPECT_ERROR((reader.LoadMap<std::string, int>("index")), kInvalidArgument, "as a MultiMap");
}

TEST_P(CheckpointTest, NamesWhatIsWrongWithARequest) {
  ASSERT_OK(SaveSample(team(), path_));
  ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(team(), path_));
  const auto wide = Distribution<2>::Block({3, 6}, ranks()).value();
  EXPECT_ERROR(
      reader.LoadArray<int64_t>("Heat"), kNotFound,
      "run.h5\": array \"Heat\": there is none of that name; the file holds counts, heat,");
  EXPECT_ERROR(reader.LoadArray<int64_t>(""), kNotFound, "none of that name");
  EXPECT_ERROR(reader.LoadArray<int64_t>("heat/x"), kNotFound, "none of that name");
  EXPECT_ERROR(reader.LoadArray<int64_t>("counts"), kInvalidArgument,
               "holds uint16 elements, not int64");
  EXPECT_ERROR(reader.LoadArray<double>("heat"), kInvalidArgument, "2 dimensions and not 1");
  EXPECT_ERROR((reader.LoadArray<double, 2>("heat", wide)), kInvalidArgument,
               "[3, 5], but the distribution has [3, 6]");
  EXPECT_ERROR(reader.LoadArray<double>("roots"), kInvalidArgument, "not an array");
  EXPECT_ERROR((reader.LoadMap<int64_t, std::string>("heat")), kInvalidArgument, "not a map");
  EXPECT_ERROR((reader.LoadMap<int64_t, std::string>("roots")), kInvalidArgument,
               "values are not strings");
  EXPECT_ERROR((reader.LoadMap<int64_t, int64_t>("roots")), kInvalidArgument,
               "float64 elements, not int64");
  EXPECT_ERROR(reader.Attribute<int>("steps"), kNotFound, "attribute \"steps\"");
  EXPECT_ERROR(reader.Attribute<unsigned>("step"), kOutOfRange, "-12 does not fit");
  EXPECT_ERROR(reader.Attribute<int>("time"), kInvalidArgument, "not an integer");
  EXPECT_ERROR(reader.Attribute<double>("title"), kInvalidArgument, "is text");
  EXPECT_ERROR(CheckpointReader::Open(team(), path_ + "x"), kNotFound, "No such file");
  EXPECT_ERROR(CheckpointReader::Open(team(), folder_), kInvalidArgument, "not a regular file");
}

TEST_P(CheckpointTest, ARefusedSaveLeavesTheEarlierFile) {
  ASSERT_OK(SaveSample(team(), path_));
  ASSERT_OK_AND_ASSIGN(auto array, Array<double>::Create(team(), 3));
  const auto save = [&](const std::vector<std::string>& names, const std::string& path,
                        const std::string& attribute = "note", const std::string& text = "") {
    std::vector<CheckpointItem> items = {{attribute, text}};
    for (const std::string& name : names) items.emplace_back(name, array);
    return SaveCheckpoint(team(), path, items);
  };
  EXPECT_ERROR(save({"a", "a"}, path_), kInvalidArgument, "used twice");
  EXPECT_ERROR(save({rank() == last() ? "a/b" : "a"}, path_), kInvalidArgument, "no '/'");
  EXPECT_ERROR(save({""}, path_), kInvalidArgument, "1 to 255 bytes");
  EXPECT_ERROR(save({}, path_, "garray_format"), kInvalidArgument, "reserved");
  EXPECT_ERROR(save({}, path_, "a", std::string(40'000, 'x')), kInvalidArgument, "at most 32768");
  EXPECT_ERROR(save({}, folder_), kFailedPrecondition, "not a regular file");
  EXPECT_ERROR(save({}, folder_ + "/no/file"), kNotFound, "No such file");
  EXPECT_ERROR(save({}, ""), kInvalidArgument, "no file name");
  if (ranks() > 1) {
    EXPECT_ERROR(save({}, path_, "a", absl::StrCat(rank())), kInvalidArgument,
                 "different arguments");
    EXPECT_ERROR(save({}, absl::StrCat(path_, rank())), kInvalidArgument, "different arguments");
  }
  int other_job = -1;
  OnFirstRank([&] {
    other_job = open((prefix_ + ".lock").c_str(), O_CREAT | O_RDWR, 0400);
    EXPECT_EQ(flock(other_job, LOCK_EX), 0);
  });
  EXPECT_ERROR(save({"a"}, path_), kUnavailable, "another job");
  OnFirstRank([&] { close(other_job); });
  ASSERT_OK(array.Free());
  EXPECT_ERROR(save({"a"}, path_), kFailedPrecondition, "freed");
  ASSERT_OK(CheckSample(team(), path_));
  ASSERT_OK(save({}, path_, "a", std::string(32 << 10, 'x')));
  EXPECT_EQ(FileCount(), 1);
}

TEST_P(CheckpointTest, RemovesOnlyWhatAKilledSaveLeft) {
  const std::string partial = prefix_ + "-0123456789abcdef.partial";
  const std::vector<std::string> users = {
      path_ + ".lock",
      path_ + ".partial",
      path_ + ".partial.locktest.0",  // Open MPI would take this one, beside the last.
      path_ + ".garray-notes.lock",
      path_ + ".garray-00000000-0123456789abcdef.partial",
      prefix_ + "-rescued.partial",
      partial + ".copy",
      partial + ".locktest.",
      partial + "-1-2.lock~",
  };
  const auto expect_only_the_users = [&](int others) {
    for (const std::string& file : users) EXPECT_EQ(FileBytes(file), "mine") << file;
    EXPECT_EQ(FileCount(), std::ssize(users) + others);
  };
  int users_lock = -1;
  OnFirstRank([&] {
    for (const std::string& file : users) std::ofstream(file) << "mine";
    for (const std::string& file : {prefix_ + ".lock", partial, partial + ".locktest.12",
                                    partial + "-345-67.lock", partial + ".metadata.0"}) {
      std::ofstream(file).close();
    }
    // As `flock run.h5.lock mpirun ...` would.
    users_lock = open(users[0].c_str(), O_RDONLY);
    EXPECT_EQ(flock(users_lock, LOCK_EX), 0);
  });
  ASSERT_OK(SaveCheckpoint(team(), path_, {}));
  expect_only_the_users(1);
  // Not even a file with the lock's own name is lost.
  OnFirstRank([&] {
    close(users_lock);
    std::ofstream(prefix_ + ".lock") << "mine";
  });
  ASSERT_OK(SaveCheckpoint(team(), path_, {}));
  expect_only_the_users(2);
  EXPECT_EQ(FileBytes(prefix_ + ".lock"), "mine");
}

TEST_P(CheckpointTest, KeepsLinksAndPermissionsAndTakesAnyPath) {
  ASSERT_OK(SaveCheckpoint(team(), path_, {}));
  const std::string link = folder_ + "/latest";
  const std::string deep =
      absl::StrCat(folder_, "/", std::string(200, 'd'), "/nfs:", std::string(100, 'e'));
  const fs::perms permissions = fs::perms::owner_read | fs::perms::owner_write;
  OnFirstRank([&] {
    fs::create_symlink("run.h5", link);
    fs::permissions(path_, permissions);
    fs::create_directories(deep);
  });
  ASSERT_OK(SaveSample(team(), link));
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(fs::status(path_).permissions(), permissions);
  ASSERT_OK(CheckSample(team(), path_));
  for (const std::string& path :
       {folder_ + "/12:30 ü %d.h5", absl::StrCat(deep, "/", std::string(255, 'f'))}) {
    ASSERT_OK(SaveSample(team(), path));
    ASSERT_OK(CheckSample(team(), path));
  }
}

TEST_P(CheckpointTest, NoDamageGoesUnnoticed) {
  if (GetParam() != 0 || ranks() > 2) return;
  const std::string whole = FileBytes("tests/io/version1.h5");
  Overwrite("");
  EXPECT_ERROR(CheckSample(team(), path_), kInvalidArgument, "it is empty");
  Overwrite("step,heat\n1,2\n");
  EXPECT_ERROR(CheckSample(team(), path_), kInvalidArgument, "not an HDF5 file");
  for (const size_t size : {size_t{20}, size_t{3000}, whole.size() - 1}) {
    Overwrite(whole.substr(0, size));
    EXPECT_ERROR(CheckSample(team(), path_), kDataLoss, "truncated");
  }
  const auto flip = [&](size_t at) {
    std::string bytes = whole;
    bytes[at] ^= static_cast<char>(1 << at % 8);
    Overwrite(bytes);
    return CheckSample(team(), path_);
  };
  EXPECT_ERROR(flip(whole.find("empty key")), kDataLoss, "map \"words\": its checksum is wrong");
  EXPECT_ERROR(flip(whole.size() / 2), kDataLoss, "array \"counts\": its checksum is wrong");
  // Elsewhere a byte may be unused. Most of the file is one array, so most flips are near its ends.
  Random random(ranks());
  for (int trial = 0; trial < 100; ++trial) {
    const size_t at = (whole.size() + random.Between(-6000, 4000)) % whole.size();
    const absl::Status status = flip(at);
    EXPECT_FALSE(absl::IsInternal(status) || absl::IsNotFound(status)) << at << ": " << status;
  }
}

}  // namespace
}  // namespace garray::test
