/* Runs the tests on a board. It names each before it starts, since one that faults ends them all.
 */
#include "rbt_test.h"

#include <stdio.h>
#include <stdlib.h>

/* How many to pass over. */
#ifndef RBT_FIRST_TEST
#define RBT_FIRST_TEST 0
#endif

int main(void) {
  static const char *const words[] = {"ok  ", "FAIL", "skip"};
  unsigned counts[3] = {0, 0, 0};
  int position = 0;
  for (const struct rbt_test *test = rbt_first_test; test; test = test->next) {
    if (position++ < RBT_FIRST_TEST)
      continue;
    printf("run  %s.%s\n", test->suite, test->name);
    fflush(stdout);
    const enum rbt_verdict verdict = rbt_run_isolated(test);
    printf("%s %s.%s\n%s", words[verdict], test->suite, test->name,
           verdict == RBT_TEST_PASSED ? "" : rbt_explanation());
    counts[verdict]++;
  }
  printf("%u passed, %u failed, %u skipped\n", counts[RBT_TEST_PASSED], counts[RBT_TEST_FAILED],
         counts[RBT_TEST_SKIPPED]);
  /* Start-up code need not end the emulator when main returns. */
  exit(counts[RBT_TEST_FAILED] || !counts[RBT_TEST_PASSED]);
}
