/* The values that contracts speak of, and what a contract's check leaves behind when it fails.
 *
 * Integers, reals and truth values are plain C: rbt_int, double and int. Everything else, and
 * every element of a collection, is an rbt_value. Values never change, and live in an arena.
 *
 * An operation outside its domain, or past a limit, sets rbt_fault and gives a harmless result.
 * The check that it is part of then reports that the contract could not be evaluated.
 *
 * This is read after text that is already preprocessed, in any dialect from C89 to C++20, so it
 * includes nothing. */
#ifndef RBT_VALUE_H
#define RBT_VALUE_H
#ifdef __cplusplus
extern "C" {
#endif

#define RBT_VALUE_INLINE static __inline__ __attribute__((__always_inline__, __unused__))

typedef __INT64_TYPE__ rbt_long;
typedef __UINT64_TYPE__ rbt_unsigned_long;
/* The arithmetic of rbt_bits wraps. gcc has nothing wider than 64 bits for a 32-bit processor. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 rbt_int;
__extension__ typedef unsigned __int128 rbt_bits;
#else
typedef rbt_long rbt_int;
typedef rbt_unsigned_long rbt_bits;
#endif
enum { RBT_SIGN_BIT = 8 * sizeof(rbt_int) - 1 };

enum rbt_value_kind {
  RBT_IS_NIL,
  RBT_IS_BOOL,
  RBT_IS_CHAR,
  RBT_IS_INT,
  RBT_IS_ENUMERATOR,
  /* The address of one of the program's objects. */
  RBT_IS_HANDLE,
  RBT_IS_REAL,
  RBT_IS_SEQUENCE,
  /* A sequence that is shown in quotes. */
  RBT_IS_STRING,
  RBT_IS_SET,
  RBT_IS_MAP,
  RBT_IS_RECORD
};

/* All zeros is nil. An optional value that is not nil is that value itself. */
typedef struct rbt_value {
  int kind;
  /* The count of elements, pairs or fields; an enumerator's position; an integer's top 32 bits. */
  int size;
  union {
    rbt_unsigned_long low;
    double real;
    /* Sets are ascending. A map's keys and values alternate, and its keys are ascending. */
    struct rbt_value *items;
    const char *names;
  } as __attribute__((__aligned__(8))); /* With or without -malign-double. */
} rbt_value;

/* ---- Evaluation ---- */

enum {
  /* Of one check: rounds of quantifiers and comprehensions, and calls of recursive helpers. */
  RBT_MAX_STEPS = 1 << 22,
  RBT_MAX_STACK_BYTES = 1 << 22,
  RBT_MAX_ELEMENTS = 1 << 20,
  RBT_SMALL_SIZE = 256
};

/* The arena's fill. Setting it back to an earlier reading frees the values made since; a test
 * starts by setting it to 0. */
extern unsigned long rbt_arena_used;

/* Why the running check cannot be evaluated, or null. */
extern const char *rbt_fault;
/* The faults that only a limit causes. */
extern const char rbt_too_costly[], rbt_too_deep[];
/* The fault of what nothing decides: a function whose axioms give it no value for its arguments, or
 * a quantifier that was only sampled. */
extern const char rbt_left_open[];
/* Sets that fault, also in place of rbt_too_deep. Returns 0. */
int rbt_leave_open(void);
/* The fault of a claim about memory that only AddressSanitizer could decide. */
extern const char rbt_unsanitized[];
/* Whether the fault is one of those two or an overflow, which blame neither code nor contract. */
int rbt_lacks_verdict(void);
/* If it is, clears the fault and gives 1. */
int rbt_pass_over(void);
/* Keeps the first reason. Returns 0. */
int rbt_undefined(const char *reason);

/* Checks do not nest. */
extern struct rbt_running_check {
  unsigned long serial, arena_start, stack_start;
  long steps_left;
  /* Of recursive helpers: how many are running, and whether the outermost got a large number. */
  int depth, starts_large;
  /* Why a false verdict would mean nothing, though a true one stands. */
  const char *doubt;
  /* Whether rbt_surely has taken a guard for false because of a fault. */
  int has_forgiven;
  /* Whether it has read memory that is not valid. */
  int has_strayed;
  /* Whether it judges the call that the test is of, and whether a sanitized target will too. */
  int is_own_call, has_sanitized_twin;
} rbt_running;

