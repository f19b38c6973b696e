#ifndef EXAMPLES_KMER_PARTS_COUNTING_H_
#define EXAMPLES_KMER_PARTS_COUNTING_H_

#include <string>

#include "absl/status/statusor.h"
#include "examples/kmer_parts/kmer.h"
#include "garray/garray.h"

namespace kmers {

// Collective. Counts the k-mers of a FASTA or FASTQ file, apart from those with a letter outside
// ACGT.
absl::StatusOr<Counts> Count(const garray::Team& team, const std::string& path, Shape shape);

}  // namespace kmers

#endif  // EXAMPLES_KMER_PARTS_COUNTING_H_
