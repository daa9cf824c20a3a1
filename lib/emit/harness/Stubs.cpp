#include "Stubs.h"

#include "Catalogue.h"
#include "Literals.h"
#include "Script.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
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

/// Whether each call of the function is a condition by itself, or is compared with a value.
bool isOnlyTested(const Context &context, model::FunctionId id) {
  const std::string call = context.function(id).name + "(";
  bool isTested = false;
  for (const model::Function &caller : context.program.functions) {
    if (!llvm::is_contained(caller.callees, id))
      continue;
    for (const llvm::StringRef text : context.statementsOf(caller))
      if (text.contains("= " + call) || text.starts_with("return " + call))
        return false;
    for (const model::Atom *atom : context.atomsOf(caller)) {
      const llvm::StringRef text = llvm::StringRef(atom->text).ltrim('!');
      if (text.contains("= " + call))
        return false;
      isTested |= text.starts_with(call) && (text.ends_with(")") || text.ends_with("= 0")) &&
                  !text.ends_with("<= 0");
    }
  }
  return isTested;
}

/// The types of its result and parameters that code at file scope cannot name.
std::vector<const model::Type *> unnamedTypesOf(const Context &context,
                                                const model::Function &function) {
  std::vector<const model::Type *> types{&context.type(function.result)};
  for (const model::Parameter &parameter : function.parameters)
    types.push_back(&context.type(parameter.type));
  std::erase_if(types, [](const model::Type *type) { return !type->spelling.empty(); });
  return types;
}

std::string outcomeVariable(const model::Function &function) {
  return "rbt_result_of_" + identifierFrom(function.symbol);
}

/// The linker sends the program's calls here. Arguments are ignored, so their types do not matter.
void defineWrapper(GeneratedFiles &files, const model::Function &function,
                   const Outcomes &outcomes) {
  const std::string comment = commentOf(function.name + " is never really called");
  files.add(
      function.source,
      fmt::format("\n{0}\nstatic long {1} = {2};\n{3}long __wrap_{4}(void) {{ return {1}; }}\n",
                  comment, outcomeVariable(function), outcomes.least,
                  files.cLinkage(function.source), function.symbol));
}

/// A proof must not see what stands in for a missing definition: the compiler would fold a
/// constant's value into its uses, and take a weak name to be defined.
void addStandIn(GeneratedFiles &files, model::SourceId source, const std::string &definition) {
  files.add(source,
            files.exporting() ? definition : "\n#ifndef RBT_PROOF" + definition + "#endif\n");
}

void defineGlobal(GeneratedFiles &files, const model::Global &global) {
  constexpr unsigned unknownLength = 256;
  const Code code(files, global.source);
  const model::Type &type = code.type(global.type);
  const bool lacksLength = type.kind == model::TypeKind::Array && !type.length;
  if (!type.isComplete || type.spelling.empty()) {
    addStandIn(files, global.source,
               fmt::format("\nlong rbt_opaque_{}[{}] __asm__({}) = {{0}};\n",
                           identifierFrom(global.symbol), unknownLength,
                           stringLiteral(global.symbol)));
    return;
  }
  const std::string declared =
      lacksLength ? code.declare(type.target, fmt::format("{}[{}]", global.name, unknownLength))
                  : code.declare(global.type, global.name);
  addStandIn(files, global.source,
             fmt::format("\n{}{} = {};\n", global.isThreadLocal ? "__thread " : "", declared,
                         code.isCxx() ? "{}" : "{0}"));
}

} // namespace

Stubs::Stubs(Context &context) : surroundings(context.program), context(context) {
  const model::Program &program = context.program;
  std::set<model::FunctionId> called;
  for (const model::Function &function : program.functions)
    called.insert(function.callees.begin(), function.callees.end());
  for (const auto &[id, function] : llvm::enumerate(program.functions)) {
    const bool isCalledUnseen = function.kind == FunctionKind::Free ||
                                function.kind == FunctionKind::Destructor || function.isVirtual;
    if (dangerOf(function) && !llvm::is_contained(program.settings.allowedCalls, function.name))
      kinds[id] = Kind::Dangerous;
    else if (surroundings.standsIn(id))
      kinds[id] = Kind::Surrounding;
    else if (function.definition == Definition::Missing && !function.inSystemHeader &&
             (isCalledUnseen || called.contains(id)))
      kinds[id] = Kind::Missing;
  }
  for (const std::string &name : program.settings.stubs)
    addReplaced(name);
}

