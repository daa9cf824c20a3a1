/* The values of the terms from which rbt init drafts a contract. Valid from C89 to C++20. */
#ifndef RBT_TERMS_H
#define RBT_TERMS_H

#include "rbt_value.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { RBT_MAX_TERMS = 256 };

/* A term is two words of output: one of these, and its bits. */
enum rbt_term_kind {
  RBT_TERM_UNDEFINED,
  RBT_TERM_NIL,
  RBT_TERM_NATURAL,
  RBT_TERM_NEGATIVE,
  RBT_TERM_REAL,
  /* The bits of a handle or a collection only tell it from others in the same test. */
  RBT_TERM_HANDLE,
  RBT_TERM_COLLECTION
};

/* Makes all terms undefined. */
void rbt_begin_terms(void);
/* A fault leaves the term undefined. */
void rbt_set_term(unsigned index, rbt_value value);
/* As one sequence of words. */
void rbt_output_terms(unsigned count);

/* What a call has left, as text, from which rbt check learns that a mutant behaves otherwise. */
enum { RBT_FINALS_BYTES = 1024 };
extern char rbt_finals[RBT_FINALS_BYTES];
void rbt_note_final(const char *name, rbt_value value);

#ifdef __cplusplus
}
#endif
#endif
