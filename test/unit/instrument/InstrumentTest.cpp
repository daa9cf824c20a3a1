#include "rbt/instrument/Instrument.h"

#include "../ScratchFolder.h"

#include <fmt/format.h>

namespace rbt::instrument {
namespace {

using model::ProbeKind;
using Lines = std::vector<std::string>;

class Instrumenting : public ScratchFolder {
protected:
  /// The files whose names end in .c or .cpp are the sources.
  void analyseFiles(const std::map<std::string, std::string> &files) {
    program = {};
    parsed.clear();
    for (const auto &[name, text] : files)
      if (const std::string path = write(name, text); name.ends_with(".c"))
        program.sources.push_back({path, root, model::Language::C});
      else if (name.ends_with(".cpp"))
        program.sources.push_back({path, root, model::Language::Cxx, {"-std=c++20"}});
    analysis =
        analyse(program, {.cacheFolder = root + "/cache", .onParse = [&](const std::string &path) {
                            parsed.push_back(path.substr(root.size() + 1));
                          }});
  }

  Lines branches() const {
    Lines lines;
    for (const model::Probe &probe : analysis.probes.probes)
      if (probe.kind == ProbeKind::Branch && probe.label != "false")
        lines.push_back(fmt::format("{}:{} {}{}", probe.place.line, probe.place.column, probe.text,
                                    probe.label == "true" ? "" : " / " + probe.label));
    return lines;
  }

  Lines deadStatements() const {
    Lines lines;
    for (const model::Probe &probe : analysis.probes.probes)
      if (probe.kind == ProbeKind::Statement && probe.neverRuns)
        lines.push_back(probe.text);
    return lines;
  }

  const model::Function &function(const std::string &name) const {
    const auto found = std::ranges::find(program.functions, name, &model::Function::name);
    return program.functions.at(found - program.functions.begin());
  }

