#include "list.h"
#include <stdlib.h>
struct list { cell **cells; size_t size; };
list *list_new(void) { return calloc(1, sizeof(list)); }
void list_free(list *l) {
  for (size_t i = 0; i < l->size; i++)
    cell_free(l->cells[i]);
  free(l->cells);
  free(l);
}
size_t list_size(const list *l) { return l->size; }
cell *list_at(const list *l, size_t index) { return index < l->size ? l->cells[index] : NULL; }
int list_add(list *l, cell *c) {
  cell **more = realloc(l->cells, (l->size + 1) * sizeof *more);
  if (!more) {
#if FAULT == 1
    l->size = 0;
#endif
    cell_free(c);
    return -1;
  }
  l->cells = more;
  more[l->size++] = c;
#if FAULT == 2
  if (l->size == 3) {
    more[2] = more[0];
    more[0] = c;
  }
#endif
  return 0;
}
cell *cell_new(int value) {
  cell *c = malloc(sizeof *c);
  if (c)
    *c = (cell){value, 1};
  return c;
}
void cell_free(cell *c) { free(c); }
