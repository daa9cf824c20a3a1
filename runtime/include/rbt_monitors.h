/* Checks of the calls that the program makes itself. A function's first statement asks
 * rbt_is_nested_call, and if so hands its arguments to its monitor, which makes the call again
 * between the checks. Functions are numbered from 1. Valid from C89 to C++20. */
#ifndef RBT_MONITORS_H
#define RBT_MONITORS_H

#include "rbt_binding.h"
#include "rbt_memory.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Later nested calls of a test are not checked, or the checks would make it seem to hang. */
enum { RBT_MAX_NESTED_CHECKS = 1000, RBT_MAX_CLAIMS = 1000 };

/* ACSL's `exits` is asked of the statuses from the negative of this up to just below it. */
enum { RBT_EXIT_STATUSES = 256 };
extern unsigned char rbt_allowed_exits[2 * RBT_EXIT_STATUSES];

/* The call whose invariants rbt_check_watched checks, between its function's statements. */
struct rbt_watched_call {
  unsigned function;
  int (*invariants_hold)(const void *call);
  const void *call;
};

extern struct rbt_monitoring {
  /* The next call of this function is made by the test or by a monitor. */
  unsigned expected;
  unsigned checks_left;
  /* The same for assertions and loop annotations. */
  unsigned claims_left;
  /* Not 0 while a contract itself calls the program. */
  unsigned pauses;
  /* How many monitors are running. */
  unsigned depth;
  /* Whether rbt_allowed_exits is this test's. */
  int may_exit;
  struct rbt_watched_call watched;
} rbt_monitoring;

RBT_VALUE_INLINE void rbt_begin_contracts(void) {
  rbt_arena_used = 0;
  rbt_notes.size = 0;
  rbt_nesting = rbt_running.is_own_call = 0;
  rbt_zero(&rbt_view, sizeof rbt_view);
  rbt_monitoring.expected = rbt_monitoring.watched.function = 0;
  rbt_ghosts_set = rbt_monitoring.pauses = rbt_monitoring.depth = rbt_monitoring.may_exit = 0;
  rbt_monitoring.claims_left = rbt_is_judging() ? RBT_MAX_CLAIMS : 0;
  rbt_monitoring.checks_left = rbt_is_judging() ? RBT_MAX_NESTED_CHECKS : 0;
}

RBT_VALUE_INLINE void rbt_watch_call(unsigned function, int (*invariants_hold)(const void *),
                                     const void *call) {
  rbt_monitoring.watched.function = function;
  rbt_monitoring.watched.invariants_hold = invariants_hold;
  rbt_monitoring.watched.call = call;
}

/* Going back to a mark frees the values made since, and watches the caller again. */
struct rbt_monitor_mark {
  unsigned long arena_used;
  rbt_value notes;
  struct rbt_watched_call watched;
};
struct rbt_monitor_mark rbt_begin_monitor(void);
void rbt_end_monitor(const struct rbt_monitor_mark *mark);

/* Around a contract's own call of the program. No contract is checked there and no allocation
 * fails. An exported test has no monitors, so what only a monitor's call runs is not covered. */
void rbt_pause_checks(void);
void rbt_resume_checks(void);

/* Whether to check an annotation in a body. `function` is 0, or the one whose view it needs. If so,
 * rbt_view is to be set to `outer` afterwards. */
int rbt_begin_claim(struct rbt_view *outer, unsigned function);
/* Fails the test unless a loop's variant was not negative at the last turn, and is now less. */
struct rbt_turn;
void rbt_check_variant(struct rbt_turn *turn, rbt_int value, const char *clause, const char *file,
                       unsigned line);

#ifdef __cplusplus
}
#endif
#endif
