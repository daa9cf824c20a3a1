/* What the files that stand in for hardware share. */
#ifndef RBT_HARDWARE_H
#define RBT_HARDWARE_H

#include "rbt_devices.h"
#include "rbt_support.h"

#include <stddef.h>
#include <stdint.h>

/* devices.c: forgets the last test, unless this one has done so. */
void rbt_start_devices(void);
/* The value for this attempt to end a wait, counting from 1. The last attempt drops the test. */
rbt_word rbt_guess(unsigned attempt);
unsigned rbt_register_reads(void);

/* regions.c: null unless rbt_map_memory has given memory for the address. */
void *rbt_mapped_at(uintptr_t address, size_t size);

/* shared.c */
void rbt_forget_shared(void);
void *rbt_reach_variable(void *place, unsigned size, unsigned how);

/* Every target has its lowest byte first. */
static inline rbt_word rbt_fetch(const void *bytes, unsigned size) {
  rbt_word value = 0;
  while (size-- > 0)
    value = value << 8 | ((const volatile unsigned char *)bytes)[size];
  return value;
}

static inline void *rbt_store(void *bytes, unsigned size, unsigned how, rbt_word value) {
  value &= how & RBT_OF_TRUTH ? 1 : ~(rbt_word)0;
  for (unsigned i = 0; i < size; i++, value >>= 8)
    ((volatile unsigned char *)bytes)[i] = (unsigned char)value;
  return bytes;
}

#endif
