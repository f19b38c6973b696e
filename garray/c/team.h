// The C API of teams.
#ifndef GARRAY_C_TEAM_H_
#define GARRAY_C_TEAM_H_

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#include "garray/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming)

typedef struct garray_team garray_team;

// As garray::Transport.
typedef int garray_transport;
enum { GARRAY_TRANSPORT_AUTO, GARRAY_TRANSPORT_RMA, GARRAY_TRANSPORT_SERVED };

// As garray::TeamOptions. In every struct of options, zero is the default, and so is a NULL struct.
typedef struct garray_team_options {
  int ranks_per_node;
  bool threads;
  bool progress_thread;
  int64_t buffer_bytes;
  bool check;
  bool stats;
  garray_transport transport;
} garray_team_options;

// Starts MPI, calls `body` with the team of all ranks, destroys that, and ends MPI. Returns the
// exit code for main, and prints the message of any error that `body` returns.
int garray_run(int argc, char** argv, garray_code (*body)(garray_team* team, void* context),
               void* context, const garray_team_options* options);

// Collective. They make a handle that the caller destroys.
garray_code garray_team_from_communicator(MPI_Comm comm, const garray_team_options* options,
                                          garray_team** team);
// `comm` is Fortran's integer handle, such as the MPI_VAL of a type(MPI_Comm).
garray_code garray_team_from_fortran_communicator(MPI_Fint comm, const garray_team_options* options,
                                                  garray_team** team);
garray_code garray_team_split(const garray_team* team, int color, int key, garray_team** part);
// A rank that does not join gets NULL.
garray_code garray_team_split_if(const garray_team* team, bool joins, int color, int key,
                                 garray_team** part);

// Collective. Frees the team and all it holds. Their handles are still to be destroyed.
garray_code garray_team_close(const garray_team* team);
// Every destroy waits for nobody, and takes NULL.
void garray_team_destroy(garray_team* team);

// They return -1 for NULL.
int garray_team_rank(const garray_team* team);
int garray_team_size(const garray_team* team);

garray_code garray_team_flush_all(const garray_team* team);
garray_code garray_team_progress(const garray_team* team);

// Collective. The last two work in place.
garray_code garray_team_sync(const garray_team* team);
garray_code garray_team_agree(const garray_team* team, garray_code own);
garray_code garray_team_broadcast(const garray_team* team, void* bytes, int64_t count, int root);
garray_code garray_team_all_reduce(const garray_team* team, garray_type type, void* values,
                                   int64_t count, garray_op op);

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // GARRAY_C_TEAM_H_
