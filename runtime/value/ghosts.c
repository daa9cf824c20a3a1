/* State that only the specification has. It outlives the values of the call that sets it. */
#include "rbt_binding.h"

rbt_unsigned_long rbt_ghosts_set;
static rbt_value ghosts[RBT_MAX_GHOSTS];

static rbt_value lasting_copy(rbt_value value) {
  if (value.kind < RBT_IS_SEQUENCE)
    return value;
  const long count = value.kind == RBT_IS_MAP ? 2L * value.size : value.size;
  /* A record has its names after its fields. */
  const long stored = count + (value.kind == RBT_IS_RECORD);
  rbt_value *items = (rbt_value *)rbt_allocate(stored * sizeof *items);
  for (long i = 0; i < stored; i++)
    items[i] = i < count ? lasting_copy(value.as.items[i]) : value.as.items[i];
  value.as.items = items;
  return value;
}

void rbt_set_ghost(unsigned slot, rbt_value value) {
  ghosts[slot] = lasting_copy(value);
  rbt_ghosts_set |= 1ULL << slot;
}

rbt_value rbt_ghost(unsigned slot, rbt_value initial) {
  return rbt_ghosts_set >> slot & 1 ? ghosts[slot] : initial;
}
