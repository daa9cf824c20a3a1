/* What a stand-alone reproducer has in place of the runtime. It carries the sections that it uses,
 * in this order, and drops "rbt_" from their names. A section that only defines its name as one
 * word, or as nothing, is put in that name's place. Valid from C89 to C++20. */

/* == rbt_copy == */
#include <string.h>
#define rbt_copy memcpy

/* == rbt_move == */
#include <utility>
#define rbt_move std::move

/* == rbt_in_test == */
#define rbt_in_test 1

/* == rbt_user_main == */
#define rbt_user_main program_main

/* == RBT_GENERATED == */
#define RBT_GENERATED

/* == rbt_zero == */
#include <string.h>
#define rbt_zero(to, size) memset((void *)(to), 0, size)

/* == rbt_greater == */
#define rbt_greater(a, b) ((a) > (b) ? (a) : (b))

/* == RBT_TIMES_2 == */
#define RBT_TIMES_2(text) text text

/* == RBT_TIMES_32 == */
#define RBT_TIMES_32(text) RBT_TIMES_2(RBT_TIMES_2(RBT_TIMES_2(RBT_TIMES_2(RBT_TIMES_2(text)))))

/* == RBT_TIMES_1024 == */
#define RBT_TIMES_1024(text) RBT_TIMES_32(RBT_TIMES_32(text))

/* == rbt_abandon == */
#include <stdlib.h>
/* The program has left the way to the fault. */
__attribute__((noreturn)) static void rbt_abandon(void) { _Exit(0); }

/* == rbt_end_test == */
#define rbt_end_test rbt_abandon

/* == rbt_heap == */
#include <stdlib.h>
static void *rbt_heap(size_t size) { return calloc(size ? size : 1, 1); }

/* == rbt_allocate == */
#include <stdlib.h>
/* AddressSanitizer lets one byte of an empty block be read, so that is the end of a block. */
static void *rbt_allocate(size_t size) { return size ? calloc(size, 1) : (char *)malloc(16) + 16; }

/* == rbt_heap_string == */
#include <stdlib.h>
#include <string.h>
static char *rbt_heap_string(const char *s) { return strcpy((char *)malloc(strlen(s) + 1), s); }

/* == rbt_no_arguments == */
#include <stdlib.h>
#include <string.h>
/* Starts a va_list of x86-64 whose arguments are all zero or null. */
static void rbt_no_arguments(void *list) {
  static long zeroes[128];
  struct {
    unsigned integer_offset, real_offset;
    void *stack, *registers;
  } started = {48, 176, zeroes, NULL};
  memcpy(list, &started, sizeof started);
}

/* == rbt_file_with == */
#include <stdio.h>
#include <stdlib.h>
/* The path of a new file that holds the bytes. */
static const char *rbt_file_with(const void *content, size_t size) {
  static char paths[64][16];
  static unsigned count;
  char *path = paths[count++ % 64];
  FILE *file;
  sprintf(path, "input-%u", count);
  file = fopen(path, "wb");
  fwrite(content, 1, size, file);
  fclose(file);
  return path;
}

/* == rbt_stream_with == */
#include <stdio.h>
static FILE *rbt_stream_with(const void *content, size_t size) {
  FILE *file = tmpfile();
  fwrite(content, 1, size, file);
  rewind(file);
  return file;
}

/* == rbt_memory_stream_with == */
#define rbt_memory_stream_with rbt_stream_with

/* == rbt_descriptor_with == */
#include <fcntl.h>
#define rbt_descriptor_with(content, size) open(rbt_file_with(content, size), O_RDWR)

/* == rbt_set_stdin == */
#include <stdio.h>
#define rbt_set_stdin(content, size) freopen(rbt_file_with(content, size), "r", stdin)

/* == rbt_defer == */
#include <stdlib.h>
/* Has release(object) called once main has returned, the latest first. */
static void (*rbt_releases[1024])(void *);
static void *rbt_owned[1024];
static int rbt_owned_count;
static void rbt_release_last(void) {
  rbt_owned_count--;
  rbt_releases[rbt_owned_count](rbt_owned[rbt_owned_count]);
}
static void rbt_defer(void (*release)(void *), void *object) {
  rbt_releases[rbt_owned_count] = release;
  rbt_owned[rbt_owned_count++] = object;
  atexit(rbt_release_last);
}

/* == RBT_AT_END == */
#define RBT_AT_END(release, object) rbt_defer((void (*)(void *))(release), (void *)(object))

/* == rbt_delete_later == */
template <class T> T *rbt_delete_later(T *object) {
  rbt_defer([](void *held) { delete static_cast<T *>(held); }, object);
  return object;
}

/* == rbt_delete_array_later == */
template <class T> void rbt_delete_array_later(T *objects) {
  rbt_defer([](void *held) { delete[] static_cast<T *>(held); }, objects);
}

/* == rbt_istringstream_with == */
#include <sstream>
#define rbt_istringstream_with(content, size) new std::istringstream(std::string(content, size))

/* == rbt_ostringstream_with == */
#include <sstream>
#define rbt_ostringstream_with(content, size) new std::ostringstream(std::string(content, size))

/* == rbt_stringstream_with == */
#include <sstream>
#define rbt_stringstream_with(content, size) new std::stringstream(std::string(content, size))

/* == rbt_istream_with == */
#define rbt_istream_with rbt_istringstream_with

/* == rbt_ostream_with == */
#define rbt_ostream_with rbt_ostringstream_with

