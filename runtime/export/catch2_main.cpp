// The main of Catch2, in version 2 or 3. Only this file includes it.
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#define RBT_LONG_NAMES
#include "rbt_test.h"

// `rbt_tests -c SUITE.NAME` runs one.
TEST_CASE("rbt") {
  for (const rbt_test *test = rbt_first_test; test; test = test->next) {
    DYNAMIC_SECTION(test->suite << '.' << test->name) {
      const rbt_verdict verdict = rbt_run_isolated(test);
      INFO(test->file << ':' << test->line << '\n' << rbt_explanation());
      if (verdict == RBT_TEST_SKIPPED)
        WARN("skipped");
      else
        CHECK(verdict == RBT_TEST_PASSED);
    }
  }
}

int main(int argc, char **argv) {
  rbt_has_real_clock = 1;
  return Catch::Session().run(argc, argv);
}
