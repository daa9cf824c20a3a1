#pragma once
#include <stddef.h>
typedef struct list list;
typedef struct cell { int value; int owners; } cell;
list *list_new(void);
void list_free(list *l);
size_t list_size(const list *l);
cell *list_at(const list *l, size_t index);
int list_add(list *l, cell *c);
cell *cell_new(int value);
void cell_free(cell *c);
