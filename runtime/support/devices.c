/* Registers. Each read gives the test's next value. Once those have run out a register holds what
 * it last had, until the code seems to wait for it. */
#include "rbt_hardware.h"

enum {
  CELL_BYTES = 8,
  MOST_CELLS = 256,
  /* Of reads of one register with no write between, and of all reads. */
  PATIENCE = 16,
  PATIENCE_IN_ALL = 1000,
  /* Code that runs assembly this often waits for another task. */
  MOST_ASSEMBLY = 1 << 13,
  MOST_TURNS = 3
};

/* A harness or a suite defines them, sorted by address. */
extern const struct rbt_window rbt_windows[] __attribute__((weak));
extern const struct rbt_register rbt_registers[] __attribute__((weak));
extern const unsigned rbt_window_count __attribute__((weak));
extern const unsigned rbt_register_count __attribute__((weak));

static struct cell {
  _Alignas(CELL_BYTES) unsigned char bytes[CELL_BYTES];
  uintptr_t address;
  /* A bit for each byte that the test has read or written. */
  unsigned touched;
  unsigned idle_reads;
} cells[MOST_CELLS];

static struct devices {
  unsigned cell_count, given, taken, reads, idle_outputs, assembly, turns, switches;
  int are_held;
} devices;
static unsigned answers[RBT_MOST_READS];

void rbt_start_devices(void) {
  if (rbt_device_use)
    return;
  rbt_device_use = RBT_DEVICE_STARTED;
  devices = (struct devices){0};
  rbt_forget_shared();
  rbt_region_count = 0;
}

void rbt_add_reads(const unsigned *values, unsigned count) {
  rbt_start_devices();
  for (; count > 0 && devices.given < RBT_MOST_READS; count--)
    answers[devices.given++] = *values++;
}

void rbt_add_read(unsigned value) { rbt_add_reads(&value, 1); }

void rbt_hold_registers(void) {
#ifndef __linux__
  void rbt_skip(const char *reason);
  if (rbt_device_use && rbt_region_count)
    rbt_skip("its contract would read the board's own registers");
#endif
  rbt_start_devices();
  devices.are_held = 1;
}

int rbt_is_near_register(uintptr_t address) {
  unsigned low = 0, high = &rbt_window_count ? rbt_window_count : 0;
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    if (address - rbt_windows[middle].address < rbt_windows[middle].bytes)
      return 1;
    if (address < rbt_windows[middle].address)
      high = middle;
    else
      low = middle + 1;
  }
  return 0;
}

static const struct rbt_register *register_at(uintptr_t address) {
  unsigned low = 0, high = &rbt_register_count ? rbt_register_count : 0;
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    if (address == rbt_registers[middle].address)
      return &rbt_registers[middle];
    if (address < rbt_registers[middle].address)
      high = middle;
    else
      low = middle + 1;
  }
  return NULL;
}

static struct cell *cell_of(uintptr_t address) {
  address -= address % CELL_BYTES;
  for (unsigned i = rbt_lesser(devices.cell_count, MOST_CELLS); i-- > 0;)
    if (cells[i].address == address)
      return &cells[i];
  struct cell *cell = &cells[devices.cell_count++ % MOST_CELLS];
  *cell = (struct cell){.address = address};
  return cell;
}

static rbt_word next_answer(unsigned size) {
  rbt_word value = answers[devices.taken++];
  if (size > sizeof *answers && devices.taken < devices.given)
    value |= (rbt_word)answers[devices.taken++] << 32;
  rbt_device_use |= value ? RBT_DEVICE_ANSWERED : 0;
  return value;
}

rbt_word rbt_guess(unsigned attempt) {
  enum { MOST_ATTEMPTS = 4096 };
  if (attempt > MOST_ATTEMPTS && rbt_in_test)
    rbt_abandon();
  rbt_device_use |= RBT_DEVICE_ANSWERED;
  const rbt_word mixed = attempt * 0x9E3779B97F4A7C15ULL;
  return attempt <= 2 ? (rbt_word)attempt - 2 : mixed ^ mixed >> 29;
}

