void *malloc(__SIZE_TYPE__ size);
void free(void *block);
int read_rate(void);

enum size { SMALL, LARGE };
struct item {
  enum size size;
  double weight;
};

int discount(int total) { return total >= 100 ? 10 : 0; }

unsigned per_head(unsigned total, unsigned heads) { return total / heads; }

int postage(const struct item *item, const char *country) {
  if (country[0] == 'N' && item->size == LARGE)
    return item->weight > 2.5 ? 9 : 5;
  return read_rate() > 3 ? 4 : 2;
}

int reserve(unsigned char count) {
  void *volatile block = malloc(count + 1);
  if (!block)
    return -1;
  free(block);
  return 0;
}
