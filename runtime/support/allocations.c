/* Makes the allocation fail that a test has chosen. The linker sends the program's calls here,
 * those through function pointers too. Everything is weak, as in surroundings.c. */
#include "rbt_support.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>

#define WRAP(result, name, parameters)                                                             \
  __attribute__((weak)) result __real_##name parameters;                                           \
  __attribute__((weak)) result __wrap_##name parameters

int rbt_allocation_has_failed, rbt_memory_was_refused;
unsigned rbt_excused;

/* Counts down to the one that fails. Other threads' allocations come in no fixed order. */
#ifdef __linux__
static __thread unsigned countdown;
#else
static unsigned countdown;
#endif

void rbt_fail_allocation(unsigned ordinal) { countdown = ordinal; }

unsigned rbt_allow_allocations(void) {
  const unsigned left = countdown;
  countdown = 0;
  return left;
}

void *rbt_spared_calloc(size_t size) {
  const unsigned kept = countdown;
  /* Through a volatile pointer, or the compiler would know that calloc reads no variable. */
  void *(*volatile const allocate)(size_t, size_t) = calloc;
  countdown = 0;
  void *memory = allocate(size, 1);
  countdown = kept;
  return memory;
}

void *rbt_spared_realloc(void *block, size_t size) {
  const unsigned kept = countdown;
  void *(*volatile const resize)(void *, size_t) = realloc;
  countdown = 0;
  void *memory = resize(block, size);
  countdown = kept;
  return memory;
}

static int fails(void) {
  if (!countdown || !rbt_in_test)
    return 0;
  if (--countdown)
    return 0;
  rbt_allocation_has_failed = 1;
  errno = ENOMEM;
  return 1;
}

/* To resize a block to nothing frees it, and cannot fail. */
static int fails_to_resize(void *block, int is_emptied) {
  if ((block && is_emptied) || !fails())
    return 0;
  if (rbt_excused & RBT_LOST_BLOCK)
    rbt_own(block);
  return 1;
}

static void *noted(void *block, int is_wanted) {
  rbt_memory_was_refused |= !block && is_wanted;
  return block;
}

WRAP(void *, malloc, (size_t size)) { return fails() ? NULL : noted(__real_malloc(size), 1); }

WRAP(void *, calloc, (size_t count, size_t size)) {
  return fails() ? NULL : noted(__real_calloc(count, size), 1);
}

WRAP(void *, realloc, (void *block, size_t size)) {
  return fails_to_resize(block, !size) ? NULL : noted(__real_realloc(block, size), size > 0);
}

WRAP(void *, reallocarray, (void *block, size_t count, size_t size)) {
  return fails_to_resize(block, !count || !size) ? NULL : __real_reallocarray(block, count, size);
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size)) {
  return fails() ? NULL : __real_aligned_alloc(alignment, size);
}

WRAP(int, posix_memalign, (void **block, size_t alignment, size_t size)) {
  return fails() ? ENOMEM : __real_posix_memalign(block, alignment, size);
}

WRAP(char *, strdup, (const char *text)) { return fails() ? NULL : __real_strdup(text); }

WRAP(char *, strndup, (const char *text, size_t limit)) {
  return fails() ? NULL : __real_strndup(text, limit);
}

WRAP(wchar_t *, wcsdup, (const wchar_t *text)) { return fails() ? NULL : __real_wcsdup(text); }

/* operator new and operator new[], with std::nothrow */
WRAP(void *, _ZnwmRKSt9nothrow_t, (size_t size, const void *tag)) {
  return fails() ? NULL : __real__ZnwmRKSt9nothrow_t(size, tag);
}

WRAP(void *, _ZnamRKSt9nothrow_t, (size_t size, const void *tag)) {
  return fails() ? NULL : __real__ZnamRKSt9nothrow_t(size, tag);
}
