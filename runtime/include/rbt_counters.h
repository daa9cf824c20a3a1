/* For --keep-main: what an object file tells the runtime about its counters. Few places have one,
 * and a table of terms works out every probe's count from them. */
#ifndef RBT_COUNTERS_H
#define RBT_COUNTERS_H

#include "rbt_runtime.h"

enum rbt_term_kind {
  RBT_ADD_TO_SUM,
  RBT_TAKE_FROM_SUM,
  /* The target is a probe. */
  RBT_ADD_TO_PROBE
};

/* Values are numbered from 0 up for counters, and from -1 down for sums. */
struct rbt_term {
  int kind, target, source;
};

struct rbt_counter_table {
  int counters, sums, term_count;
  /* A sum is complete before it is a source. */
  struct rbt_term terms[];
};

/* Points `counters`, which is thread-local and null, at counters for this thread alone. */
void rbt_attach_counters(const struct rbt_counter_table *table, rbt_word **counters);

/* Adds to the file what was counted since the last call. */
void rbt_store_counts(void);

#endif
