/* The steps of a call under an ACSL contract, in a harness and in an exported test alike. */
#ifndef RBT_ACSL_H
#define RBT_ACSL_H

#include "rbt_monitors.h"

/* ---- A test's own call ---- */

/* Makes the test's registers a part of what the contract sees. */
RBT_SMALL void rbt_view_registers(void) {
  unsigned i;
  for (i = 0; rbt_device_use && i < rbt_region_count; i++)
    rbt_view_variable("registers", rbt_regions[i].memory, rbt_regions[i].bytes, 1);
}

/* The most elements that a buffer gets when other inputs decide its size. */
enum { RBT_MAX_COUNT = 8192 };

RBT_SMALL void rbt_abandon_if_too_large(int is_too_large) {
  if (is_too_large) {
    rbt_omit(RBT_LARGE_MEMORY);
    rbt_abandon();
  }
}

/* Drops the test unless a buffer can have so many elements. */
RBT_SMALL unsigned long rbt_buildable(rbt_int wanted) {
  rbt_abandon_if_too_large(wanted > RBT_MAX_COUNT);
  return wanted < 0 ? 0 : (unsigned long)wanted;
}

/* Gives the pointer at `place`, unless it is null, exactly `count` elements. */
RBT_SMALL void rbt_resize(const char *name, const volatile void *place, unsigned long count,
                          unsigned long size, void *(*allocate)(__SIZE_TYPE__)) {
  void *from, *to;
  rbt_copy(&from, (const void *)place, sizeof from);
  if (!from)
    return;
  to = allocate(count * size);
  rbt_view_resized(name, from, to, count, size);
  rbt_abandon_if_too_large(rbt_view.is_full);
  rbt_copy(place, &to, sizeof to);
}

/* Puts the second pointer `offset` bytes after the first, if their elements then overlap. */
RBT_SMALL void rbt_overlap(const volatile void *first_place, const volatile void *second_place,
                           long offset) {
  char *first, *second;
  unsigned long size;
  rbt_copy(&first, (const void *)first_place, sizeof first);
  rbt_copy(&second, (const void *)second_place, sizeof second);
  size = rbt_overlap_size(first, second, offset);
  if (size == 0)
    return;
  first = rbt_view_overlapping(rbt_allocate(size), first, second, offset);
  second = first + offset;
  rbt_copy(first_place, &first, sizeof first);
  rbt_copy(second_place, &second, sizeof second);
}

/* Whether to make the call, given whether its precondition holds. */
RBT_SMALL int rbt_admit(int holds) {
  rbt_abandon_if_too_large(rbt_view.is_full);
  if (holds)
    rbt_view_before_call();
  else
    rbt_reject();
  return holds || (rbt_mode & RBT_OUTSIDE_PRE);
}

RBT_SMALL void rbt_judge_own_call(int has_sanitized_twin) {
  rbt_running.is_own_call = 1;
  rbt_running.has_sanitized_twin = has_sanitized_twin;
}

/* ---- Other calls, each with a view of its own ---- */

/* The view lasts until the block ends. */
#define RBT_OPEN_VIEW                                                                              \
  const struct rbt_view rbt_callers_view __attribute__((__cleanup__(rbt_close_view))) =            \
      rbt_open_view()

/* Drops the test unless the precondition of a call on the way to the one under test holds. */
RBT_SMALL void rbt_prepare(int holds) {
  rbt_abandon_if_too_large(rbt_view.is_full);
  if (!holds)
    rbt_abandon();
  rbt_view_before_call();
}

/* Ends the test with a failure when a check of the program's own call is false, unless that may be
 * only because the test does not know the caller's memory. */
RBT_SMALL void rbt_blame_call(const char *where) {
  if (rbt_running.doubt || rbt_lacks_verdict() || !rbt_is_judging()) {
    rbt_omit(RBT_UNKNOWN_MEMORY);
    return;
  }
  rbt_begin_reading();
  rbt_blame(where);
}

RBT_SMALL void rbt_enter(int precondition, const char *where) {
  rbt_abandon_if_too_large(rbt_view.is_full);
  if (precondition)
    rbt_view_before_call();
  else
    rbt_blame_call(where);
}

RBT_SMALL void rbt_demand(int postcondition, const char *where) {
  if (!postcondition && rbt_view.is_after_call && !rbt_allocation_has_failed)
    rbt_blame_call(where);
}

/* Passes on a monitor's verdict. A costly check counts as several of a test's nested checks. */
RBT_SMALL int rbt_charged(int holds) {
  const unsigned long cost = (unsigned long)(RBT_MAX_STEPS - rbt_running.steps_left) /
                             (RBT_MAX_STEPS / RBT_MAX_NESTED_CHECKS);
  rbt_monitoring.checks_left -= (unsigned)rbt_lesser(cost, rbt_monitoring.checks_left);
  return holds;
}

/* The same for an annotation in a body, which fails the test if it is false. */
RBT_SMALL void rbt_claim(int holds, const char *where) {
  const unsigned long cost = (unsigned long)(RBT_MAX_STEPS - rbt_running.steps_left) /
                             (RBT_MAX_STEPS / RBT_MAX_CLAIMS / 16);
  rbt_monitoring.claims_left -= (unsigned)rbt_lesser(cost, rbt_monitoring.claims_left);
  if (!holds)
    rbt_blame_call(where);
}

/* A stub gives only what its contract allows. */
RBT_SMALL void rbt_assume(int holds) {
  if (!holds && rbt_fault != rbt_unsanitized && rbt_view.is_after_call)
    rbt_abandon();
}

#endif
