// What only undefined behaviour reaches is not called infeasible, or the proof says what it assumes.
// RUN: rbt instrument %s --sanitize off -o %t
// RUN: %build/test/ask-every-goal %t 0 | %python %S/Inputs/marks.py %s
#include <limits.h>

int overflow(int x) { return x + 1 < x ? 1 : 2; }

int wraps(int x) {
  if (x != INT_MAX)
    return 0;
  return x + 1 > 0 ? 1 : 2; // never true, assuming overflows
}

int wraps_and_returns(int x) {
  int next = x + 1;
  return next - 1 != x ? 1 : 2; // never true, assuming overflows
}

int wraps_a_constant(void) {
  int most = INT_MAX;
  return most + 1 > 0 ? 1 : 2; // never true, assuming overflows
}

int cannot_overflow(short x) {
  return x + 1 < x ? 1 : 2; // never true
}

int shift(unsigned n) { return 1u << n == 0 ? 1 : 2; }

int remainder_of(unsigned x, unsigned y) { return x % y < y ? 1 : 2; }

int magnitude(int x) { return __builtin_abs(x) < 0 ? 1 : 2; }

int least_magnitude(int x) {
  if (x != INT_MIN)
    return 0;
  return __builtin_abs(x) > 0 ? 1 : 2; // never true, assuming overflows
}

int leading_zeros(unsigned x) { return __builtin_clz(x) > 40 ? 1 : 2; }

int divide(int x) {
  volatile int quotient = 100 / x;
  return x == 0 ? quotient : 2;
}

int dereference(int *p) {
  int value = *p;
  return p ? value : 2;
}

int uninitialised(int x) {
  int y;
  if (x)
    y = 1;
  return y == 1 ? 1 : 2;
}

int reads_past(unsigned i) {
  static const int ones[2] = {1, 1};
  return ones[i] == 1 ? 1 : 2;
}

int converts(double x) {
  if (x > 1e30)
    return (int)x == 7 ? 1 : 2;
  return 0;
}

int writes_past(unsigned i) {
  int flag = 0, cells[2] = {0, 0};
  cells[i] = 1;
  return flag ? cells[0] : 2; // never true, assuming array
}

int promises(int x) {
  if (x < 0)
    __builtin_unreachable();
  return x < 0 ? 1 : 2; // never true, assuming unreachable
}
