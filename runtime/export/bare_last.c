/* Linked just after the sources: the static storage that is put back ends at these. */
char rbt_last_data[16] = {1}, rbt_last_zeroed[16];
