// What attributes and contracts say of pointers takes the place of what the code suggests.
#include "rbt/infer/Objects.h"
#include "rbt/model/TypeTraits.h"
#include "rbt/plan/Planning.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::plan {
namespace {

using model::Ownership;

void overrule(const model::Program &program, model::Parameter &parameter) {
  using Use = model::Stated::Use;
  const model::Stated &stated = parameter.stated;
  model::PointerUse &use = parameter.use;
  use.comparedWithNull &= !stated.isNonNull;
  if (stated.use != Use::Unstated) {
    use.read = stated.use != Use::Written;
    use.written = stated.use != Use::Read;
  }
  if (stated.ownership == Ownership::Unstated)
    return;
  const bool isTaken = stated.ownership == Ownership::Taken;
  use.kept = stated.ownership != Ownership::Borrowed && !(isTaken && use.released);
  use.escapes |= use.kept;
  use.released &= isTaken;
  // Only memory from the heap can be handed over. A handle's producer sees to that.
  use.freed = isTaken && (use.freed || program.types[objectType(program, parameter.type)].kind !=
                                           model::TypeKind::Record);
}

void overruleFunctions(model::Program &program) {
  for (model::Function &function : program.functions) {
    for (model::Parameter &parameter : function.parameters)
      overrule(program, parameter);
    if (const Ownership stated = function.statedResult.ownership; stated != Ownership::Unstated) {
      model::PointerUse &result = function.returns.pointer;
      result.fresh = stated == Ownership::Fresh;
      result.borrowed = !result.fresh;
      result.escapes &= !result.fresh;
    }
  }
}

void overruleMembers(model::Program &program) {
  for (model::Type &type : program.types)
    for (model::Member &member : type.members)
      if (!member.countedBy.empty()) {
        member.use.indexed = true;
        member.use.lengths = member.use.bounds = {member.countedBy};
      }
}

void markHandles(model::Program &program) {
  std::set<model::TypeId> records;
  for (const model::Function &function : program.functions) {
    records.insert(objectType(program, function.result));
    for (const model::Parameter &parameter : function.parameters)
      records.insert(objectType(program, parameter.type));
  }
  const infer::Facts facts(program);
  std::erase_if(records, [&](model::TypeId id) {
    const model::Type &type = program.types[id];
    if (type.kind != model::TypeKind::Record || type.inSystemHeader || !type.isAggregate)
      return true;
    const infer::LifeCycle &life = infer::lifeCycleOf(facts, id);
    return !life.isOnlyMadeByLibrary && !life.isOnlyLent;
  });
  for (const model::TypeId id : records)
    program.types[id].isMadeByLibrary = true;
}

/// Gives whether any contract names an owner.
bool takeOwnership(const spec::Specification &specification, model::Program &program) {
  bool hasAny = false;
  for (const spec::Process &process : specification.processes)
    for (const spec::Variable *variable : process.owned()) {
      model::Function &function = program.functions[*process.function];
      const auto parameter =
          std::ranges::find(function.parameters, variable->name, &model::Parameter::name);
      (parameter == function.parameters.end() ? function.statedResult : parameter->stated)
          .ownership = variable->ownership;
      hasAny = true;
    }
  return hasAny;
}

} // namespace

spec::Specification specify(model::Program &program) {
  overruleFunctions(program);
  overruleMembers(program);
  if (!program.specifications.empty() || !program.annotations.empty())
    markHandles(program);
  spec::Specification specification = spec::build(program);
  if (!takeOwnership(specification, program))
    return specification;
  overruleFunctions(program);
  // Every later command reads the contracts against the program as it is now.
  return spec::build(program);
}

} // namespace rbt::plan
