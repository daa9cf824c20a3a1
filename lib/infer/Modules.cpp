// The classes, records and files whose histories are explored.
#include "Memo.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Path.h>

namespace rbt::infer {
namespace {

std::string historiesOf(std::string_view subject) {
  return fmt::format("histories of {}", subject);
}

void addClasses(const Facts &facts, std::vector<Module> &modules) {
  std::set<std::string> seen;
  for (const model::Function &function : facts.program.functions) {
    if (!function.owner || !hasBody(function))
      continue;
    const model::Type &type = facts.type(*function.owner);
    if (type.isPublic && !type.isAbstract && !type.spelling.empty() &&
        seen.insert(type.spelling).second && !mutatorsOf(facts, *function.owner).empty())
      modules.push_back({historiesOf(llvm::StringRef(type.spelling).trim()), function.source,
                         function.owner, publicMethodsOf(facts, *function.owner)});
  }
}

/// Null unless a history can call the function on the record that it takes first.
const model::Type *recordOf(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  if (!isPublicOperation(facts, id) || function.owner || function.parameters.empty())
    return nullptr;
  const model::Parameter &first = function.parameters[0];
  const model::Type &record = pointeeOf(facts, first.type);
  if (!pointsTo(facts.program, first.type, record) || !record.isAggregate ||
      record.inSystemHeader || first.use.indexed)
    return nullptr;
  const bool changes = std::ranges::binary_search(lifeCycleOf(facts, record.unqualified).mutators,
                                                  id, {}, &Role::function);
  return changes || (record.isConst && !endsObject(facts, id)) ? &record : nullptr;
}

void addRecords(const Facts &facts, std::vector<Module> &modules) {
  std::map<std::pair<std::string, model::SourceId>, Module> records;
  for (const auto &[id, function] : llvm::enumerate(facts.program.functions))
    if (const model::Type *record = recordOf(facts, id)) {
      Module &module = records[{record->name, function.source}];
      module.operations.push_back(id);
      if (!record->isConst && (function.parameters[0].use.written || !record->isComplete ||
                               holdsPointer(facts.program, record->unqualified)))
        module.object = facts.type(function.parameters[0].type).unqualified;
    }
  for (auto &[key, module] : records)
    if (module.object) {
      module.name = historiesOf(key.first);
      module.source = key.second;
      modules.push_back(std::move(module));
    }
}

void addFile(const Facts &facts, model::SourceId source, std::vector<model::FunctionId> operations,
             std::vector<Module> &modules) {
  llvm::SetVector<model::GlobalId> variables;
  for (const model::FunctionId callee : facts.reachedFrom(operations))
    for (const model::GlobalId global : facts.function(callee).writtenGlobals)
      if (!facts.program.globals[global].inSystemHeader)
        variables.insert(global);
  const std::vector<bool> touchesState = callersOf(facts, [&](model::FunctionId id) {
    return facts.function(id).hasMutableStaticLocals ||
           llvm::any_of(facts.function(id).globals,
                        [&](model::GlobalId global) { return variables.contains(global); });
  });
  std::erase_if(operations, [&](model::FunctionId id) { return !touchesState[id]; });
  Module module{historiesOf(llvm::sys::path::filename(facts.program.sources[source].path)), source,
                std::nullopt, std::move(operations)};
  llvm::copy_if(variables, std::back_inserter(module.variables), [&](model::GlobalId global) {
    return facts.program.globals[global].source == source;
  });
  if (!module.operations.empty())
    modules.push_back(std::move(module));
}

} // namespace

std::vector<Module> modulesOf(const Facts &facts) {
  std::vector<Module> modules;
  addClasses(facts, modules);
  addRecords(facts, modules);
  std::map<model::SourceId, std::vector<model::FunctionId>> files;
  for (const auto &[id, function] : llvm::enumerate(facts.program.functions))
    if (isPublicOperation(facts, id))
      files[function.source].push_back(id);
  for (const auto &[source, operations] : files)
    addFile(facts, source, operations, modules);
  std::map<std::string, unsigned> uses;
  for (Module &module : modules)
    if (const unsigned use = ++uses[module.name]; use > 1)
      module.name += fmt::format(" ({})", use);
  return modules;
}

} // namespace rbt::infer