static void *read_register(struct cell *cell, void *bytes, unsigned size, unsigned how) {
  static rbt_word passing;
  devices.reads++;
  if (devices.taken < devices.given && !devices.are_held)
    return rbt_store(bytes, size, how, next_answer(size));
  if (devices.reads > PATIENCE_IN_ALL)
    return rbt_store(&passing, size, how, rbt_guess(devices.reads - PATIENCE_IN_ALL));
  if (++cell->idle_reads > PATIENCE)
    return rbt_store(&passing, size, how, rbt_guess(cell->idle_reads - PATIENCE));
  return bytes;
}

void *rbt_reach_place(const volatile void *place, unsigned size, unsigned how,
                      struct rbt_pending *pending, const char *member) {
  const uintptr_t address = (uintptr_t)place;
  rbt_start_devices();
  const int is_fixed = how & RBT_FIXED || (!(how & RBT_SHARED) && rbt_is_near_register(address));
  if (!is_fixed && !(how & RBT_IN_BLOCK))
    return rbt_reach_variable((void *)place, size, how);

  void *const memory = is_fixed ? rbt_mapped_at(address, size) : (void *)place;
  struct cell *cell = cell_of(address);
  const unsigned offset = address % CELL_BYTES / size * size, own = ((1U << size) - 1) << offset;
  const int is_first = !(cell->touched & own);
  const struct rbt_register *known = is_fixed ? register_at(address) : NULL;
  void *bytes = memory ? memory : cell->bytes + offset;
  cell->touched |= own;
  if (is_first && known && !memory)
    rbt_store(bytes, size, how, known->reset);
  if (how & RBT_WRITES)
    cell->idle_reads = 0;
  /* No number that a test could choose is the address of anything. */
  if (how & RBT_READS && how & RBT_OF_POINTER && is_first && !memory)
    rbt_refuse_address();
  if (how & RBT_READS && !(how & RBT_OF_POINTER) && (is_first ? !memory : !(how & RBT_STEADY)))
    bytes = read_register(cell, bytes, size, how);
  if (how & RBT_WRITES)
    *pending = (struct rbt_pending){bytes, address, size,
                                    known      ? known->name
                                    : is_fixed ? NULL
                                               : member};
  /* Where a pointer leads differs from run to run. */
  if (how & RBT_WRITES && how & RBT_OF_POINTER)
    pending->size = 0;
  return bytes;
}

unsigned rbt_register_reads(void) { return devices.reads; }

unsigned rbt_switches(void) {
  rbt_start_devices();
  return devices.switches;
}

void rbt_end_write(const struct rbt_pending *pending) {
  /* PENDSVSET in the ICSR of every Cortex-M. */
  if (pending->bytes && pending->address == 0xE000ED04U && pending->size == 4)
    devices.switches += rbt_fetch(pending->bytes, 4) >> 28 & 1;
  if (pending->bytes && rbt_mode & RBT_DESCRIBE)
    rbt_note_write(pending->name, pending->address,
                   pending->size ? &(rbt_word){rbt_fetch(pending->bytes, pending->size)} : NULL);
}

void rbt_assembly(const char *mnemonics) {
  rbt_start_devices();
  devices.switches +=
      !__builtin_strncmp(mnemonics, "svc", 3) || !__builtin_strncmp(mnemonics, "ecall", 5);
  if (++devices.assembly > MOST_ASSEMBLY && rbt_in_test)
    rbt_abandon();
  RBT_NOTE(rbt_note_stub(mnemonics));
}

void rbt_assembly_input(int64_t value) { RBT_NOTE(rbt_note_number(value)); }

uint64_t rbt_assembly_output(unsigned size, unsigned how) {
  rbt_start_devices();
  if (how & RBT_OF_POINTER)
    rbt_refuse_address();
  if (devices.taken < devices.given)
    return next_answer(size);
  return ++devices.idle_outputs > PATIENCE_IN_ALL
             ? rbt_guess(devices.idle_outputs - PATIENCE_IN_ALL)
             : 0;
}

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function);

void rbt_halt(const char *condition, const char *file, unsigned line) {
  if (condition)
    __assert_fail(condition, file, line, "");
  if (rbt_setting_up)
    rbt_drop();
  if (rbt_in_test)
    rbt_end_test();
}

void rbt_take_turn(void) {
  rbt_start_devices();
  if (++devices.turns > MOST_TURNS)
    rbt_halt(NULL, NULL, 0);
}

void rbt_refuse_address(void) {
  if (!rbt_in_test)
    return;
  rbt_omit(RBT_UNMAPPED);
  rbt_abandon();
}
