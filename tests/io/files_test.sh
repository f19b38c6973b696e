#!/usr/bin/env bash
# Checkpoints between whole programs, and under real faults: files_test.sh PART
# shellcheck disable=SC2317 # `expect` calls the functions.
set -uo pipefail
# shellcheck source=tests/expect.sh
source tests/expect.sh
folder=$TEST_TMPDIR/checkpoints
file=$folder/run.h5
mkdir -p "$folder"

tool() { tools/mpi-test "$1" 90 tests/io/checkpoint_tool "${@:2}"; }
h5py() { /usr/bin/python3 tests/io/h5py_files.py "$@"; }
succeeds() { expect 0 0 "error" "$@"; }
# holds FOLDER NAME...: the folder has these files and no others.
holds() { succeeds diff <(ls -A "$1") <(printf '%s\n' "${@:2}" | grep .); }
# interrupted RANKS SETTING...: a save under interrupt.c.
interrupted() {
  tools/mpi-test "$1" 90 env "LD_PRELOAD=$PWD/tests/io/interrupt.so" "${@:2}" \
    tests/io/checkpoint_tool save "$file" 10
}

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
  inspect)
    inspect() { tools/mpi-test "$1" 90 examples/inspect "${@:2}"; }
    succeeds h5py write_unknown "$file"
    for ranks in 1 3; do
      succeeds diff <(inspect "$ranks" "$file") <(h5py describe_unknown "$file")
    done
    succeeds tool 2 save-sample "$file"
    expect 0 1 "map words: string to string [3]" inspect 2 "$file"
    succeeds h5py change_a_value "$file"
    expect 1 1 "its checksum is wrong" inspect 2 "$file"
    expect 1 1 "array wave: complex<float> [3], sum 3-3i" inspect 2 "$file"
    expect 1 1 "usage: inspect FILE" inspect 2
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
    holds "$folder" run.h5
    ;;
  kills_in_open)
    # With a /dev/shm of its own, where the kills leave semaphores.
    [[ ${2:-} == inside ]] || exec unshare --mount "$0" "$1" inside
    mount -t tmpfs tmpfs /dev/shm || exit
    semaphores() { find /dev/shm -name 'sem.*'; }
    # Taken for good, as a kill of release 0.1 could leave it.
    head -c 32 /dev/zero >/dev/shm/sem.OMPIO_run.h5.partial
    succeeds tool 2 save "$file" 10
    rm /dev/shm/sem.OMPIO_run.h5.partial
    expect fails + "signal 9" interrupted 2 INTERRUPT=semaphore
    expect 0 1 OMPIO_run.h5 semaphores
    succeeds tool 2 check-steps "$file"
    succeeds tool 2 save "$TEST_TMPDIR/run.h5" 10
    succeeds tool 2 save "$file" 10
    expect 0 0 OMPIO semaphores
    holds "$folder" run.h5
    # Open MPI makes files beside the open one: the second kind in a job on several hosts.
    for ending in .locktest.1 .lock; do
      OMPI_MCA_sharedfp=lockedfile expect fails + "signal 9" interrupted 2 INTERRUPT=unlink ENDING=$ending
      expect 0 1 "$ending" find "$folder" -name "*.partial*$ending"
      succeeds tool 2 save "$file" 10
      holds "$folder" run.h5
    done
    ;;
  two_jobs)
    paused=$TEST_TMPDIR/paused
    # beside_a_paused_save STATUS COMMAND...: STATUS is that of the save, once it has gone on.
    beside_a_paused_save() {
      interrupted 1 INTERRUPT=pause "PAUSED=$paused" </dev/null &>"$paused.log" &
      while [[ ! -e $paused ]] && kill -0 $!; do sleep 0.05; done
      "${@:2}"
      rm "$paused"
      wait $!
      succeeds test $? = "$1"
      succeeds tool 1 check-steps "$file"
      holds "$folder" run.h5
    }
    beside_a_paused_save 0 expect 1 1 "another job is saving to it" tool 2 save "$file" 20
    NO_LOCKS=1 beside_a_paused_save 1 succeeds interrupted 2
    expect 0 1 "was removed during the save" cat "$paused.log"
    ;;
  large_chunk)
    # The array takes 40 MiB, and so do garray's buffer and HDF5's.
    succeeds h5py write_large_chunk "$file"
    expect 1 1 '"zeros": its chunks: needs 80.0 MiB of address space' tool 1 load-within "$file" zeros 100
    succeeds tool 1 load-within "$file" zeros 200
    ;;
  moved_from)
    for handle in array item reader; do
      expect fails 1 "moved from" tool 1 use-after-move "$file" $handle
    done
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
    holds "$disk" filler run.h5
    succeeds tool 2 check-steps "$disk/run.h5"
    ;;
  *) exit 2 ;;
esac
exit "$failures"
