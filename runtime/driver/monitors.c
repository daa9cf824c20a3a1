/* Which of the program's calls are checked against their contracts. */
#include "driver.h"
#include "rbt_monitors.h"
#include "rbt_probes.h"

#include <stdio.h>
#include <string.h>

struct rbt_monitoring rbt_monitoring;
unsigned char rbt_allowed_exits[2 * RBT_EXIT_STATUSES];

/* Values are not shared between threads, so only the first thread's calls are checked. */
static __thread int is_first_thread;
__attribute__((constructor)) static void mark_first_thread(void) { is_first_thread = 1; }

int rbt_is_nested_call(unsigned function) {
  if (!is_first_thread || rbt_in_foreign_process) {
    rbt_omit(RBT_OTHER_THREAD);
    return 0;
  }
  if (rbt_monitoring.pauses || (rbt_allocation_has_failed && rbt_monitoring.expected != function))
    return 0;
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
  if (!is_first_thread || rbt_monitoring.pauses || rbt_monitoring.watched.function != function ||
      !rbt_is_judging())
    return 0;
  const struct rbt_monitor_mark mark = rbt_begin_monitor();
  rbt_monitoring.watched.function = 0;
  if (!mark.watched.invariants_hold(mark.watched.call)) {
    char where[64];
    snprintf(where, sizeof where, "before the statement on line %u", line);
    rbt_blame(where);
  }
  rbt_end_monitor(&mark);
  return 0;
}

int rbt_begin_claim(struct rbt_view *outer, unsigned function) {
  if (!is_first_thread || rbt_in_foreign_process || rbt_monitoring.pauses || !rbt_in_test ||
      rbt_allocation_has_failed)
    return 0;
  /* A call that no monitor has seen has no view of its own. */
  if (!rbt_monitoring.claims_left ||
      (function &&
       !(rbt_monitoring.checks_left && rbt_view.function == function && rbt_view.is_after_call))) {
    rbt_omit(RBT_LATE_CALL);
    return 0;
  }
  rbt_monitoring.claims_left--;
  *outer = rbt_view;
  rbt_view_from_here();
  return 1;
}

void rbt_check_variant(struct rbt_turn *turn, rbt_int value, const char *clause, const char *file,
                       unsigned line) {
  const int has_value = !rbt_fault && !rbt_running.doubt;
  if (has_value && turn->is_later && (turn->variant < 0 || value >= turn->variant)) {
    rbt_broken(RBT_BROKEN_INVARIANT, clause, file, line);
    rbt_explain("before the turn", rbt_of_int(turn->variant));
    rbt_explain("after it", rbt_of_int(value));
    rbt_require(0);
    rbt_end_test();
  }
  turn->is_later = has_value;
  turn->variant = value;
}

static unsigned char paused_hits[RBT_MAX_PROBES];
static unsigned paused_countdown;

void rbt_pause_checks(void) {
  if (rbt_monitoring.pauses++ || !rbt_monitoring.depth)
    return;
  paused_countdown = rbt_allow_allocations();
  rbt_copy_hits(paused_hits, rbt_shared->hits);
}

void rbt_resume_checks(void) {
  if (--rbt_monitoring.pauses || !rbt_monitoring.depth)
    return;
  rbt_fail_allocation(paused_countdown);
  rbt_copy_hits(rbt_shared->hits, paused_hits);
}

struct rbt_monitor_mark rbt_begin_monitor(void) {
  rbt_monitoring.depth++;
  return (struct rbt_monitor_mark){rbt_arena_used, rbt_notes, rbt_monitoring.watched};
}

void rbt_end_monitor(const struct rbt_monitor_mark *mark) {
  rbt_monitoring.depth--;
  rbt_arena_used = mark->arena_used;
  rbt_notes = mark->notes;
  rbt_monitoring.watched = mark->watched;
}
