/* What surrounds the user's own code in a refinement: `setup`, `teardown` and `observe`. */
#ifndef RBT_BLOCKS_H
#define RBT_BLOCKS_H

#include "rbt_binding.h"

/* It lasts until the test ends. */
RBT_SMALL const char *rbt_c_string(rbt_value text) {
  char *bytes = (char *)rbt_allocate(text.size + 1);
  int at;
  for (at = 0; at < text.size; at++)
    bytes[at] = (char)text.as.items[at].as.low;
  return bytes;
}

RBT_SMALL rbt_value rbt_of_text(const char *text) { return rbt_of_string(text ? text : ""); }

/* The value that `observe` gave as `items`: a collection of that kind, or with RBT_IS_NIL the one
 * item itself. */
RBT_SMALL rbt_value rbt_observed(rbt_value items, int kind, const char *clause, const char *file,
                                 unsigned line) {
  rbt_value made;
  if (kind == RBT_IS_SEQUENCE)
    return items;
  if (kind == RBT_IS_NIL)
    return items.size == 1 ? items.as.items[0] : rbt_misread(clause, file, line);
  made = kind == RBT_IS_MAP ? rbt_into_map(items) : rbt_into_set(items);
  return rbt_has_all(made, items) ? made : rbt_misread(clause, file, line);
}

/* However its block is left, the value of `copy` goes back to `place`. */
struct rbt_copied {
  void *place;
  const void *copy;
  unsigned long bytes;
};
RBT_SMALL void rbt_copy_back(const struct rbt_copied *copied) {
  rbt_copy(copied->place, copied->copy, copied->bytes);
}
#define RBT_COPY_BACK(place, copy)                                                                 \
  const struct rbt_copied rbt_copied_##copy                                                        \
      __attribute__((__cleanup__(rbt_copy_back), __unused__)) = {(place), &(copy), sizeof(copy)}

#ifdef __cplusplus
template <class Text>
rbt_value rbt_of_text(const Text &text, const typename Text::value_type * = 0) {
  return rbt_of_bytes(text.data(), (long)text.size());
}

/* A collection as `setup` sees it. */
template <class Element> struct rbt_elements {
  Element *items;
  long count;

  Element *begin() const { return items; }
  Element *end() const { return items + count; }
  long size() const { return count; }
  Element &operator[](long index) const { return items[index]; }
};
#endif

#endif
