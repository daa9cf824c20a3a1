#include "rbt/infer/Allocations.h"

#include "Memo.h"
#include "rbt/infer/SystemCalls.h"

namespace rbt::infer {
namespace {

using Check = model::NullCheck::Kind;

bool isAllocator(const model::Function &function) {
  return function.inSystemHeader && !hasBody(function) &&
         llvm::is_contained(allocatorSymbols(), function.symbol);
}

/// A file that is only linked may allocate, and nothing is known of its tests.
bool isOnlyLinked(const model::Function &function) {
  return function.definition == model::Definition::Linked && !function.inSystemHeader &&
         !function.isDefaulted && !function.isPure;
}

/// Any function pointer may hold an allocator, if the program mentions one.
bool mayRunOutOfMemory(const Facts &facts, const model::NullCheck &check) {
  if (check.callee)
    return mayDo(facts, *check.callee, Deed::RunsOutOfMemory, [&](model::FunctionId id) {
      const model::Function &function = facts.function(id);
      return !facts.isStub(id) &&
             (isAllocator(function) ||
              llvm::any_of(function.nullChecks, [&](const model::NullCheck &inner) {
                return inner.callee ? isAllocator(facts.function(*inner.callee))
                                    : mayRunOutOfMemory(facts, inner);
              }));
    });
  std::optional<bool> &known = facts.memo().hasAllocator;
  if (!known)
    known = llvm::any_of(facts.program.functions, isAllocator);
  return *known;
}

void addUntested(const Facts &facts, const model::Function &function, AllocationChecks &found) {
  if (isOnlyLinked(function))
    found.followsUntested = found.trustsUntested = found.resizesUntested = true;
  for (const model::NullCheck &check : function.nullChecks) {
    if (check.kind == Check::Tested || check.kind == Check::Returned ||
        !mayRunOutOfMemory(facts, check))
      continue;
    found.followsUntested = true;
    found.trustsUntested |= check.kind == Check::Trusted;
    found.resizesUntested |=
        !check.callee || isLibraryFunction(facts.function(*check.callee), "realloc reallocarray");
  }
}

} // namespace

llvm::ArrayRef<llvm::StringLiteral> allocatorSymbols() {
  static constexpr llvm::StringLiteral symbols[] = {
      "malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "posix_memalign", "strdup",
      "strndup", "wcsdup",
      // new (std::nothrow), of an object and of an array
      "_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t"};
  return symbols;
}

AllocationChecks allocationChecksIn(const Facts &facts,
                                    const std::vector<model::FunctionId> &functions) {
  AllocationChecks found;
  bool usesHook = false;
  for (const model::FunctionId id : functions) {
    if (facts.isStub(id))
      continue;
    addUntested(facts, facts.function(id), found);
    for (const model::NullCheck &check : facts.function(id).nullChecks) {
      usesHook |= !check.callee;
      if (!found.tester && check.kind == Check::Tested && mayRunOutOfMemory(facts, check))
        found.tester = id;
    }
  }
  // An earlier call may have put one of the program's own allocators in the function pointer.
  if (usesHook && found.tester)
    for (const model::Function &function : facts.program.functions)
      if (hasBody(function) && pointsToVoid(facts.program, function.result))
        addUntested(facts, function, found);
  return found;
}

} // namespace rbt::infer
