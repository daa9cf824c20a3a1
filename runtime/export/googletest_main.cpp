// GoogleTest's main. It also runs the tests of C files, which are themselves C.
#include "rbt_test.h"

namespace {

class TestInC : public testing::Test {
public:
  explicit TestInC(rbt_entry run) : run(run) {}
  void TestBody() override { rbt_run_in_googletest(run); }

private:
  rbt_entry run;
};

} // namespace

int main(int argc, char **argv) {
  testing::InitGoogleTest(&argc, argv);
  for (const rbt_test *test = rbt_first_test; test; test = test->next)
    testing::RegisterTest(test->suite, test->name, nullptr, nullptr, __FILE__, __LINE__,
                          [test] { return new TestInC(test->run); });
  return RUN_ALL_TESTS();
}
