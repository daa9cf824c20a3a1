/* Views of the program's memory. Regions and their copies are two stacks. */
#include "rbt_access.h"
#include "rbt_memory.h"
#include "rbt_ownership.h"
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
  /* The call has freed it, or may have. */
  int is_gone;
} regions[RBT_MAX_REGIONS];
static unsigned char copies[RBT_MAX_VIEWED_BYTES];

struct rbt_view rbt_view;

static const struct region *changed_region;
static unsigned long changed_address;

static struct region *view_begin(void) { return regions + rbt_view.first_region; }
static struct region *view_end(void) { return regions + rbt_view.region_count; }

/* `frame` is that of a function which was called from the one that makes the call. */
static void stand_at(const void *frame) {
  rbt_view.stack_floor = (unsigned long)frame + sizeof frame;
  rbt_view.readable_page = rbt_view.writable_page = 0;
}

__attribute__((noinline)) struct rbt_view rbt_open_view(void) {
  const struct rbt_view callers = rbt_view;
  stand_at(__builtin_frame_address(0));
  rbt_view.first_region = rbt_view.region_count;
  rbt_view.is_after_call = rbt_view.has_unseen = 0;
  rbt_view.function = 0;
  return callers;
}

__attribute__((noinline)) void rbt_view_from_here(void) { stand_at(__builtin_frame_address(0)); }

/* An address that was left here would hide a leak. */
void rbt_close_view(const struct rbt_view *callers) {
  memset(view_begin(), 0, (view_end() - view_begin()) * sizeof *regions);
  memset(copies + callers->copied_bytes, 0, rbt_view.copied_bytes - callers->copied_bytes);
  rbt_view = *callers;
}

static unsigned long size_of(const struct region *region) { return region->end - region->start; }

static int contains(const struct region *region, rbt_int address, rbt_int bytes) {
  return address >= region->start && address + bytes <= region->end;
}

