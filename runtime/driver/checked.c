/* Tells what the call under test ran of the unit's own function from what earlier calls of that
 * function ran. No test checks the outcome of those, though they guide the search. */
#include "driver.h"

#include <string.h>

static uint8_t earlier[RBT_MAX_OWN_PROBES], is_unchecked[RBT_MAX_OWN_PROBES];
static int has_earlier_calls;

static uint8_t *own_hits(void) { return rbt_shared->hits + rbt_shared->own_probes.at; }
static uint32_t own_count(void) { return rbt_shared->own_probes.size % RBT_MAX_OWN_PROBES; }

void rbt_forget_earlier_calls(void) { has_earlier_calls = 0; }

void rbt_set_earlier_calls_aside(void) {
  has_earlier_calls = own_count() && *own_hits();
  if (!has_earlier_calls)
    return;
  memcpy(earlier, own_hits(), own_count());
  memset(own_hits(), 0, own_count());
}

void rbt_add_earlier_calls(void) {
  has_earlier_calls &= rbt_shared->current.status == RBT_CLEAN;
  if (rbt_shared->current.status != RBT_CLEAN)
    return;
  uint8_t *restrict hits = own_hits(), *restrict seen = rbt_shared->checked_probes;
  const uint32_t count = own_count();
  uint8_t is_new = 0;
  for (uint32_t i = 0; i < count; i++) {
    is_new |= hits[i] && !seen[i];
    seen[i] |= hits[i];
  }
  rbt_shared->current.new_path |= is_new;
  for (uint32_t i = 0; has_earlier_calls && i < count; i++) {
    is_unchecked[i] = !hits[i];
    hits[i] = hits[i] + earlier[i] > UINT8_MAX ? UINT8_MAX : hits[i] + earlier[i];
  }
}

int rbt_is_unchecked(uint32_t probe) {
  const uint32_t at = probe - rbt_shared->own_probes.at;
  return has_earlier_calls && at < own_count() && is_unchecked[at];
}
