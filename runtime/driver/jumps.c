/* A longjmp to a buffer that the call has not set: a refusal if it was for the caller to set it. */
#include "driver.h"
#include "rbt_jumps.h"
#include "rbt_support.h"

/* AddressSanitizer places a frame only roughly. The harness's own lies within this of the call. */
enum { FRAME_SLACK = 48 };

/* No caller can have set a buffer that did not exist before the call. */
static int is_made_by_call(const void *buffer) {
  void *begin, *end;
  if (rbt_is_on_first_stack((uintptr_t)buffer))
    return (uintptr_t)buffer < rbt_call_frame;
  if (!rbt_is_sanitized())
    return 0;
  const uintptr_t frame = (uintptr_t)__asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(),
                                                                  (void *)buffer, &begin, &end);
  return frame ? frame + FRAME_SLACK < rbt_call_frame : rbt_is_block_of_call(buffer);
}

void rbt_jump_out(const void *buffer, int value, void *place) {
  if (buffer == rbt_test_exit || rbt_in_foreign_process)
    return;
  if (rbt_has_failed())
    rbt_end_test();
  rbt_refusal = 0;
  if (is_made_by_call(buffer)) {
    rbt_fail(RBT_CRASH, "longjmp to a buffer that was never set", NULL, 0, NULL);
  } else if (rbt_shared->refusing_entry && rbt_has_begun_call()) {
    rbt_fail(RBT_EXIT, RBT_JUMP_CLAUSE, NULL, value, NULL);
    rbt_shared->current.failure.is_refusal = 1;
  } else {
    if (!rbt_setting_up && !rbt_shared->refusing_entry)
      rbt_omit(RBT_JUMP_OUT);
    rbt_drop();
  }
  rbt_record_frames(&place, 1, 0);
  rbt_end_test();
}
