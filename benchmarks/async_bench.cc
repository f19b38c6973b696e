// The group `async`: work that is sent to the data, on the served transport.
//
//   call                      Rank 0 alone runs a remote function on rank 1, one call at a time.
//   relay                     2^20 messages a rank, each forwarded to a random rank 8 times by one
//                             exchange's handlers. `rounds` is an Exchange for each hop.
//   count_buffered            2^21 keys a rank, out of 2^20, counted through a MapUpdateBuffer into
//   an
//                             empty map with room for them. `serial` also takes them one at a time.
//   insert_growing_one_sided  2^21 keys a rank, in lists of 4,096, into a map that starts with no
//   room.
//                             So does `serial`, which prefetches along the list.
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "benchmarks/harness.h"
#include "benchmarks/measure.h"
#include "benchmarks/serial_map.h"
#include "garray/garray.h"

namespace garray::bench {
namespace {

using Map = HashMap<uint64_t, uint64_t>;

absl::Status MeasureCalls(const Job& job) {
  using Increment = RemoteFunction<int64_t(int64_t)>;
  GARRAY_ASSIGN_OR_RETURN(const Increment increment,
                          Increment::Create(job.team, [](int64_t x) { return x + 1; }));
  const bool caller = job.rank() == 0;
  int64_t number = 0;
  const auto by = [&](const std::string& system, std::function<void(int64_t)> run) {
    return Contender{system, [&] { number = 0; }, std::move(run),
                     [&](int64_t calls) { return !caller || number == calls; }};
  };
  Measure(job, {"call"},
          {by("garray",
              [&](int64_t calls) {
                for (int64_t i = 0; caller && i < calls; ++i)
                  number = increment.Call(1, number).value();
              }),
           by("ping", [&](int64_t calls) {
             const MpiLock lock;
             for (int64_t i = 0; i < calls; ++i) {
               if (caller) MPI_Send(&number, 1, MPI_INT64_T, 1, 0, job.comm);
               MPI_Recv(&number, 1, MPI_INT64_T, 1 - job.rank(), 0, job.comm, MPI_STATUS_IGNORE);
               if (!caller) MPI_Send(&++number, 1, MPI_INT64_T, 0, 0, job.comm);
             }
           })});
  return job.team.Sync();
}

// The low bits of a message count its hops, and the others pick its next rank.
void MeasureRelay(const Job& job) {
  constexpr int64_t kMessages = 1 << 20;
  constexpr uint64_t kHops = 8;
  const auto first = [&](int64_t i) {
    return static_cast<uint64_t>((i * kRanks) + job.rank()) << 4;
  };
  const auto next = [](uint64_t message) { return (message * 0x9E3779B97F4A7C11) + 1; };
  const auto rank_of = [](uint64_t message) {
    return static_cast<int>(((message >> 32) * kRanks) >> 32);
  };
  uint64_t sum = 0;
  const auto relay = [&] {
    const auto forward = [&](uint64_t message, Outbox<uint64_t>& outbox) {
      outbox.Send(rank_of(next(message)), next(message));
    };
    Require(Exchange<uint64_t>(
        job.team,
        [&](Outbox<uint64_t>& outbox) {
          for (int64_t i = 0; i < kMessages; ++i) forward(first(i), outbox);
        },
        [&](int /*source*/, uint64_t message, Outbox<uint64_t>& outbox) {
          message % 16 <= kHops ? forward(message, outbox) : void(sum += message);
        }));
  };
  std::vector<uint64_t> held;
  std::vector<uint64_t> arrived;
  const auto rounds = [&] {
    for (uint64_t hop = 0; hop <= kHops; ++hop) {
      arrived.clear();
      Require(Exchange<uint64_t>(
          job.team,
          [&](Outbox<uint64_t>& outbox) {
            for (int64_t i = 0, end = hop == 0 ? kMessages : std::ssize(held); i < end; ++i) {
              const uint64_t message = next(hop == 0 ? first(i) : held[i]);
              outbox.Send(rank_of(message), message);
            }
          },
          [&](int /*source*/, uint64_t message) {
            hop < kHops ? arrived.push_back(message) : void(sum += message);
          }));
      std::swap(held, arrived);
    }
  };
  const auto check = [&](int64_t repeats) {
    uint64_t difference = sum;
    for (int64_t i = 0; i < kMessages; ++i) {
      uint64_t message = first(i);
      for (uint64_t hop = 0; hop <= kHops; ++hop) message = next(message);
      difference -= message * repeats;
    }
    return job.team.AllReduce(difference, std::plus<uint64_t>()).value() == 0;
  };
  const auto by = [&](const std::string& system, const std::function<void()>& pass) {
    const auto run = [pass](int64_t repeats) {
      for (int64_t i = 0; i < repeats; ++i) pass();
    };
    return Contender{system, [&] { sum = 0; }, run, check};
  };
  Measure(job,
          {.name = "relay", .operations = kMessages * kRanks * (kHops + 1), .long_running = true},
          {by("garray", relay), by("rounds", rounds)});
}

class MapWorkloads {
 public:
  explicit MapWorkloads(const Job& job) : job_(job) {}

