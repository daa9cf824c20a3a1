#include "link/Linking.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace rbt::instrument {
namespace {

/// Turns one file's ids into the program's.
struct Relocation {
  model::SourceId source = 0;
  model::TypeId firstType = 0;
  model::GlobalId firstGlobal = 0;
  std::vector<model::FunctionId> functions;

  static void shift(std::vector<std::uint32_t> &ids, std::uint32_t by) {
    for (std::uint32_t &id : ids)
      id += by;
  }

  void relocateFunctions(std::vector<model::FunctionId> &ids) const {
    for (model::FunctionId &id : ids)
      id = functions[id];
  }

  void relocate(model::Type &type) const {
    type.unqualified += firstType;
    type.target += firstType;
    shift(type.arguments, firstType);
    shift(type.bases, firstType);
    for (model::Member &member : type.members)
      member.type += firstType;
    relocateFunctions(type.methods);
  }

  void relocate(model::Function &function) const {
    function.source = source;
    function.result += firstType;
    if (function.owner)
      *function.owner += firstType;
    for (model::Parameter &parameter : function.parameters) {
      parameter.type += firstType;
      if (parameter.use.castTo)
        *parameter.use.castTo += firstType;
    }
    if (function.returns.pointer.castTo)
      *function.returns.pointer.castTo += firstType;
    shift(function.variableArguments, firstType);
    relocateFunctions(function.callees);
    for (model::NullCheck &check : function.nullChecks)
      if (check.callee)
        check.callee = functions[*check.callee];
    shift(function.globals, firstGlobal);
    shift(function.writtenGlobals, firstGlobal);
    shift(function.readGlobals, firstGlobal);
    shift(function.suppliedGlobals, firstGlobal);
    shift(function.clearedGlobals, firstGlobal);
    shift(function.releasedGlobals, firstGlobal);
  }
};

class DeclarationLinker {
public:
  explicit DeclarationLinker(model::Program &program) : program(program) {}

  void add(FileAnalysis &file, model::SourceId source) {
    model::Program &declared = file.declared;
    const Relocation relocation{source, static_cast<model::TypeId>(program.types.size()),
                                static_cast<model::GlobalId>(program.globals.size()),
                                functionIds(file.functionKeys)};
    for (model::Type &type : declared.types) {
      relocation.relocate(type);
      program.types.push_back(std::move(type));
    }
    for (const auto [id, function] : llvm::zip(relocation.functions, declared.functions)) {
      relocation.relocate(function);
      addFunction(id, std::move(function));
    }
    for (model::Global &global : declared.globals) {
      global.source = source;
      global.type += relocation.firstType;
      relocation.relocateFunctions(global.functions);
      program.globals.push_back(std::move(global));
    }
    for (const auto &[name, type] : declared.typedefs)
      program.typedefs.try_emplace(name, type + relocation.firstType);
    for (model::Annotation &annotation : declared.annotations)
      addAnnotation(std::move(annotation), relocation);
    program.constants.merge(declared.constants);
    for (auto &[includer, included] : declared.inclusions)
      program.inclusions[includer].merge(included);
    program.sources[source].definesMain |= file.definesMain;
    uses.merge(std::move(file.uses));
  }

  void finish() {
    llvm::StringSet<> defined;
    for (const model::Global &global : program.globals)
      if (global.isExternal && global.definition == model::Definition::Instrumented)
        defined.insert(global.symbol);
    for (model::Global &global : program.globals)
      if (defined.contains(global.symbol))
        global.definition = model::Definition::Instrumented;
    uses.propagate();
    describeUses(uses, keys, program);
  }

private:
  std::vector<model::FunctionId> functionIds(const std::vector<std::string> &fileKeys) {
    std::vector<model::FunctionId> ids;
    for (const std::string &key : fileKeys) {
      const auto [known, isNew] = functions.try_emplace(key, keys.size());
      if (isNew)
        keys.push_back(key);
      ids.push_back(known->second);
    }
    program.functions.resize(keys.size());
    return ids;
  }

  /// The first definition describes a function. Any file may add overriders to its callees, and
  /// headers that declare it.
  void addFunction(model::FunctionId id, model::Function function) {
    model::Function &known = program.functions[id];
    if (known.symbol.empty() || function.definition < known.definition)
      std::swap(known, function);
    for (std::string &header : function.headers)
      if (!llvm::is_contained(known.headers, header))
        known.headers.push_back(std::move(header));
    llvm::DenseSet<model::FunctionId> present(known.callees.begin(), known.callees.end());
    for (const model::FunctionId callee : function.callees)
      if (present.insert(callee).second)
        known.callees.push_back(callee);
  }

  void addAnnotation(model::Annotation annotation, const Relocation &relocation) {
    annotation.source = relocation.source;
    for (model::Annotation::Local &local : annotation.locals)
      local.type += relocation.firstType;
    if (annotation.function)
      annotation.function = relocation.functions[*annotation.function];
    if (annotations.insert(model::toString(annotation.place)).second)
      program.annotations.push_back(std::move(annotation));
  }

  model::Program &program;
  llvm::StringMap<model::FunctionId> functions;
  std::vector<std::string> keys;
  llvm::StringSet<> annotations;
  UseGraph uses;
};

} // namespace

void linkDeclarations(std::vector<FileAnalysis> &files, model::Program &program) {
  DeclarationLinker linker(program);
  for (model::SourceId source = 0; source < files.size(); ++source)
    linker.add(files[source], source);
  linker.finish();
}

} // namespace rbt::instrument
