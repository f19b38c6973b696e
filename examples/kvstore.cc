// A key-value store under the core workloads of YCSB (Cooper and others, 2010): A is half reads and
// half updates, B 95% reads, and C all reads.
//
//   mpirun -n 4 bazel-bin/examples/kvstore [--records=N] [--operations=N] [--mix=A]
//       [--keys=uniform] [--batch=N] [--save=FILE] [--load=FILE]
//
// Every operation is one one-sided call; with --batch, the reads among so many are one, and the
// updates another. A value's 100 bytes follow from its key and a stamp at its start, so a reader
// can tell if it got half a value or another key's.

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <numeric>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "examples/command_line.h"
#include "examples/team_options.h"
#include "garray/garray.h"
#include "garray/io/checkpoint.h"

namespace {

using Clock = std::chrono::steady_clock;
using Value = std::array<uint32_t, 25>;
using Store = garray::HashMap<int64_t, Value>;

struct Flags {
  int64_t records = 100'000;
  int64_t operations = 100'000;
  int64_t batch = 1;
  std::string mix = "all";
  std::string keys = "zipfian";
  std::string save;
  std::string load;
};

Value MakeValue(int64_t key, uint32_t stamp) {
  Value value = {stamp};
  for (uint32_t i = 1; i < value.size(); ++i) {
    value[i] = (stamp * ((2 * i) + 1)) ^ static_cast<uint32_t>(key >> (32 * (i % 2)));
  }
  return value;
}

// Draws from 0 to `count` - 1, item i about in proportion to (i + 1)^-0.99, by the method of Gray
// and others ("Quickly generating billion-record synthetic databases", 1994).
class Zipfian {
 public:
  explicit Zipfian(int64_t count)
      : count_(static_cast<double>(count)),
        zeta_(Zeta(count)),
        eta_((1 - std::pow(2 / count_, 1 - kSkew)) / (1 - (ZetaOfTwo() / zeta_))) {}

  int64_t operator()(double uniform) const {
    if (uniform * zeta_ < ZetaOfTwo()) return uniform * zeta_ < 1 ? 0 : 1;
    const double item = count_ * std::pow((eta_ * uniform) - eta_ + 1, 1 / (1 - kSkew));
    return static_cast<int64_t>(std::min(item, count_ - 1));
  }

 private:
  static constexpr double kSkew = 0.99;

  static double ZetaOfTwo() { return 1 + std::pow(2, -kSkew); }
  // The sum of the weights: the first exactly, and the rest as an integral.
  static double Zeta(int64_t count) {
    const int64_t exact = std::min<int64_t>(count, 1000);
    const auto integral = [](int64_t to) {
      return std::pow(static_cast<double>(to) + 0.5, 1 - kSkew) / (1 - kSkew);
    };
    double sum = integral(count) - integral(exact);
    for (int64_t i = 1; i <= exact; ++i) sum += std::pow(i, -kSkew);
    return sum;
  }

  double count_;
  double zeta_;
  double eta_;
};

// Counts times in steps of about 2%.
class Latencies {
 public:
  void Add(Clock::duration time, int64_t count = 1) {
    const auto nanoseconds = static_cast<double>(std::chrono::nanoseconds(time).count());
    counts_[std::lround(kPerDoubling * std::log2(std::max(nanoseconds, 1.0)))] += count;
  }
  absl::Status Merge(const garray::Team& team) {
    return team.AllReduce(counts_, counts_, garray::Op::kSum);
  }
  double Microseconds(double fraction) const {
    double left = fraction * static_cast<double>(std::reduce(counts_.begin(), counts_.end()));
    int step = 0;
    while ((left -= static_cast<double>(counts_[step])) > 0) ++step;
    return std::exp2(step / double{kPerDoubling}) / 1000;
  }

