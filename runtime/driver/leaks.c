/* Finds the heap blocks that a call has lost, in a sanitized target.
 *
 * LeakSanitizer takes milliseconds, needs ptrace, and cannot tell the call under test from the
 * harness. So blocks are listed here as they are made, and those that calls made are sought from
 * everything else, likeliest places first. */
#include "driver.h"
#include "rbt_jumps.h"
#include "rbt_ownership.h"
#include "rbt_support.h"

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

const void *__sanitizer_get_allocated_begin(const void *address) __attribute__((weak));
size_t __asan_get_alloc_stack(const void *address, void **trace, size_t size, int *thread)
    __attribute__((weak));
extern char rbt_data_begin[], rbt_data_end[], rbt_bss_begin[], rbt_bss_end[];
extern void *__libc_stack_end;

enum {
  /* A test that holds more blocks than this is not checked. */
  MAX_BLOCKS = 1 << 20,
  BUCKETS = 1 << 14,
  /* Of glibc's record of a thread, which holds its keys' values. */
  THREAD_BYTES = 2304,
  LOADER_BYTES = 1 << 18
};

static struct block {
  uintptr_t address;
  size_t size;
  /* Indices in `blocks`, where 0 is none. */
  uint32_t next_in_bucket, next_to_scan;
  /* A call made it, and must keep it within reach or free it. */
  uint8_t is_owed, is_reached;
  /* The rbt_call_serial when it was made. */
  uint32_t call;
  unsigned long number;
} *blocks;
static unsigned long made;
static uint32_t *buckets;
/* Those up to `lasting` were made before any test. */
static uint32_t count, lasting, owed, unreached, to_scan;
static uintptr_t lowest, highest;
static int in_call, is_overfull;
static char lock;

static void take_lock(void) {
  while (__atomic_test_and_set(&lock, __ATOMIC_ACQUIRE)) {
  }
}

static void release_lock(void) { __atomic_clear(&lock, __ATOMIC_RELEASE); }

static uint32_t *bucket_of(uintptr_t address) {
  return &buckets[(address >> 4) * 0x9E3779B97F4A7C15 >> 50];
}

/* The link that holds the block's index, or the 0 that ends its bucket. */
static uint32_t *link_to(uintptr_t address) {
  uint32_t *link = bucket_of(address);
  while (*link && blocks[*link].address != address)
    link = &blocks[*link].next_in_bucket;
  return link;
}

static void forget(uint32_t *link) {
  const uint32_t index = *link;
  owed -= blocks[index].is_owed;
  *link = blocks[index].next_in_bucket;
  if (index != count) {
    *link_to(blocks[count].address) = index;
    blocks[index] = blocks[count];
  }
  count--;
}

static void *map(size_t size) {
  return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
              0);
}

void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
  const uintptr_t address = (uintptr_t)memory;
  take_lock();
  if (!blocks) {
    blocks = map((MAX_BLOCKS + 1) * sizeof *blocks);
    buckets = map(BUCKETS * sizeof *buckets);
  }
  is_overfull |= count == MAX_BLOCKS;
  if (!is_overfull) {
    uint32_t *bucket = bucket_of(address);
    blocks[++count] = (struct block){
        address, size, *bucket, .is_owed = in_call, .call = rbt_call_serial, .number = ++made};
    *bucket = count;
    owed += in_call;
  }
  release_lock();
  rbt_note_unset_block((void *)memory, size);
}

void __sanitizer_free_hook(const volatile void *memory) {
  take_lock();
  uint32_t *link = blocks ? link_to((uintptr_t)memory) : NULL;
  if (link && *link && *link <= lasting)
    blocks[*link].size = 0;
  else if (link && *link)
    forget(link);
  release_lock();
}

static struct block *block_around(uintptr_t address) {
  const uint32_t index =
      *link_to((uintptr_t)__sanitizer_get_allocated_begin((const void *)address));
  /* The sanitizer also gives the block for an address in its red zone. */
  return index && address - blocks[index].address <= blocks[index].size ? &blocks[index] : NULL;
}

