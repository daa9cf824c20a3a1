// What the prover does not model may do anything, and what it does model still gives proofs.
// RUN: rbt instrument %s --unit 'test_*' --link -lpthread --sanitize off -o %t
// RUN: %build/test/ask-every-goal %t 0 | %python %S/Inputs/marks.py %s
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int state;
atomic_int ready;
static volatile int device;

static void note(int code) { state = code; }

int test_signal(void) {
  signal(SIGUSR1, note);
  state = 0;
  raise(SIGUSR1);
  return state ? 1 : 2;
}

int test_fork(void) {
  state = 0;
  fork();
  return state ? 1 : 2;
}

int test_allocation(unsigned char size) {
  state = 0;
  free(malloc(size));
  return state ? 1 : 2; // never true
}

int test_address_as_integer(void) {
  int got = 0;
  syscall(SYS_read, 0, (long)&got, sizeof got);
  return got ? 1 : 2;
}

int test_distance(void) {
  int first = 0, second = 0;
  const unsigned long distance = (unsigned long)&second - (unsigned long)&first;
  *(int *)((unsigned long)&first + distance) = 1;
  return second ? 1 : 2; // never false
}

int test_atomic(int own) {
  state = own = 0;
  (void)atomic_load(&ready);
  if (own) // never true
    return 0;
  return state ? 1 : 2;
}

int test_atomic_in_loop(int rounds) {
  state = 0;
  for (int i = 0; i < rounds; i++) {
    if (state)
      return 1;
    (void)atomic_load(&ready);
  }
  return 2;
}

int test_volatile(void) {
  state = 0;
  device = 1;
  return state ? 1 : 2;
}

int test_unlisted_function(void) {
  state = 0;
  pthread_testcancel();
  return state ? 1 : 2;
}

int default_speed(void) { return 50; }
int speed(void) __attribute__((weak, alias("default_speed")));
int same_speed(void) __attribute__((alias("default_speed")));
__attribute__((weak)) const int depth = 4;

int test_weak_alias(void) {
  if (same_speed() != 50) // never true
    return 0;
  return speed() == 50 && depth == 4 ? 1 : 2;
}

// Another file may define one as an alias of the other.
extern int current, latest;

int test_two_names(void) {
  current = 0;
  latest = 1;
  return current ? 1 : 2;
}

static int is_known(int x) { return __builtin_constant_p(x); }

int test_compilers_choice(void) { return is_known(3) ? 1 : 2; }
