#include "rbt/generate/Keywords.h"
#include "rbt/generate/Relations.h"
#include "rbt/generate/Shrink.h"
#include "rbt/model/Diagnostic.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace rbt::generate {
namespace {

using model::ShapeKind;
using model::Value;

class Generate : public testing::Test {
protected:
  static constexpr std::size_t capacity = 4096;

  ShapeId add(const Shape &shape) {
    shapes.push_back(shape);
    return shapes.size() - 1;
  }
  ShapeId integer() { return add(model::integerShape(32, true)); }
  ShapeId sequenceOf(ShapeId element, std::uint32_t least = 0, std::uint32_t greatest = 64) {
    return add({.kind = ShapeKind::Sequence,
                .element = element,
                .minLength = least,
                .maxLength = greatest});
  }
  ShapeId text() {
    return sequenceOf(add({.kind = ShapeKind::Character, .bits = 8, .least = 1, .greatest = 255}));
  }
  ShapeId recordOf(const std::vector<ShapeId> &parts) {
    Shape record;
    for (const ShapeId part : parts)
      record.fields.push_back({"field" + std::to_string(record.fields.size()), part});
    return add(record);
  }
  ShapeId treeWith(std::size_t pointers) {
    const ShapeId pointer = add({.kind = ShapeKind::Choice, .isOptional = true});
    std::vector<ShapeId> members(pointers, pointer);
    members.push_back(integer());
    const std::vector<model::Field> alternatives = {{"nil", recordOf({})},
                                                    {"node", recordOf(members)}};
    shapes[pointer].fields = alternatives;
    return pointer;
  }
  /// Records of three records, with 3^levels integers in all.
  ShapeId triples(int levels) {
    return levels == 0 ? integer() : recordOf(std::vector(3, triples(levels - 1)));
  }

  void expectValid(ShapeId id, const Value &value) {
    const Shape &shape = shapes[id];
    if (shape.isScalar() && shape.kind != ShapeKind::Real) {
      EXPECT_TRUE(position(shape, value.word) >= position(shape, shape.least) &&
                  position(shape, value.word) <= position(shape, shape.greatest));
    } else if (shape.kind == ShapeKind::Real) {
      EXPECT_TRUE(std::isfinite(asReal(value.word)));
    } else if (shape.kind == ShapeKind::Sequence) {
      EXPECT_GE(value.items.size(), shape.minLength);
      EXPECT_LE(value.items.size(), shape.maxLength);
    }
    for (std::size_t i = 0; i < value.items.size(); ++i) {
      if (shape.order == model::Order::Ascending && i > 0)
        EXPECT_LT(std::int64_t(value.items[i - 1].word), std::int64_t(value.items[i].word));
      expectValid(shape.kind == ShapeKind::Sequence ? shape.element
                  : shape.kind == ShapeKind::Choice ? shape.fields[value.word].shape
                                                    : shape.fields[i].shape,
                  value.items[i]);
    }
  }

  std::vector<Value> catalogueOf(ShapeId root) {
    Generator generator(shapes, root, dictionary, random, capacity);
    std::vector<Value> inputs;
    runCatalogue(shapes, root, generator, random,
                 {[](const auto &, const auto &) { return 0; },
                  [&](const Value &input, std::string_view) {
                    inputs.push_back(input);
                    return true;
                  }});
    return inputs;
  }

  static std::string textOf(const Value &value) {
    std::string characters;
    for (const Value &item : value.items)
      characters += static_cast<char>(item.word);
    return characters;
  }

