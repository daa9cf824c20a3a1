/* Right code under contracts of many forms. */
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define IN_RANGE(x, low, high) ((low) <= (x) <= (high))
typedef unsigned int size_type;
enum colour { RED, GREEN = 5 };

//@ requires INT_MIN < x;
//@ ensures positive: \result >= 0; // and nothing else
//@ ensures \result == x || \result == -x;
int magnitude(int x) { return x < 0 ? -x : x; }

/*@ requires IN_RANGE(x, 0, 300);
  @ ensures \result == (unsigned char)(x + 1) && \result == (x + 1) % 256;
  @ ensures \let q = 100 / x; x != 0 ==> q <= 100;
  @*/
unsigned char wrap(int x) { return (unsigned char)(x + 1); }

/*@ ensures \result == true <==> c == GREEN; assigns \nothing; */
bool is_green(enum colour c) { return c == GREEN; }

/*@ requires \is_finite(x) && \is_finite(y);
    ensures \result == \max(x, y); */
double larger(double x, double y) { return x > y ? x : y; }

/*@ axiomatic Totals {
      logic integer Total{L}(int *a, integer n) = n <= 0 ? 0 : Total(a, n - 1) + a[n - 1];
      logic integer Total{L}(short *a, integer n) = \sum(0, n - 1, \lambda integer i; a[i]);
      lemma empty: \forall int *a; Total(a, 0) == 0;
    }
*/
/*@ requires n <= 100 && \valid_read(a + (0 .. n - 1)) && \valid_read(b + (0 .. n - 1));
    requires \forall integer i; 0 <= i < n ==> -9 <= a[i] <= 9;
    terminates \true;
    exits \false;
    ensures \result == Total(a, n) + Total(b, n); */
int total(const int *a, const short *b, size_type n) {
  int sum = 0;
  /*@ loop invariant 0 <= i <= n; loop assigns i, sum; loop variant n - i; */
  for (size_type i = 0; i < n; i++)
    sum += a[i] + b[i];
  return sum;
}

/*@ requires p == \null || \valid(p);
    behavior absent: assumes p == NULL; assigns \nothing; ensures \result == -1;
    behavior given: assumes p != NULL; assigns *p; ensures *p == 0 && \result == \at(*p, Pre);
    complete behaviors; */
int take(int *p) {
  if (!p)
    return -1;
  const int was = *p;
  *p = 0;
  return was;
}

/*@ requires valid_read_string(from) && \valid(to + (0 .. strlen(from)));
    requires \separated(from + (0 .. strlen(from)), to + (0 .. strlen(from)));
    assigns to[0 .. strlen(from)];
    ensures strcmp(to, from) == 0 && \result == to; */
char *copy_text(char *to, const char *from) { return strcpy(to, from); }

/*@ requires 0 < rows <= 8 && 0 < columns <= 8 && \valid(m + (0 .. rows - 1));
    requires \forall integer r; 0 <= r < rows ==> \valid(m[r] + (0 .. columns - 1));
    ensures \forall integer r, c; 0 <= r < rows && 0 <= c < columns ==> m[r][c] == r + c; */
void number_cells(int **m, int rows, int columns) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++)
      m[r][c] = r + c;
}

/*@ requires first <= middle < last && \valid_read(first + (0 .. last - first - 1));
    ensures \result == first[middle - first]; */
int between(const int *first, const int *middle, const int *last) {
  return last - first > 2 ? *middle : middle[0];
}

struct point { int x, y; unsigned mark : 2; };

/*@ ensures \result.x == p.y && \result.y == p.x && \result.mark == p.mark; */
struct point flipped(struct point p) { return (struct point){p.y, p.x, p.mark}; }

/*@ requires \valid(to) && \valid_read(from); assigns *to; ensures *to == \old(*from); */
void assign(struct point *to, const struct point *from) { *to = *from; }

struct node { int value; struct node *next; };
/*@ predicate List(struct node *l) = l == \null || (\valid(l) && List(l->next));
    logic integer Length(struct node *l) = l == \null ? 0 : 1 + Length(l->next); */

/*@ requires List(l); assigns \nothing; ensures \result == Length(l); */
int length(const struct node *l) { return l ? 1 + length(l->next) : 0; }

int history[4];
static int used;

/*@ requires 0 <= used < 4;
    assigns used, history[used];
    ensures used == \old(used) + 1 && history[\old(used)] == x; */
void record(int x) { history[used++] = x; }

/*@ ensures \result == \null || (\valid(\result) && *\result == x); */
int *boxed(int x) {
  static int box;
  box = x;
  return &box;
}

/*@ requires \valid(p); assigns *p; ensures \old(*p) == \result; */
int release(int *p) {
  const int was = *p;
  free(p);
  return was;
}

/*@ ensures \result == (*a == 3); */
int unstated(const int *a) { return *a == 3; }

/*@ requires 0 <= low <= high < 50 && \valid_read(a + (low .. high));
    requires \forall integer i; low <= i < high ==> a[i] <= a[i + 1];
    ensures \forall integer i; low <= i <= high ==> a[i] <= \result; */
int top_of(const int *a, int low, int high) { return high - low > 3 ? a[high] : a[low + (high - low)]; }

/*@ requires \exists integer end; end >= 0 && s[end] == '\0' && \valid_read(s + (0 .. end));
    ensures s[\result] == 0 && \forall integer i; 0 <= i < \result ==> s[i] != 0; */
size_t text_length(const char *s) { return strlen(s); }

/*@ ensures \result == 5; */
size_t passes_a_literal(void) { return text_length("hello"); }

/*@ logic integer Triangle(integer n) = n <= 0 ? 0 : n + Triangle(n - 1); */
/*@ requires 0 <= n <= 1000000; ensures \result == Triangle(n); */
long deep_recursion(long n) { return n * (n + 1) / 2; }
