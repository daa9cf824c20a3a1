// Runs a test's body in a project with C++, and deals with what it throws.
#include "rbt_entry.h"
#include "rbt_test.h"

void rbt_run_body(rbt_entry body) { rbt_run_test(body); }

int rbt_call_throws(const char *type, rbt_entry call) { return rbt_throws(type, call); }
