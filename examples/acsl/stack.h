#pragma once

#include "predicates.h"

struct stack {
  item *items;
  size_t capacity;
  size_t size;
};

/*@ predicate Stack{L}(struct stack *s) =
      \valid(s) && 0 < s->capacity && s->size <= s->capacity &&
      Writable(s->items, s->capacity) && \separated(s, s->items + (0 .. s->capacity - 1));

    logic item Top{L}(struct stack *s) = s->items[s->size - 1];
*/

/*@ requires Stack(s);
    ensures Stack(s);
    behavior full:
      assumes s->size == s->capacity;
      assigns \nothing;
      ensures !\result;
    behavior room:
      assumes s->size < s->capacity;
      assigns s->size, s->items[s->size];
      ensures \result && s->size == \old(s->size) + 1 && Top(s) == x;
    complete behaviors;
    disjoint behaviors;
*/
bool stack_push(struct stack *s, item x);

/*@ requires Stack(s) && s->size > 0;
    assigns s->size;
    ensures s->size == \old(s->size) - 1;
    ensures \result == Top{Old}(s);
*/
item stack_pop(struct stack *s);

/*@ requires Stack(s) && Stack(t);
    assigns \nothing;
    ensures \result <==> s->size == t->size && Copied{Here, Here}(s->items, t->items, s->size);
*/
bool stack_equal(const struct stack *s, const struct stack *t);