RBT_VALUE_INLINE void rbt_begin_check(void) {
  rbt_fault = rbt_running.doubt = 0; /* NOLINT(modernize-use-nullptr): this is C too */
  rbt_running.depth = rbt_running.has_forgiven = rbt_running.has_strayed = 0;
  rbt_running.serial++;
  rbt_running.arena_start = rbt_arena_used;
  rbt_running.stack_start = (unsigned long)__builtin_frame_address(0);
  rbt_running.steps_left = RBT_MAX_STEPS;
}
RBT_VALUE_INLINE int rbt_end_check(int verdict) {
  rbt_arena_used = rbt_running.arena_start;
  return verdict;
}
/* Whether a loop may make another round. */
RBT_VALUE_INLINE int rbt_go_on(void) {
  return --rbt_running.steps_left < 0 ? rbt_undefined(rbt_too_costly) : !rbt_fault;
}
/* Recursion that fills the stack is endless if it started from small numbers and little data, and
 * otherwise only too costly. Returns 0. */
int rbt_stack_is_full(void);
RBT_VALUE_INLINE int rbt_is_large(rbt_int a) { return a > RBT_SMALL_SIZE || a < -RBT_SMALL_SIZE; }
/* Whether a recursive helper may run. When it has its result, it takes 1 from the depth. */
RBT_VALUE_INLINE int rbt_go_deeper(int has_large_argument) {
  const long used = (long)(rbt_running.stack_start - (unsigned long)__builtin_frame_address(0));
  if (rbt_running.depth++ == 0)
    rbt_running.starts_large = has_large_argument;
  return used > RBT_MAX_STACK_BYTES ? rbt_stack_is_full() : rbt_go_on();
}
/* For a guard, which is false where it cannot be evaluated. */
RBT_VALUE_INLINE int rbt_surely(int truth) {
  if (!rbt_fault)
    return truth;
  if (rbt_fault != rbt_too_costly)
    rbt_fault = 0; /* NOLINT(modernize-use-nullptr): this is C too */
  rbt_running.depth = 0;
  rbt_running.has_forgiven = 1;
  return 0;
}

/* A conjunction is false if one part is, even after parts that have no verdict; likewise a
 * disjunction, and a quantifier. `unsure` starts as null and keeps why such a part had none.
 * Gives whether to stop at this part: because it `settles` the whole, or because of a fault. */
int rbt_set_aside(const char **unsure);
RBT_VALUE_INLINE int rbt_stops_at(int settles, const char **unsure) {
  return rbt_fault ? !rbt_set_aside(unsure) : settles;
}
/* Whether a premise is known to hold. */
RBT_VALUE_INLINE int rbt_applies(int premise, const char **unsure) {
  return rbt_stops_at(premise, unsure) && !rbt_fault;
}
/* For a whole that no part has settled. */
RBT_VALUE_INLINE int rbt_conclude(int truth, const char *unsure) {
  if (unsure)
    rbt_undefined(unsure);
  return truth;
}

/* What a recursive helper over integers gave earlier in the running check. A key is a number that
 * stands for the helper, then its arguments. */
enum { RBT_MAX_KEY = 8 };
int rbt_recall(const rbt_int *key, int size, rbt_int *result);
rbt_int rbt_remember(const rbt_int *key, int size, rbt_int result);

/* ---- Verdicts ---- */

/* The numbers are those of the driver's rbt_failure_kind. */
enum rbt_breach_kind {
  RBT_BROKEN_POST = 0,
  RBT_BROKEN_INVARIANT = 1,
  RBT_BROKEN_TYPE = 2,
  RBT_BROKEN_FRAME = 3,
  RBT_BROKEN_PRE = 4,
  RBT_BROKEN_REPRESENTATION = 5,
  RBT_BROKEN_EXPECT = 6,
  RBT_BROKEN_LAW = 7,
  RBT_NOT_EVALUATED = 14
};

/* Why the last check that returned 0 did so. */
extern struct rbt_breach_record {
  enum rbt_breach_kind kind;
  const char *clause, *file;
  unsigned line;
  /* The actual values, "x = 3, s = {1, 2}", cut short with "..." where they do not fit. */
  char detail[1024];
} rbt_breach;

/* Fills in rbt_breach, with the kind RBT_NOT_EVALUATED if there is a fault. Returns 0. */
int rbt_broken(enum rbt_breach_kind kind, const char *clause, const char *file, unsigned line);
/* Empties the detail. Handles are shown as #1, #2 and so on, in the order met since. */
void rbt_begin_detail(void);
/* Adds "name = value" to the detail. */
void rbt_explain(const char *name, rbt_value value);
/* Appends the value, in the specification language, to the string in `text`. */
void rbt_show(char *text, unsigned long capacity, rbt_value value);

/* ---- Integers, which never wrap ---- */

