/* Linked just before the tests: the static storage that is put back starts at these. */
char rbt_first_data[16] = {1}, rbt_first_zeroed[16];
