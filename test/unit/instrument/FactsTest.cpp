#include "rbt/instrument/Instrument.h"

#include "../ScratchFolder.h"

namespace rbt::instrument {
namespace {

using Names = std::vector<std::string>;

class Facts : public ScratchFolder {
protected:
  void read(const std::string &text, model::Language language = model::Language::C) {
    const bool isC = language == model::Language::C;
    const std::string path =
        write(isC ? "a.c" : "a.cpp", "#include <stdlib.h>\n#include <string.h>\n" + text);
    // The second analysis comes from the cache.
    for (int i = 0; i < 2; ++i) {
      program = {.sources = {{path, root, language}}};
      analyse(program, {.cacheFolder = root + "/cache"});
    }
  }

  template <class Item>
  static const Item &named(const std::vector<Item> &items, const std::string &name) {
    return items.at(std::ranges::find(items, name, &Item::name) - items.begin());
  }
  const model::Function &function(const std::string &name) const {
    return named(program.functions, name);
  }
  const model::Parameter &parameter(const std::string &name, const std::string &of = "f") const {
    return named(function(of).parameters, name);
  }
  const model::Member &member(const std::string &name) const {
    return named(named(program.types, "s").members, name);
  }

  /// What the body does with `a`.
  model::PointerUse useIn(const std::string &body) {
    read("void g(int *q, int m) { for (int j = 0; j < m; j++) q[j] = 0; }\n"
         "void f(int *a, int x, int y) { " +
         body + " }");
    return parameter("a").use;
  }

