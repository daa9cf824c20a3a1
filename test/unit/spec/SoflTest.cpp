#include "rbt/spec/Specification.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

namespace rbt::spec {
namespace {

using Texts = std::vector<std::string>;

Specification built(const std::string &text, bool automaticTactics = false) {
  return build({{"a.sofl", text}}, automaticTactics);
}

std::vector<model::Diagnostic> errorsIn(const std::string &text) {
  try {
    built(text);
    return {};
  } catch (const model::InputError &error) {
    return error.diagnostics();
  }
}

/// The codes of the errors, between blanks.
std::string codesIn(const std::string &text) {
  Texts codes;
  for (const model::Diagnostic &error : errorsIn(text))
    codes.push_back(error.code);
  return fmt::to_string(fmt::join(codes, " "));
}

std::string withPost(const std::string &post) {
  return "process f(a: int, b: int, c: int, p: bool, q: bool, s: seq of int, t: set of int, "
         "m: map int to int) y: int ext wr v: int post " +
         post + " end_process";
}

bool meanTheSame(const std::string &left, const std::string &right) {
  const Specification specification = built(withPost("(" + left + ") = (" + right + ")"));
  const Expr &post = *specification.processes[0].post;
  return sameExpr(post.operand(0), post.operand(1));
}

/// Each scenario as "guard / defining condition".
Texts scenariosOf(const std::string &post) {
  Texts texts;
  const Specification specification = built(withPost(post));
  for (const Scenario &scenario : specification.processes[0].scenarios)
    texts.push_back(scenario.guard->text + " / " + scenario.defining->text);
  return texts;
}

Texts leavesOf(const std::string &inputs, const std::string &tactics) {
  Texts texts;
  const Specification specification =
      built("process f(" + inputs + " end_process; tactics f " + tactics + " end_tactics");
  for (const Partition &leaf : specification.processes[0].partitions)
    texts.push_back(leaf.condition->text);
  return texts;
}

std::string countOf(const std::string &pattern) {
  return exactCount(built("process f(x: int) end_process; process g() end_process;"
                          "group F = f(1 | 2 | 3); schema S = " +
                          pattern + " end_schema")
                        .schemas[0]);
}

std::string repeated(const std::string &text, int times) {
  std::string all;
  while (times-- > 0)
    all += text;
  return all;
}

TEST(SoflSyntax, OperatorsBindAsTheReferenceSays) {
  EXPECT_TRUE(meanTheSame("a + b * c", "a + (b * c)"));
  EXPECT_FALSE(meanTheSame("a + b * c", "(a + b) * c"));
  EXPECT_TRUE(meanTheSame("a - b - c", "(a - b) - c"));
  EXPECT_TRUE(meanTheSame("-a ** b ** c", "-(a ** (b ** c))"));
  EXPECT_TRUE(meanTheSame("a bitor b xor c bitand a << 1", "a bitor (b xor (c bitand (a << 1)))"));
  EXPECT_TRUE(meanTheSame("a bitand 1 = 0", "(a bitand 1) = 0"));
  EXPECT_TRUE(meanTheSame("p => q => p", "p => (q => p)"));
  EXPECT_TRUE(meanTheSame("not a = b and p or q", "((not (a = b)) and p) or q"));
  EXPECT_TRUE(meanTheSame("p <=> q => p", "p <=> (q => p)"));
  EXPECT_TRUE(meanTheSame("a <= b < c", "a <= b and b < c"));
  EXPECT_TRUE(
      meanTheSame("p and forall[i: t] | i > 0 or q", "p and (forall[j: t] | (j > 0 or q))"));
}

TEST(SoflSyntax, OtherSpellingsMeanTheSame) {
  EXPECT_TRUE(meanTheSame("a == b && !p || a != c", "a = b and not p or a <> c"));
  EXPECT_TRUE(meanTheSame("p ==> q <==> p", "p => q <=> p"));
  EXPECT_TRUE(meanTheSame("p ? a % b : old(v)", "if p then a rem b else ~v"));
  EXPECT_TRUE(
      meanTheSame("∀[i: t] | i ≤ a ∧ ¬p ⇒ i ∉ t", "forall[i: t] | i <= a and not p => i notin t"));
  EXPECT_TRUE(meanTheSame("0x10 + 010 + 0b1 + 1'000u", "1025"));
  EXPECT_TRUE(meanTheSame("{a .. b}", "{a, ..., b}"));
  EXPECT_FALSE(meanTheSame("s[1]", "s(1)"));
}

TEST(SoflSyntax, FewWordsAreReserved) {
  EXPECT_EQ(codesIn("process f(group: int, type: int, set: int, len: int, `end`: seq of int)"
                    " pre group + type + set + len = len(`end`) end_process"),
            "");
}

TEST(SoflErrors, EachMistakeHasItsCode) {
  EXPECT_EQ(codesIn(withPost("y = z")), "unknown-name");
  EXPECT_EQ(codesIn(withPost("y = s")), "type-mismatch");
  EXPECT_EQ(codesIn(withPost("a + 1")), "type-mismatch");
  EXPECT_EQ(codesIn(withPost("y = len(s, s)")), "argument-count");
  EXPECT_EQ(codesIn(withPost("!a == b")), "syntax");
  EXPECT_EQ(codesIn(withPost("a = b = c")), "syntax");
  EXPECT_EQ(codesIn(withPost("forall[i: int] | i > a")), "unbounded");
  EXPECT_EQ(codesIn("process f() y: int pre y > 0 end_process"), "output-not-visible");
  EXPECT_EQ(codesIn("var v: int; function f(): int == v end_function"), "state-not-visible");
  EXPECT_EQ(codesIn("var v: int; inv v = ~v;"), "initial-not-visible");
  EXPECT_EQ(codesIn("var v: integer;"), "unknown-type");
  EXPECT_EQ(codesIn("var v: int; v: int;"), "duplicate");
  EXPECT_EQ(codesIn("const A = B; B = A;"), "recursive-constant");
  EXPECT_EQ(codesIn("type T = composed of t: T end;"), "recursive-type");
  EXPECT_EQ(codesIn("type T = composed of x: int end; var t: T; inv t.y > 0;"), "unknown-field");
  EXPECT_EQ(codesIn("action a() = a() end_action"), "recursive-action");
  EXPECT_EQ(codesIn("var v: int; refine v ==> w as list(next); end_refine"), "refinement");
}

TEST(SoflErrors, SeveralAreReportedInTheOrderOfTheText) {
  const auto errors = errorsIn("process f(count: int) pre cuont > 0 end_process;\n"
                               "process g(x: int) pre x > > 0 end_process;\n"
                               "process h(s: string) pre lenn(s) > 0 end_process;\n");
  ASSERT_EQ(errors.size(), 3U);
  EXPECT_EQ(errors[0].message, "unknown name 'cuont'; did you mean 'count'?");
  EXPECT_EQ(toString(errors[0].place), "a.sofl:1:27");
  EXPECT_EQ(toString(errors[1].place), "a.sofl:2:27");
  EXPECT_EQ(errors[2].message, "unknown function 'lenn'; did you mean 'len'?");
}

TEST(SoflLimits, NestingPastTheLimitIsRefused) {
  EXPECT_EQ(codesIn(withPost(repeated("(", 150) + "p" + repeated(")", 150))), "");
  for (const char *opening : {"(", "not ", "-", "~", "[", "if p then ", "let x = 1 in ", "a + "})
    EXPECT_EQ(codesIn(withPost(repeated(opening, 5000) + "p")), "limit") << opening;
  EXPECT_EQ(codesIn("var v: " + repeated("seq of ", 5000) + "int;"), "limit");
  EXPECT_EQ(codesIn("schema S = " + repeated("(", 5000)), "limit");
}

TEST(SoflLimits, ShortTextThatDoublesAtEachLevelIsRefused) {
  EXPECT_EQ(codesIn(withPost(repeated("0 < (", 50) + "a" + repeated(") < 1", 50))), "limit");
  EXPECT_EQ(codesIn(withPost(repeated("{1 | x, y: ", 50) + "t" + repeated("}", 50))), "limit");
  EXPECT_EQ(
      codesIn("type T = " + repeated("composed of a, b: ", 50) + "int" + repeated(" end", 50)),
      "limit");
}

TEST(Scenarios, ClausesAreSplitAndMergedByGuard) {
  EXPECT_EQ(scenariosOf("a > 0 and y = 1 or a <= 0 and y = 2"),
            (Texts{"a > 0 / y = 1", "a <= 0 / y = 2"}));
  EXPECT_EQ(scenariosOf("a > ~v and (y = 1 or y = 2)"), Texts{"a > ~v / y = 1 or y = 2"});
  EXPECT_EQ(scenariosOf("v = ~v + 1"), Texts{"true / v = ~v + 1"});
}

TEST(Scenarios, ComplementaryImplicationsGiveTwo) {
  EXPECT_EQ(scenariosOf("(a > 10 => y = 1) and (a <= 10 => y = 2)"),
            (Texts{"a > 10 / y = 1", "a <= 10 / y = 2"}));
}

TEST(Scenarios, ChoicesAreExpanded) {
  EXPECT_EQ(scenariosOf("if a = 0 then y = 1 else y = 2"),
            (Texts{"a = 0 / y = 1", "a <> 0 / y = 2"}));
  EXPECT_EQ(scenariosOf("case a of 1 -> y = 1; default -> y = 0 end_case"),
            (Texts{"a = 1 / y = 1", "a <> 1 / y = 0"}));
  EXPECT_EQ(scenariosOf("if true then y = 1 else y = 2"), Texts{"true / y = 1"});
  EXPECT_EQ(scenariosOf("let x: t | x > a in y = x")[0],
            "exists[x: t] | x > a / let x: t | x > a in y = x");
}

TEST(Scenarios, OthersHoldsWhereNoListedGuardDoes) {
  const Specification specification =
      built("process f(a: int) y: int FSF: a > 0 && y = 1 || others && y = 2 end_process");
  ASSERT_EQ(specification.processes[0].scenarios.size(), 2U);
  EXPECT_EQ(specification.processes[0].scenarios[1].guard->text, "a <= 0");
}

TEST(Scenarios, AnExplosionFallsBackToOnePerImplicationAndSaysSo) {
  std::string post = "true";
  for (int bit = 0; bit < 12; ++bit)
    post += fmt::format(" and (s[{0}] > 0 => y > {0})", bit);
  const Specification specification = built(withPost(post));
  EXPECT_EQ(specification.processes[0].scenarios.size(), 12U);
  EXPECT_EQ(specification.processes[0].notes.size(), 1U);
}

TEST(Scenarios, DisjunctsIncludePre) {
  const Specification specification =
      built("process f(a: int, b: int) y: int pre a = 1 or a = 2 post y = b end_process");
  EXPECT_EQ(specification.processes[0].scenarios[0].disjuncts.size(), 2U);
}

TEST(Scenarios, MembersOfAnUntypedRecordAreToldApart) {
  EXPECT_EQ(built("process f(p) y post p.x > 0 and y = 1 or p.z > 0 and y = 2 end_process")
                .processes[0]
                .scenarios.size(),
            2U);
}

TEST(Tactics, EachFormSplitsAsTheReferenceSays) {
  EXPECT_EQ(leavesOf("c: {<red>, <blue>})", "values c;"), (Texts{"c = <red>", "c = <blue>"}));
  EXPECT_EQ(leavesOf("x: int)", "ranges x at 10, 0;"),
            (Texts{"x < 0", "x = 0", "x > 0 and x < 10", "x = 10", "x > 10"}));
  EXPECT_EQ(leavesOf("x: int)", "members x in {4, 7};"), (Texts{"x = 4", "x = 7"}));
  EXPECT_EQ(leavesOf("x: int)", "cases x < 3, x > 9;"), (Texts{"x < 3", "x > 9"}));
  EXPECT_EQ(leavesOf("x: nat) pre x < 10", "boundaries x;"),
            (Texts{"x = 1", "x = 9", "x > 1 and x < 9"}));
  EXPECT_EQ(leavesOf("x: int, y: int)", "partition x < y;").size(), 9U);
  EXPECT_EQ(leavesOf("s: set of int, t: set of int)", "partition union(s, t);").size(), 8U);
  EXPECT_EQ(leavesOf("x: int, t: set of int)", "partition x inset t;").size(), 2U);
  EXPECT_EQ(leavesOf("x: int)", "invalid x in {-1};"), Texts{});
}

TEST(Tactics, EachLineSplitsTheLeavesSoFar) {
  EXPECT_EQ(leavesOf("p: bool, x: int)", "values p; members x in {1, 2};"),
            (Texts{"p and x = 1", "p and x = 2", "not p and x = 1", "not p and x = 2"}));
}

TEST(Tactics, AutomaticOnesStopAtTheirCapAndSaySo) {
  std::string post = "y = 0";
  for (int term = 1; term < 40; ++term)
    post += fmt::format(" + (a + {}) * b", term);
  const Specification specification = built(withPost(post), true);
  EXPECT_LE(specification.processes[0].partitions.size(), 200U);
  EXPECT_GT(specification.processes[0].partitions.size(), 150U);
  EXPECT_EQ(specification.processes[0].notes.size(), 1U);
}

TEST(Schemas, AreCountedWithoutUnfolding) {
  EXPECT_EQ(countOf("F; g()"), "3");
  EXPECT_EQ(countOf("F^0..2"), "13");
  EXPECT_EQ(countOf("(F | g())^3"), "64");
  EXPECT_EQ(countOf("F^50"), "717897987691852588770249");
}

TEST(Schemas, ASequenceThatMatchesTwiceCountsOnce) {
  EXPECT_EQ(countOf("g()^0..1; g()^0..1"), "3");
  EXPECT_EQ(countOf("F | f(1)"), "3");
}

} // namespace
} // namespace rbt::spec
