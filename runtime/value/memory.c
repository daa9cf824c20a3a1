/* Views of the program's memory. Regions and their copies are two stacks. */
#include "rbt_memory.h"
#include "value.h"

#include <stdio.h>
#include <string.h>

enum origin { BELIEVED, VARIABLE, BUILT };

static struct region {
  unsigned long start, end, element_size;
  enum origin origin;
  /* Null for memory that is only believed to be valid. */
  const char *name;
  /* Null for a region that joined after the call. */
  unsigned char *before;
} regions[RBT_MAX_REGIONS];
static unsigned char copies[RBT_MAX_VIEWED_BYTES];

struct rbt_view rbt_view;

static const struct region *changed_region;
static unsigned long changed_address;

static struct region *view_begin(void) { return regions + rbt_view.first_region; }
static struct region *view_end(void) { return regions + rbt_view.region_count; }

struct rbt_view rbt_open_view(void) {
  const struct rbt_view callers = rbt_view;
  rbt_view.first_region = rbt_view.region_count;
  rbt_view.is_after_call = 0;
  return callers;
}

static unsigned long size_of(const struct region *region) { return region->end - region->start; }

static int contains(const struct region *region, rbt_int address, rbt_int bytes) {
  return address >= region->start && address + bytes <= region->end;
}

/* Sets aside room for the copy of so many more bytes. */
static int reserve(unsigned long bytes) {
  rbt_view.is_full |=
      rbt_view.region_count == RBT_MAX_REGIONS || bytes > sizeof copies - rbt_view.copied_bytes;
  if (rbt_view.is_full)
    return rbt_undefined(rbt_too_costly);
  rbt_view.copied_bytes += bytes;
  return 1;
}

static int add_region(enum origin origin, const char *name, unsigned long start,
                      unsigned long count, unsigned long size) {
  unsigned char *copy = rbt_view.is_after_call ? NULL : copies + rbt_view.copied_bytes;
  const struct region region = {start, start + count * size, size, origin, name, copy};
  if (!reserve(copy ? count * size : 0))
    return 0;
  regions[rbt_view.region_count++] = region;
  return 1;
}

void rbt_view_object(const char *name, const volatile void *start, unsigned long count,
                     unsigned long size) {
  add_region(BUILT, name, (unsigned long)start, count, size);
}

void rbt_view_variable(const char *name, const volatile void *start, unsigned long count,
                       unsigned long size) {
  add_region(VARIABLE, name, (unsigned long)start, count, size);
}

void rbt_view_pointee(const volatile void *start, unsigned long size) {
  const unsigned long address = (unsigned long)start;
  for (const struct region *region = regions; region < view_end(); region++)
    if (contains(region, address, size))
      size = region->end - address;
  rbt_valid(address, size);
}

static struct region *built_at(const volatile void *start) {
  for (struct region *after = view_end(); after > view_begin(); after--)
    if (after[-1].origin == BUILT && after[-1].start == (unsigned long)start)
      return after - 1;
  return NULL;
}

unsigned long rbt_viewed_count(const volatile void *start) {
  const struct region *region = built_at(start);
  return region ? size_of(region) / region->element_size : 0;
}

static void move_region(struct region *region, void *to, unsigned long bytes) {
  const unsigned long kept = size_of(region) < bytes ? size_of(region) : bytes;
  if (kept)
    memcpy(to, (const void *)region->start, kept);
  for (unsigned long at = kept; kept && at < bytes; at++)
    ((char *)to)[at] = ((char *)to)[at - region->element_size];
  region->before = copies + rbt_view.copied_bytes;
  region->start = (unsigned long)to;
  region->end = region->start + (reserve(bytes) ? bytes : 0);
}

void rbt_view_resized(const char *name, const void *from, void *to, unsigned long count,
                      unsigned long size) {
  struct region *region = built_at(from);
  if (region)
    move_region(region, to, count * size);
  else
    rbt_view_object(name, to, count, size);
}

unsigned long rbt_overlap_size(const void *first, const void *second, long offset) {
  const struct region *one = built_at(first), *other = built_at(second);
  if (!one || !other)
    return 0;
  const rbt_int start = rbt_min(0, offset);
  const rbt_int end = rbt_max(size_of(one), (rbt_int)offset + size_of(other));
  return end - start < size_of(one) + size_of(other) && size_of(one) && size_of(other)
             ? (unsigned long)(end - start)
             : 0;
}

