/* The landmarks of the running check, in the order in which they turned up. */
#include "rbt_unbounded.h"

#include <string.h>

enum { INDEX_BITS = 15, MAX_LANDMARKS = 1 << (INDEX_BITS - 1) };

static struct landmark {
  /* A real's bits. */
  rbt_int key;
  int is_real;
  /* Its place in `positions`. */
  int slot;
} landmarks[MAX_LANDMARKS];
static int landmark_count;
static unsigned long check_serial;

/* A hash table of indices in `landmarks`, each plus 1. */
static unsigned short positions[1 << INDEX_BITS];

static void forget_earlier_checks(void) {
  for (; check_serial != rbt_running.serial && landmark_count > 0; landmark_count--)
    positions[landmarks[landmark_count - 1].slot] = 0;
  check_serial = rbt_running.serial;
}

/* The slot that has the landmark, or the free one that would. */
static int slot_for(rbt_int key, int is_real) {
  int slot = (int)((rbt_unsigned_long)key * 0x9E3779B97F4A7C15ULL >> (64 - INDEX_BITS));
  while (positions[slot] && (landmarks[positions[slot] - 1].key != key ||
                             landmarks[positions[slot] - 1].is_real != is_real))
    slot = (slot + 1) % (1 << INDEX_BITS);
  return slot;
}

static void add_landmark(rbt_int key, int is_real) {
  forget_earlier_checks();
  const struct landmark added = {key, is_real, slot_for(key, is_real)};
  if (positions[added.slot])
    return;
  if (landmark_count == MAX_LANDMARKS) {
    rbt_undefined(rbt_too_costly);
    return;
  }
  landmarks[landmark_count++] = added;
  positions[added.slot] = (unsigned short)landmark_count;
}

static rbt_int key_of_real(double real) {
  rbt_unsigned_long bits;
  memcpy(&bits, &real, sizeof bits);
  return bits;
}

rbt_int rbt_landmark(rbt_int integer) {
  if (integer <= -RBT_FARTHEST || integer >= RBT_FARTHEST)
    return rbt_undefined(RBT_OVERFLOW);
  add_landmark(integer, 0);
  return integer;
}

double rbt_real_landmark(double real) {
  if (!__builtin_isnan(real))
    add_landmark(key_of_real(real), 1);
  return real;
}

/* A small positive number, which every type without a range of its own holds. */
static int try_spare(struct rbt_trials *trials, int is_real) {
  int spare = 1;
  if (trials->spare_at == landmark_count)
    return 0;
  trials->spare_at = landmark_count;
  while (positions[slot_for(is_real ? key_of_real(spare) : spare, is_real)])
    spare++;
  trials->integer = spare;
  trials->real = spare;
  return 1;
}

int rbt_try_integer(struct rbt_trials *trials, rbt_int least, rbt_int greatest, int is_ordered) {
  const int each = is_ordered ? 3 : 1;
  forget_earlier_checks();
  while (trials->next < each * landmark_count) {
    const struct landmark *near = &landmarks[trials->next / each];
    trials->integer = near->key + trials->next++ % each - is_ordered;
    if (!near->is_real && trials->integer >= least && trials->integer <= greatest)
      return 1;
  }
  return try_spare(trials, 0);
}

int rbt_try_real(struct rbt_trials *trials, int bytes) {
  forget_earlier_checks();
  while (trials->next < landmark_count) {
    const struct landmark *next = &landmarks[trials->next++];
    const rbt_unsigned_long bits = (rbt_unsigned_long)next->key;
    memcpy(&trials->real, &bits, sizeof bits);
    if (next->is_real && (bytes != sizeof(float) || (float)trials->real == trials->real))
      return 1;
  }
  return try_spare(trials, 1);
}
