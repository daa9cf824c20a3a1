/* Where an exception was thrown. By the time that a harness catches it, that stack is gone. */
#include "driver.h"

#include <dlfcn.h>
#include <stdlib.h>

static void (*real_throw)(void *, void *, void (*)(void *));
static __thread void *addresses[RBT_MAX_FRAMES];
static __thread int count;

__attribute__((constructor(101))) static void find_real_throw(void) {
  real_throw = (void (*)(void *, void *, void (*)(void *)))dlsym(RTLD_NEXT, "__cxa_throw");
}

/* It hides the C++ library's, from that library too. AddressSanitizer's hides this one. */
__attribute__((weak)) void __cxa_throw(void *object, void *type, void (*destroy)(void *)) {
  count = rbt_mode & RBT_DESCRIBE ? backtrace(addresses, RBT_MAX_FRAMES) : 0;
  /* A shared library can throw before the target's constructors have run. */
  if (!real_throw)
    find_real_throw();
  real_throw(object, type, destroy);
  abort();
}

void rbt_record_throw(void) { rbt_record_frames(addresses, count, 0); }
