/* The list of tests, and the checks behind the EXPECT macros. */
#include "rbt_test.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Compilers and maths libraries round the last places differently. */
enum { TOLERATED_LAST_PLACES = 4, MAX_DETAIL = 1024 };

struct rbt_test *rbt_first_test;

void rbt_register(struct rbt_test *test) {
  static struct rbt_test **end = &rbt_first_test;
  *end = test;
  end = &test->next;
}

static int report(int holds, const char *text, const char *file, unsigned line,
                  const char *detail) {
  if (!holds)
    rbt_fail(RBT_EXPECT, text, file, line, detail);
  return holds;
}

int rbt_expect(int holds, const char *text, const char *file, unsigned line) {
  return report(holds, text, file, line, NULL);
}

int rbt_expect_integer(rbt_signed_word actual, rbt_signed_word expected, const char *text,
                       const char *file, unsigned line) {
  char detail[MAX_DETAIL];
  snprintf(detail, sizeof detail, "to be %lld, but it is %lld", (long long)expected,
           (long long)actual);
  return report(actual == expected, text, file, line, detail);
}

int rbt_expect_real(double actual, double expected, int is_float, const char *text,
                    const char *file, unsigned line) {
  char detail[MAX_DETAIL];
  const double last_place = fabs(expected) * (is_float ? FLT_EPSILON : DBL_EPSILON);
  const int is_near =
      isfinite(expected) && fabs(actual - expected) <= TOLERATED_LAST_PLACES * last_place;
  snprintf(detail, sizeof detail, "to be %.17g, but it is %.17g", expected, actual);
  return report(actual == expected || is_near, text, file, line, detail);
}

int rbt_expect_string(const char *actual, const char *expected, const char *text, const char *file,
                      unsigned line) {
  char detail[MAX_DETAIL];
  if (actual)
    snprintf(detail, sizeof detail, "to be \"%.400s\", but it is \"%.400s\"", expected, actual);
  else
    snprintf(detail, sizeof detail, "to be \"%.400s\", but it is null", expected);
  return report(actual && strcmp(actual, expected) == 0, text, file, line, detail);
}
