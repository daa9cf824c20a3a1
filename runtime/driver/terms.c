#include "driver.h"
#include "rbt_terms.h"

#include <stdio.h>
#include <string.h>

static rbt_word terms[RBT_MAX_TERMS][2];

char rbt_finals[RBT_FINALS_BYTES];

void rbt_note_final(const char *name, rbt_value value) {
  rbt_begin_detail();
  rbt_explain(name, value);
  const size_t used = strlen(rbt_finals);
  snprintf(rbt_finals + used, sizeof rbt_finals - used, "%s%s", used ? ", " : "",
           rbt_breach.detail);
}

static rbt_word digest_of(rbt_value value) {
  if (value.kind < RBT_IS_SEQUENCE)
    return value.kind == RBT_IS_ENUMERATOR ? (rbt_word)value.size : value.as.low;
  rbt_word digest = value.size;
  for (long i = 0; i < (value.kind == RBT_IS_MAP ? 2L * value.size : value.size); i++) {
    digest = (digest ^ digest_of(value.as.items[i])) * 0x9E3779B97F4A7C15;
    digest ^= digest >> 29;
  }
  return digest;
}

static enum rbt_term_kind kind_of(rbt_value value) {
  switch (value.kind) {
  case RBT_IS_NIL: return RBT_TERM_NIL;
  case RBT_IS_HANDLE: return RBT_TERM_HANDLE;
  case RBT_IS_REAL: return RBT_TERM_REAL;
  default: break;
  }
  if (value.kind >= RBT_IS_SEQUENCE)
    return RBT_TERM_COLLECTION;
  const rbt_int high = rbt_to_int(value) >> 64;
  return high == 0 ? RBT_TERM_NATURAL : high == -1 ? RBT_TERM_NEGATIVE : RBT_TERM_UNDEFINED;
}

void rbt_begin_terms(void) { memset(terms, 0, sizeof terms); }

void rbt_set_term(unsigned index, rbt_value value) {
  terms[index][0] = rbt_fault ? RBT_TERM_UNDEFINED : kind_of(value);
  terms[index][1] = rbt_fault ? 0 : digest_of(value);
  rbt_fault = NULL;
}

void rbt_output_terms(unsigned count) {
  rbt_output(2UL * count);
  for (unsigned i = 0; i < count; i++) {
    rbt_output(terms[i][0]);
    rbt_output(terms[i][1]);
  }
}
