#include "rbt/infer/Members.h"

#include "Programs.h"

namespace rbt::infer {
namespace {

class Relations : public Inferring {
protected:
  MemberRelations among(std::vector<model::Member> declared) {
    std::vector<const model::Member *> members;
    for (model::Member &member : program.types[record].members = std::move(declared)) {
      member.bitOffset = 64 * members.size();
      members.push_back(&member);
    }
    return relationsAmong(facts(), record, members);
  }
  const model::Member *at(std::size_t position) const {
    return &program.types[record].members.at(position);
  }
};

TEST_F(Relations, TheAllocatedSizeIsTheCapacity) {
  const auto buffer = among({{.name = "m0",
                              .type = integers,
                              .use = {.indexed = true,
                                      .bounds = {"m1", "m2"},
                                      .lengths = {"m1"},
                                      .indices = {"m2"},
                                      .capacities = {"m3"}}},
                             {"m1", integer},
                             {.name = "m2", .type = integer, .number = {.wraps = true}},
                             {"m3", integer},
                             {"m4", integer}})
                          .buffers.at(0);
  EXPECT_TRUE(buffer.length == at(3) && buffer.isCapacity);
  EXPECT_EQ(buffer.counts, std::vector{at(1)});
  EXPECT_EQ(buffer.indices, std::vector{at(2)});
  EXPECT_EQ(buffer.evidence.rank, model::Rank::Code);
}

TEST_F(Relations, ARingIsAsLongAsWhatItsPositionsWrapAt) {
  const auto buffer =
      among({{.name = "m0",
              .type = integers,
              .use = {.indexed = true, .bounds = {"m2"}, .indices = {"m2"}}},
             {"m1", integer},
             {.name = "m2", .type = integer, .number = {.wraps = true, .keptBelow = {"m1"}}},
             {.name = "m3", .type = integer, .number = {.stepped = true, .keptBelow = {"m1"}}}})
          .buffers.at(0);
  EXPECT_EQ(buffer.length, at(1));
  EXPECT_EQ(buffer.indices, std::vector{at(2)});
  EXPECT_EQ(buffer.counts, std::vector{at(3)});
}

TEST_F(Relations, ArraysShareACountAndOneHasTheLengthsOfAnother) {
  const model::PointerUse counted{.indexed = true, .bounds = {"m3"}, .lengths = {"m3"}};
  model::PointerUse texts = counted;
  texts.elementLengths = {"m0"};
  const auto buffers = among({{.name = "m0", .type = integers, .use = counted},
                              {.name = "m1", .type = pointerTo(text), .use = texts},
                              {.name = "m2", .type = integers, .use = counted},
                              {"m3", integer}})
                           .buffers;
  ASSERT_EQ(buffers.size(), 1U);
  EXPECT_TRUE(buffers[0].pointer == at(1) && buffers[0].elementLengths == at(0));
  EXPECT_EQ(buffers[0].parallel, std::vector{at(2)});
}

TEST_F(Relations, TheEndIsThePointerThatStandsStill) {
  const auto buffer =
      among(
          {{.name = "m0", .type = text, .use = {.sameArrayAs = {"m1", "m2"}, .ends = {"m1", "m2"}}},
           {.name = "m1", .type = text, .use = {.stepped = true}},
           {"m2", text}})
          .buffers.at(0);
  EXPECT_EQ(buffer.end, at(2));
  EXPECT_EQ(buffer.cursors, std::vector{at(1)});
}

TEST_F(Relations, ACountMayEqualTheLengthOfAnArrayButAnIndexMayNot) {
  const auto array = add({.kind = model::TypeKind::Array, .target = integer, .length = 8});
  const auto ranges =
      among({{.name = "m0",
              .type = array,
              .use = {.bounds = {"m1", "m2"}, .lengths = {"m1"}, .indices = {"m2"}}},
             {"m1", integer},
             {"m2", integer}})
          .ranges;
  EXPECT_EQ(ranges.at(0).greatest, 8U);
  EXPECT_EQ(ranges.at(1).greatest, 7U);
}

TEST_F(Relations, AParentMirrorsBothChildren) {
  const auto back =
      among({{.name = "m0", .type = handle, .link = {.followed = true, .mirrors = {"m1", "m2"}}},
             {.name = "m1", .type = handle, .link = {.mirrors = {"m0"}}},
             {.name = "m2", .type = handle, .link = {.mirrors = {"m0"}}}})
          .backLinks.at(0);
  EXPECT_EQ(back.back, at(0));
  EXPECT_EQ(back.links, (std::vector{at(1), at(2)}));
}

TEST_F(Relations, TheLastNodeIsTheOneThatIsAppendedTo) {
  const auto node = add({.kind = model::TypeKind::Record, .name = "t2"});
  const auto link = pointerTo(node);
  program.types[node].members = {{"m9", link}};
  const auto list =
      among({{.name = "m0", .type = link, .link = {.appendedTo = true}}, {"m1", link}}).lists.at(0);
  EXPECT_TRUE(list.first == at(1) && list.last == at(0) && !list.count);
}

TEST_F(Relations, ATagChoosesTheMemberThatTheCodeUsesWithIt) {
  const auto tag =
      add({.kind = model::TypeKind::Enum, .enumerators = {{"e0", "", 0}, {"e1", "", 5}}});
  const auto variants = add({.kind = model::TypeKind::Record,
                             .isUnion = true,
                             .members = {{"u0", integer}, {"u1", text}}});
  const auto tagged =
      among({{"m0", tag},
             {"m1", tag},
             {.name = "m2", .type = variants, .variants = {{"m1", 0, "u1"}, {"m1", 5, "u0"}}}})
          .taggedUnions.at(0);
  EXPECT_EQ(tagged.tag, at(1));
  EXPECT_EQ(tagged.choices.at(0)->name, "u1");
  EXPECT_EQ(tagged.choices.at(1)->name, "u0");
}

} // namespace
} // namespace rbt::infer
