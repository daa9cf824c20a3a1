/* The clock, the environment and the ids of user and process, as a test has chosen them. The linker
 * sends the program's calls here. Everything is weak: only the functions that a program uses are
 * wrapped, and --stub may put another in the place of one. */
#include "rbt_support.h"

#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define WRAP(result, name, parameters)                                                             \
  __attribute__((weak)) result __real_##name parameters;                                           \
  __attribute__((weak)) result __wrap_##name parameters

#define MICROSECOND 1000ULL
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
/* Where std::chrono's count of nanoseconds is about to overflow. */
#define END_OF_TIME (9000000000 * SECOND)

enum {
  MOST_STEPS = 8,
  /* A test that looks at the clock this often waits for a time that is too far off. */
  MOST_READINGS = 10000,
  READINGS_PER_DOUBLING = 4,
  MOST_DOUBLINGS = 26,
  MOST_VARIABLES = 8,
  LONGEST_NAME = 128
};

extern char __libc_single_threaded __attribute__((weak));

int rbt_has_real_clock;

/* Times are in nanoseconds. */
static struct clock {
  int is_set;
  unsigned readings, step_count;
  rbt_word start, passed, steps[MOST_STEPS];
} made_up;

static struct environment {
  int is_set;
  unsigned given, asked;
  char *values[MOST_VARIABLES];
  char names[MOST_VARIABLES][LONGEST_NAME];
} environment;

static struct id {
  int is_set;
  long value;
} ids[RBT_IDS];

static void forget(void *unused) {
  (void)unused;
  made_up = (struct clock){0};
  environment.is_set = 0;
  memset(ids, 0, sizeof ids);
}

void rbt_set_clock(long seconds) {
  made_up = (struct clock){.is_set = 1, .start = (rbt_word)(seconds - 1) * SECOND};
  rbt_defer(forget, NULL);
}

void rbt_add_clock_step(long milliseconds) {
  if (made_up.step_count < MOST_STEPS)
    made_up.steps[made_up.step_count++] = (rbt_word)milliseconds * MILLISECOND;
}

/* Code that rbt has not seen gets a clock that starts at 1, unless it has threads: they may wait
 * until a time that they have read. */
static int is_clock_real(void) {
  if (rbt_in_test && made_up.is_set)
    return 0;
  return (!rbt_in_test && rbt_has_real_clock) ||
         (&__libc_single_threaded && !__libc_single_threaded);
}

static rbt_word now(void) { return SECOND + made_up.start + made_up.passed; }

static void pass(rbt_word time) {
  if (rbt_in_test && (time > END_OF_TIME - now() || made_up.readings > MOST_READINGS))
    rbt_abandon();
  made_up.passed += time;
}

/* After the test's own steps the clock runs ever faster, so that a loop which waits on it ends. */
static rbt_word read_clock(void) {
  const unsigned reading = made_up.readings++;
  if (reading == 0 && rbt_in_test && !made_up.is_set)
    rbt_defer(forget, NULL);
  if (reading < made_up.step_count)
    pass(made_up.steps[reading]);
  else if (reading > 0)
    pass(MILLISECOND << rbt_lesser((reading - made_up.step_count) / READINGS_PER_DOUBLING,
                                   MOST_DOUBLINGS));
  return now();
}

static struct timespec as_timespec(rbt_word time) {
  return (struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)};
}

WRAP(time_t, time, (time_t *copy)) {
  if (is_clock_real())
    return __real_time(copy);
  const time_t seconds = (time_t)(read_clock() / SECOND);
  return copy ? *copy = seconds : seconds;
}

WRAP(int, gettimeofday, (struct timeval * time, void *zone)) {
  if (is_clock_real())
    return __real_gettimeofday(time, zone);
  const struct timespec reading = as_timespec(read_clock());
  if (time)
    *time = (struct timeval){reading.tv_sec, (long)(reading.tv_nsec / MICROSECOND)};
  if (zone)
    *(struct timezone *)zone = (struct timezone){0, 0};
  return 0;
}

WRAP(int, clock_gettime, (clockid_t id, struct timespec *time)) {
  const int result = __real_clock_gettime(id, time);
  if (result != 0 || is_clock_real())
    return result;
  const rbt_word reading = read_clock();
  const int is_work = id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID;
  *time = as_timespec(is_work ? made_up.passed : reading);
  return 0;
}