void Stubs::addReplaced(const std::string &name) {
  std::vector<std::string> candidates;
  bool isFound = false;
  for (const auto &[id, function] : llvm::enumerate(context.program.functions)) {
    candidates.push_back(function.name);
    if (function.name != name)
      continue;
    isFound = true;
    if (replaces(id))
      continue;
    if (function.inSystemHeader && function.symbol == function.name && !function.isVariadic &&
        !function.isInline && !isLibraryFunction(function, neededByTests)) {
      kinds[id] = Kind::Library;
      continue;
    }
    if (function.inSystemHeader || function.kind == FunctionKind::Constructor ||
        function.kind == FunctionKind::Destructor)
      throw model::InputError(fmt::format(
          "--stub {}: constructors, destructors, and the library's C++, variadic and memory "
          "functions cannot be replaced; name a function of yours that calls it",
          name));
    kinds[id] = function.definition == Definition::Instrumented ? Kind::Replaced : Kind::Missing;
  }
  if (isFound)
    return;
  const auto nearest = model::closestName(name, candidates);
  throw model::InputError(fmt::format("--stub {}: the program has no such function{}", name,
                                      nearest ? "; did you mean '" + *nearest + "'?" : ""));
}

std::vector<model::Function> Stubs::unseenDangers(Destination destination) const {
  const model::Program &program = context.program;
  // A harness is written before it is known which other files will be linked.
  if (destination == Destination::Export &&
      llvm::all_of(program.sources, std::mem_fn(&model::SourceFile::instrumented)))
    return {};
  std::vector<model::Function> unseen;
  for (const llvm::StringRef names : llvm::make_first_range(dangers))
    for (const llvm::StringRef name : llvm::split(names, ' '))
      if (!name.contains(':') && !llvm::is_contained(program.settings.allowedCalls, name) &&
          llvm::none_of(program.functions,
                        [&](const model::Function &function) { return function.symbol == name; }))
        unseen.push_back({.name = name.str(), .symbol = name.str()});
  return unseen;
}

bool Stubs::confinesWrites() const {
  return !llvm::is_contained(context.program.settings.allowedCalls, "write");
}

bool Stubs::isCallable(model::FunctionId function) const {
  return context.function(function).definition != Definition::Missing || replaces(function);
}

std::string Stubs::uniqueName(std::string_view hint) {
  std::string name = identifierFrom(hint);
  while (!names.insert(name).second)
    name = fmt::format("{}_{}", identifierFrom(hint), names.size() + name.size());
  return name;
}

std::shared_ptr<const Script> Stubs::scriptOf(model::FunctionId id) {
  const auto [known, isNew] = scripts.try_emplace(id);
  if (!isNew)
    return known->second;
  const model::Function &function = context.function(id);
  // Null is a result only where a caller is seen to be ready for one.
  const bool isTested = llvm::any_of(context.program.functions, [&](const model::Function &caller) {
    return llvm::is_contained(caller.callees, id) &&
           llvm::any_of(context.atomsOf(caller), [](const model::Atom *atom) {
             return atom->operands == model::OperandKind::Pointer &&
                    atom->op <= model::AtomOperator::NotEqual;
           });
  });
  try {
    // Any pointer can stand for a parameter's.
    for (const model::Type *type : unnamedTypesOf(context, function))
      if (function.owner || type->kind != model::TypeKind::Pointer ||
          type == &context.type(function.result))
        throw Unsupported("its declaration has a type with no name; name the type with a typedef");
    known->second = std::make_shared<Script>(
        context, Script::Signature{function.name, function.result, function.parameters, isTested,
                                   false, isOnlyTested(context, id)});
  } catch (const Unsupported &reason) {
    obstacles[id] = reason.what();
  }
  return known->second;
}

