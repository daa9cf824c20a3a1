/* The calls of stubs and callbacks and the writes to registers, as one text that a test can expect.
 */
#include "rbt_support.h"

#include <stdio.h>

enum { SHOWN = 220, LONGEST_ARGUMENT = 64, ROOM_FOR_NUMBER = 32 };

unsigned long rbt_stub_calls_length;
static char noted[SHOWN + ROOM_FOR_NUMBER];
static unsigned checksum, arguments;
static int is_in_call;

static void add(const char *text) {
  for (; *text; ++text, ++rbt_stub_calls_length)
    if (rbt_stub_calls_length < SHOWN)
      noted[rbt_stub_calls_length] = *text;
    else
      checksum =
          ((rbt_stub_calls_length > SHOWN ? checksum : 0) ^ (unsigned char)*text) * 16777619U;
}

static void add_argument(const char *text) {
  add(arguments++ ? ", " : "");
  add(text);
}

static void begin(const char *name, int is_call) {
  add(!rbt_stub_calls_length ? "" : is_in_call ? "); " : "; ");
  add(name);
  add(is_call ? "(" : " = ");
  is_in_call = is_call;
  arguments = 0;
}

void rbt_note_stub(const char *name) { begin(name, 1); }

void rbt_note_write(const char *name, rbt_word address, const rbt_word *value) {
  char text[ROOM_FOR_NUMBER];
  snprintf(text, sizeof text, "0x%llx", address);
  begin(name ? name : text, 0);
  snprintf(text, sizeof text, "0x%llx", value ? *value : 0);
  add(value ? text : "a pointer");
}

void rbt_note_number(rbt_signed_word number) {
  char text[ROOM_FOR_NUMBER];
  snprintf(text, sizeof text, "%lld", (long long)number);
  add_argument(text);
}

void rbt_note_real(double real) {
  char text[ROOM_FOR_NUMBER];
  snprintf(text, sizeof text, "%g", __builtin_isnan(real) ? __builtin_nan("") : real);
  add_argument(text);
}

/* The code need not have meant the size as that of the bytes. */
__attribute__((no_sanitize("address"))) void rbt_note_bytes(const void *bytes, long size) {
  add_argument(bytes ? "'" : "null");
  for (long i = 0; bytes && i < size && i < LONGEST_ARGUMENT; ++i) {
    const unsigned char byte = ((const unsigned char *)bytes)[i];
    char text[ROOM_FOR_NUMBER];
    snprintf(text, sizeof text, byte >= ' ' && byte <= '~' ? "%c" : "<%02x>", byte);
    add(text);
  }
  add(bytes ? "'" : "");
}

void rbt_note_text(const char *text) {
  rbt_note_bytes(text, text ? (long)rbt_text_length(text, LONGEST_ARGUMENT) : 0);
}

const char *rbt_stub_calls(void) {
  if (rbt_stub_calls_length > SHOWN)
    snprintf(noted + SHOWN, ROOM_FOR_NUMBER, "... #%08x", checksum);
  else
    snprintf(noted + rbt_stub_calls_length, ROOM_FOR_NUMBER, "%s",
             rbt_stub_calls_length && is_in_call ? ")" : "");
  return noted;
}
