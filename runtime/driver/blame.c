/* Whether a failure needs the call under test. Earlier calls can leave an object so that its
 * destructor fails whatever follows, and then it is for their own units to report that. */
#include "driver.h"
#include "rbt_jumps.h"
#include "rbt_support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Shared among the server and its workers, since either run may end its process. */
static struct trial {
  int has_begun_call, is_second_run;
  /* What the first run left. */
  struct rbt_result result;
  uint32_t log_count, output_count, omissions;
  uint8_t hits[RBT_MAX_PROBES];
} *trial;

void rbt_prepare_blame(void) {
  trial = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (trial == MAP_FAILED)
    _Exit(2);
}

int rbt_has_begun_call(void) { return trial && trial->has_begun_call; }

int rbt_is_second_run(void) { return trial->is_second_run; }

int rbt_skips_call(void) {
  rbt_start_call_at(__builtin_frame_address(0));
  if (!trial)
    return 0;
  rbt_set_earlier_calls_aside();
  trial->has_begun_call = 1;
  return trial->is_second_run;
}

void rbt_forgo_call(void) {
  if (trial)
    trial->has_begun_call = 1;
}

static int may_be_of_clean_up(const struct rbt_result *result) {
  /* The search cuts many tests, and calls none a hang before it has run it alone. */
  if (result->status == RBT_CUT)
    return (rbt_shared->flags & RBT_FRESH) != 0;
  return result->status == RBT_FAILED && !result->failure.is_refusal &&
         result->failure.kind >= RBT_CRASH && result->failure.kind <= RBT_UNDEFINED;
}

static int have_same_text(struct rbt_span a, struct rbt_span b) {
  return a.size == b.size && a.size <= RBT_BYTES && a.at <= RBT_BYTES - a.size &&
         b.at <= RBT_BYTES - b.size &&
         memcmp(rbt_shared->bytes + a.at, rbt_shared->bytes + b.at, a.size) == 0;
}

/* Frames are not compared: each way out of a harness may have its own copy of a destructor. */
static int end_alike(const struct rbt_result *a, const struct rbt_result *b) {
  return a->status == b->status &&
         (a->status == RBT_CUT ||
          (a->failure.kind == b->failure.kind && a->failure.line == b->failure.line &&
           a->failure.operation.probe == b->failure.operation.probe &&
           have_same_text(a->failure.clause, b->failure.clause)));
}

void rbt_copy_hits(uint8_t *to, const uint8_t *from) {
  for (uint32_t i = 0; i < rbt_shared->chunk_count; i++) {
    const size_t at = (size_t)rbt_shared->chunks[i] * RBT_CHUNK;
    memcpy(to + at, from + at, RBT_CHUNK);
  }
}

static void set_first_run_aside(void) {
  struct rbt_shared *shared = rbt_shared;
  trial->result = shared->current;
  trial->log_count = shared->log_count;
  trial->output_count = shared->output_count;
  trial->omissions = shared->omissions;
  rbt_copy_hits(trial->hits, shared->hits);
  shared->current.status = RBT_CLEAN;
}

static void take_first_run_back(void) {
  struct rbt_shared *shared = rbt_shared;
  shared->current = trial->result;
  shared->log_count = trial->log_count;
  shared->output_count = trial->output_count;
  shared->omissions = trial->omissions;
  rbt_copy_hits(shared->hits, trial->hits);
}

int rbt_settle_blame(void) {
  const int had_begun_call = trial->has_begun_call;
  trial->has_begun_call = 0;
  if (trial->is_second_run) {
    const int is_innocent = had_begun_call && end_alike(&trial->result, &rbt_shared->current);
    trial->is_second_run = 0;
    take_first_run_back();
    if (is_innocent) {
      rbt_shared->current.status = RBT_REJECTED;
      rbt_omit(RBT_FAILED_CLEAN_UP);
    }
  } else if (had_begun_call && may_be_of_clean_up(&rbt_shared->current) &&
             !(rbt_mode & (RBT_OUTSIDE_PRE | RBT_TRIAL))) {
    set_first_run_aside();
    trial->is_second_run = 1;
  }
  return !trial->is_second_run;
}
