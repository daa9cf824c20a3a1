/* Preloaded: the call that FAILING_CALL names fails on a file whose path has FAILING_FILE in it.
 * "thread" is a write by any thread but the first. A write fails after it has taken one byte. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int fails_on(const char *call, const char *path) {
  const char *failing = getenv("FAILING_CALL");
  return failing && strcmp(failing, call) == 0 && strstr(path, getenv("FAILING_FILE"));
}

static int fails(const char *call, int descriptor) {
  char link[64], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY &&
         readlink(link, path, sizeof path - 1) > 0 && fails_on(call, path);
}

static int no_space(void) {
  errno = ENOSPC;
  return -1;
}

ssize_t write(int descriptor, const void *bytes, size_t count) {
  if (!fails("write", descriptor) && !(gettid() != getpid() && fails("thread", descriptor)))
    return syscall(SYS_write, descriptor, bytes, count);
  return lseek(descriptor, 0, SEEK_CUR) > 0 ? no_space() : syscall(SYS_write, descriptor, bytes, 1);
}

int fsync(int descriptor) {
  return fails("fsync", descriptor) ? no_space() : (int)syscall(SYS_fsync, descriptor);
}

int close(int descriptor) {
  const int is_failing = fails("close", descriptor);
  const int result = (int)syscall(SYS_close, descriptor);
  return is_failing ? no_space() : result;
}

int rename(const char *from, const char *to) {
  return fails_on("rename", to) ? no_space()
                                : (int)syscall(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to);
}
