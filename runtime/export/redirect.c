/* Puts a stub in place of a defined function without changing its source: the function's first
 * instruction becomes a jump. */
#include "rbt_test.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void rbt_redirect(rbt_entry function, rbt_entry stub) {
  const uintptr_t from = (uintptr_t)function;
  const uintptr_t distance = (uintptr_t)stub - from;
#if defined __x86_64__ || defined __i386__
  const struct __attribute__((packed)) {
    uint8_t opcode;
    uint32_t offset;
  } jump = {0xe9, (uint32_t)(distance - sizeof jump)};
#elif defined __aarch64__
  const uint32_t jump = 0x14000000 | (distance / 4 & 0x3ffffff);
#else
#error "stubs for defined functions need x86 or AArch64"
#endif
  const uintptr_t page = from - from % (uintptr_t)getpagesize();
  if (mprotect((void *)page, from + sizeof jump - page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    perror("cannot put a stub in place");
    exit(2);
  }
  memcpy((void *)from, &jump, sizeof jump);
  __builtin___clear_cache((char *)from, (char *)from + sizeof jump);
}
