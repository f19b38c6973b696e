// The group `map`: each rank has 2^21 random 64-bit keys and values, and the capacity is reserved.
// `serial` is one core doing both ranks' work in a reserved absl::flat_hash_map, in huge pages.
// Where garray is given a whole list of keys, `serial` prefetches along it.
//
//   insert_batch             CollectiveInsert into an empty map.
//   insert_growing           The same with nothing reserved, on either side.
//   find_batch               One-sided Find of the other rank's list.
//   find_batch_collective    CollectiveFind of it.
//   find_hit, find_miss      One Find for each of those keys, or of absent ones.
//   insert_one               One Insert for each key, into an empty map.
//   string_...               The same for 2^19 keys a rank, of 8 to 40 bytes.
//
// Across hosts, the calls on one key take the first 2^10 keys, on both sides. There are also:
//
//   find_one, assign_one     Rank 0 alone calls Find or InsertOrAssign for keys of rank 1.
//                            `ping` is one round trip of a short MPI_Send and MPI_Recv.
#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "benchmarks/harness.h"
#include "benchmarks/measure.h"
#include "benchmarks/serial_map.h"
#include "garray/garray.h"

namespace garray::bench {
namespace {

template <class K>
struct Entries {
  std::vector<K> keys;
  std::vector<uint64_t> values;
};

template <class K>
Entries<K> RandomEntries(int64_t count, int seed) {
  std::mt19937_64 random(seed);
  Entries<K> entries;
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t key = random();
    if constexpr (std::same_as<K, std::string>) {
      entries.keys.emplace_back(reinterpret_cast<const char*>(&key), sizeof(key));
      entries.keys.back().append(random() % 33, 'k');
    } else {
      entries.keys.push_back(key);
    }
    entries.values.push_back(random());
  }
  return entries;
}

template <class K>
class MapGroup {
 public:
  using Map = HashMap<K, uint64_t>;

  MapGroup(const Job& job, std::string prefix, int64_t per_rank)
      : job_(job),
        prefix_(std::move(prefix)),
        per_rank_(per_rank),
        one_by_one_(job.one_node ? per_rank : 1 << 10),
        results_(per_rank) {
    for (int rank = 0; rank < kRanks; ++rank) {
      present_.push_back(RandomEntries<K>(per_rank, rank));
      absent_.push_back(RandomEntries<K>(per_rank, kRanks + rank));
    }
  }

  void Run() {
    const Entries<K>& own = present_[job_.rank()];
    Inserts("insert_one", Given::kOneByOne, per_rank_, [&] {
      for (int64_t i = 0; i < one_by_one_; ++i) {
        Require(map_->Insert(own.keys[i], own.values[i]).status());
      }
    });
    const auto insert_all = [&] { Require(map_->CollectiveInsert(own.keys, own.values)); };
    Inserts("insert_growing", Given::kWholeList, 0, insert_all);
    Inserts("insert_batch", Given::kWholeList, per_rank_, insert_all);
    FindBatch();
    FindEach("find_hit", present_, /*hit=*/true);
    FindEach("find_miss", absent_, /*hit=*/false);
    if (!job_.one_node) SingleCalls();
  }

 private:
  enum class Given { kOneByOne, kWholeList };

  int other() const { return 1 - job_.rank(); }

  void Inserts(const std::string& name, Given given, int64_t reserved,
               const std::function<void()>& insert) {
    const int64_t count = given == Given::kOneByOne ? one_by_one_ : per_rank_;
    const Contender ours = {"garray",
                            [&] {
                              if (map_) Require(map_->Free());
                              absl::StatusOr<Map> map = Map::Create(
                                  job_.team, {.capacity = kRanks * reserved, .string_bytes = 24});
                              Require(map.status());
                              map_.emplace(*std::move(map));
                            },
                            [&](int64_t) { insert(); },
                            [&](int64_t) {
                              Require(map_->CollectiveFind(present_[other()].keys, results_));
                              return map_->CollectiveSize().value() == kRanks * count &&
                                     Found(present_[other()], count);
                            }};
    const Contender serial = {
        "serial",
        [&] {
          serial_ = {};
          StringAllocator<char>::Release();
          if (job_.rank() == 0) Reserve(kRanks * reserved);
        },
        [&](int64_t) {
          if (job_.rank() != 0) return;
          for (const Entries<K>& list : present_) {
            const auto add = [&](size_t i, auto key) { serial_.try_emplace(key, list.values[i]); };
            if (given == Given::kWholeList) {
              ForEachPrefetched<K>(serial_, list.keys, add);
            } else {
              for (int64_t i = 0; i < count; ++i) add(i, SerialKey(list.keys[i]));
            }
          }
        },
        [&](int64_t) { return job_.rank() != 0 || std::ssize(serial_) == kRanks * count; }};
    Measure(job_, {.name = prefix_ + name, .operations = kRanks * count, .consumes_input = true},
            {ours, serial});
  }

  // Also touches the table's pages, as garray's Create does.
  void Reserve(int64_t count) {
    serial_.reserve(count);
    if (count == 0) return;
    for (const Entries<K>& list : present_) {
      for (int64_t i = 0; i < per_rank_; i += 8) serial_.try_emplace(SerialKey(list.keys[i]), 0);
    }
    serial_.erase(serial_.begin(), serial_.end());
  }

  bool Found(const Entries<K>& list, int64_t count) const {
    return std::equal(list.values.begin(), list.values.begin() + count, results_.begin());
  }

  Contender Finding(const std::string& system, std::vector<std::string> forms,
                    const std::function<void()>& pass, const std::function<bool()>& right) {
    return {system, [this] { std::ranges::fill(results_, 1), sum_ = 0; },
            [pass](int64_t repeats) {
              for (int64_t i = 0; i < repeats; ++i) pass();
            },
            [right](int64_t) { return right(); }, std::move(forms)};
  }

