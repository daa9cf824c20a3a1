#include "rbt_memory.h"
#include "rbt_unbounded.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <sys/mman.h>

namespace {

class Value : public testing::Test {
protected:
  void SetUp() override {
    rbt_arena_used = 0;
    rbt_view = {};
    rbt_begin_check();
  }

  std::vector<long> draw() {
    std::vector<long> numbers(random() % 40);
    std::ranges::generate(numbers, [&] { return static_cast<long>(random() % 30) - 15; });
    return numbers;
  }

  std::mt19937 random{1};
};

std::string shown(rbt_value value, std::size_t capacity = 256) {
  std::vector<char> text(capacity);
  rbt_show(text.data(), capacity, value);
  return text.data();
}

rbt_value sequenceOf(const std::vector<long> &numbers) {
  rbt_value sequence = rbt_new_sequence(0);
  for (const long number : numbers)
    rbt_append(&sequence, rbt_of_int(number));
  return sequence;
}

std::vector<long> numbersOf(rbt_value collection) {
  std::vector<long> numbers(collection.size);
  for (int index = 0; index < collection.size; ++index)
    numbers[index] = static_cast<long>(rbt_to_int(collection.as.items[index]));
  return numbers;
}

/// The fault so far, which it clears.
std::string takeFault() { return rbt_fault ? std::exchange(rbt_fault, nullptr) : ""; }

TEST_F(Value, SetsAgreeWithTheStandardLibrary) {
  for (int round = 0; round < 300; ++round) {
    const std::vector<long> left = draw(), right = draw();
    const std::set<long> a(left.begin(), left.end()), b(right.begin(), right.end());
    const rbt_value x = rbt_elems(sequenceOf(left)), y = rbt_elems(sequenceOf(right));
    std::vector<long> either, both, onlyLeft;
    std::ranges::set_union(a, b, std::back_inserter(either));
    std::ranges::set_intersection(a, b, std::back_inserter(both));
    std::ranges::set_difference(a, b, std::back_inserter(onlyLeft));
    EXPECT_EQ(numbersOf(rbt_union(x, y)), either);
    EXPECT_EQ(numbersOf(rbt_inter(x, y)), both);
    EXPECT_EQ(numbersOf(rbt_diff(x, y)), onlyLeft);
    EXPECT_EQ(rbt_subset(x, y), onlyLeft.empty());
    EXPECT_EQ(rbt_contains(x, rbt_of_int(3)), a.contains(3));
    EXPECT_EQ(rbt_compare(sequenceOf(left), sequenceOf(right)) < 0, left < right);
  }
  EXPECT_EQ(takeFault(), "");
}

TEST_F(Value, TheLastValueOfAKeyCounts) {
  for (int round = 0; round < 300; ++round) {
    const std::vector<long> items = draw();
    std::map<long, long> expected;
    for (std::size_t at = 0; at + 1 < items.size(); at += 2)
      expected[items[at]] = items[at + 1];
    const rbt_value map = rbt_into_map(sequenceOf(items));
    ASSERT_EQ(map.size, std::ssize(expected));
    for (const auto &[key, value] : expected)
      EXPECT_TRUE(rbt_to_int(rbt_apply(map, rbt_of_int(key))) == value);
  }
}

TEST_F(Value, IntegersReportOverflowInsteadOfWrapping) {
  const rbt_int half = rbt_int{1} << 126, least = -half - half;
  EXPECT_TRUE(rbt_add(half, half - 1) == ~least);
  EXPECT_TRUE(rbt_multiply(rbt_int{1} << 63, -(rbt_int{1} << 63)) == -half);
  EXPECT_TRUE(rbt_rem(least, -1) == 0);
  EXPECT_EQ(takeFault(), "");
  const std::function<rbt_int()> tooLarge[] = {
      [&] { return rbt_add(half, half); },   [&] { return rbt_negate(least); },
      [&] { return rbt_multiply(half, 2); }, [&] { return rbt_divide(least, -1); },
      [] { return rbt_shift_left(1, 127); }, [] { return rbt_floor(1e300); }};
  for (const auto &operation : tooLarge) {
    operation();
    EXPECT_EQ(takeFault(), RBT_OVERFLOW);
  }
}

TEST_F(Value, AHugeCollectionIsTooCostlyAndEmpty) {
  EXPECT_EQ(rbt_range(0, rbt_int{1} << 100).size, 0);
  EXPECT_EQ(rbt_fault, rbt_too_costly);
}

TEST_F(Value, TheEndOfACheckFreesItsValuesAndForgetsItsResults) {
  const rbt_int key[] = {1, 5};
  rbt_int known = 0;
  rbt_range(1, 10000);
  rbt_remember(key, 2, 8);
  EXPECT_TRUE(rbt_recall(key, 2, &known) && known == 8);
  rbt_end_check(1);
  EXPECT_EQ(rbt_arena_used, 0U);
  rbt_begin_check();
  EXPECT_FALSE(rbt_recall(key, 2, &known));
}

TEST_F(Value, IsShownInTheSpecificationLanguage) {
  const rbt_value record = rbt_record("id tag", 2, rbt_of_int(-(rbt_int{1} << 70)), rbt_nil());
  EXPECT_EQ(shown(rbt_map(2, rbt_of_string("a\"\n"), record)),
            R"({"a\"\012" -> (id: -1180591620717411303424, tag: nil)})");
  EXPECT_EQ(shown(rbt_sequence(3, rbt_of_real(0.1), rbt_of_enumerator(1, "red green"), rbt_map(0))),
            "[0.1, <green>, {->}]");
  EXPECT_EQ(shown(rbt_range(1, 1000), 12), "{1, 2, 3...");
}

