/* Computed arguments, and what the two sides of a law need. */
#include "rbt_calls.h"
#include "value.h"

#include <stdio.h>

void *rbt_shared_objects[RBT_MAX_SHARED_OBJECTS];
rbt_value rbt_carried[RBT_MAX_CARRIED];

enum { MAX_ARGUMENT_WORDS = 1 << 16 };
static rbt_word words[MAX_ARGUMENT_WORDS];
static long word_count;
static int is_misfit;

void rbt_put(rbt_word word) {
  if (word_count == MAX_ARGUMENT_WORDS)
    is_misfit = 1;
  else
    words[word_count++] = word;
}

void rbt_put_within(rbt_int integer, rbt_int least, rbt_int greatest) {
  is_misfit |= integer < least || integer > greatest;
  rbt_put((rbt_word)integer);
}

void rbt_put_real(double real) {
  rbt_word word;
  __builtin_memcpy(&word, &real, sizeof word);
  rbt_put(word);
}

const rbt_word *rbt_take_words(void) {
  const rbt_word *taken = is_misfit ? NULL : words;
  word_count = is_misfit = 0;
  return taken;
}

rbt_value rbt_without(rbt_value value, const int *route) {
  if (*route < 0 || rbt_is_nil(value))
    return rbt_nil();
  if (value.kind == RBT_IS_RECORD)
    return rbt_modify(value, *route, rbt_without(value.as.items[*route], route + 1));
  const int is_map = value.kind == RBT_IS_MAP;
  const rbt_value items = rbt_new_sequence((long)value.size << is_map);
  for (int i = 0; i < items.size; i++)
    items.as.items[i] =
        is_map && i % 2 == 0 ? value.as.items[i] : rbt_without(value.as.items[i], route);
  return is_map ? rbt_into_map(items) : value.kind == RBT_IS_SET ? rbt_into_set(items) : items;
}

int rbt_sides_agree(const char *name, rbt_value left, rbt_value right, const char *law,
                    const char *file, unsigned line) {
  char label[128];
  if (rbt_equal(left, right))
    return 1;
  rbt_fault = NULL;
  rbt_broken(RBT_BROKEN_LAW, law, file, line);
  snprintf(label, sizeof label, "%.80s on the left", name);
  rbt_explain(label, left);
  snprintf(label, sizeof label, "%.80s on the right", name);
  rbt_explain(label, right);
  return 0;
}

static struct saved {
  struct saved *next;
  void *variable, *copy;
  unsigned long size;
  void (*assign)(void *, void *);
} *latest_saved;

void rbt_begin_saving(void) { latest_saved = NULL; }

void rbt_save_copy(void *variable, void *copy, void (*assign)(void *, void *)) {
  struct saved *saved = (struct saved *)rbt_allocate(sizeof *saved);
  saved->next = latest_saved;
  saved->variable = variable;
  saved->copy = copy;
  saved->assign = assign;
  latest_saved = saved;
}

void rbt_save_bytes(const volatile void *variable, __SIZE_TYPE__ size) {
  rbt_save_copy((void *)variable, rbt_copy(rbt_allocate(size), (void *)variable, size), NULL);
  latest_saved->size = size;
}

void rbt_restore_saved(void) {
  for (const struct saved *saved = latest_saved; saved; saved = saved->next)
    if (saved->assign)
      saved->assign(saved->variable, saved->copy);
    else
      rbt_copy(saved->variable, saved->copy, saved->size);
}
