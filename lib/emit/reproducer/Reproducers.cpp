#include "rbt/emit/Reproducers.h"

#include "ReproducerWriter.h"
#include "rbt/model/Files.h"
#include "rbt/plan/Planning.h"
#include "rbt/spec/Specification.h"

#include <llvm/ADT/STLExtras.h>

#include <filesystem>

namespace rbt::emit {
namespace {

constexpr const char *reproducerFolder = "reproducers";
constexpr const char *noReproducer = "no reproducer for ";

bool needsReproducers(const model::UnitReport &unit) {
  const auto isFault = [](const model::Failure &failure) {
    return failure.kind != model::FailureKind::Changed;
  };
  return llvm::any_of(unit.failures, isFault) && !unit.hasContract &&
         (unit.kind == model::UnitKind::Function || unit.kind == model::UnitKind::Histories);
}

/// What the user has built or written there stays.
void removeStale(const std::filesystem::path &folder, const std::set<std::string> &current) {
  std::error_code ignored;
  for (const auto &entry : std::filesystem::directory_iterator(folder, ignored))
    if (const std::filesystem::path &path = entry.path();
        !current.contains(path.filename()) && entry.is_regular_file() &&
        (path.extension() == ".c" || path.extension() == ".cpp") &&
        model::readBytes(path).find(ReproducerWriter::signature) != std::string::npos)
      std::filesystem::remove(path, ignored);
  if (current.empty())
    std::filesystem::remove(folder, ignored);
}

class ReproducerFolder {
public:
  ReproducerFolder(const model::OutFolder &out, const ReproducerLimits &limits)
      : out(out), program(model::loadProgram(out.program())), specification(spec::build(program)),
        plan(planIn(out, program, specification, {})), writer(program, plan, limits) {}

  /// Gives its path from OUT. Throws Unsupported.
  std::string add(const model::UnitReport &unit, const model::Failure &failure) {
    const std::vector<model::Unit> &units = plan.table.units;
    const auto planned = std::ranges::find(units, unit.name, &model::Unit::name);
    const auto test = std::ranges::find(unit.tests, failure.test, &model::Test::name);
    if (planned == units.end() || !planned->skipped.empty())
      throw Unsupported("its unit is not in this target");
    if (test == unit.tests.end())
      throw Unsupported("no kept test shows it");
    const auto [name, text] =
        writer.write(freshName(failure.test), planned - units.begin(), failure, *test);
    std::string path = fmt::format("{}/{}", reproducerFolder, name);
    model::writeAtomically(out.root + "/" + path, text);
    written.insert(name);
    return path;
  }

  std::set<std::string> written;

private:
  std::string freshName(const std::string &test) {
    constexpr std::size_t longest = 100;
    const std::string stem = model::identifierFrom(test).substr(0, longest);
    std::string name = stem;
    for (unsigned number = 2; !names.insert(name).second; ++number)
      name = fmt::format("{}_{}", stem, number);
    return name;
  }

  const model::OutFolder &out;
  const model::Program program;
  const spec::Specification specification;
  const Plan plan;
  const ReproducerWriter writer;
  std::set<std::string> names;
};

} // namespace

void writeReproducers(const model::OutFolder &out, const model::Report &latest,
                      const ReproducerLimits &limits) {
  const std::string path = out.root + "/" + reproducerFolder;
  if (llvm::none_of(latest.units, needsReproducers) && !std::filesystem::exists(path))
    return;
  model::Report report = model::loadReport(out.report());
  ReproducerFolder folder(out, limits);
  for (model::UnitReport &unit : report.units) {
    std::erase_if(unit.notes,
                  [](const std::string &note) { return note.starts_with(noReproducer); });
    if (!needsReproducers(unit))
      continue;
    for (model::Failure &failure : unit.failures) {
      failure.reproducer.clear();
      if (failure.kind == model::FailureKind::Changed)
        continue;
      try {
        if (latest.interrupted)
          throw Unsupported("the run was interrupted");
        failure.reproducer = folder.add(unit, failure);
      } catch (const Unsupported &reason) {
        unit.notes.push_back(fmt::format("{}{}: {}", noReproducer, failure.test, reason.what()));
      }
    }
  }
  model::saveReport(out.report(), report);
  removeStale(path, folder.written);
}

} // namespace rbt::emit
