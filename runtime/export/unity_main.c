/* Unity's main. Only this file includes Unity. */
#include <unity.h>

#define RBT_LONG_NAMES
#include "rbt_test.h"

#include <stdio.h>

static const struct rbt_test *running;

void setUp(void) {}
void tearDown(void) {}

static void run_test(void) {
  const enum rbt_verdict verdict = rbt_run_isolated(running);
  if (verdict == RBT_TEST_SKIPPED)
    UNITY_TEST_IGNORE(running->line, rbt_explanation());
  if (verdict == RBT_TEST_FAILED)
    UNITY_TEST_FAIL(running->line, rbt_explanation());
}

int main(void) {
  rbt_has_real_clock = 1;
  UNITY_BEGIN();
  for (running = rbt_first_test; running; running = running->next) {
    char name[1024];
    snprintf(name, sizeof name, "%s.%s", running->suite, running->name);
    Unity.TestFile = running->file;
    UnityDefaultTestRun(run_test, name, (int)running->line);
  }
  return UNITY_END() != 0;
}
