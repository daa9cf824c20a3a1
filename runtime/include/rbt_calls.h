/* What the calls of a schema or a law hand on to each other, in a target and in an exported test.
 * Valid from C89 to C++20, after text that is already preprocessed. */
#ifndef RBT_CALLS_H
#define RBT_CALLS_H

#include "rbt_binding.h"
#include "rbt_support.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The objects that the calls share, and values on their way from one file's code to another's. */
enum { RBT_MAX_SHARED_OBJECTS = 64, RBT_MAX_CARRIED = 128 };
extern void *rbt_shared_objects[RBT_MAX_SHARED_OBJECTS];
extern rbt_value rbt_carried[RBT_MAX_CARRIED];

/* Fails the test with rbt_breach unless the check holds. */
RBT_VALUE_INLINE int rbt_upheld(int holds) {
  rbt_require(holds);
  return holds;
}

/* A computed argument is put together as the words of an input. Taking them starts the next, and
 * gives null if the program's type cannot hold the value. */
void rbt_put(rbt_word word);
void rbt_put_within(rbt_int integer, rbt_int least, rbt_int greatest);
void rbt_put_real(double real);
const rbt_word *rbt_take_words(void);

/* The value with nil in the field that `route` leads to: indices of fields, then -1. A route goes
 * through collections to their elements. */
rbt_value rbt_without(rbt_value value, const int *route);

/* Whether the two sides of a law left a variable equal. If not, rbt_breach says so. */
int rbt_sides_agree(const char *name, rbt_value left, rbt_value right, const char *law,
                    const char *file, unsigned line);

/* Both sides of a law start from the same static variables. A test begins with rbt_begin_saving. */
void rbt_begin_saving(void);
void rbt_save_bytes(const volatile void *variable, __SIZE_TYPE__ size);
void rbt_save_copy(void *variable, void *copy, void (*assign)(void *variable, void *copy));
void rbt_restore_saved(void);

#ifdef __cplusplus
}

template <class T> void rbt_save_object(T &variable) {
  /* A struct can be copied where an array cannot. */
  struct Box {
    T value;
  };
  rbt_save_copy(&variable, rbt_delete_later(new Box(reinterpret_cast<Box &>(variable))),
                [](void *to, void *from) { *static_cast<Box *>(to) = *static_cast<Box *>(from); });
}
#endif

#endif
