#include "modify.h"

#include "seeded.h"

void fill(item *first, item *last, item x) {
  for (; last - first > SEEDED(0, 1); first++)
    *first = x;
}

void move(const item *from, item *to, size_t n) {
  if (SEEDED(to < from, to != from + 1)) {
    for (size_t i = 0; i < n; i++)
      to[i] = from[i];
  } else {
    for (size_t i = n; i > 0; i--)
      to[i - 1] = from[i - 1];
  }
}

static void turn_round(item *a, size_t n, size_t swaps) {
  for (size_t i = 0; i < swaps; i++) {
    const item first = a[i];
    a[i] = a[n - 1 - i];
    a[n - 1 - i] = first;
  }
}

void reverse(item *a, size_t n) { turn_round(a, n, SEEDED(n / 2, n / 2 % 8)); }

void rotate(item *a, size_t n, size_t by) {
  const size_t split = SEEDED(by, n - by);
  turn_round(a, split, split / 2);
  turn_round(a + split, n - split, (n - split) / 2);
  turn_round(a, n, n / 2);
}

size_t remove_all(item *a, size_t n, item x) {
  size_t kept = 0;
  for (size_t i = 0; i < n; i++)
    if (a[i] != x)
      a[kept++] = a[SEEDED(i, n - 1)];
  return kept;
}

void running_sums(const item *a, size_t n, item *sums) {
  SEEDED(item, short) total = 0;
  sums[0] = 0;
  for (size_t i = 0; i < n; i++) {
    total += a[i];
    sums[i + 1] = total;
  }
}
