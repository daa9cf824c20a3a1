
#include "Stubs.h"
#include "../values/Scripts.h"
#include "rbt/infer/SystemCalls.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::plan {
namespace {

using model::Definition;
using model::FunctionKind;

/// The results that a dangerous call's stub can give.
struct Outcomes {
  std::int64_t least = 0;
  std::int64_t greatest = 0;
};

constexpr std::string_view neededByTests =
    "malloc calloc realloc free memcpy memmove memset memcmp strlen strcmp exit";

constexpr std::int64_t greatestStatus = 0xffff;
constexpr std::array<std::pair<llvm::StringLiteral, Outcomes>, 4> dangers{{
    {"unlink unlinkat remove rmdir rename renameat truncate truncate64 shm_unlink chmod chown "
     "chdir link symlink mknod mkfifo kill killpg",
     {-1, 0}},
    {"system", {-1, greatestStatus}},
    {"execl execle execlp execv execve execvp execvpe fexecve posix_spawn posix_spawnp socket "
     "getaddrinfo mount umount reboot",
     {-1, -1}},
    {"popen gethostbyname std::filesystem::remove std::filesystem::remove_all "
     "std::filesystem::rename std::filesystem::resize_file std::filesystem::copy "
     "std::filesystem::copy_file std::filesystem::permissions",
     {0, 0}},
}};

std::optional<Outcomes> dangerOf(const model::Function &function) {
  const bool isLibrary = function.definition != Definition::Instrumented &&
                         (function.inSystemHeader || function.symbol == function.name);
  for (const auto &[names, outcomes] : dangers)
    if (isLibrary && llvm::is_contained(llvm::split(names, ' '), function.name))
      return outcomes;
  return std::nullopt;
}

/// The types of its result and parameters that code at file scope cannot name.
std::vector<const model::Type *> unnamedTypesOf(const model::Program &program,
                                                const model::Function &function) {
  std::vector<const model::Type *> types{&program.types[function.result]};
  for (const model::Parameter &parameter : function.parameters)
    types.push_back(&program.types[parameter.type]);
  std::erase_if(types, [](const model::Type *type) { return !type->spelling.empty(); });
  return types;
}

Stub::Kind kindOfMissing(const model::Program &program, const model::Function &function) {
  return unnamedTypesOf(program, function).empty() ? Stub::Kind::Missing
                                                   : Stub::Kind::MissingAndUnnameable;
}

} // namespace

Stubs::Stubs(const model::Program &program) : surroundings(program), program(program) {
  std::set<model::FunctionId> called;
  for (const model::Function &function : program.functions)
    called.insert(function.callees.begin(), function.callees.end());
  for (const auto &[id, function] : llvm::enumerate(program.functions)) {
    const bool isCalledUnseen = function.kind == FunctionKind::Free ||
                                function.kind == FunctionKind::Destructor || function.isVirtual;
    const std::optional<Outcomes> danger = dangerOf(function);
    if (danger && !llvm::is_contained(program.settings.allowedCalls, function.name))
      stubs[id] = {
          .kind = Stub::Kind::Dangerous, .least = danger->least, .greatest = danger->greatest};
    else if (surroundings.standsIn(id))
      stubs[id].kind = Stub::Kind::Surrounding;
    else if (function.definition == Definition::Missing && !function.inSystemHeader &&
             (isCalledUnseen || called.contains(id)))
      stubs[id].kind = kindOfMissing(program, function);
  }
  for (const std::string &name : program.settings.stubs)
    addReplaced(name);
}

