/* What a stand-alone reproducer has in place of the runtime. It carries the sections that it uses,
 * in this order, and drops "rbt_" from their names. A section that only defines its name as one
 * word, or as nothing, is put in that name's place. A wrapper is carried with the name after its
 * own, if the program calls what it wraps. Valid from C89 to C++20. */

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
#include <stdlib.h>
template <class T> T *rbt_delete_later(T *object) {
  on_exit([](int, void *held) { delete static_cast<T *>(held); }, object);
  return object;
}

/* == rbt_delete_array_later == */
#include <stdlib.h>
template <class T> void rbt_delete_array_later(T *objects) {
  on_exit([](int, void *held) { delete[] static_cast<T *>(held); }, objects);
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

/* == rbt_countdown == */
static unsigned rbt_countdown;

/* == rbt_allow_allocations == */
static void rbt_allow_allocations(void) { rbt_countdown = 0; }

/* == rbt_fail_allocation == */
#include <errno.h>
#include <stddef.h>
/* The linker's --wrap sends the library's allocations here. The first is number 1. */
static void rbt_fail_allocation(unsigned number) { rbt_countdown = number; }
static int rbt_allocation_fails(void) {
  if (!rbt_countdown || --rbt_countdown)
    return 0;
  errno = ENOMEM;
  return 1;
}

/* == __wrap_malloc with rbt_fail_allocation == */
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size) { return rbt_allocation_fails() ? NULL : __real_malloc(size); }

/* == __wrap_calloc with rbt_fail_allocation == */
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) {
  return rbt_allocation_fails() ? NULL : __real_calloc(count, size);
}

/* == __wrap_realloc with rbt_fail_allocation == */
void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size) {
  return (!block || size) && rbt_allocation_fails() ? NULL : __real_realloc(block, size);
}

/* == __wrap_reallocarray with rbt_fail_allocation == */
void *__real_reallocarray(void *block, size_t count, size_t size);
void *__wrap_reallocarray(void *block, size_t count, size_t size) {
  if ((!block || (count && size)) && rbt_allocation_fails())
    return NULL;
  return __real_reallocarray(block, count, size);
}

/* == __wrap_aligned_alloc with rbt_fail_allocation == */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return rbt_allocation_fails() ? NULL : __real_aligned_alloc(alignment, size);
}

/* == __wrap_posix_memalign with rbt_fail_allocation == */
int __real_posix_memalign(void **block, size_t alignment, size_t size);
int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
  return rbt_allocation_fails() ? ENOMEM : __real_posix_memalign(block, alignment, size);
}

/* == __wrap_strdup with rbt_fail_allocation == */
char *__real_strdup(const char *text);
char *__wrap_strdup(const char *s) { return rbt_allocation_fails() ? NULL : __real_strdup(s); }

/* == __wrap_strndup with rbt_fail_allocation == */
char *__real_strndup(const char *text, size_t limit);
char *__wrap_strndup(const char *text, size_t limit) {
  return rbt_allocation_fails() ? NULL : __real_strndup(text, limit);
}

/* == __wrap_wcsdup with rbt_fail_allocation == */
wchar_t *__real_wcsdup(const wchar_t *text);
wchar_t *__wrap_wcsdup(const wchar_t *text) {
  return rbt_allocation_fails() ? NULL : __real_wcsdup(text);
}

/* == __wrap__ZnwmRKSt9nothrow_t with rbt_fail_allocation == */
/* operator new(size_t, std::nothrow_t) */
void *__real__ZnwmRKSt9nothrow_t(size_t size, const void *tag);
void *__wrap__ZnwmRKSt9nothrow_t(size_t size, const void *tag) {
  return rbt_allocation_fails() ? NULL : __real__ZnwmRKSt9nothrow_t(size, tag);
}

/* == __wrap__ZnamRKSt9nothrow_t with rbt_fail_allocation == */
/* operator new[](size_t, std::nothrow_t) */
void *__real__ZnamRKSt9nothrow_t(size_t size, const void *tag);
void *__wrap__ZnamRKSt9nothrow_t(size_t size, const void *tag) {
  return rbt_allocation_fails() ? NULL : __real__ZnamRKSt9nothrow_t(size, tag);
}

/* == rbt_set_clock == */
/* A clock in nanoseconds. It takes the given steps, and then runs ever faster. */
static long rbt_epoch, rbt_passed, rbt_steps[8], rbt_step_count, rbt_readings;
#define rbt_set_clock(seconds) (rbt_epoch = 1000000000L * (seconds))
#define rbt_add_clock_step(milliseconds) (rbt_steps[rbt_step_count++] = 1000000L * (milliseconds))
static long rbt_read_clock(void) {
  const long doublings = (rbt_readings - rbt_step_count) / 4;
  if (rbt_readings < rbt_step_count)
    rbt_passed += rbt_steps[rbt_readings];
  else if (rbt_readings > 0)
    rbt_passed += 1000000L << (doublings < 26 ? doublings : 26);
  rbt_readings++;
  return rbt_epoch + rbt_passed;
}