/* Whether it is still where and as large as it was made. */
static int is_known(const struct region *region) {
  return !region->is_gone &&
         (region >= view_begin() || region->origin == VARIABLE || !rbt_view.may_free);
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
  const struct region region = {start, start + count * size, size, origin, name, copy, 0};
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

rbt_int rbt_view_literal(const char *text, unsigned long size) {
  const unsigned long start = (unsigned long)text;
  for (const struct region *region = view_begin(); region < view_end(); region++)
    if (contains(region, start, size) && region->before)
      return start;
  const int is_after_call = rbt_view.is_after_call;
  rbt_view.is_after_call = 0;
  if (add_region(VARIABLE, NULL, start, size, 1))
    memcpy(view_end()[-1].before, text, size);
  rbt_view.is_after_call = is_after_call;
  return start;
}

void rbt_view_pointee(const volatile void *start, unsigned long size) {
  const unsigned long address = (unsigned long)start;
  for (const struct region *region = regions; region < view_end(); region++)
    if (contains(region, address, size) && is_known(region))
      size = region->end - address;
  rbt_valid(address, size, RBT_AS_GUARD, RBT_NOW);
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
  rbt_view.older_blocks = rbt_blocks_made ? rbt_blocks_made() : 0;
}

__attribute__((noinline)) void rbt_view_after_call(void) {
  stand_at(__builtin_frame_address(0));
  if (!rbt_view.may_free && !rbt_has_shadow())
    return;
  for (struct region *region = view_begin(); region < view_end(); region++)
    region->is_gone = region->origin != VARIABLE &&
                      (!rbt_has_shadow() ||
                       rbt_unpoisoned_bytes(region->start, size_of(region)) < size_of(region));
}

void rbt_show_view(char *text, unsigned long capacity) {
  unsigned long used = 0;
  *text = 0;
  for (const struct region *region = view_begin(); region < view_end(); region++) {
    const unsigned long size =
        region->element_size < sizeof(long) ? region->element_size : sizeof(long);
    for (unsigned long at = 0;
         region->before && !rbt_view.may_free && size && at + size <= size_of(region); at += size) {
      long value = 0;
      memcpy(&value, (const char *)region->start + at, size);
      if (used < capacity && memcmp(&value, region->before + at, size) != 0)
        used += snprintf(text + used, capacity - used, "%s%s[%lu] = %ld", used ? ", " : "",
                         region->name ? region->name : "", at / size,
                         size == sizeof(int) ? (int)value : value);
    }
  }
}

static int is_past(enum rbt_moment moment) {
  return moment == RBT_BEFORE && rbt_view.is_after_call;
}

/* Whether the range reaches out of a known object, or lies within `margin` of a built one. */
static int overruns_an_object(rbt_int address, rbt_int bytes, int margin) {
  int overlaps = 0;
  for (const struct region *region = regions; region < view_end(); region++) {
    const int around = region->origin == BUILT ? margin : 0;
    if (region->origin == BELIEVED || !is_known(region))
      continue;
    if (contains(region, address, bytes))
      return 0;
    overlaps |= address < region->end + around && address + bytes + around > region->start;
  }
  return overlaps;
}

static int may_exist(rbt_int address, rbt_int bytes) {
  enum { NULL_PAGE_END = 4096, ADDRESS_BITS = sizeof(void *) == 4 ? 32 : 56 };
  return address >= NULL_PAGE_END && !(address >> ADDRESS_BITS) && !(bytes >> ADDRESS_BITS);
}

static const struct region *region_with(rbt_int address, rbt_int bytes, enum rbt_moment moment) {
  for (const struct region *region = view_begin(); region < view_end(); region++)
    if (contains(region, address, bytes) &&
        (is_past(moment) ? region->before != NULL : !region->is_gone))
      return region;
  return NULL;
}

static int join_view(unsigned long address, unsigned long bytes) {
  /* A string is claimed a character at a time. */
  struct region *last = view_end() > view_begin() ? view_end() - 1 : NULL;
  if (!last || last->origin != BELIEVED || last->end != address ||
      (last->before == NULL) != rbt_view.is_after_call)
    return add_region(BELIEVED, NULL, address, bytes, 1);
  if (!reserve(last->before ? bytes : 0))
    return 0;
  last->end += bytes;
  return 1;
}

int rbt_valid(rbt_int address, rbt_int bytes, enum rbt_claim claim, enum rbt_moment moment) {
  if (bytes <= 0)
    return 1;
  if (!may_exist(address, bytes))
    return 0;
  const struct region *region = region_with(address, bytes, moment);
  if (region && (region->origin == BUILT || is_past(moment)))
    return 1;
  if (!region && overruns_an_object(address, bytes, 1))
    return 0;
  if ((!region || claim == RBT_TO_WRITE) &&
      !rbt_is_accessible((unsigned long)address, (unsigned long)bytes, claim == RBT_TO_WRITE))
    return 0;
  if (region && region->origin == VARIABLE)
    return 1;
  if (!region && !join_view((unsigned long)address, (unsigned long)bytes))
    return 0;
  if (moment == RBT_NOW && claim != RBT_AS_GUARD && !rbt_has_shadow())
    rbt_undefined(rbt_unsanitized);
  return 1;
}

int rbt_fresh(rbt_int address, rbt_int bytes) {
  if (!rbt_valid(address, rbt_max(bytes, 1), RBT_TO_WRITE, RBT_NOW) ||
      region_with(address, 1, RBT_BEFORE))
    return 0;
  /* Only a sanitized target lists its blocks. */
  if (!rbt_blocks_made || !rbt_blocks_made())
    return !rbt_undefined(rbt_unsanitized);
  return rbt_block_number((const void *)(unsigned long)address) > rbt_view.older_blocks;
}

static int has_extent(const struct region *region, enum rbt_moment moment) {
  return region->origin != BELIEVED && (is_past(moment) || is_known(region));
}

static struct region object_around(rbt_int address, enum rbt_moment moment) {
  struct region object = {
      (unsigned long)address, (unsigned long)address, 1, BELIEVED, NULL, NULL, 0};
  unsigned long bytes;
  for (const struct region *region = regions; region < view_end(); region++)
    if (has_extent(region, moment) && contains(region, address, object.origin != BELIEVED))
      object = *region;
  for (const struct region *region = regions; region < view_end(); region++)
    if (has_extent(region, moment) && region->start < object.end && region->end > object.start) {
      object.start = (unsigned long)rbt_min(object.start, region->start);
      object.end = (unsigned long)rbt_max(object.end, region->end);
    }
  if (object.origin != BELIEVED || !address)
    return object;
  if (rbt_locate_object((unsigned long)address, &object.start, &bytes))
    object.end = object.start + bytes;
  else
    rbt_undefined(rbt_has_shadow() ? rbt_left_open : rbt_unsanitized);
  return object;
}

rbt_int rbt_object_start(rbt_int address, enum rbt_moment moment) {
  return object_around(address, moment).start;
}

rbt_int rbt_object_end(rbt_int address, enum rbt_moment moment) {
  return object_around(address, moment).end;
}

/* A clause that is false after a read just beside an array blames the index, and so the program. */
static const unsigned char *stray_read(rbt_int address, int bytes) {
  enum { STEPS = 256, NEAR = 16 };
  static const unsigned char zeros[sizeof(long double)] = {0};
  rbt_running.steps_left -= STEPS;
  rbt_running.has_strayed = 1;
  if (!overruns_an_object(address, bytes, NEAR))
    rbt_running.doubt = "it reads memory that is not known to be \\valid";
  return zeros;
}

static const unsigned char *bytes_at(rbt_int wide, int bytes, enum rbt_moment moment) {
  const int is_kept = is_past(moment);
  const struct region *first = is_kept ? view_begin() : regions;
  const unsigned long address = (unsigned long)wide;
  for (const struct region *region = view_end(); region > first && wide == address;) {
    --region;
    if (address < region->start || address >= region->end ||
        region->end - address < (unsigned long)bytes)
      continue;
    if (!is_kept && is_known(region))
      return (const unsigned char *)address;
    if (is_kept && region->before)
      return region->before + (address - region->start);
  }
  if (!is_kept && may_exist(wide, bytes) && !overruns_an_object(wide, bytes, 1) &&
      rbt_is_accessible(address, bytes, 0))
    return (const unsigned char *)address;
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
  default: RETURN_AS(rbt_unsigned_long);
  }
}