std::optional<Stubs::Input> Stubs::inputOf(model::FunctionId id) {
  const model::Function &function = context.function(id);
  if (!replaces(id) || kinds.at(id) == Kind::Surrounding)
    return std::nullopt;
  const auto inItsFile = [&function](std::function<void(Code &, Datum)> load) {
    return [&function, load = std::move(load)](Code &code, Datum datum) {
      code.inSource(function.source, "script_" + function.name,
                    [&](Code &there) { load(there, datum); });
    };
  };
  if (kinds.at(id) != Kind::Dangerous) {
    const std::shared_ptr<const Script> script = scriptOf(id);
    if (!script || !script->shape)
      return std::nullopt;
    return Input{*script->shape,
                 inItsFile([script](Code &code, Datum datum) { script->load(code, datum); })};
  }
  const Outcomes outcomes = *dangerOf(function);
  if (outcomes.least == outcomes.greatest)
    return std::nullopt;
  model::Shape shape = model::integerShape(32, true);
  shape.least = outcomes.least;
  shape.greatest = outcomes.greatest;
  return Input{context.addShape(shape), inItsFile([&function](Code &code, Datum datum) {
                 code.line("{} = {};", outcomeVariable(function),
                           datum.value() ? integerLiteral(datum.value()->word, true)
                                         : "rbt_next_signed()");
               })};
}

std::string Stubs::noteOn(model::FunctionId id) const {
  const std::string &name = context.function(id).name;
  if (kinds.at(id) == Kind::Dangerous)
    return fmt::format("{0} is not really called; --allow {0} lets it be", name);
  if (const auto obstacle = obstacles.find(id); obstacle != obstacles.end())
    return fmt::format("tests that call {} are dropped, since its stub has no result: {}", name,
                       obstacle->second);
  return "";
}

void Stubs::writeBody(Code &code, model::FunctionId id, CallSite &site) {
  const model::Function &function = context.function(id);
  const std::shared_ptr<const Script> script = scriptOf(id);
  if (function.isNoreturn || !script) {
    code.line("{}();", function.isNoreturn ? "rbt_end_test" : "rbt_abandon");
    return;
  }
  if (context.contracts && !llvm::is_contained(site.arguments, ""))
    context.contracts->aroundStub(code, id, site, [&] { script->play(code, site); });
  else
    script->play(code, site);
  writeReturn(code, function.result, site);
}

void Stubs::defineMissing(GeneratedFiles &files, model::FunctionId id) {
  const model::Function &function = context.function(id);
  Code code(files, function.source, Code::Locals::Vanish);
  CallSite site;
  if (function.owner && function.kind != FunctionKind::StaticMethod)
    site.object = "(*this)";
  const std::string head = declareFunction(code, function, function.spelling, site);
  writeBody(code, id, site);
  addStandIn(files, function.source,
             fmt::format("\n{}\n{} {{\n{}}}\n", commentOf("A stub."), head, code.text()));
}

/// For a function whose declaration cannot be repeated: another takes its symbol.
void Stubs::defineBySymbol(GeneratedFiles &files, model::FunctionId id) {
  const model::Function &function = context.function(id);
  const std::string name = files.freshName("stub of " + function.name);
  Code code(files, function.source, Code::Locals::Vanish);
  CallSite site;
  const std::string head =
      scriptOf(id) ? declareFunction(code, function, name, site) : "void " + name + "(void)";
  writeBody(code, id, site);
  addStandIn(files, function.source,
             fmt::format("\n{0}\n{1} __asm__({2});\n{1} {{\n{3}}}\n", commentOf("A stub."), head,
                         stringLiteral(function.symbol), code.text()));
}

/// The linker sends every call here, those that the test framework makes between tests too.
void Stubs::defineLibraryStub(GeneratedFiles &files, model::FunctionId id) {
  const model::Function &function = context.function(id);
  Code real(files, function.source);
  Code code(files, function.source, Code::Locals::Vanish);
  CallSite unused;
  CallSite site;
  const std::string prototype =
      declareFunction(real, function, "__real_" + function.symbol, unused);
  const std::string head = declareFunction(code, function, "__wrap_" + function.symbol, site);
  code.line("if (!rbt_in_test)\nreturn __real_{}({});", function.symbol,
            llvm::join(site.arguments, ", "));
  writeBody(code, id, site);
  files.add(function.source,
            fmt::format("\n{0}{1};\n{2}\n{0}{3} {{\n{4}}}\n", files.cLinkage(function.source),
                        prototype, commentOf("A stub."), head, code.text()));
}