/* == rbt_split_time == */
static int rbt_split_time(long nanoseconds, long unit, long *parts) {
  if (parts) {
    parts[0] = nanoseconds / 1000000000;
    parts[1] = nanoseconds % 1000000000 / unit;
  }
  return 0;
}

/* == __wrap_time with rbt_set_clock == */
long __wrap_time(long *copy) {
  const long seconds = rbt_read_clock() / 1000000000;
  return copy ? *copy = seconds : seconds;
}

/* == __wrap_gettimeofday with rbt_set_clock == */
int __wrap_gettimeofday(long *parts) { return rbt_split_time(rbt_read_clock(), 1000, parts); }

/* == __wrap_clock_gettime with rbt_set_clock == */
int __wrap_clock_gettime(int id, long *parts) {
  const int is_cpu_time = id == 2 || id == 3;
  return rbt_split_time(rbt_read_clock() - (is_cpu_time ? rbt_epoch : 0), 1, parts);
}

/* == __wrap_timespec_get with rbt_set_clock == */
int __wrap_timespec_get(long *parts) { return !rbt_split_time(rbt_read_clock(), 1, parts); }

/* == __wrap_clock with rbt_set_clock == */
long __wrap_clock(void) { return (rbt_read_clock() - rbt_epoch) / 1000; }

/* == __wrap__ZNSt6chrono3_V212system_clock3nowEv with rbt_set_clock == */
long __wrap__ZNSt6chrono3_V212system_clock3nowEv(void) { return rbt_read_clock(); }

/* == __wrap__ZNSt6chrono3_V212steady_clock3nowEv with rbt_set_clock == */
long __wrap__ZNSt6chrono3_V212steady_clock3nowEv(void) { return rbt_read_clock(); }

/* == __wrap_sleep with rbt_set_clock == */
unsigned __wrap_sleep(unsigned seconds) { return rbt_passed += 1000000000L * seconds, 0; }

/* == __wrap_usleep with rbt_set_clock == */
int __wrap_usleep(unsigned microseconds) { return rbt_passed += 1000L * microseconds, 0; }

/* == __wrap_nanosleep with rbt_set_clock == */
int __wrap_nanosleep(long *parts) { return rbt_passed += 1000000000 * parts[0] + parts[1], 0; }

/* == rbt_clear_environment == */
#include <stdlib.h>
#include <string.h>
/* Each name that is asked for takes the next value. */
static char *rbt_variable_names[8], *rbt_variable_values[8];
static unsigned rbt_variable_count;
static void rbt_clear_environment(void) { rbt_variable_count = 0; }
static void rbt_add_variable(const char *text, size_t size) {
  char *value = text ? (char *)memcpy(calloc(size + 1, 1), text, size) : NULL;
  rbt_variable_values[rbt_variable_count++] = value;
}
static char *rbt_variable_named(const char *name) {
  unsigned at;
  for (at = 0; at < rbt_variable_count; at++) {
    if (!rbt_variable_names[at])
      rbt_variable_names[at] = strcpy((char *)calloc(strlen(name) + 1, 1), name);
    if (strcmp(rbt_variable_names[at], name) == 0)
      return rbt_variable_values[at];
  }
  return strcmp(name, "HOME") && strcmp(name, "TMPDIR") ? NULL : (char *)".";
}

/* == __wrap_getenv with rbt_clear_environment == */
char *__wrap_getenv(const char *name) { return rbt_variable_named(name); }

/* == __wrap_secure_getenv with rbt_clear_environment == */
char *__wrap_secure_getenv(const char *name) { return rbt_variable_named(name); }

/* == rbt_set_id == */
enum { RBT_USER, RBT_EFFECTIVE_USER, RBT_GROUP, RBT_EFFECTIVE_GROUP, RBT_PROCESS, RBT_PARENT };
static int rbt_ids[6];
#define rbt_set_id(id, value) (rbt_ids[id] = (value))

/* == __wrap_getuid with RBT_USER == */
int __wrap_getuid(void) { return rbt_ids[RBT_USER]; }

/* == __wrap_geteuid with RBT_EFFECTIVE_USER == */
int __wrap_geteuid(void) { return rbt_ids[RBT_EFFECTIVE_USER]; }

/* == __wrap_getgid with RBT_GROUP == */
int __wrap_getgid(void) { return rbt_ids[RBT_GROUP]; }

/* == __wrap_getegid with RBT_EFFECTIVE_GROUP == */
int __wrap_getegid(void) { return rbt_ids[RBT_EFFECTIVE_GROUP]; }

/* == __wrap_getpid with RBT_PROCESS == */
int __wrap_getpid(void) { return rbt_ids[RBT_PROCESS]; }

/* == __wrap_getppid with RBT_PARENT == */
int __wrap_getppid(void) { return rbt_ids[RBT_PARENT]; }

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
