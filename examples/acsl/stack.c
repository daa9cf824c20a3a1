#include "stack.h"

#include "seeded.h"

bool stack_push(struct stack *s, item x) {
  if (s->size == s->capacity) {
    SEEDED(, s->items[s->size - 1] = x;)
    return false;
  }
  s->items[s->size++] = x;
  return true;
}

item stack_pop(struct stack *s) {
  s->size--;
  return s->items[SEEDED(s->size, 0)];
}

bool stack_equal(const struct stack *s, const struct stack *t) {
  if (SEEDED(s->size != t->size, s->size > t->size))
    return false;
  for (size_t i = 0; i < s->size; i++)
    if (s->items[i] != t->items[i])
      return false;
  return true;
}