TEST_F(Value, AViewKeepsTheBytesFromBeforeTheCall) {
  int array[3] = {1, -2, 3};
  const rbt_int second = RBT_ADDRESS(array + 1);
  rbt_view_object("array", array, 3, sizeof *array);
  rbt_view_before_call();
  array[1] = 7;
  EXPECT_TRUE(rbt_load_signed(second, 4, RBT_BEFORE) == -2);
  EXPECT_TRUE(rbt_load_signed(second, 4, RBT_NOW) == 7);
  const rbt_int onlySecond[] = {second, 4, 1, 1, -1},
                everyOther[] = {RBT_ADDRESS(array), 4, 2, 8, -1};
  EXPECT_TRUE(rbt_preserved(1, onlySecond, ""));
  EXPECT_FALSE(rbt_preserved(1, everyOther, ""));
  rbt_broken(RBT_BROKEN_FRAME, "assigns", "f.c", 1);
  rbt_explain_change();
  EXPECT_STREQ(rbt_breach.detail, "element 1 of array has changed");
}

TEST_F(Value, NothingBesideABuiltObjectIsValid) {
  int block[8] = {};
  const rbt_int start = RBT_ADDRESS(block + 2);
  rbt_view_object("array", block + 2, 3, sizeof *block);
  EXPECT_TRUE(rbt_valid(start, 12, RBT_TO_WRITE, RBT_NOW));
  EXPECT_TRUE(rbt_valid(0, 0, RBT_TO_WRITE, RBT_NOW));
  EXPECT_FALSE(rbt_valid(0, 4, RBT_TO_WRITE, RBT_NOW));
  EXPECT_FALSE(rbt_valid(start, 16, RBT_TO_WRITE, RBT_NOW));
  EXPECT_FALSE(rbt_valid(start + 12, 4, RBT_TO_WRITE, RBT_NOW));
  EXPECT_FALSE(rbt_valid(start - 4, 4, RBT_TO_WRITE, RBT_NOW));
}

TEST_F(Value, AReadOfInvalidMemoryMakesAFalseVerdictTheSpecifications) {
  const int unknown = 5;
  EXPECT_TRUE(rbt_load_signed(RBT_ADDRESS(&unknown), 4, RBT_NOW) == 5);
  EXPECT_TRUE(rbt_load_signed(8, 4, RBT_NOW) == 0);
  EXPECT_EQ(takeFault(), "");
  rbt_broken(RBT_BROKEN_POST, "ensures", "f.c", 1);
  EXPECT_EQ(rbt_breach.kind, RBT_NOT_EVALUATED);
}

TEST_F(Value, OnlyMappedMemoryIsValidAndOnlyWritableMemoryToWrite) {
  constexpr long page = 4096;
  char *const pages = static_cast<char *>(
      mmap(nullptr, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  munmap(pages + page, page);
  mprotect(pages + 2 * page, page, PROT_READ);
  const rbt_int start = RBT_ADDRESS(pages);
  EXPECT_TRUE(rbt_valid(start, page, RBT_TO_WRITE, RBT_BEFORE));
  EXPECT_FALSE(rbt_valid(start, page + 1, RBT_TO_READ, RBT_BEFORE));
  EXPECT_FALSE(rbt_valid(start, 3 * page, RBT_TO_READ, RBT_BEFORE));
  EXPECT_TRUE(rbt_valid(start + 2 * page, 8, RBT_TO_READ, RBT_BEFORE));
  EXPECT_FALSE(rbt_valid(start + 2 * page, 8, RBT_TO_WRITE, RBT_BEFORE));
  munmap(pages, 3 * page);
}

TEST_F(Value, TrialsTakeLandmarksThatTurnUpMeanwhileAndOneOtherValue) {
  std::set<long> tried;
  for (rbt_trials trials = RBT_NO_TRIALS; rbt_try_integer(&trials, 0, 100, 1);) {
    tried.insert(static_cast<long>(trials.integer));
    rbt_landmark(1);
    if (trials.integer == 0)
      rbt_landmark(100);
  }
  EXPECT_EQ(tried, (std::set<long>{0, 1, 2, 99, 100}));
}

TEST_F(Value, ObjectsAreResizedAndOverlapped) {
  char first[] = {'a', 'b'}, second[] = {'x', 'y', 'z'}, longer[4] = {}, block[6] = {};
  rbt_view_object("first", first, 2, 1);
  rbt_view_object("second", second, 3, 1);
  rbt_view_resized("first", first, longer, 4, 1);
  EXPECT_EQ(rbt_overlap_size(longer, second, 4), 0U);
  EXPECT_EQ(rbt_overlap_size(longer, second, -1), 5U);
  EXPECT_EQ(rbt_view_overlapping(block, longer, second, -1), block + 1);
  EXPECT_STREQ(block, "xabbb");
}

} // namespace
