/* Saves and restores the static storage of the code under test. */
#include "driver.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

extern char rbt_data_begin[], rbt_data_end[], rbt_bss_begin[], rbt_bss_end[];
extern char rbt_common_begin[], rbt_common_end[], _end[];
const void *__sanitizer_get_allocated_begin(const void *address) __attribute__((weak));

typedef uintptr_t word __attribute__((may_alias));

enum { REGIONS = 3 };

static struct region {
  word *live, *saved;
  size_t words;
} regions[REGIONS];
static size_t saved_words;

/* Not memcpy, which under AddressSanitizer refuses the red zones between globals. */
__attribute__((no_builtin)) static void copy_words(word *restrict to, const word *restrict from,
                                                   size_t words) {
  for (size_t i = 0; i < words; i++)
    to[i] = from[i];
}

static int points_to_heap(word value) {
  if (__sanitizer_get_allocated_begin)
    return value > (word)_end && __sanitizer_get_allocated_begin((const void *)value);
  return value > (word)_end && value < (word)sbrk(0);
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
  const int owns_heap = has_large_blocks || save(&regions[0], rbt_data_begin, rbt_data_end) ||
                        save(&regions[1], rbt_bss_begin, rbt_bss_end) ||
                        save(&regions[2], rbt_common_begin, rbt_common_end);
  saved_words = owns_heap ? 0 : regions[0].words + regions[1].words + regions[2].words;
  return owns_heap;
}

void rbt_restore_statics(void) {
  for (size_t i = 0; i < REGIONS; i++)
    copy_words(regions[i].live, regions[i].saved, regions[i].words);
}

size_t rbt_static_words(void) { return saved_words; }

/* The heap, the stack and the driver's own arenas all lie above the program's data. */
static int may_point_outside(word value) {
  const rbt_word highest_address = (rbt_word)1 << 48;
  return value > (word)rbt_data_end && value < highest_address &&
         (value < (word)rbt_bss_begin || value > (word)rbt_bss_end);
}

int rbt_copy_statics(uintptr_t *copy) {
  for (const struct region *region = regions; region < regions + REGIONS; region++)
    for (size_t i = 0; i < region->words; i++) {
      const word value = *copy++ = region->live[i];
      if (value != region->saved[i] && may_point_outside(value))
        return 0;
    }
  return 1;
}

void rbt_load_statics(const uintptr_t *copy) {
  for (size_t i = 0; i < REGIONS; copy += regions[i++].words)
    copy_words(regions[i].live, copy, regions[i].words);
}
