#include "Project.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <set>

namespace rbt::emit {
namespace {

class CMakeWriter {
public:
  CMakeWriter(const model::Program &program, const SourceTree &tree, const ExportedProject &project)
      : program(program), tree(tree), project(project) {}

  std::string text() const {
    return preamble() + processor() + executable() + detachedSources() + includedSources() +
           otherSources() + flags() + sanitizers() + registration();
  }

private:
  bool usesGoogleTest() const { return project.format == ExportFormat::GoogleTest; }
  static bool isCxx(const model::SourceFile &source) {
    return source.language == model::Language::Cxx;
  }

  /// One item of a list in a command that expands generator expressions.
  static std::string escaped(llvm::StringRef word) {
    std::string text;
    for (const auto &[index, character] : llvm::enumerate(word)) {
      if (word.substr(index).starts_with("$<"))
        text += "$<1:$>";
      else
        text += llvm::StringRef("\\\"$;").contains(character) ? std::string{'\\', character}
                                                              : std::string{character};
    }
    return text;
  }

  std::string argument(std::string_view word) const {
    return '"' + tree.withRootAs("${RBT_SOURCE_ROOT}", word, escaped) + '"';
  }

  std::string arguments(const std::vector<std::string> &words) const {
    std::string text;
    for (const std::string &word : words)
      text += "\n  " + argument(word);
    return text;
  }

  /// A project inside the user's tree finds the sources from where it is.
  std::string sourceRoot() const {
    namespace fs = std::filesystem;
    const fs::path folder = fs::absolute(project.folder).lexically_normal();
    const fs::path real = fs::weakly_canonical(folder);
    if (!tree.holds(folder.native()) && !tree.holds(real.native()))
      return fmt::format("set(sources \"{}\")\n", escaped(tree.root()));
    return fmt::format(
        "get_filename_component(here \"${{CMAKE_CURRENT_SOURCE_DIR}}\" REALPATH)\n"
        "get_filename_component(sources \"${{here}}/{}\" ABSOLUTE)\n",
        escaped(fs::weakly_canonical(tree.root()).lexically_relative(real).string()));
  }

  std::string preamble() const {
    return fmt::format("cmake_minimum_required(VERSION 3.{})\n"
                       "project(rbt_tests LANGUAGES C{})\n\n"
                       "{}set(RBT_SOURCE_ROOT \"${{sources}}\" CACHE PATH "
                       "\"The folder that has the sources under test\")\n\n",
                       project.detachedFiles.empty() ? 16 : 20,
                       usesGoogleTest() || project.format == ExportFormat::Catch2 ||
                               llvm::any_of(program.sources, isCxx)
                           ? " CXX"
                           : "",
                       sourceRoot());
  }

  /// What `write` gives for this machine, and for the sources' own where that is another.
  std::string forEachMachine(const std::function<std::string(Machine)> &write) const {
    if (!program.sources.front().isForeign)
      return write(Machine::This);
    return fmt::format("if(CMAKE_CROSSCOMPILING)\n{}else()\n{}endif()\n", write(Machine::Own),
                       write(Machine::This));
  }

  std::string processor() const {
    return forEachMachine([&](Machine machine) {
      const std::string words = arguments(flagsOfProcessor(program, machine));
      return words.empty()
                 ? ""
                 : fmt::format("add_compile_options({0})\nadd_link_options({0})\n", words);
    });
  }

  /// The order of the files on the linker's line is that of their static storage.
  std::string bareExecutable(const std::vector<std::string> &tests,
                             const std::vector<std::string> &linkFlags) const {
    return fmt::format(
        "set(framework{})\n"
        "add_executable(rbt_tests{} ${{framework}}{})\n"
        "add_library(rbt_last STATIC rbt/bare_last.c)\n"
        "set(RBT_FIRST_TEST 0 CACHE STRING \"How many tests to pass over\")\n"
        "set_property(SOURCE rbt/bare_main.c PROPERTY COMPILE_OPTIONS "
        "-DRBT_FIRST_TEST=${{RBT_FIRST_TEST}})\n"
        "set(libraries rbt_last m -Wl,--gc-sections{})\n{}",
        arguments(project.bareSources),
        project.format == ExportFormat::Unity ? " \"${RBT_UNITY}/unity.c\"" : "", arguments(tests),
        arguments(linkFlags),
        mayFree()
            ? ""
            : "set_property(SOURCE rbt/inputs.c PROPERTY COMPILE_OPTIONS -DRBT_NOTHING_FREES)\n");
  }

