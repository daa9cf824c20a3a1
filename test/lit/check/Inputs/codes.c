static unsigned mix(unsigned x) {
  for (int round = 0; round < 40; ++round)
    x = (x ^ x >> 15) * 2654435761u + 1;
  return x;
}

/* No search finds the one code, or the one pair, without being told. */
int opens(unsigned code) {
  if (mix(code) == mix(73914 * 1009))
    return 1;
  return 0;
}

int matches(unsigned first, unsigned second) {
  if (mix(first) == mix(7 * second + 123457))
    return 1;
  return 0;
}
