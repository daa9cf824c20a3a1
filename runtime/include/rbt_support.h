/* What generated code needs to build inputs and to stand in for functions, in a harness and in an
 * exported suite alike. Valid from C89 to C++20; it includes no system header. */
#ifndef RBT_SUPPORT_H
#define RBT_SUPPORT_H

#include "rbt_runtime.h"

#define RBT_SMALL static __inline__ __attribute__((__unused__))
/* Generated code reads what the code under test left behind, which need not be valid. */
#define RBT_GENERATED __attribute__((__no_sanitize__("undefined")))

#ifdef __cplusplus
extern "C" {
#endif

/* Drops the test: its input turned out to be one that the code cannot fairly be given. */
void rbt_drop(void);
/* The same, and ends the test at once. */
void rbt_abandon(void) __attribute__((__noreturn__));

/* Set during a call that only prepares for the one under test, and is not of the blamed function.
 */
extern unsigned rbt_setting_up;
extern unsigned rbt_blamed;
enum { RBT_ANY_FUNCTION = 0x7fffffff };

/* The function that calls this is about to call the code under test; see rbt_jumps.h. */
void rbt_note_call(void) __attribute__((__nothrow__));

RBT_SMALL __attribute__((__always_inline__)) void rbt_begin_set_up(unsigned function) {
#ifndef RBT_PROOF
  rbt_note_call();
#endif
  rbt_setting_up = rbt_blamed != RBT_ANY_FUNCTION && rbt_blamed != function;
}

/* While it is set, stubs stand in for the library, and writes.c watches where files are written. */
extern int rbt_in_test;
/* A harness defines it under --allow write. */
extern int rbt_writes_anywhere __attribute__((__weak__));

/* Keeps the optimiser from dropping a result, and with it the division that would have failed. */
#ifdef RBT_PROOF
#define RBT_USE(result)
#else
#define RBT_USE(result) __asm__ __volatile__("" : : "m"(result))
#endif

/* Zeroed memory from calloc, which the code under test may free. */
void *rbt_heap(__SIZE_TYPE__ size);

/* The object belongs to the test, so neither it nor what it points to counts as a leak. */
void rbt_own(const volatile void *object);

/* Has `release(object)` called by rbt_clean_up, the latest first. */
void rbt_defer(void (*release)(void *), void *object);
#define RBT_AT_END(release, object)                                                                \
  rbt_defer((void (*)(void *))(void (*)(void))(release), (void *)(object))
extern unsigned rbt_deferred_count;
void rbt_clean_up(void);

/* A FILE * open for reading and writing, a path and a descriptor of a file in memory that holds the
 * bytes. */
void *rbt_stream_with(const void *bytes, __SIZE_TYPE__ size);
const char *rbt_file_with(const void *bytes, __SIZE_TYPE__ size);
int rbt_descriptor_with(const void *bytes, __SIZE_TYPE__ size);
/* Such a FILE * with no descriptor. */
void *rbt_memory_stream_with(const void *bytes, __SIZE_TYPE__ size);
void rbt_set_stdin(const void *bytes, __SIZE_TYPE__ size);

/* The clock starts at these seconds since 1970, and takes one of the steps before each reading.
 * Then it runs ever faster, and a sleep takes no real time. */
void rbt_set_clock(long seconds);
void rbt_add_clock_step(long milliseconds);
/* A framework sets it, to have the real clock outside the tests. */
extern int rbt_has_real_clock;

/* Each name that getenv is asked for takes the next value, or is unset if `bytes` is null. When the
 * values have run out, only HOME and TMPDIR are set. */
void rbt_clear_environment(void);
void rbt_add_variable(const void *bytes, __SIZE_TYPE__ size);

enum rbt_id {
  RBT_USER,
  RBT_EFFECTIVE_USER,
  RBT_GROUP,
  RBT_EFFECTIVE_GROUP,
  RBT_PROCESS,
  RBT_PARENT,
  RBT_IDS
};
void rbt_set_id(enum rbt_id id, long value);

/* Of the allocations that this thread makes from here on, that one fails. The first is 1. */
void rbt_fail_allocation(unsigned ordinal);
/* Gives the ordinal with which to go on. */
unsigned rbt_allow_allocations(void);
/* The test's own allocations are not counted, and never made to fail. */
void *rbt_spared_calloc(__SIZE_TYPE__ size);
void *rbt_spared_realloc(void *block, __SIZE_TYPE__ size);
extern int rbt_allocation_has_failed;
/* By the system, and not by the test's choice. */
extern int rbt_memory_was_refused;
/* What is no failure after that, since the code has allocations whose results it never tests. */
enum { RBT_NULL_ACCESS = 1, RBT_ASSERTION = 2, RBT_LOST_BLOCK = 4 };
extern unsigned rbt_excused;

/* Zeroed memory at that very address. */
void *rbt_map_memory(rbt_word address, __SIZE_TYPE__ size);
/* Generated code defines it if such memory lies where AddressSanitizer allows none by default. */
extern int rbt_maps_high_memory __attribute__((__weak__));
enum { RBT_MOST_REGIONS = 256 };
extern struct rbt_region {
  __UINTPTR_TYPE__ address, bytes;
  void *memory;
} rbt_regions[RBT_MOST_REGIONS];
/* It holds while rbt_device_use is not 0. */
extern unsigned rbt_region_count;

/* What the next reads of registers, and outputs of assembly, give. */
enum { RBT_MOST_READS = 64 };
void rbt_add_read(unsigned value);
void rbt_add_reads(const unsigned *values, unsigned count);
#define RBT_READS_GIVE(...)                                                                        \
  do {                                                                                             \
    static const unsigned rbt_values[] = {__VA_ARGS__};                                            \
    rbt_add_reads(rbt_values, sizeof rbt_values / sizeof *rbt_values);                             \
  } while (0)
/* From here on registers keep their values, as a contract takes them to. */
void rbt_hold_registers(void);
/* What the running test has done with hardware. A device has answered if it gave more than 0. */
enum { RBT_DEVICE_STARTED = 1, RBT_DEVICE_ANSWERED = 2 };
extern unsigned rbt_device_use;

/* The addresses that the program's constants lead to, and the vendor's registers. */
struct rbt_window {
  __UINTPTR_TYPE__ address, bytes;
};
struct rbt_register {
  rbt_word reset;
  __UINTPTR_TYPE__ address;
  const char *name;
};
int rbt_is_near_register(__UINTPTR_TYPE__ address);

/* The handler runs just before that read of a volatile variable. The first is 1. */
void rbt_interrupt_at(unsigned read, rbt_entry handler);
/* Gives whether it has run, with no variable read both before and after it. */
int rbt_end_interrupts(void);

/* The characters before a NUL, before memory that may not be read, or before `limit`. */
__SIZE_TYPE__ rbt_text_length(const char *text, __SIZE_TYPE__ limit);

/* The variable arguments of a call that a harness makes. Words and reals travel apart, in registers
 * of their own while those last, so passing all of both gives va_arg any mixture of them. */
enum { RBT_MOST_ARGUMENTS = 8 };
struct rbt_arguments {
  unsigned ends_with_null, count, taken, word_count, kinds[RBT_MOST_ARGUMENTS];
  rbt_word words[RBT_MOST_ARGUMENTS], spare;
  double reals[RBT_MOST_ARGUMENTS];
};
/* Those of the call that is being made, or null. */
extern struct rbt_arguments *rbt_offered;
#define RBT_EIGHT(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7]
#ifdef __i386__
/* There they lie on the stack one after another, so `words` is a copy of that. */
#define RBT_ADD_BYTES(list, kind, value, size)                                                     \
  (rbt_copy((char *)(list).words + (list).word_count, &(value), size),                             \
   (list).word_count += (size), (list).kinds[(list).count++] = (kind))
#define RBT_ADD_WORD(list, kind, value)                                                            \
  ((list).spare = (rbt_word)(value),                                                               \
   RBT_ADD_BYTES(list, kind, (list).spare, sizeof(value) > 4 ? 8 : 4))
#define RBT_ADD_REAL(list, kind, value)                                                            \
  ((list).reals[0] = (value), RBT_ADD_BYTES(list, kind, (list).reals[0], 8))
#define RBT_ARGUMENTS(list) RBT_EIGHT((list).words)
#else
#define RBT_ADD_WORD(list, kind, value)                                                            \
  ((list).words[(list).word_count++] = (rbt_word)(value), (list).kinds[(list).count++] = (kind))
#define RBT_ADD_REAL(list, kind, value)                                                            \
  ((list).reals[(list).count - (list).word_count] = (value), (list).kinds[(list).count++] = (kind))
#define RBT_ARGUMENTS(list) RBT_EIGHT((list).reals), RBT_EIGHT((list).words)
#endif

/* Starts the va_list at that address, with arguments that are all zero or null. */
void rbt_no_arguments(void *list);
/* The next `count` words of the input as bytes. */
const void *rbt_next_bytes(__SIZE_TYPE__ count);

/* How far a stub is through the results that the test has for it. */
struct rbt_script {
  unsigned length, calls;
};
struct rbt_bytes {
  const void *data;
  __SIZE_TYPE__ size;
};
enum rbt_script_end { RBT_ONCE_EACH, RBT_REPEAT_LAST };

/* The index of this call's values. A test whose stub is called on and on is abandoned. */
unsigned rbt_next_call(struct rbt_script *script, enum rbt_script_end end);

/* Copies as many of the bytes as fit, or none once the script has ended, and says how many. */
__SIZE_TYPE__ rbt_give_bytes(const struct rbt_script *script, struct rbt_bytes bytes, void *buffer,
                             long room);

/* A stub notes each of its calls, and then that call's arguments. */
void rbt_note_stub(const char *name);
void rbt_note_number(rbt_signed_word number);
void rbt_note_real(double real);
void rbt_note_bytes(const void *bytes, long size);
void rbt_note_text(const char *text);
/* A register goes by its address if `name` is null. A pointer is written if `value` is. */
void rbt_note_write(const char *name, rbt_word address, const rbt_word *value);
/* The calls and writes so far, as in `open(1); 0x4000 = 0x2`. The end of a long list is a checksum.
 */
const char *rbt_stub_calls(void);
extern unsigned long rbt_stub_calls_length;
#ifdef RBT_PROOF
#define RBT_NOTE(notes) ((void)0)
#else
#define RBT_NOTE(notes) (rbt_mode & RBT_DESCRIBE ? (notes) : (void)0)
#endif

RBT_SMALL void rbt_start_script(struct rbt_script *script, unsigned length) {
  script->length = length;
  script->calls = 0;
}

RBT_SMALL struct rbt_bytes rbt_bytes_of(const void *data, __SIZE_TYPE__ size) {
  struct rbt_bytes bytes;
  bytes.data = data;
  bytes.size = size;
  return bytes;
}

RBT_SMALL char *rbt_heap_string(const char *text) {
  return __builtin_strcpy((char *)rbt_heap(__builtin_strlen(text) + 1), text);
}

RBT_SMALL rbt_signed_word rbt_next_signed(void) { return (rbt_signed_word)*rbt_input++; }

RBT_SMALL double rbt_next_real(void) {
  double real;
  __builtin_memcpy(&real, rbt_input++, sizeof real);
  return real;
}

RBT_SMALL void rbt_output_real(double real) {
  rbt_word word;
  __builtin_memcpy(&word, &real, sizeof word);
  rbt_output(word);
}

RBT_SMALL void rbt_output_text(const char *text, __SIZE_TYPE__ limit) {
  __SIZE_TYPE__ left = rbt_text_length(text, limit);
  for (rbt_output(left); left > 0; --left)
    rbt_output((unsigned char)*text++);
}

RBT_SMALL __SIZE_TYPE__ rbt_greater(__SIZE_TYPE__ a, __SIZE_TYPE__ b) { return a > b ? a : b; }
RBT_SMALL __SIZE_TYPE__ rbt_lesser(__SIZE_TYPE__ a, __SIZE_TYPE__ b) { return a < b ? a : b; }

/* A string literal, so many times over. */
#define RBT_TIMES_2(text) text text
#define RBT_TIMES_32(text) RBT_TIMES_2(RBT_TIMES_2(RBT_TIMES_2(RBT_TIMES_2(RBT_TIMES_2(text)))))
#define RBT_TIMES_1024(text) RBT_TIMES_32(RBT_TIMES_32(text))

#define rbt_copy(to, from, size) __builtin_memcpy((void *)(to), from, size)
#define rbt_zero(to, size) __builtin_memset((void *)(to), 0, size)

#ifdef __cplusplus
/* String streams, which rbt_streams.h defines. */
void *rbt_istream_with(const void *bytes, __SIZE_TYPE__ size);
void *rbt_ostream_with(const void *bytes, __SIZE_TYPE__ size);
void *rbt_iostream_with(const void *bytes, __SIZE_TYPE__ size);
void *rbt_istringstream_with(const void *bytes, __SIZE_TYPE__ size);
void *rbt_ostringstream_with(const void *bytes, __SIZE_TYPE__ size);
void *rbt_stringstream_with(const void *bytes, __SIZE_TYPE__ size);
}

template <class T> T &&rbt_move(T &object) { return static_cast<T &&>(object); }

template <class T> T *rbt_delete_later(T *object) {
  rbt_defer([](void *held) { delete static_cast<T *>(held); }, object);
  return object;
}

template <class T> void rbt_delete_array_later(T *objects) {
  rbt_defer([](void *held) { delete[] static_cast<T *>(held); }, objects);
}
#endif

#endif
