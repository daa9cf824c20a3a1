/* What the driver's files share. */
#ifndef RBT_DRIVER_H
#define RBT_DRIVER_H

#include "rbt_protocol.h"

#include <execinfo.h>
#include <setjmp.h>
#include <stddef.h>

void *__asan_get_current_fake_stack(void) __attribute__((weak));
void *__asan_addr_is_in_fake_stack(void *stack, void *address, void **begin, void **end)
    __attribute__((weak));

#pragma GCC visibility push(hidden)

extern struct rbt_shared *rbt_shared;

typedef uint8_t rbt_chunk __attribute__((vector_size(RBT_CHUNK), may_alias));

static inline rbt_chunk *rbt_hit_chunks(void) { return (rbt_chunk *)(uintptr_t)rbt_hits; }

static inline int rbt_has_any(rbt_chunk bytes) {
  typedef uint64_t halves __attribute__((vector_size(RBT_CHUNK)));
  return (((halves)bytes)[0] | ((halves)bytes)[1]) != 0;
}

/* Where rbt_end_test goes. */
extern jmp_buf rbt_test_exit;

/* Set in a process that the code under test forked. It must leave the shared memory alone. */
extern int rbt_in_foreign_process;

/* test.c */
struct rbt_span rbt_keep_bytes(const void *bytes, size_t size);
void rbt_release_allocations(void);
/* Drops a library's test, and gives 1, if the system has refused it memory: another might not. */
int rbt_drop_for_memory(void);

/* arguments.c: the test has guessed that a null ends the variable arguments, and it was taken. */
extern int rbt_took_final_null;

/* results.c: ends the current test, and keeps its result if it is wanted. */
void rbt_finish_test(void);

/* blame.c: a test that fails after its call has begun is run a second time, without that call. */
void rbt_prepare_blame(void);
int rbt_has_begun_call(void);
/* The input is refused, so whatever fails in its clean-up fails without the call too. */
void rbt_forgo_call(void);
int rbt_is_second_run(void);
/* After each run. If it gives 0 the test is to run again; else `current` is its result. */
int rbt_settle_blame(void);

/* trials.c */
void rbt_begin_trial(void);
int rbt_has_mutant(void);
int rbt_mutated_outcome(unsigned atom, int outcome, int are_equal);

/* checked.c: at the start of a test, before its own call, at its end, and for its result. */
void rbt_forget_earlier_calls(void);
void rbt_set_earlier_calls_aside(void);
void rbt_add_earlier_calls(void);
/* Not 0 for each such probe of the unit's chunk at that position. */
rbt_chunk rbt_unchecked_in(uint32_t position);

/* statics.c: whether the saved state owns heap memory, which restoring does not bring back. */
int rbt_save_statics(void);
void rbt_restore_statics(void);
/* Their size in words; 0 if they were not saved. A copy holds that many. */
size_t rbt_static_words(void);
/* False if a word has changed to what may be an address outside the statics and constants. */
int rbt_copy_statics(uintptr_t *copy);
void rbt_load_statics(const uintptr_t *copy);

/* faults.c */
int rbt_is_sanitized(void);
void rbt_catch_faults(void);
void rbt_record_death(int wait_status);
/* Zeroes the stack below its caller, and gives how many bytes were used since it last did. */
uint32_t rbt_wipe_stack(void);
/* Gives the current result those of the return addresses that lie in the target. */
void rbt_record_frames(void *const *addresses, size_t count, int after_signal);
/* The same for the caller's own stack. */
static inline __attribute__((always_inline)) void rbt_record_stack(int after_signal) {
  enum { DEEPEST = 16 * RBT_MAX_FRAMES };
  void *addresses[DEEPEST];
  const int depth = rbt_mode & RBT_DESCRIBE ? DEEPEST : 2 * RBT_CAUSE_FRAMES;
  rbt_record_frames(addresses, backtrace(addresses, depth), after_signal);
}
/* For a failure whose place is known without a stack, so that the search does not pay for one. */
void rbt_describe_stack(void);
/* Ends the running test from any thread. In a foreground replay it returns. */
void rbt_stop_test(void);

/* throws.c: gives the current result the frames of the last throw. */
void rbt_record_throw(void);

/* refusals.c: counting from 1, the check at which the unit is ending its call; else 0. */
extern unsigned rbt_refusal;
void rbt_forget_refusal(void);
/* Whether the bad end that the test is coming to is a refusal, which is then noted. */
int rbt_obey_refusal(int aborts);

/* leaks.c: the blocks that exist when the server starts are roots for good. */
void rbt_keep_first_blocks(void);
void rbt_forget_blocks(void);
/* Whether the address lies in a heap block that the running call has made. */
int rbt_is_block_of_call(const void *address);

/* unset.c */
void rbt_forget_unset(void);
void rbt_note_unset_block(void *memory, size_t size);

/* confinement.c */
void rbt_confine(void);

/* worker.c */
_Noreturn void rbt_serve(void);

#pragma GCC visibility pop

/* Of the unit's probes, between two arrays like rbt_hits. */
void rbt_copy_hits(uint8_t *to, const uint8_t *from);

#endif