rbt_int rbt_load_signed(rbt_int address, int bytes, enum rbt_moment moment) {
  const int spare = 64 - 8 * bytes;
  return (rbt_long)((rbt_unsigned_long)rbt_load_unsigned(address, bytes, moment) << spare) >> spare;
}

double rbt_load_real(rbt_int address, int bytes, enum rbt_moment moment) {
  const unsigned char *at = bytes_at(address, bytes, moment);
  switch (bytes) {
  case sizeof(float): RETURN_AS(float);
  case sizeof(double): RETURN_AS(double);
  default: RETURN_AS(long double);
  }
}

enum { ADDRESS, BYTES, COUNT, STRIDE, MASK, LOCATION_NUMBERS };

/* Where to look on from, if the locations allow these bits of the byte to change; otherwise 0. */
static rbt_int end_of_allowed(rbt_int address, int changed, int count, const rbt_int *location) {
  for (; count > 0; count--, location += LOCATION_NUMBERS) {
    const rbt_int offset = address - location[ADDRESS], bytes = location[BYTES];
    const rbt_int stride = location[STRIDE], span = (location[COUNT] - 1) * stride + bytes;
    if (offset < 0 || offset >= span || location[COUNT] <= 0)
      continue;
    const rbt_int within = location[COUNT] == 1 ? offset : offset % stride;
    if (location[MASK] == -1 && bytes >= stride)
      return location[ADDRESS] + span;
    if (location[MASK] == -1 && within < bytes)
      return address - within + bytes;
    if (within < bytes)
      changed &= ~(int)(location[MASK] >> 8 * (int)within & 0xFF);
  }
  return changed ? 0 : address + 1;
}

static int is_named(const struct region *region, const char *names) {
  char word[256];
  if (region->origin != VARIABLE || !region->name)
    return 0;
  snprintf(word, sizeof word, " %s ", region->name);
  return strstr(names, word) != NULL;
}

int rbt_preserved(int count, const rbt_int *locations, const char *names) {
  const char *unsure = NULL;
  for (const struct region *region = view_begin(); region < view_end(); region++) {
    if (region->is_gone && !rbt_has_shadow())
      unsure = rbt_unsanitized;
    if (region->is_gone || !region->before || !size_of(region) ||
        memcmp(region->before, (const void *)region->start, size_of(region)) == 0 ||
        (*names && is_named(region, names)))
      continue;
    for (rbt_int at = region->start; at < region->end; at++) {
      const unsigned long address = (unsigned long)at;
      const int changed = *(const unsigned char *)address ^ region->before[address - region->start];
      if (!changed)
        continue;
      at = end_of_allowed(at, changed, count, locations) - 1;
      if (at < 0) {
        changed_region = region;
        changed_address = address;
        return 0;
      }
    }
  }
  return rbt_conclude(1, rbt_view.has_unseen ? rbt_left_open : unsure);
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
    for (unsigned long at = region->start; !region->is_gone && at + bytes <= region->end;
         at += bytes) {
      rbt_append(&values, read_as(reading, at, bytes, RBT_NOW));
      if (region->before && rbt_view.is_after_call)
        rbt_append(&values, read_as(reading, at, bytes, RBT_BEFORE));
    }
  return values;
}

rbt_value rbt_integers_in_view(int bytes, int is_signed, rbt_value others) {
  enum { LEAST_SMALL = -2, GREATEST_SMALL = 7 };
  const rbt_int greatest = ((rbt_int)1 << (8 * bytes - is_signed)) - 1;
  const rbt_int least = is_signed ? -greatest - 1 : 0;
  rbt_value values = values_in_view(is_signed ? AS_SIGNED : AS_UNSIGNED, bytes);
  for (int i = 0; i < 3 * others.size; i++) {
    const rbt_int near = rbt_to_int(others.as.items[i / 3]) + i % 3 - 1;
    if (near >= least && near <= greatest)
      rbt_append(&values, rbt_of_int(near));
  }
  for (int small = is_signed ? LEAST_SMALL : 0; small <= GREATEST_SMALL; small++)
    rbt_append(&values, rbt_of_int(small));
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
  const double largest = 1 << 20;
  const rbt_value all = rbt_conc(values_in_view(AS_REAL, bytes), others);
  rbt_value values = rbt_new_sequence(0);
  rbt_append(&values, rbt_of_real(0));
  for (int i = 0; i < all.size; i++) {
    const double real = rbt_to_real(all.as.items[i]);
    if (__builtin_fabs(real) <= largest && __builtin_fabs(real) >= 1 / largest)
      rbt_append(&values, rbt_of_real(bytes == sizeof(float) ? (float)real : real));
  }
  return rbt_into_set(values);
}
