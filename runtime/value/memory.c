/* Views of the program's memory. Regions and their copies are two stacks. */
#include "rbt_memory.h"
#include "value.h"

#include <stdio.h>
#include <string.h>

static struct region {
  unsigned long start, end, element_size;
  /* Null for memory that is only believed to be valid. */
  const char *name;
  /* Null for a region that joined after the call. */
  const unsigned char *before;
} regions[RBT_MAX_REGIONS];
static unsigned char copies[RBT_MAX_VIEWED_BYTES];
static struct rbt_view view;

static const struct region *changed_region;
static unsigned long changed_address;

static const struct region *view_begin(void) { return regions + view.first_region; }
static const struct region *view_end(void) { return regions + view.region_count; }

void rbt_begin_views(void) { memset(&view, 0, sizeof view); }

struct rbt_view rbt_open_view(void) {
  const struct rbt_view callers = view;
  view.first_region = view.region_count;
  view.is_after_call = 0;
  return callers;
}

void rbt_close_view(struct rbt_view callers) { view = callers; }
void rbt_view_after_call(void) { view.is_after_call = 1; }

static int add_region(const char *name, unsigned long start, unsigned long bytes,
                      unsigned long element_size) {
  if (view.region_count == RBT_MAX_REGIONS || bytes > sizeof copies - view.copied_bytes)
    return rbt_undefined("it speaks of more memory than a check may hold");
  unsigned char *copy = view.is_after_call ? NULL : copies + view.copied_bytes;
  if (copy && bytes) {
    memcpy(copy, (const void *)start, bytes);
    view.copied_bytes += bytes;
  }
  const struct region region = {start, start + bytes, element_size, name, copy};
  regions[view.region_count++] = region;
  return 1;
}

void rbt_view_object(const char *name, const volatile void *start, unsigned long count,
                     unsigned long size) {
  if (start)
    add_region(name, (unsigned long)start, count * size, size);
}

static int contains(const struct region *region, rbt_int address, rbt_int bytes) {
  return address >= region->start && address + bytes <= region->end;
}

static int overruns_an_object(rbt_int address, rbt_int bytes) {
  int overlaps = 0;
  for (const struct region *region = regions; region < view_end(); region++) {
    if (!region->name)
      continue;
    if (contains(region, address, bytes))
      return 0;
    overlaps |=
        address == region->start || (address < region->end && address + bytes > region->start);
  }
  return overlaps;
}

int rbt_valid(rbt_int address, rbt_int bytes) {
  enum { NULL_PAGE_END = 4096, ADDRESS_BITS = 56 };
  if (bytes <= 0)
    return 1;
  if (address < NULL_PAGE_END || address >> ADDRESS_BITS || bytes >> ADDRESS_BITS)
    return 0;
  for (const struct region *region = view_begin(); region < view_end(); region++)
    if (contains(region, address, bytes))
      return 1;
  return !overruns_an_object(address, bytes) &&
         add_region(NULL, (unsigned long)address, (unsigned long)bytes, 1);
}

static const unsigned char *bytes_at(rbt_int address, int bytes, enum rbt_moment moment) {
  static const unsigned char zeros[sizeof(long double)] = {0};
  for (const struct region *region = view_begin(); region < view_end(); region++)
    if (contains(region, address, bytes) && (moment == RBT_NOW || region->before))
      return moment == RBT_NOW ? (const unsigned char *)(unsigned long)address
                               : region->before + ((unsigned long)address - region->start);
  rbt_undefined("it reads memory that is not known to be \\valid");
  return zeros;
}

#define RETURN_AS(type)                                                                            \
  do {                                                                                             \
    type value;                                                                                    \
    memcpy(&value, at, sizeof value);                                                              \
    return value;                                                                                  \
  } while (0)

rbt_int rbt_load_unsigned(rbt_int address, int bytes, enum rbt_moment moment) {
  const unsigned char *at = bytes_at(address, bytes, moment);
  switch (bytes) {
  case 1: return *at;
  case 2: RETURN_AS(unsigned short);
  case 4: RETURN_AS(unsigned);
  default: RETURN_AS(unsigned long);
  }
}

rbt_int rbt_load_signed(rbt_int address, int bytes, enum rbt_moment moment) {
  const int spare = 64 - 8 * bytes;
  return (long)((unsigned long)rbt_load_unsigned(address, bytes, moment) << spare) >> spare;
}

double rbt_load_real(rbt_int address, int bytes, enum rbt_moment moment) {
  const unsigned char *at = bytes_at(address, bytes, moment);
  switch (bytes) {
  case sizeof(float): RETURN_AS(float);
  case sizeof(double): RETURN_AS(double);
  default: RETURN_AS(long double);
  }
}

/* The end of a location that holds the address, or 0. */
static rbt_int end_of_location(rbt_int address, int count, const rbt_int *locations) {
  for (; count > 0; count--, locations += 4) {
    const rbt_int offset = address - locations[0], bytes = locations[1], stride = locations[3];
    if (offset < 0 || offset >= (locations[2] - 1) * stride + bytes || locations[2] <= 0)
      continue;
    if (bytes >= stride)
      return locations[0] + (locations[2] - 1) * stride + bytes;
    if (offset % stride < bytes)
      return address - offset % stride + bytes;
  }
  return 0;
}

