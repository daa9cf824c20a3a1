/* Quantifiers over a whole type, whose variable is only compared. Each value that it is compared
 * with is a landmark. The quantifier is tried on the landmarks as they turn up, on their
 * neighbours if order matters, and on one other value. Any further value would go the same way
 * through its body as one of those. */
#ifndef RBT_UNBOUNDED_H
#define RBT_UNBOUNDED_H

#include "rbt_value.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These give their argument. A landmark lasts until the check ends. */
rbt_int rbt_landmark(rbt_int integer);
double rbt_real_landmark(double real);

/* It starts as RBT_NO_TRIALS. */
struct rbt_trials {
  rbt_int integer;
  double real;
  int next;
  /* How many landmarks there were when a value that is none was last tried. */
  int spare_at;
};
#define RBT_NO_TRIALS {0, 0, 0, -1}

/* What `integer` runs over. */
#define RBT_FARTHEST ((rbt_int)1 << (RBT_SIGN_BIT - 1))

/* These set the next value to try, or give 0. */
int rbt_try_integer(struct rbt_trials *trials, rbt_int least, rbt_int greatest, int is_ordered);
int rbt_try_real(struct rbt_trials *trials, int bytes);

#ifdef __cplusplus
}
#endif
#endif
