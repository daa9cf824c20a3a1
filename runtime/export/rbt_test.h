/* The tests' framework. RBT_TEST runs its body in a process and a folder of its own, so tests pass
 * in any order and one that crashes fails alone. Without GoogleTest, the expectations are these. */
#ifndef RBT_TEST_H
#define RBT_TEST_H

#include "rbt_entry.h"

#ifdef __cplusplus
extern "C" {
#endif

struct rbt_test {
  const char *suite, *name;
  rbt_entry run;
  struct rbt_test *next;
};
extern struct rbt_test *rbt_first_test;
void rbt_register(struct rbt_test *test);

enum rbt_verdict { RBT_TEST_PASSED, RBT_TEST_FAILED, RBT_TEST_SKIPPED };
enum rbt_verdict rbt_run_isolated(rbt_entry run);
/* Why the last test did not pass. */
const char *rbt_explanation(void);

int rbt_expect(int holds, const char *text, const char *file, unsigned line);
int rbt_expect_integer(long actual, long expected, const char *text, const char *file,
                       unsigned line);
int rbt_expect_real(double actual, double expected, int is_float, const char *text,
                    const char *file, unsigned line);
int rbt_expect_string(const char *actual, const char *expected, const char *text, const char *file,
                      unsigned line);

/* Makes every call of `function` a call of `stub`. */
void rbt_redirect(rbt_entry function, rbt_entry stub);

#ifdef __cplusplus
}
#endif

#define rbt_same_bytes(actual, expected, size)                                                     \
  (__builtin_memcmp((const void *)(actual), expected, size) == 0)

#define RBT_REDIRECT(symbol, stub)                                                                 \
  RBT_C_LINKAGE void stub##_original(void) __asm__(symbol);                                        \
  __attribute__((constructor)) static void stub##_install(void) {                                  \
    rbt_redirect(stub##_original, (rbt_entry)stub);                                                \
  }

#if defined __cplusplus && defined RBT_GOOGLETEST
#include <gtest/gtest.h>

inline void rbt_run_in_googletest(rbt_entry run) {
  const rbt_verdict verdict = rbt_run_isolated(run);
  if (verdict == RBT_TEST_SKIPPED)
    GTEST_SKIP() << rbt_explanation();
  if (verdict == RBT_TEST_FAILED)
    ADD_FAILURE() << rbt_explanation();
}

#define RBT_TEST(suite, name)                                                                      \
  static void rbt_body_##suite##_##name();                                                         \
  TEST(suite, name) {                                                                              \
    rbt_run_in_googletest([] {                                                                     \
      rbt_run_test(rbt_body_##suite##_##name);                                                     \
      rbt_expect(!HasFailure(), "the expectations above", __FILE__, __LINE__);                     \
    });                                                                                            \
  }                                                                                                \
  static void rbt_body_##suite##_##name()

#else
#define RBT_TEST(suite, name)                                                                      \
  static void rbt_body_##suite##_##name(void);                                                     \
  static void rbt_run_##suite##_##name(void) { rbt_run_test(rbt_body_##suite##_##name); }          \
  __attribute__((constructor)) static void rbt_register_##suite##_##name(void) {                   \
    static struct rbt_test test = {#suite, #name, rbt_run_##suite##_##name, 0};                    \
    rbt_register(&test);                                                                           \
  }                                                                                                \
  static void rbt_body_##suite##_##name(void)

#define EXPECT_TRUE(condition) rbt_expect(!!(condition), #condition, __FILE__, __LINE__)
#define EXPECT_FALSE(condition) rbt_expect(!(condition), "not " #condition, __FILE__, __LINE__)
#define EXPECT_EQ(actual, expected)                                                                \
  rbt_expect_integer((long)(actual), (long)(expected), #actual, __FILE__, __LINE__)
#define EXPECT_FLOAT_EQ(actual, expected)                                                          \
  rbt_expect_real(actual, expected, 1, #actual, __FILE__, __LINE__)
#define EXPECT_DOUBLE_EQ(actual, expected)                                                         \
  rbt_expect_real(actual, expected, 0, #actual, __FILE__, __LINE__)
#define EXPECT_STREQ(actual, expected)                                                             \
  rbt_expect_string(actual, expected, #actual, __FILE__, __LINE__)
#define ASSERT_TRUE(condition) (EXPECT_TRUE(condition) ? (void)0 : rbt_end_test())
#define ASSERT_EQ(actual, expected) (EXPECT_EQ(actual, expected) ? (void)0 : rbt_end_test())
#endif

#endif
