#pragma once

#include "predicates.h"

/*@ requires first <= last && \valid(first + (0 .. last - first - 1));
    assigns first[0 .. last - first - 1];
    ensures \forall integer i; 0 <= i < last - first ==> first[i] == x;
*/
void fill(item *first, item *last, item x);

/*@ requires Readable(from, n) && Writable(to, n); // They may overlap.
    assigns to[0 .. n - 1];
    ensures Copied{Old, Here}(from, to, n);
*/
void move(const item *from, item *to, size_t n);

/*@ requires Writable(a, n);
    assigns a[0 .. n - 1];
    ensures \forall integer i; 0 <= i < n ==> a[i] == \old(a[n - 1 - i]);
*/
void reverse(item *a, size_t n);

/*@ requires Writable(a, n) && by <= n;
    assigns a[0 .. n - 1];
    ensures front: Copied{Old, Here}(a + by, a, n - by);
    ensures back: Copied{Old, Here}(a, a + (n - by), by);
*/
void rotate(item *a, size_t n, size_t by);

/*@ requires Writable(a, n);
    assigns a[0 .. n - 1];
    ensures size: \result == n - Occurrences{Old}(a, n, x);
    ensures order: \forall integer i; 0 <= i < n && \old(a[i]) != x ==>
                     \let place = i - Occurrences{Old}(a, i, x); a[place] == \old(a[i]);
*/
size_t remove_all(item *a, size_t n, item x);

#define LARGEST_TERM 1000

/*@ requires n <= 1000 && Readable(a, n) && Writable(sums, n + 1);
    requires \separated(a + (0 .. n - 1), sums + (0 .. n));
    requires AllAbove(a, 0, n, -LARGEST_TERM - 1) && AllBelow(a, 0, n, LARGEST_TERM + 1);
    assigns sums[0 .. n];
    ensures sums[0] == 0;
    ensures \forall integer i; 0 <= i < n ==> sums[i + 1] == sums[i] + a[i];
*/
void running_sums(const item *a, size_t n, item *sums);