int rbt_preserved(int count, const rbt_int *locations) {
  for (const struct region *region = view_begin(); region < view_end(); region++) {
    for (rbt_int at = region->start; region->before && at < region->end; at++) {
      const unsigned long address = (unsigned long)at;
      if (*(const unsigned char *)address == region->before[address - region->start])
        continue;
      at = end_of_location(at, count, locations) - 1;
      if (at < 0) {
        changed_region = region;
        changed_address = address;
        return 0;
      }
    }
  }
  return 1;
}

void rbt_explain_change(void) {
  const struct region *region = changed_region;
  const unsigned long offset = changed_address - region->start;
  char text[256];
  if (!region->name)
    snprintf(text, sizeof text, "byte %lu of a \\valid range has changed", offset);
  else if (region->end - region->start == region->element_size)
    snprintf(text, sizeof text, "byte %lu of %s has changed", offset, region->name);
  else
    snprintf(text, sizeof text, "element %lu of %s has changed", offset / region->element_size,
             region->name);
  rbt_add_detail(text);
}

/* The address itself differs from run to run, so it is not shown. */
void rbt_explain_address(const char *name, rbt_int address) {
  char text[256];
  snprintf(text, sizeof text, "%s %s \\null", name, address ? "!=" : "=");
  for (const struct region *region = view_begin(); region < view_end(); region++)
    if (region->name && contains(region, address, 0)) {
      snprintf(text, sizeof text, "%s = %s + %lu", name, region->name,
               ((unsigned long)address - region->start) / region->element_size);
      if (address < region->end)
        break;
    }
  rbt_add_detail(text);
}

enum reading { AS_UNSIGNED, AS_SIGNED, AS_REAL };

static rbt_value read_as(enum reading reading, rbt_int address, int bytes, enum rbt_moment moment) {
  if (reading == AS_REAL)
    return rbt_of_real(rbt_load_real(address, bytes, moment));
  return rbt_of_int(
      (reading == AS_SIGNED ? rbt_load_signed : rbt_load_unsigned)(address, bytes, moment));
}

static rbt_value values_in_view(enum reading reading, int bytes) {
  rbt_value values = rbt_new_sequence(0);
  for (const struct region *region = view_begin(); region < view_end(); region++)
    for (unsigned long at = region->start; at + bytes <= region->end; at += bytes) {
      rbt_append(&values, read_as(reading, at, bytes, RBT_NOW));
      if (region->before && view.is_after_call)
        rbt_append(&values, read_as(reading, at, bytes, RBT_BEFORE));
    }
  return values;
}

rbt_value rbt_integers_in_view(int bytes, int is_signed, rbt_value others) {
  const rbt_int greatest = ((rbt_int)1 << (8 * bytes - is_signed)) - 1;
  const rbt_int least = is_signed ? -greatest - 1 : 0;
  rbt_value values = values_in_view(is_signed ? AS_SIGNED : AS_UNSIGNED, bytes);
  for (int i = 0; i < others.size; i++)
    if (rbt_to_int(others.as.items[i]) >= least && rbt_to_int(others.as.items[i]) <= greatest)
      rbt_append(&values, others.as.items[i]);
  rbt_append(&values, rbt_of_int(least));
  rbt_append(&values, rbt_of_int(greatest));
  values = rbt_into_set(values);
  for (int i = 1; i < values.size; i++) {
    const rbt_int next = rbt_to_int(values.as.items[i - 1]) + 1;
    if (next < rbt_to_int(values.as.items[i]))
      return rbt_union(values, rbt_set(1, rbt_of_int(next)));
  }
  return values;
}

rbt_value rbt_reals_in_view(int bytes, rbt_value others) {
  rbt_value values = values_in_view(AS_REAL, bytes);
  rbt_append(&values, rbt_of_real(0));
  return rbt_union(rbt_into_set(values), rbt_elems(others));
}

void rbt_fill_cyclically(void *to, unsigned long to_bytes, const void *from,
                         unsigned long from_bytes) {
  for (unsigned long at = 0; from_bytes && at < to_bytes; at += from_bytes)
    memcpy((char *)to + at, from, to_bytes - at < from_bytes ? to_bytes - at : from_bytes);
}

unsigned long rbt_overlap_size(unsigned long first_bytes, unsigned long second_bytes, long offset) {
  return (unsigned long)(rbt_max(first_bytes, (rbt_int)offset + second_bytes) - rbt_min(0, offset));
}

void *rbt_overlap(void *block, const void *first, unsigned long first_bytes, const void *second,
                  unsigned long second_bytes, long offset) {
  char *place = (char *)block + (offset < 0 ? -offset : 0);
  rbt_fill_cyclically(place + offset, second_bytes, second, second_bytes);
  rbt_fill_cyclically(place, first_bytes, first, first_bytes);
  return place;
}