  void CountBuffered() {
    constexpr uint64_t kDistinct = 1 << 20;
    Draw([](uint64_t random) { return random % kDistinct; });
    const auto ours = [&](Map& map) {
      auto updates = MapUpdateBuffer<uint64_t, uint64_t>::Create(map).value();
      for (const uint64_t key : keys_[job_.rank()]) updates.Push(key, 1);
      Require(updates.Flush());
    };
    Compare("count_buffered", {.capacity = kDistinct}, ours,
            [&](const std::vector<uint64_t>& keys) {
              for (const uint64_t key : keys) ++serial_[key];
            });
  }

  void InsertGrowing() {
    constexpr int64_t kListed = 4096;
    Draw(std::identity());
    const std::vector<uint64_t> ones(kListed, 1);
    const auto ours = [&](Map& map) {
      for (int64_t first = 0; first < kPerRank; first += kListed) {
        Require(map.InsertEach(std::span(keys_[job_.rank()]).subspan(first, kListed), ones));
      }
    };
    Compare("insert_growing_one_sided", {.capacity = 0, .grows = true}, ours,
            [&](const std::vector<uint64_t>& keys) {
              ForEachPrefetched<uint64_t>(
                  serial_, keys, [&](size_t, uint64_t key) { serial_.try_emplace(key, 1); });
            });
  }

 private:
  static constexpr int64_t kPerRank = 1 << 21;

  template <class KeyOf>
  void Draw(KeyOf key_of) {
    keys_.assign(kRanks, std::vector<uint64_t>(kPerRank));
    for (int rank = 0; rank < kRanks; ++rank) {
      std::mt19937_64 random(rank);
      for (uint64_t& key : keys_[rank]) key = key_of(random());
    }
  }

  // Either way, each key's value ends as the number of times that it was drawn.
  void Compare(const std::string& name, const HashMapOptions& options,
               const std::function<void(Map&)>& ours,
               const std::function<void(const std::vector<uint64_t>&)>& serial) {
    uint64_t expected = 0;
    for (const auto& keys : keys_) {
      for (const uint64_t key : keys) expected += key | 1;
    }
    const auto is_right = [&](const auto& entries) {
      uint64_t sum = 0;
      for (const auto& [key, count] : entries) sum += (key | 1) * count;
      return job_.team.AllReduce(sum, std::plus<uint64_t>()).value() == expected;
    };
    Map map = Map::Create(job_.team).value();
    const auto renew = [&] {
      Require(map.Free());
      map = Map::Create(job_.team, options).value();
    };
    const auto renew_serial = [&] {
      serial_ = {};
      if (job_.rank() > 0) return;
      serial_.reserve(options.capacity);
      // As garray's, its memory is touched beforehand.
      for (int64_t key = 0; key < options.capacity; ++key) serial_.try_emplace(key, 0);
      serial_.erase(serial_.begin(), serial_.end());
    };
    const auto run_serial = [&](int64_t /*one*/) {
      if (job_.rank() == 0) std::ranges::for_each(keys_, serial);
    };
    Measure(job_, {.name = name, .operations = kPerRank * kRanks, .consumes_input = true},
            {{"garray", renew, [&](int64_t /*one*/) { ours(map); },
              [&](int64_t) { return is_right(map.Local()); }},
             {"serial", renew_serial, run_serial, [&](int64_t) { return is_right(serial_); }}});
  }

  const Job& job_;
  std::vector<std::vector<uint64_t>> keys_;  // By rank.
  SerialMap<uint64_t> serial_;
};

absl::Status MeasureAsyncGroup(const Job& job) {
  GARRAY_RETURN_IF_ERROR(MeasureCalls(job));
  MeasureRelay(job);
  MapWorkloads maps(job);
  maps.CountBuffered();
  maps.InsertGrowing();
  return absl::OkStatus();
}

}  // namespace

}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::bench::RunGroup(argc, argv, garray::bench::MeasureAsyncGroup, MPI_THREAD_MULTIPLE);
}
