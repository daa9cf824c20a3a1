/* After each test: was anything new, and if so, what did it do? */
#include "driver.h"

/* Each count up to this is new, so that a loop that matches a keyword shows every step. */
enum { EXACT_COUNTS = 20 };

static int has_new_counts(const uint8_t *ceilings) {
  const rbt_chunk *hits = rbt_hit_chunks(), *seen = (const rbt_chunk *)ceilings;
  const uint32_t *chunks = rbt_shared->chunks;
  rbt_chunk above = {0};
  for (uint32_t i = 0, count = rbt_shared->chunk_count; i < count; i++)
    above |= __builtin_elementwise_sub_sat(hits[chunks[i]], seen[chunks[i]]);
  return rbt_has_any(above);
}

static void forget_hits(void) {
  rbt_chunk *hits = rbt_hit_chunks();
  const uint32_t *chunks = rbt_shared->chunks;
  for (uint32_t i = 0, count = rbt_shared->chunk_count; i < count; i++)
    hits[chunks[i]] = (rbt_chunk){0};
}

static uint8_t ceiling_for(unsigned count) {
  return count <= EXACT_COUNTS ? count : ~0U >> __builtin_clz(count);
}

static struct rbt_span list_hits(uint8_t *ceilings) {
  struct rbt_shared *shared = rbt_shared;
  const uint32_t at = shared->hit_count;
  uint32_t end = at;
  for (uint32_t i = 0; i < shared->chunk_count; i++) {
    const rbt_chunk counts = rbt_hit_chunks()[shared->chunks[i]];
    if (!rbt_has_any(counts))
      continue;
    const rbt_chunk unchecked = rbt_unchecked_in(i);
    for (uint32_t lane = 0; lane < RBT_CHUNK; lane++) {
      const uint32_t probe = shared->chunks[i] * RBT_CHUNK + lane;
      shared->hit_list[end] = (struct rbt_hit){probe, unchecked[lane] != 0, counts[lane]};
      end += counts[lane] != 0;
      if (counts[lane] > ceilings[probe])
        ceilings[probe] = ceiling_for(counts[lane]);
    }
  }
  shared->hit_count = end;
  return (struct rbt_span){at, end - at};
}

static int is_new_cause(const struct rbt_failure *failure) {
  uint32_t hash = (failure->kind * 31 + failure->line) * 31 + failure->operation.probe;
  hash = hash * 2 + failure->is_refusal;
  for (uint32_t i = 0; i < failure->clause.size; i++)
    hash = hash * 16777619 ^ (uint8_t)rbt_shared->bytes[(failure->clause.at + i) % RBT_BYTES];
  for (uint32_t i = 0; i < failure->frame_count && i < 4; i++)
    hash = hash * 16777619 ^ failure->frames[i];
  uint8_t *seen = &rbt_shared->causes[(hash ^ hash >> 16) % RBT_CAUSES];
  return !*seen && (*seen = 1);
}

static void keep_result(uint8_t *ceilings) {
  struct rbt_shared *shared = rbt_shared;
  struct rbt_result *current = &shared->current;
  const int is_new =
      current->new_counts | current->new_operands | current->new_cause | current->new_path;
  current->test = shared->next_test;
  current->hits =
      is_new || shared->flags & RBT_REPORT_HITS ? list_hits(ceilings) : (struct rbt_span){0, 0};
  current->logs.size = shared->log_count - current->logs.at;
  current->outputs.size = shared->output_count - current->outputs.at;
  shared->results[shared->result_count++ % RBT_MAX_BATCH] = *current;
  current->logs.at = shared->log_count;
  current->outputs.at = shared->output_count;
  current->steps.size = 0;
  current->digest = 0;
  current->new_counts = current->new_operands = current->new_cause = current->new_path = 0;
  /* The rest of the batch is left unrun rather than let a reply overflow. */
  if (shared->hit_count > RBT_MAX_PROBES || shared->log_count > RBT_LOGS - RBT_MAX_TEST_LOGS ||
      shared->byte_count > RBT_BYTES / 2 || shared->output_count > RBT_OUTPUT_WORDS / 2)
    shared->stop = 1;
}

void rbt_finish_test(void) {
  if (!rbt_settle_blame())
    return;
  struct rbt_shared *shared = rbt_shared;
  struct rbt_result *current = &shared->current;
  uint8_t *ceilings = shared->ceilings[current->status % RBT_STATUSES];
  shared->tests_by_status[current->status % RBT_STATUSES]++;
  for (; shared->omissions; shared->omissions &= shared->omissions - 1)
    shared->tests_by_omission[__builtin_ctz(shared->omissions) % RBT_OMISSIONS]++;
  current->new_counts = has_new_counts(ceilings);
  if (current->status == RBT_FAILED && !(rbt_mode & RBT_OUTSIDE_PRE))
    current->new_cause = is_new_cause(&current->failure);
  if (current->new_counts | current->new_operands | current->new_cause | current->new_path ||
      current->status == RBT_CUT || shared->flags & RBT_REPORT_ALL)
    keep_result(ceilings);
  else
    shared->log_count = current->logs.at;
  forget_hits();
  current->status = RBT_CLEAN;
  current->judged = current->cut_in_set_up = current->observer = 0;
  shared->next_test++;
}
