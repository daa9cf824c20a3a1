#include "rbt/model/StoredValue.h"

#include <gtest/gtest.h>

namespace rbt::model {
namespace {

using Shown = std::vector<ShownValue>;

class Values : public testing::Test {
protected:
  ShapeId add(const Shape &shape) {
    shapes.push_back(shape);
    return shapes.size() - 1;
  }
  ShapeId record(std::vector<Field> fields) { return add({.fields = std::move(fields)}); }
  Words wordsOf(ShapeId shape, const Shown &fields) {
    return encode(shapes, shape, readStored(shapes, shape, fields).value);
  }

  ShapeTable shapes;
  const ShapeId integer = add(integerShape(32, true));
  const ShapeId byte = add(integerShape(8, false));
  const ShapeId real = add({.kind = ShapeKind::Real, .bits = 64});
  const ShapeId text =
      add({.kind = ShapeKind::Sequence,
           .element = add({.kind = ShapeKind::Character, .bits = 8, .least = 1, .greatest = 255})});
  const ShapeId pointer = add({.kind = ShapeKind::Choice,
                               .fields = {{"nil", record({})}, {"value", integer}},
                               .isOptional = true});
};

TEST_F(Values, CrossAsWordsInPreOrder) {
  const ShapeId root = record({{"name", text}, {"next", pointer}, {"n", integer}});
  const Value value{.items = {{.items = {{'h'}, {'i'}}}, {1, {{7}}}, {9}}};
  const Words words = {2, 'h', 'i', 1, 7, 9};
  EXPECT_EQ(encode(shapes, root, value), words);
  EXPECT_EQ(decode(shapes, root, words), value);
}

TEST_F(Values, AreNotDecodedFromWordsThatEndEarlyOrNameNoAlternative) {
  EXPECT_EQ(decode(shapes, text, Words{3, 'a'}), std::nullopt);
  EXPECT_EQ(decode(shapes, pointer, Words{2, 0}), std::nullopt);
}

TEST_F(Values, TheSimplestIsShortestAndNearestZero) {
  Shape negative = integerShape(32, true);
  negative.greatest = -Word{5};
  const ShapeId pair = add({.kind = ShapeKind::Sequence, .element = add(negative), .minLength = 2});
  const ShapeId root = record({{"pair", pair}, {"next", pointer}, {"name", text}});
  EXPECT_EQ(encode(shapes, root, simplestValue(shapes, root)),
            (Words{2, -Word{5}, -Word{5}, 0, 0}));
}

TEST_F(Values, AreShownSoThatTheyReadBackExactly) {
  const ShapeId root = record({{.name = "name", .shape = text, .lengthName = "size"},
                               {"next", pointer},
                               {"n", integer},
                               {"x", real}});
  const Words words = {2, 'a', 0xFF, 0, -Word{3}, 0x7FF8000000000001};
  const Shown shown = show(shapes, root, *decode(shapes, root, words));
  EXPECT_EQ(shown, (Shown{{"name", "\"a\u00FF\""},
                          {"size", "2"},
                          {"next", "null"},
                          {"n", "-3"},
                          {"x", "\"nan:7ff8000000000001\""}}));
  EXPECT_EQ(wordsOf(root, shown), words);
}

TEST_F(Values, StoredOnesSurviveRenamedAndNewFields) {
  const ShapeId root = record({{"b", integer}, {"renamed", text}, {"added", real}});
  const Shown stored = {{"name", "\"x\""}, {"b", "4"}};
  EXPECT_EQ(wordsOf(root, stored), (Words{4, 1, 'x', 0}));
  EXPECT_EQ(readStored(shapes, root, stored).absent, std::vector<std::string>{"added"});
  EXPECT_EQ(readStored(shapes, root, stored).misfit, "");
}

TEST_F(Values, AStoredOneThatNoLongerFitsIsNamed) {
  EXPECT_EQ(readStored(shapes, record({{"x", byte}}), {{"x", "300"}}).misfit, "x cannot hold 300");
}

TEST_F(Values, StoredObjectsOpenAfterTheyHaveGainedProducersAndCalls) {
  const ShapeId arguments = record({{"n", integer}});
  const auto choice = [&](std::vector<Field> alternatives) {
    return add({.kind = ShapeKind::Choice, .fields = std::move(alternatives)});
  };
  const ShapeId calls = add(
      {.kind = ShapeKind::Sequence, .element = choice({{"push", arguments}, {"pop", record({})}})});
  const ShapeId makers = choice({{"make", arguments}, {"parse", record({{"text", text}})}});
  const ShapeId object = record({{producerName, makers}, {historyName, calls}});
  const ShapeId root = record({{"list", object}});

  EXPECT_EQ(wordsOf(root, {{"list", R"({"n": 5})"}}), (Words{0, 5, 0}));
  EXPECT_EQ(wordsOf(root, {{"list", R"({"made with": {"make": {"n": 5}}, "then": [{"pop": {}}],
                                        "and then": [{"push": {"n": 7}}]})"}}),
            (Words{0, 5, 2, 1, 0, 7}));

  const ShapeId part = record({{"part", record({{"from", arguments}, {giverName, makers}})}});
  EXPECT_EQ(wordsOf(part, {{"part", R"({"from": {"n": 3}, "parse": {"text": "a"}})"}}),
            (Words{3, 1, 1, 'a'}));

  const ShapeId related =
      record({{"node", choice({{"first", record({})}, {unrelatedName, arguments}})}});
  EXPECT_EQ(wordsOf(related, {{"node", R"({"n": 4})"}}), (Words{1, 4}));
}

TEST_F(Values, SwappedParametersAreAlsoTriedByPosition) {
  const ShapeId root = record({{"b", integer}, {"a", integer}});
  EXPECT_EQ(namedByPosition(shapes, root, {{"a", "1"}, {"b", "2"}}),
            (Shown{{"b", "1"}, {"a", "2"}}));
  EXPECT_EQ(namedByPosition(shapes, root, {{"b", "1"}, {"a", "2"}}), std::nullopt);
}

} // namespace
} // namespace rbt::model
