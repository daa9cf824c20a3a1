#include "../../../lib/solve/path/Interruption.h"

#include <gtest/gtest.h>

namespace rbt::solve::path {
namespace {

TEST(Interruption, EndsACheckThatHasNoLimitAndLeavesTheContextUsable) {
  z3::context context;
  z3::solver solver(context, "QF_FD");
  leaveSignalsAlone(solver);
  // To factor the product of two primes of 64 bits.
  const z3::expr first = z3::zext(context.bv_const("first", 64), 64);
  const z3::expr second = z3::zext(context.bv_const("second", 64), 64);
  solver.add(first * second == context.bv_val("18446744073709551557", 128) *
                                   context.bv_val("12764787846358441471", 128));
  const std::atomic<bool> flag = true;
  EXPECT_EQ(Interruption(&flag).check(solver, z3::expr_vector(context)), z3::unknown);
  EXPECT_TRUE(z3::model(context).eval(context.bv_val(1, 8) + 1 == 2).is_true());
}

} // namespace
} // namespace rbt::solve::path
