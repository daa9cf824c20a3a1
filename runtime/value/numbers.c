/* The operations on numbers that have a domain, or that are too long to inline. */
#include "value.h"

static rbt_bits magnitude_of(rbt_int a) { return a < 0 ? -(rbt_bits)a : (rbt_bits)a; }

/* Unsigned, since Clang's signed check of this width needs a library that gcc's lacks. */
rbt_int rbt_multiply_wide(rbt_int a, rbt_int b) {
  rbt_bits product;
  if (__builtin_mul_overflow(magnitude_of(a), magnitude_of(b), &product) || product >> RBT_SIGN_BIT)
    return rbt_undefined(RBT_OVERFLOW);
  return (a < 0) == (b < 0) ? (rbt_int)product : -(rbt_int)product;
}

rbt_int rbt_divide(rbt_int a, rbt_int b) {
  if (b == 0)
    return rbt_undefined("it divides by zero");
  if (b == -1)
    return rbt_subtract(0, a);
  return rbt_is_long(a) && rbt_is_long(b) ? (rbt_long)a / (rbt_long)b : a / b;
}

rbt_int rbt_rem(rbt_int a, rbt_int b) {
  if (b == 0)
    return rbt_undefined("it divides by zero");
  if (b == -1)
    return 0;
  return rbt_is_long(a) && rbt_is_long(b) ? (rbt_long)a % (rbt_long)b : a % b;
}

rbt_int rbt_mod(rbt_int a, rbt_int b) {
  const rbt_int remainder = rbt_rem(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

rbt_int rbt_power(rbt_int base, rbt_int exponent) {
  rbt_int result = 1;
  if (exponent < 0)
    return rbt_undefined("an integer has a negative exponent");
  for (; exponent > 0; exponent >>= 1) {
    if (exponent & 1)
      result = rbt_multiply(result, base);
    if (exponent > 1)
      base = rbt_multiply(base, base);
  }
  return result;
}

rbt_int rbt_shift_left(rbt_int a, rbt_int count) {
  if (count < 0)
    return rbt_undefined("it shifts by a negative count");
  if (a == 0)
    return 0;
  return count >= RBT_SIGN_BIT ? rbt_undefined(RBT_OVERFLOW) : rbt_multiply(a, (rbt_int)1 << count);
}

rbt_int rbt_shift_right(rbt_int a, rbt_int count) {
  if (count < 0)
    return rbt_undefined("it shifts by a negative count");
  return a >> (count > RBT_SIGN_BIT ? RBT_SIGN_BIT : (int)count);
}

rbt_int rbt_floor(double a) {
  if (!__builtin_isfinite(a))
    return rbt_undefined("it takes the floor of a number that is not finite");
  if (__builtin_fabs(a) >= (sizeof(rbt_int) > sizeof(rbt_long) ? 1.7e38 : 9.2e18))
    return rbt_undefined(RBT_OVERFLOW);
  const rbt_int truncated = (rbt_int)a;
  return (double)truncated > a ? truncated - 1 : truncated;
}

double rbt_divide_reals(double a, double b) {
  return b == 0 ? rbt_undefined("it divides by zero") : a / b;
}

double rbt_mod_reals(double a, double b) {
  const double remainder = b == 0 ? rbt_undefined("it divides by zero") : __builtin_fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}
