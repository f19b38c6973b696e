// Preloaded into a job that saves, to interrupt it at an exact moment. INTERRUPT says how:
//
//   semaphore  Kills it while Open MPI holds the semaphore that it named after the file.
//   unlink     Kills it as it is about to remove a file whose name ends in $ENDING.
//   pause      Once all is written, creates the file $PAUSED and waits until that is removed.
//
// With NO_LOCKS set, flock fails as on a file system without locks.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char* setting(const char* name) {
  const char* value = getenv(name);
  return value == NULL ? "" : value;
}

static bool chosen(const char* how) { return strcmp(setting("INTERRUPT"), how) == 0; }

int sem_post(sem_t* semaphore) {
  Dl_info caller;
  if (chosen("semaphore") && dladdr(__builtin_return_address(0), &caller) != 0 &&
      strstr(caller.dli_fname, "sharedfp_sm") != NULL) {
    raise(SIGKILL);
  }
  int (*next)(sem_t*) = NULL;
  *(void**)&next = dlsym(RTLD_NEXT, "sem_post");
  return next(semaphore);
}

int unlink(const char* path) {
  const char* ending = setting("ENDING");
  if (chosen("unlink") && strstr(path, ".partial") != NULL && strlen(path) >= strlen(ending) &&
      strcmp(path + strlen(path) - strlen(ending), ending) == 0) {
    raise(SIGKILL);
  }
  return unlinkat(AT_FDCWD, path, 0);
}

int fsync(int file) {
  if (chosen("pause")) {
    unsetenv("INTERRUPT");
    close(creat(setting("PAUSED"), 0600));
    while (access(setting("PAUSED"), F_OK) == 0) usleep(10000);
  }
  return (int)syscall(SYS_fsync, file);
}

int flock(int file, int operation) {
  if (getenv("NO_LOCKS") == NULL) return (int)syscall(SYS_flock, file, operation);
  errno = ENOLCK;
  return -1;
}