  ShapeTable shapes;
  Dictionary dictionary;
  Random random{1};
};

TEST_F(Generate, EveryDescendantOfAValueIsAValueOfItsShape) {
  const ShapeId sorted = sequenceOf(integer());
  shapes[sorted].order = model::Order::Ascending;
  shapes[sorted].uniqueness = model::Uniqueness::Elements;
  const ShapeId month = add({.kind = ShapeKind::Integer, .bits = 8, .least = 1, .greatest = 12});
  const ShapeId real = add({.kind = ShapeKind::Real, .bits = 32, .finite = true});
  const ShapeId root = recordOf({month, text(), sorted, sequenceOf(month, 3, 3), real, treeWith(2),
                                 sequenceOf(recordOf({month, text()}), 1, 4)});
  dictionary.addString("keyword");
  dictionary.addInteger(1000);
  Generator generator(shapes, root, dictionary, random, capacity);
  Words buffer(capacity);
  Input parent(shapes, root, {buffer.data(), buffer.data() + generator.draw(buffer.data())});
  for (int generation = 0; generation < 2000 && !HasFailure(); ++generation) {
    const Words words(buffer.data(),
                      buffer.data() + generator.mutate(parent, parent, buffer.data()));
    const Value value = model::decode(shapes, root, words).value();
    EXPECT_EQ(model::encode(shapes, root, value), words);
    expectValid(root, value);
    parent = Input(shapes, root, words);
  }
}

TEST_F(Generate, TreesWithManyPointersStaySmall) {
  const ShapeId root = recordOf({treeWith(5)});
  Generator generator(shapes, root, dictionary, random, capacity);
  Words buffer(capacity);
  for (int i = 0; i < 200; ++i)
    EXPECT_LE(generator.draw(buffer.data()), 256U);
}

TEST_F(Generate, LeastSizesAreThoseOfTheSimplestValues) {
  const ShapeId mixed = recordOf({integer(), text(), sequenceOf(treeWith(2), 3), recordOf({})});
  const ShapeId large = triples(11);
  const ShapeId vast = triples(60);
  LeastSizes sizes(shapes);
  EXPECT_EQ(sizes.of(mixed), 6U);
  EXPECT_EQ(model::encode(shapes, mixed, model::simplestValue(shapes, mixed)).size(), 6U);
  EXPECT_EQ(sizes.of(large), 177147U);
  EXPECT_EQ(sizes.of(vast), LeastSizes::beyondCounting);
}

TEST_F(Generate, RefusesAShapeWhoseSimplestValueExceedsTheCapacity) {
  const ShapeId root = triples(11);
  const Dictionary none;
  Random stream(1);
  EXPECT_THROW(Generator(shapes, root, none, stream, 177146), model::InputError);
  EXPECT_EQ(Generator(shapes, root, none, stream, 177147).draw().size(), 177147U);
}

TEST_F(Generate, NeverMakesAnOptionalPartThatCannotFit) {
  const ShapeId vast = triples(60);
  const ShapeId pointer = add({.kind = ShapeKind::Choice,
                               .fields = {{"nil", recordOf({})}, {"object", vast}},
                               .isOptional = true});
  const ShapeId root = recordOf({pointer, sequenceOf(vast), integer()});
  const Dictionary none;
  Random stream(1);
  Generator generator(shapes, root, none, stream, capacity);
  std::set<Words> made;
  for (int i = 0; i < 200; ++i) {
    const Input parent(shapes, root, generator.draw());
    made.insert({parent.words, generator.mutate(parent, parent)});
  }
  const auto take = [&](const Value &value, std::string_view) {
    made.insert(model::encode(shapes, root, value));
    return true;
  };
  runCatalogue(shapes, root, generator, stream,
               {[](const std::string &, const std::string &) { return 0; }, take});
  EXPECT_GT(made.size(), 50U);
  for (const Words &words : made)
    EXPECT_EQ(words, (Words{0, 0, words.back()}));
}

TEST_F(Generate, MutantsTakeWholePartsOfTheSameShape) {
  const ShapeId call =
      add({.kind = ShapeKind::Choice, .fields = {{"set", recordOf({integer(), integer()})}}});
  const ShapeId root = recordOf({sequenceOf(call)});
  Generator generator(shapes, root, dictionary, random, capacity);
  const Input parent(shapes, root, {1, 0, 1, 2});
  const Input donor(shapes, root, {1, 0, 918273, 645546});
  std::set<Words> made;
  for (int i = 0; i < 1000; ++i)
    made.insert(generator.mutate(parent, donor));
  EXPECT_TRUE(made.contains(donor.words));
  EXPECT_TRUE(made.contains({2, 0, 1, 2, 0, 918273, 645546}));
}

TEST_F(Generate, TextsGainWholeCodePointsAndKeepTheirEnd) {
  const ShapeId root = recordOf({text()});
  Generator generator(shapes, root, dictionary, random, capacity);
  generator.usualLength = 2;
  generator.slack = 4;
  const Input parent(shapes, root, {2, '[', ']'});
  bool found = false;
  for (int i = 0; i < 200'000 && !found; ++i)
    found = generator.mutate(parent, parent) == Words{5, '[', 0xE2, 0x80, 0xA8, ']'};
  EXPECT_TRUE(found);
}

TEST_F(Generate, DrawsMakeKeysThatAreInTheirTable) {
  const ShapeId table = sequenceOf(recordOf({text(), integer()}));
  shapes[table].uniqueness = model::Uniqueness::Keys;
  const ShapeId root = recordOf({table, text()});
  Generator generator(shapes, root, dictionary, random, capacity);
  Words buffer(capacity);
  int present = 0;
  for (int i = 0; i < 1000; ++i) {
    const Value input =
        model::decode(shapes, root, {buffer.data(), generator.draw(buffer.data())}).value();
    std::set<std::string> keys;
    for (const Value &pair : input.items[0].items)
      EXPECT_TRUE(keys.insert(textOf(pair.items[0])).second);
    present += input.items[1].items.size() > 2 && keys.contains(textOf(input.items[1]));
  }
  EXPECT_GT(present, 10);
}

TEST_F(Generate, SequencesWithOneLengthAreEquallyLong) {
  const ShapeId root = recordOf({sequenceOf(integer()), sequenceOf(integer())});
  shapes[root].fields[0].lengthName = shapes[root].fields[1].lengthName = "n";
  Value value{0, {{0, {{1}, {2}, {3}}}, {0, {{7}}}}};
  normalize(shapes, root, value);
  EXPECT_EQ(value.items[1], (Value{0, {{7}, {7}, {7}}}));
}

TEST_F(Generate, ASetGrowsByNewElements) {
  const ShapeId set = sequenceOf(integer());
  shapes[set].uniqueness = model::Uniqueness::Elements;
  const Input input(shapes, set, {1, 5});
  EXPECT_EQ(resized(shapes, input.words, input.containers.front(), 3), (Words{3, 5, 6, 7}));
}

TEST_F(Generate, TwoNumbersMeetInEveryOrderAndAtEveryLimit) {
  std::set<std::pair<int, int>> pairs;
  for (const Value &input : catalogueOf(recordOf({integer(), integer()})))
    pairs.emplace(input.items[0].word, input.items[1].word);
  for (const int x : {INT32_MIN, 0, INT32_MAX})
    for (const int y : {INT32_MIN, 0, INT32_MAX})
      EXPECT_TRUE(pairs.contains({x, y})) << x << ", " << y;
  for (const std::int64_t d : {-1, 0, 1})
    EXPECT_TRUE(std::ranges::any_of(
        pairs, [&](auto p) { return p.second > 1 && p.second < 99 && p.first == p.second + d; }));
}

TEST_F(Generate, TwoStringsAreEqualEmptyAndEqualButForCase) {
  std::set<std::pair<std::string, std::string>> pairs;
  for (const Value &input : catalogueOf(recordOf({text(), text()})))
    pairs.emplace(textOf(input.items[0]), textOf(input.items[1]));
  EXPECT_TRUE(pairs.contains({"", ""}));
  EXPECT_TRUE(pairs.contains({"abc", "abc"}));
  EXPECT_TRUE(pairs.contains({"abc", "ABC"}));
  EXPECT_TRUE(pairs.contains({std::string(64, 'a'), std::string(64, 'a')}));
}

TEST_F(Generate, AKeyIsPresentInATableAndAbsentFromIt) {
  std::set<bool> memberships;
  for (const Value &input : catalogueOf(recordOf({sequenceOf(recordOf({text()})), text()})))
    if (input.items[0].items.size() > 1 && !input.items[1].items.empty())
      memberships.insert(std::ranges::count(input.items[0].items, Value{0, {input.items[1]}}) > 0);
  EXPECT_EQ(memberships.size(), 2U);
}

TEST_F(Generate, ShrinkingGivesTheShortestThenTheNearestToZero) {
  const ShapeId root = sequenceOf(integer());
  const auto hasLarge = [](const Value &value) {
    return std::ranges::any_of(value.items,
                               [](auto &item) { return std::int64_t(item.word) > 1000; });
  };
  const Value start{0, {{7}, {123456}, {Word(-3)}, {99999}}};
  EXPECT_EQ(shrink(shapes, root, start, dictionary, 1000, hasLarge), (Value{0, {{1001}}}));
}

TEST_F(Generate, TheArgumentsOfAnEarlierCallShrinkIntoTheLast) {
  const ShapeId number = integer();
  const ShapeId call = add(
      {.kind = model::ShapeKind::Choice, .fields = {{"take", add({.fields = {{"at", number}}})}}});
  const ShapeId root = add({.fields = {{"earlier calls", sequenceOf(call)}, {"at", number}}});
  const auto takesFourth = [](const Value &value) {
    return value.items[1].word == 4 || std::ranges::any_of(value.items[0].items, [](auto &made) {
             return made.items[0].items[0].word == 4;
           });
  };
  const Value earlier{0, {{0, {{4}}}}};
  EXPECT_EQ(shrink(shapes, root, {0, {{0, {earlier}}, {9}}}, dictionary, 1000, takesFourth),
            (Value{0, {{}, {4}}}));
}

TEST_F(Generate, EqualValuesShrinkTogether) {
  const auto areEqual = [](const Value &value) {
    return value.items[0] == value.items[1] && value.items[0].word != 0;
  };
  EXPECT_EQ(shrink(shapes, recordOf({integer(), integer()}), {0, {{777}, {777}}}, dictionary, 1000,
                   areEqual),
            (Value{0, {{1}, {1}}}));
}

TEST_F(Generate, BytesShrinkWithTheLengthsThatCountThem) {
  // The size of the rest, then records that each begin with their own. One of them must be {42}.
  const auto hasRecord = [](const Value &value) {
    const std::vector<Value> &bytes = value.items;
    bool found = false;
    std::size_t at = 1;
    for (; at < bytes.size(); at += 1 + bytes[at].word)
      found |= bytes[at].word == 1 && at + 1 < bytes.size() && bytes[at + 1].word == 42;
    return found && at == bytes.size() && bytes[0].word == at - 1;
  };
  const Value start{0, {{9}, {6}, {99}, {99}, {99}, {99}, {99}, {99}, {1}, {42}}};
  EXPECT_EQ(shrink(shapes, sequenceOf(add(model::integerShape(8, false))), start, dictionary, 1000,
                   hasRecord),
            (Value{0, {{2}, {1}, {42}}}));
}

TEST(Keywords, AreTheLastWordsOfConstants) {
  const std::vector<std::string> words = keywordsIn("kind == TOKEN_WHILE");
  EXPECT_EQ(std::set(words.begin(), words.end()), (std::set<std::string>{"WHILE", "while"}));
}

TEST_F(Generate, DrawsAKeywordAsAWholeKey) {
  const ShapeId keys = sequenceOf(text(), 1, 1);
  Dictionary keywords;
  keywords.addString("timeout");
  Random source(1);
  Generator generator(shapes, keys, keywords, source, capacity);
  const Words wanted = {1, 7, 't', 'i', 'm', 'e', 'o', 'u', 't'};
  int matches = 0;
  for (int i = 0; i < 100; ++i)
    matches += model::encode(shapes, keys, generator.drawValue(keys)) == wanted;
  EXPECT_GT(matches, 10);
  EXPECT_LT(matches, 50);
}

} // namespace
} // namespace rbt::generate