/* == rbt_iostream_with == */
#define rbt_iostream_with rbt_stringstream_with

/* == rbt_script == */
/* How far a stand-in is through the results that it is to give. */
struct rbt_script {
  unsigned length, made;
};

/* == rbt_start_script == */
static void rbt_start_script(struct rbt_script *state, unsigned length) {
  state->length = length;
  state->made = 0;
}

/* == rbt_next_call == */
enum { RBT_ONCE_EACH, RBT_REPEAT_LAST };
static unsigned rbt_next_call(struct rbt_script *state, int end) {
  if (!state->length)
    return 0;
  if (++state->made <= state->length)
    return state->made - 1;
  if (end == RBT_ONCE_EACH)
    rbt_abandon();
  return state->length - 1;
}

/* == rbt_bytes == */
#include <stddef.h>
struct rbt_bytes {
  const void *data;
  size_t size;
};

/* == rbt_bytes_of == */
static struct rbt_bytes rbt_bytes_of(const void *data, size_t size) {
  struct rbt_bytes both;
  both.data = data;
  both.size = size;
  return both;
}

/* == rbt_give_bytes == */
#include <string.h>
static size_t rbt_give_bytes(struct rbt_script *state, struct rbt_bytes from, void *to, long room) {
  if (!to || room <= 0 || !from.size || state->made > state->length)
    return 0;
  if (from.size > (size_t)room)
    from.size = room;
  memcpy(to, from.data, from.size);
  return from.size;
}

/* == rbt_allocation_fails == */
#include <errno.h>
#include <stddef.h>
/* The linker's --wrap sends the library's allocations here. The first is number 1. */
static unsigned rbt_countdown;
static void rbt_fail_allocation(unsigned number) { rbt_countdown = number; }
static void rbt_allow_allocations(void) { rbt_countdown = 0; }
static int rbt_allocation_fails(void) {
  if (!rbt_countdown || --rbt_countdown)
    return 0;
  errno = ENOMEM;
  return 1;
}

/* == __wrap_malloc == */
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size) { return rbt_allocation_fails() ? NULL : __real_malloc(size); }

/* == __wrap_calloc == */
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) {
  return rbt_allocation_fails() ? NULL : __real_calloc(count, size);
}

/* == __wrap_realloc == */
void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size) {
  return (!block || size) && rbt_allocation_fails() ? NULL : __real_realloc(block, size);
}

/* == __wrap_reallocarray == */
void *__real_reallocarray(void *block, size_t count, size_t size);
void *__wrap_reallocarray(void *block, size_t count, size_t size) {
  if ((!block || (count && size)) && rbt_allocation_fails())
    return NULL;
  return __real_reallocarray(block, count, size);
}

/* == __wrap_aligned_alloc == */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return rbt_allocation_fails() ? NULL : __real_aligned_alloc(alignment, size);
}

/* == __wrap_posix_memalign == */
int __real_posix_memalign(void **block, size_t alignment, size_t size);
int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
  return rbt_allocation_fails() ? ENOMEM : __real_posix_memalign(block, alignment, size);
}

/* == __wrap_strdup == */
char *__real_strdup(const char *text);
char *__wrap_strdup(const char *s) { return rbt_allocation_fails() ? NULL : __real_strdup(s); }

/* == __wrap_strndup == */
char *__real_strndup(const char *text, size_t limit);
char *__wrap_strndup(const char *text, size_t limit) {
  return rbt_allocation_fails() ? NULL : __real_strndup(text, limit);
}

/* == __wrap_wcsdup == */
wchar_t *__real_wcsdup(const wchar_t *text);
wchar_t *__wrap_wcsdup(const wchar_t *text) {
  return rbt_allocation_fails() ? NULL : __real_wcsdup(text);
}

/* == __wrap__ZnwmRKSt9nothrow_t == */
/* operator new(size_t, std::nothrow_t) */
void *__real__ZnwmRKSt9nothrow_t(size_t size, const void *tag);
void *__wrap__ZnwmRKSt9nothrow_t(size_t size, const void *tag) {
  return rbt_allocation_fails() ? NULL : __real__ZnwmRKSt9nothrow_t(size, tag);
}

/* == __wrap__ZnamRKSt9nothrow_t == */
/* operator new[](size_t, std::nothrow_t) */
void *__real__ZnamRKSt9nothrow_t(size_t size, const void *tag);
void *__wrap__ZnamRKSt9nothrow_t(size_t size, const void *tag) {
  return rbt_allocation_fails() ? NULL : __real__ZnamRKSt9nothrow_t(size, tag);
}

/* == rbt_look_for_leaks == */
#include <sanitizer/lsan_interface.h>
/* The frames of calls that have returned may still hold the lost pointer. */
__attribute__((no_sanitize_address)) static void rbt_wipe_stack(void) {
  volatile char below[65536];
  unsigned at;
  for (at = 0; at < sizeof below; at++)
    below[at] = 0;
}
#define rbt_look_for_leaks() (rbt_wipe_stack(), __lsan_do_leak_check())

/* == rbt_forbid_exit == */
#include <stdio.h>
#include <stdlib.h>
static int rbt_may_exit;
static void rbt_check_exit(void) {
  if (!rbt_may_exit) {
    fputs("exit was called\n", stderr);
    abort();
  }
}
#define rbt_forbid_exit() atexit(rbt_check_exit)

/* == rbt_alarm == */
#include <unistd.h>
#define rbt_alarm alarm
