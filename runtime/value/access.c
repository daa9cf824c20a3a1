#include "rbt_access.h"
#include "rbt_memory.h"

#include <errno.h>
#include <linux/futex.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

extern void *__libc_stack_end;
void *__asan_region_is_poisoned(void *start, size_t size) __attribute__((weak));
const char *__asan_locate_address(void *address, char *name, size_t name_size, void **start,
                                  size_t *size) __attribute__((weak));

/* No page is smaller, and nothing else is mapped so near the first thread's stack. */
enum { PAGE_BYTES = 4096, STACK_BYTES = 1 << 26 };

int rbt_has_shadow(void) { return __asan_region_is_poisoned != NULL; }

unsigned long rbt_unpoisoned_bytes(unsigned long address, unsigned long bytes) {
  const void *poisoned =
      rbt_has_shadow() ? __asan_region_is_poisoned((void *)address, bytes) : NULL;
  return poisoned ? (unsigned long)poisoned - address : bytes;
}

/* The kernel refuses a futex that it cannot read, or cannot add 0 to. Neither changes anything. */
static int page_allows(unsigned long address, int writes) {
  const unsigned long page = address & -(unsigned long)PAGE_BYTES;
  unsigned long *known = writes ? &rbt_view.writable_page : &rbt_view.readable_page;
  int other = 0;
  if (page == *known)
    return page != 0;
  const long result = writes
                          ? syscall(SYS_futex, &other, FUTEX_WAKE_OP_PRIVATE, 0, 0L, page,
                                    FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0))
                          : syscall(SYS_futex, page, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &other, 0);
  if (result < 0 && errno == EFAULT)
    return 0;
  *known = page;
  return 1;
}

static int is_mapped(unsigned long address, unsigned long bytes, int writes) {
  const int error = errno;
  int allows = page_allows(address, writes) && page_allows(address + bytes - 1, writes);
  if (allows && bytes > PAGE_BYTES) {
    const unsigned long lead = address % (unsigned long)getpagesize();
    allows = syscall(SYS_msync, address - lead, bytes + lead, MS_ASYNC) == 0 || errno != ENOMEM;
  }
  errno = error;
  return allows;
}

int rbt_is_accessible(unsigned long address, unsigned long bytes, int writes) {
  const unsigned long top = (unsigned long)__libc_stack_end;
  const int is_on_stack = top - rbt_view.stack_floor < STACK_BYTES && top - address < STACK_BYTES &&
                          bytes <= top - address;
  if (is_on_stack ? address < rbt_view.stack_floor : !is_mapped(address, bytes, writes))
    return 0;
  return rbt_unpoisoned_bytes(address, bytes) == bytes;
}

int rbt_locate_object(unsigned long address, unsigned long *start, unsigned long *bytes) {
  void *found = NULL;
  size_t size = 0;
  if (__asan_locate_address)
    __asan_locate_address((void *)address, NULL, 0, &found, &size);
  *start = (unsigned long)found;
  *bytes = size;
  return found && address - *start <= size;
}

/* A system call, since the program's mmap may be a stub. */
void *rbt_map_pages(unsigned long bytes, long file) {
#ifdef SYS_mmap2
  const long call = SYS_mmap2;
#else
  const long call = SYS_mmap;
#endif
  const long pages = syscall(call, NULL, bytes, PROT_READ | (file < 0 ? PROT_WRITE : 0),
                             MAP_PRIVATE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0L);
  return pages == -1 ? NULL : (void *)pages;
}
