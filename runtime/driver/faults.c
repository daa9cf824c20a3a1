/* Turns the ways in which a test can end badly into failures. */
#include "driver.h"
#include "rbt_monitors.h"
#include "rbt_support.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

extern char __executable_start[], etext[];
const char *__asan_get_report_description(void) __attribute__((weak));
int __asan_get_report_access_type(void) __attribute__((weak));
size_t __asan_get_report_access_size(void) __attribute__((weak));
void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
                                     unsigned *line, unsigned *column, char **address)
    __attribute__((weak));

/* Set once the handlers are in. Until then, and in a foreground replay, faults take their usual
 * course. */
static int catching;
static pthread_t first_thread;
static uintptr_t stack_top, stack_size;

int rbt_is_sanitized(void) { return __asan_get_report_description != NULL; }

static int can_catch(void) { return catching && !rbt_in_foreign_process; }

static int has_frame_twice(const struct rbt_failure *failure, uint32_t frame) {
  unsigned count = 0;
  for (uint32_t i = 0; i < failure->frame_count; i++)
    count += failure->frames[i] == frame;
  return count >= 2;
}

void rbt_record_frames(void *const *addresses, size_t count, int after_signal) {
  struct rbt_failure *failure = &rbt_shared->current.failure;
  const int is_described = (rbt_mode & RBT_DESCRIBE) != 0;
  const uint32_t most = is_described ? RBT_MAX_FRAMES : RBT_CAUSE_FRAMES;
  failure->frame_count = 0;
  for (size_t i = 0; i < count && failure->frame_count < most; i++) {
    const char *address = addresses[i];
    /* A return address lies after its call, but a signal's lies on the instruction. */
    const int interrupted = after_signal && i > 0 && i <= 3 && (char *)addresses[i - 1] >= etext;
    const uint32_t frame = address - __executable_start - !interrupted;
    /* Two rounds show a recursion, and leave room for the calls that led to it. */
    if (address >= __executable_start && address < etext &&
        !(is_described && has_frame_twice(failure, frame)))
      failure->frames[failure->frame_count++] = frame;
  }
}

void rbt_describe_stack(void) {
  if (rbt_mode & RBT_DESCRIBE && rbt_has_failed())
    rbt_record_stack(0);
}

void rbt_stop_test(void) {
  if (!can_catch() || !rbt_shared->running)
    return;
  if (pthread_self() != first_thread)
    _Exit(0);
  rbt_end_test();
}

/* A call that has refused by an exception has ended cleanly, but its test can still fail. */
static void forget_thrown_refusal(void) {
  const struct rbt_failure *failure = &rbt_shared->current.failure;
  if (rbt_has_failed() && failure->is_refusal && failure->kind == RBT_EXCEPTION) {
    rbt_shared->current.status = RBT_CLEAN;
    rbt_refusal = 0;
  }
}

static _Noreturn void die(enum rbt_failure_kind kind, const char *clause, const char *detail) {
  forget_thrown_refusal();
  if (rbt_shared->running && !rbt_has_failed()) {
    rbt_fail(kind, clause, NULL, 0, detail);
    rbt_record_stack(kind == RBT_CRASH);
  }
  _Exit(!rbt_shared->running);
}

static int is_excused(unsigned end) { return rbt_allocation_has_failed && rbt_excused & end; }

static _Noreturn void die_dropped(void) {
  rbt_drop();
  _Exit(0);
}

static void on_signal(int number, siginfo_t *info, void *context) {
  (void)context;
  if (!can_catch())
    _Exit(128 + number);
  if ((number == SIGABRT || number == SIGILL || number == SIGTRAP) && rbt_obey_refusal(1))
    die_dropped();
  if (((number == SIGILL || number == SIGTRAP) && is_excused(RBT_ASSERTION)) ||
      (number == SIGSEGV && is_excused(RBT_NULL_ACCESS)))
    die_dropped();
  if (number == SIGSEGV && rbt_is_near_register((uintptr_t)info->si_addr)) {
    rbt_omit(RBT_UNMAPPED);
    die_dropped();
  }
  const uintptr_t depth = stack_top - (uintptr_t)info->si_addr;
  if (number == SIGSEGV && depth > stack_size / 2 && depth < 2 * stack_size)
    die(RBT_CRASH, RBT_OVERFLOW_CLAUSE, NULL);
  const int is_null = number == SIGSEGV && info->si_code == SEGV_MAPERR &&
                      (uintptr_t)info->si_addr < (uintptr_t)getpagesize();
  if (is_null && rbt_took_final_null)
    die_dropped();
  die(RBT_CRASH, sigdescr_np(number), is_null ? "through a null pointer" : NULL);
}

static void on_cut(int number) {
  (void)number;
  if (!can_catch() || !rbt_shared->running || rbt_shared->cut_serial != rbt_shared->serial)
    return;
  if (!rbt_has_failed()) {
    rbt_shared->current.status = RBT_CUT;
    rbt_shared->current.cut_in_set_up = rbt_setting_up != 0;
    rbt_shared->current.failure.kind = RBT_HANG;
    rbt_record_stack(1);
  }
  _Exit(0);
}

static int refuses_by_exit(int status) {
  /* To end with success is no way to refuse. */
  if (status == 0)
    rbt_refusal = 0;
  const int is_allowed = rbt_monitoring.may_exit && status >= -RBT_EXIT_STATUSES &&
                         status < RBT_EXIT_STATUSES &&
                         rbt_allowed_exits[status + RBT_EXIT_STATUSES];
  if (!(is_allowed || rbt_refusal || rbt_allocation_has_failed) || !rbt_shared->running ||
      rbt_has_failed())
    return 0;
  rbt_fail(RBT_EXIT, "exit was called", NULL, status & 255, NULL);
  rbt_shared->current.failure.is_refusal |= is_allowed;
  return 1;
}

