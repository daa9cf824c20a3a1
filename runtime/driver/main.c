/* The target's entry: a server for rbt-gen, or one test in the foreground. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The largest page size of the systems that we run on. */
#define PAGE_ALIGNED __attribute__((aligned(65536)))

volatile unsigned char rbt_hits[RBT_MAX_PROBES] PAGE_ALIGNED;
unsigned char rbt_watch[RBT_MAX_ATOMS] PAGE_ALIGNED;
struct rbt_shared *rbt_shared;

static void *map_or_exit(void *address, size_t size, int flags, int descriptor, size_t offset) {
  void *memory = mmap(address, size, PROT_READ | PROT_WRITE, flags, descriptor, (off_t)offset);
  if (memory == MAP_FAILED) {
    perror("rbt: mmap");
    _Exit(2);
  }
  return memory;
}

static void attach(void) {
  const int shared = RBT_SHARED_DESCRIPTOR;
  rbt_shared = map_or_exit(NULL, sizeof *rbt_shared, MAP_SHARED, shared, 0);
  map_or_exit((void *)rbt_hits, sizeof rbt_hits, MAP_SHARED | MAP_FIXED, shared,
              offsetof(struct rbt_shared, hits));
  map_or_exit(rbt_watch, sizeof rbt_watch, MAP_SHARED | MAP_FIXED, shared,
              offsetof(struct rbt_shared, watch));
  syscall(SYS_close, shared);
}

static void print_failure(const struct rbt_failure *failure) {
  const char *bytes = rbt_shared->bytes;
  if (failure->file.size)
    fprintf(stderr, "%.*s:%u: ", (int)failure->file.size, bytes + failure->file.at, failure->line);
  fprintf(stderr, "failed: %.*s\n", (int)failure->clause.size, bytes + failure->clause.at);
  if (failure->detail.size)
    fprintf(stderr, "%.*s\n", (int)failure->detail.size, bytes + failure->detail.at);
}

/* No handler is installed, so a debugger stops where the code goes wrong. */
static int replay(const char *unit, const char *mode, const char *flags, const char *path) {
  rbt_shared = map_or_exit(NULL, sizeof *rbt_shared, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  FILE *file = fopen(path, "rb");
  if (!file) {
    perror(path);
    return 2;
  }
  (void)fread(rbt_shared->input, sizeof(rbt_word), RBT_MAX_LONG_TEST_WORDS, file);
  fclose(file);
  rbt_confine();
  rbt_input = rbt_shared->input;
  rbt_mode = strtoul(mode, NULL, 10);
  rbt_shared->flags = strtoul(flags, NULL, 10);
  rbt_keep_first_blocks();
  if (!_setjmp(rbt_test_exit))
    rbt_entries[strtoul(unit, NULL, 10)]();
  if (rbt_has_failed())
    print_failure(&rbt_shared->current.failure);
  return rbt_has_failed();
}

int main(int argc, char **argv) {
  if (argc == 3 && strcmp(argv[1], "--serve") == 0 && strtol(argv[2], NULL, 10) == RBT_PROTOCOL) {
    attach();
    rbt_confine();
    rbt_serve();
  }
  if (argc == 6 && strcmp(argv[1], "--replay") == 0)
    return replay(argv[2], argv[3], argv[4], argv[5]);
  fprintf(stderr, "This is a test target. Run it with: rbt-gen %s\n", argv[0]);
  return 2;
}
