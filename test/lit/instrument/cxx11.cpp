// C++11 that is hard to rewrite.
// RUN: %python %S/Inputs/compare.py %s -- -std=c++11
#include <cstdio>
#include <initializer_list>
#include <typeinfo>
#define SAY(...) std::printf("%d %ld\n", __LINE__, static_cast<long>(__VA_ARGS__))

constexpr int depth(int n) { return n <= 0 ? 0 : 1 + depth(n - 1); }
struct Pair {
  int low, high;
  constexpr Pair(int a, int b) : low(a < b ? a : b), high(a < b ? b : a) {}
  constexpr bool holds(int v) const { return low <= v && v <= high; }
  constexpr Pair widened() const { return {low - 1, high + 1}; }
};
template <class T> constexpr T larger(T a, T b) { return a > b ? a : b; }
static_assert(depth(510) == 510 && Pair(3, 1).widened().holds(0) && larger('a', 'b') == 'b', "");

struct Limits { static const int most = 5; enum : unsigned long { huge = ~0UL }; };
template <class T> int clamp(T v) { return v > Limits::most ? 5 : v < Limits::huge ? 1 : 0; }

struct Number { short v; operator short() const { return v; } };
struct Handle { int v; typedef int Handle::*Safe; operator Safe() const { return v ? &Handle::v : 0; } };
struct Pointer { int *p; operator int *() const { return p; } };
struct Twofold { explicit operator bool() const { return false; } operator int() const { return 7; } };
struct Narrow { operator int() const { return 7; } explicit operator long() const { return 0; } };
struct Left { int l = 1; virtual ~Left() {} };
struct Right { int r = 2; virtual int side() const { return r; } };
struct Both : Left, Right { int side() const override final { return l; } };
enum class Level : signed char { Low = -1, High = 1 };
enum Old { One = 1, Two };
bool operator<(Level a, Level b) { return static_cast<int>(a) > static_cast<int>(b); }
constexpr unsigned long long operator"" _k(unsigned long long v) { return v * 1000; }

static void conversions(int n) {
  Number number{static_cast<short>(n)};
  Handle handle{n};
  Pointer pointer{n ? &n : nullptr};
  Both both;
  Right *right = &both;
  decltype(nullptr) null = nullptr;
  int (Right::*method)() const = &Right::side;
  if (number && number < 2L && 0.5 < number) SAY(1);
  if (handle && !handle == false && pointer && pointer == &n && null != pointer) SAY(2);
  if (right == &both && method && method == &Right::side && !null) SAY((right->*method)());
  if (Twofold() || Twofold() == 7) SAY(3);
  if (Narrow() == 7L) SAY(4);
  if ((n ? Level::Low : Level::High) < Level::High or not (One < Old(n))) SAY(5);
  if (typeid(n ? *right : both) == typeid(Both) and dynamic_cast<Left *>(right) and 2_k > n) SAY(6);
  switch (number) { case 0: SAY(7); }
  switch (n ? Level::Low : Level::High) { case Level::Low: SAY(8); break; case Level::High:; }
  SAY(clamp(n) + clamp(number) + clamp(n * 4.0) + clamp(Two));
}

template <class T> struct Box {
  T v;
  friend bool operator==(const Box &a, const Box &b) { return a.v == b.v; }
  template <class U> bool below(U u) const;
  struct Inner { static int sign(T t) { return t < T() ? -1 : 1; } };
  int local() const {
    struct Helper { static int of(T t) { return t ? 1 : 2; } };
    return [this] { return v > T(1) ? Helper::of(v) : 0; }();
  }
};
template <class T> template <class U> bool Box<T>::below(U u) const { return v < u; }
template <> template <> bool Box<char>::below<char>(char u) const { return v != u && v < 'x'; }
template struct Box<long>;
template <class T> int switched(T v) { switch (v) { case T(1): return 1; default: return 0; } }
template <class T> int never(T v) { return v ? 1 : 0; }

static int count(std::initializer_list<int> list, int from = 1) {
  [[gnu::unused]] int unused = from > 0;
  alignas(8) int sum = from;
  static int first = from ? 4 : 5; // llvm-cov differs: it runs once
  thread_local int own = sum ? 6 : 7; // llvm-cov differs: it runs once
  static int (*const table[])(int) = {[](int v) { return v > 2 ? 1 : 0; }};
  for (int v : list)
    if (v < 0) break;
    else switch (v) { case 1: continue; case 2: break; default: for (int w : {1, 2}) if (w == 2) break; else sum++; }
  for (int v : list) if (v == 3) goto out; else try { if (v == 2) throw v; } catch (int) { sum += 10; }
out:
  ::delete (sum > 0 ? new int(sum > 3 ? 1 : 2) : nullptr);
  return sum + first + own + table[0](sum);
}

int same(int v) { return v; }

int main() {
  for (int n = 0; n < 3; ++n) {
    conversions(n);
    SAY(depth(n) + Pair(n, 1).widened().holds(3) + larger(n, 1) + larger(0.5, 1.0 * n));
    SAY((Box<int>{n} == Box<int>{1}) + Box<double>{0.5}.below(n) + Box<char>{'a'}.below('b'));
    SAY(Box<float>::Inner::sign(n - 1) + Box<int>{n}.local() + Box<double>{n * 1.5}.local());
    SAY(switched(n) + switched(Level::High) + switched(One) + switched(true));
    SAY(count({n, 2, 3, -1, 4}) + count({1}, 0));
  }
}
