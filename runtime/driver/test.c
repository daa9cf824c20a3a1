/* What a harness calls while its test runs. */
#include "driver.h"
#include "rbt_support.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ARENA_BYTES = 1 << 22, ALIGNMENT = 16, MAX_TEXT = 4096 };

const rbt_word *rbt_input;
unsigned rbt_mode;
jmp_buf rbt_test_exit;
int rbt_in_foreign_process;

static _Alignas(ALIGNMENT) char arena[ARENA_BYTES];
static size_t arena_used;

static struct block {
  struct block *next;
  void *memory;
} *blocks;

static void *allocate_block(size_t size) {
  struct block *block = rbt_spared_calloc(sizeof *block);
  /* AddressSanitizer lets one byte of an empty block be read, so give the end of a block. */
  char *memory = rbt_spared_calloc(size ? size : ALIGNMENT);
  if (!block || !memory) {
    rbt_reject();
    rbt_end_test();
  }
  rbt_hand_over((const void *)&block, sizeof(void *));
  *block = (struct block){blocks, memory};
  blocks = block;
  return size ? memory : memory + ALIGNMENT;
}

void *rbt_allocate(size_t size) {
  const size_t padded = (size | (ALIGNMENT - 1)) + 1;
  if (rbt_is_sanitized() || size >= ARENA_BYTES || padded > ARENA_BYTES - arena_used)
    return allocate_block(size);
  char *memory = arena + arena_used;
  arena_used += padded;
  return padded == ALIGNMENT ? memset(memory, 0, ALIGNMENT) : memset(memory, 0, padded);
}

void rbt_release_allocations(void) {
  arena_used = 0;
  while (blocks) {
    struct block *block = blocks;
    blocks = block->next;
    free(block->memory);
    free(block);
  }
}

/* A loop rather than memcpy: the sanitizer's memcpy would blame a bad operand on the driver. */
__attribute__((no_builtin)) struct rbt_span rbt_keep_bytes(const void *bytes, size_t size) {
  const uint32_t at = rbt_shared->byte_count;
  if (at > RBT_BYTES || size > RBT_BYTES - at)
    return (struct rbt_span){0, 0};
  for (size_t i = 0; i < size; i++)
    rbt_shared->bytes[at + i] = ((const char *)bytes)[i];
  rbt_shared->byte_count = at + size;
  return (struct rbt_span){at, size};
}

static struct rbt_span keep_text(const char *text) {
  return rbt_keep_bytes(text, text ? strnlen(text, MAX_TEXT) : 0);
}

void rbt_output(rbt_word word) {
  if (rbt_mode & (RBT_DESCRIBE | RBT_OFFER_STATE) && rbt_shared->output_count < RBT_OUTPUT_WORDS)
    rbt_shared->outputs[rbt_shared->output_count++] = word;
}

/* A step is the bytes 0 and 1, the call, a 0 and the state. Other texts may lie between steps. */
void rbt_step(const char *call, const char *state) {
  struct rbt_result *current = &rbt_shared->current;
  if (!(rbt_mode & RBT_DESCRIBE))
    return;
  const uint32_t at = current->steps.size ? current->steps.at : rbt_shared->byte_count;
  rbt_keep_bytes("\0\1", 2);
  keep_text(call);
  rbt_keep_bytes("", 1);
  keep_text(state);
  current->steps = (struct rbt_span){at, rbt_shared->byte_count - at};
  rbt_keep_bytes("", 1);
}

void rbt_reject(void) {
  rbt_forgo_call();
  if (!rbt_has_failed())
    rbt_shared->current.status = rbt_mode & RBT_OUTSIDE_PRE ? RBT_OUTSIDE : RBT_REJECTED;
}

void rbt_omit(enum rbt_omission omission) {
  if (rbt_shared && !(rbt_mode & RBT_OUTSIDE_PRE))
    rbt_shared->omissions |= 1U << omission;
}

void rbt_judged(void) { rbt_shared->current.judged = 1; }

int rbt_has_failed(void) { return rbt_shared && rbt_shared->current.status == RBT_FAILED; }

int rbt_drop_for_memory(void) {
  if (!(rbt_mode & RBT_OF_LIBRARY) || !rbt_memory_was_refused)
    return 0;
  if (rbt_shared->current.status != RBT_REJECTED)
    rbt_omit(RBT_NO_MEMORY);
  rbt_drop();
  return 1;
}

/* The standard library throws its other types at a caller's mistake. */
static int is_own_error(const char *type) {
  return rbt_mode & RBT_OF_LIBRARY &&
         (strcmp(type, "std::runtime_error") == 0 ||
          (strncmp(type, "std::", strlen("std::")) != 0 && type[0] != '_'));
}

void rbt_fail(enum rbt_failure_kind kind, const char *clause, const char *file, unsigned line,
              const char *detail) {
  /* Static constructors run before there is a test to blame. */
  if (!rbt_shared || rbt_has_failed() || rbt_in_foreign_process)
    return;
  if (rbt_setting_up && !rbt_has_mutant() && kind >= RBT_CRASH && kind <= RBT_UNDEFINED) {
    rbt_drop();
    return;
  }
  rbt_memory_was_refused |= kind == RBT_EXCEPTION && strcmp(clause, "std::bad_alloc") == 0;
  if (rbt_drop_for_memory())
    return;
  struct rbt_failure *failure = &rbt_shared->current.failure;
  failure->kind = kind;
  failure->line = line;
  failure->frame_count = 0;
  failure->operation = (struct rbt_failed_operation){0};
  /* To throw or to exit is a fair answer to a lack of memory. */
  failure->is_refusal = (kind == RBT_EXCEPTION || kind == RBT_EXIT) &&
                        (rbt_allocation_has_failed || rbt_obey_refusal(0));
  failure->is_refusal |= kind == RBT_EXCEPTION && is_own_error(clause);
  failure->clause = keep_text(clause);
  failure->file = keep_text(file);
  failure->detail = keep_text(detail);
  rbt_shared->current.status = RBT_FAILED;
  if (kind == RBT_EXCEPTION)
    rbt_record_throw();
}

void rbt_end_test(void) { _longjmp(rbt_test_exit, 1); }
