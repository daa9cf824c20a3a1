#include "PublicTests.h"

#include "../reproducer/Commands.h"
#include "MacroGuard.h"
#include "Tables.h"
#include "rbt/model/Installation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

/// In a trial, each test and what it brings along has a file name of this and its position.
constexpr llvm::StringLiteral trialName = "rbt-test-";
constexpr unsigned mostTrials = 4;

bool mayBePublic(const model::Program &program, const Plan &plan, const model::Unit &unit) {
  const auto needsSource = [&](const Stub &stub) {
    return stub.function && stub.kind != Stub::Kind::Surrounding &&
           llvm::is_contained(unit.stubs, program.functions[*stub.function].name);
  };
  const auto position = std::ranges::find(plan.table.units, unit.name, &model::Unit::name);
  return llvm::none_of(program.sources, std::mem_fn(&model::SourceFile::isDetached)) &&
         !plan.programs[position - plan.table.units.begin()].hasContracts &&
         unit.kind == model::UnitKind::Function && !unit.isInternal && !unit.headers.empty() &&
         llvm::none_of(plan.stubs, needsSource);
}

/// Those that the compiler's errors lead to.
std::set<std::size_t> positionsIn(llvm::StringRef complaints) {
  std::set<std::size_t> positions;
  for (llvm::StringRef line : llvm::split(complaints, '\n'))
    if (std::size_t position = 0;
        line.consume_front(trialName) && !line.consumeInteger(10, position))
      positions.insert(position);
  return positions;
}

/// A unit's tests stay together where most are refused. With `dropsUnits` one is enough, as the
/// others then most often need the same, and would only fail the next trial.
void dropRefused(std::vector<StoredTest> &tests, const std::set<std::size_t> &positions,
                 bool dropsUnits) {
  std::map<const model::Unit *, std::size_t> counts;
  std::set<const model::Test *> refused;
  for (const std::size_t position : positions) {
    ++counts[tests.at(position).unit];
    refused.insert(tests[position].test);
  }
  std::erase_if(tests, [&](const StoredTest &each) {
    return refused.contains(each.test) ||
           2 * counts[each.unit] > (dropsUnits ? 0 : each.siblings->size());
  });
}

} // namespace

PublicFile publicFileOf(const model::Program &program, const Plan &plan, const SourceTree &tree,
                        std::vector<StoredTest> tests) {
  std::erase_if(tests,
                [&](const StoredTest &each) { return !mayBePublic(program, plan, *each.unit); });
  const ReproducerCommands commands(program, tree);
  for (unsigned trial = 0; trial < mostTrials && !tests.empty(); ++trial) {
    const model::SourceId source = programOf(plan, *tests.front().unit).source;
    GeneratedFiles files(program, plan, nullptr);
    files.standAlone = {.source = source};
    TestWriter writer(files, tree);
    PublicFile file;
    std::vector<WrittenTest> written;
    std::set<std::string> headers;
    std::string tried;
    std::set<std::size_t> refused;
    for (const auto &[position, each] : llvm::enumerate(tests)) {
      const std::size_t before = files.text(source).size();
      try {
        written.push_back(writer.write(*each.unit, *each.test, *each.siblings));
      } catch (const Unsupported &) {
        refused.insert(position);
        continue;
      }
      tried += fmt::format("#line 1 \"{}{}\"\n{}{}", trialName.str(), position,
                           files.text(source).substr(before), written.back().text());
      headers.insert(each.unit->headers.begin(), each.unit->headers.end());
      file.tests.insert(each.test);
    }
    ReproducerBuild build{.name = "trial", .source = source};
    file.includes = files.isCxx(source) ? "" : "#include <stddef.h>\n\n";
    for (const std::string &header : headers)
      file.includes += commands.include(header, build);
    const std::string names = files.needsLongNames() ? "#define RBT_LONG_NAMES\n" : "";
    if (refused.empty()) {
      const std::optional<std::string> complaints = commands.errorsOfClang(
          build,
          fmt::format("{}{}{}#include \"rbt_test.h\"\n{}", file.includes, macroGuardFor({tried}),
                      names, tried),
          {"-I" + model::runtimeFolder() + "/export", "-I" + model::runtimeFolder() + "/include"});
      if (!complaints) {
        file.folders = build.folders;
        file.usesStreams = files.usesStreams;
        file.text =
            names + "#include \"rbt/rbt_test.h\"\n" + files.text(source) + withTables(written);
        return file;
      }
      refused = positionsIn(*complaints);
    }
    if (refused.empty())
      break;
    dropRefused(tests, refused, /*dropsUnits=*/trial > 0);
  }
  return {};
}

} // namespace rbt::emit
