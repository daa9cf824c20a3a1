#include "rbt/infer/Parts.h"

#include "Memo.h"
#include "rbt/infer/Interface.h"
#include "rbt/infer/Names.h"

namespace rbt::infer {
namespace {

using model::FunctionKind;
using model::Rank;
using model::TypeKind;

/// Null unless the type is a pointer to a record.
const model::Type *recordAt(const Facts &facts, model::TypeId pointer) {
  const model::Type &record = pointeeOf(facts, pointer);
  return facts.type(pointer).kind == TypeKind::Pointer && record.kind == TypeKind::Record &&
                 !record.inSystemHeader
             ? &record
             : nullptr;
}

class RouteFinder {
public:
  RouteFinder(const Facts &facts, model::FunctionId id, std::size_t index)
      : facts(facts), id(id), function(facts.function(id)), index(index),
        parameter(function.parameters[index]) {}

  std::optional<Relation> find() {
    if (function.kind == FunctionKind::Method)
      owner = *function.owner;
    else if (function.kind == FunctionKind::Free && index > 0 &&
             recordAt(facts, function.parameters[0].type))
      owner = facts.type(function.parameters[0].type).target;
    else
      return std::nullopt;
    Relation relation = recordAt(facts, parameter.type) ? ofObject() : ofPosition();
    return relation.routes.empty() ? std::nullopt : std::optional(std::move(relation));
  }

private:
  Relation ofPosition() const {
    Relation relation{.mayStandApart = false};
    for (const Producer &giver : giversOfPosition(facts, id, index))
      if (!function.owner &&
          pointsTo(facts.program, facts.function(giver.function).parameters[0].type,
                   facts.type(owner))) {
        relation.routes.push_back({.function = giver.function});
        relation.evidence = giver.evidence;
      }
    return relation;
  }

  Relation ofObject() const {
    Relation relation;
    if (function.owner && (parameter.use.kept || needsPart(facts, id, index)) && !standsAlone()) {
      addMakers(relation);
      relation.evidence =
          because(Rank::Code, function.place, "only another object can make a {}, and {} keeps it",
                  wanted().name, model::unqualifiedName(function.name));
    }
    // A part that is kept would have two owners, unless the class that makes it sees to that.
    if (const auto evidence = needsPart(facts, id, index);
        evidence && (!parameter.use.kept || !relation.routes.empty())) {
      relation.mayStandApart = !relation.routes.empty();
      relation.evidence = *evidence;
      for (const model::FunctionId getter : operationsOn(owner))
        if (givesWanted(getter) && givesChild(facts.function(getter), getter))
          relation.routes.push_back({.function = getter});
    }
    return relation;
  }

  const model::Type &wanted() const { return pointeeOf(facts, parameter.type); }

  bool standsAlone() const {
    return !wanted().isAbstract &&
           (wanted().isAggregate || llvm::any_of(wanted().methods, [&](auto method) {
              return facts.function(method).kind == FunctionKind::Constructor &&
                     facts.function(method).isPublic;
            }));
  }

  std::vector<model::FunctionId> operationsOn(model::TypeId type) const {
    if (function.owner)
      return publicMethodsOf(facts, type);
    std::vector<model::FunctionId> found;
    for (const model::FunctionId user : usersOf(facts, facts.type(type)))
      if (const model::Function &other = facts.function(user);
          other.kind == FunctionKind::Free && other.source == function.source &&
          isOffered(facts, user) && !facts.isStub(user) && !other.parameters.empty() &&
          pointsTo(facts.program, other.parameters[0].type, facts.type(type)))
        found.push_back(user);
    return found;
  }

  bool givesWanted(model::FunctionId giver) const {
    const model::Function &other = facts.function(giver);
    const model::Type *given = recordAt(facts, other.result);
    return given && giver != id && (!given->isConst || wanted().isConst) &&
           (isSameRecord(*given, wanted()) ||
            derivesFrom(facts.program, *given, wanted().unqualified)) &&
           llvm::none_of(llvm::drop_begin(other.parameters, !other.owner),
                         [&](const model::Parameter &each) { return recordAt(facts, each.type); });
  }

  /// It changes nothing, and goes down from the object rather than up or along.
  bool givesChild(const model::Function &getter, model::FunctionId getterId) const {
    if (!getter.writtenMembers.empty() || givesFreshObject(facts, getterId) ||
        (!getter.owner && getter.parameters[0].use.written))
      return false;
    std::set<std::string> mentioned;
    for (const model::FunctionId reached : facts.reachedFrom({getterId}))
      mentioned.insert(facts.function(reached).members.begin(),
                       facts.function(reached).members.end());
    return leadsDown(facts.type(owner), mentioned);
  }

