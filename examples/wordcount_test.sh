#!/usr/bin/env bash
# Compares wordcount with sort and uniq, at several rank counts and on files as people save them.
set -euo pipefail
export LC_ALL=C OMPI_MCA_odls_base_sigkill_timeout=0
file=$TEST_TMPDIR/words.txt

count() { tools/mpi-test "$1" 60 examples/wordcount "${@:2}" </dev/null; }

# check RANKS TOP [CLEAN_FILE]
check() {
  diff -a <(count "$1" "$file" --top="$2" || echo "failed") <(
    tr -s ' \t\n\v\f\r' '\n' <"${3:-$file}" | grep -av '^$' | sort | uniq -c | sort -s -k1,1nr |
      sed -n "1,$2s/^ *//p"
  )
}

refuse() {
  if count 2 "$2" >"$TEST_TMPDIR/output" 2>&1 || ! grep -F "$1" "$TEST_TMPDIR/output"; then
    echo "FAILED to refuse $2 with: $1" && exit 1
  fi
}

# More than a chunk for each of two ranks, with a word that spans the shares of several.
awk 'BEGIN { srand(1); for (i = 0; i < 1200000; ++i) printf "w%d%s", 1 / (rand() ^ 2 + 1e-5),
  i % 7 ? " " : "\r\n\t" }' >"$file"
head -c 5000000 /dev/zero | tr '\0' x >>"$file"
check 2 100000
[[ ${GARRAY_TEST_HOSTS:-} != 1 ]] || exit 0
GARRAY_RANKS_PER_NODE=2 check 5 100000

printf 'b a\xc3\xa9 B\va b\f"b" a\0z a' >"$file.clean"
{ printf '\xef\xbb\xbf' && cat "$file.clean"; } >"$file"
for ranks in 1 3 7; do check "$ranks" 5 "$file.clean"; done
gzip <"$file.clean" >"$file"
check 3 5 "$file.clean"
iconv -f UTF-8 -t UTF-16 <"$file.clean" >"$file"
check 2 5 "$file.clean"
: >"$file"
check 3 5

refuse "No such file" "$file.missing"
refuse "Is a directory" "$TEST_TMPDIR"
head -c 40000000 /dev/zero >"$file"
refuse "a word is over" "$file"
