/* The part of rbt_probes.h that checks operations which can go wrong. Each has an atom and two
 * consecutive probes: that it went wrong, and that it was reached. Each function gives what the
 * operation or the operand that it stands for would. */
#ifndef RBT_HAZARDS_H
#define RBT_HAZARDS_H

#ifdef RBT_PROOF
#define RBT_CHECK(operation, left, right, most, wrong) rbt_decide(probe, wrong)
#else
#define RBT_CHECK(operation, left, right, most, wrong)                                             \
  (RBT_MARK(probe + 1), __builtin_expect(rbt_watch[atom] | (wrong), 0)                             \
                            ? rbt_note_operation(atom, probe, operation, left, right, most, wrong) \
                            : (void)0)
#endif

/* Unoptimised and sanitized, a copy of each check would cost more than a call of it. */
#if __has_feature(address_sanitizer)
#define RBT_CHECKER                                                                                \
  static __attribute__((__nodebug__, __unused__, __no_sanitize__("address", "undefined")))
#else
#define RBT_CHECKER RBT_INLINE
#endif

RBT_CHECKER void rbt_check_most(unsigned atom, unsigned probe, int operation, rbt_signed_word value,
                                rbt_signed_word most) {
  const int wrong = (value < 0) | (value > most);
  RBT_CHECK(operation, value, most, 0, wrong);
}

RBT_CHECKER void rbt_check_some(unsigned atom, unsigned probe, int operation, rbt_word value) {
  RBT_CHECK(operation, value, 0, 0, value == 0);
}

RBT_CHECKER void rbt_check_conversion(unsigned atom, unsigned probe, double value, double least,
                                      double beyond) {
  const int wrong = !((value >= least || value > least - 1) && value < beyond);
  RBT_CHECK(RBT_CONVERT, __builtin_bit_cast(rbt_word, value), __builtin_bit_cast(rbt_word, beyond),
            0, wrong);
}

/* An index, a shift's count or a copy's length. */
RBT_PROBE rbt_signed_word rbt_at_most(unsigned atom, unsigned probe, int operation,
                                      rbt_signed_word value, rbt_signed_word most) {
  return RBT_AT_RUN_TIME(rbt_check_most(atom, probe, operation, value, most)), value;
}

RBT_PROBE rbt_word rbt_divisor(unsigned atom, unsigned probe, rbt_word value) {
  return RBT_AT_RUN_TIME(rbt_check_some(atom, probe, RBT_DIVISOR, value)), value;
}

/* The integer type holds the numbers from `least` to just below `beyond`. */
RBT_PROBE double rbt_converted(unsigned atom, unsigned probe, double value, double least,
                               double beyond) {
  return RBT_AT_RUN_TIME(rbt_check_conversion(atom, probe, value, least, beyond)), value;
}

/* What strcpy copies, or what strcat adds to `start`. */
RBT_INLINE const char *rbt_fitting(unsigned atom, unsigned probe, int operation, const char *text,
                                   const char *start, long room) {
  rbt_check_most(atom, probe, operation, __builtin_strlen(start) + __builtin_strlen(text) + 1,
                 room);
  return text;
}

/* C++ may shift a 1 into the sign bit, and C may not. */
#ifdef __cplusplus
#define RBT_MOST_SHIFTED(most) ((rbt_word)(most) * 2 + 1)
#else
#define RBT_MOST_SHIFTED(most) ((rbt_word)(most))
#endif

#define RBT_ARITHMETIC(operation, a, b)                                                            \
  ((operation) == RBT_ADD ? (a) + (b) : (operation) == RBT_SUBTRACT ? (a) - (b) : (a) * (b))

/* rbt_checked_NAME gives the result, and rbt_checked_NAME_operand the right operand, which it takes
 * first. */
