/* What the code that ties a contract to a function calls: reading state back, and verdicts.
 * Valid from C89 to C++20, after text that is already preprocessed. */
#ifndef RBT_BINDING_H
#define RBT_BINDING_H

#include "rbt_support.h"
#include "rbt_value.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Reading state back ---- */

enum {
  /* The most elements that room is made for, in an output buffer or under a capacity. */
  RBT_MAX_ROOM = 1 << 12,
  /* The elements of an output buffer whose size nothing states. */
  RBT_OUTPUT_ROOM = 1 << 14,
  /* The deepest tree or recursive record that is read back. */
  RBT_MAX_NESTING = 5000
};

enum rbt_reading { RBT_READ, RBT_MISREAD, RBT_LENGTH_UNKNOWN };
/* How the reading since rbt_begin_reading has gone. Unless it is RBT_READ, rbt_breach says why. */
extern enum rbt_reading rbt_reading;
extern int rbt_nesting;

RBT_VALUE_INLINE void rbt_begin_reading(void) {
  rbt_reading = RBT_READ;
  rbt_fault = 0; /* NOLINT(modernize-use-nullptr): this is C too */
}
RBT_VALUE_INLINE int rbt_was_read(void) { return rbt_reading == RBT_READ; }
/* The same at the end. State that is too large to hold gives the test no verdict. */
RBT_VALUE_INLINE int rbt_end_reading(void) {
  if (rbt_fault == rbt_too_costly && rbt_was_read()) {
    rbt_omit(RBT_LARGE_MEMORY);
    rbt_abandon();
  }
  return rbt_was_read();
}

/* `clause` does not hold of the state, or of a value's type. The result is nil. */
rbt_value rbt_misread(const char *clause, const char *file, unsigned line);
rbt_value rbt_mistyped(const char *clause, const char *file, unsigned line);

/* The characters before the first NUL, or all `capacity` of them. */
rbt_value rbt_string_within(const void *text, long capacity);
/* Whether a set or map that was made from `items` has lost none of them as a duplicate. */
RBT_VALUE_INLINE int rbt_has_all(rbt_value made, rbt_value items) {
  return made.size * (made.kind == RBT_IS_MAP ? 2 : 1) == items.size;
}
/* Whether every `stride`th item is greater than the one before. */
int rbt_ascends(rbt_value items, int stride);
/* Appends a record of a key and a value to the items of a map. */
void rbt_append_pair(rbt_value *items, rbt_value pair);

/* Finds a cycle in a walk along links, by Brent's method. It starts as {0, 0}. */
struct rbt_walk {
  const void *mark;
  unsigned long steps;
};
RBT_VALUE_INLINE int rbt_revisits(struct rbt_walk *walk, const void *node) {
  if (node == walk->mark)
    return 1;
  if ((walk->steps & (walk->steps + 1)) == 0)
    walk->mark = node;
  walk->steps++;
  return 0;
}

RBT_VALUE_INLINE rbt_value rbt_of_address(const volatile void *address) {
  return rbt_scalar(RBT_IS_INT, 0, (unsigned long)address);
}
RBT_VALUE_INLINE void *rbt_to_address(rbt_value a) { return (void *)(unsigned long)a.as.low; }

/* The value that a table of values and addresses pairs with the address, or nil. */
rbt_value rbt_referred(rbt_value table, const volatile void *address);

/* ---- What a test has built and the state does not show ---- */

/* The latest note, each of which leads to the one before. */
extern rbt_value rbt_notes;

void rbt_note_length(const volatile void *elements, long length);
/* 0, and RBT_LENGTH_UNKNOWN, for elements that have no note. */
long rbt_noted_length(const volatile void *elements, const char *clause, const char *file,
                      unsigned line);

/* The text of a sequence of strings, characters and numbers. It is noted with them. */
rbt_value rbt_join(rbt_value pieces);
/* The reverse, or nil. `pattern` has for each piece its text if that is fixed, and otherwise the
 * character 's', 'c', 'i' or 'r': a string, a character, an integer or a real. */
rbt_value rbt_split(rbt_value text, rbt_value pattern);

/* A string as the words of a unit's input. */
const rbt_word *rbt_words_of(rbt_value text);

/* A sequence of strings as a file's lines. Nil stands for no such file. */
void rbt_write_lines(const char *path, rbt_value lines);
rbt_value rbt_read_lines(const char *path);

/* ---- State that only the specification has ---- */

enum { RBT_MAX_GHOSTS = 64 };
/* A bit for each that the test has set. */
extern rbt_unsigned_long rbt_ghosts_set;
void rbt_set_ghost(unsigned slot, rbt_value value);
rbt_value rbt_ghost(unsigned slot, rbt_value initial);

/* ---- Verdicts ---- */

/* Puts `where` in front of the detail of rbt_breach. */
void rbt_locate_breach(const char *where);

int rbt_unchanged(const char *clause, rbt_value before, rbt_value after, const char *file,
                  unsigned line);

/* Whether the running test is one that contracts judge. */
RBT_VALUE_INLINE int rbt_is_judging(void) { return !(rbt_mode & RBT_OUTSIDE_PRE); }

/* Fails the test with rbt_breach unless a check holds. */
RBT_VALUE_INLINE void rbt_require(int holds) {
  if (!holds)
    rbt_fail((enum rbt_failure_kind)rbt_breach.kind, rbt_breach.clause, rbt_breach.file,
             rbt_breach.line, rbt_breach.detail);
}

/* The state that a test has built is none that the specification allows. Returns 0. */
RBT_VALUE_INLINE int rbt_refuse_state(void) {
  rbt_require(rbt_breach.kind != RBT_NOT_EVALUATED || !rbt_is_judging());
  rbt_drop();
  return 0;
}

/* Its inputs lie outside their types or `pre`. Returns whether the call is made all the same. */
RBT_VALUE_INLINE int rbt_refuse_inputs(void) {
  rbt_require(rbt_breach.kind != RBT_NOT_EVALUATED || !rbt_is_judging());
  rbt_reject();
  return !rbt_is_judging();
}

/* A check of a call that the program makes is false. Unless that is only for a length that the
 * test does not know, the test fails and ends. `where` is "on a call of f". Returns 0. */
RBT_VALUE_INLINE int rbt_blame(const char *where) {
  if (rbt_reading != RBT_LENGTH_UNKNOWN) {
    rbt_locate_breach(where);
    rbt_require(0);
    rbt_end_test();
  }
  rbt_omit(RBT_UNKNOWN_MEMORY);
  return 0;
}

/* The address in a table's pair, counting round and round. */
RBT_VALUE_INLINE void *rbt_referent(rbt_value table, unsigned long index) {
  if (!table.size)
    rbt_abandon();
  return rbt_to_address(rbt_value_at(table, index % (table.size / 2)));
}

#ifdef __cplusplus
}

/* An object of a class with no default constructor starts as zeroed memory, in which each member
 * that needs it is then constructed. */
template <class T> T *rbt_zeroed() {
  return static_cast<T *>(__builtin_memset(::operator new(sizeof(T)), 0, sizeof(T)));
}

template <class T> void rbt_start_member(const T &member) {
  struct Box {
    T value;
    static void *operator new(__SIZE_TYPE__, void *place) { return place; }
  };
  new (const_cast<void *>(static_cast<const void *>(__builtin_addressof(member)))) Box();
}
#endif
#endif
