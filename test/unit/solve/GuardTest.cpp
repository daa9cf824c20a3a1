#include "../../../lib/solve/guard/Question.h"
#include "rbt/solve/Confidence.h"
#include "rbt/solve/GuardSolver.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <array>
#include <random>

namespace rbt::solve {
namespace {

using Texts = std::vector<std::string>;
using Found = AbstractTest::Kind;

const std::string declarations =
    "type Pair = composed of k: int  name: string end; Id = given;"
    "Node = composed of value: int  next: [Node] end;"
    "function depth(n: [Node]): nat0 == if n = nil then 0 else 1 + depth(n.next) end_function;"
    "function total(s: seq of int): int == if s = [] then 0 else hd(s) + total(tl(s)) end_function;"
    "process f(a: int, b: int, x: real, d: double, s: seq of int, u: seq of int, t: set of int,"
    " w: set of int, m: map int to int, text: string, pairs: set of Pair, node: [Node]) pre ";

spec::Specification specificationOf(const std::string &text) {
  return spec::build({{"a.sofl", text}}, false);
}

Found outcomeOf(const std::string &predicate) {
  const spec::Specification specification =
      specificationOf(declarations + predicate + " end_process");
  z3::context context;
  const auto verdict =
      guard::decide({context, specification, &specification.processes.front()}, guard::Budget({}),
                    {std::mem_fn(&guard::Problem::requireValidInput)});
  return static_cast<Found>(verdict.kind);
}

/// Each finding as "severity code".
Texts findingsIn(const std::string &text) {
  const spec::Specification specification = specificationOf(text);
  ConfidenceChecker checker(specification, {});
  std::vector<Finding> findings = checker.checkDeclarations();
  for (const spec::Process &process : specification.processes)
    std::ranges::move(checker.checkProcess(process), std::back_inserter(findings));
  Texts texts;
  for (const Finding &finding : findings)
    texts.push_back(std::array{"error ", "warning ", "note "}[static_cast<int>(finding.severity)] +
                    finding.code);
  return texts;
}

TEST(GuardEncoding, OperatorsComputeWhatTheLanguageSays) {
  for (const std::string truth :
       {"a / b = -3 and a rem b = -1 and a mod b = 1 and -a mod -b = -1 and -a / -b = -3",
        "a bitand 6 = 0 and a bitor 2 = -5 and a xor -1 = 6 and compl a = 6 and b bitand (b + 1) = "
        "2",
        "a >> 1 = -4 and 1 << b = 4 and a ** b = 49 and abs(a) = 7 and min(a, b) = a",
        "floor(-0.5) = -1 and 0.1 + 0.2 <> 0.3 and a < 0.5",
        "hd(s) = 3 and tl(s) = [1, 3] and s[1] = s(2) and s(2, 3) = [1, 3] and s(3, 1) = []",
        "elems(s) = {1, 3} and card(elems(s)) = 2 and inds(s) = {1, ..., 3} and sum(s) = 7",
        "conc(s, [b])[3] = 2 and max(s) = 3 and sum(elems(s)) = 4 and total(s) = 7",
        "[2 * v | v: s & v > 1] = [6, 6] and {v mod 2 | v: s} = {1} and exists![v: s] | v = 1",
        "diff(union({a}, {b, 5}), {5}) = {a, b} and inter({a}, {b}) = {} and psubset({a}, {a, b})",
        "override({1 -> 2, 3 -> 4}, {1 -> b + 3})(1) = 5 and rng(domrb({1}, {1 -> 2, 3 -> 4})) = "
        "{4}",
        "dom(rngrt({1 -> 2, 3 -> 4}, {b})) = {1} and {v -> v + 1 | v: {1, 2}}(2) = 3",
        "modify(mk_Pair(1, \"x\"), k -> b) = mk_Pair(2, \"x\") and \"ab\" < \"b\" and \"a\" < "
        "\"ab\"",
        "(let v: s | v < 3 in v + 1) = 2 and (case b of 1, 2 -> 5; default -> 6 end_case) = 5"}) {
    const std::string given = "a = -7 and b = 2 and s = [3, 1, 3] and ";
    EXPECT_EQ(outcomeOf(given + truth), Found::Found) << truth;
    EXPECT_NE(outcomeOf(given + "not (" + truth + ")"), Found::Found) << truth;
  }
}

TEST(GuardEncoding, ContradictionsAreProvedForEverySize) {
  for (const char *predicate :
       {"a > b and b > a", "a inset t and t = {}", "len(s) < 0",
        "subset(t, w) and diff(t, w) <> {}", "(forall[v: s] | v > 0) and len(s) > 0 and s[0] < 0",
        "m(a) = 1 and m(b) = 2 and a = b", "a / b > 0 and b = 0", "x > 0 and x * 2 < 0",
        "text = \"ab\" and len(text) = 3", "total(s) > 9 and total(s) < 9", "max(t) < min(t)",
        "node = nil and depth(node) = 1"})
    EXPECT_EQ(outcomeOf(predicate), Found::Impossible) << predicate;
}

TEST(GuardEncoding, NeitherASizeBoundNorExactArithmeticIsAProof) {
  for (const char *predicate :
       {"len(s) = 1000", "card(inter(t, w)) > 500", "depth(node) = 300", "card(pairs) = 400",
        "total(s) = 900 and forall[v: s] | v = 1", "x + 1 = x", "d <> d", "not (d < 0 or d >= 0)",
        "a + 0.0 = b + 0.0 and a <> b", "a xor b = 2 ** 90 and a > 1", "2 ** a > 2 ** 100",
        "not (forall[v: t] | v > 5 and 1 / (v - 7) < 9) and 7 inset t and card(t) > 50"})
    EXPECT_NE(outcomeOf(predicate), Found::Impossible) << predicate;
}

/// Well-typed predicates over the variables of `declarations`.
class PredicateMaker {
public:
  std::string make(char sort, int depth) {
    static const std::map<char, std::pair<std::size_t, Texts>> forms{
        {'P',
         {2,
          {"N < N", "N inset T", "N = N", "(P and P)", "(P or P)", "(not P)", "(P => P)", "T = T",
           "S = S", "M = M", "subset(T, T)", "(forall[a: T] | P)", "R < R", "(exists[b: S] | P)",
           "(exists![a: T] | P)", "(let a: T | P in P)"}}},
        {'N',
         {4,
          {"a", "b", "0", "2", "(N + N)", "(N - N)", "(N / N)", "(N mod 3)", "len(S)", "card(T)",
           "hd(S)", "S[N]", "M(N)", "max(T)", "sum(S)", "total(S)", "(if P then N else N)",
           "(N bitand N)", "(let b = N in N)"}}},
        {'R', {3, {"x", "d", "0.5", "(R + R)", "(R * 2)", "(N + 0.5)", "min(R, R)"}}},
        {'S',
         {3,
          {"s", "u", "[a]", "tl(S)", "conc(S, S)", "S(N, N)", "[N | a: S & P]",
           "(if P then S else S)"}}},
        {'T',
         {3,
          {"t", "w", "{a, 1}", "union(T, T)", "inter(T, T)", "diff(T, T)", "elems(S)", "inds(S)",
           "dom(M)", "rng(M)", "{N, ..., N}", "{N | b: T & P}", "(if P then T else T)"}}},
        {'M', {2, {"m", "{a -> b}", "override(M, M)", "domrb(T, M)", "rngrt(M, T)"}}}};
    const auto &[leaves, all] = forms.at(sort);
    std::string text;
    for (const char part : all[random() % (depth > 0 ? all.size() : leaves)])
      text += forms.contains(part) ? make(part, depth - 1) : std::string{part};
    return text;
  }

private:
  std::mt19937 random{1}; // NOLINT(cert-msc51-cpp): a test must repeat.
};

TEST(GuardEncoding, WhatHasASmallModelIsNeverProvedImpossible) {
  PredicateMaker maker;
  z3::context context;
  const guard::Budget budget({});
  const char *setting = std::getenv("RBT_RANDOM_PREDICATES");
  const int count = setting ? std::stoi(setting) : 80;
  int compared = 0;
  for (int round = 0; round < count; ++round) {
    const std::string predicate = maker.make('P', 3) + " and " + maker.make('P', 2);
    const spec::Specification specification =
        specificationOf(declarations + predicate + " end_process");
    const guard::Setting within{context, specification, &specification.processes.front()};
    const guard::Verdict small =
        guard::decide(within, budget, {std::mem_fn(&guard::Problem::requireValidInput), false});
    if (small.kind != guard::Verdict::Kind::Found || small.isGuess)
      continue;
    withProblem(within, budget, std::nullopt, 0, [&](guard::Problem &problem) {
      problem.requireValidInput();
      for (const auto &[variable, isResult, value] : small.values)
        problem.require(problem.encoding.areEqual(
                            problem.declare(*variable),
                            problem.evaluator.evaluate(value, problem.evaluator.outermost())),
                        {});
      EXPECT_NE(problem.check(), z3::unsat) << predicate;
      ++compared;
    });
  }
  EXPECT_GT(compared, count / 3);
}

TEST(Confidence, EachFaultIsFound) {
  const auto process = [](const std::string &clauses) {
    return findingsIn("process f(x: int, z: int, s: seq of int) y: nat0 " + clauses +
                      " end_process");
  };
  EXPECT_EQ(process("post x > 0 and y = x or x <= 0 and y = -x"), Texts{});
  EXPECT_EQ(process("pre x > 1 and x < 2"), Texts{"error empty-pre"});
  EXPECT_EQ(process("pre s[0] > 0"), Texts{"error partial"});
  EXPECT_EQ(process("pre x > 0 post y = 1 or x < 0 and y = 2"), Texts{"warning unsatisfiable"});
  EXPECT_EQ(process("post x > 0 and y = 1 or x < 0 and y = 2"), Texts{"warning unspecified"});
  EXPECT_EQ(process("post x >= 0 and y = 1 or x <= 0 and y = 2"), Texts{"warning overlap"});
  EXPECT_EQ(process("post y = case x of 1 -> 1 end_case"), Texts{"error incomplete-case"});
  EXPECT_EQ(process("post y = abs(x / z)"), Texts{"error partial"});
  EXPECT_EQ(process("post y = x"), Texts{"error no-result"});
  EXPECT_EQ(process("pre x > 0 post 2 * y = x"), Texts{"error no-result"});
  EXPECT_EQ(process("pre len(s) > 0 post s[y] = s[0]"), Texts{"warning partial"});
  EXPECT_EQ(findingsIn("type T = nat; inv forall[t: T] | t < 1;"), Texts{"error empty-type"});
  EXPECT_EQ(findingsIn("var v: int; inv v > 1; v < 1;"), Texts{"error empty-state"});
}

TEST(Confidence, AHelperIsCheckedAtItsCalls) {
  const std::string helper =
      "function fact(n: nat0): nat == if n = 0 then 1 else n * fact(n - 1) end_function;";
  EXPECT_EQ(findingsIn(helper + "process f(x: int) y: int post y = fact(x) end_process"),
            Texts{"error partial"});
}

TEST(Confidence, AHelperThatNothingCallsIsCheckedOnItsTypes) {
  EXPECT_EQ(findingsIn("function f(x: nat0): int == 9 / x end_function"), Texts{"warning partial"});
  EXPECT_EQ(findingsIn("function f(x: nat): int == 9 / x end_function"), Texts{});
}

TEST(Confidence, WhatTheSolverCannotSettleIsSaid) {
  EXPECT_EQ(findingsIn("process f(x: nat, y: nat, z: nat) pre x**3 + y**3 = z**3 end_process"),
            Texts{"note undecided"});
}

TEST(Confidence, AResultMustKeepTheInvariants) {
  const std::string push =
      "var stack: seq of int; inv len(stack) <= 3;"
      "process push(x: int) ext wr stack {} post stack = conc(~stack, [x]) end_process";
  EXPECT_EQ(findingsIn(fmt::format(fmt::runtime(push), "")), Texts{"error no-result"});
  EXPECT_EQ(findingsIn(fmt::format(fmt::runtime(push), "pre len(stack) < 3")), Texts{});
}

TEST(Confidence, ABoundedVerdictIsNoError) {
  EXPECT_EQ(findingsIn("process f(s: seq of int) pre len(s) > 1000 end_process"),
            Texts{"warning empty-pre"});
}

/// A unit `f(int8_t x, int8_t y, const int8_t *a, size_t n)` whose array has room for 20.
class GuardSolverTest : public testing::Test {
protected:
  void specify(const std::string &text) {
    specification = specificationOf(text);
    unit.process = specification.processes.empty() ? "" : "f";
    solver = std::make_unique<GuardSolver>(specification, shapes, unit);
  }

