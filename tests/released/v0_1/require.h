// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#ifndef GARRAY_TESTS_RELEASED_V0_1_REQUIRE_H_
#define GARRAY_TESTS_RELEASED_V0_1_REQUIRE_H_

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "garray/garray.h"

namespace released {

using Numbers = std::vector<int64_t>;

// Each of these ends the job, naming the line, unless all is well.

inline void Require(bool holds, const char* file, int line, const std::string& text) {
  if (!holds) garray::Abort(std::string(file) + ":" + std::to_string(line) + ": " + text);
}

#define REQUIRE(...) ::released::Require((__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

inline void Ok(const absl::Status& status,
               std::source_location at = std::source_location::current()) {
  Require(status.ok(), at.file_name(), static_cast<int>(at.line()), status.ToString());
}

template <class T>
T Ok(absl::StatusOr<T> result, std::source_location at = std::source_location::current()) {
  Ok(result.status(), at);
  return *std::move(result);
}

template <class Range>
bool Holds(const Range& range, std::initializer_list<double> values) {
  return std::ranges::equal(range, values,
                            [](auto a, double b) { return static_cast<double>(a) == b; });
}

// Collective. All elements, in row-major order.
template <class T, int N>
std::vector<T> All(const garray::Array<T, N>& array) {
  std::vector<T> values(array.size());
  Ok(array.team().Sync());
  Ok(array.Get(array.bounds(), values));
  Ok(array.team().Sync());
  return values;
}

inline int Next(const garray::Team& team) { return (team.rank() + 1) % team.size(); }
inline int Previous(const garray::Team& team) {
  return (team.rank() + team.size() - 1) % team.size();
}

// Collective. Each file has one.
void UseAlgorithms(const garray::Team& team);
void UseArrays(const garray::Team& team);
void UseContainers(const garray::Team& team);
void UseCoordination(const garray::Team& team);
void UseGraphs(const garray::Team& team);
void UseLayouts();
void UseTeams(const garray::Team& team);

}  // namespace released

#endif  // GARRAY_TESTS_RELEASED_V0_1_REQUIRE_H_
