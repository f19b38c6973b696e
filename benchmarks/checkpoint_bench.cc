// The group `checkpoint`: 1 GiB of doubles to and from a file in $TMPDIR. An operation is a KiB.
//
//   save, load        A 1-D array in blocks.
//   save2d, load2d    A 2-D array, of which each rank owns half of every row.
//
// `mpi` writes each rank's block with one MPI_File_write_at, syncs, renames the file and syncs its
// folder. It reads with one MPI_File_read_at, into new huge pages, from the page cache as garray
// does. For the 2-D array it sets a view, and makes the collective calls.
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "benchmarks/harness.h"
#include "benchmarks/huge_pages.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"
#include "garray/io/checkpoint.h"

namespace garray::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kElements = 1 << 27;
constexpr int kEach = kElements / kRanks;

// A rank's block in a raw file of `rows` rows.
class RawFile {
 public:
  RawFile(const Job& job, int rows, const std::string& path, int mode) : job_(job), rows_(rows) {
    if (MPI_File_open(job.comm, path.c_str(), mode, MPI_INFO_NULL, &file_) != MPI_SUCCESS) {
      Abort(absl::UnavailableError("cannot open " + path));
    }
    if (rows == 1) return;
    MPI_Datatype halves = MPI_DATATYPE_NULL;
    MPI_Type_vector(rows, kEach / rows, kElements / rows, MPI_DOUBLE, &halves);
    MPI_Type_commit(&halves);
    MPI_File_set_view(file_, Start(), MPI_DOUBLE, halves, "native", MPI_INFO_NULL);
    MPI_Type_free(&halves);
  }
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;
  ~RawFile() { MPI_File_close(&file_); }

  void Write(const double* values) {
    rows_ == 1 ? MPI_File_write_at(file_, Start(), values, kEach, MPI_DOUBLE, MPI_STATUS_IGNORE)
               : MPI_File_write_all(file_, values, kEach, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_sync(file_);
  }
  void Read(double* results) {
    rows_ == 1 ? MPI_File_read_at(file_, Start(), results, kEach, MPI_DOUBLE, MPI_STATUS_IGNORE)
               : MPI_File_read_all(file_, results, kEach, MPI_DOUBLE, MPI_STATUS_IGNORE);
  }

 private:
  MPI_Offset Start() const { return MPI_Offset{8} * job_.rank() * (kEach / rows_); }

  const Job& job_;
  int rows_;
  MPI_File file_ = MPI_FILE_NULL;
};

void SaveRaw(const Job& job, int rows, const std::string& path, const double* values) {
  RawFile(job, rows, path + ".partial", MPI_MODE_CREATE | MPI_MODE_WRONLY).Write(values);
  MPI_Barrier(job.comm);
  if (job.rank() == 0) {
    fs::rename(path + ".partial", path);
    const int folder = open(fs::path(path).parent_path().c_str(), O_RDONLY);
    fsync(folder);
    close(folder);
  }
  MPI_Barrier(job.comm);
}

template <int N>
absl::Status MeasureFiles(const Job& job, const Distribution<N>& distribution,
                          const std::string& stem) {
  const int rows = N == 1 ? 1 : static_cast<int>(distribution.extent(0));
  const std::string ours = stem + ".h5";
  const std::string raw = stem + ".raw";
  GARRAY_ASSIGN_OR_RETURN(auto array, Array<double, N>::Create(job.team, distribution));
  const std::span<double> values = array.Local().span();
  for (int i = 0; i < kEach; ++i) values[i] = i + (0.5 * job.rank());

  std::optional<Array<double, N>> loaded;
  HugeVector<double> read;
  const auto forget = [&] {
    loaded.reset();
    read = HugeVector<double>();
    Require(job.team.Sync());
  };
  const auto load = [&](int64_t /*once*/) {
    loaded = CheckpointReader::Open(job.team, ours)
                 .value()
                 .LoadArray<double, N>("values", distribution)
                 .value();
  };
  const auto load_raw = [&](int64_t /*once*/) {
    read.resize(kEach);
    RawFile(job, rows, raw, MPI_MODE_RDONLY).Read(read.data());
  };
  const auto right = [&](int64_t /*once*/) {
    return loaded && std::ranges::equal(loaded->Local().span(), values);
  };
  const auto right_raw = [&](int64_t /*once*/) { return std::ranges::equal(values, read); };
  const auto workload = [](const char* name) {
    return Workload{.name = absl::StrCat(name, N == 1 ? "" : "2d"),
                    .operations = kElements / 128,
                    .consumes_input = true,
                    .long_running = true};
  };
  Measure(job, workload("save"),
          {{"garray", forget,
            [&](int64_t /*once*/) { Require(SaveCheckpoint(job.team, ours, {{"values", array}})); },
            [&](int64_t once) { return load(once), right(once); }},
           {"mpi", forget, [&](int64_t /*once*/) { SaveRaw(job, rows, raw, values.data()); },
            [&](int64_t once) { return load_raw(once), right_raw(once); }}});
  Measure(job, workload("load"),
          {{"garray", forget, load, right}, {"mpi", forget, load_raw, right_raw}});
  GARRAY_RETURN_IF_ERROR(job.team.Sync());
  if (job.rank() == 0) {
    fs::remove(ours);
    fs::remove(raw);
  }
  return job.team.Sync();
}

absl::Status MeasureCheckpoints(const Job& job) {
  int process = getpid();
  GARRAY_RETURN_IF_ERROR(job.team.Broadcast(process, 0));
  const std::string stem = fs::temp_directory_path() / absl::StrCat("garray-bench-", process);
  GARRAY_RETURN_IF_ERROR(
      MeasureFiles(job, Distribution<1>::Block(kElements, kRanks).value(), stem));
  return MeasureFiles(job, Distribution<2>::BlockOnGrid({1 << 13, 1 << 14}, {1, kRanks}).value(),
                      stem);
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::bench::RunGroup(argc, argv, garray::bench::MeasureCheckpoints);
}
