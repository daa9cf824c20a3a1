/* Where values live. Block k is twice the size of the one before, and no block is ever freed, so
 * one number says how much is in use. Blocks are not on the heap, so that a search for leaks
 * neither blames them nor believes the addresses in them. */
#include "value.h"

#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_BLOCK_BITS = 12, BLOCKS = 12 };

unsigned long rbt_arena_used;
static rbt_value *blocks[BLOCKS];

static unsigned long block_start(int block) { return ((1UL << block) - 1) << FIRST_BLOCK_BITS; }

/* A system call, since the program's mmap may be a stub. */
static rbt_value *map_items(unsigned long count) {
  const long items = syscall(SYS_mmap, NULL, count * sizeof(rbt_value), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1L, 0L);
  return items == -1 ? NULL : (rbt_value *)items;
}

rbt_value *rbt_new_items(long count) {
  for (int block = 63 - __builtin_clzl((rbt_arena_used >> FIRST_BLOCK_BITS) + 1); block < BLOCKS;
       block++) {
    const unsigned long start = block_start(block), end = block_start(block + 1);
    const unsigned long at = rbt_arena_used > start ? rbt_arena_used : start;
    if (at + count > end)
      continue;
    if (!blocks[block])
      blocks[block] = map_items(end - start);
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
