#!/usr/bin/env bash
# Loaded after MPI_Init, garray is right and silent, or fails and names the remedy. Left to choose, it
# runs on stock settings at any thread level.
# shellcheck disable=SC2317 # `expect` calls the functions.
set -uo pipefail
# shellcheck source=tests/expect.sh
source tests/expect.sh

program=(tests/late_load "$PWD/tests/late_module.so")
one_node() { tools/mpirun --timeout 60 -n 2 "$@"; }
two_nodes() {
  if [[ ${GARRAY_TEST_HOSTS:-} == 1 ]]; then
    tools/mpirun --timeout 60 --hosts 2 -n 2 -x GARRAY_TRANSPORT "$@"
  else
    GARRAY_RANKS_PER_NODE=1 one_node "$@"
  fi
}

expect 0 0 "garray" one_node "${program[@]}" multiple
GARRAY_TRANSPORT=auto expect 0 0 "garray" two_nodes "${program[@]}" multiple
GARRAY_TRANSPORT=auto expect 0 0 "error" two_nodes "${program[@]}"
export GARRAY_TRANSPORT=rma
case $("${MPIRUN:-mpirun}" --version) in
  *") 4."*) # Open MPI 4. The first choice is what Debian's settings leave.
    expect 1 + "--mca osc sm,pt2pt" two_nodes --mca osc sm,rdma "${program[@]}"
    expect 1 + "MPI_THREAD_SERIALIZED at most" two_nodes --mca osc sm,pt2pt "${program[@]}" multiple
    expect 0 0 "garray" two_nodes --mca osc sm,pt2pt "${program[@]}"
    ;;
  *"(Open MPI)"*)
    one=(--mca osc "sm,rdma" --mca osc_rdma_acc_use_amo 0)
    expect 1 + "loaded after MPI_Init" two_nodes --mca osc sm,rdma "${program[@]}"
    expect 1 + "--mca osc_rdma_network_max_amo 0" two_nodes "${one[@]}" "${program[@]}"
    expect 0 0 "garray" two_nodes "${one[@]}" --mca osc_rdma_network_max_amo 0 "${program[@]}" multiple
    ;;
  *) expect 0 0 "garray" two_nodes "${program[@]}" ;;
esac
exit "$failures"
