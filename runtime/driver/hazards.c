/* Operations that can go wrong: how near each came, and the failure when one does. */
#include "driver.h"
#include "rbt_support.h"

#include <string.h>

/* UBSan's names where it has one, so that a fault has one name whichever build shows it. */
static const struct fault {
  enum rbt_failure_kind kind;
  const char *clause;
  /* The result wraps, and the test can go on to the code behind it. */
  int is_survived;
} faults[] = {
    [RBT_ADD] = {RBT_UNDEFINED, "signed-integer-overflow", 1},
    [RBT_SUBTRACT] = {RBT_UNDEFINED, "signed-integer-overflow", 1},
    [RBT_MULTIPLY] = {RBT_UNDEFINED, "signed-integer-overflow", 1},
    [RBT_DIVIDE] = {RBT_CRASH, "Floating point exception", 0},
    [RBT_SHIFT] = {RBT_UNDEFINED, "invalid-shift-base", 1},
    [RBT_SHIFT_COUNT] = {RBT_UNDEFINED, "invalid-shift-exponent", 1},
    [RBT_DIVISOR] = {RBT_CRASH, "Floating point exception", 0},
    [RBT_CONVERT] = {RBT_UNDEFINED, "float-cast-overflow", 1},
    [RBT_INDEX] = {RBT_UNDEFINED, "out-of-bounds-index", 0},
    [RBT_LAST_MEMBER_INDEX] = {RBT_UNDEFINED, NULL, 1},
    [RBT_COPY] = {RBT_MEMORY, "buffer overflow", 0},
    [RBT_LAST_MEMBER_COPY] = {RBT_MEMORY, NULL, 1},
    [RBT_ELEMENT] = {RBT_UNDEFINED, "out-of-bounds-index", 0},
    [RBT_CONTENT] = {RBT_UNDEFINED, "use of an empty container", 0},
    [RBT_UNSET] = {RBT_UNDEFINED, RBT_UNSET_CLAUSE, 0},
    [RBT_NO_RESULT] = {RBT_UNDEFINED, "missing result", 0},
};

/* The size of the exact result, such that it overflows just when this is above the type's most. */
static uint64_t reach_of(int operation, int64_t left, int64_t right) {
  const __int128 wide = left;
  const __int128 exact = operation == RBT_ADD        ? wide + right
                         : operation == RBT_SUBTRACT ? wide - right
                         : operation == RBT_MULTIPLY ? wide * right
                                                     : wide * ((__int128)1 << (right & 63));
  const __int128 reach = exact < 0 ? ~exact : exact;
  return reach > UINT64_MAX ? UINT64_MAX : (uint64_t)reach;
}

static void log_operation(unsigned atom, int operation, rbt_word left, rbt_word right,
                          rbt_word most, int wrong) {
  if (operation == RBT_DIVIDE) {
    rbt_log_signed(atom, right == (rbt_word)-1 ? left : right,
                   right == (rbt_word)-1 ? ~most : (rbt_word)-1, wrong);
  } else if (operation <= RBT_SHIFT) {
    rbt_log_unsigned(atom, reach_of(operation, (int64_t)left, (int64_t)right), most, wrong);
  } else if (operation == RBT_CONVERT) {
    double value, beyond;
    memcpy(&value, &left, sizeof value);
    memcpy(&beyond, &right, sizeof beyond);
    rbt_log_real(atom, value, beyond, wrong);
  } else {
    rbt_log_signed(atom, left, right, wrong);
  }
}

void rbt_note_operation(unsigned atom, unsigned probe, int operation, rbt_word left, rbt_word right,
                        rbt_word most, int wrong) {
  if (rbt_watch[atom])
    log_operation(atom, operation, left, right, most, wrong);
  /* Static constructors run before there is a test to blame. */
  if (!wrong || !rbt_shared || rbt_in_foreign_process)
    return;
  /* An exported test has no such checks to notice a mutant by. */
  if (rbt_has_mutant())
    return;
  const struct fault *fault = &faults[operation];
  if (rbt_has_failed() && fault->is_survived)
    return;
  rbt_hits[probe] = 1;
  if (!fault->clause)
    return;
  if (!rbt_has_failed()) {
    rbt_fail(fault->kind, fault->clause, NULL, 0, NULL);
    rbt_shared->current.failure.operation =
        (struct rbt_failed_operation){probe + 1, operation, left, right};
    rbt_describe_stack();
  }
  if (!fault->is_survived || !rbt_has_failed())
    rbt_stop_test();
}
