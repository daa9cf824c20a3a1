/* The tests' framework. RBT_TEST runs its body in a process and a folder of its own, so tests pass
 * in any order and one that crashes fails alone. This header follows the source under test, so it
 * includes no system header. */
#ifndef RBT_TEST_H
#define RBT_TEST_H

#include "rbt_support.h"

#ifdef __cplusplus
extern "C" {
#endif

struct rbt_test {
  const char *suite, *name, *file;
  long line;
  rbt_entry body;
  struct rbt_test *next;
  unsigned row;
};
extern struct rbt_test *rbt_first_test;
void rbt_register(struct rbt_test *test);

enum rbt_verdict { RBT_TEST_PASSED, RBT_TEST_FAILED, RBT_TEST_SKIPPED };
enum rbt_verdict rbt_run_isolated(const struct rbt_test *test);
/* Of the running test, in its table. */
extern unsigned rbt_row;
void rbt_run_body(rbt_entry body);
/* Why the last test did not pass. */
const char *rbt_explanation(void);

int rbt_expect(int holds, const char *text, const char *file, unsigned line);
int rbt_expect_integer(rbt_signed_word actual, rbt_signed_word expected, const char *text,
                       const char *file, unsigned line);
int rbt_expect_real(double actual, double expected, int is_float, const char *text,
                    const char *file, unsigned line);
int rbt_expect_string(const char *actual, const char *expected, const char *text, const char *file,
                      unsigned line);

/* Ends the test with no verdict. */
void rbt_skip(const char *reason);

/* Whether the call throws an exception of the type with this name. */
int rbt_call_throws(const char *type, rbt_entry call);
/* The rest of the test must end the process with this status. */
void rbt_expect_exit(int status);
/* The rest of the test must end in a longjmp with this value, to a buffer that it has not set. */
void rbt_expect_jump(int value);
extern int rbt_awaited_jump;
/* From here on, the test fails if it loses memory, however it ends, and not if it throws. */
void rbt_watch_for_leaks(void);
/* Looks for them now, while the test's variables still hold what the call gave back. */
void rbt_expect_no_leak(void);

/* Makes every call of `function` a call of `stub`. */
void rbt_redirect(rbt_entry function, rbt_entry stub);

#ifdef __cplusplus
}
#endif

#define rbt_same_bytes(actual, expected, size)                                                     \
  (__builtin_memcmp((const void *)(actual), expected, size) == 0)

#define RBT_REDIRECT(symbol, stub)                                                                 \
  void stub##_original(void) __asm__(symbol);                                                      \
  __attribute__((constructor)) static void stub##_install(void) {                                  \
    rbt_redirect(stub##_original, (rbt_entry)(stub));                                              \
  }

#define RBT_TEST(suite, name)                                                                      \
  static void rbt_body_##suite##_##name(void);                                                     \
  __attribute__((constructor)) static void rbt_register_##suite##_##name(void) {                   \
    static struct rbt_test test = {#suite, #name, __FILE__, __LINE__, rbt_body_##suite##_##name,   \
                                   0,      0};                                                     \
    rbt_register(&test);                                                                           \
  }                                                                                                \
  static void rbt_body_##suite##_##name(void)

/* A test for each `row` of an array of structs, named by its member `name`. */
#define RBT_TEST_EACH(suite, rows)                                                                 \
  static void rbt_body_##rows(__typeof__(&(rows)[0]) row);                                         \
  static void rbt_run_##rows(void) { rbt_body_##rows(&(rows)[rbt_row]); }                          \
  __attribute__((constructor)) static void rbt_register_##rows(void) {                             \
    static struct rbt_test tests[sizeof(rows) / sizeof *(rows)];                                   \
    unsigned i;                                                                                    \
    for (i = 0; i < sizeof(rows) / sizeof *(rows); ++i) {                                          \
      const struct rbt_test test = {#suite, 0, __FILE__, __LINE__, rbt_run_##rows, 0, 0};          \
      tests[i] = test;                                                                             \
      tests[i].name = (rows)[i].name;                                                              \
      tests[i].row = i;                                                                            \
      rbt_register(&tests[i]);                                                                     \
    }                                                                                              \
  }                                                                                                \
  static void rbt_body_##rows(__typeof__(&(rows)[0]) row)

/* Tests call what is deprecated too, make some calls only for their effects, and pass odd formats.
 */
#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wformat-extra-args"
#pragma GCC diagnostic ignored "-Wformat-security"
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wformat-zero-length"
#endif
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wunused-result"

#define RBT_EXPECT_TRUE(condition) rbt_expect(!!(condition), #condition, __FILE__, __LINE__)
#define RBT_EXPECT_FALSE(condition) rbt_expect(!(condition), "not " #condition, __FILE__, __LINE__)
#define RBT_EXPECT_EQ(actual, expected)                                                            \
  rbt_expect_integer((rbt_signed_word)(actual), (rbt_signed_word)(expected), #actual, __FILE__,    \
                     __LINE__)
#define RBT_EXPECT_FLOAT_EQ(actual, expected)                                                      \
  rbt_expect_real(actual, expected, 1, #actual, __FILE__, __LINE__)
#define RBT_EXPECT_DOUBLE_EQ(actual, expected)                                                     \
  rbt_expect_real(actual, expected, 0, #actual, __FILE__, __LINE__)
#define RBT_EXPECT_STREQ(actual, expected)                                                         \
  rbt_expect_string(actual, expected, #actual, __FILE__, __LINE__)
#define RBT_ASSERT_TRUE(condition) (RBT_EXPECT_TRUE(condition) ? (void)0 : rbt_end_test())
#define RBT_ASSERT_EQ(actual, expected) (RBT_EXPECT_EQ(actual, expected) ? (void)0 : rbt_end_test())

/* A file defines it when the program has one of these names itself. */
#ifndef RBT_LONG_NAMES
#define EXPECT_TRUE(condition) RBT_EXPECT_TRUE(condition)
#define EXPECT_FALSE(condition) RBT_EXPECT_FALSE(condition)
#define EXPECT_EQ(actual, expected) RBT_EXPECT_EQ(actual, expected)
#define EXPECT_FLOAT_EQ(actual, expected) RBT_EXPECT_FLOAT_EQ(actual, expected)
#define EXPECT_DOUBLE_EQ(actual, expected) RBT_EXPECT_DOUBLE_EQ(actual, expected)
#define EXPECT_STREQ(actual, expected) RBT_EXPECT_STREQ(actual, expected)
#define ASSERT_TRUE(condition) RBT_ASSERT_TRUE(condition)
#define ASSERT_EQ(actual, expected) RBT_ASSERT_EQ(actual, expected)
#endif

#endif
