/* What the instrumenter's insertions call. Valid from C89 to C++20, and in constant expressions.
 * An atom's two outcomes are consecutive probes, the true one first. The macros take only numbers,
 * never the user's text, which may hold line markers and pragmas.
 *
 * By default probes serve the search. Under RBT_MEASURE and RBT_PROOF they are calls that mark
 * places in LLVM IR, for the pass that adds counters and for the prover. */
#ifndef RBT_PROBES_H
#define RBT_PROBES_H

#include "rbt_runtime.h"

#define RBT_INLINE static __inline__ __attribute__((__always_inline__, __nodebug__, __unused__))
/* Unoptimised and sanitized, a copy of a probe is many times larger and slower than a call of it.
 */
#if __has_feature(address_sanitizer) && !defined __OPTIMIZE__
#define RBT_OWN_CODE                                                                               \
  static __attribute__((__nodebug__, __unused__, __no_sanitize__("address", "undefined")))
#else
#define RBT_OWN_CODE RBT_INLINE
#endif
#if defined __cplusplus && __cplusplus >= 201103L
#define RBT_PROBE RBT_OWN_CODE constexpr
#define RBT_IS_CONSTANT __builtin_is_constant_evaluated()
#define RBT_AT_RUN_TIME(action) (__builtin_is_constant_evaluated() ? 0 : ((action), 0))
#else
#define RBT_PROBE RBT_OWN_CODE
#define RBT_IS_CONSTANT 0
#define RBT_AT_RUN_TIME(action) ((action), 0)
#endif
#ifdef __cplusplus
#define RBT_BOOL bool
#define RBT_TRUTH_OF static_cast<bool>
extern "C" {
#else
#define RBT_BOOL int
#define RBT_TRUTH_OF !!
#endif

/* For the hooks of functions that have contracts: see rbt_monitors.h. */
int rbt_is_nested_call(unsigned function);
/* What a loop with ACSL annotations keeps from one turn to the next. */
struct rbt_turn {
  int is_later;
  __extension__ __int128 variant;
};
int rbt_check_watched(unsigned function, unsigned line);

#if defined RBT_MEASURE || defined RBT_PROOF
void rbt_reach(unsigned probe) __attribute__((__nothrow__));
void rbt_decide(unsigned probe, int outcome) __attribute__((__nothrow__));
#define RBT_COUNT rbt_reach
#define RBT_MARK rbt_reach
#define RBT_WATCHED(atom) 0
#define RBT_COUNT_OUTCOME(atom, probe, outcome) (rbt_reach(probe), outcome)
#else
RBT_OWN_CODE void rbt_count(unsigned probe) {
  const unsigned char count = rbt_hits[probe];
  rbt_hits[probe] = count + (count != 255);
}
RBT_OWN_CODE void rbt_mark(unsigned probe) { rbt_hits[probe] = 1; }
#define RBT_COUNT rbt_count
#define RBT_MARK rbt_mark
#define RBT_WATCHED(atom) __builtin_expect(rbt_watch[atom], 0)
RBT_OWN_CODE int rbt_count_outcome(unsigned atom, unsigned probe, int outcome) {
  rbt_count(probe);
  return RBT_WATCHED(atom) ? rbt_log_outcome(atom, outcome) : outcome;
}
#define RBT_COUNT_OUTCOME rbt_count_outcome
#endif
#define RBT_LOG(atom, call) (RBT_WATCHED(atom) ? (void)(call) : (void)0)

#ifdef __cplusplus
}
#endif

/* Each is 0. */
#define RBT_STATEMENT(probe) RBT_AT_RUN_TIME(RBT_MARK(probe))
#define RBT_CASE(probe) RBT_AT_RUN_TIME(RBT_COUNT(probe))

/* One target has all the mutants, and a test switches one on. */
#ifdef RBT_MUTANTS
#define RBT_IS_MUTANT(probe)                                                                       \
  (RBT_MARK(probe), __builtin_expect(rbt_mutated_probe == (probe) + 1, 0) && rbt_use_mutant())
/* 1 for a statement that is to be dropped. */
#define RBT_DROPPED(probe) RBT_IS_MUTANT(probe)
/* Stands before the right operand of + or -. */
#define RBT_SIGN(probe, type) (type)(RBT_IS_MUTANT(probe) ? -1 : 1) *
#define RBT_MUTATED(action, outcome) (RBT_IS_CONSTANT ? (outcome) : (action))
#else
#define RBT_DROPPED RBT_STATEMENT
#define RBT_SIGN(probe, type)
#define RBT_MUTATED(action, outcome) (RBT_AT_RUN_TIME((void)(action)) + (outcome))
#endif

#define RBT_TRUE(atom, probe) ((RBT_BOOL)RBT_MUTATED(RBT_COUNT_OUTCOME(atom, probe, 1), 1))
#define RBT_FALSE(atom, probe) ((RBT_BOOL)RBT_MUTATED(RBT_COUNT_OUTCOME(atom, (probe) + 1, 0), 0))

/* A condition stands between RBT_TEST and RBT_TESTED. A proof sees no branch that the code lacks,
 * and none of the hooks' code. */
#ifdef RBT_PROOF
RBT_PROBE RBT_BOOL rbt_outcome(unsigned probe, RBT_BOOL outcome) {
  return RBT_AT_RUN_TIME(rbt_decide(probe, outcome)), outcome;
}
/* clang-format off */
#define RBT_TEST(probe) rbt_outcome(probe, RBT_TRUTH_OF
#define RBT_TESTED(atom, probe) )
/* clang-format on */
#define RBT_HOOKS 0
#else
/* No ?: may choose between two probes. In C++ both are constant expressions, so Clang runs both. */
RBT_PROBE RBT_BOOL rbt_outcome(unsigned probe, RBT_BOOL outcome) {
  return RBT_CASE(probe + !outcome), outcome;
}
/* clang-format off */
#define RBT_TEST(probe) ((RBT_TRUTH_OF
#define RBT_TESTED(atom, probe) && RBT_TRUE(atom, probe)) || RBT_FALSE(atom, probe))
/* clang-format on */
#define RBT_HOOKS 1
#endif

/* The first operand of `a ?: b` stands between RBT_KEEP and RBT_KEPT, and keeps its value. */
/* clang-format off */
#ifdef __cplusplus
template <unsigned atom, unsigned probe, class T> RBT_PROBE T rbt_keep(T &&value) {
  return RBT_TEST(probe)(value)RBT_TESTED(atom, probe), value;
}
#define RBT_KEEP(atom, probe) rbt_keep<atom, probe>(
#define RBT_KEPT(atom, probe) )
#else
#define RBT_KEEP(atom, probe) ({ __auto_type rbt_kept =
#define RBT_KEPT(atom, probe) ; RBT_TEST(probe)(rbt_kept)RBT_TESTED(atom, probe); rbt_kept; })
#endif
/* clang-format on */

#ifdef RBT_MEASURE
/* So that objects are compiled again when the layout of their tables changes. */
#include "rbt_counters.h"
#else
#include "rbt_devices.h"
#include "rbt_hazards.h"
#include "rbt_operands.h"
#endif

#endif
