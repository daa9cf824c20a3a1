/* How the running test has gone so far. */
#ifndef RBT_OUTCOME_H
#define RBT_OUTCOME_H

#include "rbt_test.h"

/* Null before the first test. */
extern struct rbt_test_outcome {
  int finished, failed, rejected, has_reason, must_exit, exit_status;
  char explanation[1 << 13];
} *rbt_so_far;
extern int rbt_watches_leaks;

enum rbt_verdict rbt_verdict_so_far(void);

#endif
