// No proof rests on what rbt puts in the place of a definition that the program lacks.
// RUN: rbt instrument %s --sanitize off -o %t
// RUN: %build/test/ask-every-goal %t 0 | %python %S/Inputs/marks.py %s
extern const int limit;
extern const unsigned char steps[2];
extern int board_speed(void) __attribute__((weak));
extern int board_revision __attribute__((weak));

static int is_over(int x) { return x > limit; }

int over(int x) {
  if (steps[x & 1] > 255) // never true
    return 0;
  if (steps[x & 1] > 3)
    return 1;
  return x > 0 && !is_over(x) ? 2 : 3;
}

int speed(void) { return board_speed ? board_speed() : 50; }

int revision(void) { return &board_revision ? board_revision : 1; }