  Answer solve(model::ProbeKind kind, std::uint32_t index = 0, unsigned level = 0) {
    return solver->solve({.kind = kind, .index = index}, base, {.level = level});
  }

  static int numberAt(const model::Value &input, std::size_t field) {
    return static_cast<int>(input.items[field].word);
  }

  const model::ShapeTable shapes{
      model::integerShape(8, true),
      {.kind = model::ShapeKind::Sequence, .element = 0, .maxLength = 20},
      {.fields = {{"x", 0}, {"y", 0}, {.name = "a", .shape = 1, .lengthName = "n"}}}};
  model::Unit unit{.name = "f", .input = 2};
  const model::Value base{0, {{1}, {2}, {}}};
  spec::Specification specification;
  std::unique_ptr<GuardSolver> solver;
};

TEST_F(GuardSolverTest, WhatTheContractLeavesFreeStaysAsItIs) {
  specify("process f(x: int) pre 3 * x = -21 end_process");
  const Answer answer = solve(model::ProbeKind::PreHolds);
  ASSERT_EQ(answer.kind, Answer::Kind::Candidate);
  EXPECT_EQ(numberAt(answer.input, 0), -7);
  EXPECT_EQ(numberAt(answer.input, 1), 2);
}

TEST_F(GuardSolverTest, TheProgramsTypesLimitTheInputs) {
  specify("process f(x: int, a: seq of int, n: nat0) r: int post x > 127 and r = 1 or "
          "len(a) > 20 and r = 2 or n = 20 and a[19] = 5 and r = 3 end_process");
  EXPECT_EQ(solve(model::ProbeKind::Scenario, 0).proof.premises.size(), 2U);
  EXPECT_EQ(solve(model::ProbeKind::Scenario, 1).kind, Answer::Kind::Impossible);
  EXPECT_EQ(solve(model::ProbeKind::Scenario, 2).kind, Answer::Kind::Unknown);
  const Answer full = solve(model::ProbeKind::Scenario, 2, 1);
  ASSERT_EQ(full.kind, Answer::Kind::Candidate);
  EXPECT_EQ(full.input.items[2].items.at(19).word, 5U);
}

TEST_F(GuardSolverTest, WhatOnlyTestsNeverDoIsNotImpossible) {
  specify("process f(n: int) r: int post n < 0 and r = 1 end_process");
  EXPECT_EQ(solve(model::ProbeKind::Scenario).kind, Answer::Kind::Unknown);
  specify("process f(a: seq of int) r: int post 999 inset a and r = 1 end_process;"
          "refine a ==> a with elem ==> p as ref(others.value) end; end_refine");
  EXPECT_NE(solve(model::ProbeKind::Scenario).kind, Answer::Kind::Impossible);
}

TEST_F(GuardSolverTest, GapsAndTheOutsideOfPreAreGoals) {
  specify("process f(x: int) r: int pre x <> 9 post x <= 4 and r = 1 or 4 <= x < 127 and r = 2 "
          "end_process");
  EXPECT_EQ(numberAt(solve(model::ProbeKind::PreFails).input, 0), 9);
  EXPECT_EQ(numberAt(solve(model::ProbeKind::Overlap).input, 0), 4);
  EXPECT_EQ(numberAt(solve(model::ProbeKind::Unspecified).input, 0), 127);
}

TEST_F(GuardSolverTest, VibrationReachesBothEndsAndKeepsTheGuard) {
  specify("process f(x: int, y: int) r: int pre y > -100 post x > y and r = 1 end_process");
  std::map<std::string, int> distances;
  for (const Suggestion &suggestion : solver->vibrate(base, {})) {
    distances[suggestion.origin] = numberAt(suggestion.input, 0) - numberAt(suggestion.input, 1);
    EXPECT_GT(distances[suggestion.origin], 0);
    EXPECT_GT(numberAt(suggestion.input, 1), -100);
  }
  EXPECT_EQ(distances["vibration: the smallest distance in `x > y`"], 1);
  EXPECT_EQ(distances["vibration: the largest distance in `x > y`"], 226);
  EXPECT_TRUE(distances.contains("vibration: a middle distance in `x > y`"));
}

TEST_F(GuardSolverTest, VibrationMovesAMemberThroughItsSet) {
  specify("process f(x: int) pre x inset {3, 50, 70, 90} end_process");
  std::set<int> members;
  for (const Suggestion &suggestion : solver->vibrate(base, {}))
    members.insert(numberAt(suggestion.input, 0));
  EXPECT_EQ(members, (std::set{3, 90}));
}

TEST_F(GuardSolverTest, VibrationFillsCollections) {
  specify("process f(x: int, a: seq of int) pre forall[v: a] | v = x + 7 end_process");
  const std::vector<Suggestion> inputs = solver->vibrate(base, {});
  EXPECT_EQ(inputs.at(0).origin, "vibration: no collection empty");
  EXPECT_EQ(numberAt(inputs.at(0).input.items[2], 1), numberAt(inputs.at(0).input, 0) + 7);
}

TEST_F(GuardSolverTest, SeedsAndRelationsNeedNoContract) {
  specify("seeds f x = -5, a = [7, 8];\n x = 300; end_seeds;"
          "relation Holds(s: seq of int, v: int) == s = [v, 33] and v = 44 end_relation");
  const auto [inputs, notes] = solver->suggest(base, {});
  Texts origins;
  for (const Suggestion &suggestion : inputs)
    origins.push_back(suggestion.origin);
  EXPECT_EQ(origins, (Texts{"seed at line 1", "relation Holds(a, x)", "relation Holds(a, y)"}));
  EXPECT_EQ(numberAt(inputs.at(0).input, 0), -5);
  EXPECT_EQ(inputs.at(0).input.items[2].items, (std::vector<model::Value>{{7}, {8}}));
  EXPECT_EQ(numberAt(inputs.at(2).input, 1), 44);
  ASSERT_EQ(notes.size(), 1U);
  EXPECT_TRUE(notes[0].starts_with("a.sofl:2:2: this seed is not used"));
}

TEST_F(GuardSolverTest, ASeedIsCompletedInsidePreWhereItCanBe) {
  specify("process f(x: nat, y: int) pre y = 2 * x end_process;"
          "seeds f x = 21; end_seeds; tactics f invalid x in {0}; end_tactics");
  const std::vector<Suggestion> inputs = solver->suggest(base, {}).inputs;
  ASSERT_EQ(inputs.size(), 2U);
  EXPECT_EQ(numberAt(inputs[0].input, 1), 42);
  EXPECT_FALSE(inputs[0].isOutsidePre);
  EXPECT_EQ(numberAt(inputs[1].input, 0), 0);
  EXPECT_TRUE(inputs[1].isOutsidePre);
}

} // namespace
} // namespace rbt::solve
