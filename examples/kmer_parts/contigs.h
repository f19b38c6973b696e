#ifndef EXAMPLES_KMER_PARTS_CONTIGS_H_
#define EXAMPLES_KMER_PARTS_CONTIGS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "examples/kmer_parts/kmer.h"

namespace kmers {

// Collective. Returns this rank's share of the contigs: the longest paths through the k-mers that
// do not branch. Every k-mer lies in one, once. One that is a circle ends with its first k - 1
// bases.
absl::StatusOr<std::vector<std::string>> FindContigs(const Counts& counts, Shape shape);

}  // namespace kmers

#endif  // EXAMPLES_KMER_PARTS_CONTIGS_H_
