// GoogleTest's main. Only this file includes GoogleTest, so its macros and the names of the system
// headers that it brings cannot clash with those of the sources under test.
#include <gtest/gtest.h>

#define RBT_LONG_NAMES
#include "rbt_test.h"

namespace {

class IsolatedTest : public testing::Test {
public:
  explicit IsolatedTest(const rbt_test &test) : test(test) {}

  void TestBody() override {
    const rbt_verdict verdict = rbt_run_isolated(&test);
    if (verdict == RBT_TEST_SKIPPED)
      GTEST_SKIP() << rbt_explanation();
    if (verdict == RBT_TEST_FAILED)
      ADD_FAILURE_AT(test.file, static_cast<int>(test.line)) << rbt_explanation();
  }

private:
  const rbt_test &test;
};

} // namespace

int main(int argc, char **argv) {
  rbt_has_real_clock = 1;
  testing::InitGoogleTest(&argc, argv);
  for (const rbt_test *test = rbt_first_test; test; test = test->next)
    testing::RegisterTest(test->suite, test->name, nullptr, nullptr, test->file,
                          static_cast<int>(test->line), [test] { return new IsolatedTest(*test); });
  return RUN_ALL_TESTS();
}
