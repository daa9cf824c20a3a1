/* Reading a program's state back as values. */
#include "rbt_binding.h"
#include "value.h"

#include <stdio.h>
#include <string.h>

enum rbt_reading rbt_reading;
int rbt_nesting;
rbt_value rbt_notes;

static rbt_value stop_reading(enum rbt_reading how, enum rbt_breach_kind kind, const char *clause,
                              const char *file, unsigned line) {
  if (rbt_was_read()) {
    rbt_reading = how;
    rbt_fault = NULL;
    rbt_broken(kind, clause, file, line);
  }
  return rbt_nil();
}

rbt_value rbt_misread(const char *clause, const char *file, unsigned line) {
  return stop_reading(RBT_MISREAD, RBT_BROKEN_REPRESENTATION, clause, file, line);
}

rbt_value rbt_mistyped(const char *clause, const char *file, unsigned line) {
  return stop_reading(RBT_MISREAD, RBT_BROKEN_TYPE, clause, file, line);
}

rbt_value rbt_string_within(const void *text, long capacity) {
  const char *end = capacity > 0 ? (const char *)memchr(text, 0, capacity) : NULL;
  return rbt_of_bytes((const char *)text, end ? end - (const char *)text : capacity);
}

int rbt_ascends(rbt_value items, int stride) {
  for (int i = stride; i < items.size; i += stride)
    if (rbt_compare(items.as.items[i - stride], items.as.items[i]) >= 0)
      return 0;
  return 1;
}

void rbt_append_pair(rbt_value *items, rbt_value pair) {
  for (int i = 0; i < pair.size; i++)
    rbt_append(items, pair.as.items[i]);
}

rbt_value rbt_referred(rbt_value table, const volatile void *address) {
  for (long pair = 0; pair < table.size / 2; pair++)
    if (rbt_to_address(rbt_value_at(table, pair)) == address)
      return rbt_key_at(table, pair);
  return rbt_nil();
}

enum { NOTE_KEY, NOTE_VALUE, NOTE_BEFORE, NOTE_ITEMS };

void rbt_note(rbt_value key, rbt_value value) {
  rbt_notes = rbt_sequence(NOTE_ITEMS, key, value, rbt_notes);
}

rbt_value rbt_noted(rbt_value key) {
  for (rbt_value note = rbt_notes; note.size; note = note.as.items[NOTE_BEFORE])
    if (rbt_equal(note.as.items[NOTE_KEY], key))
      return note.as.items[NOTE_VALUE];
  return rbt_nil();
}

void rbt_note_length(const volatile void *elements, long length) {
  rbt_note(rbt_of_address(elements), rbt_of_int(length));
}

long rbt_noted_length(const volatile void *elements, const char *clause, const char *file,
                      unsigned line) {
  const rbt_value length = elements ? rbt_noted(rbt_of_address(elements)) : rbt_of_int(0);
  if (rbt_is_nil(length))
    stop_reading(RBT_LENGTH_UNKNOWN, RBT_NOT_EVALUATED, clause, file, line);
  return (long)rbt_to_int(length);
}

int rbt_unchanged(const char *clause, rbt_value before, rbt_value after, const char *file,
                  unsigned line) {
  if (rbt_equal(before, after))
    return 1;
  rbt_broken(RBT_BROKEN_FRAME, clause, file, line);
  rbt_explain("before", before);
  rbt_explain("after", after);
  return 0;
}

void rbt_locate_breach(const char *where) {
  char detail[sizeof rbt_breach.detail];
  memcpy(detail, rbt_breach.detail, sizeof detail);
  snprintf(rbt_breach.detail, sizeof detail, "%.200s%s%.800s", where, detail[0] ? ": " : "",
           detail);
}
