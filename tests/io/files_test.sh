#!/usr/bin/env bash
# Checkpoints between whole programs, and under real faults: files_test.sh PART
# shellcheck disable=SC2317 # `expect` calls the functions.
set -uo pipefail
# shellcheck source=tests/expect.sh
source tests/expect.sh
file=$TEST_TMPDIR/run.h5

tool() { tools/mpi-test "$1" 90 tests/io/checkpoint_tool "${@:2}"; }
h5py() { /usr/bin/python3 tests/io/h5py_files.py "$@"; }
succeeds() { expect 0 0 "error" "$@"; }

case $1 in
  h5py)
    succeeds tool 3 save-sample "$file"
    succeeds h5py check_sample "$file"
    succeeds h5py recompress "$file"
    succeeds tool 2 check-sample "$file"
    succeeds h5py change_a_value "$file"
    expect 1 1 "its checksum is wrong" tool 2 check-sample "$file"
    succeeds h5py claim_a_later_version "$file"
    expect 1 1 "it has format version 2" tool 2 check-sample "$file"
    succeeds h5py write_foreign "$file"
    succeeds tool 3 check-foreign "$file"
    GARRAY_RANKS_PER_NODE=1 succeeds tool 2 check-foreign "$file"
    expect 1 1 'lacks its filter "lzf"' tool 2 load "$file" lzf
    expect 1 1 'array "huge": needs' tool 2 load "$file" huge
    expect 1 1 "0 dimensions" tool 2 load "$file" scalar
    ;;
  examples)
    stencil() { tools/mpi-test "$1" 90 examples/stencil "${@:2}"; }
    expect 0 1 verified stencil 1 --size=37 --steps=20 --save="$file.whole"
    expect 0 1 verified stencil 2 --size=37 --steps=10 --save="$file"
    expect 0 1 verified stencil 3 --steps=10 --load="$file" --save="$file"
    succeeds h5py same_grid "$file" "$file.whole"
    expect 1 1 "holds 37 x 37 cells, not 9 x 9" stencil 2 --size=9 --load="$file"
    kvstore() { tools/mpi-test "$1" 90 examples/kvstore --operations=500 "${@:2}"; }
    expect 0 1 verified kvstore 2 --records=777 --save="$file"
    expect 0 1 "777 records" kvstore 3 --load="$file"
    ;;
  kills)
    RANDOM=1
    for trial in 0 1 2 3 4 5; do
      expect fails + "signal 9" tool 2 save-until-killed "$file" $((trial % 2)) $((RANDOM * 2))
      succeeds tool 1 check-steps "$file"
    done
    succeeds tool 2 save "$file" 10
    succeeds test ! -e "$file.partial"
    ;;
  full_disk)
    # In a mount namespace of its own, so that the small file system ends with the test.
    [[ ${2:-} == inside ]] || exec unshare --mount "$0" "$1" inside
    disk=$TEST_TMPDIR/disk
    mkdir "$disk" && mount -t tmpfs -o size=4m tmpfs "$disk" || exit
    succeeds tool 2 save "$disk/run.h5" 300000
    expect 1 1 "beside any earlier file: No space left" tool 2 save "$disk/run.h5" 300000
    cat /dev/zero >"$disk/filler" 2>/dev/null
    expect 1 1 "No space left" tool 2 save "$disk/run.h5" 1
    succeeds test ! -e "$disk/run.h5.partial"
    succeeds tool 2 check-steps "$disk/run.h5"
    ;;
  *) exit 2 ;;
esac
exit "$failures"