  model::Program program;
  Analysis analysis;
  Lines parsed;
};

TEST_F(Instrumenting, BranchesAreAtomicConditionsAndWaysOutOfSwitches) {
  analyseFiles({{"a.c", "int f(int a, int b) {\n"
                        "  while (1) if (a < 1 || !(b && sizeof(a > b))) break;\n"
                        "  switch (a) { case 1: case 2 ... 4: return a == b; }\n"
                        "  return 0;\n"
                        "}"}});
  EXPECT_EQ(branches(), (Lines{"2:17 a < 1", "2:28 b", "3:16 a / case 1", "3:24 a / case 2 ... 4",
                               "3:11 a / default"}));
}

TEST_F(Instrumenting, AConditionInAMacroHasTheUsersPlaceAndWords) {
  analyseFiles({{"a.c", "#define LIMIT 10\n"
                        "#define UNLESS(c) if (c) {} else\n"
                        "#define SIGN(v) (v < 0 ? -1 : 1)\n"
                        "int f(int a) {\n"
                        "  if (a >  LIMIT) return SIGN(a);\n"
                        "  UNLESS(a == 3) return 1;\n"
                        "}"}});
  EXPECT_EQ(branches(), (Lines{"5:7 a > LIMIT", "5:26 a < 0", "6:10 a == 3"}));
}

TEST_F(Instrumenting, AByteOrderMarkAndCarriageReturnsMoveNothing) {
  analyseFiles(
      {{"a.c", "\xEF\xBB\xBFint f(int a) { return a ? 1 :\r\n\ta <\r\n 2 ? 3 : 4; }\r\n"}});
  EXPECT_EQ(branches(), (Lines{"1:23 a", "2:2 a < 2"}));
}

TEST_F(Instrumenting, OnlyWhatNoJumpReachesNeverRuns) {
  analyseFiles({{"a.c", "_Noreturn void stop(void);\n"
                        "int f(int a) {\n"
                        "  if (0) { a = 1; inside: a = 2; }\n"
                        "  if (a) goto inside;\n"
                        "  switch (a) { a = 3; case 1: stop(); a = 4; }\n"
                        "  for (;;) if (a++) return 0;\n"
                        "  a = 5;\n"
                        "}"}});
  EXPECT_EQ(deadStatements(), (Lines{"a = 1", "a = 3", "a = 4", "a = 5"}));
}

TEST_F(Instrumenting, AConstantSelectorHasOneWayOut) {
  analyseFiles({{"a.c", "void f(void) { switch (-1) { case 7: default: case -2 ... 2:; }\n"
                        "               switch (3) { case 0:; } }"}});
  Lines possible;
  for (const model::Probe &probe : analysis.probes.probes)
    if (probe.kind == ProbeKind::Branch && !probe.neverRuns)
      possible.push_back(probe.label);
  EXPECT_EQ(possible, (Lines{"case -2 ... 2", "default"}));
}

TEST_F(Instrumenting, WhatOneInstantiationRunsIsNotDead) {
  analyseFiles({{"a.cpp", "template <int N> int f() { if (N > 1) return 1; if (N > 9) return 2; "
                          "return 3; }\n"
                          "int g() { return f<1>() + f<2>(); }"}});
  EXPECT_EQ(deadStatements(), Lines{"return 2"});
}

TEST_F(Instrumenting, ADecisionIsTheGraphOfItsShortCircuits) {
  analyseFiles({{"a.c", "int f(int a, int b, int c) { return (a || !b) && 1 && c; }"}});
  ASSERT_EQ(analysis.probes.decisions.size(), 1U);
  Lines graph;
  for (const auto &[atom, ifTrue, ifFalse] : analysis.probes.decisions[0].conditions)
    graph.push_back(fmt::format("{} {} {}", analysis.probes.atoms[atom].text, ifTrue, ifFalse));
  EXPECT_EQ(graph, (Lines{"a 2 1", "b -2 2", "c -1 -2"}));
}

TEST_F(Instrumenting, AnAtomKnowsItsOperandsAndTheInputsBehindThem) {
  analyseFiles({{"a.c", "enum { LIMIT = 70 };\n"
                        "int f(unsigned a, int other) { unsigned twice = a + a; "
                        "return twice >= LIMIT ? other : 0; }"}});
  ASSERT_EQ(analysis.probes.atoms.size(), 1U);
  const model::Atom &atom = analysis.probes.atoms[0];
  EXPECT_EQ(atom.op, model::AtomOperator::GreaterEqual);
  EXPECT_EQ(atom.operands, model::OperandKind::Unsigned);
  EXPECT_TRUE(atom.rightIsConstant && !atom.leftIsConstant);
  EXPECT_EQ(atom.integers, std::vector<std::int64_t>{70});
  EXPECT_EQ(atom.inputs, Lines{"a"});
}

TEST_F(Instrumenting, FilesInBothLanguagesShareTheProbesOfAHeader) {
  analyseFiles({{"a.h", "static inline int f(int *p) { if (!p) return 1; return 0; }"},
                {"a.c", "#include \"a.h\""},
                {"b.cpp", "#include \"a.h\""}});
  EXPECT_EQ(branches(), Lines{"1:35 !p"});
  // Both test `p` itself, so the same probe counts a null pointer.
  for (const InstrumentedFile &file : analysis.files)
    EXPECT_NE(render(file, {}).find("if (! "), std::string::npos);
}

TEST_F(Instrumenting, OnlyAChangedSourceIsParsedAgainAndTheOthersKeepTheirText) {
  const std::string other = "int g(int a) { return a > 1 ? 2 : 3; }";
  analyseFiles({{"a.c", "int f(int a) { return a; }"}, {"b.c", other}});
  const std::string before = render(analysis.files[1], {});
  analyseFiles({{"a.c", "int f(int a) { a++; return a ? 1 : 2; }"}, {"b.c", other}});
  EXPECT_EQ(parsed, Lines{"a.c"});
  EXPECT_EQ(render(analysis.files[1], {}), before);
}

TEST_F(Instrumenting, WhatHasNoProbesIsListedWithTheReason) {
  analyseFiles({{"a.cpp", "consteval int a(int v) { return v; }\n"
                          "template <class T> int b(T v) { return v; }\n"
                          "int n, global = n ? 1 : 2, constant = 1 ? 1 : 2;\n"
                          "struct S { int member = n && n; };\n"
                          "void c(int argument = n ? 1 : 2);\n"
                          "template <class... T> bool d(T... v) { return (v && ...); }\n"
                          "bool e() { auto unused = [](auto v) { return v; }; return d(n, n); }"}});
  const std::map<std::uint32_t, std::string> wanted = {
      {1, "consteval"},     {2, "instantiates this template"}, {3, "initialiser"},
      {4, "initialiser"},   {5, "default argument"},           {6, "fold expression"},
      {7, "generic lambda"}};
  EXPECT_EQ(analysis.probes.unprobed.size(), wanted.size());
  for (const model::Unprobed &piece : analysis.probes.unprobed)
    EXPECT_NE(piece.reason.find(wanted.at(piece.place.line)), std::string::npos) << piece.reason;
}

TEST_F(Instrumenting, AnErrorInAMacrosArgumentPointsAtIt) {
  try {
    analyseFiles({{"a.c", "#define TWICE(v) ((v) * 2)\n\nint f(void) { return TWICE(nothing); }"}});
    FAIL() << "it compiled";
  } catch (const model::InputError &error) {
    EXPECT_EQ(error.diagnostics().front().place, (model::Place{root + "/a.c", 3, 28}));
  }
}

TEST_F(Instrumenting, WhatACalleeInAnotherFileDoesWithAPointerIsKnownToItsCaller) {
  analyseFiles(
      {{"a.c", "void fill(int *to, int n);\nvoid f(int *p, int count) { fill(p, count); }"},
       {"b.c", "void fill(int *to, int n) { for (int i = 0; i < n; i++) to[i] = 0; }"}});
  const model::PointerUse &use = function("f").parameters[0].use;
  EXPECT_TRUE(use.written && use.indexed && !use.read);
  EXPECT_EQ(use.bounds, Lines{"count"});
  ASSERT_EQ(function("f").callees.size(), 1U);
  EXPECT_EQ(program.functions[function("f").callees[0]].definition,
            model::Definition::Instrumented);
}

} // namespace
} // namespace rbt::instrument
