// libFuzzer's side of the fault benchmark: the contracts of subjects.sofl as assertions. An input
// outside `pre` is skipped. The variable MUTANT names the function to fuzz.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <set>
#include <string>
#include <vector>

namespace {

using Data = FuzzedDataProvider;
using Integers = std::vector<int>;

template <class T> std::vector<T> take(Data &data, std::size_t count) {
  std::vector<T> values(count);
  for (T &value : values)
    value = data.ConsumeIntegral<T>();
  return values;
}

template <class T> std::vector<T> takeRest(Data &data) {
  return take<T>(data, data.remaining_bytes() / sizeof(T));
}

bool isIncreasing(const Integers &a) {
  return std::ranges::adjacent_find(a, std::greater_equal()) == a.end();
}

void check_search(Data &data, long (*f)(const int *, size_t, int)) {
  const int key = data.ConsumeIntegral<int>();
  const Integers a = takeRest<int>(data);
  if (!std::ranges::is_sorted(a))
    return;
  const long at = f(a.data(), a.size(), key);
  assert(std::ranges::count(a, key) ? 0 <= at && at < std::ssize(a) && a[at] == key : at == -1);
}

void check_lower_bound(Data &data, size_t (*f)(const int *, size_t, int)) {
  const int key = data.ConsumeIntegral<int>();
  const Integers a = takeRest<int>(data);
  if (std::ranges::is_sorted(a))
    assert(f(a.data(), a.size(), key) == size_t(std::ranges::lower_bound(a, key) - a.begin()));
}

void check_sort(Data &data, void (*f)(int *, size_t)) {
  const Integers old = takeRest<int>(data);
  Integers a = old;
  f(a.data(), a.size());
  assert(std::ranges::is_sorted(a) && std::ranges::is_permutation(a, old));
}

void check_unique(Data &data, size_t (*f)(int *, size_t)) {
  Integers a = takeRest<int>(data);
  if (!std::ranges::is_sorted(a))
    return;
  const std::set<int> old(a.begin(), a.end());
  const size_t kept = f(a.data(), a.size());
  assert(kept <= a.size() && std::equal(a.begin(), a.begin() + kept, old.begin(), old.end()));
}

void check_common(Data &data, size_t (*f)(const int *, size_t, const int *, size_t)) {
  const size_t n = data.ConsumeIntegralInRange<size_t>(0, data.remaining_bytes() / sizeof(int));
  const Integers a = take<int>(data, n);
  const Integers b = takeRest<int>(data);
  if (!isIncreasing(a) || !isIncreasing(b))
    return;
  const size_t count = std::ranges::count_if(a, [&](int v) { return std::ranges::count(b, v); });
  assert(f(a.data(), a.size(), b.data(), b.size()) == count);
}

void check_sift_up(Data &data, void (*f)(int *, size_t)) {
  const Integers old = takeRest<int>(data);
  if (old.empty() || !std::is_heap(old.begin(), old.end() - 1))
    return;
  Integers heap = old;
  f(heap.data(), heap.size());
  assert(std::ranges::is_heap(heap) && std::ranges::is_permutation(heap, old));
}

void check_dot(Data &data, long (*f)(const short *, const short *, size_t)) {
  const size_t n = data.remaining_bytes() / (2 * sizeof(short));
  const std::vector<short> a = take<short>(data, n);
  const std::vector<short> b = take<short>(data, n);
  assert(f(a.data(), b.data(), n) == std::inner_product(a.begin(), a.end(), b.begin(), 0L));
}

void check_triangle(Data &data, int (*f)(int, int, int)) {
  const Integers sides = take<int>(data, 3);
  const long a = sides[0], b = sides[1], c = sides[2];
  const bool isTriangle = a > 0 && b > 0 && c > 0 && a + b > c && a + c > b && b + c > a;
  assert(f(a, b, c) == (isTriangle ? 4 - std::ssize(std::set{a, b, c}) : 0));
}

void check_month_days(Data &data, int (*f)(int, int)) {
  const int year = data.ConsumeIntegralInRange(1, 9999);
  const int month = data.ConsumeIntegralInRange(1, 12);
  const bool isLeap = year % 400 == 0 || (year % 4 == 0 && year % 100 != 0);
  const bool isShort = month == 4 || month == 6 || month == 9 || month == 11;
  assert(f(year, month) == (month == 2 ? 28 + isLeap : 31 - isShort));
}

void check_add_saturated(Data &data, int (*f)(int, int)) {
  const Integers v = take<int>(data, 2);
  assert(f(v[0], v[1]) == std::clamp(long{v[0]} + v[1], -2147483648L, 2147483647L));
}

void check_square_root(Data &data, unsigned (*f)(unsigned)) {
  const unsigned x = data.ConsumeIntegral<unsigned>();
  const unsigned __int128 root = f(x);
  assert(root * root <= x && x < (root + 1) * (root + 1));
}

void check_tax(Data &data, long (*f)(long)) {
  const long income = data.ConsumeIntegralInRange(0L, 1000000000L);
  assert(f(income) == (income <= 12570   ? 0
                       : income <= 50270 ? (income - 12570) / 5
                       : income < 125140 ? 7540 + (income - 50270) * 2 / 5
                                         : 42516 + (income - 125140) * 9 / 20));
}

void check_utf8_length(Data &data, int (*f)(unsigned)) {
  const unsigned code = data.ConsumeIntegral<unsigned>();
  const bool isInvalid = (code >= 0xD800 && code <= 0xDFFF) || code > 0x10FFFF;
  assert(f(code) == (isInvalid ? 0 : 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)));
}

void check_overlap(Data &data, int (*f)(int, int, int, int)) {
  const Integers v = take<int>(data, 4);
  if (0 <= v[0] && v[0] <= v[1] && 0 <= v[2] && v[2] <= v[3])
    assert(f(v[0], v[1], v[2], v[3]) == std::max(0, std::min(v[1], v[3]) - std::max(v[0], v[2])));
}

void check_has_suffix(Data &data, int (*f)(const char *, const char *)) {
  const std::string text = data.ConsumeRandomLengthString().c_str();
  const std::string suffix = data.ConsumeRemainingBytesAsString().c_str();
  assert(bool(f(text.c_str(), suffix.c_str())) == text.ends_with(suffix));
}

void check_packet_kind(Data &data, int (*f)(const unsigned char *, size_t, unsigned)) {
  const unsigned check = data.ConsumeIntegral<unsigned>();
  const std::vector<unsigned char> bytes = data.ConsumeRemainingBytes<unsigned char>();
  if (check != std::accumulate(bytes.begin(), bytes.end(), 0U) * 257 + 40961)
    return;
  const bool isFramed = bytes.size() >= 3 && bytes[0] == 126;
  assert(f(bytes.data(), bytes.size(), check) == (isFramed ? 1 + (bytes[1] + bytes[2] > 255) : 0));
}

template <class Function> Function &functionOf(void (&)(Data &, Function *));

} // namespace

// mutants.inc has a line MUTANT(subject, name) for each function.
#define MUTANT(subject, name)                                                                      \
  extern "C" std::remove_reference_t<decltype(functionOf(check_##subject))> name;
#include "mutants.inc"
#undef MUTANT

static void (*checkNamed(const std::string &wanted))(Data &) {
#define MUTANT(subject, name)                                                                      \
  if (wanted == #name)                                                                             \
    return [](Data &data) { check_##subject(data, name); };
#include "mutants.inc"
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static const auto check = checkNamed(std::getenv("MUTANT"));
  Data data(bytes, size);
  check(data);
  return 0;
}
