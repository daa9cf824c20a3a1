/* Who holds a block of the heap. Only a sanitized target lists blocks; in any other, every check of
 * ownership passes. Valid from C89 to C++20. */
#ifndef RBT_OWNERSHIP_H
#define RBT_OWNERSHIP_H
#ifdef __cplusplus
extern "C" {
#endif

/* Blocks are numbered from 1 as they are made. An exported suite has neither function. */
unsigned long rbt_blocks_made(void) __attribute__((__weak__));
/* Of the live block that holds the address, or 0. */
unsigned long rbt_block_number(const volatile void *address) __attribute__((__weak__));

struct rbt_holding {
  /* As rbt_block_number. */
  unsigned long block;
  /* The pointers to it in other blocks and in the program's variables. */
  unsigned long references;
  /* Of its bytes. */
  unsigned long digest;
};
struct rbt_holding rbt_holding_of(const volatile void *address);

/* As model::Ownership. */
enum rbt_ownership { RBT_BORROWED = 1, RBT_KEPT, RBT_TAKEN, RBT_FRESH_RESULT };

/* These fail the test, after the call, unless the claim holds. `result` is null unless the call
 * gives a pointer, and `older_blocks` is what rbt_blocks_made was before it. */
void rbt_check_argument(enum rbt_ownership claim, const volatile void *argument,
                        struct rbt_holding before, const volatile void *result, const char *clause,
                        const char *file, unsigned line);
void rbt_check_result(enum rbt_ownership claim, const volatile void *result,
                      unsigned long older_blocks, const char *clause, const char *file,
                      unsigned line);

#ifdef __cplusplus
}
#endif
#endif