#define RBT_OVERFLOW "an integer is too large to compute with"
RBT_VALUE_INLINE rbt_int rbt_add(rbt_int a, rbt_int b) {
  return __builtin_add_overflow(a, b, &a) ? rbt_undefined(RBT_OVERFLOW) : a;
}
RBT_VALUE_INLINE rbt_int rbt_subtract(rbt_int a, rbt_int b) {
  return __builtin_sub_overflow(a, b, &a) ? rbt_undefined(RBT_OVERFLOW) : a;
}
RBT_VALUE_INLINE rbt_int rbt_negate(rbt_int a) { return rbt_subtract(0, a); }
RBT_VALUE_INLINE rbt_int rbt_abs(rbt_int a) { return a < 0 ? rbt_negate(a) : a; }
RBT_VALUE_INLINE int rbt_is_long(rbt_int a) { return a == (rbt_long)a; }
rbt_int rbt_multiply_wide(rbt_int a, rbt_int b);
RBT_VALUE_INLINE rbt_int rbt_multiply(rbt_int a, rbt_int b) {
  return sizeof a > sizeof(rbt_long) && rbt_is_long(a) && rbt_is_long(b)
             ? (rbt_int)(rbt_long)a * (rbt_long)b
             : rbt_multiply_wide(a, b);
}
rbt_int rbt_divide(rbt_int a, rbt_int b);
rbt_int rbt_rem(rbt_int a, rbt_int b);
rbt_int rbt_mod(rbt_int a, rbt_int b);
rbt_int rbt_power(rbt_int base, rbt_int exponent);
rbt_int rbt_shift_left(rbt_int a, rbt_int count);
rbt_int rbt_shift_right(rbt_int a, rbt_int count);
RBT_VALUE_INLINE rbt_int rbt_min(rbt_int a, rbt_int b) { return a < b ? a : b; }
RBT_VALUE_INLINE rbt_int rbt_max(rbt_int a, rbt_int b) { return a < b ? b : a; }
rbt_int rbt_floor(double a);
double rbt_divide_reals(double a, double b);
double rbt_mod_reals(double a, double b);

/* ---- Boxing ---- */

RBT_VALUE_INLINE rbt_value rbt_scalar(int kind, int size, rbt_unsigned_long low) {
  rbt_value value;
  value.kind = kind;
  value.size = size;
  value.as.low = low;
  return value;
}
RBT_VALUE_INLINE rbt_value rbt_nil(void) { return rbt_scalar(RBT_IS_NIL, 0, 0); }
RBT_VALUE_INLINE rbt_value rbt_of_bool(int a) { return rbt_scalar(RBT_IS_BOOL, 0, a != 0); }
/* A boxed integer has 96 bits. */
RBT_VALUE_INLINE rbt_value rbt_of_int(rbt_int a) {
  const rbt_int high = a >> 32 >> 32;
  if (high != (int)high)
    rbt_undefined(RBT_OVERFLOW);
  return rbt_scalar(RBT_IS_INT, (int)high, (rbt_unsigned_long)a);
}
/* The code of a character of 8 bits is from 0 to 255. */
RBT_VALUE_INLINE rbt_value rbt_of_char(rbt_int code) {
  rbt_value value = rbt_of_int(code);
  value.kind = RBT_IS_CHAR;
  return value;
}
RBT_VALUE_INLINE rbt_value rbt_of_real(double a) {
  rbt_value value = rbt_scalar(RBT_IS_REAL, 0, 0);
  value.as.real = a;
  return value;
}
/* `names` has those of the whole enumeration, between spaces: "red green". */
RBT_VALUE_INLINE rbt_value rbt_of_enumerator(rbt_int position, const char *names) {
  rbt_value value = rbt_scalar(RBT_IS_ENUMERATOR, (int)position, 0);
  value.as.names = names;
  return value;
}

RBT_VALUE_INLINE rbt_value rbt_of_handle(const volatile void *object) {
  return object ? rbt_scalar(RBT_IS_HANDLE, 0, (unsigned long)object) : rbt_nil();
}

/* What a contract observes before a call has no value where asking for it was a fault. */
RBT_VALUE_INLINE rbt_value rbt_unasked(void) { return rbt_scalar(RBT_IS_NIL, 0, 1); }
RBT_VALUE_INLINE int rbt_is_unasked(rbt_value a) { return a.kind == RBT_IS_NIL && a.as.low == 1; }
RBT_VALUE_INLINE rbt_value rbt_if_defined(rbt_value a) { return rbt_surely(1) ? a : rbt_unasked(); }
RBT_VALUE_INLINE rbt_value rbt_as_asked(rbt_value a) {
  return rbt_is_unasked(a) ? (rbt_undefined("it had no value before the call"), rbt_nil()) : a;
}

