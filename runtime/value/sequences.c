/* Sequences, strings, records and optional values. */
#include "value.h"

#include <stdarg.h>

rbt_value rbt_present(rbt_value a) {
  return rbt_is_nil(a) ? rbt_no_value("it uses nil as a value") : a;
}

static void copy_items(rbt_value *to, const rbt_value *from, long count) {
  for (long i = 0; i < count; i++)
    to[i] = from[i];
}

rbt_value rbt_new_sequence(long size) { return rbt_new_collection(RBT_IS_SEQUENCE, size, 1); }

/* The names are kept in an item after the fields. */
rbt_value rbt_new_record(const char *names, long size) {
  rbt_value record = rbt_new_collection(RBT_IS_RECORD, size + 1, 1);
  if (record.size)
    record.as.items[--record.size].as.names = names;
  return record;
}

/* The room is the least power of two that holds the items, and at least LEAST_ROOM. */
void rbt_append(rbt_value *sequence, rbt_value item) {
  enum { LEAST_ROOM = 8 };
  const int size = sequence->size;
  if (size == 0 || (size >= LEAST_ROOM && (size & (size - 1)) == 0)) {
    const rbt_value grown = rbt_new_sequence(size ? 2L * size : (long)LEAST_ROOM);
    if (!grown.size)
      return;
    copy_items(grown.as.items, sequence->as.items, size);
    sequence->as.items = grown.as.items;
  }
  sequence->as.items[sequence->size++] = item;
}

rbt_value rbt_into_string(rbt_value characters) {
  characters.kind = RBT_IS_STRING;
  return characters;
}

rbt_value rbt_of_bytes(const char *bytes, long size) {
  const rbt_value text = rbt_new_collection(RBT_IS_STRING, size, 1);
  for (int i = 0; i < text.size; i++)
    text.as.items[i] = rbt_scalar(RBT_IS_CHAR, 0, (unsigned char)bytes[i]);
  return text;
}

rbt_value rbt_of_string(const char *text) { return rbt_of_bytes(text, __builtin_strlen(text)); }

#define RETURN_FILLED(made, finish)                                                                \
  const rbt_value filled = made;                                                                   \
  va_list items;                                                                                   \
  va_start(items, count);                                                                          \
  for (int i = 0; i < filled.size; i++)                                                            \
    filled.as.items[i] = va_arg(items, rbt_value);                                                 \
  va_end(items);                                                                                   \
  return finish(filled)

rbt_value rbt_sequence(int count, ...) { RETURN_FILLED(rbt_new_sequence(count), ); }
rbt_value rbt_set(int count, ...) { RETURN_FILLED(rbt_new_sequence(count), rbt_into_set); }
rbt_value rbt_map(int count, ...) { RETURN_FILLED(rbt_new_sequence(count), rbt_into_map); }
rbt_value rbt_record(const char *names, int count, ...) {
  RETURN_FILLED(rbt_new_record(names, count), );
}

rbt_value rbt_modify(rbt_value record, int field, rbt_value value) {
  if (field >= record.size)
    return record;
  const rbt_value changed = rbt_new_record(record.as.items[record.size].as.names, record.size);
  for (int i = 0; i < changed.size; i++)
    changed.as.items[i] = i == field ? value : record.as.items[i];
  return changed;
}

rbt_value rbt_head(rbt_value sequence) {
  return sequence.size ? sequence.as.items[0] : rbt_no_value("it takes hd of an empty sequence");
}

rbt_value rbt_tail(rbt_value sequence) {
  return sequence.size ? rbt_slice(sequence, 2, sequence.size)
                       : rbt_no_value("it takes tl of an empty sequence");
}

rbt_value rbt_slice(rbt_value sequence, rbt_int first, rbt_int last) {
  if (last < first)
    return rbt_scalar(sequence.kind, 0, 0);
  if (first < 1 || last > sequence.size)
    return rbt_no_value("a subsequence reaches outside its sequence");
  sequence.as.items += (long)first - 1;
  sequence.size = (int)(last - first + 1);
  return sequence;
}

rbt_value rbt_conc(rbt_value a, rbt_value b) {
  if (!a.size || !b.size)
    return a.size ? a : b;
  const rbt_value both = rbt_new_collection(a.kind, (long)a.size + b.size, 1);
  if (both.size) {
    copy_items(both.as.items, a.as.items, a.size);
    copy_items(both.as.items + a.size, b.as.items, b.size);
  }
  return both;
}

rbt_value rbt_elems(rbt_value sequence) {
  const rbt_value copy = rbt_new_sequence(sequence.size);
  copy_items(copy.as.items, sequence.as.items, copy.size);
  return rbt_into_set(copy);
}

rbt_int rbt_sum(rbt_value integers) {
  rbt_int sum = 0;
  for (int i = 0; i < integers.size; i++)
    sum += rbt_to_int(integers.as.items[i]);
  return sum;
}

double rbt_sum_of_reals(rbt_value numbers) {
  double sum = 0;
  for (int i = 0; i < numbers.size; i++)
    sum += rbt_to_real(numbers.as.items[i]);
  return sum;
}

rbt_int rbt_product(rbt_value integers) {
  rbt_int product = 1;
  if (rbt_contains(integers, rbt_of_int(0)))
    return 0;
  for (int i = 0; i < integers.size; i++)
    product = rbt_multiply(product, rbt_to_int(integers.as.items[i]));
  return product;
}

double rbt_product_of_reals(rbt_value numbers) {
  double product = 1;
  for (int i = 0; i < numbers.size; i++)
    product *= rbt_to_real(numbers.as.items[i]);
  return product;
}