  bool mayFree() const {
    return llvm::any_of(program.functions, [&](const model::Function &function) {
      return function.name == "free" || function.name == "realloc" ||
             program.sources[function.source].language != model::Language::C ||
             (function.definition == model::Definition::Linked && !function.inSystemHeader);
    });
  }

  std::string executable() const {
    std::vector<std::string> tests;
    for (const auto &[id, file] : project.publicFiles)
      tests.push_back(file.name);
    llvm::append_range(tests, llvm::make_second_range(project.testFiles));
    std::vector<std::string> linkFlags = program.linkFlags;
    llvm::append_range(linkFlags, project.linkFlags);
    const std::string onLinux =
        fmt::format("set(framework{})\nadd_executable(rbt_tests{} ${{framework}})\nset(libraries m "
                    "dl -pthread{})\n",
                    arguments(project.runtimeSources), arguments(tests), arguments(linkFlags));
    return (project.bareSources.empty() ? onLinux : forEachMachine([&](Machine machine) {
             return machine == Machine::Own ? bareExecutable(tests, linkFlags) : onLinux;
           })) +
           "set_source_files_properties(${framework} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)\n"
           "# The sources may belong to several programs, which can define the same name.\n"
           "target_link_options(rbt_tests PRIVATE LINKER:--allow-multiple-definition)\n";
  }

  std::string detachedFile(model::SourceId id) const {
    return fmt::format("${{CMAKE_CURRENT_BINARY_DIR}}/sources/{}", project.detachedFiles.at(id));
  }

  std::string detachedSources() const {
    if (project.detachedFiles.empty())
      return "";
    std::string text = "\n# rbt puts the tests' stand-ins between these sources and their "
                       "hardware, whenever one changes.\n"
                       "find_program(RBT_PROGRAM rbt REQUIRED)\n";
    const bool isForeign = program.sources.front().isForeign;
    if (isForeign)
      text += "if(CMAKE_CROSSCOMPILING)\n"
              "  set(headers ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} "
              "${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})\n"
              "  list(TRANSFORM headers PREPEND --headers=)\n"
              "endif()\n";
    for (const model::SourceId id : llvm::make_first_range(project.detachedFiles)) {
      text += fmt::format("add_custom_command(OUTPUT \"{0}\" DEPFILE \"{0}.d\" DEPENDS {1} "
                          "\"${{RBT_PROGRAM}}\" VERBATIM\n"
                          "  COMMAND \"${{RBT_PROGRAM}}\" detach{3} -o \"{0}\"{2})\n",
                          detachedFile(id), argument(program.sources[id].path),
                          arguments(argumentsToDetach(program.sources[id])),
                          isForeign ? " ${headers}" : "");
      if (project.testFiles.contains(id))
        text += fmt::format("target_sources(rbt_tests PRIVATE \"{}\")\n", detachedFile(id));
    }
    return text;
  }

  std::string includedSources() const {
    std::set<std::string> names;
    for (const model::SourceId id : llvm::make_first_range(project.testFiles))
      if (!project.detachedFiles.contains(id))
        names.insert(includedName(program.sources[id], tree));
    if (project.testFiles.empty())
      return "";
    return fmt::format(
        "\n# The tests find the sources through a folder of their own. To search the real one "
        "could\n"
        "# bring a header from there in place of another.\n"
        "foreach(source{})\n"
        "  file(GENERATE OUTPUT \"${{CMAKE_CURRENT_BINARY_DIR}}/sources/${{source}}\"\n"
        "    CONTENT \"#include \\\"${{RBT_SOURCE_ROOT}}/${{source}}\\\"\\n\")\n"
        "endforeach()\n"
        "target_compile_options(rbt_tests PRIVATE "
        "\"-iquote${{CMAKE_CURRENT_BINARY_DIR}}/sources\")\n",
        arguments({names.begin(), names.end()}));
  }

  /// CMake keeps one set of flags for a path, so a source that is linked twice, built in two ways,
  /// goes through a file that includes it.
  bool isRepeated(std::size_t id) const {
    return id > 0 && !project.testFiles.contains(id - 1) &&
           program.sources[id - 1].path == program.sources[id].path;
  }

  std::string compiledFile(std::size_t id) const {
    if (const auto test = project.testFiles.find(id); test != project.testFiles.end())
      return argument(test->second);
    if (project.detachedFiles.contains(id))
      return '"' + detachedFile(id) + '"';
    return isRepeated(id) ? fmt::format("\"${{CMAKE_CURRENT_BINARY_DIR}}/variant_{}.c\"", id)
                          : argument(program.sources[id].path);
  }

