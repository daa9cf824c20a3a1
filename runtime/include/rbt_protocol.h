/* The memory that rbt-gen and the driver share.
 *
 * rbt-gen fills in a batch and raises `request`. A worker process runs the tests and sets `reply`
 * to the same number. All progress is kept here, so when a test kills the worker the next one
 * records that test's result and goes on with the batch. Both sides wait on futexes, since the
 * code under test may close any descriptor. */
#ifndef RBT_PROTOCOL_H
#define RBT_PROTOCOL_H

#include "rbt_runtime.h"

#include <signal.h>
#include <stdint.h>

enum {
  /* Rises with each change here, so that an older target is refused. */
  RBT_PROTOCOL = 7,
  RBT_SHARED_DESCRIPTOR = 3,
  /* Asks the worker to give up test number `cut_serial`. */
  RBT_CUT_SIGNAL = SIGPWR,
  RBT_MAX_BATCH = 4096,
  RBT_MAX_TEST_WORDS = 1 << 16,
  RBT_INPUT_WORDS = 1 << 19,
  /* For a test that is to overflow the stack. It has a batch to itself. */
  RBT_MAX_LONG_TEST_WORDS = 1 << 21,
  RBT_MAX_TEST_LOGS = 1 << 16,
  RBT_LOGS = 1 << 19,
  RBT_MAX_OPERAND_BYTES = 64,
  RBT_BYTES = 1 << 23,
  RBT_OUTPUT_WORDS = 1 << 20,
  /* The frames that are kept under RBT_DESCRIBE, and those that are enough to tell causes apart. */
  RBT_MAX_FRAMES = 64,
  RBT_CAUSE_FRAMES = 24,
  /* Counters are scanned in chunks of this many. */
  RBT_CHUNK = 16,
  RBT_CAUSES = 1 << 12,
  RBT_MAX_OPERATIONS = 1 << 10,
  RBT_MAX_REFUSALS = 1 << 8,
  RBT_SNAPSHOTS = 1 << 13,
  RBT_DECISION_PATHS = 1 << 18
};

#define RBT_LEAK_CLAUSE "memory leak"
#define RBT_JUMP_CLAUSE "longjmp"
#define RBT_OVERFLOW_CLAUSE "stack overflow"
#define RBT_UNSET_CLAUSE "use of an unset value"

enum rbt_status { RBT_CLEAN, RBT_REJECTED, RBT_FAILED, RBT_OUTSIDE, RBT_CUT, RBT_STATUSES };

/* How a batch is run. */
enum {
  /* Give a result for every test, not only for those that show something new. */
  RBT_REPORT_ALL = 1,
  RBT_REPORT_HITS = 2,
  /* Give each test a process of its own. */
  RBT_FRESH = 4,
  /* Use this worker for no later batch. */
  RBT_THROW_AWAY = 8,
  RBT_CHECK_LEAKS = 16,
  /* The first `zeroed_pieces` variables and blocks that a test leaves unset hold zeroes. The frames
   * of a clean result then say where the last of those was made. */
  RBT_ZERO_UNSET = 32,
  RBT_MEASURE_STACK = 64
};

/* The bits of rbt_watch. */
enum {
  /* Log every evaluation. */
  RBT_WATCH_TRACE = 1,
  /* Log an evaluation whose operands are nearer than before, or apart in a new way. */
  RBT_WATCH_DISTANCE = 2,
  /* Notice a new way through the atom's decision. */
  RBT_WATCH_DECISION = 4,
  /* The driver's own: the atom may be the running test's mutant. */
  RBT_WATCH_MUTANT = 8
};

enum rbt_mutation {
  RBT_ORIGINAL,
  /* The site is a probe. */
  RBT_DROP_OR_SIGN,
  /* The site is an atom. */
  RBT_ALWAYS_FALSE,
  RBT_ALWAYS_TRUE,
  RBT_OTHER_WHEN_EQUAL
};

/* Under RBT_TRIAL, the words before an input. */
struct rbt_trial {
  uint32_t mutation, site;
  /* A bit for each observer that is to be called. */
  uint32_t observers;
  /* A test that uses its mutant more often than this does not end. 0 sets no limit. */
  uint32_t most_uses;
};

/* The kinds of model::OperandKind. */
enum { RBT_OPAQUE, RBT_SIGNED, RBT_UNSIGNED, RBT_REAL, RBT_POINTER, RBT_STRING };

struct rbt_span {
  uint32_t at, size;
};

/* One evaluation of an atom. A string operand is an offset in `bytes`, with its size above it. */
struct rbt_log {
  uint32_t atom;
  uint8_t kind, outcome, novel;
  uint64_t left, right;
  /* 0 when the operands are equal. Reals are apart by units in the last place. */
  uint64_t distance;
};

struct rbt_hit {
  /* `is_unchecked`: only the calls before the one under test ran it. */
  uint32_t probe : 23, is_unchecked : 1, count : 8;
};

