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
    return preamble() + executable() + includedSources() + otherSources() + flags() + sanitizers() +
           registration();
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
    return fmt::format("cmake_minimum_required(VERSION 3.16)\n"
                       "project(rbt_tests LANGUAGES C{})\n\n"
                       "{}set(RBT_SOURCE_ROOT \"${{sources}}\" CACHE PATH "
                       "\"The folder that has the sources under test\")\n\n",
                       usesGoogleTest() || project.format == ExportFormat::Catch2 ||
                               llvm::any_of(program.sources, isCxx)
                           ? " CXX"
                           : "",
                       sourceRoot());
  }

  std::string executable() const {
    std::vector<std::string> tests;
    for (const auto &[id, file] : project.publicFiles)
      tests.push_back(file.name);
    llvm::append_range(tests, llvm::make_second_range(project.testFiles));
    std::vector<std::string> linkFlags = program.linkFlags;
    llvm::append_range(linkFlags, project.linkFlags);
    return fmt::format(
        "add_executable(rbt_tests{})\n"
        "set(framework{})\n"
        "target_sources(rbt_tests PRIVATE ${{framework}})\n"
        "set_source_files_properties(${{framework}} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)\n"
        "# The sources may belong to several programs, which can define the same name.\n"
        "target_link_options(rbt_tests PRIVATE LINKER:--allow-multiple-definition)\n"
        "set(libraries m dl -pthread{})\n",
        arguments(tests), arguments(project.runtimeSources), arguments(linkFlags));
  }

  std::string includedSources() const {
    std::set<std::string> names;
    for (const model::SourceId id : llvm::make_first_range(project.testFiles))
      names.insert(includedName(program.sources[id], tree));
    if (names.empty())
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
      if (isRepeated(id))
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
    std::string text = "\n# Each source keeps the flags of its own build.\n";
    for (const auto &[id, source] : llvm::enumerate(program.sources)) {
      const std::vector<std::string> words = flagsOfSource(program, id, project);
      const std::string file = compiledFile(id);
      if (!project.testFiles.contains(id))
        text += fmt::format("set_property(SOURCE {} PROPERTY LANGUAGE {})\n", file,
                            isCxx(source) ? "CXX" : "C");
      text += fmt::format("set_property(SOURCE {} PROPERTY COMPILE_OPTIONS{})\n", file,
                          arguments(words));
    }
    for (const auto &[id, file] : project.publicFiles)
      text += fmt::format("set_property(SOURCE {} PROPERTY COMPILE_OPTIONS{})\n",
                          argument(file.name), arguments(flagsOfPublicFile(program, id, project)));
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

/// A function can be redirected to its stub only where it is really called, and the optimiser drops
/// a block that is lost, a variable that keeps one, and allocations that a test counts. It may make
/// a loop of a recursion.
static std::vector<std::string> commonFlags(const model::Program &program, model::SourceId source,
                                            const ExportedProject &project) {
  std::vector<std::string> words = program.sources[source].flags;
  if (!program.settings.stubs.empty() || project.looksForLeaks || project.failsAllocations ||
      project.overflowsStack)
    words.emplace_back("-O0");
  return words;
}

std::vector<std::string> flagsOfSource(const model::Program &program, model::SourceId source,
                                       const ExportedProject &project) {
  std::vector<std::string> words = commonFlags(program, source, project);
  // The source's own warnings are for its own build to show.
  words.emplace_back("-w");
  if (program.sources[source].definesMain)
    words.emplace_back("-Dmain=rbt_user_main");
  if (program.sources[source].language == model::Language::Cxx)
    words.emplace_back("-fno-access-control");
  else
    llvm::append_values(words, "-Wno-implicit-function-declaration", "-Wno-implicit-int",
                        "-Wno-int-conversion", "-Wno-incompatible-pointer-types");
  return words;
}

std::vector<std::string> flagsOfPublicFile(const model::Program &program, model::SourceId source,
                                           const ExportedProject &project) {
  std::vector<std::string> words = commonFlags(program, source, project);
  for (const std::string &folder : project.publicFiles.at(source).folders)
    words.push_back("-iquote" + folder);
  llvm::append_values(words, "-Wall", "-Wextra");
  return words;
}

std::vector<std::string> sanitizerFlags() {
  return {"-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize=vptr,vla-bound",
          "-fno-sanitize-recover=all"};
}

std::string includedName(const model::SourceFile &source, const SourceTree &tree) {
  return std::filesystem::path(source.path).lexically_relative(tree.root());
}

std::string cmakeLists(const model::Program &program, const SourceTree &tree,
                       const ExportedProject &project) {
  return CMakeWriter(program, tree, project).text();
}

} // namespace rbt::emit