static void on_exit_call(int status, void *unused) {
  char detail[32];
  (void)unused;
  if (!can_catch())
    _Exit(status);
  snprintf(detail, sizeof detail, "with status %d", status);
  refuses_by_exit(status);
  die(RBT_EXIT, "exit was called", detail);
}

__attribute__((weak)) void __assert_fail(const char *text, const char *file, unsigned line,
                                         const char *function) {
  char clause[512];
  snprintf(clause, sizeof clause, "assert(%s)", text);
  if (!can_catch()) {
    fprintf(stderr, "%s:%u: %s: %s failed\n", file, line, function, clause);
    abort();
  }
  forget_thrown_refusal();
  if (is_excused(RBT_ASSERTION) || rbt_obey_refusal(1)) {
    rbt_drop();
  } else if (rbt_device_use & RBT_DEVICE_ANSWERED) {
    /* An assertion about what a device answers says how that device behaves. */
    rbt_omit(RBT_ODD_DEVICE);
    rbt_drop();
  } else if (!rbt_has_failed()) {
    rbt_fail(RBT_CRASH, clause, file, line, NULL);
    rbt_describe_stack();
  }
  rbt_stop_test();
  abort();
}

/* The linker sends the program's calls of exit and abort here. A unit may refuse most inputs so,
 * and a process for each would slow the search a thousandfold. */
_Noreturn void __real_exit(int status);
_Noreturn void __real_abort(void);

__attribute__((weak)) void __wrap_exit(int status) {
  if (can_catch() && refuses_by_exit(status))
    rbt_stop_test();
  __real_exit(status);
}

__attribute__((weak)) void __wrap_abort(void) {
  /* To abort is a fair answer to a lack of memory, but no test can expect it. */
  if (can_catch() && (rbt_allocation_has_failed || rbt_obey_refusal(1))) {
    rbt_drop();
    rbt_stop_test();
  }
  __real_abort();
}

void __asan_on_error(void) {
  char detail[64];
  if (!can_catch())
    return;
  const size_t size = __asan_get_report_access_size();
  snprintf(detail, sizeof detail, "%s of %zu byte%s",
           __asan_get_report_access_type() ? "write" : "read", size, size == 1 ? "" : "s");
  die(RBT_MEMORY, __asan_get_report_description(), size ? detail : NULL);
}

void __ubsan_on_report(void) {
  const char *kind, *message, *file;
  unsigned line, column;
  char *address;
  if (!can_catch())
    return;
  __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
  if ((is_excused(RBT_NULL_ACCESS) || rbt_took_final_null) && strstr(kind, "null"))
    die_dropped();
  die(RBT_UNDEFINED, kind, message);
}

const char *__asan_default_options(void) {
  return &rbt_maps_high_memory ? "detect_leaks=0:allocator_may_return_null=1:protect_shadow_gap=0"
                               : "detect_leaks=0:allocator_may_return_null=1";
}

void rbt_catch_faults(void) {
  /* AddressSanitizer wants it aligned. */
  static _Alignas(16) char signal_stack[1 << 17];
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
  struct rlimit stack_limit;
  void *frame;

  getrlimit(RLIMIT_STACK, &stack_limit);
  stack_size = stack_limit.rlim_cur;
  stack_top = (uintptr_t)__builtin_frame_address(0);
  /* The first call loads the unwinder, which a signal handler must not do. */
  backtrace(&frame, 1);

  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  const struct sigaction crash = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
    sigaction(fatal[i], &crash, NULL);
  const struct sigaction cut = {.sa_handler = on_cut, .sa_flags = SA_ONSTACK | SA_RESTART};
  sigaction(RBT_CUT_SIGNAL, &cut, NULL);
  ssignal(SIGXFSZ, SIG_IGN);
  on_exit(on_exit_call, NULL);
  first_thread = pthread_self();
  catching = 1;
}

/* Every frame leaves at least a return address, so the used part ends where the zeroes begin. */
__attribute__((noinline)) uint32_t rbt_wipe_stack(void) {
  enum { OWN_WORDS = 64, LARGEST_FRAME_WORDS = 1 << 12, SPARE_BYTES = 1 << 20, MOST = 1 << 30 };
  volatile uintptr_t *const top = (uintptr_t *)__builtin_frame_address(0) - OWN_WORDS;
  /* The arguments and the environment lie above the first frame, and count towards the limit. */
  const size_t room = rbt_lesser(stack_size - rbt_lesser(stack_size / 4, SPARE_BYTES), MOST);
  size_t used = 0;
  for (size_t i = 0; i < used + LARGEST_FRAME_WORDS && i < room / sizeof *top; i++)
    if (*(top - i)) {
      *(top - i) = 0;
      used = i;
    }
  return used * sizeof *top;
}

void rbt_record_death(int wait_status) {
  if (rbt_shared->current.status == RBT_CUT || rbt_shared->current.status == RBT_REJECTED ||
      rbt_has_failed())
    return;
  if (rbt_shared->cut_serial == rbt_shared->serial) {
    rbt_shared->current.status = RBT_CUT;
    rbt_shared->current.failure.frame_count = 0;
  } else if (WIFSIGNALED(wait_status)) {
    rbt_fail(RBT_CRASH, strsignal(WTERMSIG(wait_status)), NULL, 0, NULL);
  } else {
    rbt_fail(RBT_EXIT, "the process ended", NULL, 0, NULL);
  }
}
