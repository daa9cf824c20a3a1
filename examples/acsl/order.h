#pragma once

#include "predicates.h"

/*@ requires Readable(a, n);
    assigns \nothing;
    ensures \result <==> Heap(a, n);
*/
bool is_heap(const item *a, size_t n);

/*@ requires n > 0 && Writable(a, n) && Heap(a, n - 1);
    assigns a[0 .. n - 1];
    ensures Heap(a, n);
    ensures Permuted{Old, Here}(a, n);
*/
void push_heap(item *a, size_t n);

/*@ requires n > 0 && Writable(a, n) && Heap(a, n);
    assigns a[0 .. n - 1];
    ensures top: a[n - 1] == \old(a[0]);
    ensures Heap(a, n - 1);
    ensures Permuted{Old, Here}(a, n);
*/
void pop_heap(item *a, size_t n);

/*@ requires Writable(a, n);
    assigns a[0 .. n - 1];
    ensures Sorted(a, n);
    ensures Permuted{Old, Here}(a, n);
*/
void insertion_sort(item *a, size_t n);

/*@ requires Readable(a, m) && Sorted(a, m);
    requires Readable(b, n) && Sorted(b, n);
    requires Writable(both, m + n);
    requires \separated(both + (0 .. m + n - 1), \union(a + (0 .. m - 1), b + (0 .. n - 1)));
    assigns both[0 .. m + n - 1];
    ensures Sorted(both, m + n);
    ensures \forall item x;
              Occurrences(both, m + n, x) == Occurrences(a, m, x) + Occurrences(b, n, x);
*/
void merge(const item *a, size_t m, const item *b, size_t n, item *both);
