#include "Doubts.h"

#include "Paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <set>

namespace rbt::prepare {
namespace {

class DoubtTable {
public:
  DoubtTable(const model::Program &program, const instrument::Analysis &analysis,
             const std::map<std::string, std::string> &linked)
      : program(program), bodies(analysis.probes.bodies), linked(linked) {
    std::map<std::pair<std::string, std::string>, std::set<model::SourceId>> builds;
    for (const auto &[id, file] : llvm::enumerate(analysis.files))
      for (const instrument::Doubt &doubt : file.fidelity.doubts)
        if (doubt.isBetweenBuilds)
          builds[{program.sources[id].path, doubt.symbol}].insert(id);
    for (const auto &[id, file] : llvm::enumerate(analysis.files))
      for (const instrument::Doubt &doubt : file.fidelity.doubts)
        if (!doubt.isBetweenBuilds || builds[{program.sources[id].path, doubt.symbol}].size() > 1)
          bySymbol[doubt.symbol].push_back({static_cast<model::SourceId>(id), &doubt});
    for (const auto &[id, function] : llvm::enumerate(program.functions))
      byBody[function.bodyKey].push_back(id);
  }

  bool empty() const { return bySymbol.empty() && linked.empty(); }

  std::string doubtOf(const model::Unit &unit) {
    for (const model::FunctionId id : reachedBy(unit)) {
      const model::Function &function = program.functions[id];
      if (std::string doubt = doubtOf(function); !doubt.empty())
        return doubt;
      for (const model::GlobalId global : function.globals)
        if (std::string doubt = doubtOf(program.globals[global]); !doubt.empty())
          return doubt;
    }
    return "";
  }

private:
  /// The nearest come first.
  llvm::SetVector<model::FunctionId> reachedBy(const model::Unit &unit) {
    llvm::SetVector<model::FunctionId> reached;
    std::set<std::string> reachedBodies;
    std::size_t next = 0;
    const auto reach = [&](llvm::ArrayRef<model::FunctionId> roots) {
      for (reached.insert(roots.begin(), roots.end()); next < reached.size(); ++next) {
        const model::Function &function = program.functions[reached[next]];
        reachedBodies.insert(function.bodyKey);
        for (const model::FunctionId callee : function.callees)
          if (!llvm::is_contained(unit.stubs, program.functions[callee].name))
            reached.insert(callee);
      }
    };
    if (unit.function != model::noId)
      reach(unit.function);
    // The harness calls these itself. Several files' copies of a function share one body.
    for (const model::BodyId body : unit.reachedBodies)
      if (!reachedBodies.contains(bodies[body].key))
        reach(byBody[bodies[body].key]);
    return reached;
  }

  template <class Declared> std::string doubtOf(const Declared &declared) {
    if (const auto found = linked.find(declared.symbol);
        found != linked.end() && declared.definition == model::Definition::Linked)
      return found->second;
    // Each build of a file has its own static functions and variables.
    for (const auto &[source, doubt] : bySymbol[declared.symbol])
      if (declared.isExternal || (source == declared.source && !doubt->isBetweenBuilds))
        return describeDoubt(*doubt, program.sources[source]);
    return "";
  }

  const model::Program &program;
  const std::vector<model::Body> &bodies;
  const std::map<std::string, std::string> &linked;
  std::map<std::string, std::vector<std::pair<model::SourceId, const instrument::Doubt *>>>
      bySymbol;
  std::map<std::string, std::vector<model::FunctionId>> byBody;
};

} // namespace

std::string describeDoubt(const instrument::Doubt &doubt, const model::SourceFile &source) {
  const std::string &file = doubt.place.file.empty() ? source.path : doubt.place.file;
  return model::toString({shownPath(file), doubt.place.line}) + ": " + doubt.cause;
}

void doubtUnits(const model::Program &program, const instrument::Analysis &analysis,
                const std::map<std::string, std::string> &linked, std::vector<model::Unit> &units) {
  DoubtTable table(program, analysis, linked);
  if (table.empty())
    return;
  for (model::Unit &unit : units)
    if (unit.skipped.empty() && unit.doubt.empty())
      unit.doubt = table.doubtOf(unit);
}

} // namespace rbt::prepare
