/* Linked just before the user's objects: their static storage starts at these. */
char rbt_data_begin[16] __attribute__((aligned(16))) = {1};
char rbt_bss_begin[16] __attribute__((aligned(16)));
char rbt_common_begin[16] __attribute__((aligned(16), common));
