/* Checks what a contract says of who owns an argument or a result. */
#include "driver.h"
#include "rbt_ownership.h"

static const char *breach_of_argument(enum rbt_ownership claim, struct rbt_holding before,
                                      struct rbt_holding after, int is_returned) {
  const int is_freed = after.block != before.block;
  const int is_stored = after.references > before.references;
  if (claim != RBT_TAKEN && is_freed)
    return "the call has freed it";
  if (claim == RBT_BORROWED && is_stored)
    return "the call has stored a pointer to it";
  /* To give up one of several counted references changes only the count. */
  if (claim == RBT_TAKEN && !is_freed && !is_stored && !is_returned &&
      after.digest == before.digest)
    return "the call has neither freed it nor stored a pointer to it";
  return NULL;
}

void rbt_check_argument(enum rbt_ownership claim, const volatile void *argument,
                        struct rbt_holding before, const volatile void *result, const char *clause,
                        const char *file, unsigned line) {
  const char *breach =
      before.block ? breach_of_argument(claim, before, rbt_holding_of(argument), argument == result)
                   : NULL;
  if (breach)
    rbt_fail(RBT_POSTCONDITION, clause, file, line, breach);
}

void rbt_check_result(enum rbt_ownership claim, const volatile void *result,
                      unsigned long older_blocks, const char *clause, const char *file,
                      unsigned line) {
  const struct rbt_holding now = rbt_holding_of(result);
  const int is_new = now.block > older_blocks;
  if (claim == RBT_FRESH_RESULT && result && rbt_blocks_made() && !is_new)
    rbt_fail(RBT_POSTCONDITION, clause, file, line, "the call has not allocated it");
  if (claim == RBT_BORROWED && is_new && !now.references)
    rbt_fail(RBT_POSTCONDITION, clause, file, line,
             "the call has allocated it, and nothing else points to it");
}