WRAP(int, timespec_get, (struct timespec * time, int base)) {
  const int result = __real_timespec_get(time, base);
  if (result && !is_clock_real())
    *time = as_timespec(read_clock());
  return result;
}

WRAP(clock_t, clock, (void)) {
  if (is_clock_real())
    return __real_clock();
  read_clock();
  return (clock_t)(made_up.passed / MICROSECOND);
}

/* std::chrono::system_clock::now and std::chrono::steady_clock::now */
WRAP(rbt_signed_word, _ZNSt6chrono3_V212system_clock3nowEv, (void)) {
  return is_clock_real() ? __real__ZNSt6chrono3_V212system_clock3nowEv()
                         : (rbt_signed_word)read_clock();
}

WRAP(rbt_signed_word, _ZNSt6chrono3_V212steady_clock3nowEv, (void)) {
  return is_clock_real() ? __real__ZNSt6chrono3_V212steady_clock3nowEv()
                         : (rbt_signed_word)read_clock();
}

static rbt_word earlier(rbt_word a, rbt_word b) { return a < b ? a : b; }

/* Moves the clock in place of sleeping, where that is made up and the time is a valid one. */
static int has_slept(struct timespec time, int is_deadline) {
  if (!rbt_in_test || is_clock_real() || time.tv_sec < 0 || (rbt_word)time.tv_nsec >= SECOND)
    return 0;
  if (made_up.passed == 0 && !made_up.is_set)
    rbt_defer(forget, NULL);
  const rbt_word wanted = earlier(time.tv_sec, END_OF_TIME / SECOND) * SECOND + time.tv_nsec;
  pass(is_deadline ? wanted - earlier(wanted, now()) : wanted);
  return 1;
}

WRAP(unsigned, sleep, (unsigned seconds)) {
  return has_slept(as_timespec(seconds * SECOND), 0) ? 0 : __real_sleep(seconds);
}

WRAP(int, usleep, (useconds_t microseconds)) {
  return has_slept(as_timespec(microseconds * MICROSECOND), 0) ? 0 : __real_usleep(microseconds);
}

WRAP(int, nanosleep, (const struct timespec *time, struct timespec *left)) {
  return time && has_slept(*time, 0) ? 0 : __real_nanosleep(time, left);
}

WRAP(int, clock_nanosleep,
     (clockid_t id, int flags, const struct timespec *time, struct timespec *left)) {
  return time && has_slept(*time, flags & TIMER_ABSTIME)
             ? 0
             : __real_clock_nanosleep(id, flags, time, left);
}

void rbt_clear_environment(void) {
  environment.is_set = 1;
  environment.given = environment.asked = 0;
  rbt_defer(forget, NULL);
}

void rbt_add_variable(const void *bytes, size_t size) {
  if (environment.given < MOST_VARIABLES)
    environment.values[environment.given++] =
        bytes ? memcpy(rbt_allocate(size + 1), bytes, size) : NULL;
}

static char *variable(const char *name) {
  static char here[] = ".";
  for (unsigned i = 0; i < environment.asked; i++)
    if (strncmp(environment.names[i], name, LONGEST_NAME - 1) == 0)
      return environment.values[i];
  if (environment.asked == environment.given)
    return strcmp(name, "HOME") == 0 || strcmp(name, "TMPDIR") == 0 ? here : NULL;
  strncpy(environment.names[environment.asked], name, LONGEST_NAME - 1);
  return environment.values[environment.asked++];
}

WRAP(char *, getenv, (const char *name)) {
  return rbt_in_test && environment.is_set ? variable(name) : __real_getenv(name);
}

WRAP(char *, secure_getenv, (const char *name)) {
  return rbt_in_test && environment.is_set ? variable(name) : __real_secure_getenv(name);
}

void rbt_set_id(enum rbt_id id, long value) {
  ids[id] = (struct id){1, value};
  rbt_defer(forget, NULL);
}

#define WRAP_ID(type, name, id)                                                                    \
  WRAP(type, name, (void)) {                                                                       \
    return rbt_in_test && ids[id].is_set ? (type)ids[id].value : __real_##name();                  \
  }

WRAP_ID(uid_t, getuid, RBT_USER)
WRAP_ID(uid_t, geteuid, RBT_EFFECTIVE_USER)
WRAP_ID(gid_t, getgid, RBT_GROUP)
WRAP_ID(gid_t, getegid, RBT_EFFECTIVE_GROUP)
WRAP_ID(pid_t, getpid, RBT_PROCESS)
WRAP_ID(pid_t, getppid, RBT_PARENT)
