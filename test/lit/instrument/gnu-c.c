// GNU C17 that is hard to rewrite.
// RUN: %python %S/Inputs/compare.py %s -- -std=gnu17 -O2
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define SAY(v) printf("%s:%d %ld\n", __FILE__, __LINE__, (long)(v))

static int calls;
static int tick(int v) { return calls++, v; }
static void release(int *v) { SAY(*v); }

static void declarations(int n) {
  __extension__ long long wide = n > 1 ? 1LL << 40 : 0;
  __attribute__((cleanup(release))) int held = n < 3 || tick(n);
  _Alignas(16) char aligned[n > 0 ? n : 1];
  __typeof__(n) const same = n == 2, *const where = &same;
  struct { int a[4]; } ranged = {.a = {[0 ... 3] = 7}};
  static const char *const names[] = {"a", 1 > 2 ? "b" : "c"};
  extern int abs(int);
  __extension__ __extension__ SAY(wide + sizeof aligned + *where + ranged.a[3] + *names[1]);
  if (n) __attribute__((nomerge)) tick(abs(n));
  {
#pragma STDC FP_CONTRACT OFF
    SAY(n * 0.1 + 1 > 1.15);
  }
#pragma pack(push, 1)
  struct tight { char c; int i; } tight = {1, n};
#pragma pack(pop)
  SAY(sizeof tight + (tight.i == 2));
}

static int loops(int n) {
  int sum = 0;
  if (n > 1)
#pragma unroll 2
    for (int i = 0; i < n; i++) sum += i;
  else
    _Pragma("clang loop vectorize(disable)") while (sum < 5) sum += 2;
#pragma GCC unroll 4
#pragma GCC diagnostic push
  do sum++; while (sum % 4);
#pragma GCC diagnostic pop
  for (int i = 0; i < 3; i++)
    sum += ({ if (i == n) continue; i ?: 9; });
  while (sum < 0) <% sum++; %>
  return sum;
}

static int switches(int n, _Bool b, __int128 huge) {
  enum { LOW = -1, HIGH = 1 } e = n ? HIGH : LOW;
  switch (n);
  switch (n) default: n++;
  switch (n) case 1: case 2: again: case 3: if (++n < 4) goto again; else n += 10;
  switch (b) { case 0: n++; case 1: n *= 2; }
  switch (huge) { case (__int128)1 << 100: n += 100; }
  switch (e) { case LOW: if (n > 500) { case HIGH: n--; } else n += 3; }
  if (n & 1) switch (n) { case 27: return -1; } else n += 1000;
  switch ((char)n) { case -128 ... -1: goto end; default: break; end: }
  return n;
}

static int jumps(int n) {
  static const int offsets[] = {&&even - &&even, &&odd - &&even};
  goto *(&&even + offsets[n & 1]);
even: n += 10;
odd:
  __asm__ goto("" :::: done);
  __asm__ volatile("" : "+r"(n) : "i"(1 < 2));
  n *= 2;
done:
  return n;
}

static int countdown(int n) {
  if (n <= 0) return calls;
  __attribute__((musttail)) return countdown(n - 1);
}

static long total(int n, ...) {
  va_list list;
  long sum = 0;
  va_start(list, n);
  while (n-- > 0) sum += va_arg(list, double) > 1.5 ? va_arg(list, int) : 0;
  va_end(list);
  return sum;
}

static void operands(int n) {
  _BitInt(7) narrow = n;
  _Float16 half = 0.5;
  __float128 quad = n;
  _Complex float turn = n;
  _Atomic(int *) shared = &n;
  volatile _Atomic _Bool flag = n;
  char text[] = "abc", *restrict p = text;
  void (*function)(int *) = release;
  union { unsigned char bytes[4]; struct { signed bit : 1; }; } u = {{1}};
  SAY((narrow < 2) + (half == 0.5) + (quad > 1.5) + (turn == 2) + (shared != NULL) + (flag == 1));
  if (narrow && half && quad && turn && shared && flag && p && function && u.bit < 0) SAY(1);
  if (text == p && function == &release && (void *)0 != p && 1[p] == 'b' && -n < - -n) SAY(2);
  if (!strcmp(p, "abc") && (strncmp)(p, "ab", 2) == 0 && *strchr(p, 'c') && !memchr(p, 0, 3)) SAY(3);
  if (__builtin_expect(n, 0) == 2 || __builtin_expect(!n, 1) || __builtin_unpredictable(n > 5)) SAY(4);
  if (!!!n || !(n - 1) || !~n) SAY(5);
  SAY(n < 1 < 1 == n > 1 != 0);
  SAY(offsetof(struct { int a[9]; }, a[n ? n : 1]) + sizeof(char[n > 1 ? n : 1]));
}

/* A call of either may be dropped or merged, unless the instrumenter sees to it. */
__attribute__((const, noinline)) static int square(int v);
static int square(int v) { return v < 0 ? 0 : v * v; } // llvm-cov differs: a call is dropped
static __attribute__((pure)) int peek(const int *p) { return *p; }

static __attribute__((always_inline)) inline int inlined(int v) { return v > 1 && v < 4; }
__attribute__((target("sse4.2"), flatten)) static int targeted(int v) { return inlined(v) ? 3 : 4; }
__attribute__((constructor)) static void early(void) { if (!calls) calls = 100; }
__attribute__((destructor)) static void late(void) { if (calls) SAY(calls); } // llvm-cov differs: it has stopped counting

static jmp_buf escape;
static int leave(int v) {
  if (v == 2) longjmp(escape, 1);
  return v;
}

static int listed(int n) {
  int sum = 0;
#define COLOUR(name, value) if (n == value) sum += value;
#include "Inputs/colours.def"
#define COLOUR(name, value) if (n > value) sum -= 1;
#include "Inputs/colours.def"
  return sum;
}

int same(int v) { return v; }

int main(void) {
  for (volatile int n = 0; n < 4; n++) {
    declarations(n);
    operands(n);
    SAY(loops(n) + switches(n, n & 1, (__int128)n << 100) + jumps(n) + listed(n));
    SAY(square(n) + square(n) + peek(&calls) + targeted(n));
    square(-1);
    if (!setjmp(escape) && leave(n) > 0) SAY(n); // llvm-cov differs: setjmp returns twice
  }
  SAY(countdown(300000) + total(2, 2.0, 5, 1.0));
  exit(0);
}
