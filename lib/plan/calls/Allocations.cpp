#include "Allocations.h"
#include "rbt/infer/Allocations.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {

void addFailingAllocation(const Contracts &contracts, Call &call, Steps &own) {
  constexpr model::Word lastToFail = 255;
  Planner &planner = contracts.binder.planner;
  if (llvm::any_of(planner.program.settings.allowedCalls, [](const std::string &name) {
        return llvm::is_contained(infer::allocatorSymbols(), name);
      }))
    return;
  const std::vector<model::FunctionId> reached = planner.facts.reachedFrom({call.function});
  // Only `fails` says what a contract allows when memory runs out.
  if (const spec::Process *process = contracts.binder.specification.processOf(call.function);
      process && !process->fails)
    return;
  const infer::AllocationChecks checks = infer::allocationChecksIn(planner.facts, reached);
  if (!checks.tester)
    return;
  call.failingAllocation = {*checks.tester, checks.followsUntested, checks.trustsUntested,
                            checks.resizesUntested};
  model::Shape ordinal = model::integerShape(32, false);
  ordinal.least = 1;
  ordinal.greatest = lastToFail;
  own.fields.push_back(
      {"failing allocation", planner.addOptional(planner.addShape(ordinal)), model::Role::Mishap});
}

void wrapAllocators(Planner &planner) {
  if (llvm::none_of(std::get<std::deque<Call>>(planner.plan.nodes),
                    [](const Call &call) { return call.failingAllocation.has_value(); }))
    return;
  std::set<std::string> symbols(infer::allocatorSymbols().begin(), infer::allocatorSymbols().end());
  // The program may have its own function or variable of that name.
  for (const auto &[id, function] : llvm::enumerate(planner.program.functions))
    if (!function.inSystemHeader || function.definition == model::Definition::Instrumented ||
        planner.facts.isStub(id))
      symbols.erase(function.symbol);
  for (const model::Global &global : planner.program.globals)
    symbols.erase(global.symbol);
  llvm::append_range(planner.plan.wrappedSymbols, symbols);
}

} // namespace rbt::plan
