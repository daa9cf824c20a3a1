/* Runs a test in a process of its own, and learns how it ended. Every test ends through exit(), so
 * that coverage tools see what it ran. */
#include "rbt_outcome.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 5, MOST_OPEN_FOLDERS = 16, WIPED_STACK_BYTES = 1 << 16 };

int __lsan_do_recoverable_leak_check(void) __attribute__((weak));

static pid_t test_process;

void *rbt_allocate(size_t size) {
  /* AddressSanitizer lets one byte of an empty block be read, so give the end of a block. */
  return size ? rbt_heap(size) : (max_align_t *)rbt_heap(sizeof(max_align_t)) + 1;
}

void rbt_expect_exit(int status) {
  rbt_so_far->must_exit = 1;
  rbt_so_far->exit_status = status & 0xff;
}

void rbt_watch_for_leaks(void) { rbt_watches_leaks = 1; }

/* The frames of calls that have returned may still hold the lost pointer. */
__attribute__((noinline, no_sanitize("address"))) static void wipe_stack(void) {
  volatile char below[WIPED_STACK_BYTES];
  for (size_t i = 0; i < sizeof below; i++)
    below[i] = 0;
}

void rbt_expect_no_leak(void) {
  rbt_watches_leaks = 0;
  wipe_stack();
  if (__lsan_do_recoverable_leak_check && __lsan_do_recoverable_leak_check())
    rbt_fail(RBT_MEMORY, "a leak; see LeakSanitizer's report", NULL, 0, NULL);
}

void rbt_end_test(void) {
  /* The code under test may have forked, and its getpid may be a stub. */
  if (syscall(SYS_getpid) != test_process)
    _Exit(0);
  if (rbt_watches_leaks && !rbt_so_far->failed)
    rbt_expect_no_leak();
  rbt_so_far->finished = 1;
  exit(0);
}

/* A coverage tool writes its file at exit, perhaps relative to where the tests were started. */
static void leave_folder(void) {
  rbt_in_test = 0;
  syscall(SYS_chdir, "..");
}

const char *__asan_default_options(void) {
#define OPTIONS "leak_check_at_exit=0:allocator_may_return_null=1:detect_stack_use_after_return=1"
  return &rbt_maps_high_memory ? OPTIONS ":protect_shadow_gap=0" : OPTIONS;
}

void __asan_on_error(void) { rbt_fail(RBT_MEMORY, "see AddressSanitizer's report", NULL, 0, NULL); }
void __ubsan_on_report(void) { rbt_fail(RBT_UNDEFINED, "see UBSan's report", NULL, 0, NULL); }

static void on_signal(int number) {
  /* If exit() blocks on a lock that the test holds, the next alarm ends the process. */
  ssignal(SIGALRM, SIG_DFL);
  syscall(SYS_alarm, 1);
  rbt_fail(number == SIGALRM ? RBT_HANG : RBT_CRASH,
           number == SIGALRM ? "the test did not end in time" : strsignal(number), NULL, 0, NULL);
  rbt_end_test();
}

static void catch_signals(void) {
  static _Alignas(16) char stack[1 << 17];
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGALRM};
  const struct sigaction action = {.sa_handler = on_signal,
                                   .sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER};
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
    sigaction(fatal[i], &action, NULL);
  syscall(SYS_alarm, TIMEOUT_SECONDS);
}

/* A system call, since the code under test may have stubs in place of the library's functions. */
static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status;
  (void)walk;
  return (int)syscall(SYS_unlinkat, AT_FDCWD, path, type == FTW_DP ? AT_REMOVEDIR : 0);
}

static _Noreturn void give_up(const char *what) {
  perror(what);
  exit(2);
}

static _Noreturn void run_in(const char *folder, rbt_entry body) {
  test_process = getpid();
  if (syscall(SYS_chdir, folder) != 0 || !freopen("/dev/null", "r", stdin))
    give_up(folder);
  char here[PATH_MAX];
  if (getcwd(here, sizeof here)) {
    setenv("HOME", here, 1);
    setenv("TMPDIR", here, 1);
  }
  atexit(leave_folder);
  catch_signals();
  rbt_set_id(RBT_PROCESS, 1);
  rbt_run_body(body);
  if (rbt_awaited_jump)
    rbt_fail(RBT_EXPECT, "the call to end by longjmp", NULL, 0, "but it returned");
  rbt_end_test();
}

static void judge_exit(int status) {
  char clause[64];
  snprintf(clause, sizeof clause, "the call to end the process with status %d",
           rbt_so_far->exit_status);
  if (rbt_so_far->finished)
    rbt_fail(RBT_EXPECT, clause, NULL, 0, "but it returned");
  else if (WEXITSTATUS(status) != rbt_so_far->exit_status)
    rbt_fail(RBT_EXPECT, clause, NULL, 0, "but the status is another");
}

enum rbt_verdict rbt_run_isolated(const struct rbt_test *test) {
  char folder[] = "rbt-test-XXXXXX";
  int status = 0;
  /* The test's process may close every descriptor that it has. */
  if (!rbt_so_far)
    rbt_so_far =
        mmap(NULL, sizeof *rbt_so_far, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (rbt_so_far == MAP_FAILED || !mkdtemp(folder))
    give_up("cannot make a folder for the test");
  memset(rbt_so_far, 0, sizeof *rbt_so_far);
  fflush(NULL);
  const pid_t child = fork();
  rbt_row = test->row;
  if (child == 0)
    run_in(folder, test->body);
  if (child < 0 || waitpid(child, &status, 0) != child)
    give_up("cannot run the test");
  nftw(folder, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  if (WIFSIGNALED(status) && !rbt_so_far->failed)
    rbt_fail(RBT_CRASH, strsignal(WTERMSIG(status)), NULL, 0, NULL);
  else if (rbt_so_far->must_exit && !rbt_so_far->failed && !rbt_so_far->rejected)
    judge_exit(status);
  else if (!rbt_so_far->finished || (status != 0 && !rbt_so_far->failed))
    rbt_fail(RBT_EXIT, "the process ended before the test did", NULL, 0, NULL);
  return rbt_verdict_so_far();
}