  model::Program program;
};

TEST_F(Facts, AnExclusiveLimitIsALength) {
  for (const char *body : {"for (int i = y; i < x; i++) a[i] = 0;", "if (y >= x) return; a[y] = 0;",
                           "for (int i = x - 1; i >= 0; i--) a[i] = 0;", "while (x--) *a++ = 0;",
                           "a[y % x] = 0;", "memset(a, 0, x * sizeof *a);", "g(a, x);",
                           "for (int *p = a, *e = a + x; p < e; p++) *p = 0;"})
    EXPECT_EQ(useIn(body).lengths, Names{"x"}) << body;
}

TEST_F(Facts, WhatIsReachedIsAnIndex) {
  for (const char *body :
       {"a[x] = 0;", "for (int i = 0; i <= x; i++) a[i] = 0;", "g(a + x, y);",
        "for (int i = x; i >= 0; i--) a[i] = 0;", "g(a, x + 1);",
        "while (x <= y) { int m = (x + y) / 2; if (a[m]) x = m + 1; else y = m - 1; }",
        "if (x > y) return; a[(x + y) / 2] = 0; f(a, x, (x + y) / 2 - 1);"}) {
    const model::PointerUse use = useIn(body);
    EXPECT_EQ(use.lengths, Names{}) << body;
    EXPECT_TRUE(std::ranges::count(use.bounds, "x")) << body;
  }
  EXPECT_EQ(useIn("int k = x; a[k] = 0;").indices, Names{"x"});
}

TEST_F(Facts, ProductsInSubscriptsAreSeenThroughVariables) {
  const model::PointerUse table = useIn("for (int i = 0; i < y; i++) { int k = i * x; a[k] = 0; }");
  EXPECT_TRUE(table.multiplied && !table.strided);
  EXPECT_EQ(table.sides, Names{"x"});
  const model::PointerUse triples = useIn("for (int i = 0; i < x; i++) a[3 * i] = x * y;");
  EXPECT_TRUE(triples.strided && !triples.multiplied);
  EXPECT_FALSE(useIn("int k = 2 * y + 1; if (k < x) a[k] = 0;").strided);
}

TEST_F(Facts, AnArrayOfLengthsBelongsToAnArrayOfPointers) {
  read("struct s { char **a; int *b; int c; };\n"
       "void f(struct s *p) { for (int i = 0; i < p->c; i++) memset(p->a[i], 0, p->b[i]); }");
  EXPECT_EQ(member("a").use.elementLengths, Names{"b"});
  EXPECT_EQ(member("b").use.lengths, Names{"c"});
}

TEST_F(Facts, ACapacityGetsTheSizeOfTheAllocation) {
  read("struct s { int *a; int b, c; };\n"
       "void f(struct s *p) { if (p->b == p->c) { int k = 2 * p->c; int *t = realloc(p->a, k * "
       "sizeof *t);\n"
       "  p->a = t; p->c = k; } p->a[p->b++] = 0; }");
  EXPECT_EQ(member("a").use.capacities, Names{"c"});
  EXPECT_EQ(member("b").number.keptBelow, Names{"c"});
  EXPECT_TRUE(member("b").number.stepped);
}

TEST_F(Facts, APointerBehindAPointerMayBeNullIfEachUseIsGuarded) {
  read("int f(char **a, char **b) { int k = **b; return !*a || !*b ? k : **a; }\n"
       "int g(char **a) { return f(a, a + 1); }");
  EXPECT_TRUE(parameter("a").use.pointeeComparedWithNull);
  EXPECT_FALSE(parameter("b").use.pointeeComparedWithNull);
}

TEST_F(Facts, AHookReleasesIfItIsGivenFree) {
  read("struct s { void (*a)(void *), (*b)(void *); }; static struct s hooks = {free, 0};\n"
       "void f(int *x, int *y) { hooks.a(x); hooks.b(y); }");
  EXPECT_TRUE(parameter("x").use.released);
  EXPECT_FALSE(parameter("y").use.freed);
}

TEST_F(Facts, WhatIsStoredAndFreedLaterIsNotReleased) {
  read("struct s { int *a; }; void g(struct s *p) { free(p->a); } void f(struct s *p, int *x) { "
       "p->a = x; }");
  EXPECT_TRUE(parameter("x").use.freed && !parameter("x").use.released);
  EXPECT_EQ(parameter("p", "g").object.released, Names{"a"});
}

TEST_F(Facts, MembersAreFollowedInOrderThroughCallees) {
  read("struct s { int *a; int b, c; };\n"
       "static int *get(void) { return malloc(4); }\n"
       "static void clear(struct s *p) { memset(p, 0, sizeof *p); }\n"
       "void f(struct s *p) { clear(p); p->a = get(); if (p->b) free(p->a); }\n"
       "void g(struct s *p) { p->b = 1; p->c = p->b + p->c; }");
  EXPECT_EQ(parameter("p").object,
            (model::ObjectUse{.overwritten = true, .set = {"a"}, .allocated = {"a"}}));
  EXPECT_EQ(parameter("p", "g").object, (model::ObjectUse{.needed = {"c"}, .set = {"b", "c"}}));
}

TEST_F(Facts, WhatABranchSetsIsStillNeeded) {
  read("struct s { int a, b; };\n"
       "int f(struct s *p, int x) { if (x) memset(p, 0, sizeof *p); if (x > 1) p->b = 0; return "
       "p->a + p->b; }\n"
       "void g(struct s *p) { if (p) { p->a = 0; p->b = p->a; } }");
  EXPECT_EQ(parameter("p").object, (model::ObjectUse{.needed = {"a", "b"}, .set = {"b"}}));
  EXPECT_EQ(parameter("p", "g").object.needed, Names{});
}

TEST_F(Facts, AResultIsFreshOrBorrowed) {
  read("struct s { struct s *a; };\n"
       "static void *get(size_t n) { return malloc(n); }\n"
       "void *f(void) { struct s *p = get(8); return p; }\n"
       "struct s *g(struct s *p) { return p->a = f(); }\n"
       "int h(struct s **out) { *out = f(); if (!*out) return 7; return 0; }");
  EXPECT_TRUE(function("f").returns.pointer.fresh && !function("f").returns.pointer.borrowed);
  EXPECT_EQ(program.types[function("f").returns.pointer.castTo.value_or(0)].spelling, "struct s *");
  EXPECT_EQ(function("get").returns.pointer.capacities, Names{"n"});
  EXPECT_TRUE(function("g").returns.pointer.borrowed);
  EXPECT_TRUE(parameter("out", "h").use.pointeeFresh);
  EXPECT_EQ(function("h").returns.usual, 0);
  EXPECT_EQ(function("h").returns.afterNull, 7);
}

TEST_F(Facts, TheUsualResultComesBeforeAnyLabel) {
  read("int f(int x) { if (x) goto a; return 1; a: return 0; }");
  EXPECT_EQ(function("f").returns.usual, 1);
}

TEST_F(Facts, CallersTestOrKeepAResult) {
  read("int a(char *, int), b(char *, int); char *c(void), *d(void);\n"
       "int f(char *p) { if (a(p, 1) != 0 || !c()) return *d(); return b(p, 1); }");
  EXPECT_TRUE(function("a").returns.tested && !function("a").returns.kept);
  EXPECT_TRUE(function("b").returns.kept);
  EXPECT_TRUE(function("c").returns.pointer.comparedWithNull);
  EXPECT_FALSE(function("d").returns.pointer.comparedWithNull);
}

TEST_F(Facts, LinksMirrorEachOther) {
  read("struct s { struct s *a, *b; }; struct t { struct s *c; };\n"
       "void f(struct t *l, struct s *n) { n->a = l->c; l->c->b = n; l->c = n; while (n) n = n->b; "
       "}");
  EXPECT_EQ(member("a").link, (model::LinkUse{.mirrors = {"b"}}));
  EXPECT_TRUE(member("b").link.followed);
  EXPECT_TRUE(named(program.types, "t").members[0].link.appendedTo);
}

TEST_F(Facts, ATagGoesWithTheUnionOfItsOwnStruct) {
  read("struct s { enum { A, B, C } t; union { int x; char *y; } u; };\n"
       "int f(struct s *p, struct s *q) { switch (p->t) { case A: case C: return p->u.x + *q->u.y; "
       "default: return 0; } }\n"
       "void g(struct s *p) { p->u.y = 0; p->t = B; }");
  EXPECT_EQ(member("u").variants,
            (std::vector<model::Variant>{{"t", 0, "x"}, {"t", 1, "y"}, {"t", 2, "x"}}));
}

TEST_F(Facts, TheSystemGetsPathsDescriptorsAndFormats) {
  read("#include <stdarg.h>\n#include <stdio.h>\n#include <unistd.h>\n"
       "static void g(const char *p, int d) { fopen(p, \"r\"); close(d); }\n"
       "void f(const char *a, int b, const char *c, int n, ...) { va_list l; va_start(l, n); g(a, "
       "b); vprintf(c, l);\n"
       "  if (b < 0) while (n--) va_arg(l, int); }");
  EXPECT_TRUE(parameter("a").use.asPath && !parameter("c").use.asPath);
  EXPECT_TRUE(parameter("b").number.asDescriptor && parameter("b").number.testedNegative);
  EXPECT_TRUE(parameter("c").use.asFormat);
  EXPECT_TRUE(parameter("n").number.countsArguments && !parameter("b").number.countsArguments);
}

TEST_F(Facts, GlobalsAreSuppliedAndReleased) {
  read("static int *p, k; void f(void) { p = malloc(8); p[k] = 0; } void g(void) { free(p); p = 0; "
       "}");
  EXPECT_EQ(function("f").suppliedGlobals.size(), 1U);
  EXPECT_TRUE(function("g").suppliedGlobals.empty());
  EXPECT_EQ(function("g").releasedGlobals, function("f").suppliedGlobals);
  EXPECT_TRUE(named(program.globals, "k").number.measures);
}

TEST_F(Facts, TheTimeOfTheBuildComesThroughMacrosAndGlobals) {
  read("#define WHEN __DATE__\nstatic const char at[] = __TIME__;\n"
       "const char *f(void) { return WHEN; }\nconst char *g(void) { return at; }\n"
       "const char *h(void) { return \"__DATE__\"; }");
  EXPECT_TRUE(function("f").usesTimeOfBuild && function("g").usesTimeOfBuild);
  EXPECT_FALSE(function("h").usesTimeOfBuild);
}

TEST_F(Facts, GettersAndEmptySmartPointers) {
  read("#include <memory>\n"
       "class s { int a, b; public: bool g() const { return a == 0; } int h() const { return a / "
       "b; }\n"
       "  void k(std::unique_ptr<int> p, std::shared_ptr<int> q, std::shared_ptr<int> r) { if (p "
       "&& q != nullptr) b = *r; } };",
       model::Language::Cxx);
  EXPECT_EQ(function("s::g").returns.member, "a");
  EXPECT_EQ(function("s::h").returns.member, "");
  EXPECT_EQ(function("s::k").writtenMembers, Names{"b"});
  EXPECT_TRUE(parameter("p", "s::k").use.comparedWithNull &&
              parameter("q", "s::k").use.comparedWithNull);
  EXPECT_FALSE(parameter("r", "s::k").use.comparedWithNull);
}

} // namespace
} // namespace rbt::instrument
