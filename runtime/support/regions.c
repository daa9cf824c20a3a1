/* Memory at fixed addresses, which contracts and plain pointers can see. */
#include "rbt_hardware.h"

struct rbt_region rbt_regions[RBT_MOST_REGIONS];
unsigned rbt_region_count;

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_PAGE_RANGES = 1024 };

static struct range {
  uintptr_t first, end;
} mapped[MOST_PAGE_RANGES];
static size_t mapped_count;

static int is_mapped(uintptr_t page) {
  for (size_t i = 0; i < mapped_count; i++)
    if (mapped[i].first <= page && page < mapped[i].end)
      return 1;
  return 0;
}

int __asan_address_is_poisoned(const volatile void *address) __attribute__((weak));

/* In a 64-bit process the upper half of the first 4 GB is AddressSanitizer's shadow of addresses
 * that nothing uses. It is there to be written, but for one piece, which is mapped here. */
static int is_spare_shadow(rbt_word address) {
  const uintptr_t first = 0x7fff8000, hole = 0x8fff7000, end_of_hole = 0x91ff6000;
  static int is_filled;
  if (sizeof(void *) == 4 || !__asan_address_is_poisoned || address < first || address >> 32)
    return 0;
  is_filled = is_filled || mmap((void *)hole, end_of_hole - hole, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  return 1;
}

static void *memory_for(uintptr_t address, size_t size) {
  const uintptr_t page = (uintptr_t)getpagesize();
  struct range range = {address / page * page, (address + size + page - 1) / page * page};
  /* Two regions can share a page. */
  while (range.first < range.end && is_mapped(range.first))
    range.first += page;
  while (range.first < range.end && is_mapped(range.end - page))
    range.end -= page;
  if (range.first < range.end && !is_spare_shadow(address)) {
    if (mapped_count == MOST_PAGE_RANGES ||
        mmap((void *)range.first, range.end - range.first, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
      rbt_abandon();
    mapped[mapped_count++] = range;
  }
  /* The sanitizer's memset refuses its shadow. */
  for (size_t i = 0; i < size; i++)
    ((volatile char *)address)[i] = 0;
  return (void *)address;
}
#else
/* The address is the board's own, so only accesses to registers find the memory. */
static void *memory_for(uintptr_t address, size_t size) {
  (void)address;
  return rbt_allocate(size);
}
#endif

void *rbt_map_memory(rbt_word address, size_t size) {
  rbt_start_devices();
  if (rbt_region_count == RBT_MOST_REGIONS)
    rbt_abandon();
  /* A test fills it in whole words. */
  void *memory = memory_for((uintptr_t)address, (size + 3) / 4 * 4);
  rbt_regions[rbt_region_count++] = (struct rbt_region){(uintptr_t)address, size, memory};
  return memory;
}

void *rbt_mapped_at(uintptr_t address, size_t size) {
  for (const struct rbt_region *each = rbt_regions; each < rbt_regions + rbt_region_count; each++)
    if (address - each->address < each->bytes && size <= each->bytes - (address - each->address))
      return (char *)each->memory + (address - each->address);
  return NULL;
}
