/* Memory, scripts and clean-up for the inputs that generated code builds. */
#include "rbt_support.h"

#include <stdlib.h>
#include <string.h>

/* A stub that is called this often is being polled for a result that the test does not have. */
enum { MOST_STUB_CALLS = 10000 };

int __asan_address_is_poisoned(const volatile void *address) __attribute__((weak));

/* The driver has it, and an exported suite does not. */
#pragma weak rbt_hand_over
void __lsan_ignore_object(const volatile void *object) __attribute__((weak));

unsigned rbt_setting_up, rbt_blamed;
unsigned rbt_deferred_count, rbt_device_use;
struct rbt_arguments *rbt_offered;

static struct deferred {
  void (*release)(void *);
  void *object;
} *deferred;
static unsigned deferred_capacity;

#ifdef __linux__
/* Tests have the same time zone and locale on every machine, from before the program's own
 * constructors. */
__attribute__((constructor(101))) static void fix_zone_and_locale(void) {
  setenv("TZ", "UTC0", 1);
  setenv("LC_ALL", "C", 1);
}
#endif

void rbt_drop(void) {
  const unsigned mode = rbt_mode;
  rbt_mode &= ~RBT_OUTSIDE_PRE;
  rbt_reject();
  rbt_mode = mode;
}

void rbt_abandon(void) {
  rbt_drop();
  rbt_end_test();
}

void rbt_own(const volatile void *object) {
  if (rbt_hand_over)
    rbt_hand_over((const void *)&object, sizeof object);
  if (__lsan_ignore_object && object)
    __lsan_ignore_object(object);
}

void *rbt_heap(size_t size) {
#ifdef RBT_NOTHING_FREES
  /* No process ends on a board, so the test has to give it back. */
  return rbt_allocate(size);
#endif
  void *memory = rbt_spared_calloc(size ? size : 1);
  if (!memory)
    rbt_abandon();
  rbt_own(memory);
  return memory;
}

void rbt_defer(void (*release)(void *), void *object) {
  if (rbt_deferred_count == deferred_capacity) {
    struct deferred *grown =
        rbt_spared_realloc(deferred, (2 * deferred_capacity + 16) * sizeof *grown);
    if (!grown)
      rbt_abandon();
    deferred = grown;
    deferred_capacity = 2 * deferred_capacity + 16;
  }
  deferred[rbt_deferred_count++] = (struct deferred){release, object};
}

void rbt_clean_up(void) {
  rbt_allow_allocations();
  while (rbt_deferred_count) {
    const struct deferred last = deferred[--rbt_deferred_count];
    last.release(last.object);
  }
}

size_t rbt_text_length(const char *text, size_t limit) {
  size_t length = 0;
  while (length < limit &&
         !(__asan_address_is_poisoned && __asan_address_is_poisoned(text + length)) && text[length])
    length++;
  return length;
}

const void *rbt_next_bytes(size_t count) {
  unsigned char *bytes = rbt_allocate(count);
  for (size_t i = 0; i < count; i++)
    bytes[i] = (unsigned char)*rbt_input++;
  return bytes;
}

void rbt_no_arguments(void *list) {
  enum { ZEROED_BYTES = 1024 };
#ifdef __x86_64__
  /* The va_list of x86-64, with offsets past the saved registers so that all come from `stack`. */
  const struct {
    unsigned integer_offset, real_offset;
    void *stack, *registers;
  } started = {48, 176, rbt_allocate(ZEROED_BYTES), NULL};
#else
  /* That of a 32-bit processor is a pointer. */
  const void *const started[] = {rbt_allocate(ZEROED_BYTES)};
#endif
  memcpy(list, (const void *)&started, sizeof started);
}

unsigned rbt_next_call(struct rbt_script *script, enum rbt_script_end end) {
  /* Static constructors call stubs before there is a test. */
  if (!script->length)
    return 0;
  if (++script->calls <= script->length)
    return script->calls - 1;
  if (end == RBT_ONCE_EACH || script->calls > MOST_STUB_CALLS)
    rbt_abandon();
  return script->length - 1;
}

size_t rbt_give_bytes(const struct rbt_script *script, struct rbt_bytes bytes, void *buffer,
                      long room) {
  if (!buffer || room <= 0 || !bytes.size || script->calls > script->length)
    return 0;
  const size_t size = rbt_lesser(bytes.size, (size_t)room);
  memcpy(buffer, bytes.data, size);
  return size;
}
