/* The states that the sequences of a schema share, and the words for their steps. */
#include "driver.h"
#include "rbt_sequences.h"

#include <stdlib.h>
#include <string.h>

enum {
  /* To copy more than this takes longer than to make most calls again. */
  MAX_STATIC_WORDS = 1 << 15,
  MAX_KEPT_WORDS = 1 << 23,
  MAX_OFFERED_ITEMS = 32
};

static struct snapshot {
  rbt_word ticket;
  uintptr_t *statics;
  void *object;
  void (*destroy)(void *);
} snapshots[RBT_SNAPSHOTS];
static size_t kept_words;

static rbt_word wanted_ticket;
static uint64_t digest;
static char text[4096];
static int text_is_taken;

rbt_word rbt_begin_calls(const void **object) {
  struct rbt_resumption resumption = {0};
  if (rbt_mode & RBT_SHARE_PREFIXES) {
    memcpy(&resumption, rbt_input, sizeof resumption);
    rbt_input += sizeof resumption / sizeof *rbt_input;
  }
  const rbt_word calls = *rbt_input++;
  const struct snapshot *from = &snapshots[resumption.from % RBT_SNAPSHOTS];
  wanted_ticket = resumption.to;
  digest = 0;
  *object = NULL;
  if (!resumption.from || from->ticket != resumption.from)
    return calls;
  rbt_load_statics(from->statics);
  *object = from->object;
  rbt_input += resumption.words;
  return calls - resumption.calls;
}

int rbt_has_stopped(void) { return rbt_shared->current.status != RBT_CLEAN; }

void rbt_count_call(unsigned operation) {
  rbt_shared->calls_by_operation[operation % RBT_MAX_OPERATIONS]++;
}

int rbt_wants_state(void) {
  return wanted_ticket && rbt_static_words() && rbt_static_words() <= MAX_STATIC_WORDS;
}

void rbt_digest_word(rbt_word word) {
  digest = (digest ^ word) * 0x9E3779B97F4A7C15 + 1;
  digest = (digest ^ digest >> 32) * 0xD6E8FEB86659FD93;
  digest ^= digest >> 29;
}

void rbt_digest(const void *bytes, size_t size) {
  uint64_t word;
  for (; size >= sizeof word; size -= sizeof word, bytes = (const char *)bytes + sizeof word) {
    memcpy(&word, bytes, sizeof word);
    rbt_digest_word(word);
  }
  for (word = 0; size; size--)
    word = word << 8 | ((const unsigned char *)bytes)[size - 1];
  rbt_digest_word(word);
}

void rbt_keep_state(void *object, void (*destroy)(void *)) {
  struct snapshot *to = &snapshots[wanted_ticket % RBT_SNAPSHOTS];
  const size_t words = rbt_static_words();
  if (to->object)
    to->destroy(to->object);
  *to = (struct snapshot){0, to->statics, object, destroy};
  if (!to->statics && kept_words + words <= MAX_KEPT_WORDS) {
    to->statics = malloc(words * sizeof *to->statics);
    kept_words += words;
  }
  if (!to->statics || !rbt_copy_statics(to->statics))
    return;
  to->ticket = wanted_ticket;
  rbt_digest(to->statics, words * sizeof *to->statics);
  rbt_shared->current.digest = digest | 1;
}

void rbt_keep_plain_object(const void *object, size_t size) {
  void *copy = malloc(size);
  if (copy)
    rbt_keep_state(memcpy(copy, object, size), free);
}

void rbt_offer(rbt_value value) {
  if (value.kind == RBT_IS_INT || value.kind == RBT_IS_CHAR) {
    rbt_output(0);
    rbt_output(value.as.low);
  } else if (value.kind == RBT_IS_STRING) {
    rbt_output(value.size + 1);
    for (int i = 0; i < value.size; i++)
      rbt_output(value.as.items[i].as.low);
  } else if (value.kind >= RBT_IS_SEQUENCE) {
    const int items = value.kind == RBT_IS_MAP ? 2 * value.size : value.size;
    for (int i = 0; i < items && i < MAX_OFFERED_ITEMS; i++)
      rbt_offer(value.as.items[i]);
  }
}

void rbt_write(const char *more) {
  if (text_is_taken)
    text[0] = '\0';
  text_is_taken = 0;
  strncat(text, more, sizeof text - 1 - strlen(text));
}

void rbt_write_value(const char *name, rbt_value value) {
  rbt_write(name && !text_is_taken && *text ? ", " : "");
  rbt_write(name ? name : "");
  rbt_write(name ? " = " : "");
  rbt_show(text, sizeof text, value);
}

const char *rbt_take_text(void) {
  rbt_write("");
  text_is_taken = 1;
  return text;
}
