/* The functions that the fault benchmark mutates. Each is correct by subjects.sofl. */
#include <stddef.h>
#include <string.h>

long search(const int *a, size_t n, int key) {
  long low = 0, high = (long)n - 1;
  while (low <= high) {
    long middle = low + (high - low) / 2;
    if (a[middle] == key)
      return middle;
    if (a[middle] < key)
      low = middle + 1;
    else
      high = middle - 1;
  }
  return -1;
}

size_t lower_bound(const int *a, size_t n, int key) {
  size_t first = 0;
  while (n > 0) {
    size_t half = n / 2;
    if (a[first + half] < key) {
      first += half + 1;
      n -= half + 1;
    } else {
      n = half;
    }
  }
  return first;
}

void sort(int *a, size_t n) {
  for (size_t i = 1; i < n; i++) {
    int value = a[i];
    size_t j = i;
    for (; j > 0 && a[j - 1] > value; j--)
      a[j] = a[j - 1];
    a[j] = value;
  }
}

size_t unique(int *a, size_t n) {
  size_t kept = 0;
  for (size_t i = 0; i < n; i++)
    if (kept == 0 || a[kept - 1] != a[i])
      a[kept++] = a[i];
  return kept;
}

size_t common(const int *a, size_t n, const int *b, size_t m) {
  size_t i = 0, j = 0, count = 0;
  while (i < n && j < m) {
    if (a[i] == b[j])
      count++;
    if (a[i] < b[j])
      i++;
    else
      j++;
  }
  return count;
}

void sift_up(int *heap, size_t n) {
  size_t child = n - 1;
  while (child > 0 && heap[(child - 1) / 2] < heap[child]) {
    size_t parent = (child - 1) / 2;
    int value = heap[child];
    heap[child] = heap[parent];
    heap[parent] = value;
    child = parent;
  }
}

long dot(const short *a, const short *b, size_t n) {
  long total = 0;
  for (size_t i = 0; i < n; i++)
    total += (long)a[i] * b[i];
  return total;
}

int triangle(int a, int b, int c) {
  if (a <= 0 || b <= 0 || c <= 0)
    return 0;
  if ((long)a + b <= c || (long)a + c <= b || (long)b + c <= a)
    return 0;
  if (a == b && b == c)
    return 3;
  if (a == b || b == c || a == c)
    return 2;
  return 1;
}

int month_days(int year, int month) {
  if (month == 2)
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
  if (month == 4 || month == 6 || month == 9 || month == 11)
    return 30;
  return 31;
}

int add_saturated(int a, int b) {
  if (b > 0 && a > 2147483647 - b)
    return 2147483647;
  if (b < 0 && a < -2147483647 - 1 - b)
    return -2147483647 - 1;
  return a + b;
}

unsigned square_root(unsigned x) {
  unsigned low = 0, high = 65536;
  while (high - low > 1) {
    unsigned middle = (low + high) / 2;
    if (middle * middle <= x)
      low = middle;
    else
      high = middle;
  }
  return low;
}

long tax(long income) {
  if (income <= 12570)
    return 0;
  if (income <= 50270)
    return (income - 12570) / 5;
  if (income < 125140)
    return 7540 + (income - 50270) * 2 / 5;
  return 42516 + (income - 125140) * 9 / 20;
}

int utf8_length(unsigned code) {
  if (code < 128)
    return 1;
  if (code < 2048)
    return 2;
  if (code >= 55296 && code <= 57343)
    return 0;
  if (code < 65536)
    return 3;
  return code <= 1114111 ? 4 : 0;
}

int overlap(int start, int end, int from, int to) {
  if (end <= from || to <= start)
    return 0;
  return (end < to ? end : to) - (start > from ? start : from);
}

int has_suffix(const char *text, const char *suffix) {
  size_t length = strlen(text), wanted = strlen(suffix);
  if (wanted > length)
    return 0;
  return strcmp(text + length - wanted, suffix) == 0;
}

int packet_kind(const unsigned char *bytes, size_t n, unsigned check) {
  unsigned total = 0;
  for (size_t i = 0; i < n; i++)
    total += bytes[i];
  if (check != total * 257 + 40961)
    return -1;
  if (n >= 3 && bytes[0] == 126)
    return bytes[1] + bytes[2] > 255 ? 2 : 1;
  return 0;
}
