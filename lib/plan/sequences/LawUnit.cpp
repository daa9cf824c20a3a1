// A law's unit builds a state, runs one side, builds the same state again and runs the other.

#include "Sequence.h"
#include "rbt/spec/ValidShapes.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

using State = std::vector<const HeldState *>;

std::vector<const spec::Call *> callsOf(const spec::Law &law) {
  std::vector<const spec::Call *> calls = addressesOf(law.left);
  if (law.right)
    llvm::append_range(calls, addressesOf(*law.right));
  return calls;
}

std::vector<spec::ExprPtr> invariantsOver(const spec::Specification &specification,
                                          const State &built) {
  std::vector<spec::ExprPtr> all = specification.invariants;
  std::erase_if(all, [&](const spec::ExprPtr &invariant) {
    return llvm::any_of(specification.state, [&](const spec::Variable *variable) {
      return spec::mentions(invariant, *variable) &&
             llvm::none_of(built,
                           [&](const HeldState *each) { return each->bound.variable == variable; });
    });
  });
  return all;
}

/// The first call of a side starts from the law's own state, so its `pre` narrows the inputs too.
spec::ExprPtr firstPreOf(const std::vector<spec::Call> &side) {
  if (side.empty() || !side[0].process)
    return spec::makeBool(true);
  std::map<const spec::Variable *, spec::ExprPtr> arguments;
  for (const auto &[parameter, argument] : llvm::zip(side[0].parameters, side[0].arguments))
    if (argument)
      arguments[parameter] = argument;
  return spec::substitute(side[0].process->pre, arguments);
}

/// The input ends with the law's `own` fields, whose first are those of its state and parameters.
model::ShapeId validInputOf(Planner &planner, model::ShapeId input, std::size_t own,
                            const State &built, const step::Assume &assume) {
  const spec::Law &law = *assume.law;
  spec::ValidShapes valid(planner.shapes);
  std::vector<model::Field> fields = planner.shapes[input].fields;
  auto next = fields.end() - static_cast<std::ptrdiff_t>(own);
  for (const HeldState *each : built) {
    next += std::ssize(each->bound.fields);
    if (!each->bound.fields.empty() && !each->bound.definition)
      next[-1].shape = valid.add(*each->bound.variable, next[-1].shape);
  }
  for (const spec::Variable *parameter : law.parameters) {
    next->shape = valid.add(*parameter, next->shape);
    ++next;
  }
  for (const spec::ExprPtr &invariant : assume.invariants)
    valid.assume(invariant);
  valid.assume(law.pre);
  valid.assume(firstPreOf(law.left));
  if (law.right)
    valid.assume(firstPreOf(*law.right));
  return planner.addRecord(std::move(fields));
}

std::vector<const spec::Variable *> comparedBy(const spec::Law &law,
                                               const std::vector<HeldState> &state) {
  std::vector<const spec::Variable *> compared;
  for (const HeldState &each : state)
    if (law.right && (!law.right->empty() || each.startsWithTheTest) &&
        llvm::none_of(law.except, [&](const spec::Exception &exception) {
          return exception.variable->name == each.bound.variable->name && exception.fields.empty();
        }))
      compared.push_back(each.bound.variable);
  if (law.right && compared.empty() && !law.expect)
    throw Unsupported(
        "its sides leave no state to compare; declare it with 'var', or add an 'expect'");
  return compared;
}

std::vector<model::GlobalId> restoredBy(const Planner &planner,
                                        const std::vector<model::FunctionId> &roots,
                                        const State &built) {
  std::set<model::GlobalId> restored;
  const model::Program &program = planner.program;
  for (const model::FunctionId id : planner.facts.reachedFrom(roots)) {
    const model::Function &function = program.functions[id];
    if (function.hasMutableStaticLocals && !function.inSystemHeader)
      throw Unsupported(
          fmt::format("its second side cannot start as the first did, since {} has a static local "
                      "variable; make that a static of the file",
                      function.name));
    for (const model::GlobalId global : function.writtenGlobals)
      if (!program.globals[global].inSystemHeader &&
          program.types[program.globals[global].type].isCopyable)
        restored.insert(global);
  }
  for (const HeldState *each : built)
    if (each->bound.placement && !each->bound.fields.empty())
      for (const Path &path : each->bound.placement->paths)
        if (path.root().kind == Path::Kind::Global)
          restored.insert(path.root().index);
  return {restored.begin(), restored.end()};
}

} // namespace

PlannedUnit lawUnit(Contracts &contracts, Stubs &stubs, const spec::Law &law) {
  Planner &planner = contracts.binder.planner;
  SequencePlanner sequence(contracts, callsOf(law), {law.pre, law.expect}, true);
  PlannedUnit &result = sequence.result;
  result.unit.kind = model::UnitKind::Law;
  result.unit.place = law.place;

  std::vector<model::Field> fields;
  State built;
  for (const HeldState &each : result.program.state)
    if (each.startsWithTheTest)
      llvm::append_range(fields, built.emplace_back(&each)->bound.fields);
  step::Assume assume{.law = &law,
                      .invariants = invariantsOver(contracts.binder.specification, built)};
  for (const spec::Variable *parameter : law.parameters)
    fields.push_back({parameter->name, assume.parameters.emplace_back(shapeOfParameter(
                                           sequence.calls, *parameter, callsOf(law)))});
  step::Compare compare{.law = &law,
                        .compared = comparedBy(law, result.program.state),
                        .tearDown = sequence.callWithBlocks(spec::CodeBlock::Kind::Teardown)};
  for (const spec::Call *call : callsOf(law)) {
    const PlannedStep step(sequence.calls, *call, PlannedStep::Constants::Fixed);
    llvm::append_range(fields, step.fields);
    (compare.left.size() < law.left.size() ? compare.left : compare.right).push_back(step.invoke);
  }
  // The search takes a field with a role for an object of one function.
  for (model::Field &field : fields)
    field.role = model::Role::Part;

  sequence.finish(stubs, fields);
  result.unit.validInput = validInputOf(planner, result.unit.input, fields.size(), built, assume);
  if (!compare.right.empty())
    result.program.restored = restoredBy(planner, result.roots, built);
  result.program.steps.push_back({std::move(assume)});
  result.program.steps.push_back({std::move(compare)});
  return std::move(result);
}

} // namespace rbt::plan
