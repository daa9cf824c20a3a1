/* Whether the unit is ending its call on purpose, at a check of what it was given. */
#include "driver.h"

unsigned rbt_refusal;
static __thread unsigned depth;

void rbt_forget_refusal(void) { rbt_refusal = depth = 0; }

unsigned rbt_enter_checks(unsigned entry) {
  const unsigned is_unit = rbt_shared && rbt_shared->refusing_entry == entry + 1;
  depth += is_unit;
  return is_unit;
}

void rbt_leave_checks(const unsigned *is_unit) { depth -= *is_unit; }

void rbt_refuse(unsigned is_unit, unsigned refusal) {
  if (is_unit && depth == 1)
    rbt_refusal = refusal;
}

int rbt_obey_refusal(void) {
  if (!rbt_refusal || rbt_has_failed())
    return 0;
  rbt_shared->refusals_seen[(rbt_refusal - 1) % RBT_MAX_REFUSALS] = 1;
  return 1;
}