void Stubs::addReplaced(const std::string &name) {
  std::vector<std::string> candidates;
  bool isFound = false;
  for (const auto &[id, function] : llvm::enumerate(program.functions)) {
    candidates.push_back(function.name);
    if (function.name != name)
      continue;
    isFound = true;
    if (stubs.contains(id))
      continue;
    if (function.inSystemHeader && function.symbol == function.name && !function.isVariadic &&
        !function.isInline && !infer::isLibraryFunction(function, neededByTests)) {
      stubs[id].kind = Stub::Kind::Library;
      continue;
    }
    if (function.inSystemHeader || function.kind == FunctionKind::Constructor ||
        function.kind == FunctionKind::Destructor)
      throw model::InputError(fmt::format(
          "--stub {}: constructors, destructors, and the library's C++, variadic and memory "
          "functions cannot be replaced; name a function of yours that calls it",
          name));
    stubs[id].kind = function.definition == Definition::Instrumented
                         ? Stub::Kind::Replaced
                         : kindOfMissing(program, function);
  }
  if (isFound)
    return;
  const auto nearest = model::closestName(name, candidates);
  throw model::InputError(fmt::format("--stub {}: the program has no such function{}", name,
                                      nearest ? "; did you mean '" + *nearest + "'?" : ""));
}

std::set<model::FunctionId> Stubs::functions() const {
  const auto ids = llvm::make_first_range(stubs);
  return {ids.begin(), ids.end()};
}

const Stub &Stubs::scripted(Planner &planner, model::FunctionId id) {
  Stub &stub = stubs.at(id);
  const model::Function &function = program.functions[id];
  if (std::exchange(stub.function, id))
    return stub;
  stub.symbol = function.symbol;
  if (stub.kind == Stub::Kind::Dangerous || stub.kind == Stub::Kind::Surrounding)
    return stub;
  try {
    // Any pointer can stand for a parameter's.
    for (const model::Type *type : unnamedTypesOf(program, function))
      if (function.owner || type->kind != model::TypeKind::Pointer ||
          type == &planner.type(function.result))
        throw Unsupported("its declaration has a type with no name; name the type with a typedef");
    stub.script = scriptOfStub(planner, id);
  } catch (const Unsupported &reason) {
    obstacles[id] = reason.what();
  }
  return stub;
}

void Stubs::addInputs(Planner &planner, const std::vector<model::FunctionId> &functions,
                      Steps &steps) {
  for (const model::FunctionId id : llvm::reverse(functions)) {
    if (!stubs.contains(id))
      continue;
    const Stub &stub = scripted(planner, id);
    std::optional<model::ShapeId> shape = stub.script ? stub.script->shape : std::nullopt;
    if (stub.least != stub.greatest) {
      model::Shape outcome = model::integerShape(32, true);
      outcome.least = stub.least;
      outcome.greatest = stub.greatest;
      shape = planner.addShape(outcome);
    }
    if (shape)
      steps.add({step::LoadStub{id}},
                {program.functions[id].name + "()", *shape, model::Role::Stub, id});
  }
}

std::string Stubs::noteOn(model::FunctionId id) const {
  const std::string &name = program.functions[id].name;
  if (stubs.at(id).kind == Stub::Kind::Dangerous)
    return fmt::format("{0} is not really called; --allow {0} lets it be", name);
  if (const auto obstacle = obstacles.find(id); obstacle != obstacles.end())
    return fmt::format("tests that call {} are dropped, since its stub has no result: {}", name,
                       obstacle->second);
  return "";
}

void Stubs::complete(Planner &planner) {
  Plan &plan = planner.plan;
  for (const auto &[names, outcomes] : dangers)
    for (const llvm::StringRef name : llvm::split(names, ' '))
      if (!name.contains(':') && !llvm::is_contained(program.settings.allowedCalls, name) &&
          !std::ranges::count(program.functions, name.str(), &model::Function::symbol))
        plan.stubs.push_back({.kind = Stub::Kind::Dangerous,
                              .symbol = name.str(),
                              .least = outcomes.least,
                              .greatest = outcomes.least});
  for (const model::FunctionId id : llvm::make_first_range(stubs))
    plan.stubs.push_back(scripted(planner, id));
  llvm::append_range(plan.wrappedSymbols, surroundings.wrappedSymbols());
  std::set<std::string> symbols;
  for (const auto &[id, global] : llvm::enumerate(program.globals))
    if (global.definition == Definition::Missing && !global.inSystemHeader &&
        symbols.insert(global.symbol).second)
      plan.missingGlobals.push_back(id);
}

} // namespace rbt::plan
