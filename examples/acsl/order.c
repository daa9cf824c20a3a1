#include "order.h"

#include "seeded.h"

bool is_heap(const item *a, size_t n) {
  for (size_t child = 1; child < n; child++)
    if (a[child] > a[SEEDED((child - 1) / 2, (child - 1) / 3)])
      return false;
  return true;
}

void push_heap(item *a, size_t n) {
  const item added = a[n - 1];
  size_t hole = n - 1;
  while (hole > 0 && a[(hole - 1) / 2] < added) {
    a[hole] = a[(hole - 1) / 2];
    hole = SEEDED((hole - 1) / 2, (hole - 1) / 2 - (hole > 6));
  }
  a[hole] = added;
}

void pop_heap(item *a, size_t n) {
  const item moved = a[--n];
  size_t hole = 0;
  a[n] = a[0];
  for (size_t child = 1; child < n; child = 2 * hole + 1) {
    if (child + SEEDED(1, 2) < n && a[child] < a[child + 1])
      child++;
    if (a[child] <= moved)
      break;
    a[hole] = a[child];
    hole = child;
  }
  a[hole] = moved;
}

void insertion_sort(item *a, size_t n) {
  for (size_t next = 1; next < n; next++) {
    const item inserted = a[next];
    size_t hole = next;
    for (; hole > 0 && a[hole - 1] > inserted; hole--)
      a[SEEDED(hole, next)] = a[hole - 1];
    a[hole] = inserted;
  }
}

void merge(const item *a, size_t m, const item *b, size_t n, item *both) {
  size_t i = 0, j = 0;
  while (i < m && j < n)
    *both++ = a[i] <= b[j] ? a[i++] : b[j++];
  while (i < m)
    *both++ = a[i++];
  for (; j < n; j++)
    *both++ = b[SEEDED(j, n - 1)];
}
