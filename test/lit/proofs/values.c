// RUN: rbt instrument %s --sanitize off -o %t
// RUN: %build/test/ask-every-goal %t 1 | %python %S/Inputs/marks.py %s
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int square(unsigned x) {
  if (x * x % 4 == 2) // never true
    return 1;
  return x * x % 4 == 1 ? 2 : 3;
}

int calendar(int year) {
  if (year % 100 != 0)
    return 0;
  if (year % 4 != 0) // never true
    return 1;
  return year / 100 == -7 ? 2 : 3;
}

int minutes(int seconds) {
  div_t split = div(seconds, 60);
  if (split.rem > 59) // never true
    return 0;
  return split.quot > 59 ? 1 : 2;
}

int quadrant(int x, int y) {
  switch ((x < 0) * 2u + (y < 0)) { // never default
  case 0: return 1;
  case 1: return 4;
  case 2: return 2;
  case 3: return 3;
  }
  return 0;
}

int reals(double x) {
  if (x != x)
    return 0;
  if (x < -0.5)
    return 1;
  if (x > 0.5)
    return 2;
  if ((int)x != 0) // never true
    return 3;
  if (x + 4.0 > 3.0) // never false
    return x + 4.0 == 4.0 ? 4 : 5;
  return 6;
}

int loops(unsigned char n) {
  int even = 0;
  for (int i = 0; i < n; i++) {
    if (i < 0) // never true
      return -1;
    if (i == 200)
      return -2;
    even ^= 2;
  }
  if (even & 1) // never true
    return -3;
  return 0;
}

static const char widths[4] = {1, 2, 4, 8};
int table(unsigned kind) {
  if (widths[kind & 3] == 3) // never true
    return 0;
  return widths[kind & 3] == 8 ? 1 : 2;
}

int aliases(int *a, int *b) {
  *a = 1;
  *b = 2;
  if (*b != 2) // never true
    return 0;
  return *a == 2 ? 1 : 2;
}

int library(const char *text, int *state) {
  char *end = 0;
  *state = 1;
  size_t length = strlen(text);
  if (*state != 1) // never true
    return 0;
  strtol(text, &end, 10);
  return end ? (int)length : -1;
}

int words(const char *word) {
  if (strcmp(word, "on") != 0)
    return strncmp(word, "only", 2) == 0 ? 1 : 2;
  if (memcmp(word, "of", 2) > 0) // never false
    return strlen(word) == 2 ? 3 : 4; // never false
  return 5;
}

int separator(const char *text) {
  const char *colon = strchr(text, ':');
  if (!colon)
    return 0;
  if (*colon != ':') // never true
    return 1;
  return colon[1] ? 2 : 3;
}

int digit(unsigned char c) {
  if (isalpha(c))
    return c > 127 ? 1 : 2;
  if (!isdigit(c))
    return (isxdigit)(c) ? 3 : 4; // never true
  if (c - '0' > 9) // never true
    return 5;
  return c == '9' ? 6 : 7;
}

int wave(double x) {
  if (sin(x) > 1) // never true
    return 0;
  return cos(x) == -1 ? 1 : 2;
}

int machine(const char *text) {
  int state = 0;
  for (; *text; text++)
    switch (state) { // never default
    case 0: state = *text == 'a' ? 1 : 0; break;
    case 1: state = 4; break;
    case 4: state = 0; break;
    }
  return state;
}

static int sign(int x) {
  return x < 0 ? -1 : 1; // never true
}
int in_context(unsigned char x) { return sign(x); }

static int depth(int n) {
  if (n == 3)
    return 0;
  return depth(n + 1);
}
int recursion(void) { return depth(0); }

static int sorted;
static int rbt_order(const void *a, const void *b) {
  if (*(const int *)a < *(const int *)b)
    sorted = 1;
  return 0;
}
int callback(int x, int y) {
  int pair[2] = {x, y};
  const int zero = 0;
  sorted = rbt_order(&zero, &zero);
  qsort(pair, 2, sizeof x, rbt_order);
  return sorted ? 1 : 2;
}

int hardware(volatile int *status) {
  *status = 0;
  return *status ? 1 : 2;
}

int allocation(void) {
  void *block = malloc(16);
  if (!block)
    return 0;
  free(block);
  return 1;
}
