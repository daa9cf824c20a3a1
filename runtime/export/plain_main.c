/* rbt_tests [--list] [PATTERN...] runs the tests whose "suite.name" matches a pattern, or all. */
#include "rbt_test.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static int is_wanted(const char *name, char **patterns) {
  for (char **pattern = patterns; *pattern; pattern++)
    if (fnmatch(*pattern, name, 0) == 0)
      return 1;
  return !*patterns;
}

int main(int argc, char **argv) {
  static const char *const words[] = {"ok  ", "FAIL", "skip"};
  const int only_lists = argc > 1 && strcmp(argv[1], "--list") == 0;
  unsigned counts[3] = {0, 0, 0};
  for (const struct rbt_test *test = rbt_first_test; test; test = test->next) {
    char name[1024];
    snprintf(name, sizeof name, "%s.%s", test->suite, test->name);
    if (!is_wanted(name, argv + 1 + only_lists))
      continue;
    if (only_lists) {
      puts(name);
      continue;
    }
    const enum rbt_verdict verdict = rbt_run_isolated(test);
    printf("%s %s\n%s", words[verdict], name, verdict == RBT_TEST_PASSED ? "" : rbt_explanation());
    counts[verdict]++;
  }
  if (only_lists)
    return 0;
  printf("%u passed, %u failed, %u skipped\n", counts[RBT_TEST_PASSED], counts[RBT_TEST_FAILED],
         counts[RBT_TEST_SKIPPED]);
  return counts[RBT_TEST_FAILED] || !counts[RBT_TEST_PASSED];
}
