/* A bounded queue. With FAULTY defined, drop_last goes wrong once the queue has wrapped round. */
enum { CAPACITY = 4 };

static int items[CAPACITY];
static unsigned head, tail, count;

int push(int item) {
  if (count == CAPACITY)
    return 0;
  items[tail] = item;
  tail = (tail + 1) % CAPACITY;
  count++;
  return 1;
}

int pop(void) {
  if (count == 0)
    return -1;
  const int item = items[head];
  head = (head + 1) % CAPACITY;
  count--;
  return item;
}

void drop_last(void) {
  if (count == 0)
    return;
#ifdef FAULTY
  tail = tail ? tail - 1 : 0;
#else
  tail = (tail + CAPACITY - 1) % CAPACITY;
#endif
  count--;
}
