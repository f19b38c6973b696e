#include "tests/io/sample.h"

#include <array>
#include <complex>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/io/checkpoint.h"

namespace garray::test {
namespace {

using Triple = std::array<int16_t, 3>;

double Heat(const Index<2>& cell) { return static_cast<double>((10 * cell[0]) + cell[1]) / 4; }
uint16_t Count(int64_t i) { return static_cast<uint16_t>(i); }  // Over two segments.
std::complex<float> Wave(int64_t i) { return {static_cast<float>(i), -1}; }
bool Odd(int64_t i) { return i % 2 == 1; }
Triple Point(int64_t i) { return {1, 2, static_cast<int16_t>(i)}; }

std::map<std::string, std::string> Words() {
  return {{"", "empty key"}, {"long", std::string(40, 'x')}, {{"z\0ro", 4}, ""}};
}
std::map<int64_t, double> Roots() { return {{-1, 0.5}, {4, 2}, {9, 3}}; }

constexpr const char* kTitle = "Wärme \"1\"\n";

absl::Status Expect(const Team& team, bool holds, const std::string& name) {
  return team.Agree(holds ? absl::OkStatus() : absl::InternalError(name + " has a wrong value"));
}

template <class T, int N>
absl::StatusOr<Array<T, N>> MakeArray(const Team& team, const Index<N>& shape, auto value) {
  GARRAY_ASSIGN_OR_RETURN(auto array, Array<T, N>::Create(team, shape));
  const auto block = array.Local();
  block.bounds().ForEach(
      [&](const Index<N>& local) { block[local] = value(block.GlobalIndex(local)); });
  return array;
}

template <class T, int N>
absl::Status CheckArray(const CheckpointReader& reader, const std::string& name,
                        const Index<N>& shape, auto value) {
  GARRAY_ASSIGN_OR_RETURN(const auto array, reader.LoadArray<T, N>(name));
  bool same = array.shape() == shape;
  const auto block = array.Local();
  block.bounds().ForEach(
      [&](const Index<N>& local) { same &= block[local] == value(block.GlobalIndex(local)); });
  return Expect(array.team(), same, name);
}

template <class K, class V>
absl::StatusOr<HashMap<K, V>> MakeMap(const Team& team, const std::map<K, V>& entries) {
  GARRAY_ASSIGN_OR_RETURN(auto map, HashMap<K, V>::Create(team));
  for (const auto& [key, value] : entries) GARRAY_RETURN_IF_ERROR(map.Insert(key, value).status());
  return map;
}

template <class K, class V>
absl::Status CheckMap(const CheckpointReader& reader, const std::string& name,
                      const std::map<K, V>& entries) {
  GARRAY_ASSIGN_OR_RETURN(const auto map, reader.LoadMap<K, V>(name));
  GARRAY_ASSIGN_OR_RETURN(const int64_t size, map.CollectiveSize());
  bool same = size == std::ssize(entries);
  for (const auto& [key, value] : entries) same &= map.Find(key) == value;
  return Expect(map.team(), same, name);
}

template <class T>
absl::Status CheckAttribute(const Team& team, const CheckpointReader& reader,
                            const std::string& name, const T& value) {
  GARRAY_ASSIGN_OR_RETURN(const T found, reader.Attribute<T>(name));
  return Expect(team, found == value, name);
}

}  // namespace

absl::Status SaveSample(const Team& team, const std::string& path) {
  GARRAY_ASSIGN_OR_RETURN(const auto heat, MakeArray<double, 2>(team, {3, 5}, Heat));
  GARRAY_ASSIGN_OR_RETURN(const auto counts, MakeArray<uint16_t, 1>(team, 33000, Count));
  GARRAY_ASSIGN_OR_RETURN(const auto wave, MakeArray<std::complex<float>, 1>(team, 3, Wave));
  GARRAY_ASSIGN_OR_RETURN(const auto odd, MakeArray<bool, 1>(team, 4, Odd));
  GARRAY_ASSIGN_OR_RETURN(const auto points, MakeArray<Triple, 1>(team, 2, Point));
  GARRAY_ASSIGN_OR_RETURN(const auto empty, MakeArray<double, 2>(team, {0, 4}, Heat));
  GARRAY_ASSIGN_OR_RETURN(const auto words, MakeMap(team, Words()));
  GARRAY_ASSIGN_OR_RETURN(const auto roots, MakeMap(team, Roots()));
  GARRAY_ASSIGN_OR_RETURN(const auto nothing, MakeMap<std::string, std::string>(team, {}));
  return SaveCheckpoint(team, path,
                        {{"heat", heat},
                         {"counts", counts},
                         {"wave", wave},
                         {"odd", odd},
                         {"points", points},
                         {"leer ∅", empty},
                         {"words", words},
                         {"roots", roots},
                         {"nothing", nothing},
                         {"step", -12},
                         {"seed", std::numeric_limits<uint64_t>::max()},
                         {"time", 0.1},
                         {"title", kTitle},
                         {"note", ""}});
}

absl::Status CheckSample(const Team& team, const std::string& path) {
  GARRAY_ASSIGN_OR_RETURN(const auto reader, CheckpointReader::Open(team, path));
  GARRAY_RETURN_IF_ERROR(CheckArray<double, 2>(reader, "heat", {3, 5}, Heat));
  GARRAY_RETURN_IF_ERROR(CheckArray<uint16_t, 1>(reader, "counts", 33000, Count));
  GARRAY_RETURN_IF_ERROR(CheckArray<std::complex<float>, 1>(reader, "wave", 3, Wave));
  GARRAY_RETURN_IF_ERROR(CheckArray<bool, 1>(reader, "odd", 4, Odd));
  GARRAY_RETURN_IF_ERROR(CheckArray<Triple, 1>(reader, "points", 2, Point));
  GARRAY_RETURN_IF_ERROR(CheckArray<double, 2>(reader, "leer ∅", {0, 4}, Heat));
  GARRAY_RETURN_IF_ERROR(CheckMap(reader, "words", Words()));
  GARRAY_RETURN_IF_ERROR(CheckMap(reader, "roots", Roots()));
  GARRAY_RETURN_IF_ERROR(CheckMap<std::string, std::string>(reader, "nothing", {}));
  GARRAY_RETURN_IF_ERROR(CheckAttribute(team, reader, "step", -12));
  GARRAY_RETURN_IF_ERROR(
      CheckAttribute(team, reader, "seed", std::numeric_limits<uint64_t>::max()));
  GARRAY_RETURN_IF_ERROR(CheckAttribute(team, reader, "time", 0.1));
  GARRAY_RETURN_IF_ERROR(CheckAttribute<std::string>(team, reader, "title", kTitle));
  return CheckAttribute<std::string>(team, reader, "note", "");
}

}  // namespace garray::test
