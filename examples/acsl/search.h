#pragma once

#include "predicates.h"

/*@ requires Readable(a, n);
    assigns \nothing;
    behavior absent:
      assumes Absent(a, n, x);
      ensures \result == n;
    behavior present:
      assumes \exists integer i; 0 <= i < n && a[i] == x;
      ensures found: \result < n && a[\result] == x;
      ensures first: Absent(a, \result, x);
    complete behaviors;
    disjoint behaviors;
*/
size_t find(const item *a, size_t n, item x);

/*@ requires Readable(a, n);
    assigns \nothing;
    ensures \result == Occurrences(a, n, x);
*/
size_t count(const item *a, size_t n, item x);

/*@ requires Readable(a, n) && Readable(b, n);
    assigns \nothing;
    ensures \result <= n;
    ensures alike: Copied{Here, Here}(a, b, \result);
    ensures differ: \result < n ==> a[\result] != b[\result];
*/
size_t mismatch(const item *a, const item *b, size_t n);

/*@ requires n > 0 && Readable(a, n);
    assigns \nothing;
    ensures \result < n;
    ensures least: AllAbove(a, 0, n, a[\result] - 1);
    ensures first: AllAbove(a, 0, \result, a[\result]);
*/
size_t smallest(const item *a, size_t n);

/*@ requires Readable(a, n) && Sorted(a, n);
    assigns \nothing;
    ensures \result <= n;
    ensures left: AllBelow(a, 0, \result, x);
    ensures right: AllAbove(a, \result, n, x - 1);
*/
size_t lower_bound(const item *a, size_t n, item x);

/*@ requires Readable(a, n) && Sorted(a, n);
    assigns \nothing;
    ensures \result <= n;
    ensures left: AllBelow(a, 0, \result, x + 1);
    ensures right: AllAbove(a, \result, n, x);
*/
size_t upper_bound(const item *a, size_t n, item x);

/*@ requires Readable(a, n) && Sorted(a, n);
    assigns \nothing;
    ensures \result <==> !Absent(a, n, x);
*/
bool contains(const item *a, size_t n, item x);