#define RBT_SIGNED_TYPE(name, type, most)                                                          \
  RBT_CHECKER void rbt_check_##name(unsigned atom, unsigned probe, int operation, type left,       \
                                    type right) {                                                  \
    type result;                                                                                   \
    const rbt_word limit = operation == RBT_SHIFT ? RBT_MOST_SHIFTED(most) : (rbt_word)(most);     \
    const int wrong = operation == RBT_ADD        ? __builtin_add_overflow(left, right, &result)   \
                      : operation == RBT_SUBTRACT ? __builtin_sub_overflow(left, right, &result)   \
                      : operation == RBT_MULTIPLY ? __builtin_mul_overflow(left, right, &result)   \
                      : operation == RBT_DIVIDE                                                    \
                          ? (left == -(most) - 1) & (right == -1)                                  \
                          : (left < 0) | ((rbt_word)left > limit >> (right & 63));                 \
    RBT_CHECK(operation, left, right, limit, wrong);                                               \
  }                                                                                                \
  RBT_PROBE type rbt_checked_##name##_operand(unsigned atom, unsigned probe, int operation,        \
                                              type right, type left) {                             \
    return RBT_AT_RUN_TIME(rbt_check_##name(atom, probe, operation, left, right)), right;          \
  }                                                                                                \
  RBT_PROBE type rbt_checked_##name(unsigned atom, unsigned probe, int operation, type left,       \
                                    type right) {                                                  \
    return RBT_AT_RUN_TIME(rbt_check_##name(atom, probe, operation, left, right)),                 \
           operation == RBT_DIVIDE  ? left / right                                                 \
           : operation == RBT_SHIFT ? left << right                                                \
                                    : RBT_ARITHMETIC(operation, left, right);                      \
  }
RBT_SIGNED_TYPE(int, int, __INT_MAX__)
RBT_SIGNED_TYPE(long, long, __LONG_MAX__)
RBT_SIGNED_TYPE(long_long, long long, __LONG_LONG_MAX__)

/* A function whose variables may be read before they are set has a bit for each in `rbt_assigned`.
 */
#define RBT_CHECK_ASSIGNED(atom, probe, bit)                                                       \
  rbt_check_some(atom, probe, RBT_UNSET, rbt_assigned >> (bit) & 1)
#define RBT_ASSIGNED(bit) (rbt_assigned |= (rbt_word)1 << (bit))
#define RBT_DECLARED(bit) (rbt_assigned &= ~((rbt_word)1 << (bit)))
#define RBT_FALLS_OFF(atom, probe) rbt_check_some(atom, probe, RBT_NO_RESULT, 0)

/* A function that checks its arguments first counts its calls, as only the outermost can refuse.
 * `entry` is its first probe, and `refusal` counts from 1 in model::Body::refusals. Only one
 * that `aborts` makes an abort or a failed assertion meant. */
#ifdef RBT_PROOF
#define RBT_MAY_REFUSE(entry)
#define RBT_REFUSE(refusal, way) ((void)0)
#define RBT_TAKE_ARGUMENT(kind, is_tested) ((void)0)
#else
#define RBT_MAY_REFUSE(entry)                                                                      \
  const unsigned rbt_is_unit __attribute__((__cleanup__(rbt_leave_checks), __unused__)) =          \
      rbt_enter_checks(entry);
/* `way` has 1 if it aborts, and 2 if it counts only in a library. */
#define RBT_REFUSE(refusal, way) rbt_refuse(rbt_is_unit, (refusal) * 4 + (way))
#define RBT_TAKE_ARGUMENT(kind, is_tested) rbt_take_argument(kind, is_tested)
#endif

#if defined __cplusplus && __cplusplus >= 201103L

/* For the text of a template, whose operands have other types in each instantiation. */
template <class T> RBT_INLINE void rbt_check_any(unsigned, unsigned, int, T, T) {}
#define RBT_CHECK_AS(name, type)                                                                   \
  RBT_INLINE void rbt_check_any(unsigned atom, unsigned probe, int operation, type a, type b) {    \
    rbt_check_##name(atom, probe, operation, a, b);                                                \
  }
RBT_CHECK_AS(int, int)
RBT_CHECK_AS(long, long)
RBT_CHECK_AS(long_long, long long)

template <class B, class A>
RBT_PROBE B rbt_any_operand(unsigned atom, unsigned probe, int operation, B right, A left) {
  typedef decltype(left + right) common;
  return RBT_AT_RUN_TIME(rbt_check_any(atom, probe, operation, (common)left, (common)right)), right;
}

template <class A, class B>
RBT_PROBE auto rbt_any(unsigned atom, unsigned probe, int operation, A left, B right)
    -> decltype(left * right) {
  return rbt_any_operand(atom, probe, operation, right, left),
         RBT_ARITHMETIC(operation, left, right);
}

template <class T> RBT_PROBE T rbt_any_divisor(unsigned atom, unsigned probe, T value) {
  return rbt_divisor(atom, probe, value != 0), value;
}

/* `spare` is 1 where the index may equal the size. */
template <class T>
RBT_PROBE auto rbt_element(unsigned atom, unsigned probe, int spare, T &&container,
                           __SIZE_TYPE__ index) -> decltype(static_cast<T &&>(container)[index]) {
  return static_cast<T &&>(
      container)[rbt_at_most(atom, probe, RBT_ELEMENT, index, (long)container.size() - 1 + spare)];
}

template <class T> RBT_PROBE T &&rbt_filled(unsigned atom, unsigned probe, T &&container) {
  return RBT_AT_RUN_TIME(rbt_check_some(atom, probe, RBT_CONTENT, container.size())),
         static_cast<T &&>(container);
}

template <class T> RBT_PROBE T *rbt_filled_at(unsigned atom, unsigned probe, T *container) {
  return rbt_filled(atom, probe, *container), container;
}

template <class T> RBT_PROBE T &&rbt_engaged(unsigned atom, unsigned probe, T &&optional) {
  return RBT_AT_RUN_TIME(rbt_check_some(atom, probe, RBT_CONTENT, optional.has_value())),
         static_cast<T &&>(optional);
}

#endif

#endif