char *rbt_view_overlapping(void *block, const void *first, const void *second, long offset) {
  struct region *one = built_at(first), *other = built_at(second);
  char *place = (char *)block + (offset < 0 ? -offset : 0);
  move_region(other, place + offset, size_of(other));
  move_region(one, place, size_of(one));
  return place;
}

void rbt_view_before_call(void) {
  for (const struct region *region = view_begin(); region < view_end(); region++)
    if (size_of(region))
      memcpy(region->before, (const void *)region->start, size_of(region));
  rbt_view.is_after_call = 1;
}

/* Whether the range reaches out of a known object, or lies within `margin` of a built one. */
static int overruns_an_object(rbt_int address, rbt_int bytes, int margin) {
  int overlaps = 0;
  for (const struct region *region = regions; region < view_end(); region++) {
    const int around = region->origin == BUILT ? margin : 0;
    if (region->origin == BELIEVED)
      continue;
    if (contains(region, address, bytes))
      return 0;
    overlaps |= address < region->end + around && address + bytes + around > region->start;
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
  if (overruns_an_object(address, bytes, 1))
    return 0;
  /* A string is claimed a character at a time. */
  struct region *last = view_end() > view_begin() ? view_end() - 1 : NULL;
  if (!last || last->origin != BELIEVED || last->end != address ||
      (last->before == NULL) != rbt_view.is_after_call)
    return add_region(BELIEVED, NULL, (unsigned long)address, (unsigned long)bytes, 1);
  if (!reserve(last->before ? (unsigned long)bytes : 0))
    return 0;
  last->end += (unsigned long)bytes;
  return 1;
}

static struct region object_around(rbt_int address) {
  struct region object = {(unsigned long)address, (unsigned long)address, 1, BELIEVED, NULL, NULL};
  for (const struct region *region = regions; region < view_end(); region++)
    if (region->origin != BELIEVED && contains(region, address, object.origin != BELIEVED))
      object = *region;
  for (const struct region *region = regions; region < view_end(); region++)
    if (region->origin != BELIEVED && region->start < object.end && region->end > object.start) {
      object.start = (unsigned long)rbt_min(object.start, region->start);
      object.end = (unsigned long)rbt_max(object.end, region->end);
    }
  if (object.origin == BELIEVED && address)
    rbt_running.doubt = "it asks for the extent of an object that the test did not build";
  return object;
}

rbt_int rbt_object_start(rbt_int address) { return object_around(address).start; }
rbt_int rbt_object_end(rbt_int address) { return object_around(address).end; }

/* A clause that is false after a read just beside an array blames the index, and so the program. */
static const unsigned char *stray_read(rbt_int address, int bytes) {
  enum { STEPS = 256, NEAR = 16 };
  static const unsigned char zeros[sizeof(long double)] = {0};
  rbt_running.steps_left -= STEPS;
  if (!overruns_an_object(address, bytes, NEAR))
    rbt_running.doubt = "it reads memory that is not known to be \\valid";
  return zeros;
}

static const unsigned char *bytes_at(rbt_int wide, int bytes, enum rbt_moment moment) {
  const int is_kept = moment == RBT_BEFORE && rbt_view.is_after_call;
  const struct region *first = is_kept ? view_begin() : regions;
  const unsigned long address = (unsigned long)wide;
  for (const struct region *region = view_end(); region > first && wide == address;) {
    --region;
    if (address < region->start || address >= region->end ||
        region->end - address < (unsigned long)bytes)
      continue;
    if (!is_kept)
      return (const unsigned char *)address;
    if (region->before)
      return region->before + (address - region->start);
  }
  return stray_read(wide, bytes);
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
    if (!region->before || !size_of(region) ||
        memcmp(region->before, (const void *)region->start, size_of(region)) == 0)
      continue;
    for (rbt_int at = region->start; at < region->end; at++) {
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
  else if (size_of(region) == region->element_size)
    snprintf(text, sizeof text, "%s has changed, at byte %lu", region->name, offset);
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
      if (region->before && rbt_view.is_after_call)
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
