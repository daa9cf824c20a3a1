/* Sets and maps. Both are arrays of entries in ascending order of their first item: an entry of a
 * set has one item, and one of a map has two. */
#include "value.h"

static int width_of(rbt_value a) { return a.kind == RBT_IS_MAP ? 2 : 1; }

static rbt_value *entry(rbt_value a, long index) { return a.as.items + index * width_of(a); }

static void push(rbt_value *to, const rbt_value *from) {
  rbt_value *place = entry(*to, to->size++);
  place[0] = from[0];
  if (to->kind == RBT_IS_MAP)
    place[1] = from[1];
}

static rbt_value part(rbt_value a, int first, int size) {
  a.as.items = entry(a, first);
  a.size = size;
  return a;
}

enum { ONLY_LEFT = 1, BOTH = 2, ONLY_RIGHT = 4, ALL = 7 };

/* Appends to `result` the entries that `keep` asks for. Of two equal ones it takes the right. */
static rbt_value merge_into(rbt_value result, rbt_value a, rbt_value b, int keep) {
  int i = 0, j = 0;
  while (i < a.size || j < b.size) {
    const int order = i == a.size ? 1 : j == b.size ? -1 : rbt_compare(*entry(a, i), *entry(b, j));
    if (keep & (order < 0 ? ONLY_LEFT : order > 0 ? ONLY_RIGHT : BOTH))
      push(&result, order < 0 ? entry(a, i) : entry(b, j));
    i += order <= 0;
    j += order >= 0;
  }
  return result;
}

static rbt_value merge(int kind, rbt_value a, rbt_value b, int keep) {
  const rbt_value room =
      rbt_new_collection(kind, (long)a.size + b.size, kind == RBT_IS_MAP ? 2 : 1);
  return room.size ? merge_into(part(room, 0, 0), a, b, keep) : room;
}

/* Sorts in place and drops duplicates. `spare` has room for every entry. */
static rbt_value sort(rbt_value a, rbt_value spare) {
  if (a.size < 2)
    return a;
  const int half = a.size / 2;
  const rbt_value left = sort(part(a, 0, half), spare);
  const rbt_value right = sort(part(a, half, a.size - half), spare);
  if (left.size == half && rbt_compare(*entry(left, half - 1), *entry(right, 0)) < 0)
    return part(a, 0, half + right.size);
  const rbt_value merged = merge_into(part(spare, 0, 0), left, right, ALL);
  for (a.size = 0; a.size < merged.size;)
    push(&a, entry(merged, a.size));
  return a;
}

static rbt_value normalise(rbt_value a) {
  const unsigned long used = rbt_arena_used;
  const rbt_value spare = rbt_new_collection(a.kind, a.size, width_of(a));
  a = spare.size ? sort(a, spare) : spare;
  rbt_arena_used = used;
  return a;
}

rbt_value rbt_into_set(rbt_value elements) {
  elements.kind = RBT_IS_SET;
  return normalise(elements);
}

rbt_value rbt_into_map(rbt_value keys_and_values) {
  keys_and_values.kind = RBT_IS_MAP;
  keys_and_values.size /= 2;
  return normalise(keys_and_values);
}

rbt_value rbt_range(rbt_int first, rbt_int last) {
  const rbt_int span = last < first ? -1 : rbt_subtract(last, first);
  const rbt_value range = rbt_new_collection(
      RBT_IS_SET, span > RBT_MAX_ELEMENTS ? RBT_MAX_ELEMENTS + 1L : (long)span + 1, 1);
  for (int i = 0; i < range.size; i++)
    range.as.items[i] = rbt_of_int(first + i);
  return range;
}

static long rank_in(rbt_value ordered, rbt_value key) {
  long low = 0, high = ordered.size;
  while (low < high) {
    const long middle = (low + high) / 2;
    if (rbt_compare(*entry(ordered, middle), key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static const rbt_value *find(rbt_value ordered, rbt_value key) {
  const long rank = rank_in(ordered, key);
  return rank < ordered.size && rbt_equal(*entry(ordered, rank), key) ? entry(ordered, rank) : 0;
}

int rbt_contains(rbt_value collection, rbt_value element) {
  if (collection.kind == RBT_IS_SET || collection.kind == RBT_IS_MAP)
    return find(collection, element) != 0;
  for (int i = 0; i < collection.size; i++)
    if (rbt_equal(collection.as.items[i], element))
      return 1;
  return 0;
}

rbt_value rbt_union(rbt_value a, rbt_value b) { return merge(RBT_IS_SET, a, b, ALL); }
rbt_value rbt_inter(rbt_value a, rbt_value b) { return merge(RBT_IS_SET, a, b, BOTH); }
rbt_value rbt_diff(rbt_value a, rbt_value b) { return merge(RBT_IS_SET, a, b, ONLY_LEFT); }

int rbt_subset(rbt_value a, rbt_value b) {
  for (int i = 0; i < a.size; i++)
    if (!find(b, a.as.items[i]))
      return 0;
  return 1;
}

int rbt_psubset(rbt_value a, rbt_value b) { return a.size < b.size && rbt_subset(a, b); }

rbt_value rbt_apply(rbt_value map, rbt_value key) {
  const rbt_value *pair = find(map, key);
  return pair ? pair[1] : rbt_no_value("a map is applied to a key that it does not have");
}

enum { KEY, VALUE };

static rbt_value column(rbt_value map, int side) {
  const rbt_value items = rbt_new_collection(RBT_IS_SET, map.size, 1);
  for (int i = 0; i < items.size; i++)
    items.as.items[i] = entry(map, i)[side];
  return items;
}

rbt_value rbt_dom(rbt_value map) { return column(map, KEY); }
rbt_value rbt_rng(rbt_value map) { return normalise(column(map, VALUE)); }

rbt_value rbt_override(rbt_value map, rbt_value changes) {
  return merge(RBT_IS_MAP, map, changes, ALL);
}

static rbt_value restrict_map(rbt_value map, int side, rbt_value set, int keep_members) {
  const rbt_value room = rbt_new_collection(RBT_IS_MAP, map.size, 2);
  rbt_value result = room;
  result.size = 0;
  for (int i = 0; i < room.size; i++)
    if (rbt_contains(set, entry(map, i)[side]) == keep_members)
      push(&result, entry(map, i));
  return result;
}

rbt_value rbt_domrt(rbt_value keys, rbt_value map) { return restrict_map(map, KEY, keys, 1); }
rbt_value rbt_domrb(rbt_value keys, rbt_value map) { return restrict_map(map, KEY, keys, 0); }
rbt_value rbt_rngrt(rbt_value map, rbt_value values) { return restrict_map(map, VALUE, values, 1); }
rbt_value rbt_rngrb(rbt_value map, rbt_value values) { return restrict_map(map, VALUE, values, 0); }
