// Preloaded, this spoils MPI as real ones have been: SPOIL=or makes a short 64-bit OR an XOR, with
// no error, and SPOIL=crash crashes there. SPOIL=fetch loses what a long fetch returns, and
// SPOIL=window fails a window on one rank. SPOIL=request completes the request of a put before its
// buffer has been read, and SPOIL=get stops a get with gaps short.
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool spoils(const char* what) {
  const char* chosen = getenv("SPOIL");
  return chosen != NULL && strcmp(chosen, what) == 0;
}

int MPI_Win_create(void* base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm,
                   MPI_Win* window) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  const int error = PMPI_Win_create(base, size, unit, info, comm, window);
  return spoils("window") && rank == 1 ? MPI_ERR_NO_MEM : error;
}

// The put that SPOIL=request holds back until the next flush.
static struct {
  const void* values;
  int count;
  MPI_Datatype type;
  int rank;
  MPI_Aint displacement;
} late;

int MPI_Rput(const void* values, int count, MPI_Datatype type, int rank, MPI_Aint displacement,
             int target_count, MPI_Datatype target_type, MPI_Win window, MPI_Request* request) {
  if (!spoils("request") || type != MPI_INT64_T || target_type != type) {
    return PMPI_Rput(values, count, type, rank, displacement, target_count, target_type, window,
                     request);
  }
  late.values = values;
  late.count = count;
  late.type = type;
  late.rank = rank;
  late.displacement = displacement;
  *request = MPI_REQUEST_NULL;
  return MPI_SUCCESS;
}

int MPI_Win_flush(int rank, MPI_Win window) {
  if (late.values != NULL) {
    PMPI_Put(late.values, late.count, late.type, late.rank, late.displacement, late.count,
             late.type, window);
    late.values = NULL;
  }
  return PMPI_Win_flush(rank, window);
}

int MPI_Get(void* results, int count, MPI_Datatype type, int rank, MPI_Aint displacement,
            int target_count, MPI_Datatype target_type, MPI_Win window) {
  if (spoils("get") && type == MPI_INT64_T && target_type != type) {
    return PMPI_Get(results, 1, type, rank, displacement, 1, type, window);
  }
  return PMPI_Get(results, count, type, rank, displacement, target_count, target_type, window);
}

int MPI_Get_accumulate(const void* values, int count, MPI_Datatype type, void* results,
                       int result_count, MPI_Datatype result_type, int rank, MPI_Aint displacement,
                       int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win window) {
  if (spoils("fetch") && op == MPI_MIN && type == MPI_FLOAT && count > 1) {
    return PMPI_Accumulate(values, count, type, rank, displacement, target_count, target_type, op,
                           window);
  }
  return PMPI_Get_accumulate(values, count, type, results, result_count, result_type, rank,
                             displacement, target_count, target_type, op, window);
}

int MPI_Accumulate(const void* values, int count, MPI_Datatype type, int rank,
                   MPI_Aint displacement, int target_count, MPI_Datatype target_type, MPI_Op op,
                   MPI_Win window) {
  if (op == MPI_BOR && type == MPI_UINT64_T && count <= 4) {
    if (spoils("crash")) raise(SIGSEGV);
    if (spoils("or")) op = MPI_BXOR;
  }
  return PMPI_Accumulate(values, count, type, rank, displacement, target_count, target_type, op,
                         window);
}
