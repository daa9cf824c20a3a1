/* What a test calls to say how it has gone. */
#include "rbt_outcome.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct rbt_test_outcome *rbt_so_far;
int rbt_watches_leaks;
int rbt_awaited_jump;
unsigned rbt_row;
const rbt_word *rbt_input;
unsigned rbt_mode = RBT_DESCRIBE;

__attribute__((format(printf, 1, 2))) static void explain(const char *format, ...) {
  const size_t used = strlen(rbt_so_far->explanation);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(rbt_so_far->explanation + used, sizeof rbt_so_far->explanation - used, format,
            arguments);
  va_end(arguments);
}

const char *rbt_explanation(void) { return rbt_so_far->explanation; }

void rbt_fail(enum rbt_failure_kind kind, const char *clause, const char *file, unsigned line,
              const char *detail) {
  static const char *const kinds[] = {
      "postcondition",  "invariant",          "type",   "frame",     "precondition",
      "representation", "expected",           "law",    "crash",     "hang",
      "exit",           "uncaught exception", "memory", "undefined", "specification"};
  if (!rbt_so_far || (kind == RBT_EXCEPTION && rbt_watches_leaks))
    return;
  rbt_so_far->failed = 1;
  if (file)
    explain("%s:%u: ", file, line);
  explain("%s: %s\n", kinds[kind], clause);
  if (detail && *detail)
    explain("  %s\n", detail);
}

int rbt_has_failed(void) { return rbt_so_far && rbt_so_far->failed; }

void rbt_reject(void) { rbt_so_far->rejected |= !(rbt_mode & RBT_OUTSIDE_PRE); }

void rbt_skip(const char *reason) {
  explain("%s\n", reason);
  rbt_so_far->rejected = rbt_so_far->has_reason = 1;
  rbt_end_test();
}

void rbt_step(const char *call, const char *state) {
  explain("  %s: %s\n", call, state ? state : "");
}

/* Only a search has a use for these. */
void rbt_judged(void) {}
void rbt_omit(enum rbt_omission omission) { (void)omission; }
void rbt_output(rbt_word word) { (void)word; }

enum rbt_verdict rbt_verdict_so_far(void) {
  if (rbt_so_far->failed)
    return RBT_TEST_FAILED;
  if (rbt_so_far->rejected && !rbt_so_far->has_reason)
    explain("its input is no longer one that the code may be given\n");
  return rbt_so_far->rejected ? RBT_TEST_SKIPPED : RBT_TEST_PASSED;
}
