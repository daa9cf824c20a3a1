/* The order of values, and what follows from it alone. */
#include "value.h"

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

static int is_number(rbt_value a) { return a.kind != RBT_IS_NIL && a.kind <= RBT_IS_REAL; }

static int compare_numbers(rbt_value a, rbt_value b) {
  if (a.kind != RBT_IS_REAL && b.kind != RBT_IS_REAL)
    return THREE_WAY(rbt_to_int(a), rbt_to_int(b));
  const double x = rbt_to_real(a), y = rbt_to_real(b);
  if (__builtin_isunordered(x, y))
    return !!__builtin_isnan(x) - !!__builtin_isnan(y);
  return THREE_WAY(x, y);
}

static long item_count(rbt_value a) { return a.kind == RBT_IS_MAP ? 2L * a.size : a.size; }

int rbt_compare(rbt_value a, rbt_value b) {
  if (a.kind == RBT_IS_INT && b.kind == RBT_IS_INT)
    return a.size != b.size ? THREE_WAY(a.size, b.size) : THREE_WAY(a.as.low, b.as.low);
  if (is_number(a) && is_number(b))
    return compare_numbers(a, b);
  if (a.kind <= RBT_IS_REAL || b.kind <= RBT_IS_REAL)
    return THREE_WAY(a.kind, b.kind);
  const long a_count = item_count(a), b_count = item_count(b);
  for (long i = 0; i < a_count && i < b_count; i++) {
    const int order = rbt_compare(a.as.items[i], b.as.items[i]);
    if (order)
      return order;
  }
  return THREE_WAY(a_count, b_count);
}

int rbt_equal(rbt_value a, rbt_value b) {
  if (a.kind > RBT_IS_REAL && a.size != b.size)
    return 0;
  return rbt_compare(a, b) == 0;
}

static rbt_value extreme(rbt_value collection, int direction) {
  if (collection.size == 0)
    return rbt_no_value("it takes the min or max of an empty collection");
  rbt_value best = collection.as.items[0];
  for (int i = 1; i < collection.size; i++)
    if (rbt_compare(collection.as.items[i], best) == direction)
      best = collection.as.items[i];
  return best;
}

rbt_value rbt_least(rbt_value collection) { return extreme(collection, -1); }
rbt_value rbt_greatest(rbt_value collection) { return extreme(collection, 1); }
