/* What the driver's files share. */
#ifndef RBT_DRIVER_H
#define RBT_DRIVER_H

#include "rbt_protocol.h"

#include <setjmp.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

extern struct rbt_shared *rbt_shared;

/* Where rbt_end_test goes. */
extern jmp_buf rbt_test_exit;

/* Set in a process that the code under test forked. It must leave the shared memory alone. */
extern int rbt_in_foreign_process;

/* test.c */
struct rbt_span rbt_keep_bytes(const void *bytes, size_t size);
void rbt_release_allocations(void);

/* results.c: ends the current test, and keeps its result if it is wanted. */
void rbt_finish_test(void);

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
void rbt_check_leaks(void);

/* confinement.c */
void rbt_confine(void);

/* worker.c */
_Noreturn void rbt_serve(void);

#pragma GCC visibility pop

#endif
