#include "rbt/infer/Interrupts.h"

#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace rbt::infer {
namespace {

bool mayMask(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  return facts.isStub(id) || !function.assembly.empty() || function.usesRegisters ||
         (function.definition != model::Definition::Instrumented && !function.inSystemHeader) ||
         isInterruptHandler(facts, id);
}

bool onlyReadsState(const Facts &facts, const std::vector<model::FunctionId> &reached) {
  const model::Function &root = facts.function(reached.front());
  return facts.type(root.result).kind == model::TypeKind::Integer && !root.owner &&
         !root.isVariadic &&
         llvm::all_of(
             root.parameters,
             [&](const model::Parameter &each) { return isScalar(facts.type(each.type)); }) &&
         llvm::all_of(reached, [&](model::FunctionId id) {
           const model::Function &part = facts.function(id);
           return part.writtenGlobals.empty() && part.writtenMembers.empty() &&
                  !part.hasMutableStaticLocals && (!part.inSystemHeader || part.isNoreturn);
         });
}

bool holdsVolatile(const Facts &facts, model::TypeId id) {
  const model::Type &type = facts.type(id);
  return type.isVolatile ||
         (type.kind == model::TypeKind::Array && holdsVolatile(facts, type.target)) ||
         llvm::any_of(type.members, [&](const model::Member &member) {
           return holdsVolatile(facts, member.type);
         });
}

/// An integer that is stepped, or a struct or a pair of them, none of which indexes anything.
bool isCounter(const Facts &facts, const model::Global &global) {
  const model::Type &type = facts.type(global.type);
  if (type.kind == model::TypeKind::Array)
    return type.length == 2U && facts.type(type.target).kind == model::TypeKind::Integer;
  return type.members.empty() ? global.number.stepped && !global.number.measures
                              : llvm::all_of(type.members, [&](const model::Member &member) {
                                  return facts.type(member.type).kind == model::TypeKind::Integer &&
                                         member.number.stepped && !member.number.measures;
                                });
}

bool isSameVariable(const model::Global &one, const model::Global &other) {
  return one.symbol == other.symbol && (one.isExternal || one.source == other.source);
}

} // namespace

bool isInterruptHandler(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  return function.parameters.empty() && facts.type(function.result).kind == model::TypeKind::Void &&
         !function.owner && function.isExternal &&
         function.definition == model::Definition::Instrumented &&
         (function.hasInterruptAttribute || suggests(function.name, Meaning::Interrupt));
}

Interrupts interruptsOf(const Facts &facts, model::FunctionId function) {
  const std::vector<model::Global> &globals = facts.program.globals;
  const std::vector<model::FunctionId> reached = facts.reachedFrom({function});
  llvm::SetVector<model::GlobalId> read, counters;
  for (const model::FunctionId id : reached)
    for (const model::GlobalId global : facts.function(id).readGlobals)
      if (holdsVolatile(facts, globals[global].type))
        read.insert(global);
  if (isInterruptHandler(facts, function)) {
    // No history is long enough to wrap a counter round.
    read.remove_if([&](model::GlobalId id) { return !isCounter(facts, globals[id]); });
    return {.counters = {read.begin(), read.end()}};
  }
  if (read.empty() ||
      llvm::any_of(reached, [&](model::FunctionId id) { return mayMask(facts, id); }))
    return {};
  Interrupts found{.onlyReads = onlyReadsState(facts, reached)};
  for (model::FunctionId handler = 0; handler < facts.program.functions.size(); ++handler) {
    if (!isInterruptHandler(facts, handler))
      continue;
    for (const model::FunctionId part : facts.reachedFrom({handler}))
      for (const model::GlobalId written : facts.function(part).writtenGlobals)
        for (const model::GlobalId shared : read) {
          if (!isSameVariable(globals[shared], globals[written]))
            continue;
          if (!llvm::is_contained(found.handlers, handler))
            found.handlers.push_back(handler);
          if (isCounter(facts, globals[shared]) &&
              (found.onlyReads ||
               (isScalar(facts.type(globals[shared].type)) && !globals[shared].number.tested)))
            counters.insert(shared);
        }
  }
  found.counters.assign(counters.begin(), counters.end());
  return found;
}

} // namespace rbt::infer
