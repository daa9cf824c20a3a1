// The steps of directed work that need no run: reading a trace, copying operands, mending
// checksums.
#include "HandmadeUnit.h"

#include "checksums/Checksum.h"
#include "directed/OperandCopy.h"
#include "directed/Variants.h"

namespace rbt::search {
namespace {

using model::AtomOperator;

/// A sequence as words.
Words wordsOfText(std::string_view text) {
  Words words = {text.size()};
  for (const char character : text)
    words.push_back(static_cast<unsigned char>(character));
  return words;
}

TEST_F(HandmadeUnit, ASelectorFindsItsCaseAmongRanges) {
  const auto minus = [](Word number) { return -number; };
  tables.probes.atoms.push_back(
      {.op = AtomOperator::Switch,
       .whenFalse = 9,
       .cases = {{70, 79, 1}, {minus(2), 2, 2}, {5, 5, 3}, {minus(8), minus(8), 4}}});
  const model::Atom &atom = load().probes.atoms[0];
  const std::map<Word, ProbeId> outcomes = {{75, 1},       {minus(1), 2}, {0, 2}, {2, 2}, {5, 3},
                                            {minus(8), 4}, {minus(3), 9}, {3, 9}, {80, 9}};
  for (const auto &[selector, outcome] : outcomes)
    EXPECT_EQ(outcomeOf(atom, {.kind = RBT_SIGNED, .left = selector}), outcome) << selector;
  EXPECT_TRUE(differenceFor(atom, {.kind = RBT_SIGNED}, 4) == -8);
  EXPECT_TRUE(differenceFor(atom, {.kind = RBT_SIGNED}, 9) == 80);
}

TEST_F(HandmadeUnit, TracesDivergeAtTheFirstOutcomeThatDiffers) {
  addCondition("a < 0");
  addCondition("b < 0");
  const std::vector<Log> usual = {{.atom = 0, .outcome = 1, .left = 1}, {.atom = 1}};
  const std::vector<Log> other = {{.atom = 0, .outcome = 1, .left = 2}, {.atom = 1, .outcome = 1}};
  EXPECT_EQ(firstDivergence(tables.probes, usual, other), 1U);
  EXPECT_EQ(firstDivergence(tables.probes, usual, usual), 2U);
}

TEST_F(HandmadeUnit, AnOperandIsReplacedInEachPlaceAndInAllAtOnce) {
  for (const char *name : {"a", "b", "c"})
    addInteger(name);
  const model::ShapeTable &shapes = tables.units.shapes;
  std::vector<Words> candidates;
  copyNumber(shapes, {shapes, 0, {7, 8, 7}}, RBT_SIGNED, 7, 1234, candidates);
  EXPECT_EQ(candidates, (std::vector<Words>{{1234, 8, 7}, {7, 8, 1234}, {1234, 8, 1234}}));
}

TEST_F(HandmadeUnit, ATextIsReplacedInEitherCase) {
  addParameter("line", addBytes());
  const model::ShapeTable &shapes = tables.units.shapes;
  std::vector<Words> candidates;
  copyText(shapes, {shapes, 0, wordsOfText("-Ab-")}, "ab", "get", candidates);
  EXPECT_EQ(candidates, (std::vector{wordsOfText("-get-"), wordsOfText("-GET-")}));
}

TEST_F(HandmadeUnit, AChecksumAtTheEndIsFoundAndMendedInALongerInput) {
  addParameter("frame", addBytes());
  const model::ShapeTable &shapes = tables.units.shapes;
  Checksum checksum(0, 0, {shapes, 0, {4, 1, 2, 0, 3}}, 2, {.digits = 2}, {Correction::Copy});
  checksum.stored = Checksum::Side::Right;
  const generate::Input longer(shapes, 0, {6, 1, 2, 9, 9, 0, 3});
  const Operands operands{.left = 0x1234, .right = 3};
  EXPECT_EQ(checksum.placesIn(shapes, longer, operands, 0), Checksum::Places{4});
  EXPECT_EQ(checksum.rewritten(shapes, longer, 4, operands), (Words{6, 1, 2, 9, 9, 0x12, 0x34}));
}

TEST_F(HandmadeUnit, ASumInHexadecimalWrapsAround) {
  addParameter("sentence", addBytes());
  const model::ShapeTable &shapes = tables.units.shapes;
  const generate::Input input(shapes, 0, wordsOfText("x*F0"));
  const Checksum checksum(0, 0, input, 2, {.digits = 2, .alphabet = "0123456789ABCDEF"},
                          {Correction::Sum});
  EXPECT_EQ(checksum.rewritten(shapes, input, 2, {.left = 0x1B}), wordsOfText("x*0B"));
}

TEST_F(HandmadeUnit, ANumberThatMadeATestSlowIsKeptSmall) {
  addInteger("rounds");
  addInteger("key");
  UnitContext &context = load();
  NumberLimiter limiter(context, 0);
  const NumberLimiter::Trials trials = limiter.trialsFor({1 << 30, 5});
  const model::ShapeId rounds = context.shapes[0].fields[0].shape;
  ASSERT_EQ(trials.suspects, (std::vector{noId, rounds}));
  EXPECT_EQ(trials.inputs[1], (Words{1 << 30, 5}));
  limiter.blame(rounds);
  EXPECT_EQ(limiter.shapes()[rounds].greatest, 1U << 14);
  limiter.spend(1);
  EXPECT_EQ(limiter.shapes()[rounds].greatest, Word{INT32_MAX});
}

TEST_F(HandmadeUnit, VariantsFailEachAllocationAndTurnEachOptionalPart) {
  const auto optionalOf = [&](model::Word least, model::Word greatest) {
    model::Shape number = model::integerShape(32, false);
    number.least = least;
    number.greatest = greatest;
    return addShape({.kind = model::ShapeKind::Choice,
                     .fields = {{"nil", addShape({})}, {"value", addShape(number)}},
                     .isOptional = true});
  };
  addParameter("callback", optionalOf(7, 7));
  const model::ShapeId mishap = optionalOf(1, 2);
  tables.units.shapes[0].fields.push_back({"failing allocation", mishap, model::Role::Mishap});
  UnitContext &context = load();
  generate::Generator generator = context.generatorOf(0);
  EXPECT_EQ(variantsOf(context.shapes, 0, {context.shapes, 0, {0, 0}}, generator),
            (std::vector<Words>{{0, 1, 1}, {0, 1, 2}, {1, 7, 0}}));
}

} // namespace
} // namespace rbt::search
