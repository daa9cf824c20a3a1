/* Runs a test's body in a project with no C++. */
#include "rbt_entry.h"
#include "rbt_test.h"

void rbt_run_body(rbt_entry body) { rbt_run_test(body); }
