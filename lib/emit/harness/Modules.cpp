#include "Modules.h"

#include "Catalogue.h"
#include "History.h"
#include "Stubs.h"
#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Path.h>

namespace rbt::emit {
namespace {

std::string historiesOf(std::string_view subject) {
  return fmt::format("histories of {}", subject);
}

void addClasses(const Context &context, std::vector<Module> &modules) {
  std::set<std::string> seen;
  for (const model::Function &function : context.program.functions) {
    if (!function.owner || function.definition != model::Definition::Instrumented)
      continue;
    const model::Type &type = context.type(*function.owner);
    if (type.isPublic && !type.isAbstract && !type.spelling.empty() &&
        seen.insert(type.spelling).second && !mutatorsOf(context, *function.owner).empty())
      modules.push_back({historiesOf(llvm::StringRef(type.spelling).trim()), function.source,
                         function.owner, publicMethodsOf(context, *function.owner)});
  }
}

/// Null unless a history can call the function on the record that it takes first.
const model::Type *recordOf(const Context &context, model::FunctionId id) {
  const model::Function &function = context.function(id);
  if (!isPublicOperation(context, id) || function.owner || function.parameters.empty())
    return nullptr;
  const model::Parameter &first = function.parameters[0];
  const model::Type &record = context.type(context.type(first.type).target);
  const bool isObject = pointsTo(context.program, first.type, record) && record.isAggregate &&
                        !record.inSystemHeader && !first.use.indexed;
  const bool endsOrStarts = first.use.freed || suggests(function.name, infer::Meaning::Destroys) ||
                            isInitialiser(context, function);
  return isObject && !endsOrStarts ? &record : nullptr;
}

void addRecords(const Context &context, std::vector<Module> &modules) {
  std::map<std::pair<std::string, model::SourceId>, Module> records;
  for (const auto &[id, function] : llvm::enumerate(context.program.functions))
    if (const model::Type *record = recordOf(context, id)) {
      Module &module = records[{record->name, function.source}];
      module.operations.push_back(id);
      if (!record->isConst && (function.parameters[0].use.written || !record->isComplete ||
                               holdsPointer(context.program, record->unqualified)))
        module.object = context.type(function.parameters[0].type).unqualified;
    }
  for (auto &[key, module] : records)
    if (module.object) {
      module.name = historiesOf(key.first);
      module.source = key.second;
      modules.push_back(std::move(module));
    }
}

void addFile(const Context &context, model::SourceId source, std::vector<Module> &modules) {
  std::map<model::FunctionId, std::vector<model::FunctionId>> reached;
  llvm::SetVector<model::GlobalId> variables;
  for (const auto &[id, function] : llvm::enumerate(context.program.functions))
    if (function.source == source && isPublicOperation(context, id))
      for (const model::FunctionId callee :
           reached[id] = context.reachedFrom({static_cast<model::FunctionId>(id)}))
        for (const model::GlobalId global : context.function(callee).writtenGlobals)
          if (!context.program.globals[global].inSystemHeader)
            variables.insert(global);
  const auto touchesState = [&](model::FunctionId id) {
    return context.function(id).hasMutableStaticLocals ||
           llvm::any_of(context.function(id).globals,
                        [&](model::GlobalId global) { return variables.contains(global); });
  };
  Module module{historiesOf(llvm::sys::path::filename(context.program.sources[source].path)),
                source};
  for (const auto &[id, callees] : reached)
    if (llvm::any_of(callees, touchesState))
      module.operations.push_back(id);
  llvm::copy_if(variables, std::back_inserter(module.variables), [&](model::GlobalId global) {
    return context.program.globals[global].source == source;
  });
  if (!module.operations.empty())
    modules.push_back(std::move(module));
}

} // namespace

std::vector<Module> modulesOf(const Context &context) {
  std::vector<Module> modules;
  addClasses(context, modules);
  addRecords(context, modules);
  for (model::SourceId source = 0; source < context.program.sources.size(); ++source)
    addFile(context, source, modules);
  std::map<std::string, unsigned> uses;
  for (Module &module : modules)
    if (const unsigned use = ++uses[module.name]; use > 1)
      module.name += fmt::format(" ({})", use);
  return modules;
}

} // namespace rbt::emit
