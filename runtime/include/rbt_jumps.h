/* Code may report an error by longjmp to a buffer that its caller has set. A test sets none, so the
 * linker sends setjmp and longjmp here, and a jump to such a buffer ends the call instead. */
#ifndef RBT_JUMPS_H
#define RBT_JUMPS_H

#include <stdint.h>

/* The frames of the running call lie at or below this address. */
extern uintptr_t rbt_call_frame;
/* Rises with each call that a test makes. */
extern unsigned long rbt_call_serial;

static inline void rbt_start_call_at(const void *frame) {
  rbt_call_frame = (uintptr_t)frame;
  rbt_call_serial++;
}

int rbt_is_on_first_stack(uintptr_t address);

/* setjmp is about to save this place and stack pointer. */
void rbt_note_setjmp(uintptr_t place, uintptr_t stack);

/* Whether the jmp_buf was never set, or last by a call that the test made earlier. */
int rbt_leads_nowhere(const void *buffer);

/* For a jump through such a buffer, made at `place`. If it returns, the jump is really made. The
 * driver and an exported suite each have one. */
void rbt_jump_out(const void *buffer, int value, void *place);

#endif
