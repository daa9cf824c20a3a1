/* What the entries of schemas and laws use of the driver. Valid from C89 to C++20.
 *
 * Under RBT_SHARE_PREFIXES a test starts from the state that an earlier test left, and so makes
 * only its last call. A state is the program's static storage, with at most one object. Where the
 * state was not kept, or its worker has gone, the test makes all its calls. */
#ifndef RBT_SEQUENCES_H
#define RBT_SEQUENCES_H

#include "rbt_runtime.h"
#include "rbt_value.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the start of a schema's calls, and gives how many are left to make. If it resumes, the
 * statics are set and `*object` is the copy that was kept; otherwise `*object` is null. */
rbt_word rbt_begin_calls(const void **object);

/* Whether the test has failed or been rejected. */
int rbt_has_stopped(void);

/* Counts a call of Unit::operations[operation]. */
void rbt_count_call(unsigned operation);

/* Whether the state after the calls is wanted. If so, give every part of the object to rbt_digest
 * and then call rbt_keep_state, which takes over `object`. Both of its arguments may be null. */
int rbt_wants_state(void);
void rbt_digest(const void *bytes, __SIZE_TYPE__ size);
void rbt_digest_word(rbt_word word);
void rbt_keep_state(void *object, void (*destroy)(void *));
/* The same with a copy of an object's bytes. */
void rbt_keep_plain_object(const void *object, __SIZE_TYPE__ size);

/* Under RBT_OFFER_STATE, gives rbt_output the integers and strings in a value, for the search to
 * try as arguments: 0 and the integer, or the length plus 1 and the characters. */
void rbt_offer(rbt_value value);

/* A text is built piece by piece; taking it starts the next. A value with a name is an item of
 * a list; the name may be null. */
void rbt_write(const char *text);
void rbt_write_value(const char *name, rbt_value value);
const char *rbt_take_text(void);

#ifdef __cplusplus
}

/* Null for a class that cannot be copied. */
template <class T> auto rbt_copy_of(const T *object, int) -> decltype(new T(*object)) {
  return new T(*object);
}
template <class T> T *rbt_copy_of(const T *, long) { return nullptr; }

template <class T> void rbt_keep_object(const T *object) {
  if (T *copy = rbt_copy_of(object, 0))
    rbt_keep_state(copy, [](void *kept) { delete static_cast<T *>(kept); });
}
#endif

#endif
