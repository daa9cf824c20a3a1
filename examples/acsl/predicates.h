/* What the contracts say about arrays. A range runs from `from` up to, but not including, `to`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef int item;

/*@ predicate Readable{L}(item *a, integer n) = \valid_read(a + (0 .. n - 1));
    predicate Writable{L}(item *a, integer n) = \valid(a + (0 .. n - 1));

    predicate Absent{L}(item *a, integer from, integer to, item x) =
      \forall integer i; from <= i < to ==> a[i] != x;
    predicate Absent{L}(item *a, integer n, item x) = Absent(a, 0, n, x);

    predicate AllBelow{L}(item *a, integer from, integer to, integer bound) =
      \forall integer i; from <= i < to ==> a[i] < bound;
    predicate AllAbove{L}(item *a, integer from, integer to, integer bound) =
      \forall integer i; from <= i < to ==> a[i] > bound;

    predicate Sorted{L}(item *a, integer n) =
      \forall integer i, j; 0 <= i < j < n ==> a[i] <= a[j];

    logic integer Parent(integer child) = (child - 1) / 2;
    predicate Heap{L}(item *a, integer n) =
      \forall integer i; 0 < i < n ==> a[i] <= a[Parent(i)];

    // The n elements of `to` at L are those of `from` at K.
    predicate Copied{K, L}(item *from, item *to, integer n) =
      \forall integer i; 0 <= i < n ==> \at(to[i], L) == \at(from[i], K);

    logic integer Occurrences{L}(item *a, integer n, item x) =
      n <= 0 ? 0 : Occurrences(a, n - 1, x) + (a[n - 1] == x ? 1 : 0);
    predicate Permuted{K, L}(item *a, integer n) =
      \forall item x; Occurrences{K}(a, n, x) == Occurrences{L}(a, n, x);
*/
