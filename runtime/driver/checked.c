/* Tells what the call under test ran from what only the calls before it ran. No test checks the
 * outcome of those, though they guide the search. */
#include "driver.h"

enum { MOST_CHUNKS = RBT_MAX_PROBES / (int)RBT_CHUNK };

/* In the order of the unit's chunks. */
static rbt_chunk earlier[MOST_CHUNKS], unchecked[MOST_CHUNKS];
static int has_earlier_calls;

void rbt_forget_earlier_calls(void) { has_earlier_calls = 0; }

void rbt_set_earlier_calls_aside(void) {
  rbt_chunk *hits = rbt_hit_chunks();
  const uint32_t *chunks = rbt_shared->chunks;
  has_earlier_calls = rbt_shared->has_unchecked_calls != 0;
  for (uint32_t i = 0, count = has_earlier_calls ? rbt_shared->chunk_count : 0; i < count; i++) {
    earlier[i] = hits[chunks[i]];
    hits[chunks[i]] = (rbt_chunk){0};
  }
}

void rbt_add_earlier_calls(void) {
  has_earlier_calls &= rbt_shared->current.status == RBT_CLEAN;
  rbt_chunk *hits = rbt_hit_chunks(), *seen = (rbt_chunk *)rbt_shared->checked_probes;
  const uint32_t *chunks = rbt_shared->chunks;
  rbt_chunk news = {0};
  for (uint32_t i = 0, count = has_earlier_calls ? rbt_shared->chunk_count : 0; i < count; i++) {
    const rbt_chunk own = hits[chunks[i]];
    unchecked[i] = (rbt_chunk)(own == 0);
    news |= ~(unchecked[i] | seen[i]);
    seen[i] |= ~unchecked[i];
    hits[chunks[i]] = __builtin_elementwise_add_sat(own, earlier[i]);
  }
  rbt_shared->current.new_path |= rbt_has_any(news);
}

rbt_chunk rbt_unchecked_in(uint32_t position) {
  return has_earlier_calls ? unchecked[position] : (rbt_chunk){0};
}
