/* What the instrumenter's insertions call. Valid from C89 to C++20, and in constant expressions.
 * An atom's two outcomes are consecutive probes, the true one first.
 *
 * By default probes serve the search. RBT_MEASURE makes them exact counters, and RBT_PROOF calls
 * that mark the goals in LLVM IR. */
#ifndef RBT_PROBES_H
#define RBT_PROBES_H

#include "rbt_runtime.h"

#define RBT_INLINE static __inline__ __attribute__((__always_inline__, __nodebug__, __unused__))
#ifdef __cplusplus
#define RBT_BOOL bool
#define RBT_PROBE RBT_INLINE constexpr
#define RBT_AT_RUN_TIME(action) (__builtin_is_constant_evaluated() ? 0 : ((action), 0))
extern "C" {
#else
#define RBT_BOOL int
#define RBT_PROBE RBT_INLINE
#define RBT_AT_RUN_TIME(action) ((action), 0)
#endif

#if defined RBT_MEASURE
extern rbt_word rbt_counts[];
extern char __libc_single_threaded;
RBT_INLINE void rbt_count(unsigned probe) {
  if (__builtin_expect(__libc_single_threaded, 1))
    rbt_counts[probe]++;
  else
    __atomic_fetch_add(&rbt_counts[probe], 1, __ATOMIC_RELAXED);
}
#define rbt_mark rbt_count
#define RBT_WATCHED(atom) 0
#elif defined RBT_PROOF
void rbt_reach(unsigned probe) __attribute__((__nothrow__));
#define rbt_count rbt_reach
#define rbt_mark rbt_reach
#define RBT_WATCHED(atom) 0
#else
RBT_INLINE void rbt_count(unsigned probe) {
  const unsigned char count = rbt_hits[probe];
  rbt_hits[probe] = count + (count != 255);
}
RBT_INLINE void rbt_mark(unsigned probe) { rbt_hits[probe] = 1; }
#define RBT_WATCHED(atom) __builtin_expect(rbt_watch[atom], 0)
#endif
#define RBT_LOG(atom, call) (RBT_WATCHED(atom) ? (call) : (void)0)

#ifdef __cplusplus
}
#endif

RBT_PROBE int rbt_statement(unsigned probe) { return RBT_AT_RUN_TIME(rbt_mark(probe)); }

RBT_PROBE RBT_BOOL rbt_outcome(unsigned probe, RBT_BOOL outcome) {
  return outcome ? (RBT_AT_RUN_TIME(rbt_count(probe)), 1) : RBT_AT_RUN_TIME(rbt_count(probe + 1));
}

RBT_PROBE RBT_BOOL rbt_truth(unsigned atom, unsigned probe, RBT_BOOL outcome) {
  return RBT_AT_RUN_TIME(RBT_LOG(atom, rbt_log_outcome(atom, outcome))), rbt_outcome(probe, outcome);
}

/* `op` is a model::AtomOperator. */
#define RBT_APPLY(op, a, b) \
  (op == 0 ? a == b : op == 1 ? a != b : op == 2 ? a < b : op == 3 ? a <= b : op == 4 ? a > b : a >= b)
#define RBT_COMPARISON(name, type, log) \
  RBT_PROBE RBT_BOOL name(unsigned atom, unsigned probe, int op, type left, type right) { \
    return RBT_AT_RUN_TIME(RBT_LOG(atom, log(atom, left, right, RBT_APPLY(op, left, right)))), \
           rbt_outcome(probe, RBT_APPLY(op, left, right)); \
  }
RBT_COMPARISON(rbt_signed, long long, rbt_log_signed)
RBT_COMPARISON(rbt_unsigned, unsigned long long, rbt_log_unsigned)
RBT_COMPARISON(rbt_real, double, rbt_log_real)
RBT_COMPARISON(rbt_pointers, const volatile void *, rbt_log_pointers)

RBT_PROBE int rbt_selector(unsigned atom, RBT_BOOL is_signed, rbt_word value) {
  return RBT_AT_RUN_TIME(RBT_LOG(atom, (is_signed ? rbt_log_signed : rbt_log_unsigned)(atom, value, 0, 0)));
}
RBT_PROBE int rbt_case(unsigned probe) { return RBT_AT_RUN_TIME(rbt_count(probe)); }

/* The library's comparisons, which log after the call has shown that the operands can be read. */
#define RBT_STRING_CALL(type, name, limit, parameters, arguments) \
  RBT_INLINE type rbt_##name parameters { \
    type result = __builtin_##name arguments; \
    RBT_LOG(atom, rbt_log_strings(atom, a, b, limit, !result)); \
    return result; \
  }
#define RBT_TWO (unsigned atom, const char *a, const char *b)
#define RBT_THREE (unsigned atom, const char *a, const char *b, __SIZE_TYPE__ n)
RBT_STRING_CALL(int, strcmp, -1, RBT_TWO, (a, b))
RBT_STRING_CALL(int, strcasecmp, -1, RBT_TWO, (a, b))
RBT_STRING_CALL(int, strncmp, n, RBT_THREE, (a, b, n))
RBT_STRING_CALL(int, strncasecmp, n, RBT_THREE, (a, b, n))
RBT_STRING_CALL(__SIZE_TYPE__, strspn, -1, RBT_TWO, (a, b))
RBT_STRING_CALL(__SIZE_TYPE__, strcspn, -1, RBT_TWO, (a, b))

RBT_INLINE int rbt_memcmp(unsigned atom, const void *a, const void *b, __SIZE_TYPE__ n) {
  const int result = __builtin_memcmp(a, b, n);
  RBT_LOG(atom, rbt_log_bytes(atom, a, n, b, n, !result));
  return result;
}

#ifdef __cplusplus
/* The operands of == on std::string pass through these, the left one first. */
struct rbt_text {
  const char *data;
  __SIZE_TYPE__ size;
};
inline rbt_text rbt_text_of(const char *text) { return {text, __builtin_strlen(text)}; }
template <class T> auto rbt_text_of(const T &text) -> decltype(text.size(), rbt_text()) {
  return {text.data(), text.size()};
}
extern "C" rbt_text rbt_left_text;
template <class T> T &&rbt_left(unsigned atom, T &&text) {
  if (RBT_WATCHED(atom))
    rbt_left_text = rbt_text_of(text);
  return static_cast<T &&>(text);
}
template <class T> T &&rbt_right(unsigned atom, T &&text) {
  if (RBT_WATCHED(atom)) {
    const rbt_text right = rbt_text_of(text);
    rbt_log_bytes(atom, rbt_left_text.data, rbt_left_text.size, right.data, right.size, 0);
    rbt_left_text = rbt_text();
  }
  return static_cast<T &&>(text);
}
#endif

#endif
