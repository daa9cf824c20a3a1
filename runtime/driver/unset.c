/* Memory that a sanitized target has not set holds a pattern. A test that does something else when
 * that memory holds zeroes has used an unset value. */
#include "driver.h"

/* AddressSanitizer puts its pattern in this much of each block. */
enum { FILLED_BYTES = 4096 };

static uint32_t pieces;

void rbt_forget_unset(void) { pieces = 0; }

__attribute__((no_builtin)) void rbt_note_unset(void *memory, uint64_t size) {
  if (!rbt_shared || !rbt_shared->running || !(rbt_shared->flags & RBT_ZERO_UNSET))
    return;
  rbt_shared->unset_pieces = ++pieces;
  if (pieces > rbt_shared->zeroed_pieces)
    return;
  for (size_t i = 0; i < size; i++)
    ((char *)memory)[i] = 0;
  if (pieces == rbt_shared->zeroed_pieces)
    rbt_record_stack(0);
}

void rbt_note_unset_block(void *memory, size_t size) {
  rbt_note_unset(memory, size < FILLED_BYTES ? size : FILLED_BYTES);
}
