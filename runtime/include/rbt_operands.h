/* The part of rbt_probes.h that logs the operands of comparisons. `op` is a model::AtomOperator. */
#ifndef RBT_OPERANDS_H
#define RBT_OPERANDS_H

#define RBT_APPLY(op, a, b)                                                                        \
  ((op) == 0   ? (a) == (b)                                                                        \
   : (op) == 1 ? (a) != (b)                                                                        \
   : (op) == 2 ? (a) < (b)                                                                         \
   : (op) == 3 ? (a) <= (b)                                                                        \
   : (op) == 4 ? (a) > (b)                                                                         \
               : (a) >= (b))
#define RBT_COMPARISON(name, left_type, right_type, log)                                           \
  RBT_PROBE RBT_BOOL name(unsigned atom, unsigned probe, int op, left_type left,                   \
                          right_type right) {                                                      \
    return rbt_outcome(probe, !RBT_IS_CONSTANT && RBT_WATCHED(atom)                                \
                                  ? log(atom, left, right, RBT_APPLY(op, left, right)) != 0        \
                                  : RBT_APPLY(op, left, right));                                   \
  }
RBT_COMPARISON(rbt_signed, long long, long long, rbt_log_signed)
RBT_COMPARISON(rbt_unsigned, unsigned long long, unsigned long long, rbt_log_unsigned)
RBT_COMPARISON(rbt_real, double, double, rbt_log_real)
RBT_COMPARISON(rbt_pointers, const volatile void *, const volatile void *, rbt_log_pointers)

RBT_PROBE rbt_word rbt_selector(unsigned atom, RBT_BOOL is_signed, rbt_word value) {
  return RBT_AT_RUN_TIME(
             RBT_LOG(atom, (is_signed ? rbt_log_signed : rbt_log_unsigned)(atom, value, 0, 0))),
         value;
}

/* The library's comparisons, which log after the call has shown that the operands can be read. */
#define RBT_LIBRARY_CALL(type, name, parameters, arguments, log)                                   \
  RBT_INLINE type rbt_##name parameters {                                                          \
    type result = (type)__builtin_##name arguments;                                                \
    RBT_LOG(atom, log);                                                                            \
    return result;                                                                                 \
  }
#define RBT_OF_STRINGS(type, name, holds)                                                          \
  RBT_LIBRARY_CALL(type, name, (unsigned atom, const char *a, const char *b), (a, b),              \
                   rbt_log_strings(atom, a, b, -1, holds))
#define RBT_OF_PREFIXES(name)                                                                      \
  RBT_LIBRARY_CALL(int, name, (unsigned atom, const char *a, const char *b, __SIZE_TYPE__ n),      \
                   (a, b, n), rbt_log_strings(atom, a, b, n, !result))
#define RBT_OF_CHARACTER(name)                                                                     \
  RBT_LIBRARY_CALL(char *, name, (unsigned atom, const char *a, int b), (a, b),                    \
                   rbt_log_character(atom, a, b, result != 0))

RBT_INLINE void rbt_log_character(unsigned atom, const char *text, int character, int found) {
  const char sought[2] = {(char)character, 0};
  rbt_log_strings(atom, text, sought, -1, found);
}
RBT_INLINE void rbt_log_byte(unsigned atom, const void *bytes, __SIZE_TYPE__ size, char sought,
                             const void *found) {
  /* memchr reads no further than the byte that it finds. */
  rbt_log_bytes(atom, bytes, found ? (const char *)found - (const char *)bytes + 1 : size, &sought,
                1, found != 0);
}

RBT_OF_STRINGS(int, strcmp, !result)
RBT_OF_STRINGS(int, strcasecmp, !result)
RBT_OF_STRINGS(__SIZE_TYPE__, strspn, result > 0)
RBT_OF_STRINGS(__SIZE_TYPE__, strcspn, a[result] != 0)
RBT_OF_STRINGS(char *, strstr, result != 0)
RBT_OF_STRINGS(char *, strpbrk, result != 0)
RBT_OF_PREFIXES(strncmp)
RBT_OF_PREFIXES(strncasecmp)
RBT_OF_CHARACTER(strchr)
RBT_OF_CHARACTER(strrchr)
RBT_LIBRARY_CALL(int, memcmp, (unsigned atom, const void *a, const void *b, __SIZE_TYPE__ n),
                 (a, b, n), rbt_log_bytes(atom, a, n, b, n, !result))
RBT_LIBRARY_CALL(void *, memchr, (unsigned atom, const void *a, int b, __SIZE_TYPE__ n), (a, b, n),
                 rbt_log_byte(atom, a, n, (char)b, result))

#ifdef __cplusplus
template <class T> RBT_INLINE const T *rbt_to_const(T *pointer) { return pointer; }

/* A conversion to void * would skip the adjustment between a class and its base. */
template <class A, class B>
RBT_COMPARISON(rbt_addresses, A *, B *, rbt_log_pointers)

/* For the text of a template, whose operands have other types in each instantiation. */
template <class T>
RBT_PROBE bool rbt_same_numbers(unsigned atom, unsigned probe, int op, T left, T right) {
  return __is_floating_point(T) ? rbt_real(atom, probe, op, (double)left, (double)right)
         : __is_unsigned(T)     ? rbt_unsigned(atom, probe, op, (rbt_word)left, (rbt_word)right)
                                : rbt_signed(atom, probe, op, (long long)left, (long long)right);
}
template <class A, class B>
RBT_PROBE bool rbt_numbers(unsigned atom, unsigned probe, int op, A left, B right) {
  typedef __typeof__(true ? A() : B()) common;
  return rbt_same_numbers<common>(atom, probe, op, (common)left, (common)right);
}
template <class T> RBT_PROBE T rbt_selected(unsigned atom, T value) {
  return rbt_selector(atom, !__is_unsigned(T), (rbt_word)value), value;
}

/* The operands of a comparison of std::strings pass through these, the left one first. */
struct rbt_text {
  const char *data;
  __SIZE_TYPE__ size;
};
extern "C" rbt_text rbt_left_text;
RBT_INLINE void rbt_hold_text(const char *data, __SIZE_TYPE__ size) {
  rbt_left_text.data = data;
  rbt_left_text.size = size;
}
RBT_INLINE void rbt_log_text(unsigned atom, const char *data, __SIZE_TYPE__ size) {
  const rbt_text left = rbt_left_text;
  rbt_hold_text(0, 0);
  if (left.data)
    rbt_log_bytes(atom, left.data, left.size, data, size,
                  left.size == size && !__builtin_memcmp(left.data, data, size));
}
#define RBT_PASS(value, log) RBT_AT_RUN_TIME(RBT_LOG(atom, log)), value

template <class T> RBT_PROBE T &&rbt_left(unsigned atom, T &&text) {
  return RBT_PASS(static_cast<T &&>(text), rbt_hold_text(text.data(), text.size()));
}
template <class T> RBT_PROBE T &&rbt_right(unsigned atom, T &&text) {
  return RBT_PASS(static_cast<T &&>(text), rbt_log_text(atom, text.data(), text.size()));
}
RBT_PROBE const char *rbt_left_characters(unsigned atom, const char *text) {
  return RBT_PASS(text, rbt_hold_text(text, __builtin_strlen(text)));
}
RBT_PROBE const char *rbt_right_characters(unsigned atom, const char *text) {
  return RBT_PASS(text, rbt_log_text(atom, text, __builtin_strlen(text)));
}
RBT_PROBE char rbt_right_character(unsigned atom, char character) {
  return RBT_PASS(character, rbt_log_text(atom, &character, 1));
}
#endif

#endif
