/* Stands in for rbt's runtime, so that an instrumented program runs from its own main. It counts
 * each mark of a --keep-main text one by one, and has a search target log every operand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROBES = 1 << 17 };
static unsigned long long counts[PROBES];
unsigned char rbt_hits[PROBES], rbt_watch[PROBES];
const void *rbt_left_text[2];

void rbt_reach(unsigned probe) { counts[probe]++; }
int rbt_log_signed(unsigned atom, long l, long r, int outcome) { return outcome; }
int rbt_log_unsigned(unsigned atom, long l, long r, int outcome) { return outcome; }
int rbt_log_real(unsigned atom, double l, double r, int outcome) { return outcome; }
int rbt_log_pointers(unsigned atom, void *l, void *r, int outcome) { return outcome; }
void rbt_log_bytes(void) {}
void rbt_log_strings(void) {}
int rbt_log_outcome(unsigned atom, int outcome) { return outcome; }
unsigned rbt_mutated_probe;
int rbt_use_mutant(void) { abort(); }
void rbt_enter_checks(void) {}
void rbt_leave_checks(void) {}
void rbt_refuse(void) {}
void rbt_take_argument(void) {}
void *rbt_reach_place(void *place, unsigned size, unsigned how, void *pending, const char *member) {
  return place;
}
void rbt_end_write(const void *pending) {}

/* These programs do nothing undefined, so no check may say that they do. */
void rbt_note_operation(unsigned atom, unsigned probe, int operation, long left, long right,
                        long most, int wrong) {
  if (wrong)
    printf("operation %d went wrong at probe %u, with %ld and %ld\n", operation, probe, left, right);
}

__attribute__((constructor(101))) static void watch(void) { memset(rbt_watch, 1, PROBES); }

__attribute__((destructor(101))) static void store(void) {
  for (int probe = 0; probe < PROBES; probe++)
    counts[probe] += rbt_hits[probe];
  FILE *file = fopen("reference.counts", "wb");
  fwrite(counts, sizeof counts, 1, file);
  fclose(file);
}

__attribute__((weak)) void rbt_user_main(void), _Z13rbt_user_mainv(void);
__attribute__((weak)) int main(void) {
  (rbt_user_main ? rbt_user_main : _Z13rbt_user_mainv)();
  return 0;
}
