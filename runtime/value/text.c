/* Values and verdicts as text. */
#include "value.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rbt_breach_record rbt_breach;

/* Text that ends in "..." once it is full. */
struct writer {
  char *text;
  size_t length, capacity;
};

static struct writer appending_to(char *text, size_t capacity) {
  const struct writer out = {text, strlen(text), capacity};
  return out;
}

static int is_full(const struct writer *out) { return out->length + 1 >= out->capacity; }

static void put_bytes(struct writer *out, const char *bytes, size_t count) {
  for (size_t i = 0; i < count && !is_full(out); i++)
    out->text[out->length++] = bytes[i];
  out->text[out->length] = '\0';
  if (is_full(out) && out->length >= 3)
    memset(out->text + out->length - 3, '.', 3);
}

static void put(struct writer *out, const char *text) { put_bytes(out, text, strlen(text)); }

static void put_name(struct writer *out, const char *names, int position) {
  for (; position > 0 && *names; names++)
    position -= *names == ' ';
  put_bytes(out, names, strcspn(names, " "));
}

static void put_integer(struct writer *out, rbt_int number) {
  if (number < 0) {
    put(out, "-");
    number = -number;
  }
  if (number >= 10)
    put_integer(out, number / 10);
  put_bytes(out, &"0123456789"[number % 10], 1);
}

/* With the fewest digits that read back as the same number. */
static void put_real(struct writer *out, double number) {
  char digits[32];
  for (int precision = 15; precision <= 17; precision++) {
    snprintf(digits, sizeof digits, "%.*g", precision, number);
    if (strtod(digits, NULL) == number)
      break;
  }
  put(out, digits);
}

static void put_character(struct writer *out, rbt_value character, char quote) {
  const unsigned code = (unsigned)character.as.low;
  char text[16];
  if (code == '\\' || code == (unsigned)quote)
    snprintf(text, sizeof text, "\\%c", code);
  else if (code >= ' ' && code <= '~')
    snprintf(text, sizeof text, "%c", code);
  else
    snprintf(text, sizeof text, code <= 0xFF ? "\\%03o" : "\\U%08x", code);
  put(out, text);
}

enum { MOST_HANDLES = sizeof rbt_breach.detail / 2 };
/* Complemented, or a search for leaks would take them for pointers. */
static unsigned long shown_handles[MOST_HANDLES];
static int shown_handle_count;

void rbt_begin_detail(void) {
  rbt_breach.detail[0] = '\0';
  shown_handle_count = 0;
}

/* An address differs from run to run. */
static void put_handle(struct writer *out, unsigned long address) {
  int number = 0;
  while (number < shown_handle_count && shown_handles[number] != ~address)
    number++;
  if (number == shown_handle_count && number < MOST_HANDLES)
    shown_handles[shown_handle_count++] = ~address;
  put(out, "#");
  put_integer(out, number + 1);
}

static void put_value(struct writer *out, rbt_value value);

static void put_entries(struct writer *out, const char *open, rbt_value value, const char *close) {
  put(out, open);
  for (int i = 0; i < value.size && !is_full(out); i++) {
    put(out, i ? ", " : "");
    if (value.kind == RBT_IS_RECORD) {
      put_name(out, value.as.items[value.size].as.names, i);
      put(out, ": ");
    } else if (value.kind == RBT_IS_MAP) {
      put_value(out, rbt_key_at(value, i));
      put(out, " -> ");
    }
    put_value(out, value.kind == RBT_IS_MAP ? rbt_value_at(value, i) : value.as.items[i]);
  }
  put(out, close);
}

static void put_value(struct writer *out, rbt_value value) {
  switch (value.kind) {
  case RBT_IS_BOOL: put(out, rbt_to_bool(value) ? "true" : "false"); break;
  case RBT_IS_INT: put_integer(out, rbt_to_int(value)); break;
  case RBT_IS_HANDLE: put_handle(out, value.as.low); break;
  case RBT_IS_REAL: put_real(out, value.as.real); break;
  case RBT_IS_CHAR:
    put(out, "'");
    put_character(out, value, '\'');
    put(out, "'");
    break;
  case RBT_IS_ENUMERATOR:
    put(out, "<");
    put_name(out, value.as.names, value.size);
    put(out, ">");
    break;
  case RBT_IS_STRING:
    put(out, "\"");
    for (int i = 0; i < value.size; i++)
      put_character(out, value.as.items[i], '"');
    put(out, "\"");
    break;
  case RBT_IS_SEQUENCE: put_entries(out, "[", value, "]"); break;
  case RBT_IS_SET: put_entries(out, "{", value, "}"); break;
  case RBT_IS_MAP: put_entries(out, value.size ? "{" : "{->", value, "}"); break;
  case RBT_IS_RECORD: put_entries(out, "(", value, ")"); break;
  default: put(out, "nil"); break;
  }
}

void rbt_show(char *text, unsigned long capacity, rbt_value value) {
  struct writer out = appending_to(text, capacity);
  put_value(&out, value);
}

int rbt_broken(enum rbt_breach_kind kind, const char *clause, const char *file, unsigned line) {
  const char *obstacle = rbt_fault ? rbt_fault : rbt_running.doubt;
  rbt_breach.kind = obstacle ? RBT_NOT_EVALUATED : kind;
  rbt_breach.clause = clause;
  rbt_breach.file = file;
  rbt_breach.line = line;
  rbt_begin_detail();
  if (obstacle)
    snprintf(rbt_breach.detail, sizeof rbt_breach.detail, "%s", obstacle);
  return 0;
}

void rbt_add_detail(const char *text) {
  struct writer out = appending_to(rbt_breach.detail, sizeof rbt_breach.detail);
  put(&out, out.length ? ", " : "");
  put(&out, text);
}

/* No one value may crowd out the others. */
void rbt_explain(const char *name, rbt_value value) {
  char shown[sizeof rbt_breach.detail / 4];
  snprintf(shown, sizeof shown, "%.100s = ", name);
  rbt_show(shown, sizeof shown, value);
  rbt_add_detail(shown);
}
