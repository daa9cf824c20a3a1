/* What surrounds every test: an exception that escapes is a failure, and inputs are released. */
#ifndef RBT_ENTRY_H
#define RBT_ENTRY_H

#include "rbt_support.h"

#ifdef __cplusplus
#define RBT_C_LINKAGE extern "C"
#else
#define RBT_C_LINKAGE
#endif

#ifdef __cpp_exceptions
#include <cstdlib>
#include <cxxabi.h>
#include <exception>
#include <typeinfo>

/* The type of the exception that is being handled. The caller frees it. */
RBT_SMALL char *rbt_thrown_type() {
  const char *mangled = abi::__cxa_current_exception_type()->name();
  char *name = abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr);
  return name ? name : __builtin_strdup(mangled);
}

RBT_SMALL void rbt_report_exception(const char *what) {
  /* Throwing is a clean way to refuse an input outside the precondition. */
  if (rbt_mode & RBT_OUTSIDE_PRE)
    return;
  RBT_END_CALL();
  char *name = rbt_thrown_type();
  rbt_fail(RBT_EXCEPTION, name, nullptr, 0, what);
  std::free(name);
}

/* By name, since a private type cannot be caught by its own. */
RBT_SMALL bool rbt_throws(const char *type, rbt_entry call) {
  try {
    call();
  } catch (...) {
    char *name = rbt_thrown_type();
    const bool is_expected = __builtin_strcmp(name, type) == 0;
    std::free(name);
    return is_expected;
  }
  return false;
}

RBT_SMALL void rbt_guard(rbt_entry test) {
  try {
    test();
  } catch (const std::exception &error) {
    rbt_report_exception(error.what());
  } catch (...) {
    rbt_report_exception(nullptr);
  }
}
#else
#define rbt_guard(test) (test)()
#endif

RBT_SMALL void rbt_run_test(rbt_entry test) {
  /* The test before may have been ended in the middle. */
  rbt_stub_calls_length = rbt_setting_up = rbt_deferred_count = rbt_device_use = 0;
  rbt_offered = 0;
  rbt_blamed = RBT_ANY_FUNCTION;
  rbt_in_test = 1;
  rbt_guard(test);
  rbt_offered = 0;
  if (rbt_deferred_count)
    rbt_clean_up();
  rbt_in_test = 0;
}

#define RBT_ENTRY(entry, unit)                                                                     \
  RBT_C_LINKAGE void unit(void);                                                                   \
  static void entry(void) { rbt_run_test(unit); }

#endif
