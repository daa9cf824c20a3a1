/* Correct functions of the kinds that people write. Every goal can be reached, and none may fail.
 */
#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

/* buffers */
int sum(const int *values, size_t count) {
  unsigned s = 0;
  for (size_t i = 0; i < count; i++)
    s += values[i] > 5;
  return s;
}

int find(int n, const short a[], short key) {
  for (int i = 0; i < n; i++)
    if (a[i] == key)
      return i;
  return -1;
}

void reverse(char *s) {
  size_t n = strlen(s);
  for (size_t i = 0; i < n / 2; i++) {
    char c = s[i];
    s[i] = s[n - 1 - i];
    s[n - 1 - i] = c;
  }
}

size_t copy_text(char *dst, const char *src, size_t size) {
  size_t n = strlen(src);
  if (size) {
    size_t k = n < size - 1 ? n : size - 1;
    memcpy(dst, src, k);
    dst[k] = 0;
  }
  return n;
}

void hex(const uint8_t *in, size_t len, char *out) {
  for (size_t i = 0; i < len; i++)
    sprintf(out + 2 * i, "%02x", in[i]);
  out[2 * len] = 0;
}

int count_range(const int *begin, const int *end) {
  int n = 0;
  for (; begin != end; ++begin)
    if (*begin == 77)
      n++;
  return n;
}

double trace(const double *m, int rows, int cols) {
  double t = 0;
  for (int i = 0; i < rows && i < cols; i++)
    t += m[i * cols + i];
  return t;
}

int grid_has(int g[3][3], int v) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      if (g[i][j] == v)
        return 1;
  return 0;
}

int jagged(int **rows, int n, int m) {
  int c = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (rows[i][j] == 9)
        c++;
  return c;
}

bool divide(int a, int b, int *q, int *r) {
  if (b <= 0)
    return false;
  *q = a / b;
  if (r)
    *r = a % b;
  return true;
}

int options(int argc, char **argv) {
  int v = 0;
  for (int i = 1; i < argc; i++)
    if (!strcmp(argv[i], "-v"))
      v++;
  return v;
}

int words(const char *const *list) {
  int n = 0;
  while (*list)
    if (**list++ == '#')
      n++;
  return n;
}

int same(const void *a, const void *b, size_t n) { return memcmp(a, b, n) == 0 ? 1 : 0; }

int wide(const wchar_t *s) { return wcslen(s) > 2 && s[1] == L'é' ? 1 : 0; }

void format_id(char *buf, unsigned id) {
  if (id > 9)
    sprintf(buf, "id-%u", id);
  else
    strcpy(buf, "small");
}

void quick(int *a, int lo, int hi) {
  if (lo >= hi)
    return;
  int p = a[hi], i = lo;
  for (int j = lo; j < hi; j++)
    if (a[j] < p) {
      int t = a[i];
      a[i++] = a[j];
      a[j] = t;
    }
  a[hi] = a[i];
  a[i] = p;
  quick(a, lo, i - 1);
  quick(a, i + 1, hi);
}

int bsearch_in(const int *a, int left, int right, int x) {
  while (left <= right) {
    int m = left + (right - left) / 2;
    if (a[m] == x)
      return m;
    if (a[m] < x)
      left = m + 1;
    else
      right = m - 1;
  }
  return -1;
}

void merge2(const int *a, size_t na, const int *b, size_t nb, int *out) {
  size_t i = 0, j = 0, k = 0;
  while (i < na && j < nb)
    out[k++] = a[i] < b[j] ? a[i++] : b[j++];
  while (i < na)
    out[k++] = a[i++];
  while (j < nb)
    out[k++] = b[j++];
}

int next_token(const char **cursor) {
  while (**cursor == ' ')
    ++*cursor;
  return **cursor ? *(*cursor)++ : -1;
}

char *dup_upper(const char *s) {
  char *d = strdup(s);
  for (char *p = d; *p; p++)
    *p = toupper((unsigned char)*p);
  return d;
}

uint32_t be32(const uint8_t *p) {
  return p[0] ? (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3] : 0;
}

int leap(const struct tm *t) { return t->tm_year % 4 == 0 && t->tm_mon == 1 ? 1 : 0; }

