/* Which of the program's calls are checked against their contracts. */
#include "driver.h"
#include "rbt_monitors.h"
#include "rbt_probes.h"

#include <stdio.h>

struct rbt_monitoring rbt_monitoring;

/* Values are not shared between threads, so only the first thread's calls are checked. */
static __thread int is_first_thread;
__attribute__((constructor)) static void mark_first_thread(void) { is_first_thread = 1; }

int rbt_is_nested_call(unsigned function) {
  if (!is_first_thread || rbt_in_foreign_process) {
    rbt_omit(RBT_OTHER_THREAD);
    return 0;
  }
  if (rbt_monitoring.expected == function) {
    rbt_monitoring.expected = 0;
    return 0;
  }
  if (!rbt_monitoring.checks_left) {
    rbt_omit(RBT_LATE_CALL);
    return 0;
  }
  rbt_monitoring.checks_left--;
  return 1;
}

int rbt_check_watched(unsigned function, unsigned line) {
  const struct rbt_monitor_mark mark = rbt_begin_monitor();
  if (!is_first_thread || mark.watched.function != function || !rbt_is_judging())
    return 0;
  rbt_monitoring.watched.function = 0;
  if (!mark.watched.invariants_hold(mark.watched.call)) {
    char where[64];
    snprintf(where, sizeof where, "before the statement on line %u", line);
    rbt_blame(where);
  }
  rbt_end_monitor(&mark);
  return 0;
}

struct rbt_monitor_mark rbt_begin_monitor(void) {
  return (struct rbt_monitor_mark){rbt_arena_used, rbt_notes, rbt_monitoring.watched};
}

void rbt_end_monitor(const struct rbt_monitor_mark *mark) {
  rbt_arena_used = mark->arena_used;
  rbt_notes = mark->notes;
  rbt_monitoring.watched = mark->watched;
}