/* Of a boolean, a character, an integer or an enumerator. */
RBT_VALUE_INLINE rbt_int rbt_to_int(rbt_value a) {
  return a.kind == RBT_IS_ENUMERATOR ? a.size : (rbt_int)((rbt_bits)a.size << 32 << 32 | a.as.low);
}
RBT_VALUE_INLINE int rbt_to_bool(rbt_value a) { return a.as.low != 0; }
RBT_VALUE_INLINE double rbt_to_real(rbt_value a) {
  return a.kind == RBT_IS_REAL ? a.as.real : (double)rbt_to_int(a);
}
RBT_VALUE_INLINE int rbt_is_nil(rbt_value a) { return a.kind == RBT_IS_NIL; }
/* An optional value, used as a plain one. */
rbt_value rbt_present(rbt_value a);

/* ---- Building ---- */

/* A sequence of `size` items that the caller then sets, as in `s.as.items[i] = rbt_of_int(x)`. */
rbt_value rbt_new_sequence(long size);
/* Likewise, with one item for each field. `names` is "id balance". */
rbt_value rbt_new_record(const char *names, long size);
/* Grows a sequence that began as rbt_new_sequence(0) and that only this function has changed. */
void rbt_append(rbt_value *sequence, rbt_value item);
/* These take over a sequence that was just built. A map's has keys and values in turn, and the
 * last value of a key counts. The size of the result shows whether there were duplicates. */
rbt_value rbt_into_string(rbt_value characters);
rbt_value rbt_into_set(rbt_value elements);
rbt_value rbt_into_map(rbt_value keys_and_values);

rbt_value rbt_of_bytes(const char *bytes, long size);
rbt_value rbt_of_string(const char *text);
/* Each takes `count` more arguments, which are rbt_values. */
rbt_value rbt_sequence(int count, ...);
rbt_value rbt_set(int count, ...);
rbt_value rbt_map(int count, ...);
rbt_value rbt_record(const char *names, int count, ...);
/* The set from `first` to `last`, inclusive. */
rbt_value rbt_range(rbt_int first, rbt_int last);

/* ---- Any value ---- */

/* A total order. Numbers of any kind compare by value; NaN equals itself and comes last. */
int rbt_compare(rbt_value a, rbt_value b);
int rbt_equal(rbt_value a, rbt_value b);
/* The elements of a sequence or set, or the pairs of a map. */
RBT_VALUE_INLINE rbt_int rbt_size(rbt_value a) { return a.size; }
/* Of a sequence, a set, or the keys of a map. */
int rbt_contains(rbt_value collection, rbt_value element);
rbt_value rbt_least(rbt_value collection);
rbt_value rbt_greatest(rbt_value collection);
rbt_int rbt_sum(rbt_value integers);
double rbt_sum_of_reals(rbt_value numbers);
rbt_int rbt_product(rbt_value integers);
double rbt_product_of_reals(rbt_value numbers);

/* ---- Sequences and records, indexed from 0 ---- */

RBT_VALUE_INLINE rbt_value rbt_at(rbt_value a, rbt_int index) {
  if (index >= 0 && index < a.size)
    return a.as.items[(long)index];
  rbt_undefined("an index is outside its sequence");
  return rbt_nil();
}
rbt_value rbt_head(rbt_value sequence);
rbt_value rbt_tail(rbt_value sequence);
/* From `first` to `last` inclusive, both counted from 1. Empty if `last` is the smaller. */
rbt_value rbt_slice(rbt_value sequence, rbt_int first, rbt_int last);
rbt_value rbt_conc(rbt_value a, rbt_value b);
rbt_value rbt_elems(rbt_value sequence);
rbt_value rbt_modify(rbt_value record, int field, rbt_value value);

/* ---- Sets ---- */

rbt_value rbt_union(rbt_value a, rbt_value b);
rbt_value rbt_inter(rbt_value a, rbt_value b);
rbt_value rbt_diff(rbt_value a, rbt_value b);
int rbt_subset(rbt_value a, rbt_value b);
int rbt_psubset(rbt_value a, rbt_value b);

/* ---- Maps ---- */

RBT_VALUE_INLINE rbt_value rbt_key_at(rbt_value map, long pair) { return map.as.items[2 * pair]; }
RBT_VALUE_INLINE rbt_value rbt_value_at(rbt_value map, long pair) {
  return map.as.items[2 * pair + 1];
}
rbt_value rbt_apply(rbt_value map, rbt_value key);
rbt_value rbt_dom(rbt_value map);
rbt_value rbt_rng(rbt_value map);
rbt_value rbt_override(rbt_value map, rbt_value changes);
rbt_value rbt_domrt(rbt_value keys, rbt_value map);
rbt_value rbt_domrb(rbt_value keys, rbt_value map);
rbt_value rbt_rngrt(rbt_value map, rbt_value values);
rbt_value rbt_rngrb(rbt_value map, rbt_value values);

#ifdef __cplusplus
}
#endif
#endif
