#include "../../../lib/prepare/Project.h"
#include "../../../lib/prepare/Shell.h"
#include "../ScratchFolder.h"

namespace rbt::prepare {
namespace {

using Strings = std::vector<std::string>;

class ProjectTest : public ScratchFolder {
protected:
  void SetUp() override {
    ScratchFolder::SetUp();
    write("src/a.c");
    write("src/b.c");
  }

  Project read(const std::string &database) {
    write("build/compile_commands.json", database);
    options.database = root + "/build";
    return readProject(options, warnings);
  }

  Project readCommand(const std::string &command) {
    return read(R"([{"directory": ".", "file": "../src/a.c", "command": ")" + command + "\"}]");
  }
  model::SourceFile compiledBy(const std::string &command) {
    return readCommand(command).instrumented.at(0);
  }
  instrument::Build buildOf(const std::string &command) {
    return readCommand(command).builds.at(0);
  }

  std::string errorOf(const std::string &database) {
    try {
      read(database);
    } catch (const model::InputError &error) {
      return error.what();
    }
    return "no error";
  }

  Options options;
  std::vector<model::Diagnostic> warnings;
};

#define EXPECT_HAS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

TEST_F(ProjectTest, KeepsTheFlagsOfMeaningWithAbsolutePaths) {
  const model::SourceFile source = compiledBy("gcc -I ../inc -D X=1 -UY -isystem sys -std=gnu99 "
                                              "-funsigned-char -O2 -g -c ../src/a.c -o a.o");
  EXPECT_EQ(source.path, root + "/src/a.c");
  EXPECT_EQ(source.flags,
            (Strings{"-I" + root + "/inc", "-DX=1", "-UY", "-isystem" + root + "/build/sys",
                     "-std=gnu99", "-funsigned-char"}));
  EXPECT_TRUE(warnings.empty());
}

TEST_F(ProjectTest, DropsWhatOnlyGccKnowsAndWhatWritesFiles) {
  EXPECT_EQ(
      compiledBy(
          "gcc -Werror -Wlogical-op -fconserve-stack --param max-inline-insns-auto=9 -MD -MF a.d "
          "-Wp,-MD,b.d,-DKEPT -save-temps --coverage -flto -fsanitize=thread -fplugin=x.so a.c")
          .flags,
      Strings{"-DKEPT"});
}

TEST_F(ProjectTest, KeepsFlagsThatUndoEachOtherInOrder) {
  EXPECT_EQ(compiledBy("gcc -Wp,-DA -march=nehalem -UA -mno-sse4.2 -ffreestanding -fhosted "
                       "-funsigned-char -fno-unsigned-char a.c")
                .flags,
            (Strings{"-march=nehalem", "-UA", "-mno-sse4.2", "-ffreestanding", "-fhosted",
                     "-funsigned-char", "-fno-unsigned-char", "-DA"}));
  EXPECT_FALSE(buildOf("gcc -ffast-math a.c").unkept.empty());
  for (const char *flags : {"-ffast-math -fno-fast-math", "-Ofast -O2", "-fopenmp -fno-openmp",
                            "-m32 -m64", "-funsigned-bitfields -fno-unsigned-bitfields"}) {
    const instrument::Build build = buildOf(std::string("gcc ") + flags + " a.c");
    EXPECT_TRUE(build.unkept.empty()) << flags;
    EXPECT_EQ(build.doubt, "") << flags;
  }
}

TEST_F(ProjectTest, DoubtsAFlagThatItNeitherKeepsNorKnowsToBeIdle) {
  for (const std::string flag : {"-fplugin=x.so", "-funsigned-bitfields", "-fexec-charset=IBM1047",
                                 "-fsso-struct=big-endian", "-fnever-heard-of", "-stdlib=libc++"})
    EXPECT_HAS(buildOf("clang " + flag + " a.c").doubt, flag);
  EXPECT_HAS(warnings.back().message, "-stdlib=libc++");
  EXPECT_EQ(buildOf("gcc -g3 -O2 -pipe -pedantic -Wall -ffile-prefix-map=/a=. -flto=auto -fPIC "
                    "-fstack-protector-strong -fstack-clash-protection -fcf-protection -m64 "
                    "-fvisibility=hidden -fno-omit-frame-pointer -mtune=generic -MT a.o -pthread "
                    "-fdiagnostics-color=always -Wa,--noexecstack -lm -L. -Wl,-z,now -c a.c")
                .doubt,
            "");
}

TEST_F(ProjectTest, TakesTheDataModelOfTheTarget) {
  const Strings flags = compiledBy("arm-none-eabi-gcc-3 -mcpu=cortex-m4").flags;
  for (const char *flag : {"-m32", "-funsigned-char", "-fshort-enums", "-malign-double"})
    EXPECT_EQ(std::ranges::count(flags, flag), 1) << flag;
  EXPECT_EQ(std::ranges::count(compiledBy("gcc -m32").flags, "-malign-double"), 0);
  EXPECT_THROW(buildOf("clang --target=x86_64-w64-mingw32"), model::InputError);
}

TEST_F(ProjectTest, DoubtsAnotherSystemAndACompilerThatItCannotAsk) {
  EXPECT_HAS(buildOf("clang --target=x86_64-apple-darwin").doubt, "another system");
  EXPECT_HAS(buildOf("nobodys-compiler -DA a.c").doubt, "cannot ask nobodys-compiler");
}

TEST_F(ProjectTest, KeepsTheSignOfAnotherTargetsChar) {
  for (const char *command : {"aarch64-linux-gnu-gcc-3", "clang --target=aarch64-linux-gnu"}) {
    EXPECT_EQ(compiledBy(command).flags, Strings{"-funsigned-char"});
    EXPECT_EQ(buildOf(command).doubt, "");
    EXPECT_EQ(buildOf(command).predefined->macros.at("__aarch64__"), "1");
  }
}

TEST_F(ProjectTest, LooksPastLaunchers) {
  const model::SourceFile source =
      compiledBy("env -u LANG CC=gcc CPATH=/more ccache /usr/bin/g++-12 -DA a.c");
  EXPECT_EQ(source.language, model::Language::Cxx);
  EXPECT_EQ(source.flags, (Strings{"-DA", "-I/more"}));
  EXPECT_EQ(compiledBy("mpicc -DA -o tools/my-cc a.c").flags, Strings{"-DA"});
}

TEST_F(ProjectTest, TakesTheLanguageFromDashX) {
  EXPECT_EQ(compiledBy("gcc -x c++ a.c").language, model::Language::Cxx);
  EXPECT_EQ(compiledBy("g++ -xc a.c").language, model::Language::C);
}

TEST_F(ProjectTest, SplitsACommandAsAShellWould) {
  EXPECT_EQ(compiledBy(R"(cc -DA=\\\"x\\\" \"-DB=two words\" '-DC=\"y\"' a.c)").flags,
            (Strings{"-DA=\"x\"", "-DB=two words", "-DC=\"y\""}));
}

TEST_F(ProjectTest, TakesTheCompilersCommandFromSeveral) {
  EXPECT_EQ(compiledBy("cd ../src && cc -Iinc -c a.c 2> log && strip -g -x a.o").flags,
            Strings{"-I" + root + "/src/inc"});
  EXPECT_HAS(buildOf("cc $CFLAGS a.c").doubt, "$CFLAGS");
  EXPECT_HAS(errorOf(R"([{"file": "../src/a.c", "command": "cc '-DA"}])"), "quote is left open");
}

TEST(Shell, TreatsABackslashByTheQuotesAroundIt) {
  EXPECT_EQ(splitWords(R"(a\n 'a\n' "a\n" "a\"\\\$" '' it'"'s)"),
            (Strings{"an", "a\\n", "a\\n", "a\"\\$", "", "it\"s"}));
  EXPECT_EQ(splitWords("a \\\n b\\\nc -DM=1|2 '&&' # d"), (Strings{"a", "bc", "-DM=1|2", "&&"}));
}

TEST_F(ProjectTest, ReadsNestedResponseFilesAsWindowsSavesThem) {
  write("build/outer.rsp", "\xEF\xBB\xBF-DA\r\n@inner.rsp\r\n");
  write("build/inner.rsp", R"("-DB=1 2" '-DC=\n')");
  EXPECT_EQ(compiledBy("cc @outer.rsp a.c").flags, (Strings{"-DA", "-DB=1 2", "-DC=n"}));
  EXPECT_HAS(buildOf("cc @gone.rsp a.c").doubt, "gone.rsp");
  EXPECT_EQ(warnings.size(), 1);
}

TEST_F(ProjectTest, RefusesAResponseFileThatReadsItself) {
  write("build/loop.rsp", "@loop.rsp");
  EXPECT_HAS(errorOf(R"([{"file": "../src/a.c", "command": "cc @loop.rsp"}])"), "recursive");
}

TEST_F(ProjectTest, ReplacesAPrecompiledHeaderWithItsText) {
  const std::string header = write("build/all.h");
  EXPECT_EQ(compiledBy("clang -include-pch all.h.pch a.c").flags, Strings{"-include" + header});
  write("build/cmake_pch.h",
        "#pragma GCC system_header\n#include <stdio.h>\n#include \"/x/y.h\"\n");
  EXPECT_EQ(compiledBy("clang -Xclang -include-pch -Xclang cmake_pch.h.pch -Xclang -include "
                       "-Xclang cmake_pch.h a.c")
                .flags,
            (Strings{"-includestdio.h", "-include/x/y.h"}));
}

TEST_F(ProjectTest, DoesWithoutADirectoryThatIsGone) {
  const Project project =
      read(R"([{"directory": "../gone", "file": "../src/a.c", "arguments": ["cc", "-I../inc"]}])");
  EXPECT_EQ(project.instrumented.at(0).directory, root + "/src");
  EXPECT_EQ(project.instrumented.at(0).flags, Strings{"-I" + root + "/inc"});
}

TEST_F(ProjectTest, InstrumentsOneOfTheEntriesThatHaveTheSameCode) {
  const Project project =
      read(R"([{"file": "../src/a.c", "arguments": ["clang", "-cc1", "-DINNER"]},
                                   {"file": "../src/a.c", "arguments": ["cc", "-DSTATIC"]},
                                   {"file": "../src/./a.c", "arguments": ["cc", "-DSHARED"]}])");
  ASSERT_EQ(project.instrumented.size(), 1);
  EXPECT_EQ(project.instrumented.front().flags, Strings{"-DSTATIC"});
  EXPECT_TRUE(warnings.empty());
  ASSERT_EQ(project.others.size(), 1);
  EXPECT_EQ(project.others.front().source.flags, Strings{"-DSHARED"});
}

TEST_F(ProjectTest, NamesTheEntriesThatItLeavesOut) {
  write("src/start.S");
  EXPECT_EQ(
      read(R"([{"file": "../src/a.c", "command": "cc"}, {"file": "conftest.c", "command": "cc"},
                     {"file": "../src/start.S", "command": "cc"}])")
          .instrumented.size(),
      1);
  ASSERT_EQ(warnings.size(), 2);
  EXPECT_HAS(warnings.front().message, "does not exist");
  EXPECT_HAS(warnings.back().message, "not a C or C++ source");
}

TEST_F(ProjectTest, SourcesPickTheFilesToInstrumentAndFlagsAreAdded) {
  std::filesystem::create_symlink("src/b.c", root + "/link.c");
  options.sources = {root + "/link.c"};
  options.compileFlags = {"-DMORE", "-lz"};
  options.linkFlags = {"-L/opt/lib -lfoo"};
  const Project project = read(
      R"([{"file": "../src/a.c", "command": "cc"}, {"file": "../src/b.c", "command": "cc -DB"}])");
  EXPECT_EQ(project.instrumented.at(0).flags, (Strings{"-DB", "-DMORE"}));
  EXPECT_EQ(project.others.at(0).source.path, root + "/src/a.c");
  EXPECT_EQ(project.linkFlags, (Strings{"-lz", "-L/opt/lib", "-Wl,-rpath,/opt/lib", "-lfoo"}));
}

TEST_F(ProjectTest, AFolderPicksItsFiles) {
  write("src2/c.c");
  options.sources = {root + "/src"};
  const Project project = read(
      R"([{"file": "../src/a.c", "command": "cc"}, {"file": "../src2/c.c", "command": "cc"}])");
  EXPECT_EQ(project.instrumented.size(), 1);
  EXPECT_EQ(project.others.size(), 1);
}

TEST_F(ProjectTest, InstrumentsTheProjectsOwnTestsOnlyWhenAsked) {
  write("tests/mock.c");
  write("src/checks.cpp", "// Checks.\r\n#include <gtest/gtest.h>\r\n");
  const std::string tests = R"({"file": "../tests/mock.c", "command": "cc"},
                               {"file": "../src/checks.cpp", "command": "cc"}])";
  const std::string all = R"([{"file": "../src/a.c", "command": "cc"},)" + tests;
  EXPECT_EQ(read(all).others.size(), 2);
  EXPECT_HAS(warnings.at(1).message, "it is a test");
  EXPECT_EQ(read("[" + tests).instrumented.size(), 2);
  options.settings.keepMain = true;
  EXPECT_EQ(read(all).instrumented.size(), 3);
}

