// Loads two modules apart, as Python does, and has the first call the second. It links neither MPI
// nor garray.
//
//   host MAKER USER
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void* Load(const char* path, const char* name) {
  void* module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void* function = module != NULL ? dlsym(module, name) : NULL;
  if (function == NULL) {
    fprintf(stderr, "host: %s\n", dlerror());
    exit(1);
  }
  return function;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  int (*make)(int, char**, void*) = Load(argv[1], "Make");
  return make(argc, argv, Load(argv[2], "Use"));
}
