/* Where the linker sends the program's calls of setjmp, longjmp and their kin. */
#include "rbt_jumps.h"
#include "rbt_support.h"

#ifdef __i386__
#define NOTE_SETJMP                                                                                \
  "lea 4(%esp), %eax; push %eax; push %eax; push 8(%esp); call rbt_note_setjmp@PLT; add $12, "     \
  "%esp\n"
#else
#define NOTE_SETJMP                                                                                \
  "push %rdi; push %rsi; push %rax; mov 24(%rsp), %rdi; lea 32(%rsp), %rsi\n"                      \
  "call rbt_note_setjmp@PLT; pop %rax; pop %rsi; pop %rdi\n"
#endif

/* setjmp must find its caller's frame as it was, which C cannot promise. */
#define WRAP_SETJMP(name)                                                                          \
  __asm__(".pushsection .text\n"                                                                   \
          ".weak __wrap_" #name "\n"                                                               \
          ".type __wrap_" #name ", @function\n"                                                    \
          "__wrap_" #name ":\n" NOTE_SETJMP "jmp __real_" #name "@PLT\n"                           \
          ".popsection");

#define WRAP_LONGJMP(name)                                                                         \
  _Noreturn void __real_##name(void *buffer, int value);                                           \
  __attribute__((weak)) _Noreturn void __wrap_##name(void *buffer, int value) {                    \
    if (rbt_in_test && rbt_is_on_first_stack((uintptr_t)__builtin_frame_address(0)) &&             \
        rbt_leads_nowhere(buffer))                                                                 \
      rbt_jump_out(buffer, value ? value : 1, __builtin_return_address(0));                        \
    __real_##name(buffer, value);                                                                  \
  }

WRAP_SETJMP(setjmp)
WRAP_SETJMP(_setjmp)
WRAP_SETJMP(__sigsetjmp)
WRAP_LONGJMP(longjmp)
WRAP_LONGJMP(_longjmp)
WRAP_LONGJMP(siglongjmp)
WRAP_LONGJMP(__longjmp_chk)
