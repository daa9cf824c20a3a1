#include "Snapshots.h"

#include "../binding/layouts/Layout.h"
#include "../harness/Stubs.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace rbt::emit::sequences {
namespace {

/// Unordered containers are left out: a copy may walk its elements in another order.
bool isOrderedContainer(const model::Type &type) {
  return type.kind == model::TypeKind::Standard &&
         llvm::is_contained(
             llvm::split("basic_string vector deque list array set multiset map multimap", ' '),
             type.name);
}

bool isKeyed(const model::Type &type) { return type.name.ends_with("map") || type.name == "pair"; }

bool isStatelessLibraryFunction(const model::Function &function) {
  static const llvm::Regex statelessInC(
      "^(__builtin_.*|__assert_fail|__ctype_.*|abort|exit|operator.*|mem[a-z]+|is[a-z]+|to(lower|"
      "upper)|"
      "str(n?len|n?(case)?cmp|n?cpy|n?cat|r?chr|str|c?spn|pbrk|n?dup|tou?ll?|tod)|ato[ilf]|malloc|"
      "calloc|realloc|free|"
      "qsort|bsearch|v?s?n?printf|sscanf|puts|putchar|l?l?abs|(fabs|floor|ceil|round|sqrt|pow|exp|"
      "log|sin|cos|fmod|fmin|fmax)[fl]?)$");
  static const llvm::Regex statefulInCxx(
      "stream|filebuf|filesystem|chrono|random_device|thread|async|locale");
  return function.name.starts_with("std::") || function.name.starts_with("__gnu_cxx::")
             ? !statefulInCxx.match(function.name)
             : statelessInC.match(function.name);
}

bool managesItsOwnCopies(const model::Program &program, const model::Type &record) {
  return llvm::any_of(record.methods, [&](model::FunctionId id) {
    const model::Function &method = program.functions[id];
    const bool copies =
        method.kind == model::FunctionKind::Constructor && !method.parameters.empty() &&
        isSameRecord(program.types[valueType(program, method.parameters[0].type)], record);
    return !method.isDefaulted && (copies || method.kind == model::FunctionKind::Destructor);
  });
}

bool isValueLike(const model::Program &program, model::TypeId id,
                 std::vector<model::TypeId> around) {
  const model::Type &type = program.types[id];
  if (llvm::is_contained(around, type.unqualified))
    return false;
  around.push_back(type.unqualified);
  const auto holds = [&](model::TypeId part) { return isValueLike(program, part, around); };
  if (type.kind == model::TypeKind::Array)
    return type.length && holds(type.target);
  if (isOrderedContainer(type) || isStandard(type, "pair") || isStandard(type, "optional"))
    return holds(type.arguments[0]) && (!isKeyed(type) || holds(type.arguments[1]));
  if (type.kind != model::TypeKind::Record)
    return isScalar(type);
  return type.isComplete && type.isCopyable && !type.isUnion &&
         !managesItsOwnCopies(program, type) && llvm::all_of(type.bases, holds) &&
         llvm::all_of(type.members, [&](const model::Member &member) {
           return !member.name.empty() && holds(member.type);
         });
}

void digestBytes(Code &code, const std::string &object) {
  code.line("rbt_digest((const void *)&{0}, sizeof {0});", object);
}

void digestPair(Code &code, const model::Type &type, const std::string &pair) {
  writeDigest(code, type.arguments[0], pair + ".first");
  writeDigest(code, type.arguments[1], pair + ".second");
}

void digestContainer(Code &code, model::TypeId id, const std::string &object) {
  const model::Type &type = code.type(id);
  code.line("rbt_digest_word({}.size());", object);
  binding::forEachElement(code, id, object, [&](const std::string &element) {
    if (isKeyed(type))
      digestPair(code, type, element);
    else
      writeDigest(code, type.arguments[0], element);
  });
}

} // namespace

bool hidesNoState(const Context &context, const std::vector<model::FunctionId> &roots) {
  return llvm::all_of(context.reachedFrom(roots), [&](model::FunctionId id) {
    const model::Function &function = context.function(id);
    if (context.stubs().replaces(id))
      return false;
    if (function.definition != model::Definition::Instrumented)
      return function.isDefaulted || function.isPure || isStatelessLibraryFunction(function);
    return llvm::none_of(function.globals, [&](model::GlobalId global) {
      return context.program.globals[global].isThreadLocal;
    });
  });
}

bool isValueLike(const model::Program &program, model::TypeId type) {
  return isValueLike(program, type, {});
}

void writeDigest(Code &code, model::TypeId id, const std::string &object) {
  const model::Type &type = code.type(id);
  if (type.kind == model::TypeKind::Real ||
      (type.kind == model::TypeKind::Integer && type.bytes > sizeof(model::Word))) {
    digestBytes(code, object);
  } else if (isScalar(type)) {
    code.line("rbt_digest_word((rbt_word){});", object);
  } else if (type.kind == model::TypeKind::Array) {
    binding::forEachElement(code, id, object, [&](const std::string &element) {
      writeDigest(code, type.target, element);
    });
  } else if (isOrderedContainer(type)) {
    digestContainer(code, id, object);
  } else if (isStandard(type, "pair")) {
    digestPair(code, type, object);
  } else if (isStandard(type, "optional")) {
    code.line("rbt_digest_word({}.has_value());", object);
    code.block(fmt::format("if ({})", object),
               [&] { writeDigest(code, type.arguments[0], dereferenced(object)); });
  } else {
    for (const model::TypeId base : type.bases)
      writeDigest(code, base, fmt::format("((const {} &){})", code.declare(base), object));
    for (const model::Member &member : type.members)
      writeDigest(code, member.type, memberOf(object, member.name));
  }
}

} // namespace rbt::emit::sequences
