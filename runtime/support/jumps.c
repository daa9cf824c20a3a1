/* Tells the buffers that the running call has set from the others. It goes by what a buffer holds,
 * not by where it lies, since programs copy them. */
#include "rbt_jumps.h"
#include "rbt_support.h"

#include <dlfcn.h>

enum { MARKS = 1 << 10, FIRST_STACK_BYTES = 1 << 26 };
/* Where glibc keeps the two, by how many bits it rotates them, and where it has their key. */
#ifdef __i386__
enum { SAVED_STACK = 4, SAVED_PLACE = 5, ROTATION = 9 };
#define GUARD "%%gs:0x18"
#else
enum { SAVED_STACK = 6, SAVED_PLACE = 7, ROTATION = 17 };
#define GUARD "%%fs:0x30"
#endif

extern char __executable_start[], etext[];
extern void *__libc_stack_end;

uintptr_t rbt_call_frame;
unsigned long rbt_call_serial;

/* What calls have saved lately. A mark that is lost only lets a jump be made. */
static struct mark {
  uintptr_t place, stack;
  unsigned long call;
} marks[MARKS];

static struct mark *mark_for(uintptr_t place, uintptr_t stack) {
  return &marks[(place * 31 + stack / 16) % MARKS];
}

void rbt_note_call(void) { rbt_start_call_at(__builtin_frame_address(0)); }

int rbt_is_on_first_stack(uintptr_t address) {
  return (uintptr_t)__libc_stack_end - address < FIRST_STACK_BYTES;
}

/* The frames of the test itself, of a thread and of a coroutine outlast a call. */
__attribute__((used)) void rbt_note_setjmp(uintptr_t place, uintptr_t stack) {
  struct mark *mark = mark_for(place, stack);
  if (rbt_is_on_first_stack(stack))
    *mark = (struct mark){stack <= rbt_call_frame ? place : 0, stack, rbt_call_serial};
}

static uintptr_t unscrambled(uintptr_t word) {
  uintptr_t guard;
  __asm__("mov " GUARD ", %0" : "=r"(guard));
  return (word >> ROTATION | word << (8 * sizeof word - ROTATION)) ^ guard;
}

static int is_code(uintptr_t address) {
  Dl_info unused;
  return (address >= (uintptr_t)__executable_start && address < (uintptr_t)etext) ||
         dladdr((void *)address, &unused);
}

int rbt_leads_nowhere(const void *buffer) {
  const uintptr_t *saved = buffer;
  const uintptr_t place = unscrambled(saved[SAVED_PLACE]);
  const uintptr_t stack = unscrambled(saved[SAVED_STACK]);
  const struct mark *mark = mark_for(place, stack);
  if (mark->place == place && mark->stack == stack)
    return mark->call != rbt_call_serial;
  return !is_code(place);
}
