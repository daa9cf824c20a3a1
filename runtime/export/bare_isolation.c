/* Runs a test where there is no operating system. Static storage is put back before each one. A
 * test that needs files, processes or a clock is skipped. */
#include "rbt_outcome.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char rbt_first_data[], rbt_last_data[], rbt_first_zeroed[], rbt_last_zeroed[];

int rbt_in_test, rbt_has_real_clock;
static jmp_buf end_of_test;

static struct block {
  _Alignas(8) struct block *next;
} *blocks;

void *rbt_allocate(size_t size) {
  struct block *block = rbt_spared_calloc(sizeof *block + size);
  if (!block)
    rbt_skip("the board has too little memory for it");
  block->next = blocks;
  blocks = block;
  return block + 1;
}

void rbt_end_test(void) { longjmp(end_of_test, 1); }

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
  rbt_fail(RBT_CRASH, condition, file, line, function);
  rbt_end_test();
}

/* Saves the bytes the first time. */
static void restore(char **saved, char *first, char *last) {
  const size_t size = (size_t)((__UINTPTR_TYPE__)last - (__UINTPTR_TYPE__)first);
  if (*saved) {
    memcpy(first, *saved, size);
  } else if ((*saved = rbt_spared_calloc(size))) {
    memcpy(*saved, first, size);
  } else {
    puts("there is no room for a copy of the static storage, or the linker has reordered it");
    exit(2);
  }
}

enum rbt_verdict rbt_run_isolated(const struct rbt_test *test) {
  static struct rbt_test_outcome outcome;
  static char *data, *zeroed;
  restore(&data, rbt_first_data, rbt_last_data);
  restore(&zeroed, rbt_first_zeroed, rbt_last_zeroed);
  rbt_so_far = memset(&outcome, 0, sizeof outcome);
  rbt_mode = RBT_DESCRIBE;
  rbt_row = test->row;
  if (!setjmp(end_of_test))
    rbt_run_body(test->body);
  rbt_in_test = 0;
  rbt_allow_allocations();
  while (blocks) {
    struct block *block = blocks;
    blocks = block->next;
    free(block);
  }
  return rbt_verdict_so_far();
}

#define NEEDS(what, declaration)                                                                   \
  __attribute__((weak)) declaration {                                                              \
    rbt_skip("it needs " what);                                                                    \
    rbt_end_test();                                                                                \
  }
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
NEEDS("a process", void rbt_expect_exit(int status))
NEEDS("a process", void rbt_expect_jump(int value))
NEEDS("LeakSanitizer", void rbt_watch_for_leaks(void))
NEEDS("LeakSanitizer", void rbt_expect_no_leak(void))
NEEDS("files", void *rbt_stream_with(const void *bytes, size_t size))
NEEDS("files", void *rbt_memory_stream_with(const void *bytes, size_t size))
NEEDS("files", const char *rbt_file_with(const void *bytes, size_t size))
NEEDS("files", int rbt_descriptor_with(const void *bytes, size_t size))
NEEDS("files", void rbt_set_stdin(const void *bytes, size_t size))
NEEDS("a clock", void rbt_set_clock(long seconds))
NEEDS("a clock", void rbt_add_clock_step(long milliseconds))
NEEDS("an environment", void rbt_clear_environment(void))
NEEDS("an environment", void rbt_add_variable(const void *bytes, size_t size))
NEEDS("a clock", long __wrap_time(void))
NEEDS("a clock", long __wrap_clock(void))
NEEDS("a clock", int __wrap_gettimeofday(void))
NEEDS("a clock", int __wrap_clock_gettime(void))
NEEDS("an environment", char *__wrap_getenv(void))

__attribute__((weak)) int __wrap_sleep(void) { return 0; }
__attribute__((weak)) int __wrap_usleep(void) { return 0; }
__attribute__((weak)) int __wrap_nanosleep(void) { return 0; }

/* What contracts ask of the system. Any memory but the null page is taken to be valid. */
int rbt_has_shadow(void) { return 0; }
unsigned long rbt_unpoisoned_bytes(unsigned long address, unsigned long bytes) { return bytes; }
int rbt_is_accessible(unsigned long address, unsigned long bytes, int writes) { return 1; }
int rbt_locate_object(unsigned long address, unsigned long *start, unsigned long *bytes) {
  return 0;
}
void *rbt_map_pages(unsigned long bytes, long file) { return rbt_allocate(bytes); }
void rbt_view_static_locals(const char *function, const char *file, unsigned long largest) {}
/* NOLINTEND(misc-unused-parameters) */
