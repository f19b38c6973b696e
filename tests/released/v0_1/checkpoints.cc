// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "garray/garray.h"
#include "garray/io/checkpoint.h"
#include "tests/released/v0_1/require.h"

namespace released {
namespace {

using Grid = garray::Array<int64_t, 2>;
using Names = garray::HashMap<int64_t, std::string>;

void Save(const garray::Team& team, const std::string& path) {
  Grid grid = Ok(Grid::Create(team, {2, 3}));
  const auto list = Ok(garray::Array<int64_t>::Create(team, 2, {.fill = 9}));
  Names names = Ok(Names::Create(team));
  if (team.rank() == 0) {
    Ok(grid.Put(grid.bounds(), Numbers{1, 2, 3, 4, 5, 6}));
    REQUIRE(Ok(names.Insert(1, "one")));
  }
  std::vector<garray::CheckpointItem> items = {
      {"grid", grid}, {"list", list}, {"names", names}, {"step", 12}, {"time", 0.5}};
  items.emplace_back("title", "heat");
  Ok(garray::SaveCheckpoint(team, path, items));
}

void Load(const garray::Team& team, const std::string& path) {
  const garray::CheckpointReader reader = Ok(garray::CheckpointReader::Open(team, path));
  const std::vector<garray::CheckpointReader> copies = {reader};
  REQUIRE(copies[0].names() == std::vector<std::string>{"grid", "list", "names"});
  REQUIRE(Holds(Ok(reader.Shape("grid")), {2, 3}));
  REQUIRE(Ok(reader.Attribute<int>("step")) == 12 && Ok(reader.Attribute<double>("time")) == 0.5);
  REQUIRE(Ok(reader.Attribute<std::string>("title")) == "heat");
  REQUIRE(absl::IsNotFound(reader.Shape("absent").status()));

  REQUIRE(Holds(All(Ok(reader.LoadArray<int64_t>("list"))), {9, 9}));
  REQUIRE(Ok(reader.LoadArray<int64_t, 2>("grid", {.ghosts = {1, 1}})).Local().ghosts(1) == 1);
  const auto cyclic =
      Ok(garray::Distribution<2>::BlockCyclic(Ok(reader.Shape<2>("grid")), {1, 1}, team.size()));
  REQUIRE(Holds(All(Ok(reader.LoadArray<int64_t, 2>("grid", cyclic))), {1, 2, 3, 4, 5, 6}));
  REQUIRE(Ok(reader.LoadArray<int64_t, 2>("grid", cyclic, {.name = "heat"})).name() == "heat");

  const Names names = Ok(reader.LoadMap<int64_t, std::string>("names"));
  const auto hashed = Ok(reader.LoadMap<int64_t, std::string, std::hash<int64_t>, std::equal_to<>>(
      "names", {.name = "hashed"}));
  REQUIRE(names.Find(1) == "one" && hashed.Find(1) == "one" && hashed.name() == "hashed");
  Ok(team.Sync());
}

}  // namespace
}  // namespace released

int main(int argc, char** argv) {
  const char* folder = std::getenv("TEST_TMPDIR");
  const std::string path = std::string(folder == nullptr ? "." : folder) + "/run.h5";
  return garray::Run(argc, argv, [&](garray::Team& team) {
    released::Save(team, path);
    released::Load(team, path);
    return absl::OkStatus();
  });
}
