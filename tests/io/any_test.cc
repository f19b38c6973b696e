// Checkpoints whose types the program does not know.
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "garray/base/element_type.h"
#include "garray/base/status_macros.h"
#include "garray/garray.h"
#include "garray/io/checkpoint.h"
#include "gtest/gtest.h"
#include "tests/io/fixture.h"
#include "tests/io/sample.h"
#include "tests/mpi_test.h"
#include "tests/status_matchers.h"

namespace garray::test {
namespace {

class UnknownContents : public FolderTest {};
ON_ALL_NODE_LAYOUTS(UnknownContents);

std::string Describe(const CheckpointEntry& entry) {
  const bool map = entry.kind == CheckpointEntry::Kind::kMap;
  return absl::StrCat(entry.name, " ", map ? entry.key_type.ToString() + ">" : "",
                      entry.type.ToString(), " ", absl::StrJoin(entry.shape, "x"));
}

// Loads all of a file without knowing its types, and saves that.
absl::Status CopyCheckpoint(const Team& team, const std::string& from, const std::string& to) {
  GARRAY_ASSIGN_OR_RETURN(const auto reader, CheckpointReader::Open(team, from));
  GARRAY_ASSIGN_OR_RETURN(const auto entries, reader.List());
  std::vector<AnyHashMap> maps;
  std::vector<CheckpointItem> items;
  for (const CheckpointEntry& entry : entries) {
    if (entry.kind == CheckpointEntry::Kind::kArray) {
      GARRAY_ASSIGN_OR_RETURN(const AnyArray array, reader.LoadAnyArray(entry.name));
      items.emplace_back(entry.name, array);
    } else if (entry.kind == CheckpointEntry::Kind::kMap) {
      GARRAY_ASSIGN_OR_RETURN(const AnyHashMap map, reader.LoadAnyMap(entry.name));
      items.emplace_back(entry.name, maps.emplace_back(map));
    } else {
      GARRAY_ASSIGN_OR_RETURN(const AnyValue value, reader.AnyAttribute(entry.name));
      items.emplace_back(entry.name, value);
    }
  }
  return SaveCheckpoint(team, to, items);
}

TEST_P(UnknownContents, OfTheFirstReleaseAreCopiedWhole) {
  ASSERT_OK(CopyCheckpoint(team(), "tests/io/version1.h5", path_));
  ASSERT_OK(CheckSample(team(), path_));
}

TEST_P(UnknownContents, AreListedWithTheirTypesAndShapes) {
  ASSERT_OK_AND_ASSIGN(auto flags, Array<bool, 3>::Create(team(), {2, 0, 3}));
  ASSERT_OK_AND_ASSIGN(
      auto waves, AnyArray::Create(team(), kElementType<std::complex<float>>, {5, 2}, {.fill = 2}));
  ASSERT_OK_AND_ASSIGN(auto blobs, AnyArray::Create(team(), ElementType::Opaque(8), 1));
  ASSERT_OK_AND_ASSIGN(
      auto names, AnyHashMap::Create(team(), kElementType<uint8_t>, kElementType<std::string>));
  ASSERT_OK(names.Insert(7, "seven"));
  ASSERT_OK(SaveCheckpoint(team(), path_,
                           {{"waves", waves},
                            {"flags", flags},
                            {"names", names},
                            {"blobs", blobs},
                            {"time", AnyValue(0.5F)},
                            {"step", int8_t{3}},
                            {"note", "text"}}));

  ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(team(), path_));
  ASSERT_OK_AND_ASSIGN(const auto entries, reader.List());
  std::vector<std::string> listed;
  listed.reserve(entries.size());
  for (const CheckpointEntry& entry : entries) listed.push_back(Describe(entry));
  EXPECT_EQ(listed, std::vector<std::string>({"blobs opaque 8-byte 1", "flags bool 2x0x3",
                                              "names uint8>string 1", "waves complex<float> 5x2",
                                              "note string ", "step int64 ", "time double "}));
  EXPECT_EQ(Describe(*reader.DescribeArray("waves")), listed[3]);

  ASSERT_OK_AND_ASSIGN(const auto dealt, AnyDistribution::BlockCyclic({5, 2}, {1, 1}, ranks()));
  ASSERT_OK_AND_ASSIGN(const AnyArray loaded, reader.LoadAnyArray("waves", dealt));
  EXPECT_EQ(loaded.distribution(), dealt);
  EXPECT_EQ(Sum(loaded)->ToString(), "20+0i");
  EXPECT_ERROR(reader.LoadAnyArray("blobs", dealt), kInvalidArgument,
               "with 1 dimensions and not 2");
  EXPECT_ERROR(reader.LoadAnyArray("names"), kInvalidArgument, "it is a map");
  EXPECT_ERROR(reader.LoadAnyMap("waves"), kInvalidArgument, "it is an array");
  EXPECT_ERROR(reader.LoadAnyMap("none"), kNotFound, "the file holds blobs");
  EXPECT_ERROR(reader.AnyAttribute("time", kElementType<int>), kInvalidArgument,
               "attribute \"time\"");
  EXPECT_ERROR(SaveCheckpoint(team(), path_, {{"z", AnyValue(std::complex(1.0, 1.0))}}),
               kInvalidArgument, "it is complex<double>");
  EXPECT_ERROR(SaveCheckpoint(team(), path_, {{"z", AnyValue()}}), kInvalidArgument, "not text");
}

}  // namespace
}  // namespace garray::test
