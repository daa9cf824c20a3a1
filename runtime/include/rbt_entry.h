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

RBT_SMALL void rbt_report_exception(const char *what) {
  const char *mangled = abi::__cxa_current_exception_type()->name();
  char *name = abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr);
  rbt_fail(RBT_EXCEPTION, name ? name : mangled, nullptr, 0, what);
  std::free(name);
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
  rbt_setting_up = rbt_deferred_count = 0;
  rbt_blamed = RBT_ANY_FUNCTION;
  rbt_in_test = 1;
  rbt_guard(test);
  if (rbt_deferred_count)
    rbt_clean_up();
  rbt_in_test = 0;
}

#define RBT_ENTRY(entry, unit)                                                                     \
  RBT_C_LINKAGE void unit(void);                                                                   \
  static void entry(void) { rbt_run_test(unit); }

#endif
