#include "ReproducerWriter.h"

#include "../code/Tidying.h"
#include "../export/TestWriter.h"
#include "../stubs/Stubs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

/// One line, which cannot end the comment that it is in.
std::string commentLine(const std::string &text) {
  constexpr std::size_t longest = 300;
  const std::string comment = model::commentOf(text.substr(0, longest));
  return comment.substr(3, comment.size() - 6) + "\n";
}

std::string indented(llvm::StringRef lines, std::string_view indent) {
  std::string text;
  for (const llvm::StringRef line : llvm::split(lines.rtrim('\n'), '\n'))
    text += fmt::format("{}{}\n", line.empty() ? "" : indent, line.str());
  return text;
}

std::string mainOf(const std::string &statements, const Exposure &exposure, bool isCxx,
                   bool mayThrow) {
  const auto line = [](const std::string &text) { return text.empty() ? "" : "  " + text + "\n"; };
  std::string body = line(exposure.first) + tidied(statements, isCxx) + line(exposure.last);
  if (exposure.outlastsThrow && mayThrow)
    body = "  try {\n" + indented(body, "  ") + "  } catch (...) {\n  " + line(exposure.last) +
           "  }\n";
  return fmt::format("\nint main({}) {{\n{}  return 0;\n}}\n", isCxx ? "" : "void", body);
}

/// The sets of sources to include, the best first.
std::vector<std::set<model::SourceId>> inclusionsToTry(const StandAlone &alone) {
  std::vector<std::set<model::SourceId>> choices;
  if (!alone.unit->headers.empty())
    choices.emplace_back();
  choices.push_back({alone.source});
  if (alone.visited != choices.back())
    choices.push_back(alone.visited);
  return choices;
}

} // namespace

/// Those that the plan wraps and the program may call.
std::set<std::string> ReproducerWriter::wrappableSymbols() const {
  const bool isAllSeen =
      llvm::all_of(program.sources, std::mem_fn(&model::SourceFile::instrumented));
  std::set<std::string> symbols;
  for (const std::string &symbol : plan.wrappedSymbols)
    if (std::ranges::count(program.functions, symbol, &model::Function::symbol) ||
        (!isAllSeen && !symbol.starts_with("_Z")))
      symbols.insert(symbol);
  return symbols;
}

std::string ReproducerWriter::commentOn(const model::Failure &failure, const model::Unit &unit,
                                        const ReproducerBuild &build) const {
  const auto shown = [&](const model::Place &place) {
    return toString(model::Place{tree.relative(place.file), place.line});
  };
  std::string text = commentLine(model::nameOf(failure.kind) + ": " + failure.clause +
                                 (failure.place.line ? ", at " + shown(failure.place) : ""));
  if (!failure.detail.empty())
    text += commentLine(failure.detail);
  for (const model::Frame &frame : failure.stack)
    text += "  " + commentLine(fmt::format("in {} ({})", frame.function, shown(frame.place)));
  text += "\nIn this file's folder:\n" + indented(commands.text(build), "  ") + "\n";
  if (!build.included.empty() && !unit.headers.empty())
    text += "It includes a source, since it needs more than the public headers have.\n";
  text += commentLine(std::string(signature) + failure.test + ".");
  return "/*" + indented(text, "   ").substr(2) + "*/\n";
}

ReproducerWriter::File ReproducerWriter::write(const std::string &name, std::size_t unitIndex,
                                               const model::Failure &failure,
                                               const model::Test &test) const {
  const model::Unit &unit = plan.table.units[unitIndex];
  const TestProgram &steps = plan.programs[unitIndex];
  if (llvm::any_of(program.sources, [](const model::SourceFile &source) {
        return source.isDetached && source.isForeign;
      }))
    throw Unsupported(
        "this machine's compiler cannot build the sources as they are; 'rbt export' has the test");
  GeneratedFiles files(program, plan, nullptr);
  files.standAlone = {.unit = &unit, .source = steps.source, .visited = {steps.source}};
  const bool isCxx = files.isCxx(steps.source);
  ReproducerBuild common{
      .name = name, .source = steps.source, .exposure = exposureOf(failure, isCxx, limits)};

  const model::Value input = inputOf(plan.table.shapes, unit, test);
  Code code(files, steps.source);
  writeStubs(files);
  writeProgram(code, unit, steps, Datum(input), nullptr);

  const bool mayThrow =
      isCxx && !llvm::is_contained(program.sources[steps.source].flags, "-fno-exceptions");
  const auto [systemIncludes, body, wrapped] = helpers.complete(
      files.text(steps.source) + mainOf(code.text(), common.exposure, isCxx, mayThrow),
      wrappableSymbols(), isCxx, [&](const std::string &word) { return files.isTaken(word); });
  common.linkFlags = linkFlagsOf(files);
  for (const std::string &symbol : wrapped)
    common.linkFlags.push_back("-Wl,--wrap=" + symbol);

  std::optional<std::string> error;
  for (const std::set<model::SourceId> &included : inclusionsToTry(*files.standAlone)) {
    ReproducerBuild build = common;
    build.included = included;
    // A source may choose what the system's headers declare, so it comes before them.
    std::string includes = included.empty() ? systemIncludes : "";
    for (const model::SourceId id : included)
      includes += fmt::format(fmt::runtime(program.sources[id].definesMain
                                               ? "#define main program_main\n{}#undef main\n"
                                               : "{}"),
                              commands.include(program.sources[id].path, build));
    for (const std::string &header : unit.headers)
      if (included.empty() || !isIncludedBy(header, included))
        includes += commands.include(header, build);
    includes += included.empty() ? "" : systemIncludes;
    const char *strictness =
        isCxx ? "" : "#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n";
    if ((error = commands.firstError(build, includes + strictness + body)))
      continue;
    return {commands.fileName(build), commentOn(failure, unit, build) + includes + body};
  }
  throw Unsupported("it does not compile without rbt's runtime, or in one file (" + *error + ")");
}

bool ReproducerWriter::isIncludedBy(const std::string &header,
                                    const std::set<model::SourceId> &sources) const {
  llvm::SetVector<llvm::StringRef> reached;
  for (const model::SourceId id : sources)
    reached.insert(program.sources[id].path);
  for (std::size_t i = 0; i < reached.size(); ++i)
    if (const auto named = program.inclusions.find(reached[i].str());
        named != program.inclusions.end())
      reached.insert(named->second.begin(), named->second.end());
  return reached.contains(header);
}

} // namespace rbt::emit
