/* Each function breaks its contract, or calls one that does, in a way of its own. */
#include <stddef.h>

int calls;

/*@ assigns \nothing; ensures \result == x; */
int counts(int x) { calls = 1; return x; }

/*@ requires n > 0 && \valid(a + (0 .. n)); assigns a[0 .. n - 1]; */
void one_too_far(int *a, size_t n) { a[n] = 1; }

/*@ requires n > 0 && \valid_read(a + (0 .. n - 1)); */
int reads_past(const int *a, size_t n) { return a[n]; }

/*@ requires n > 0 && \valid_read(a + (0 .. n - 1)); ensures a[\result] == a[n - 1]; */
size_t last_index(const int *a, size_t n) { (void)a; return n; }

/*@ requires \valid(p) && \valid(q); ensures *p == 1 && *q == 2; */
void aliased(int *p, int *q) { *p = 1; *q = 2; }

/*@ requires \valid(p) && \valid(q) && \separated(p, q); ensures *p == 1 && *q == 2; */
void apart(int *p, int *q) { *p = 1; *q = 2; }

/*@ requires \valid(p) && \valid(q); ensures *p == 1 && *q == 2; */
void restricted(int *restrict p, int *restrict q) { *p = 1; *q = 2; }

/*@ ensures \result != 1000003;
    behavior small: assumes x < 10; ensures \result == x; */
int outside_behaviours(int x) { return x; }

/*@ behavior low: assumes x <= 5; ensures \result == 0;
    behavior high: assumes 5 <= x < 99; ensures \result == 1;
    complete behaviors; disjoint behaviors; */
int overlapping(int x) { return x > 5; }

/*@ requires \valid_read(a + (0 .. n - 1)); ensures \result == n; */
size_t measure(const int *a, size_t n) { (void)a; return n; }

/*@ requires n > 0 && \valid_read(a + (0 .. n - 1)); */
size_t careless_caller(const int *a, size_t n) { return measure(a + 1, n); }

/*@ requires 0 <= channel < 4; assigns \nothing; ensures 0 <= \result < 10; */
int sensor(int channel);

/*@ ensures 0 <= \result < 100; */
int trusts_stub(void) { return sensor(0) * 10 + sensor(1); }

/*@ ensures \true; */
int misuses_stub(unsigned char channel) { return sensor(channel); }

/*@ requires \valid_read(a + (0 .. n - 1));
    requires \forall integer i; 0 <= i < n - 1 ==> a[i] < a[i + 1];
    ensures \result == 0; */
int long_and_ascending(const int *a, size_t n) { (void)a; return n > 40; }

/*@ requires \valid_read(a + (0 .. n - 1));
    requires \forall integer i; 0 <= i && 2 * i + 1 < n ==> a[i] <= a[2 * i + 1];
    requires \forall integer i; 0 <= i && 2 * i + 2 < n ==> a[i] <= a[2 * i + 2];
    ensures \result == 0; */
int long_heap(const int *a, size_t n) { return n > 40 && a[n - 1] < a[n - 2] && a[2] < a[1]; }

/*@ axiomatic Magic { predicate Magic(integer x) reads \nothing; axiom some: \exists int x; Magic(x); } */

/*@ ensures Magic(\result); ensures \result == x; */
int half_checked(int x) { return x; }

/*@ requires Magic(x); ensures \result == 0; */
int unknown_inputs(int x) { return x; }

/*@ requires x > 0 && x < 0; ensures \result == 0; */
int no_inputs(int x) { return x; }

/*@ requires c < 0; behavior one: assumes c == -77; ensures \result == 0; */
int negative_char(char c) { return c; }

/*@ requires 0 < n <= 4; */
void pool_open(int n);
static int pool_left;
void pool_open(int n) { pool_left = n; }

/*@ ensures \result < 4; */
int after_earlier_calls(void) { return pool_left; }