  void FindBatch() {
    const Entries<K>& list = present_[other()];
    const auto right = [&] { return Found(list, per_rank_); };
    const auto serial = [&] {
      if (job_.rank() != 0) return;
      for (const Entries<K>& each : present_) {
        ForEachPrefetched<K>(serial_, each.keys, [&](size_t i, auto key) {
          const auto entry = serial_.find(key);
          results_[i] = entry == serial_.end() ? std::nullopt : std::optional(entry->second);
        });
      }
    };
    Measure(job_, {.name = prefix_ + "find_batch", .operations = kRanks * per_rank_},
            {Finding(
                 "garray", {""}, [&] { Require(map_->Find(list.keys, results_)); }, right),
             Finding(
                 "garray", {"_collective"},
                 [&] { Require(map_->CollectiveFind(list.keys, results_)); }, right),
             Finding("serial", {"", "_collective"}, serial,
                     [&] { return job_.rank() != 0 || right(); })});
  }

  // Each sums the values that it finds, and 1 for each key that it does not.
  void FindEach(const std::string& name, const std::vector<Entries<K>>& lists, bool hit) {
    const auto sum_of = [&](int rank) {
      uint64_t sum = 0;
      for (int64_t i = 0; i < one_by_one_; ++i) sum += hit ? lists[rank].values[i] : 1;
      return sum;
    };
    const auto ours = [&] {
      uint64_t sum = 0;
      for (const K& key : std::span(lists[other()].keys).first(one_by_one_)) {
        sum += map_->Find(key).value_or(1);
      }
      sum_ = sum;
    };
    const auto serial = [&] {
      if (job_.rank() != 0) return;
      uint64_t sum = 0;
      for (const Entries<K>& list : lists) {
        for (const K& key : std::span(list.keys).first(one_by_one_)) {
          const auto entry = serial_.find(SerialKey(key));
          sum += entry == serial_.end() ? 1 : entry->second;
        }
      }
      sum_ = sum;
    };
    Measure(job_,
            {.name = prefix_ + name, .operations = kRanks * one_by_one_, .long_running = true},
            {Finding("garray", {""}, ours, [&] { return sum_ == sum_of(other()); }),
             Finding("serial", {""}, serial,
                     [&] { return job_.rank() != 0 || sum_ == sum_of(0) + sum_of(1); })});
  }

  // Call number i is on key i of a list that repeats. An assignment stores i.
  void SingleCalls() {
    Entries<K> remote;
    for (int64_t i = 0; std::ssize(remote.keys) < one_by_one_; ++i) {
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the inserts have made the map.
      if (map_->Owner(present_[0].keys[i]) != 1) continue;
      remote.keys.push_back(present_[0].keys[i]);
      remote.values.push_back(present_[0].values[i]);
    }
    const auto restore = [&] {
      Require(map_->CollectiveInsertOrAssign(remote.keys, remote.values));
      sum_ = 0;
    };
    const auto find = [&](int64_t calls) {
      for (int64_t i = 0; job_.rank() == 0 && i < calls; ++i) {
        sum_ += map_->Find(remote.keys[i % one_by_one_]) == remote.values[i % one_by_one_] ? 1 : 0;
      }
    };
    const auto all_right = [&](int64_t calls) {
      return job_.rank() != 0 || std::cmp_equal(sum_, calls);
    };
    const auto assign = [&](int64_t calls) {
      for (int64_t i = 0; job_.rank() == 0 && i < calls; ++i) {
        Require(map_->InsertOrAssign(remote.keys[i % one_by_one_], i).status());
      }
    };
    const auto assigned = [&](int64_t calls) {
      bool right = true;
      for (int64_t i = std::max<int64_t>(calls - one_by_one_, 0); i < calls; ++i) {
        right &= map_->Find(remote.keys[i % one_by_one_]) == static_cast<uint64_t>(i);
      }
      return right;
    };
    const Contender ping = {"ping", [&] { sum_ = 0; }, [&](int64_t calls) { Ping(calls); },
                            all_right};
    Measure(job_, {prefix_ + "find_one"}, {{"garray", restore, find, all_right}, ping});
    Measure(job_, {prefix_ + "assign_one"}, {{"garray", restore, assign, assigned}, ping});
  }

  // Rank 1 adds one to `sum_` of rank 0, so many times.
  void Ping(int64_t calls) {
    for (int64_t i = 0; i < calls; ++i) {
      if (job_.rank() == 0) MPI_Send(&sum_, 1, MPI_UINT64_T, 1, 0, job_.comm);
      MPI_Recv(&sum_, 1, MPI_UINT64_T, other(), 0, job_.comm, MPI_STATUS_IGNORE);
      if (job_.rank() == 1) MPI_Send(&++sum_, 1, MPI_UINT64_T, 0, 0, job_.comm);
    }
  }

  const Job& job_;
  std::string prefix_;
  int64_t per_rank_;
  int64_t one_by_one_;
  std::vector<Entries<K>> present_;  // By rank.
  std::vector<Entries<K>> absent_;
  std::optional<Map> map_;
  SerialMap<K> serial_;
  std::vector<std::optional<uint64_t>> results_;
  uint64_t sum_ = 0;
};

absl::Status Group(const Job& job) {
  MapGroup<uint64_t>(job, "", 1 << 21).Run();
  MapGroup<std::string>(job, "string_", 1 << 19).Run();
  return absl::OkStatus();
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::bench::RunGroup(argc, argv, garray::bench::Group);
}
