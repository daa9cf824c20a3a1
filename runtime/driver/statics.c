/* Saves and restores the static storage of the code under test. */
#include "driver.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

extern char rbt_data_begin[], rbt_data_end[], rbt_bss_begin[], rbt_bss_end[];
extern char end[];
const void *__sanitizer_get_allocated_begin(const void *address) __attribute__((weak));

typedef uintptr_t word __attribute__((may_alias));

static struct region {
  word *live, *saved;
  size_t words;
} regions[2];

/* Not memcpy, which under AddressSanitizer refuses the red zones between globals. */
__attribute__((no_builtin)) static void copy_words(word *restrict to, const word *restrict from,
                                                   size_t words) {
  for (size_t i = 0; i < words; i++)
    to[i] = from[i];
}

static int points_to_heap(word value) {
  if (__sanitizer_get_allocated_begin)
    return value > (word)end && __sanitizer_get_allocated_begin((const void *)value);
  return value > (word)end && value < (word)sbrk(0);
}

static int save(struct region *region, char *begin, char *limit) {
  region->live = (word *)begin;
  region->words = ((uintptr_t)limit - (uintptr_t)begin) / sizeof(word);
  region->saved = malloc(region->words * sizeof(word));
  copy_words(region->saved, region->live, region->words);
  for (size_t i = 0; i < region->words; i++)
    if (points_to_heap(region->saved[i]))
      return 1;
  return 0;
}

int rbt_save_statics(void) {
  /* A large block is mapped on its own, outside the heap that points_to_heap knows. */
  const int has_large_blocks = !rbt_is_sanitized() && mallinfo2().hblks > 0;
  return has_large_blocks || save(&regions[0], rbt_data_begin, rbt_data_end) ||
         save(&regions[1], rbt_bss_begin, rbt_bss_end);
}

void rbt_restore_statics(void) {
  for (size_t i = 0; i < 2; i++)
    copy_words(regions[i].live, regions[i].saved, regions[i].words);
}
