#!/usr/bin/env bash
# Compares the counts of kmers with jellyfish's, and its contigs with the genomes that were read.
set -euo pipefail
export LC_ALL=C OMPI_MCA_odls_base_sigkill_timeout=0
kmers=$PWD/examples/kmers dir=$TEST_TMPDIR

# run RANKS FILE [ARG...]
run() {
  tools/mpi-test "$1" 60 "$kmers" "$dir/$2" "${@:3}" --counts="$dir/counts" \
    --contigs="$dir/contigs" </dev/null
}

# check RANKS FILE K CLEAN_FILE
check() {
  run "$1" "$2" --k="$3" | grep -x verified
  jellyfish count -C -m "$3" -s 1M -o "$dir/counts.jf" "$dir/$4"
  diff <(sort "$dir/counts") <(jellyfish dump -c "$dir/counts.jf" | sort)
}

# refuse MESSAGE TEXT
refuse() {
  printf '%b' "$2" >"$dir/bad"
  if run 3 bad >"$dir/output" 2>&1 || ! grep -F "$dir/bad:$1" "$dir/output"; then
    cat "$dir/output" && echo "FAILED to refuse with: $1" && exit 1
  fi
}

# A line and a circle, read twice over on both strands. Qualities begin with '@' or '+', and some
# further reads have a wrong base, an N or small letters.
awk -v dir="$dir" '
  function random_bases(n,    text) {
    while (n-- > 0) text = text substr("ACGT", 1 + int(4 * rand()), 1)
    return text
  }
  function other_strand(text,    i, other) {
    for (i = length(text); i > 0; --i) other = other substr("TGCA", index("ACGT", substr(text, i, 1)), 1)
    return other
  }
  function emit(read,    qualities) {
    qualities = substr(++reads % 2 ? "@" read : "+" read, 1, length(read))
    printf "@r%d\n%s\n+\n%s\n", reads, read, qualities >dir "/reads.fq"
    printf ">r%d\n%s\n%s\n", reads, substr(read, 1, 60), substr(read, 61) >dir "/reads.fa"
  }
  function sequence(genome,    at, read) {
    for (at = 1; at + 99 <= length(genome); at += 25) {
      emit(read = substr(genome, at, 100))
      emit(other_strand(read))
      if (at % 1000 == 1) emit(tolower(substr(read, 1, 40)) "N" substr(read, 42, 30) random_bases(29))
    }
  }
  BEGIN {
    srand(1)
    sequence(line = random_bases(30000))
    circle = random_bases(2000)
    sequence(circle substr(circle, 1, 100))
    print line "\n" other_strand(line) >dir "/line"
  }'

check 3 reads.fq 21 reads.fq
[[ $(grep -v '>' "$dir/contigs" | awk '{ print length }' | sort -n | xargs) == "2020 30000" ]]
grep -qxFf "$dir/line" "$dir/contigs"
[[ ${GARRAY_TEST_HOSTS:-} != 1 ]] || exit 0

GARRAY_RANKS_PER_NODE=2 check 5 reads.fa 31 reads.fa
check 1 reads.fa 8 reads.fa # Many branches, and k-mers that are their own other strand.
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$dir/reads.fq" && echo; } | gzip >"$dir/saved.gz"
GARRAY_RANKS_PER_NODE=1 check 2 saved.gz 12 reads.fq

refuse "8: there are 4 bases but 3 qualities" '@a\nAC\n+\nII\n@b\nACGT\n+\nIII\n@c\nA\n+\n\n'
refuse "7: a FASTQ record has four lines" '@a\nAC\n+\nII\n@b\nACGT\n'
refuse "5: a sequence has something other than letters" '>a\nAC\n>b\nACGT\nAC1T\n'
refuse "1: a FASTA file begins with" 'ACGT\n'
