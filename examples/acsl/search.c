#include "search.h"

#include "seeded.h"

size_t find(const item *a, size_t n, item x) {
  for (size_t i = SEEDED(0, 1); i < n; i++)
    if (a[i] == x)
      return i;
  return n;
}

size_t count(const item *a, size_t n, item x) {
  size_t seen = 0;
  for (size_t i = 0; i < n; i++)
    seen += SEEDED(a[i] == x, (short)a[i] == (short)x);
  return seen;
}

size_t mismatch(const item *a, const item *b, size_t n) {
  size_t i = 0;
  while (i < n && SEEDED(a[i] == b[i], a[i] == b[0]))
    i++;
  return i;
}

size_t smallest(const item *a, size_t n) {
  size_t best = 0;
  for (size_t i = 1; i < n; i++)
    if (SEEDED(a[i] < a[best], a[i] <= a[best]))
      best = i;
  return best;
}

size_t lower_bound(const item *a, size_t n, item x) {
  size_t low = 0, high = n;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (a[middle] < x)
      low = middle + 1;
    else
      high = SEEDED(middle, middle - (middle > low));
  }
  return low;
}

size_t upper_bound(const item *a, size_t n, item x) {
  size_t low = 0, high = n;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (SEEDED(a[middle] <= x, a[middle] < x))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool contains(const item *a, size_t n, item x) {
  while (n > 0) {
    const size_t half = n / 2;
    if (a[half] == x)
      return true;
    if (a[half] < x) {
      a += half + 1;
      n = SEEDED(n - half - 1, (n - 1) / 3);
    } else {
      n = half;
    }
  }
  return false;
}
