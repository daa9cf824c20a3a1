/* The program's memory, as an ACSL contract sees it. An address is an rbt_int.
 *
 * Each call under a contract has a view: the regions that the contract may read, each with a copy
 * of its bytes before the call. The test adds the objects that it built. Other memory joins the
 * view when the contract says that it is \valid and the process finds it so. As in ACSL, memory
 * that is not valid has a value that nothing may depend on: it reads as 0. */
#ifndef RBT_MEMORY_H
#define RBT_MEMORY_H

#include "rbt_value.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A board has little memory. */
#ifdef __linux__
enum { RBT_MAX_REGIONS = 4096, RBT_MAX_VIEWED_BYTES = 1 << 22 };
#else
enum { RBT_MAX_REGIONS = 256, RBT_MAX_VIEWED_BYTES = 1 << 16 };
#endif

#define RBT_ADDRESS(pointer) ((rbt_int)(unsigned long)(pointer))

/* The innermost view. That of a nested call hides its caller's, and ends when that is put back. */
extern struct rbt_view {
  int first_region, region_count, is_after_call;
  /* Some memory did not fit. */
  int is_full;
  /* The call may free or move what the test built. */
  int may_free;
  /* The call may change a variable that is not in the view. */
  int has_unseen;
  /* The function whose call it is, if its body has annotations. */
  unsigned function;
  /* What rbt_blocks_made was before the call. */
  unsigned long older_blocks;
  unsigned long copied_bytes;
  /* The frames below this have returned. */
  unsigned long stack_floor;
  /* The latest that were found so. */
  unsigned long readable_page, writable_page;
} rbt_view;

/* Opens the view of a nested call, and gives its caller's. */
struct rbt_view rbt_open_view(void);
void rbt_close_view(const struct rbt_view *callers);
/* For a check inside the call: the variables of the functions that are running are valid. */
void rbt_view_from_here(void);
/* Writes the elements that the call has changed, each with its new value. */
void rbt_show_view(char *text, unsigned long capacity);
/* Adds a string literal, and gives its address. */
rbt_int rbt_view_literal(const char *text, unsigned long size);

/* Adds `count` elements of `size` bytes that the test built. No other object touches them. */
void rbt_view_object(const char *name, const volatile void *start, unsigned long count,
                     unsigned long size);
/* The same for a variable, which may have neighbours. */
void rbt_view_variable(const char *name, const volatile void *start, unsigned long count,
                       unsigned long size);
/* Adds the static locals of a function, but for those of more than `largest` bytes. `function` is
 * what their symbols start with, after any _ZZ. `file` is RBT_FILE_OF_LOCALS in its source. */
void rbt_view_static_locals(const char *function, const char *file, unsigned long largest);
/* The symbols that gcc gives them in C name no function, so all of that file's are taken. */
#if defined __clang__ || defined __cplusplus
#define RBT_FILE_OF_LOCALS 0
#else
#define RBT_FILE_OF_LOCALS __BASE_FILE__
#endif
/* Adds what a pointer of unstated size points to: the rest of a known object, else one element. */
void rbt_view_pointee(const volatile void *start, unsigned long size);
/* The elements of the built object that starts there; 0 if there is none. */
unsigned long rbt_viewed_count(const volatile void *start);

/* Moves a built object to `to`, which has `count` elements. Its last element fills the rest. */
void rbt_view_resized(const char *name, const void *from, void *to, unsigned long count,
                      unsigned long size);
/* The bytes that two built objects span if the second starts `offset` bytes after the first, or 0
 * if they then share none. */
unsigned long rbt_overlap_size(const void *first, const void *second, long offset);
/* Moves both into a block of that size, and gives the first's place. Its bytes win. */
char *rbt_view_overlapping(void *block, const void *first, const void *second, long offset);

/* Keeps the view's bytes as they are now. Until then, RBT_BEFORE means now. */
void rbt_view_before_call(void);

/* Notes what the call has freed. The function that made the call must call this itself. */
void rbt_view_after_call(void);

enum rbt_moment { RBT_NOW, RBT_BEFORE };
/* As spec::validToRead and its kin. */
enum rbt_claim { RBT_TO_READ, RBT_TO_WRITE, RBT_AS_GUARD };

/* Without AddressSanitizer, the size and the life of an object that the test does not know are
 * taken on trust. After the call that sets the fault rbt_unsanitized, unless it is only a guard. */
int rbt_valid(rbt_int address, rbt_int bytes, enum rbt_claim claim, enum rbt_moment moment);

/* Whether the bytes are a block that the call has allocated. */
int rbt_fresh(rbt_int address, rbt_int bytes);

/* Where the object that an address points into starts, and where it ends. Objects that overlap are
 * one. For an object that nothing knows, they leave the clause without a verdict. */
rbt_int rbt_object_start(rbt_int address, enum rbt_moment moment);
rbt_int rbt_object_end(rbt_int address, enum rbt_moment moment);

rbt_int rbt_load_signed(rbt_int address, int bytes, enum rbt_moment moment);
rbt_int rbt_load_unsigned(rbt_int address, int bytes, enum rbt_moment moment);
double rbt_load_real(rbt_int address, int bytes, enum rbt_moment moment);

/* Whether the view's bytes are as they were, but for the `count` locations, and the variables whose
 * names stand between spaces in `names`. A location is five numbers: an address, its bytes, how
 * many such there are at what stride, and the mask of its bits, which is -1 for all. */
int rbt_preserved(int count, const rbt_int *locations, const char *names);
/* Adds to rbt_breach the element that the last rbt_preserved found changed. */
void rbt_explain_change(void);
/* Adds "name = a + 2" to rbt_breach. */
void rbt_explain_address(const char *name, rbt_int address);

/* A sample for a quantifier: the values in the view, before and now, read as integers or reals of
 * that size, and the elements of `others`. Integers also get the type's extremes, small numbers and
 * the neighbours of `others`. Reals get only what is small enough not to be lost in rounding. */
rbt_value rbt_integers_in_view(int bytes, int is_signed, rbt_value others);
rbt_value rbt_reals_in_view(int bytes, rbt_value others);

#ifdef __cplusplus
}
#endif
#endif
