/* For --keep-main: each thread counts on its own, and a process adds all of it to the file. */
#include "rbt_counters.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

extern const unsigned rbt_probe_count;
extern const char rbt_counts_path[];

/* The counters of one object file for one thread at a time. None is ever freed. */
struct sheet {
  struct sheet *next;
  struct sheet *next_of_thread;
  const struct rbt_counter_table *table;
  /* The thread's pointer to `words`; null when the sheet is free. */
  _Atomic(rbt_word **) owner;
  /* The counters, then their values when last stored, then room for the table's values. */
  rbt_word words[];
};

static _Atomic(struct sheet *) sheets;
static pthread_key_t sheets_of_thread;
static pthread_once_t started = PTHREAD_ONCE_INIT;

static void release_sheets(void *first) {
  for (struct sheet *sheet = first, *next; sheet; sheet = next) {
    next = sheet->next_of_thread;
    *sheet->owner = NULL;
    sheet->owner = NULL;
  }
}

static void create_key(void) { pthread_key_create(&sheets_of_thread, release_sheets); }

static struct sheet *claim_sheet(const struct rbt_counter_table *table, rbt_word **owner) {
  for (struct sheet *sheet = sheets; sheet; sheet = sheet->next) {
    rbt_word **none = NULL;
    if (sheet->table == table && atomic_compare_exchange_strong(&sheet->owner, &none, owner))
      return sheet;
  }
  /* Not malloc, which the program may define itself. */
  const size_t size =
      sizeof(struct sheet) + (3UL * table->counters + table->sums) * sizeof(rbt_word);
  struct sheet *sheet =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (sheet == MAP_FAILED) {
    perror("rbt: no memory for counters");
    abort();
  }
  sheet->table = table;
  sheet->owner = owner;
  while (!atomic_compare_exchange_weak(&sheets, &sheet->next, sheet))
    continue;
  return sheet;
}

void rbt_attach_counters(const struct rbt_counter_table *table, rbt_word **counters) {
  struct sheet *sheet = claim_sheet(table, counters);
  *counters = sheet->words;
  pthread_once(&started, create_key);
  sheet->next_of_thread = pthread_getspecific(sheets_of_thread);
  pthread_setspecific(sheets_of_thread, sheet);
}

static void add_sheet(struct sheet *sheet, rbt_word *totals) {
  const struct rbt_counter_table *table = sheet->table;
  rbt_word *stored = sheet->words + table->counters;
  rbt_word *values = stored + table->counters + table->sums;
  memset(values - table->sums, 0, table->sums * sizeof(rbt_word));
  for (int counter = 0; counter < table->counters; counter++) {
    values[counter] = sheet->words[counter] - stored[counter];
    stored[counter] += values[counter];
  }
  for (const struct rbt_term *term = table->terms; term < table->terms + table->term_count;
       term++) {
    const rbt_word value = values[term->source];
    if (term->kind != RBT_ADD_TO_PROBE)
      values[term->target] += term->kind == RBT_ADD_TO_SUM ? value : -value;
    else if ((long long)value > 0) /* A thread that still runs can leave a sum one short. */
      totals[term->target] += value;
  }
}

static void add_to_file(void) {
  const size_t size = rbt_probe_count * sizeof(rbt_word);
  const int file = open(rbt_counts_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  rbt_word *totals = MAP_FAILED;
  if (file >= 0 && flock(file, LOCK_EX) == 0 && ftruncate(file, (off_t)size) == 0)
    totals = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (totals == MAP_FAILED) {
    perror(rbt_counts_path);
  } else {
    for (struct sheet *sheet = sheets; sheet; sheet = sheet->next)
      add_sheet(sheet, totals);
    munmap(totals, size);
  }
  /* Another thread may have forked meanwhile, so closing need not unlock. */
  flock(file, LOCK_UN);
  close(file);
}

__attribute__((destructor(101))) void rbt_store_counts(void) {
  const int error = errno;
  /* A handler that ends the process would wait for the lock that its own thread holds. */
  sigset_t all, blocked;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &blocked);
  add_to_file();
  pthread_sigmask(SIG_SETMASK, &blocked, NULL);
  errno = error;
}

/* The parent reports what was counted before the fork. */
static void forget_counts(void) {
  for (struct sheet *sheet = sheets; sheet; sheet = sheet->next)
    memcpy(sheet->words + sheet->table->counters, sheet->words,
           sheet->table->counters * sizeof(rbt_word));
}

__attribute__((constructor(101))) static void start_counting(void) {
  pthread_atfork(NULL, NULL, forget_counts);
  at_quick_exit(rbt_store_counts);
}