 private:
  static constexpr int kPerDoubling = 32;
  std::vector<int64_t> counts_ = std::vector<int64_t>(size_t{64} * kPerDoubling);
};

absl::Status LoadRecords(Store& store, int64_t records) {
  constexpr int64_t kBatch = 1 << 16;
  const garray::Team& team = store.team();
  GARRAY_RETURN_IF_ERROR(store.Reserve(records));
  for (int64_t round = 0; round < records; round += kBatch * team.size()) {
    std::vector<int64_t> keys;
    std::vector<Value> values;
    const int64_t end = std::min(records, round + (kBatch * team.size()));
    for (int64_t key = round + team.rank(); key < end; key += team.size()) {
      keys.push_back(key);
      values.push_back(MakeValue(key, 0));
    }
    GARRAY_RETURN_IF_ERROR(store.CollectiveInsert(keys, values));
  }
  return absl::OkStatus();
}

bool IsRight(int64_t key, const std::optional<Value>& found) {
  return found && *found == MakeValue(key, found->front());
}

absl::Status WrongRecord(int64_t key) {
  return absl::DataLossError(absl::StrCat("record ", key, " is missing or wrong"));
}

absl::Status Operate(Store& store, int64_t key, std::optional<uint32_t> stamp,
                     Latencies& latencies) {
  const Value value = MakeValue(key, stamp.value_or(0));
  const auto start = Clock::now();
  if (stamp) {
    GARRAY_ASSIGN_OR_RETURN(const bool inserted, store.InsertOrAssign(key, value));
    latencies.Add(Clock::now() - start);
    if (!inserted) return absl::OkStatus();
  } else {
    const std::optional<Value> found = store.Find(key);
    latencies.Add(Clock::now() - start);
    if (IsRight(key, found)) return absl::OkStatus();
  }
  return WrongRecord(key);
}

struct Batch {
  std::vector<int64_t> reads;
  std::vector<int64_t> updates;
  std::vector<Value> values;
};

// Each operation waits for the whole batch.
absl::Status RunBatch(Store& store, const Batch& batch, Latencies& latencies) {
  std::vector<std::optional<Value>> found(batch.reads.size());
  std::vector<garray::KeyOutcome> outcomes(batch.updates.size());
  const auto start = Clock::now();
  GARRAY_RETURN_IF_ERROR(store.InsertOrAssignEach(batch.updates, batch.values, outcomes));
  GARRAY_RETURN_IF_ERROR(store.Find(batch.reads, found));
  latencies.Add(Clock::now() - start, std::ssize(found) + std::ssize(outcomes));
  for (size_t i = 0; i < found.size(); ++i) {
    if (!IsRight(batch.reads[i], found[i])) return WrongRecord(batch.reads[i]);
  }
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i] != garray::KeyOutcome::kWasPresent) return WrongRecord(batch.updates[i]);
  }
  return absl::OkStatus();
}

absl::Status RunMix(Store& store, const Flags& flags, const std::string& mix, double updates) {
  const garray::Team& team = store.team();
  std::mt19937_64 random((team.rank() * 256) + mix[0]);
  std::uniform_real_distribution uniform;
  std::uniform_int_distribution<int64_t> any_key(0, flags.records - 1);
  const Zipfian zipfian(flags.records);
  const bool skewed = flags.keys == "zipfian";
  Batch batch;
  Latencies latencies;
  absl::Status status;
  GARRAY_RETURN_IF_ERROR(team.Sync());
  const auto start = Clock::now();
  for (int64_t i = team.rank(); i < flags.operations && status.ok(); i += team.size()) {
    const int64_t key = skewed ? zipfian(uniform(random)) : any_key(random);
    const auto stamp = static_cast<uint32_t>(i + 1);
    const bool updating = uniform(random) < updates;
    if (flags.batch == 1) {
      status = Operate(store, key, updating ? std::optional(stamp) : std::nullopt, latencies);
      continue;
    }
    if (updating) {
      batch.updates.push_back(key);
      batch.values.push_back(MakeValue(key, stamp));
    } else {
      batch.reads.push_back(key);
    }
    const bool ends_batch =
        ((i / team.size()) + 1) % flags.batch == 0 || i + team.size() >= flags.operations;
    if (ends_batch) status = RunBatch(store, std::exchange(batch, {}), latencies);
  }
  GARRAY_RETURN_IF_ERROR(team.Agree(status));
  const std::chrono::duration<double> time = Clock::now() - start;
  GARRAY_RETURN_IF_ERROR(latencies.Merge(team));
  if (team.rank() == 0) {
    std::cout << absl::StrFormat("mix %s, %s keys: %.0f operations/s, p50 %.3g us, p99 %.3g us\n",
                                 mix, flags.keys,
                                 static_cast<double>(flags.operations) / time.count(),
                                 latencies.Microseconds(0.5), latencies.Microseconds(0.99));
  }
  return absl::OkStatus();
}

