/* The server, which runs no test and so stays pristine, and the workers that it forks. */
#include "driver.h"
#include "rbt_monitors.h"
#include "rbt_support.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  /* A worker is replaced after this many batches, or once it has leaked this much. */
  BATCHES_PER_WORKER = 512,
  LEAKED_KILOBYTES = 96 * 1024,
  BATCHES_PER_HEALTH_CHECK = 4,
  /* Of workers in a row that die outside a test. Then rbt-gen is left to start a new server. */
  MAX_IDLE_DEATHS = 16,
  MAX_FILE_BYTES = 1 << 26
};

static int statics_own_heap;

static void publish(uint32_t *word, uint32_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
  syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static void await_request(void) {
  const uint32_t answered = rbt_shared->reply;
  while (__atomic_load_n(&rbt_shared->request, __ATOMIC_ACQUIRE) == answered)
    syscall(SYS_futex, &rbt_shared->request, FUTEX_WAIT, answered, NULL, NULL, 0);
}

static void end_test(void) {
  if (rbt_in_foreign_process)
    _Exit(0);
  if (rbt_shared->flags & RBT_MEASURE_STACK)
    rbt_shared->current.stack_bytes = rbt_wipe_stack();
  if (rbt_shared->current.status == RBT_CLEAN)
    rbt_drop_for_memory();
  rbt_add_earlier_calls();
  rbt_allow_allocations();
  rbt_allocation_has_failed = rbt_memory_was_refused = rbt_took_final_null = 0;
  rbt_excused = 0;
  rbt_release_allocations();
  rbt_forget_refusal();
  if (rbt_is_sanitized()) {
    rbt_forget_blocks();
    rbt_forget_unset();
  }
  __atomic_store_n(&rbt_shared->running, 0, __ATOMIC_RELEASE);
  rbt_finish_test();
}

/* Returns early when the next test needs a process of its own. */
static int run_batch(void) {
  static int used;
  struct rbt_shared *const shared = rbt_shared;
  const rbt_entry entry = rbt_entries[shared->unit];
  const int needs_fresh = shared->flags & RBT_FRESH || statics_own_heap;
  const int restores = shared->changes_statics && !statics_own_heap;
  int *const error_number = &errno;
  rbt_mode = shared->mode;
  if (_setjmp(rbt_test_exit))
    end_test();
  while (shared->next_test < shared->test_count &&
         (!__atomic_load_n(&shared->stop, __ATOMIC_RELAXED) || rbt_is_second_run())) {
    if (used && needs_fresh)
      return 0;
    if (used && restores)
      rbt_restore_statics();
    used = 1;
    rbt_input = shared->input + shared->test_starts[shared->next_test];
    rbt_begin_trial();
    rbt_forget_earlier_calls();
    rbt_begin_contracts();
    if (shared->flags & RBT_MEASURE_STACK)
      rbt_wipe_stack();
    *error_number = 0;
    shared->serial++;
    __atomic_store_n(&shared->running, 1, __ATOMIC_RELEASE);
    entry();
    end_test();
  }
  return 1;
}

static long peak_kilobytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/* Whether the tests have left the process as they found it. */
static int is_healthy(long kilobytes_at_start) {
  const int lowest_free = fcntl(STDERR_FILENO, F_DUPFD, 0);
  syscall(SYS_close, lowest_free);
  return lowest_free > STDERR_FILENO && lowest_free < 64 && fegetround() == FE_TONEAREST &&
         peak_kilobytes() - kilobytes_at_start < LEAKED_KILOBYTES;
}

static void mark_foreign(void) { rbt_in_foreign_process = 1; }

static _Noreturn void work(void) {
  const long kilobytes_at_start = peak_kilobytes();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  pthread_atfork(NULL, NULL, mark_foreign);
  rbt_shared->worker = getpid();
  for (unsigned batch = 1; batch <= BATCHES_PER_WORKER; batch++) {
    await_request();
    if (!run_batch())
      break;
    const int throw_away = rbt_shared->flags & RBT_THROW_AWAY;
    publish(&rbt_shared->reply, rbt_shared->request);
    if (throw_away || (batch % BATCHES_PER_HEALTH_CHECK == 0 && !is_healthy(kilobytes_at_start)))
      break;
  }
  _Exit(0);
}

/* rbt-gen has gone: take every process that the tests started along. */
static void on_orphaned(int number) {
  (void)number;
  /* The program's kill may be a stub. */
  /* NOLINTNEXTLINE(bugprone-signal-handler): kill is safe here, however it is called */
  syscall(SYS_kill, 0, SIGKILL);
}

static void limit_resources(void) {
  const uint64_t wanted = rbt_shared->memory_limit + sizeof *rbt_shared;
  const rlim_t memory = wanted < RLIM_INFINITY ? wanted : RLIM_INFINITY;
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){MAX_FILE_BYTES, MAX_FILE_BYTES});
  /* A sanitizer reserves terabytes; rbt-gen watches what it really uses. */
  if (!rbt_is_sanitized())
    setrlimit(RLIMIT_AS, &(struct rlimit){memory, memory});
}

void rbt_serve(void) {
  ssignal(SIGHUP, on_orphaned);
  prctl(PR_SET_PDEATHSIG, SIGHUP);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  statics_own_heap = rbt_shared->changes_statics && rbt_save_statics();
  rbt_prepare_blame();
  rbt_catch_faults();
  limit_resources();
  rbt_keep_first_blocks();
  publish(&rbt_shared->ready, 1);
  for (unsigned idle_deaths = 0; idle_deaths < MAX_IDLE_DEATHS;) {
    int status = 0;
    /* AddressSanitizer's fork handler reads megabytes, and only other threads make it needed. */
    const pid_t worker = __libc_single_threaded ? _Fork() : fork();
    if (worker == 0) {
      ssignal(SIGHUP, SIG_DFL);
      work();
    }
    if (worker < 0)
      _Exit(2);
    while (waitpid(-1, &status, 0) != worker) {
    }
    idle_deaths = status != 0 && !rbt_shared->running ? idle_deaths + 1 : 0;
    if (rbt_shared->running) {
      rbt_record_death(status);
      rbt_shared->running = 0;
      rbt_mode = rbt_shared->mode;
      rbt_finish_test();
    }
  }
  _Exit(2);
}
