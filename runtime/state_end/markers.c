/* Linked just after the user's objects: their static storage ends at these. */
char rbt_data_end[16] __attribute__((aligned(16))) = {1};
char rbt_bss_end[16] __attribute__((aligned(16)));
char rbt_common_end[16] __attribute__((aligned(16), common));
