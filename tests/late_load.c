// Starts MPI and only then loads garray, as Python does with mpi4py.
//
//   late_load MODULE [multiple]
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED, &level);
  void* module = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  void* symbol = module != NULL ? dlsym(module, "UseAtomics") : NULL;
  if (symbol == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return EXIT_FAILURE;
  }
  int (*use_atomics)(void) = NULL;
  memcpy((void*)&use_atomics, (void*)&symbol, sizeof(symbol));
  int code = use_atomics();

  int level_now = 0;
  MPI_Query_thread(&level_now);
  if (level_now != level) {
    fprintf(stderr, "the thread level has changed from %d to %d\n", level, level_now);
    code = EXIT_FAILURE;
  }
  MPI_Finalize();
  return code;
}
