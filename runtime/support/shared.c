/* Volatile variables. An interrupt can come before a read of one, and one that the code waits for
 * changes in the end. */
#include "rbt_hardware.h"

enum {
  MOST_REMEMBERED = 16,
  MOST_AWAITED = 8,
  PATIENCE = 200,
  SINGLE_STEPS = 8,
  SMALL_VALUES = 256
};

extern char __libc_single_threaded __attribute__((weak));

static struct awaited {
  void *place;
  rbt_word value;
  unsigned reads, register_reads;
} awaited[MOST_AWAITED];
static unsigned awaited_count;

static rbt_entry handler;
static unsigned reads_before_interrupt;
/* What was read before the interrupt. Code that reads it again expects it to change. */
static const void *read_before[MOST_REMEMBERED];
static unsigned read_count;
static int has_read_again;

void rbt_forget_shared(void) {
  awaited_count = reads_before_interrupt = 0;
  handler = NULL;
}

void rbt_interrupt_at(unsigned read, rbt_entry with) {
  rbt_start_devices();
  reads_before_interrupt = read;
  read_count = has_read_again = 0;
  handler = with;
}

int rbt_end_interrupts(void) {
  rbt_start_devices();
  const int may_be_torn = handler && !reads_before_interrupt && !has_read_again;
  reads_before_interrupt = 0;
  handler = NULL;
  return may_be_torn;
}

static void offer_interrupt(void) {
  if (!reads_before_interrupt)
    return;
  if (--reads_before_interrupt)
    return;
  /* What goes wrong inside the handler is for its own unit to report. */
  rbt_setting_up = 1;
  handler();
  rbt_setting_up = 0;
}

/* It counts on as a tick does, then ever faster, and then tries what a flag or a state may be. */
static rbt_word later_value(rbt_word value, unsigned bits, unsigned step) {
  if (step <= SINGLE_STEPS + bits)
    return value + ((rbt_word)1 << (step <= SINGLE_STEPS ? 0 : step - SINGLE_STEPS - 1));
  step -= SINGLE_STEPS + bits + 1;
  return step < SMALL_VALUES ? step : rbt_guess(step - SMALL_VALUES + 1);
}

static void await(void *place, unsigned size, unsigned how) {
  const struct awaited now = {place, rbt_fetch(place, size), 0, rbt_register_reads()};
  struct awaited *known = awaited, *const end = awaited + rbt_lesser(awaited_count, MOST_AWAITED);
  while (known < end && known->place != place)
    known++;
  if (known == end)
    *(known = &awaited[awaited_count++ % MOST_AWAITED]) = now;
  if (known->value != now.value)
    *known = now;
  /* A timeout passes before the register that is polled beside it changes. */
  if (known->register_reads != now.register_reads && known->reads < PATIENCE)
    known->reads = rbt_lesser(known->reads + PATIENCE / 4, PATIENCE);
  known->register_reads = now.register_reads;
  if (++known->reads > PATIENCE) {
    rbt_store(place, size, how, later_value(now.value, 8 * size, known->reads - PATIENCE));
    known->value = rbt_fetch(place, size);
  }
}

void *rbt_reach_variable(void *place, unsigned size, unsigned how) {
  static rbt_word halves;
  /* With threads, another one ends the wait. */
  if (how & RBT_AWAITED && (!&__libc_single_threaded || __libc_single_threaded))
    await(place, size, how);
  if (!(how & RBT_SHARED) || !handler || rbt_setting_up)
    return place;
  offer_interrupt();
  if (!reads_before_interrupt) {
    for (unsigned i = 0; i < read_count; i++)
      has_read_again |= read_before[i] == place;
    return place;
  }
  if (read_count < MOST_REMEMBERED)
    read_before[read_count++] = place;
  if (size <= sizeof place || how & RBT_WRITES)
    return place;
  /* The processor reads it in two halves. */
  const rbt_word low = rbt_fetch(place, sizeof place);
  offer_interrupt();
  halves = rbt_fetch((char *)place + size / 2, size / 2) << 4 * size | low;
  return &halves;
}
