/* Whether the unit is ending its call on purpose, at a check of what it was given. */
#include "driver.h"

unsigned rbt_refusal;
static __thread unsigned depth;
static int may_abort;

void rbt_forget_refusal(void) { rbt_refusal = depth = 0; }

unsigned rbt_enter_checks(unsigned entry) {
  const unsigned is_unit = rbt_shared && rbt_shared->refusing_entry == entry + 1;
  depth += is_unit;
  return is_unit;
}

void rbt_leave_checks(const unsigned *is_unit) { depth -= *is_unit; }

void rbt_refuse(unsigned is_unit, unsigned refusal) {
  if (!is_unit || depth != 1 || (refusal & 2 && !(rbt_mode & RBT_OF_LIBRARY)))
    return;
  rbt_refusal = refusal / 4;
  may_abort = (int)(refusal % 2);
}

int rbt_obey_refusal(int aborts) {
  if (!rbt_refusal || (aborts && !may_abort) || rbt_has_failed())
    return 0;
  rbt_shared->refusals_seen[(rbt_refusal - 1) % RBT_MAX_REFUSALS] = 1;
  return 1;
}
