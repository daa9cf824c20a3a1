/* Files as inputs. They live in memory, so no test touches a disk. */
#include "rbt_support.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_FILE_BYTES = 1 << 26 };

struct file {
  int descriptor;
  ino_t identity;
  FILE *stream;
  char path[32];
};

/* The code under test may have closed it, and the number may be another file's by now. */
static void close_file(void *held) {
  const struct file *file = held;
  struct stat status;
  if (fstat(file->descriptor, &status) != 0 || status.st_ino != file->identity)
    return;
  if (file->stream)
    fclose(file->stream);
  else
    syscall(SYS_close, file->descriptor);
}

static struct file *make_file(const void *bytes, size_t size) {
  struct file *file = rbt_allocate(sizeof *file);
  struct stat status;
  file->descriptor = memfd_create("rbt-input", MFD_CLOEXEC);
  if (fstat(file->descriptor, &status) != 0 ||
      pwrite(file->descriptor, bytes, size, 0) != (ssize_t)size)
    rbt_abandon();
  file->identity = status.st_ino;
  rbt_defer(close_file, file);
  return file;
}

void *rbt_stream_with(const void *bytes, size_t size) {
  struct file *file = make_file(bytes, size);
  file->stream = fdopen(file->descriptor, "r+");
  if (!file->stream)
    rbt_abandon();
  return file->stream;
}

struct memory_file {
  FILE *stream;
  char *bytes;
  size_t size, at;
};

static ssize_t read_memory(void *cookie, char *to, size_t wanted) {
  struct memory_file *file = cookie;
  if (file->at >= file->size)
    return 0;
  const size_t count = rbt_lesser(wanted, file->size - file->at);
  memcpy(to, file->bytes + file->at, count);
  file->at += count;
  return (ssize_t)count;
}

static ssize_t write_memory(void *cookie, const char *from, size_t count) {
  struct memory_file *file = cookie;
  const size_t end = file->at + count;
  if (end > file->size) {
    char *grown = end <= MOST_FILE_BYTES ? rbt_spared_realloc(file->bytes, end) : NULL;
    if (!grown)
      return 0;
    memset(grown + file->size, 0, end - file->size);
    file->bytes = grown;
    file->size = end;
  }
  memcpy(file->bytes + file->at, from, count);
  file->at = end;
  return (ssize_t)count;
}

static int seek_memory(void *cookie, off64_t *offset, int whence) {
  struct memory_file *file = cookie;
  const size_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file->at : file->size;
  if (__builtin_add_overflow(*offset, from, offset) || *offset < 0)
    return -1;
  file->at = (size_t)*offset;
  return 0;
}

static int forget_stream(void *cookie) {
  ((struct memory_file *)cookie)->stream = NULL;
  return 0;
}

static void close_memory(void *held) {
  const struct memory_file *file = held;
  if (file->stream)
    fclose(file->stream);
  free(file->bytes);
}

void *rbt_memory_stream_with(const void *bytes, size_t size) {
  struct memory_file *file = rbt_allocate(sizeof *file);
  file->bytes = memcpy(rbt_heap(size), bytes, size);
  file->size = size;
  rbt_defer(close_memory, file);
  file->stream = fopencookie(
      file, "r+", (cookie_io_functions_t){read_memory, write_memory, seek_memory, forget_stream});
  if (!file->stream)
    rbt_abandon();
  return file->stream;
}

const char *rbt_file_with(const void *bytes, size_t size) {
  struct file *file = make_file(bytes, size);
  snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
  return file->path;
}

int rbt_descriptor_with(const void *bytes, size_t size) {
  return make_file(bytes, size)->descriptor;
}

void rbt_set_stdin(const void *bytes, size_t size) {
  if (dup2(rbt_descriptor_with(bytes, size), STDIN_FILENO) < 0)
    rbt_abandon();
  __fpurge(stdin);
  clearerr(stdin);
}
