/* A target as rbt-instrument would write it, with one unit. Its input's first word says what to do
 * with the second. */
#include "rbt_runtime.h"

#include <signal.h>
#include <stdlib.h>

enum { RETURN, REJECT, FAIL, CRASH, HANG, EXIT, COUNT_CALLS };

static void unit(void) {
  static rbt_word calls;
  const rbt_word action = rbt_input[0], value = rbt_input[1];
  if (rbt_watch[0])
    rbt_log_signed(0, value, 100, value < 100);
  rbt_hits[value < 100 ? 0 : 1] = 1;
  switch (action) {
  case RETURN: rbt_output(2 * value); break;
  case REJECT: rbt_reject(); break;
  case FAIL: rbt_fail(RBT_POSTCONDITION, "result > 0", "unit.sofl", 7, "result = 0"); break;
  case CRASH: raise(SIGSEGV); break;
  case HANG:
    for (;;)
      rbt_hits[2] = 1;
  case EXIT: exit((int)value);
  default: rbt_output(++calls);
  }
}

const rbt_entry rbt_entries[] = {unit};
