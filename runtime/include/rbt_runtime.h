/* What instrumented code and harnesses may use of the driver. It is read after text that is
 * already preprocessed, in any dialect from C89 to C++20, so it includes nothing. */
#ifndef RBT_RUNTIME_H
#define RBT_RUNTIME_H
#ifdef __cplusplus
extern "C" {
#endif

__extension__ typedef unsigned long long rbt_word;
typedef __INT64_TYPE__ rbt_signed_word;

enum { RBT_MAX_PROBES = 1 << 22, RBT_MAX_ATOMS = 1 << 21 };

/* Probes. A statement stores 1; an outcome counts up and stays at 255. */
extern volatile unsigned char rbt_hits[RBT_MAX_PROBES];

/* An atom calls one of the functions below only while its byte here is set. They keep errno and
 * the floating-point flags. `outcome` is 0 or 1; a switch passes its selector, 0 and 0. One that
 * has a result gives the outcome to go on with, which differs only in a mutant. */
extern unsigned char rbt_watch[RBT_MAX_ATOMS];
int rbt_log_signed(unsigned atom, rbt_word left, rbt_word right, int outcome);
int rbt_log_unsigned(unsigned atom, rbt_word left, rbt_word right, int outcome);
int rbt_log_real(unsigned atom, double left, double right, int outcome);
int rbt_log_pointers(unsigned atom, const volatile void *left, const volatile void *right,
                     int outcome);
void rbt_log_bytes(unsigned atom, const void *left, __SIZE_TYPE__ left_size, const void *right,
                   __SIZE_TYPE__ right_size, int outcome);
/* Reads up to each string's NUL, and at most `limit` bytes. */
void rbt_log_strings(unsigned atom, const char *left, const char *right, __SIZE_TYPE__ limit,
                     int outcome);
int rbt_log_outcome(unsigned atom, int outcome);

/* One more than the probe whose statement is dropped or whose sign is changed; 0 for none. */
extern unsigned rbt_mutated_probe;
/* For each use of that mutant. It gives 1, or ends a test that has used it too often. */
int rbt_use_mutant(void) __attribute__((__cold__, __nothrow__));

/* Whether the test is to call the unit's observer of this number. Until it is next asked, what goes
 * wrong is then that observer's doing. */
enum { RBT_MOST_OBSERVERS = 32 };
int rbt_observes(unsigned observer);

/* What rbt_hazards.h checks. An array that ends a struct may lie in a longer block, so to pass its
 * end is only a reason to try the input under the sanitizers. */
enum rbt_operation {
  RBT_ADD,
  RBT_SUBTRACT,
  RBT_MULTIPLY,
  RBT_DIVIDE,
  RBT_SHIFT,
  RBT_SHIFT_COUNT,
  RBT_DIVISOR,
  RBT_CONVERT,
  RBT_INDEX,
  RBT_LAST_MEMBER_INDEX,
  RBT_COPY,
  RBT_LAST_MEMBER_COPY,
  RBT_ELEMENT,
  RBT_CONTENT,
  RBT_UNSET,
  RBT_NO_RESULT
};
/* For an operation that is watched or has gone wrong. It may end the test. */
void rbt_note_operation(unsigned atom, unsigned probe, int operation, rbt_word left, rbt_word right,
                        rbt_word most, int wrong) __attribute__((__cold__, __nothrow__));

/* Before each va_arg, with the model::ArgumentKind of its type. It may drop the test. */
void rbt_take_argument(unsigned kind, int is_tested) __attribute__((__nothrow__));

unsigned rbt_enter_checks(unsigned entry) __attribute__((__nothrow__));
void rbt_leave_checks(const unsigned *is_unit) __attribute__((__nothrow__));
void rbt_refuse(unsigned is_unit, unsigned refusal) __attribute__((__nothrow__));

/* A harness puts the first two around each call. When it ends, the heap blocks that calls have made
 * must be within reach, but for those that the bytes given to rbt_hand_over point to. */
void rbt_begin_call(void);
void rbt_end_call(void);
void rbt_hand_over(const volatile void *object, __SIZE_TYPE__ size);
#if defined RBT_TRACKS_BLOCKS
#define RBT_BEGIN_CALL() rbt_begin_call()
#define RBT_END_CALL() rbt_end_call()
#define RBT_HAND_OVER(variable) rbt_hand_over(__builtin_addressof(variable), sizeof(variable))
#else
#define RBT_BEGIN_CALL() ((void)0)
#define RBT_END_CALL() ((void)0)
#define RBT_HAND_OVER(variable) ((void)0)
#endif

/* A harness asks this when all is ready for the call under test. A test that fails is run again
 * without that call, to learn whether the failure needs it. */
int rbt_skips_call(void) __attribute__((__nothrow__));
#ifdef RBT_PROOF
#define RBT_SKIPS_CALL() 0
#else
#define RBT_SKIPS_CALL() rbt_skips_call()
#endif

/* The harness: one entry for each unit, null where the unit is skipped. An entry reads its input
 * from rbt_input, makes the call and returns. */
typedef void (*rbt_entry)(void);
extern const rbt_entry rbt_entries[];
extern const rbt_word *rbt_input;

/* What is asked of the running test. */
enum {
  /* Give outputs, steps and failures' details. Set only for the few tests that are kept. */
  RBT_DESCRIBE = 1,
  /* Make the call even if `pre` is false, and judge nothing. */
  RBT_OUTSIDE_PRE = 2,
  RBT_INVARIANTS_AT_STATEMENTS = 4,
  /* For a schema: see rbt_sequences.h. */
  RBT_SHARE_PREFIXES = 8,
  RBT_OFFER_STATE = 16,
  /* See model::Unit::isOfLibrary. */
  RBT_OF_LIBRARY = 32,
  /* The input starts with an rbt_trial. */
  RBT_TRIAL = 64
};
extern unsigned rbt_mode;

/* Zeroed memory that lasts until the test ends and that the code under test must not free. In a
 * sanitized target it is a heap block of exactly that size. */
void *rbt_allocate(__SIZE_TYPE__ size);

/* Under RBT_DESCRIBE, appends a word to a value of the unit's output shape. */
void rbt_output(rbt_word word);

/* Under RBT_DESCRIBE, adds a call of a sequence and the state after it. With "" as the call it
 * gives the last step its state, so that a call which never returns is shown too. */
void rbt_step(const char *call, const char *state);

/* The input is outside `pre`, or a call that the test itself makes on the way to the one under
 * test is. Unless RBT_OUTSIDE_PRE is set the entry then returns without making the call. */
void rbt_reject(void);

/* What a limit kept a test from checking. The report counts the tests of each kind. */
enum rbt_omission {
  RBT_COSTLY_CHECK,
  RBT_LARGE_MEMORY,
  RBT_OPEN_CLAUSE,
  RBT_LATE_CALL,
  RBT_UNKNOWN_MEMORY,
  RBT_OTHER_THREAD,
  RBT_FAILED_CLEAN_UP,
  RBT_JUMP_OUT,
  RBT_NO_MEMORY,
  RBT_UNMAPPED,
  RBT_ODD_DEVICE,
  RBT_OMISSIONS
};
void rbt_omit(enum rbt_omission omission);

/* A contract gave the test a verdict. */
void rbt_judged(void);

enum rbt_failure_kind {
  RBT_POSTCONDITION,
  RBT_INVARIANT,
  RBT_TYPE,
  RBT_FRAME,
  RBT_PRECONDITION,
  RBT_REPRESENTATION,
  RBT_EXPECT,
  RBT_LAW,
  RBT_CRASH,
  RBT_HANG,
  RBT_EXIT,
  RBT_EXCEPTION,
  RBT_MEMORY,
  RBT_UNDEFINED,
  RBT_SPECIFICATION
};

/* Records the test's first failure and returns. Kind, clause and place make its cause; `detail`
 * has the actual values. The strings are copied, and `file` and `detail` may be null. */
void rbt_fail(enum rbt_failure_kind kind, const char *clause, const char *file, unsigned line,
              const char *detail);
int rbt_has_failed(void);

/* Ends the test at once, from any depth, and runs no destructor. */
void rbt_end_test(void) __attribute__((__noreturn__));

#ifdef __cplusplus
}
#endif
#endif