absl::Status CheckAll(const Store& store, int64_t records) {
  GARRAY_ASSIGN_OR_RETURN(const int64_t size, store.CollectiveSize());
  const bool whole = std::ranges::all_of(store.Local(), [&](const auto& entry) {
    return entry.first >= 0 && entry.first < records &&
           entry.second == MakeValue(entry.first, entry.second.front());
  });
  return store.team().Agree(whole && size == records
                                ? absl::OkStatus()
                                : absl::DataLossError("some record is missing or wrong"));
}

absl::StatusOr<Store> OpenStore(const garray::Team& team, const Flags& flags) {
  if (!flags.load.empty()) {
    GARRAY_ASSIGN_OR_RETURN(const auto reader, garray::CheckpointReader::Open(team, flags.load));
    return reader.LoadMap<int64_t, Value>("records");
  }
  GARRAY_ASSIGN_OR_RETURN(Store store, Store::Create(team, {.name = "records"}));
  GARRAY_RETURN_IF_ERROR(LoadRecords(store, flags.records));
  return store;
}

absl::Status Serve(const garray::Team& team, Flags flags) {
  GARRAY_ASSIGN_OR_RETURN(Store store, OpenStore(team, flags));
  if (!flags.load.empty()) {
    GARRAY_ASSIGN_OR_RETURN(flags.records, store.CollectiveSize());
    if (flags.records == 0) return absl::InvalidArgumentError(flags.load + " holds no records");
  }
  if (team.rank() == 0) std::cout << flags.records << " records of 100 bytes\n";
  for (const auto& [mix, updates] : {std::pair("A", 0.5), {"B", 0.05}, {"C", 0}}) {
    if (flags.mix != "all" && flags.mix != mix) continue;
    GARRAY_RETURN_IF_ERROR(RunMix(store, flags, mix, updates));
  }
  GARRAY_RETURN_IF_ERROR(CheckAll(store, flags.records));
  if (!flags.save.empty()) {
    GARRAY_RETURN_IF_ERROR(garray::SaveCheckpoint(team, flags.save, {{"records", store}}));
  }
  if (team.rank() == 0) std::cout << "verified\n";
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    constexpr int64_t kLimit = 1'000'000'000'000;
    Flags flags;
    garray::examples::CommandLine command_line("Runs the YCSB mixes, and checks what it reads.");
    command_line.AddOption("--records", flags.records, "Records to make, without --load", 1,
                           kLimit);
    command_line.AddOption("--operations", flags.operations, "In a mix, over all ranks", 1, kLimit);
    command_line.AddOption("--batch", flags.batch, "Operations that go in one pair of lists", 1,
                           1 << 24);
    command_line.AddChoice("--mix", flags.mix, "Updates: 50% in A, 5% in B, none in C",
                           {"A", "B", "C", "all"});
    command_line.AddChoice("--keys", flags.keys, "How keys are drawn", {"uniform", "zipfian"});
    command_line.AddFile("--save", flags.save, "Where to write a checkpoint at the end");
    command_line.AddFile("--load", flags.load, "A checkpoint to take the records from");
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    return proceed ? Serve(team, flags) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}