int log_line(int level, const char *format, ...) {
  char b[64];
  va_list ap;
  if (level < 2)
    return 0;
  va_start(ap, format);
  int n = vsnprintf(b, sizeof b, format, ap);
  va_end(ap);
  return n;
}

/* structs */
struct node {
  int key;
  struct node *next;
};

int list_has(const struct node *n, int key) {
  for (; n; n = n->next)
    if (n->key == key)
      return 1;
  return 0;
}

struct node *list_remove(struct node *h, int key) {
  if (!h)
    return 0;
  if (h->key == key) {
    struct node *n = h->next;
    free(h);
    return n;
  }
  h->next = list_remove(h->next, key);
  return h;
}

void list_push(struct node **head, int key) {
  struct node *n = malloc(sizeof *n);
  n->key = key;
  n->next = *head;
  *head = n;
}

struct tree {
  int key;
  struct tree *left, *right;
};

int depth(const struct tree *t) {
  if (!t)
    return 0;
  int l = depth(t->left), r = depth(t->right);
  return 1 + (l > r ? l : r);
}

struct slice {
  const uint8_t *data;
  size_t len;
};

int magic(struct slice s) {
  return s.len >= 2 && s.data[0] == 'P' && s.data[s.len - 1] == 'K' ? 1 : 0;
}

struct reader {
  const char *buf;
  size_t size;
  size_t pos;
};

int read_char(struct reader *r) { return r->pos < r->size ? r->buf[r->pos++] : -1; }

struct ring {
  int items[8];
  unsigned head, tail, count;
};

bool ring_put(struct ring *r, int v) {
  if (r->count == 8)
    return false;
  r->items[r->tail] = v;
  r->tail = (r->tail + 1) % 8;
  r->count++;
  return true;
}

struct value {
  enum { V_INT, V_TEXT, V_REAL } kind;

  union {
    long integer;
    const char *text;
    double real;
  } as;
};

int truthy(const struct value *v) {
  switch (v->kind) {
  case V_INT:
    return v->as.integer != 0;
  case V_TEXT:
    return v->as.text[0] != 0;
  default:
    return v->as.real > 0;
  }
}

struct packet {
  size_t size;
  unsigned char bytes[];
};

int starts_high(const struct packet *p) {
  return p->size > 0 && p->bytes[p->size - 1] > 127 ? 1 : 0;
}

struct flags {
  unsigned ready : 1;
  int level : 3;
  char name[8];
};

int named(struct flags f) { return f.ready && f.level < 0 && strcmp(f.name, "root") == 0 ? 1 : 0; }

struct image {
  int width, height;
  unsigned char *pixels;
};

int dark(const struct image *im) {
  int n = 0;
  for (int y = 0; y < im->height; y++)
    for (int x = 0; x < im->width; x++)
      if (im->pixels[y * im->width + x] < 9)
        n++;
  return n;
}

struct point {
  int x, y;
};

int any_origin(const struct point *points, int n) {
  for (int i = 0; i < n; i++)
    if (!points[i].x && !points[i].y)
      return 1;
  return 0;
}

/* handles */
typedef struct stack stack;

struct stack {
  int *items;
  size_t used, room;
};

stack *stack_new(void) { return calloc(1, sizeof(stack)); }

void stack_push(stack *s, int v) {
  if (s->used == s->room)
    s->items = realloc(s->items, (s->room = s->room * 2 + 2) * sizeof v);
  s->items[s->used++] = v;
}

int stack_pop(stack *s) { return s->used ? s->items[--s->used] : -1; }

void stack_free(stack *s) {
  if (s) {
    free(s->items);
    free(s);
  }
}

struct arena {
  char *base;
  size_t size, used;
};

void arena_init(struct arena *a, void *memory, size_t size) {
  a->base = memory;
  a->size = size;
  a->used = 0;
}

void *arena_take(struct arena *a, size_t n) {
  if (n > a->size - a->used)
    return 0;
  void *p = a->base + a->used;
  a->used += n;
  return memset(p, 1, n);
}

struct table {
  struct entry {
    char *key;
    int value;
    struct entry *next;
  } **buckets;

  size_t nbuckets;
};