/* For a leak, `left` is the block's size and `right` the number of blocks lost. */
struct rbt_failed_operation {
  /* One more than the probe of its fault; 0 if the failure is no operation's. */
  uint32_t probe, operation;
  uint64_t left, right;
};

struct rbt_failure {
  uint32_t kind, line, frame_count;
  /* The unit ended its call on purpose, by this exception, or with the exit status or the
   * value of longjmp in `line`. */
  uint32_t is_refusal;
  struct rbt_failed_operation operation;
  struct rbt_span clause, file, detail;
  /* Offsets in the executable, innermost first. */
  uint32_t frames[RBT_MAX_FRAMES];
};

/* Under RBT_SHARE_PREFIXES, the words before a schema's input. A ticket names the state after one
 * prefix, and lives in snapshot `ticket % RBT_SNAPSHOTS`; 0 names none. */
struct rbt_resumption {
  /* The state after the first `calls` calls, which take `words` words. */
  rbt_word from, calls, words;
  /* For the state after the last call. */
  rbt_word to;
};

struct rbt_result {
  uint32_t test;
  uint8_t status, judged, new_counts, new_operands, new_cause, new_path;
  /* It was cut in a call that only prepares the unit's input. */
  uint8_t cut_in_set_up;
  /* One more than the number of the observer in which the test ended, or 0. */
  uint8_t observer;
  /* Under RBT_MEASURE_STACK, about how much stack a test used that did not end its process. */
  uint32_t stack_bytes;
  struct rbt_span hits, logs, outputs, steps;
  /* Of the whole state after a sequence, or 0 where that is not known. */
  uint64_t digest;
  struct rbt_failure failure;
};

struct rbt_atom_state {
  /* The complement of the least distance seen, so that zero means none. */
  uint64_t nearest;
  /* One bit for each magnitude of distance seen on each side, and each count of differing bits. */
  uint64_t magnitudes[2], bit_counts;
  uint32_t serial, evaluations;
  /* The first atom of its decision, which keeps the outcomes so far in `path`. */
  uint32_t first_of_decision, path;
};

struct rbt_shared {
  /* The driver maps these two over rbt_hits and rbt_watch. */
  uint8_t hits[RBT_MAX_PROBES];
  uint8_t watch[RBT_MAX_ATOMS];

  /* Written by rbt-gen. */
  uint32_t request, stop, cut_serial;
  uint32_t unit, changes_statics, chunk_count;
  uint32_t mode, flags, test_count, log_limit, atom_log_limit;
  uint64_t memory_limit;
  /* One more than the entry probe of the function whose refusals are obeyed, or 0. */
  uint32_t refusing_entry;
  uint32_t zeroed_pieces;
  /* The unit's tests may make calls before its own, and nothing judges those. */
  uint32_t has_unchecked_calls;

  /* Written by the driver. */
  uint32_t ready, reply, worker, next_test, running, serial;
  uint32_t result_count, hit_count, log_count, byte_count, output_count;
  struct rbt_result current;
  /* A bit for each rbt_omission of the running test. */
  uint32_t omissions;
  /* Under RBT_ZERO_UNSET, how many variables and blocks the last test left unset. */
  uint32_t unset_pieces;
  /* Over all batches. */
  uint8_t refusals_seen[RBT_MAX_REFUSALS];
  uint64_t tests_by_status[RBT_STATUSES], calls_by_operation[RBT_MAX_OPERATIONS];
  uint64_t tests_by_omission[RBT_OMISSIONS];

  uint32_t test_starts[RBT_MAX_BATCH];
  uint32_t chunks[RBT_MAX_PROBES / (int)RBT_CHUNK];
  rbt_word input[RBT_MAX_LONG_TEST_WORDS];

  struct rbt_result results[RBT_MAX_BATCH];
  struct rbt_hit hit_list[2 * RBT_MAX_PROBES];
  struct rbt_log logs[RBT_LOGS];
  char bytes[RBT_BYTES];
  rbt_word outputs[RBT_OUTPUT_WORDS];

  /* What has been seen: for each status and probe, the greatest count that is not new. */
  uint8_t ceilings[RBT_STATUSES][RBT_MAX_PROBES] __attribute__((aligned(RBT_CHUNK)));
  uint8_t causes[RBT_CAUSES];
  uint8_t checked_probes[RBT_MAX_PROBES] __attribute__((aligned(RBT_CHUNK)));
  uint8_t decision_paths[RBT_DECISION_PATHS];
  struct rbt_atom_state atoms[RBT_MAX_ATOMS];
};

/* Maps an operand to a number that orders as it does, with neighbours one apart. */
static inline uint64_t rbt_rank(unsigned kind, uint64_t word) {
  const uint64_t sign = (uint64_t)1 << 63;
  if (kind == RBT_REAL)
    return word & sign ? sign - (word ^ sign) : sign + word;
  return kind == RBT_SIGNED ? word ^ sign : word;
}

#endif
