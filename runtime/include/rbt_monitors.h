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
enum { RBT_MAX_NESTED_CHECKS = 1000 };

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
  struct rbt_watched_call watched;
} rbt_monitoring;

RBT_VALUE_INLINE void rbt_begin_contracts(void) {
  rbt_arena_used = 0;
  rbt_notes.size = 0;
  rbt_nesting = rbt_running.is_own_call = 0;
  rbt_zero(&rbt_view, sizeof rbt_view);
  rbt_monitoring.expected = rbt_monitoring.watched.function = 0;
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

#ifdef __cplusplus
}
#endif
#endif
