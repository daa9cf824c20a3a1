/* The operands of a contract's atoms, in the forms that the driver logs. */
#include "rbt_oracle.h"
#include "rbt_protocol.h"

static rbt_long nearest_long(rbt_int a) {
  return (rbt_long)rbt_max(INT64_MIN, rbt_min(a, INT64_MAX));
}

void rbt_log_integers(unsigned atom, rbt_int left, rbt_int right, int outcome) {
  if (rbt_is_long(left) && rbt_is_long(right))
    rbt_log_signed(atom, left, right, outcome);
  else if (!(left >> 64) && !(right >> 64))
    rbt_log_unsigned(atom, left, right, outcome);
  else
    rbt_log_signed(atom, nearest_long(left), nearest_long(right), outcome);
}

static int is_integral(rbt_value a) { return a.kind != RBT_IS_NIL && a.kind < RBT_IS_HANDLE; }

static size_t copy_bytes(char *bytes, rbt_value string) {
  const size_t size = rbt_min(string.size, RBT_MAX_OPERAND_BYTES);
  for (size_t i = 0; i < size; i++)
    bytes[i] = (char)string.as.items[i].as.low;
  return size;
}

static void log_collections(unsigned atom, rbt_value left, rbt_value right, int outcome) {
  const long count = rbt_min(left.size, right.size) * (left.kind == RBT_IS_MAP ? 2 : 1);
  for (long i = 0; left.size == right.size && i < count; i++)
    if (!rbt_equal(left.as.items[i], right.as.items[i])) {
      rbt_log_values(atom, left.as.items[i], right.as.items[i], outcome);
      return;
    }
  rbt_log_signed(atom, left.size, right.size, outcome);
}

void rbt_log_values(unsigned atom, rbt_value left, rbt_value right, int outcome) {
  if (rbt_is_nil(left) || rbt_is_nil(right) || left.kind == RBT_IS_HANDLE ||
      (left.kind > RBT_IS_REAL) != (right.kind > RBT_IS_REAL)) {
    rbt_log_outcome(atom, outcome);
  } else if (is_integral(left) && is_integral(right)) {
    rbt_log_integers(atom, rbt_to_int(left), rbt_to_int(right), outcome);
  } else if (left.kind <= RBT_IS_REAL) {
    rbt_log_real(atom, rbt_to_real(left), rbt_to_real(right), outcome);
  } else if (left.kind == RBT_IS_STRING || right.kind == RBT_IS_STRING) {
    char a[RBT_MAX_OPERAND_BYTES], b[RBT_MAX_OPERAND_BYTES];
    rbt_log_bytes(atom, a, copy_bytes(a, left), b, copy_bytes(b, right), outcome);
  } else {
    log_collections(atom, left, right, outcome);
  }
}

static rbt_value member_at(rbt_value collection, long index) {
  return collection.kind == RBT_IS_MAP ? rbt_key_at(collection, index) : collection.as.items[index];
}

static rbt_int apart(rbt_value a, rbt_value b) {
  if (is_integral(a) && is_integral(b))
    return rbt_abs(rbt_to_int(a) - rbt_to_int(b));
  return !rbt_equal(a, b);
}

void rbt_log_membership(unsigned atom, rbt_value element, rbt_value collection, int outcome) {
  rbt_value nearest = rbt_nil();
  for (long i = 0; i < collection.size; i++)
    if (i == 0 || apart(element, member_at(collection, i)) < apart(element, nearest))
      nearest = member_at(collection, i);
  rbt_log_values(atom, element, nearest, outcome);
}

void rbt_log_inclusion(unsigned atom, rbt_value part, rbt_value whole, int outcome) {
  long missing = 0;
  for (long i = 0; i < part.size; i++)
    missing += !rbt_contains(whole, part.as.items[i]);
  rbt_log_signed(atom, missing, 0, outcome);
}

void rbt_log_position(unsigned atom, rbt_value element, rbt_value collection) {
  long position = 0;
  for (long i = 0; i < collection.size && !position; i++)
    if (rbt_equal(element, member_at(collection, i)))
      position = i + 1;
  rbt_log_signed(atom, collection.size, position, 1);
}
