/* The mutant that a test runs, and the observers that it calls. */
#include "driver.h"

#include <string.h>

unsigned rbt_mutated_probe;
static struct rbt_trial trial;
static uint32_t uses;

void rbt_begin_trial(void) {
  if (trial.mutation > RBT_DROP_OR_SIGN)
    rbt_watch[trial.site] &= ~RBT_WATCH_MUTANT;
  trial = (struct rbt_trial){0};
  rbt_mutated_probe = uses = 0;
  if (!(rbt_mode & RBT_TRIAL))
    return;
  memcpy(&trial, rbt_input, sizeof trial);
  rbt_input += sizeof trial / sizeof *rbt_input;
  if (trial.mutation == RBT_DROP_OR_SIGN)
    rbt_mutated_probe = trial.site + 1;
  else if (trial.mutation != RBT_ORIGINAL)
    rbt_watch[trial.site] |= RBT_WATCH_MUTANT;
}

int rbt_has_mutant(void) { return trial.mutation != RBT_ORIGINAL; }

int rbt_use_mutant(void) {
  if (++uses == trial.most_uses) {
    rbt_fail(RBT_HANG, "the call did not end", NULL, 0, NULL);
    rbt_stop_test();
  }
  return 1;
}

int rbt_mutated_outcome(unsigned atom, int outcome, int are_equal) {
  /* A worker that died has left its mark on its atom. */
  if (trial.mutation <= RBT_DROP_OR_SIGN || trial.site != atom) {
    rbt_watch[atom] &= ~RBT_WATCH_MUTANT;
    return outcome;
  }
  rbt_use_mutant();
  return trial.mutation == RBT_OTHER_WHEN_EQUAL ? outcome != are_equal
                                                : trial.mutation == RBT_ALWAYS_TRUE;
}

int rbt_observes(unsigned observer) {
  const int is_chosen = observer < RBT_MOST_OBSERVERS && trial.observers >> observer & 1;
  rbt_shared->current.observer = is_chosen ? observer + 1 : 0;
  return is_chosen;
}
