/* What the process can tell of memory that the test did not build. */
#ifndef RBT_ACCESS_H
#define RBT_ACCESS_H

/* Whether AddressSanitizer runs, which knows where objects end and whether they are alive. */
int rbt_has_shadow(void);

/* How many of the bytes come before the first that AddressSanitizer forbids. */
unsigned long rbt_unpoisoned_bytes(unsigned long address, unsigned long bytes);

/* Whether the bytes are mapped so, are in no frame that has returned, and are not poisoned. */
int rbt_is_accessible(unsigned long address, unsigned long bytes, int writes);

/* The object that AddressSanitizer knows at the address. Gives 0 for none. */
int rbt_locate_object(unsigned long address, unsigned long *start, unsigned long *bytes);

/* The file to read, or for -1 zeroes to write. Null if there is no room. */
void *rbt_map_pages(unsigned long bytes, long file);

#endif
