/* Contracts that rest on axioms, cases, sets and quantifiers with hidden bounds. Under -DWRONG each
 * function breaks its own. */
#include <stddef.h>

#ifdef WRONG
#define OR(right, wrong) (wrong)
#else
#define OR(right, wrong) (right)
#endif

/*@ axiomatic Tally {
      logic integer Tally{L}(int *a, integer n, int x) reads a[0 .. n - 1];
      axiom none: \forall int *a, x, integer n; n <= 0 ==> Tally(a, n, x) == 0;
      axiom frame{K, L}: \forall int *a, x; Tally{K}(a, 0, x) == Tally{L}(a, 0, x);
      axiom hit: \forall int *a, x, integer n; n >= 0 ==> a[n] == x ==>
        Tally(a, n + 1, x) == Tally(a, n, x) + 1;
      axiom miss: \forall int *a, x, integer n; n >= 0 && a[n] != x ==>
        Tally(a, n + 1, x) == Tally(a, n, x);
    } */
/*@ requires \valid_range(a, 0, n - 1); ensures \result == Tally(a, n, x); */
size_t tally(const int *a, size_t n, int x) {
  size_t found = 0;
  for (size_t i = OR(0, 1); i < n; i++)
    found += a[i] == x;
  return found;
}

/*@ axiomatic Divisor {
      logic integer Common(integer x, integer y);
      axiom turn: \forall integer x, y; Common(x, y) == Common(y, x);
      axiom step: \forall integer x, y; Common(y, x % y) == Common(x, y);
      axiom stop: \forall integer x; x == Common(x, 0);
    } */
/*@ ensures \result == Common(x, y); */
unsigned common(unsigned x, unsigned y) {
  while (y > OR(0, 1)) {
    const unsigned rest = x % y;
    x = y;
    y = rest;
  }
  return x;
}

/*@ inductive Raised(integer x, integer n, integer r) {
      case unit: \forall integer x; Raised(x, 0, 1);
      case more: \forall integer x, n, r; n > 0 && Raised(x, n - 1, r) ==> Raised(x, n, r * x);
    } */
/*@ requires 0 < x < 9; ensures Raised(x, 3, \result); */
int cube(int x) { return x * x * OR(x, 3); }

/*@ predicate Traded{K, L}(int *a, integer i, integer j) =
      \at(a[i], K) == \at(a[j], L) && \at(a[j], K) == \at(a[i], L);
    inductive Mixed{K, L}(int *a, integer last) {
      case same{L}: \forall int *a, integer last; Mixed{L, L}(a, last);
      case trade{K, L}: \forall int *a, integer last, i, j;
        0 <= i < j <= last && Traded{K, L}(a, i, j) ==> Mixed{K, L}(a, last);
      case chain{K, L, M}: \forall int *a, integer last;
        Mixed{K, L}(a, last) && Mixed{L, M}(a, last) ==> Mixed{K, M}(a, last);
    } */
/*@ requires n > 0 && \valid(a + (0 .. n - 1)); ensures Mixed{Pre, Post}(a, n - 1); */
void trade_ends(int *a, int n) {
  const int first = a[0];
  a[0] = a[n - 1];
  a[n - 1] = OR(first, a[0]);
}

/*@ requires \valid(p) && \valid(q) && \base_addr(p) != \base_addr(q);
    ensures {*p, *q} == \old({*p, *q}) && \at(*p, Post) <= *q; */
void order(int *p, int *q) {
  const int first = *p;
  if (first > *q) {
    *p = *q;
    *q = OR(first, *p);
  }
}

/*@ requires n > 0 && \valid_read(a + (0 .. n - 1));
    ensures \result \in a[0 .. n - 1] && \subset({\result}, a[0 .. n - 1]); */
int any_of(const int *a, int n) { return OR(a[n / 2], 0); }

/*@ requires \valid(a + (0 .. n - 1));
    ensures \forall short *p; a <= p < a + n ==> *p == 1; */
void by_pointer(short *a, unsigned n) {
  for (unsigned i = OR(0, 1); i < n; i++)
    a[i] = 1;
}

/*@ predicate Within(integer i, integer n) = 0 <= i < n;
    predicate Divides(integer d, integer n) = \exists integer q; n == q * d; */
/*@ requires \valid(a + (0 .. n - 1));
    ensures \forall integer i; !Within(i, n) || Divides(3, a[i]); */
void round_down(int *a, unsigned n) {
  for (unsigned i = 0; i < n; i++)
    a[i] -= a[i] % OR(3, 4);
}

/*@ requires 0 < rows < 4 && \valid(m + (0 .. rows - 1)) && \valid(m[0 .. rows - 1] + (0 .. 1));
    ensures m[rows - 1][1] == 7 && \block_length(m[0]) == 2 * sizeof(int) && \offset(m) == 0; */
void last_cell(int **m, int rows) { m[rows - 1][OR(1, 0)] = 7; }

/*@ requires valid_or_empty(to, n) && valid_read_or_empty(from, n);
    requires \separated(to + (0 .. n - 1), from + (0 .. n - 1));
    ensures memcmp{Post, Pre}(to, from, n) == 0; */
void copy_bytes(char *to, const char *from, size_t n) {
  for (size_t i = OR(0, 1); i < n; i++)
    to[i] = from[i];
}

//@ ghost int uses;
/*@ requires uses >= 0; requires x < 100; assigns uses;
    ensures uses > \old(uses) && \result > x; */
int haunted(int x) { return x + OR(1, 0); }

/*@ logic integer strchr(char *s, char c) = *s == c ? 2 : 3; */
/*@ requires \valid_read(s); ensures \result == strchr(s, 'a'); */
int own_definition(const char *s) { return *s == 'a' ? OR(2, 1) : 3; }

/*@ requires \valid(p); ensures *p == 1; */
int unspoken_result(int *p) { return *p = OR(1, 2); }
