/* For --keep-main: at exit, each process adds its counts to those in the file. */
#include "rbt_runtime.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

extern rbt_word rbt_counts[];
extern const unsigned rbt_probe_count;
extern const char rbt_counts_path[];

/* The parent reports what was counted before the fork. */
static void forget_counts(void) { memset(rbt_counts, 0, rbt_probe_count * sizeof(rbt_word)); }

__attribute__((constructor(101))) static void start_counting(void) {
  pthread_atfork(NULL, NULL, forget_counts);
}

__attribute__((destructor(101))) static void store_counts(void) {
  const size_t size = rbt_probe_count * sizeof(rbt_word);
  const int file = open(rbt_counts_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  rbt_word *totals = MAP_FAILED;
  if (file >= 0 && flock(file, LOCK_EX) == 0 && ftruncate(file, (off_t)size) == 0)
    totals = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (totals == MAP_FAILED) {
    perror(rbt_counts_path);
    return;
  }
  for (unsigned probe = 0; probe < rbt_probe_count; probe++)
    totals[probe] += rbt_counts[probe];
  munmap(totals, size);
  close(file);
}
