/* Keeps the files that a test writes inside its folder, whatever paths it makes of its inputs, and
 * removes them afterwards. These definitions come before the C library's, for shared libraries too.
 * This guards against accidents, and is no sandbox. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#include "rbt_support.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

int rbt_in_test;

static int starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static int is_inside(const char *path) {
  char here[PATH_MAX];
  if (strstr(path, ".."))
    return 0;
  return *path != '/' ||
         (getcwd(here, sizeof here) && starts_with(path, here) && path[strlen(here)] == '/');
}

static int is_stream(const char *path) {
  const char *const descriptors = "/proc/self/fd/";
  return !strcmp(path, "/dev/null") || !strcmp(path, "/dev/stdout") ||
         !strcmp(path, "/dev/stderr") ||
         (starts_with(path, descriptors) && !strchr(path + strlen(descriptors), '/'));
}

/* System calls, since the program's unlink and rmdir are stubs. */
static void remove_made(void *path) {
  if (syscall(SYS_unlinkat, AT_FDCWD, path, 0) != 0)
    syscall(SYS_unlinkat, AT_FDCWD, path, AT_REMOVEDIR);
}

static void remove_later(const char *path) {
  rbt_defer(remove_made, memcpy(rbt_allocate(strlen(path) + 1), path, strlen(path)));
}

static int is_watching(void) { return rbt_in_test && !&rbt_writes_anywhere; }

static int refuse(void) {
  errno = EACCES;
  return 0;
}

static int may_write(const char *path) {
  const int error = errno;
  if (!is_watching() || !path || is_stream(path))
    return 1;
  if (!is_inside(path))
    return refuse();
  if (faccessat(AT_FDCWD, path, F_OK, 0) != 0)
    remove_later(path);
  errno = error;
  return 1;
}

static int may_open(const char *path, const char *mode) {
  return !strpbrk(mode, "wa+") || may_write(path);
}

FILE *fopen(const char *path, const char *mode) {
  return may_open(path, mode) ? REAL(fopen)(path, mode) : NULL;
}

FILE *freopen(const char *path, const char *mode, FILE *stream) {
  return may_open(path, mode) ? REAL(freopen)(path, mode, stream) : NULL;
}

static int open_in(int folder, const char *path, int flags, va_list rest) {
  const int creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
  const int writes = creates || flags & (O_ACCMODE | O_TRUNC);
  if (writes && !(is_watching() && folder != AT_FDCWD ? refuse() : may_write(path)))
    return -1;
  return (int)syscall(SYS_openat, folder, path, flags, creates ? va_arg(rest, mode_t) : 0);
}

int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = open_in(AT_FDCWD, path, flags, rest);
  va_end(rest);
  return descriptor;
}

int openat(int folder, const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = open_in(folder, path, flags, rest);
  va_end(rest);
  return descriptor;
}

int creat(const char *path, mode_t mode) { return open(path, O_CREAT | O_WRONLY | O_TRUNC, mode); }

int mkdir(const char *path, mode_t mode) {
  return may_write(path) ? (int)syscall(SYS_mkdirat, AT_FDCWD, path, mode) : -1;
}

int mkstemp(char *pattern) {
  const int descriptor = REAL(mkstemp)(pattern);
  if (descriptor >= 0 && is_watching())
    remove_later(pattern);
  return descriptor;
}

/* On a 64-bit system these are the same functions. */
FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));
FILE *freopen64(const char *path, const char *mode, FILE *stream) __attribute__((alias("freopen")));
int open64(const char *path, int flags, ...) __attribute__((alias("open")));
int openat64(int folder, const char *path, int flags, ...) __attribute__((alias("openat")));
int creat64(const char *path, mode_t mode) __attribute__((alias("creat")));
int mkstemp64(char *pattern) __attribute__((alias("mkstemp")));
