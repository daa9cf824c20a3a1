/* A test whose call reports an error by longjmp to its caller. */
#include "rbt_jumps.h"
#include "rbt_test.h"

/* Here no frame but the code's own sets a buffer. */
__attribute__((constructor)) static void take_all_frames_for_calls(void) {
  rbt_call_frame = UINTPTR_MAX;
}

void rbt_expect_jump(int value) {
  rbt_awaited_jump = value;
  rbt_call_serial++;
}

void rbt_jump_out(const void *buffer, int value, void *place) {
  (void)buffer;
  (void)place;
  if (!rbt_awaited_jump)
    return;
  rbt_expect_integer(value, rbt_awaited_jump, "the value of longjmp", 0, 0);
  rbt_end_test();
}
