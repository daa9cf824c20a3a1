// The meson.build of an exported suite, for a project to take in with subdir().
#include "Project.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace rbt::emit {
namespace {

class MesonWriter {
public:
  MesonWriter(const model::Program &program, const SourceTree &tree, const ExportedProject &project)
      : program(program), tree(tree), project(project) {}

  std::string text() const {
    std::string text = preamble();
    for (const auto &[id, file] : project.publicFiles)
      text += library("rbt_whole", fmt::format("public_{}", id), argument(file.name), id,
                      flagsOfPublicFile(program, id, project));
    for (const auto &[id, source] : llvm::enumerate(program.sources)) {
      std::vector<std::string> flags = flagsOfSource(program, id, project);
      const auto test = project.testFiles.find(id);
      const bool isIncluded = test != project.testFiles.end();
      if (isIncluded)
        flags.push_back("-iquote" + tree.root());
      std::string files = argument(isIncluded ? test->second : source.path);
      if (const auto name = project.detachedFiles.find(id); name != project.detachedFiles.end())
        files = fmt::format("{}custom_target(output: '{}', depfile: '{}.d', command: "
                            "[find_program('rbt'), 'detach', '-o', '@OUTPUT@'] + {})",
                            isIncluded ? files + ", " : "", name->second, name->second,
                            list(argumentsToDetach(source)));
      text += library(isIncluded ? "rbt_whole" : "rbt_others", fmt::format("source_{}", id), files,
                      id, flags);
    }
    return text + executable();
  }

private:
  static std::string escaped(llvm::StringRef word) {
    std::string text;
    for (const char c : word)
      text += c == '\n' ? "\\n" : c == '\\' || c == '\'' ? std::string{'\\', c} : std::string{c};
    return text;
  }

  std::string argument(std::string_view word) const {
    return "'" + tree.withRootAs("' + rbt_root + '", word, escaped) + "'";
  }

  std::string list(const std::vector<std::string> &words) const {
    return "[" +
           llvm::join(
               llvm::map_range(words, [&](const std::string &word) { return argument(word); }),
               ", ") +
           "]";
  }

  std::string preamble() const {
    namespace fs = std::filesystem;
    std::vector<std::string> common = flagsOfProcessor(program, Machine::This);
    if (project.needsSanitizers)
      llvm::append_range(common, sanitizerFlags());
    const fs::path folder = fs::weakly_canonical(fs::absolute(project.folder));
    const bool needsCxx =
        project.format == ExportFormat::GoogleTest || project.format == ExportFormat::Catch2 ||
        std::ranges::count(program.sources, model::Language::Cxx, &model::SourceFile::language) > 0;
    return fmt::format(
        "add_languages('c'{}, native: false)\nrbt_root = {}\nrbt_flags = {}\nrbt_whole = "
        "[]\nrbt_others = []\n",
        needsCxx ? ", 'cpp'" : "",
        tree.holds(folder.native())
            ? "meson.current_source_dir() / '" +
                  escaped(fs::weakly_canonical(tree.root()).lexically_relative(folder).string()) +
                  "'"
            : "'" + escaped(tree.root()) + "'",
        list(common));
  }

  /// Meson has flags for a target, and none for a file.
  std::string library(std::string_view group, const std::string &name, const std::string &file,
                      model::SourceId source, const std::vector<std::string> &flags) const {
    return fmt::format(
        "{} += static_library('rbt_{}', {}, implicit_include_directories: false,\n  "
        "{}_args: {} + rbt_flags{})\n",
        group, name, file, program.sources[source].language == model::Language::Cxx ? "cpp" : "c",
        list(flags),
        program.sources[source].isDetached ? " + ['-iquote' + meson.current_build_dir()]" : "");
  }

  std::string executable() const {
    constexpr std::array frameworks{"dependency('gtest')", "", "dependency('catch2')",
                                    "dependency('unity')"};
    std::vector<std::string> linkFlags{"-Wl,--allow-multiple-definition", "-lm", "-ldl",
                                       "-pthread"};
    llvm::append_range(linkFlags, program.linkFlags);
    llvm::append_range(linkFlags, project.linkFlags);
    return fmt::format("test('rbt_tests', executable('rbt_tests', {},\n  c_args: ['-D_GNU_SOURCE'] "
                       "+ rbt_flags, cpp_args: rbt_flags,\n"
                       "  override_options: ['c_std=gnu11', 'werror=false'], link_whole: "
                       "rbt_whole, link_with: rbt_others,\n"
                       "  link_args: {} + rbt_flags, dependencies: [{}]), timeout: 600)\n",
                       list(project.runtimeSources), list(linkFlags),
                       frameworks[static_cast<std::size_t>(project.format)]);
  }

  const model::Program &program;
  const SourceTree &tree;
  const ExportedProject &project;
};

} // namespace

std::string mesonBuild(const model::Program &program, const SourceTree &tree,
                       const ExportedProject &project) {
  return MesonWriter(program, tree, project).text();
}

} // namespace rbt::emit
