#ifndef EXAMPLES_KMER_PARTS_KMER_H_
#define EXAMPLES_KMER_PARTS_KMER_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "garray/garray.h"

namespace kmers {

// Up to 31 bases, two bits each, with the last in the lowest. A base is an index into kLetters.
using Kmer = uint64_t;
inline constexpr std::string_view kLetters = "ACGT";

// Counts k-mers by the lesser of their two strands, which is the *canonical* one.
using Counts = garray::HashMap<Kmer, uint64_t>;

// The arithmetic of k-mers of one length.
struct Shape {
  // Drops the first base, and adds `base` at the end.
  Kmer Shift(Kmer kmer, uint64_t base) const {
    return ((kmer << 2) | base) & ((Kmer{1} << (2 * k)) - 1);
  }

  // The reverse complement.
  Kmer OtherStrand(Kmer kmer) const {
    constexpr uint64_t kPairs = 0x3333333333333333;
    constexpr uint64_t kNibbles = 0x0F0F0F0F0F0F0F0F;
    kmer = ((kmer >> 2) & kPairs) | ((kmer & kPairs) << 2);
    kmer = ((kmer >> 4) & kNibbles) | ((kmer & kNibbles) << 4);
    return ~__builtin_bswap64(kmer) >> (64 - (2 * k));
  }
  Kmer Canonical(Kmer kmer) const { return std::min(kmer, OtherStrand(kmer)); }

  std::string Spell(Kmer kmer) const {
    std::string letters;
    for (int i = k - 1; i >= 0; --i) letters += kLetters[(kmer >> (2 * i)) % 4];
    return letters;
  }

  int k;
};

}  // namespace kmers

#endif  // EXAMPLES_KMER_PARTS_KMER_H_
