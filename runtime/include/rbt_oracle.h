/* What a contract that is compiled for a target calls: its atoms, and the end of a failed check.
 * `op` is a model::AtomOperator. An atom's outcomes are `probe` and the next, the true one first.
 */
#ifndef RBT_ORACLE_H
#define RBT_ORACLE_H

#include "rbt_probes.h"
#include "rbt_value.h"

/* Sanitizers would only make a contract's functions slow and their frames large. */
#define RBT_ORACLE __attribute__((__no_sanitize__("address", "undefined")))

#ifdef __cplusplus
extern "C" {
#endif

void rbt_log_integers(unsigned atom, rbt_int left, rbt_int right, int outcome);
/* Logs the first parts in which two values differ. */
void rbt_log_values(unsigned atom, rbt_value left, rbt_value right, int outcome);
/* Logs the element beside the member that is nearest to it. */
void rbt_log_membership(unsigned atom, rbt_value element, rbt_value collection, int outcome);
/* Logs how many elements of `part` are not in `whole`, beside 0. */
void rbt_log_inclusion(unsigned atom, rbt_value part, rbt_value whole, int outcome);
/* The distance of vibration: the size beside the element's position, or beside 0 if it is absent.
 */
void rbt_log_position(unsigned atom, rbt_value element, rbt_value collection);

#ifdef __cplusplus
}
#endif

RBT_INLINE int rbt_truth(unsigned atom, unsigned probe, int outcome) {
  RBT_LOG(atom, rbt_log_outcome(atom, outcome));
  return rbt_outcome(probe, outcome);
}

RBT_INLINE int rbt_integer_atom(unsigned atom, unsigned probe, int op, rbt_int a, rbt_int b) {
  RBT_LOG(atom, rbt_log_integers(atom, a, b, RBT_APPLY(op, a, b)));
  return rbt_outcome(probe, RBT_APPLY(op, a, b));
}

RBT_INLINE int rbt_address_atom(unsigned atom, unsigned probe, int op, rbt_int a, rbt_int b) {
  RBT_LOG(atom, rbt_log_pointers(atom, (void *)(long)a, (void *)(long)b, RBT_APPLY(op, a, b)));
  return rbt_outcome(probe, RBT_APPLY(op, a, b));
}

RBT_INLINE int rbt_value_atom(unsigned atom, unsigned probe, int op, rbt_value a, rbt_value b) {
  const int order = op <= 1 ? !rbt_equal(a, b) : rbt_compare(a, b);
  RBT_LOG(atom, rbt_log_values(atom, a, b, RBT_APPLY(op, order, 0)));
  return rbt_outcome(probe, RBT_APPLY(op, order, 0));
}

/* Each relation on sets below has a second atom, the next one, with no outcomes. While the relation
 * holds it logs the distance that vibration swings. */

RBT_INLINE int rbt_member_atom(unsigned atom, unsigned probe, int op, rbt_value a, rbt_value b) {
  const int outcome = rbt_contains(b, a) != op;
  RBT_LOG(atom, rbt_log_membership(atom, a, b, outcome));
  if (outcome)
    RBT_LOG(atom + 1, rbt_log_position(atom + 1, a, b));
  return rbt_outcome(probe, outcome);
}

RBT_INLINE int rbt_sizes_apart(unsigned atom, rbt_value a, rbt_value b, int outcome) {
  if (outcome)
    RBT_LOG(atom, rbt_log_integers(atom, a.size, b.size, 1));
  return outcome;
}

RBT_INLINE int rbt_subset_atom(unsigned atom, unsigned probe, int proper, rbt_value a,
                               rbt_value b) {
  const int outcome = proper ? rbt_psubset(a, b) : rbt_subset(a, b);
  RBT_LOG(atom, rbt_log_inclusion(atom, a, b, outcome));
  return rbt_outcome(probe, rbt_sizes_apart(atom + 1, a, b, outcome));
}

RBT_INLINE int rbt_unequal_atom(unsigned atom, unsigned probe, int op, rbt_value a, rbt_value b) {
  return rbt_sizes_apart(atom + 1, a, b, rbt_value_atom(atom, probe, op, a, b));
}

/* A check that a limit cut short gives no verdict, and its test covers nothing. */
RBT_INLINE void rbt_abandon_if_undecided(void) {
  if (rbt_fault == rbt_too_costly || (rbt_fault && rbt_lacks_verdict())) {
    rbt_omit(rbt_fault == rbt_too_costly ? RBT_COSTLY_CHECK : RBT_OPEN_CLAUSE);
    rbt_reject();
    rbt_end_test();
  }
}

/* The search's own target cannot tell, but the one that runs the kept tests will. */
RBT_INLINE int rbt_is_left_to_twin(void) {
  return rbt_fault == rbt_unsanitized &&
         (rbt_running.has_sanitized_twin || !rbt_running.is_own_call);
}

/* Passes on a clause's truth, and hits its Verdict probe if that means something. */
RBT_INLINE int rbt_verdict(unsigned probe, int holds) {
  if (rbt_running.is_own_call && (rbt_fault ? rbt_is_left_to_twin() : !rbt_running.has_strayed))
    RBT_MARK(probe);
  rbt_running.has_strayed = 0;
  return holds;
}

/* Passes on a premise's truth. The probe says that what it implies may be due. */
RBT_INLINE int rbt_premise(unsigned probe, int holds) {
  if (rbt_running.is_own_call && (rbt_fault ? !rbt_is_left_to_twin() : holds))
    RBT_MARK(probe);
  rbt_running.has_strayed = 0;
  return holds;
}

/* rbt_pass_over, counted for the report. */
RBT_INLINE int rbt_count_pass_over(void) {
  if (rbt_lacks_verdict() && !rbt_is_left_to_twin())
    rbt_omit(RBT_OPEN_CLAUSE);
  return rbt_pass_over();
}

#endif