int rbt_is_block_of_call(const void *address) {
  const struct block *block = blocks ? block_around((uintptr_t)address) : NULL;
  return block && block->call == (uint32_t)rbt_call_serial;
}

unsigned long rbt_blocks_made(void) { return made; }

unsigned long rbt_block_number(const volatile void *address) {
  const struct block *block = blocks && address ? block_around((uintptr_t)address) : NULL;
  return block ? block->number : 0;
}

static unsigned long pointers_to(const struct block *block, uintptr_t begin, uintptr_t end) {
  unsigned long found = 0;
  for (const uintptr_t *word = (const uintptr_t *)((begin + 7) & ~(uintptr_t)7);
       (uintptr_t)(word + 1) <= end; word++)
    found += *word - block->address <= block->size;
  return found;
}

struct rbt_holding rbt_holding_of(const volatile void *address) {
  struct rbt_holding holding = {rbt_block_number(address), 0, 0};
  if (!holding.block)
    return holding;
  const struct block *own = block_around((uintptr_t)address);
  holding.references = pointers_to(own, (uintptr_t)rbt_data_begin, (uintptr_t)rbt_data_end) +
                       pointers_to(own, (uintptr_t)rbt_bss_begin, (uintptr_t)rbt_bss_end);
  for (const struct block *other = blocks + 1; other <= blocks + count; other++)
    if (other != own)
      holding.references += pointers_to(own, other->address, other->address + other->size);
  for (size_t i = 0; i < own->size; i++)
    holding.digest = holding.digest * 1099511628211U + ((const unsigned char *)own->address)[i];
  return holding;
}

static void release(struct block *block) {
  owed -= block->is_owed;
  block->is_owed = 0;
}

void rbt_hand_over(const volatile void *object, size_t size) {
  const uintptr_t *words = (const uintptr_t *)object;
  for (size_t i = 0; owed && i < size / sizeof *words; i++) {
    struct block *block = block_around(words[i]);
    if (block)
      release(block);
  }
}

static void note_pointers(const void *begin, const void *end) {
  const uintptr_t *word = (const uintptr_t *)(((uintptr_t)begin + 7) & ~(uintptr_t)7);
  for (; (const void *)(word + 1) <= end && unreached; word++) {
    struct block *block = *word - lowest <= highest - lowest ? block_around(*word) : NULL;
    if (!block || !block->is_owed || block->is_reached)
      continue;
    block->is_reached = 1;
    block->next_to_scan = to_scan;
    to_scan = block - blocks;
    unreached--;
  }
}

static void scan(const void *begin, size_t size) {
  note_pointers(begin, (const char *)begin + size);
  while (to_scan) {
    const struct block *block = &blocks[to_scan];
    to_scan = block->next_to_scan;
    note_pointers((const void *)block->address, (const void *)(block->address + block->size));
  }
}

/* AddressSanitizer keeps a frame's variables elsewhere, and their address on the stack. */
static void scan_stack(const void *top) {
  void *const fake_stack = __asan_get_current_fake_stack();
  void *begin, *end, *last = NULL;
  scan(top, (const char *)__libc_stack_end - (const char *)top);
  for (void *const *slot = (void *const *)top;
       fake_stack && unreached && (const void *)slot < __libc_stack_end; slot++)
    if (__asan_addr_is_in_fake_stack(fake_stack, *slot, &begin, &end) && begin != last)
      scan(last = begin, (char *)end - (char *)begin);
}

static int scan_module(struct dl_phdr_info *module, size_t size, void *unused) {
  (void)size;
  (void)unused;
  /* The target's own data is megabytes of rbt's, and is left for the run that confirms a leak. */
  const int is_skipped = !*module->dlpi_name && !(rbt_mode & RBT_DESCRIBE);
  for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
       part++)
    if (part->p_type == PT_LOAD && part->p_flags & PF_W && !is_skipped)
      scan((const void *)(module->dlpi_addr + part->p_vaddr), part->p_memsz);
    else if (part->p_type == PT_TLS && module->dlpi_tls_data)
      scan(module->dlpi_tls_data, part->p_memsz);
  return !unreached;
}

