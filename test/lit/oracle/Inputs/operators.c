/* The contracts compute; these functions only give them a number to start from. */
#define CARRIER(name) \
  int name(void) { return 7; }

CARRIER(integers)
CARRIER(wide_integers)
CARRIER(bits)
CARRIER(reals)
CARRIER(logic)
CARRIER(binders)
CARRIER(sets)
CARRIER(sequences)
CARRIER(maps)
CARRIER(records)
CARRIER(helpers)

double not_numbers(void) { return 0; }
