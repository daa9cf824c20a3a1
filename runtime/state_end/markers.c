/* Linked just after the user's objects: their static storage ends at these two. */
char rbt_data_end[16] __attribute__((aligned(16))) = {1};
char rbt_bss_end[16] __attribute__((aligned(16)));