static void scan_held_blocks(uint32_t first, uint32_t last) {
  for (uint32_t i = last; i >= first && unreached; i--)
    if (!blocks[i].is_owed)
      scan((const void *)blocks[i].address, blocks[i].size);
}

/* Sets `is_reached` of the owed blocks, and `unreached`. */
static void mark(const void *stack_top) {
  lowest = UINTPTR_MAX;
  highest = 0;
  for (struct block *block = blocks + lasting + 1; block <= blocks + count; block++) {
    block->is_reached = 0;
    if (block->is_owed && block->address < lowest)
      lowest = block->address;
    if (block->is_owed && block->address + block->size > highest)
      highest = block->address + block->size;
  }
  /* So that these two are not taken for pointers. */
  lowest--;
  highest++;
  unreached = owed;
  scan_stack(stack_top);
  scan_held_blocks(lasting + 1, count);
  scan(rbt_data_begin, rbt_data_end - rbt_data_begin);
  scan(rbt_bss_begin, rbt_bss_end - rbt_bss_begin);
  scan_held_blocks(1, lasting);
  scan((const void *)pthread_self(), THREAD_BYTES);
  if (unreached)
    dl_iterate_phdr(scan_module, NULL);
}

/* Another thread's stack may hold any pointer. */
static int has_other_threads(void) {
  struct stat tasks;
  return stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink > 3;
}

/* Blames the first of the lost blocks that no other of them points to. */
static void report_lost_block(void) {
  const uint32_t lost = unreached;
  for (uint32_t i = lasting + 1; i <= count; i++)
    if (blocks[i].is_owed && !blocks[i].is_reached && unreached > 1)
      scan((const void *)blocks[i].address, blocks[i].size);
  for (uint32_t i = lasting + 1; i <= count && !rbt_has_failed(); i++) {
    void *trace[RBT_MAX_FRAMES];
    int thread;
    if (!blocks[i].is_owed || (blocks[i].is_reached && unreached))
      continue;
    const size_t frames =
        __asan_get_alloc_stack((const void *)blocks[i].address, trace, RBT_MAX_FRAMES, &thread);
    /* The loader keeps what it makes for a thread in that thread's stack. */
    if (frames > 1 && (uintptr_t)trace[1] - getauxval(AT_BASE) < LOADER_BYTES)
      continue;
    rbt_fail(RBT_MEMORY, RBT_LEAK_CLAUSE, NULL, 0, NULL);
    rbt_shared->current.failure.operation.left = blocks[i].size;
    rbt_shared->current.failure.operation.right = lost;
    rbt_record_frames(trace, frames, 0);
  }
}

static int is_checking(void) {
  return blocks && !is_overfull && rbt_shared && rbt_shared->flags & RBT_CHECK_LEAKS;
}

/* What is lost by then was lost by the harness, or by a call that its own unit answers for. */
__attribute__((noinline)) void rbt_begin_call(void) {
  if (owed && is_checking() && !rbt_setting_up) {
    mark(__builtin_frame_address(0));
    for (struct block *block = blocks + lasting + 1; unreached && block <= blocks + count; block++)
      if (!block->is_reached)
        release(block);
  }
  in_call = 1;
}

__attribute__((noinline)) void rbt_end_call(void) {
  const int was_in_call = in_call;
  in_call = 0;
  if (!was_in_call || !owed || !is_checking() || rbt_setting_up || rbt_has_failed())
    return;
  /* The registers that the harness may keep a pointer in. */
  jmp_buf registers = {0};
  (void)_setjmp(registers);
  mark(__builtin_frame_address(0));
  scan(registers, sizeof registers);
  if (unreached && !has_other_threads())
    report_lost_block();
}

void rbt_keep_first_blocks(void) { lasting = count; }

void rbt_forget_blocks(void) {
  take_lock();
  while (count > lasting)
    forget(link_to(blocks[count].address));
  in_call = is_overfull = 0;
  release_lock();
}
