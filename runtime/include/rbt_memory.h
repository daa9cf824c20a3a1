/* The program's memory, as an ACSL contract sees it. An address is an rbt_int.
 *
 * Each call under a contract has a view: the regions that the contract may read, each with a copy
 * of its bytes before the call. The test adds the objects that it built. Other memory joins the
 * view when the contract says that it is \valid, which is believed unless it is null or reaches
 * past an object that the test built. */
#ifndef RBT_MEMORY_H
#define RBT_MEMORY_H

#include "rbt_value.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { RBT_MAX_REGIONS = 4096, RBT_MAX_VIEWED_BYTES = 1 << 22, RBT_MAX_BUFFER_BYTES = 1 << 16 };

#define RBT_ADDRESS(pointer) ((rbt_int)(unsigned long)(pointer))

/* Forgets every view, and opens that of a test's own call. */
void rbt_begin_views(void);

/* The view of a nested call hides that of its caller until it is closed. */
struct rbt_view {
  int first_region, region_count, is_after_call;
  unsigned long copied_bytes;
};
struct rbt_view rbt_open_view(void);
void rbt_close_view(struct rbt_view callers);

/* Adds `count` elements of `size` bytes, which are all that the object has. */
void rbt_view_object(const char *name, const volatile void *start, unsigned long count,
                     unsigned long size);
/* The call has returned: what joins the view from now on has no earlier bytes. */
void rbt_view_after_call(void);

int rbt_valid(rbt_int address, rbt_int bytes);

enum rbt_moment { RBT_NOW, RBT_BEFORE };
rbt_int rbt_load_signed(rbt_int address, int bytes, enum rbt_moment moment);
rbt_int rbt_load_unsigned(rbt_int address, int bytes, enum rbt_moment moment);
double rbt_load_real(rbt_int address, int bytes, enum rbt_moment moment);

/* Whether the view's bytes are as they were, but for the `count` locations. A location is four
 * numbers: an address, its bytes, and how many such there are at what stride. */
int rbt_preserved(int count, const rbt_int *locations);
/* Adds to rbt_breach the element that the last rbt_preserved found changed. */
void rbt_explain_change(void);
/* Adds "name = a + 2" to rbt_breach. */
void rbt_explain_address(const char *name, rbt_int address);

/* The set of the values in the view, before and now, read as integers or reals of that size; with
 * the elements of `others`. Integers also get the type's extremes and one value that is absent. */
rbt_value rbt_integers_in_view(int bytes, int is_signed, rbt_value others);
rbt_value rbt_reals_in_view(int bytes, rbt_value others);

/* Fills `to` with the elements of `from`, round and round, or leaves it if there are none. */
void rbt_fill_cyclically(void *to, unsigned long to_bytes, const void *from,
                         unsigned long from_bytes);

/* The size of a block for two objects, the second `offset` bytes after the first. */
unsigned long rbt_overlap_size(unsigned long first_bytes, unsigned long second_bytes, long offset);
/* Copies both into such a block, and gives the first's place. It wins where they overlap. */
void *rbt_overlap(void *block, const void *first, unsigned long first_bytes, const void *second,
                  unsigned long second_bytes, long offset);

#ifdef __cplusplus
}
#endif
#endif
