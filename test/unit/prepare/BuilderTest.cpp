#include "../../../lib/prepare/Builder.h"
#include "../../../lib/prepare/Symbols.h"
#include "../ScratchFolder.h"

namespace rbt::prepare {
namespace {

class BuilderTest : public ScratchFolder {
protected:
  JobResult compile(const std::string &flag = "-O0") {
    Builder builder(root + "/work", 1, [](const std::string &) {});
    return builder.run({{Job::Kind::Compile, {flag, root + "/a.c"}, root + "/a.o"}}).front();
  }
};

TEST_F(BuilderTest, RunsAgainOnlyWhenAnInputOrAFlagHasChanged) {
  write("a.c", "#include <stdio.h>\n#include \"a.h\"\n");
  write("a.h", "int one;");
  EXPECT_FALSE(compile().reused);
  write("a.h", "int one;");
  EXPECT_TRUE(compile().reused);
  write("a.h", "int two;");
  EXPECT_FALSE(compile().reused);
  EXPECT_FALSE(compile("-O1").reused);
  std::filesystem::remove(root + "/a.o");
  EXPECT_FALSE(compile("-O1").reused);
}

TEST_F(BuilderTest, DoesNotRememberAFailureAsASuccess) {
  write("a.c", "int broken = ;");
  EXPECT_FALSE(compile().succeeded);
  const JobResult again = compile();
  EXPECT_FALSE(again.succeeded);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "expected expression", again.messages);
}

TEST_F(BuilderTest, DoesNotReuseAnObjectThatIsCutShort) {
  write("a.c", "int one;");
  ASSERT_TRUE(compile().succeeded);
  std::filesystem::resize_file(root + "/a.o", 10);
  EXPECT_FALSE(compile().reused);
  EXPECT_EQ(definedSymbols(root + "/a.o").strong, SymbolSet{"one"});
}

TEST_F(BuilderTest, DoesNotBlameTheCodeForAFailedWrite) {
  write("a.c", "int one;");
  std::filesystem::create_directories(root + "/work/notes");
  std::filesystem::create_symlink("/dev/full", root + "/work/notes/a.o.d");
  EXPECT_THROW(compile(), model::InputError);
  std::filesystem::remove(root + "/work/notes/a.o.d");
  EXPECT_FALSE(compile().reused);
}

TEST_F(BuilderTest, ReadsTheSymbolsOfAnObject) {
  write("a.c",
        "extern int data; int callee(void); static int hidden(void) { return callee() + data; }\n"
        "int shown(void) { return hidden(); } __attribute__((weak)) int fallback;");
  ASSERT_TRUE(compile().succeeded);
  EXPECT_EQ(definedSymbols(root + "/a.o").strong, SymbolSet{"shown"});
  EXPECT_EQ(definedSymbols(root + "/a.o").weak, SymbolSet{"fallback"});
  EXPECT_EQ(calledSymbols(root + "/a.o"), SymbolSet{"callee"});
}

TEST_F(BuilderTest, TrustsOnlyAnObjectThatIsUpToDate) {
  const std::string source = write("a.c", "int shown(void) { return 0; }");
  const std::string object = root + "/a.o";
  EXPECT_EQ(identifiersBuiltFrom(source, object), std::nullopt);
  ASSERT_TRUE(compile().succeeded);
  EXPECT_EQ(identifiersBuiltFrom(source, object), SymbolSet{"shown"});
  EXPECT_EQ(identifiersBuiltFrom(source, write("b.o", "no object")), std::nullopt);
  std::filesystem::last_write_time(source, std::filesystem::last_write_time(object) +
                                               std::chrono::hours(1));
  EXPECT_EQ(identifiersBuiltFrom(source, object), std::nullopt);
}

TEST(Symbols, DefinitionsAreToldFromUses) {
  for (const char *text : {"int f(void (*g)(int))\n{}", "int\nf(a) int a; {}", "A::f() const {}",
                           "f::f() : x(0) {}", "int a;\nint f = 1;", "char f[4];"})
    EXPECT_TRUE(seemsToDefine(text, "f")) << text;
  for (const char *text : {"int f(void);", "  if (f(1)) {}", "int off(void) {}", "int fee() {}",
                           "extern int f;", "  f = 1;", "f("})
    EXPECT_FALSE(seemsToDefine(text, "f")) << text;
}

TEST(Symbols, AreFoundInASourceByTheirLastIdentifier) {
  EXPECT_EQ(identifierOf("plain"), "plain");
  EXPECT_EQ(identifierOf("_ZN4shop5Stock4takeEi"), "take");
  EXPECT_EQ(identifierOf("_ZTVN4shop5StockE"), "Stock");
}

} // namespace
} // namespace rbt::prepare
