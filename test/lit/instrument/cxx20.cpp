// C++17 and C++20 that is hard to rewrite.
// RUN: %python %S/Inputs/compare.py %s -- -std=c++20 -O1
#include <compare>
#include <coroutine>
#include <cstdio>
#include <initializer_list>
#include <string_view>
#define SAY(...) std::printf("%d %ld\n", __LINE__, static_cast<long>(__VA_ARGS__))

template <class... T> int folds(T... v) {
  int sum = 0;
  (SAY(v), ...);
  if (sum == 0) (..., (sum += v));
  else ((void)v, ...);
  for (int i : {1, 2}) ([&] { if (v > i) sum++; }(), ...);
  if ((0 + ... + v) > 3 && 100 > (v * ... * 1)) sum += 10; // llvm-cov differs: constant for no operands
  if ((v + ... + 0)) sum += 100; // llvm-cov differs: folds
  if (((v > 0) && ...)) sum += 1000; // llvm-cov differs: folds
  while (int left = (0 + ... + v) - sum > 0) (++sum, ..., (void)v);
  switch ((0 ^ ... ^ static_cast<int>(v))) { case 3: sum++; } // llvm-cov differs: constant for no operands
  return sum + ((v > 1 ? 1 : 0) + ... + 0) + ((true && ... && v) ? 1 : 2); // llvm-cov differs: folds
}
template <class... T> int some(T... v) {
  if (((v) + ...)) return (v * ...) == 6; // llvm-cov differs: folds
  return (... - v) < (v - ...);
}

template <class T> int discards(T v) {
  int sum = 0;
  for (int i : {1, 2}) if constexpr (sizeof(T) > 4) sum += i; else sum -= i;
  for (int i : {1, 2}) if constexpr (sizeof(T) > 4) sum += i;
  for (int i : {1, 2}) if constexpr (sizeof(T) > 4) { sum++; } else if (v > i) { sum--; }
  if (T w = v) if constexpr (sizeof(T) > 4) do sum++; while (sum < 9); else sum = {2};
  switch (sum) case 2: if constexpr (sizeof(T) > 4) return 1; else return 2;
  if constexpr (requires { v % 2; }) return v % 2 ? sum : 0;
  else return sum;
}

// It takes most of the steps that Clang allows a constant expression.
constexpr long busy(int turns) {
  long sum = 0;
  for (int i = 0; i < turns; ++i)
    if (i % 3 == 0) sum += i;
  return sum;
}
static_assert(busy(60000) > 0);

struct Version {
  int major, minor;
  auto operator<=>(const Version &) const = default;
  constexpr virtual ~Version() { if (major < 0) major = 0; }
  constexpr Version(int a, int b) : major(a), minor(b) {}
};
struct Bits { unsigned low : 3 = 5; bool on : 1 = true; };
struct Point { int x, y; };
template <class T> concept Small = sizeof(T) < 8 && requires(T t) { t < t || t > t; };
int size(Small auto v) { return v > 0 ? 1 : 2; }
int size(auto v) requires(!Small<decltype(v)>) { return v > 0 ? 3 : 4; }
template <auto N, auto Test = [](int v) { return v > 1 && v < 9; }> int tested(int v) { return Test(v) ? N : 0; }
template <class T> constexpr auto below = [](T v) { return v < T(2) ? 1 : 0; };
template <class... F> struct Overloaded : F... { using F::operator()...; };
decltype(auto) either(int &a, int &b) { return (a < b ? a : b); }
consteval int twice(int v) { return v > 0 ? 2 * v : 0; }

static void modern(int n) {
  using namespace std::literals;
  Version a{1, n}, b{1, 1};
  if (a < b || (a <=> b) == 0 || 0 < (n <=> 1)) SAY(a != b);
  auto [low, on] = Bits{};
  int cells[2] = {n, 1};
  auto [first, second] = cells;
  if (low > n && on && [=] { return first > second; }()) SAY(1);
  Point named{.x = n > 0 ? 1 : 2, .y = n || on}, parenthesised(n == 1 ? 3 : 4, 0);
  either(named.x, parenthesised.x) = twice(2) > n ? 7 : 8;
  SAY(named.x + named.y + parenthesised.x + size(n) + size(1.0 * n) + tested<5>(n) + below<int>(n));
  auto recursive = [](auto self, auto v) -> int {
    struct Local { static int one(int w) { return w ? 1 : 0; } };
    return v <= 0 ? 0 : Local::one(1) + self(self, v - 1);
  };
  Overloaded choice{[](int v) { return v ? 1 : 2; }, []<class T>(T *p) { return p ? 3 : 4; }};
  SAY(recursive(recursive, n) + recursive(recursive, 1.5) + choice(n) + choice(&n));
  const std::string_view word = n ? "pear"sv : "plum";
  if (word == "pear" && "p"sv != word && word.starts_with('p') && word.find("ar") < 9) SAY(2);
  if (int *p = n ? &n : nullptr; p) [[unlikely]] SAY(3); else [[likely]] { SAY(4); }
  if (auto v = n) [[likely]] SAY(v); else if (auto w{n + 1}) SAY(w);
  while (auto v = n--) [[likely]] if (v == 1) break;
  constexpr int folded = [] { int sum = 0; while (sum < 3) sum++; return sum; }();
  SAY(folded + busy(4));
}

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int v) { SAY(v); return {}; }
    void return_void() {}
    void unhandled_exception() { SAY(-1); }
  };
  std::coroutine_handle<promise_type> handle;
  void finish(int turns) { while (!handle.done() && turns-- > 0) handle(); handle.destroy(); }
};
struct Ready : std::suspend_always { int v; int await_resume() { return v; } };
template <class T> Task produce(T limit) try {
  for (int i : {0, 1, 2}) { // llvm-cov differs: a coroutine is destroyed
    if (co_await Ready{{}, i} == limit) co_return; // llvm-cov differs: a coroutine is destroyed
    switch (co_await Ready{{}, i}) { case 1: co_yield i > 0 ? 5 : 6; } // llvm-cov differs: a coroutine is destroyed
    if (i == 2) throw i;
  }
} catch (char) {
}

int same(int v) { return v; }

int main() {
  SAY(folds() + folds(1) + folds(1, 2.0, 3L) + some(0) + some(1, -1) + some(2, 3));
  SAY(discards(1) + discards(2.5) + discards(0L));
  for (int n = 0; n < 3; ++n) modern(n);
  produce(1).finish(9);
  produce(7.0).finish(9);
  produce(7).finish(2);
  [](int n) -> Task { while (n-- > 0) co_yield n; }(2).finish(9);
}
