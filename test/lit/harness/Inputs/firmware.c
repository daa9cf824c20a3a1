/* Nothing here is defined that the functions call, as in a host build of firmware. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct config {
  int mode;
  char name[8];
};
struct dev;
extern int board_revision;
int read_config(struct config *out);
long uart_read(void *buffer, size_t size);
const char *lookup(const char *key);
struct dev *dev_open(int id);
int dev_status(struct dev *);
void *pool_alloc(size_t);
void pool_free(void *);
void log_line(const char *format, ...);
_Noreturn void panic(const char *why);
int old_style();
void (*get_handler(int))(int);
struct config current(void);
double calibrate(double, float *gain);

int boot(void) {
  struct config c;
  if (read_config(&c))
    return -1;
  return c.mode == 7 && !strcmp(c.name, "ab") ? 1 : 0;
}

int frame(void) {
  unsigned char b[4];
  long n = uart_read(b, sizeof b);
  return n == 4 && b[0] == 0x7e && b[3] == 1 ? 1 : 0;
}

int setting(void) {
  const char *v = lookup("k");
  if (!v)
    return -1;
  return strcmp(v, "on") ? 0 : 1;
}

int probe(int id) {
  struct dev *d = dev_open(id);
  if (!d)
    return -1;
  return dev_status(d) == 3 ? 1 : 0;
}

int pooled(unsigned char n) {
  char *p = pool_alloc(n + 1u);
  if (!p)
    return -1;
  p[n] = 0;
  pool_free(p);
  log_line("%d", n);
  return 0;
}

int check(int v) {
  if (v == 99)
    panic("bad");
  return old_style(v) > 0 ? 1 : 0;
}

int revision(void) { return board_revision > 2 ? 1 : 0; }

int fire(int s) {
  void (*h)(int) = get_handler(s);
  if (h)
    h(s);
  return current().mode == 5 ? 1 : 0;
}

int gain(void) {
  float g = 0;
  return calibrate(1, &g) > 2 && g < -1 ? 1 : 0;
}

int poll_ready(void) {
  while (dev_status(0) != 42) {
  }
  return 1;
}

#define STATUS (*(volatile uint32_t *)0x40001000)

int ready(void) { return STATUS & 4 ? 1 : 0; }

static int slow_clock(void) { return 5; }

int expired(void) { return slow_clock() > 100 ? 1 : 0; }

int dice(void) { return rand() == 123456 && time(0) == 77 ? 1 : 0; }