  bool leadsDown(const model::Type &record, const std::set<std::string> &mentioned) const {
    const auto isWay = [&](const model::Member &member) {
      const bool isAlong =
          isSameRecord(record, wanted()) &&
          (suggests(member.name, Meaning::BackLink) || sharesWord(member.name, "next sibling"));
      return pointsTo(facts.program, member.type, wanted()) && mentioned.contains(member.name) &&
             !isAlong;
    };
    return llvm::any_of(record.members, isWay) ||
           llvm::any_of(record.bases,
                        [&](model::TypeId base) { return leadsDown(facts.type(base), mentioned); });
  }

  /// One that hands what it makes to a public method has given it an owner already.
  bool makesLooseObject(model::FunctionId maker) const {
    const auto keepsOne = [&](model::FunctionId reached) {
      const model::Function &callee = facts.function(reached);
      return callee.kind == FunctionKind::Method && callee.isPublic &&
             llvm::any_of(callee.parameters,
                          [&](const model::Parameter &each) {
                            return each.use.kept && pointsTo(facts.program, each.type, wanted());
                          }) &&
             isOffered(facts, reached);
    };
    return givesWanted(maker) && givesFreshObject(facts, maker) &&
           llvm::none_of(facts.reachedFrom({maker}), keepsOne);
  }

  void addMakers(Relation &relation) const {
    std::set<std::string> seen{facts.type(owner).name};
    const std::vector<model::FunctionId> own = operationsOn(owner);
    for (const model::FunctionId maker : own)
      if (makesLooseObject(maker))
        relation.routes.push_back({.function = maker});
    for (const model::FunctionId via : relation.routes.empty() ? own : decltype(own){}) {
      const model::Function &step = facts.function(via);
      const model::Type *next = recordAt(facts, step.result);
      if (!next || next->isConst || !step.parameters.empty() || !step.writtenMembers.empty() ||
          !seen.insert(next->name).second)
        continue;
      for (const model::FunctionId maker : operationsOn(next->unqualified))
        if (makesLooseObject(maker) && llvm::none_of(relation.routes, [&](const Route &known) {
              return known.function == maker;
            }))
          relation.routes.push_back({via, maker});
    }
  }

  const Facts &facts;
  const model::FunctionId id;
  const model::Function &function;
  const std::size_t index;
  const model::Parameter &parameter;
  model::TypeId owner = 0;
};

} // namespace

std::optional<Relation> relationOf(const Facts &facts, model::FunctionId function,
                                   std::size_t parameter) {
  return RouteFinder(facts, function, parameter).find();
}

std::vector<Producer> giversOfPosition(const Facts &facts, model::FunctionId id,
                                       std::size_t index) {
  const model::Function &function = facts.function(id);
  const model::Parameter &parameter = function.parameters[index];
  // What comes with a callback, or is kept, is the caller's own.
  if (!pointsToVoid(facts.program, parameter.type) || parameter.use.kept || parameter.use.freed ||
      !parameter.use.bounds.empty() || publicHeaderOf(facts, id).empty() ||
      llvm::any_of(function.parameters, [&](const model::Parameter &other) {
        return pointeeOf(facts, other.type).kind == TypeKind::Function ||
               facts.type(other.type).kind == TypeKind::Integer;
      }))
    return {};
  std::vector<Producer> givers;
  for (const model::FunctionId user : facts.memo().users[""]) {
    const model::Function &giver = facts.function(user);
    const auto takesVoid = [&](const model::Parameter &each) {
      return pointsToVoid(facts.program, each.type);
    };
    if (giver.kind == FunctionKind::Free && giver.source == function.source && hasBody(giver) &&
        pointsToVoid(facts.program, giver.result) && !giver.returns.pointer.fresh &&
        giver.returns.member.empty() && !giver.parameters.empty() &&
        recordAt(facts, giver.parameters[0].type) && llvm::none_of(giver.parameters, takesVoid) &&
        isOffered(facts, user))
      givers.push_back({{user, because(Rank::Convention, giver.place,
                                       "the library gives a `void *` into a {}, and takes it back",
                                       pointeeOf(facts, giver.parameters[0].type).name)},
                        model::Making::Returns,
                        std::nullopt,
                        facts.type(giver.result).target,
                        std::nullopt,
                        true});
  }
  return givers;
}

} // namespace rbt::infer