/// A harness leaves the function at its first statement. An export has the original text, so it
/// redirects the function when the program starts.
void Stubs::defineReplacement(GeneratedFiles &files, model::FunctionId id) {
  const model::Function &function = context.function(id);
  const std::string name = fmt::format("rbt_instead_of_{}_{}", identifierFrom(function.name), id);
  const bool isMethod = function.kind == FunctionKind::Method;
  model::Function stub = function;
  stub.kind = FunctionKind::Free;
  stub.isVariadic = false;
  Code code(files, function.source, Code::Locals::Vanish);
  CallSite site;
  site.object =
      isMethod ? dereferenced("(" + code.declarePointer(function.owner.value_or(0)) + ")rbt_self")
               : "";
  const std::string head =
      declareFunction(code, stub, name, site, isMethod ? "const void *rbt_self" : "");
  writeBody(code, id, site);
  const std::string label = fmt::format("{} __asm__(\"{}\");", head, name);
  files.add(function.source, fmt::format("\n{}\n{} {{\n{}}}\n", label, head, code.text()));
  if (files.exporting()) {
    files.add(function.source,
              fmt::format("RBT_REDIRECT({}, {})\n", stringLiteral(function.symbol), name));
    return;
  }
  std::vector<std::string> arguments(isMethod, "this");
  for (const auto &[i, parameter] : llvm::enumerate(function.parameters)) {
    const model::Type &type = code.type(parameter.type);
    const bool isUnnamed = parameter.name == fmt::format("arg{}", i + 1);
    const std::string value =
        isUnnamed ? fmt::format("*({})rbt_allocate({})",
                                code.declarePointer(valueType(context.program, parameter.type)),
                                type.bytes)
                  : parameter.name;
    arguments.push_back(type.kind == model::TypeKind::RvalueReference || !isPlainData(type)
                            ? fmt::format("static_cast<{} &&>({})",
                                          code.declare(valueType(context.program, parameter.type)),
                                          value)
                            : value);
  }
  files.entryCode[function.bodyKey] =
      fmt::format("if (RBT_HOOKS{}) {{ extern {} return {}({}); }}",
                  function.isConstexpr ? " && !__builtin_is_constant_evaluated()" : "", label, name,
                  llvm::join(arguments, ", "));
}

void Stubs::write(GeneratedFiles &files) {
  std::set<std::string> symbols;
  for (const model::Global &global : context.program.globals)
    if (global.definition == Definition::Missing && !global.inSystemHeader &&
        symbols.insert(global.symbol).second)
      defineGlobal(files, global);
  for (const model::Function &function : unseenDangers(files.destination))
    defineWrapper(files, function, *dangerOf(function));
  if (!confinesWrites())
    files.add(0, "\nint rbt_writes_anywhere = 1;\n");
  for (const auto &[id, kind] : kinds) {
    const model::Function &function = context.function(id);
    if (kind == Kind::Dangerous)
      defineWrapper(files, function, *dangerOf(function));
    else if (kind == Kind::Missing && !unnamedTypesOf(context, function).empty())
      defineBySymbol(files, id);
    else if (kind == Kind::Missing)
      defineMissing(files, id);
    else if (kind == Kind::Library)
      defineLibraryStub(files, id);
    else if (kind == Kind::Replaced)
      defineReplacement(files, id);
  }
}

std::vector<std::string> Stubs::linkFlags(Destination destination) const {
  std::vector<std::string> flags;
  for (const model::Function &function : unseenDangers(destination))
    flags.push_back("-Wl,--wrap=" + function.symbol);
  for (const auto &[id, kind] : kinds)
    if (kind == Kind::Dangerous || kind == Kind::Library)
      flags.push_back("-Wl,--wrap=" + context.function(id).symbol);
  for (const std::string &symbol : surroundings.wrappedSymbols())
    flags.push_back("-Wl,--wrap=" + symbol);
  return flags;
}

} // namespace rbt::emit