TEST_F(ProjectTest, LendsNoFlagsToAFileThatIsNotListed) {
  options.sources = {root + "/src/b.c"};
  EXPECT_HAS(errorOf(R"([{"file": "../src/a.c", "command": "cc"}])"), "has no entry for this file");
}

TEST_F(ProjectTest, GivesEachLanguageItsOwnStandard) {
  options.sources = {root + "/src/a.c", write("src/c.cpp")};
  options.compileFlags = {"-std=c99", "-std=c++17"};
  const Project project = readProject(options, warnings);
  EXPECT_EQ(project.instrumented.at(0).flags, Strings{"-std=c99"});
  EXPECT_EQ(project.instrumented.at(1).flags, Strings{"-std=c++17"});
}

TEST_F(ProjectTest, NamesTheFaultOfABadDatabase) {
  EXPECT_HAS(errorOf("[\n{\"file\": }]"), "compile_commands.json:2: error: ");
  EXPECT_HAS(errorOf("[]"), "one or more compile commands");
  EXPECT_HAS(errorOf("[3]"), "entry 1 needs a string for \"file\"");
  EXPECT_HAS(errorOf(R"([{"file": "a.c"}])"), "entry 1 has neither");
  EXPECT_HAS(errorOf(R"([{"file": "a.c", "arguments": "cc a.c"}])"), "a list of strings");
  EXPECT_HAS(errorOf(R"([{"file": "gone.c", "command": "cc"}])"), "no C or C++ source that exists");
  EXPECT_HAS(errorOf(std::string(100000, '[') + std::string(100000, ']')), "entry 1 needs");
}

} // namespace
} // namespace rbt::prepare