struct table *table_create(size_t n) {
  if (!n || n > 1000)
    return 0;
  struct table *t = malloc(sizeof *t);
  t->buckets = calloc(n, sizeof *t->buckets);
  t->nbuckets = n;
  return t;
}

void table_put(struct table *t, const char *key, int v) {
  struct entry *e = malloc(sizeof *e), **b = &t->buckets[(unsigned char)*key % t->nbuckets];
  *e = (struct entry){strdup(key), v, *b};
  *b = e;
}

int table_get(const struct table *t, const char *key) {
  for (struct entry *e = t->buckets[(unsigned char)*key % t->nbuckets]; e; e = e->next)
    if (!strcmp(e->key, key))
      return e->value;
  return 0;
}

int count_if(const int *a, size_t n, int (*keep)(int, void *), void *user) {
  int c = 0;
  for (size_t i = 0; i < n; i++)
    if (keep(a[i], user))
      c++;
  return c;
}

int compare_ints(const void *a, const void *b) {
  return *(const int *)a < *(const int *)b ? -1 : *(const int *)a > *(const int *)b;
}

int lines(FILE *f) {
  int n = 0, c;
  while ((c = fgetc(f)) != EOF)
    if (c == '\n')
      n++;
  return n;
}

int load(const char *path) {
  FILE *f = fopen(path, "r");
  int v = 0;
  if (!f)
    return -1;
  if (fscanf(f, "%d", &v) != 1)
    v = -2;
  fclose(f);
  return v;
}

int save(const char *name, int v) {
  FILE *f = fopen(name, "w");
  if (!f)
    return -1;
  fprintf(f, "%d", v);
  return fclose(f);
}

/* state */
int verbosity;

int loud(void) { return verbosity > 3 ? 1 : 0; }

static int queue[4], queued;

int enqueue(int v) {
  if (queued == 4)
    return 0;
  queue[queued++] = v;
  return 1;
}

int dequeue(void) { return queued ? queue[--queued] : -1; }

static char *scratch;

void scratch_init(void) { scratch = calloc(8, 1); }

int scratch_mark(unsigned i) { return i < 8 ? scratch[i]++ : -1; }

/* buffers with two measures */
void swap(void *a, void *b, size_t size) {
  char *p = a, *q = b;
  while (size--) {
    char t = *p;
    *p++ = *q;
    *q++ = t;
  }
}

void isort(void *base, size_t n, size_t size, int (*cmp)(const void *, const void *)) {
  char *b = base;
  for (size_t i = 1; i < n; i++)
    if (cmp(b + i * size, b + (i - 1) * size) < 0)
      swap(b + i * size, b + (i - 1) * size, size);
}

void matmul(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i * n + j] = 0;
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

int msum(int m[][4], int rows) {
  int c = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < 4; j++)
      c += m[i][j] > 0 ? 1 : 0;
  return c;
}

int insert_at(int *a, int *len, int cap, int v) {
  if (*len >= cap)
    return 0;
  a[(*len)++] = v;
  return 1;
}

int append(char *buf, size_t len, size_t cap, char c) {
  if (len + 1 >= cap)
    return 0;
  buf[len] = c;
  buf[len + 1] = 0;
  return 1;
}

void histogram(const unsigned char *data, size_t n, unsigned counts[256]) {
  while (n--)
    counts[*data++]++;
}

int decode(const char *in, size_t inlen, unsigned char *out, size_t *outlen) {
  if (*outlen < inlen)
    return -1;
  memcpy(out, in, inlen);
  *outlen = inlen;
  return 0;
}

int split(char *line, char **fields, int max) {
  int n = 0;
  for (char *t = strtok(line, ","); t && n < max; t = strtok(0, ","))
    fields[n++] = t;
  return n;
}

int bit(const uint8_t *map, unsigned i) { return map[i / 8] >> i % 8 & 1 ? 1 : 0; }

int from_stdin(void) {
  int v;
  return scanf("%d", &v) == 1 && v == 12 ? 1 : 0;
}

int by_fd(int fd) {
  char c;
  return read(fd, &c, 1) == 1 && c == 'a' ? 1 : 0;
}

int bright(const uint8_t *rgb, size_t n) {
  int c = 0;
  for (size_t i = 0; i < n; i++)
    if (rgb[3 * i + 2] > 200)
      c++;
  return c;
}
