// Counts the k-mers of a FASTA or FASTQ file, drops the rare ones, and walks the contigs.
//
//   mpirun -n 4 bazel-bin/examples/kmers FILE [--k=N] [--min-count=N] [--counts=FILE]
//   [--contigs=FILE]
//
// The counts go through an update buffer into a map that grows (kmer_parts/counting.cc). A second
// map places neighbouring k-mers on one rank, where a remote function follows them
// (kmer_parts/contigs.cc).

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "examples/kmer_parts/contigs.h"
#include "examples/kmer_parts/counting.h"
#include "examples/kmer_parts/kmer.h"
#include "examples/team_options.h"
#include "garray/garray.h"

namespace kmers {
namespace {

struct Settings {
  std::string path;
  int64_t k = 21;
  int64_t min_count = 2;
  std::string counts_path;
  std::string contigs_path;
  bool count_only = false;
};

// Collective. Each rank in turn adds to the file, unless `path` is empty.
template <class Write>
absl::Status WriteInTurn(const garray::Team& team, const std::string& path, Write write) {
  for (int rank = 0; rank < team.size() && !path.empty(); ++rank) {
    absl::Status status;
    if (rank == team.rank()) {
      std::ofstream file(path, rank == 0 ? std::ios::trunc : std::ios::app);
      write(file);
      if (!file.flush()) status = absl::UnavailableError("cannot write " + path);
    }
    GARRAY_RETURN_IF_ERROR(team.Agree(status));
  }
  return absl::OkStatus();
}

absl::Status Assemble(const Settings& settings, Counts& counts, Shape shape) {
  const garray::Team& team = counts.team();
  GARRAY_RETURN_IF_ERROR(counts.CollectiveEraseIf([&](Kmer /*kmer*/, uint64_t count) {
    return count < static_cast<uint64_t>(settings.min_count);
  }));
  GARRAY_RETURN_IF_ERROR(counts.Shrink());
  GARRAY_ASSIGN_OR_RETURN(const int64_t kept, counts.CollectiveSize());
  GARRAY_ASSIGN_OR_RETURN(const std::vector<std::string> contigs, FindContigs(counts, shape));

  int64_t covered = 0;
  int64_t longest = 0;
  for (const std::string& contig : contigs) {
    covered += std::ssize(contig) - shape.k + 1;
    longest = std::max(longest, std::ssize(contig));
  }
  GARRAY_ASSIGN_OR_RETURN(covered, team.AllReduce(covered, garray::Op::kSum));
  GARRAY_ASSIGN_OR_RETURN(longest, team.AllReduce(longest, garray::Op::kMax));
  GARRAY_ASSIGN_OR_RETURN(const int64_t found,
                          team.AllReduce(std::ssize(contigs), garray::Op::kSum));
  if (covered != kept) {
    return absl::DataLossError(absl::StrCat("the contigs hold ", covered, " k-mers of ", kept));
  }
  GARRAY_ASSIGN_OR_RETURN(int64_t number,
                          team.ExclusiveScan(std::ssize(contigs), garray::Op::kSum));
  GARRAY_RETURN_IF_ERROR(WriteInTurn(team, settings.contigs_path, [&](std::ostream& file) {
    for (const std::string& contig : contigs)
      file << ">contig" << ++number << '\n' << contig << '\n';
  }));
  if (team.rank() == 0) {
    std::cout << "kept: " << kept << "\ncontigs: " << found << "\nlongest: " << longest
              << "\nverified\n";
  }
  return absl::OkStatus();
}

absl::Status Run(const garray::Team& team, const Settings& settings) {
  const Shape shape = {static_cast<int>(settings.k)};
  const auto start = std::chrono::steady_clock::now();
  GARRAY_ASSIGN_OR_RETURN(Counts counts, Count(team, settings.path, shape));
  GARRAY_ASSIGN_OR_RETURN(const int64_t distinct, counts.CollectiveSize());
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (team.rank() == 0)
    std::cout << "distinct: " << distinct << ", counted in " << time.count() << " s\n";
  GARRAY_RETURN_IF_ERROR(WriteInTurn(team, settings.counts_path, [&](std::ostream& file) {
    for (const auto& [kmer, count] : counts.Local())
      file << shape.Spell(kmer) << ' ' << count << '\n';
  }));
  return settings.count_only ? absl::OkStatus() : Assemble(settings, counts, shape);
}

}  // namespace
}  // namespace kmers

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    kmers::Settings settings;
    garray::examples::CommandLine command_line(
        "Counts k-mers, and walks the contigs of the common ones.");
    command_line.AddArgument("FILE", settings.path, "Reads in FASTA or FASTQ format, perhaps gzip");
    command_line.AddOption("--k", settings.k, "Bases in a k-mer", 1, 31);
    command_line.AddOption("--min-count", settings.min_count, "Drop the k-mers that are rarer", 1,
                           std::numeric_limits<int64_t>::max());
    command_line.AddFile("--counts", settings.counts_path,
                         "Write every canonical k-mer and its count");
    command_line.AddFile("--contigs", settings.contigs_path, "Write the contigs as FASTA");
    command_line.AddFlag("--count-only", settings.count_only, "Stop after counting");
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    return proceed ? kmers::Run(team, settings) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}
