/* The operands of watched atoms. Only integer arithmetic is used, to keep the floating-point
 * flags as they are. */
#include "driver.h"

#include <string.h>

static int note(uint64_t *seen, unsigned bit) {
  const uint64_t mask = (uint64_t)1 << (bit & 63);
  const int is_new = !(*seen & mask);
  *seen |= mask;
  return is_new;
}

static int note_distance(struct rbt_atom_state *state, uint64_t distance, int side,
                         unsigned differing_bits) {
  int novel = ~distance > state->nearest;
  if (novel)
    state->nearest = ~distance;
  novel |= note(&state->magnitudes[side], distance ? 64 - __builtin_clzll(distance) : 0);
  return novel | note(&state->bit_counts, differing_bits);
}

static void note_decision(unsigned atom, int outcome) {
  const uint32_t first = rbt_shared->atoms[atom].first_of_decision % RBT_MAX_ATOMS;
  uint32_t *path = &rbt_shared->atoms[first].path;
  *path = (first == atom ? 1 : *path) * 2 + outcome;
  const uint32_t hash =
      (*path * 0x9E3779B1U + atom * RBT_STATUSES + rbt_shared->current.status) * 0x85EBCA6BU;
  uint8_t *seen = &rbt_shared->decision_paths[(hash >> 8) % RBT_DECISION_PATHS];
  if (!*seen && (rbt_shared->current.status == RBT_CLEAN) != !!(rbt_mode & RBT_OUTSIDE_PRE))
    *seen = rbt_shared->current.new_path = 1;
}

static int has_room_in_trace(struct rbt_atom_state *state) {
  if (state->serial != rbt_shared->serial) {
    state->serial = rbt_shared->serial;
    state->evaluations = 0;
  }
  return state->evaluations++ < rbt_shared->atom_log_limit &&
         rbt_shared->log_count - rbt_shared->current.logs.at < rbt_shared->log_limit;
}

/* The record to fill in with the operands, or null when this evaluation is of no interest. */
static inline struct rbt_log *observe(unsigned atom, unsigned kind, int outcome, uint64_t distance,
                                      int side, unsigned differing_bits) {
  struct rbt_shared *shared = rbt_shared;
  struct rbt_atom_state *state = &shared->atoms[atom];
  const unsigned watch = rbt_watch[atom];
  const int novel =
      watch & RBT_WATCH_DISTANCE && note_distance(state, distance, side, differing_bits);
  if (watch & RBT_WATCH_DECISION)
    note_decision(atom, outcome);
  if (!(watch & RBT_WATCH_TRACE && has_room_in_trace(state)) && !novel)
    return NULL;
  const uint32_t at = shared->log_count;
  if (at >= RBT_LOGS || rbt_in_foreign_process)
    return NULL;
  shared->log_count = at + 1;
  shared->current.new_operands |= novel;
  shared->logs[at] = (struct rbt_log){atom, kind, outcome != 0, novel, 0, 0, distance};
  return &shared->logs[at];
}

static inline int log_words(unsigned atom, unsigned kind, uint64_t left, uint64_t right,
                            int outcome) {
  const uint64_t a = rbt_rank(kind, left), b = rbt_rank(kind, right);
  /* Addresses differ from run to run, and their bits say nothing of the input. */
  const unsigned differing_bits = kind == RBT_POINTER ? 0 : __builtin_popcountll(left ^ right);
  const int is_null_test = kind == RBT_POINTER && (!left || !right);
  const uint64_t distance = is_null_test ? left != right : a > b ? a - b : b - a;
  struct rbt_log *log = observe(atom, kind, outcome, distance, a > b, differing_bits);
  if (log) {
    log->left = left;
    log->right = right;
  }
  return rbt_watch[atom] & RBT_WATCH_MUTANT ? rbt_mutated_outcome(atom, outcome, a == b) : outcome;
}

int rbt_log_signed(unsigned atom, rbt_word left, rbt_word right, int outcome) {
  return log_words(atom, RBT_SIGNED, left, right, outcome);
}

int rbt_log_unsigned(unsigned atom, rbt_word left, rbt_word right, int outcome) {
  return log_words(atom, RBT_UNSIGNED, left, right, outcome);
}

int rbt_log_real(unsigned atom, double left, double right, int outcome) {
  uint64_t left_bits, right_bits;
  memcpy(&left_bits, &left, sizeof left);
  memcpy(&right_bits, &right, sizeof right);
  return log_words(atom, RBT_REAL, left_bits, right_bits, outcome);
}

int rbt_log_pointers(unsigned atom, const volatile void *left, const volatile void *right,
                     int outcome) {
  return log_words(atom, RBT_POINTER, (uintptr_t)left, (uintptr_t)right, outcome);
}

int rbt_log_outcome(unsigned atom, int outcome) {
  observe(atom, RBT_OPAQUE, outcome, 1, 0, 0);
  return rbt_watch[atom] & RBT_WATCH_MUTANT ? rbt_mutated_outcome(atom, outcome, 0) : outcome;
}

static uint64_t keep_operand(const void *bytes, size_t size) {
  const struct rbt_span span = rbt_keep_bytes(bytes, size);
  return (uint64_t)span.size << 32 | span.at;
}

/* Strings are apart by what follows their common prefix, then by the first bytes that differ. */
void rbt_log_bytes(unsigned atom, const void *left, size_t left_size, const void *right,
                   size_t right_size, int outcome) {
  const unsigned char *a = left, *b = right;
  const size_t a_size = !a                                  ? 0
                        : left_size < RBT_MAX_OPERAND_BYTES ? left_size
                                                            : RBT_MAX_OPERAND_BYTES;
  const size_t b_size = !b                                   ? 0
                        : right_size < RBT_MAX_OPERAND_BYTES ? right_size
                                                             : RBT_MAX_OPERAND_BYTES;
  size_t common = 0;
  while (common < a_size && common < b_size && a[common] == b[common])
    common++;
  const int x = common < a_size ? a[common] : 0, y = common < b_size ? b[common] : 0;
  const size_t rest = (a_size > b_size ? a_size : b_size) - common;
  const uint64_t distance = rest * 256 + (x > y ? x - y : y - x);
  struct rbt_log *log = observe(atom, RBT_STRING, outcome, distance, x > y, common);
  if (log) {
    log->left = keep_operand(a, a_size);
    log->right = keep_operand(b, b_size);
  }
}

__attribute__((no_builtin)) static size_t operand_length(const char *text, size_t limit) {
  size_t length = 0;
  while (text && length < limit && length < RBT_MAX_OPERAND_BYTES && text[length])
    length++;
  return length;
}

void rbt_log_strings(unsigned atom, const char *left, const char *right, size_t limit,
                     int outcome) {
  rbt_log_bytes(atom, left, operand_length(left, limit), right, operand_length(right, limit),
                outcome);
}

/* The left operand of a comparison of std::strings, until the right one is known. */
struct {
  const char *data;
  size_t size;
} rbt_left_text;
