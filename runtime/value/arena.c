/* Where values live. Block k is twice the size of the one before, and no block is ever freed, so
 * one number says how much is in use. Blocks are not on the heap, so that a search for leaks
 * neither blames them nor believes the addresses in them. */
#include "rbt_access.h"
#include "value.h"

#include <stddef.h>

enum { FIRST_BLOCK_BITS = 12, BLOCKS = 12 };

unsigned long rbt_arena_used;
static rbt_value *blocks[BLOCKS];

static unsigned long block_start(int block) { return ((1UL << block) - 1) << FIRST_BLOCK_BITS; }

rbt_value *rbt_new_items(long count) {
  for (int block = 63 - __builtin_clzll((rbt_arena_used >> FIRST_BLOCK_BITS) + 1); block < BLOCKS;
       block++) {
    const unsigned long start = block_start(block), end = block_start(block + 1);
    const unsigned long at = rbt_arena_used > start ? rbt_arena_used : start;
    if (at + count > end)
      continue;
    if (!blocks[block])
      blocks[block] = rbt_map_pages((end - start) * sizeof(rbt_value), -1);
    if (!blocks[block])
      break;
    rbt_arena_used = at + count;
    return blocks[block] + (at - start);
  }
  rbt_undefined(rbt_too_costly);
  return NULL;
}

rbt_value rbt_new_collection(int kind, long size, int width) {
  rbt_value collection = rbt_scalar(kind, 0, 0);
  if (size > RBT_MAX_ELEMENTS)
    rbt_undefined(rbt_too_costly);
  else if (size > 0 && (collection.as.items = rbt_new_items(size * width)))
    collection.size = (int)size;
  return collection;
}
