/* What the library's files share. They are valid C99 and valid C++. */
#ifndef RBT_VALUE_PRIVATE_H
#define RBT_VALUE_PRIVATE_H

#include "rbt_value.h"

/* Room for `count` values, or null after a fault. */
rbt_value *rbt_new_items(long count);

/* A collection of `size` entries of `width` items each, not yet set. Empty after a fault. */
rbt_value rbt_new_collection(int kind, long size, int width);

/* Sets a fault and gives nil, which every operation takes for zero or for an empty collection. */
rbt_value rbt_no_value(const char *reason);

/* Appends an item to the detail of rbt_breach. */
void rbt_add_detail(const char *text);

/* What a test has built and the state does not show, by a key. The second gives nil for none. */
void rbt_note(rbt_value key, rbt_value value);
rbt_value rbt_noted(rbt_value key);

#endif
