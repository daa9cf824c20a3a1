/* The state of the running check. */
#include "rbt_memory.h"
#include "value.h"

#include <string.h>

const char *rbt_fault;
const char rbt_too_costly[] = "it needs more steps or memory than a check may use";
const char rbt_too_deep[] = "its recursion is too deep";
const char rbt_left_open[] = "nothing decides it";
const char rbt_unsanitized[] = "only AddressSanitizer could decide it";
struct rbt_running_check rbt_running;

int rbt_undefined(const char *reason) {
  if (!rbt_fault)
    rbt_fault = reason;
  return 0;
}

int rbt_leave_open(void) {
  if (!rbt_fault || rbt_fault == rbt_too_deep)
    rbt_fault = rbt_left_open;
  return 0;
}

int rbt_lacks_verdict(void) {
  return rbt_fault && (rbt_fault == rbt_left_open || rbt_fault == rbt_unsanitized ||
                       strcmp(rbt_fault, RBT_OVERFLOW) == 0);
}

int rbt_pass_over(void) {
  if (!rbt_lacks_verdict())
    return 0;
  rbt_fault = rbt_running.doubt = NULL;
  rbt_running.depth = 0;
  return 1;
}

/* After a part with no verdict any fault is set aside, since that part may have been its guard. */
int rbt_set_aside(const char **unsure) {
  if (rbt_lacks_verdict()) {
    if (!*unsure || *unsure == rbt_unsanitized)
      *unsure = rbt_fault;
  } else if (!*unsure || rbt_fault == rbt_too_costly) {
    return 0;
  }
  rbt_fault = NULL;
  return 1;
}

int rbt_stack_is_full(void) {
  const int is_large =
      rbt_running.starts_large || rbt_running.arena_start + rbt_view.copied_bytes > RBT_SMALL_SIZE;
  return rbt_undefined(is_large ? rbt_too_costly : rbt_too_deep);
}

rbt_value rbt_no_value(const char *reason) {
  rbt_undefined(reason);
  return rbt_nil();
}

/* A result stays until another one needs its slot. Numbers are kept inverted, or an address among
 * them would hide a leak. */
enum { SLOT_BITS = 11 };
static struct slot {
  rbt_int result;
  unsigned long serial;
  rbt_long key[RBT_MAX_KEY];
} slots[1 << SLOT_BITS];

static struct slot *slot_of(const rbt_int *key, int size) {
  rbt_unsigned_long hash = 0;
  for (int i = 0; i < size; i++)
    hash = (hash + (rbt_unsigned_long)key[i]) * 0x9E3779B97F4A7C15ULL;
  return &slots[hash >> (64 - SLOT_BITS)];
}

int rbt_recall(const rbt_int *key, int size, rbt_int *result) {
  const struct slot *slot = slot_of(key, size);
  if (slot->serial != rbt_running.serial)
    return 0;
  for (int i = 0; i < size; i++)
    if (~slot->key[i] != key[i])
      return 0;
  *result = ~slot->result;
  return 1;
}

rbt_int rbt_remember(const rbt_int *key, int size, rbt_int result) {
  struct slot *slot = slot_of(key, size);
  slot->result = ~result;
  slot->serial = rbt_fault ? 0 : rbt_running.serial;
  for (int i = 0; i < size; i++) {
    slot->key[i] = ~(rbt_long)key[i];
    if (!rbt_is_long(key[i]))
      slot->serial = 0;
  }
  return result;
}