  std::string otherSources() const {
    std::string wrappers;
    std::string paths;
    for (const auto &[id, source] : llvm::enumerate(program.sources)) {
      if (project.testFiles.contains(id))
        continue;
      paths += "\n  " + compiledFile(id);
      if (isRepeated(id) && !project.detachedFiles.contains(id))
        wrappers += fmt::format("file(GENERATE OUTPUT {} CONTENT {})\n", compiledFile(id),
                                argument("#include \"" + source.path + "\"\n"));
    }
    if (paths.empty())
      return "target_link_libraries(rbt_tests PRIVATE ${libraries})\n";
    return fmt::format("\n# Linked as far as the tests need them.\n"
                       "{}add_library(other_sources STATIC{})\n"
                       "target_link_libraries(rbt_tests PRIVATE other_sources ${{libraries}})\n",
                       wrappers, paths);
  }

  std::string flags() const {
    return "\n# Each source keeps the flags of its own build.\n" +
           forEachMachine([&](Machine machine) { return flagsFor(machine); });
  }

  std::string flagsFor(Machine machine) const {
    std::string text;
    for (const auto &[id, source] : llvm::enumerate(program.sources)) {
      const std::vector<std::string> words = flagsOfSource(program, id, project, machine);
      const std::string file = compiledFile(id);
      if (!project.testFiles.contains(id))
        text += fmt::format("set_property(SOURCE {} PROPERTY LANGUAGE {})\n", file,
                            isCxx(source) ? "CXX" : "C");
      text += fmt::format("set_property(SOURCE {} PROPERTY COMPILE_OPTIONS{})\n", file,
                          arguments(words));
    }
    for (const auto &[id, file] : project.publicFiles)
      text +=
          fmt::format("set_property(SOURCE {} PROPERTY COMPILE_OPTIONS{})\n", argument(file.name),
                      arguments(flagsOfPublicFile(program, id, project, machine)));
    return text;
  }

  std::string sanitizers() const {
    return fmt::format(
        "\noption(RBT_SANITIZE \"Fail on memory errors and undefined behaviour\" {})\n"
        "if(RBT_SANITIZE)\n"
        "  set(sanitizers \"{}\")\n"
        "  string(APPEND CMAKE_C_FLAGS \" ${{sanitizers}}\")\n"
        "  string(APPEND CMAKE_CXX_FLAGS \" ${{sanitizers}} -D_GLIBCXX_ASSERTIONS\")\n"
        "endif()\n",
        project.needsSanitizers ? "ON" : "OFF", llvm::join(sanitizerFlags(), " "));
  }

  std::string registration() const {
    const std::string asOneTest =
        "\nenable_testing()\nadd_test(NAME rbt_tests COMMAND rbt_tests)\n";
    if (project.format == ExportFormat::Catch2)
      return "\nif(NOT TARGET Catch2::Catch2)\n  find_package(Catch2 REQUIRED)\nendif()\n"
             "target_link_libraries(rbt_tests PRIVATE Catch2::Catch2)\n" +
             asOneTest;
    if (project.format == ExportFormat::Unity)
      return "\nset(RBT_UNITY \"\" CACHE PATH \"The folder that has unity.c and unity.h\")\n"
             "if(NOT EXISTS \"${RBT_UNITY}/unity.c\")\n"
             "  message(FATAL_ERROR \"Set RBT_UNITY to the folder that has unity.c\")\nendif()\n"
             "target_sources(rbt_tests PRIVATE \"${RBT_UNITY}/unity.c\")\n"
             "set_property(SOURCE rbt/unity_main.c PROPERTY INCLUDE_DIRECTORIES "
             "\"${RBT_UNITY}\")\n" +
             asOneTest;
    if (!usesGoogleTest())
      return asOneTest;
    return "\nfind_package(GTest REQUIRED)\n"
           "target_link_libraries(rbt_tests PRIVATE GTest::GTest)\n\n"
           "enable_testing()\ninclude(GoogleTest)\ngtest_discover_tests(rbt_tests "
           "DISCOVERY_TIMEOUT 60)\n";
  }

  const model::Program &program;
  const SourceTree &tree;
  const ExportedProject &project;
};

} // namespace

std::string includedName(const model::SourceFile &source, const SourceTree &tree) {
  return std::filesystem::path(source.path).lexically_relative(tree.root());
}

std::string cmakeLists(const model::Program &program, const SourceTree &tree,
                       const ExportedProject &project) {
  return CMakeWriter(program, tree, project).text();
}

} // namespace rbt::emit
