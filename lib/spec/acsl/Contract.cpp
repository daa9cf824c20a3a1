#include "Contract.h"

#include "Demands.h"
#include "Footprints.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Path.h>

#include <algorithm>

namespace rbt::spec::acsl {
namespace {

/// The clauses of one behaviour, from every annotation that has it.
struct Case {
  std::string name;
  model::Place place;
  std::vector<std::pair<const Clause *, const model::Annotation *>> clauses;
  /// Null if an `assumes` cannot be executed.
  ExprPtr guard = makeBool(true);
  std::vector<ExprPtr> ensures;
};

std::string cite(const Clause &clause) {
  return fmt::format("`{} {}` ({}:{})", clause.keyword, clause.text,
                     llvm::sys::path::filename(clause.place.file).str(), clause.place.line);
}

/// The clause under its guard. It stays whole, so that a failure names it as it was written.
ExprPtr guarded(const Case &owner, const ExprPtr &clause) {
  if (owner.name.empty() && clause->op != Op::And)
    return clause;
  return makeExpr(Op::Implies, boolType(), {owner.guard, clause},
                  (owner.name.empty() ? "" : owner.name + ": ") + clause->text, clause->place);
}

class ContractLowering {
public:
  ContractLowering(const model::Program &program, Specification &specification, Lowering &lowering,
                   model::FunctionId id, std::vector<model::Diagnostic> &mistakes)
      : program(program), function(program.functions[id]), specification(specification),
        lowering(lowering), mistakes(mistakes) {
    process.name = function.name;
    process.notation = Notation::Acsl;
    process.function = id;
  }

  Process run(const std::vector<const ParsedAnnotation *> &annotations) {
    process.place = annotations[0]->contents.behaviours[0].place;
    try {
      declareVariables();
    } catch (const NotExecutable &why) {
      process.memory.obstacle = why.what();
      return std::move(process);
    }
    for (const ParsedAnnotation *parsed : annotations)
      collect(*parsed);
    for (Case &each : cases) {
      lowerGuard(each);
      lowerClauses(each);
      lowerFrame(each);
    }
    process.pre = precondition();
    process.post = conjunction(promises);
    process.memory.frame = conjunction(guardedFrames);
    process.memory.globals.assign(reliance.globals.begin(), reliance.globals.end());
    llvm::append_range(process.notes, reliance.remarks);
    addScenarios();
    for (const ParsedAnnotation *parsed : annotations)
      for (const Claim &claim : parsed->contents.claims)
        addClaim(claim);
    inferFootprints(program, process, frames);
    inferDemands(program, process);
    return std::move(process);
  }

private:
  Term declare(const std::string &name, VariableKind kind, model::TypeId id) {
    const model::Type &declared = program.types[id];
    const bool isReference = declared.kind == model::TypeKind::LvalueReference;
    const LogicType type = lowering.types.of(isReference ? declared.target : id);
    const Variable &variable = specification.addVariable(
        name, kind, lowering.types.held(isReference ? pointerTo(type) : type), process.place);
    (kind == VariableKind::Input ? process.inputs : process.outputs).push_back(&variable);
    Term meaning{type, makeVariable(variable)};
    if (isReference || type.is(TermKind::Record))
      meaning.object = isReference || kind == VariableKind::Output ? Moment::Now : Moment::Before;
    return meaning;
  }

  void declareVariables() {
    if (function.kind != model::FunctionKind::Free)
      throw NotExecutable("ACSL is read on free functions only; specify a method in a .sofl file");
    for (const model::Parameter &parameter : function.parameters)
      parameters.push_back(declare(parameter.name, VariableKind::Input, parameter.type));
    if (program.types[function.result].kind != model::TypeKind::Void)
      result = declare("\\result", VariableKind::Output, function.result);
  }

  void collect(const ParsedAnnotation &parsed) {
    for (const Behaviour &behaviour : parsed.contents.behaviours) {
      auto known = std::ranges::find(cases, behaviour.name, &Case::name);
      if (known == cases.end())
        known = cases.insert(known, {behaviour.name, behaviour.place});
      for (const Clause &clause : behaviour.clauses)
        known->clauses.emplace_back(&clause, parsed.annotation);
    }
  }

  Scope scopeOf(const Clause &clause, const model::Annotation &annotation) const {
    const bool isAfter = clause.keyword == "ensures";
    Scope scope{.labels = {{"Pre", Moment::Before}, {"Old", Moment::Before}},
                .here = isAfter ? Moment::Now : Moment::Before,
                .source = function.source};
    scope.labels["Here"] = scope.here;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const bool isNamed =
          index < annotation.parameterNames.size() && !annotation.parameterNames[index].empty();
      scope.names.emplace_back(isNamed ? annotation.parameterNames[index]
                                       : function.parameters[index].name,
                               parameters[index]);
    }
    if (isAfter || clause.keyword == "assigns") {
      scope.labels["Post"] = Moment::Now;
      if (result)
        scope.names.emplace_back("\\result", *result);
    }
    return scope;
  }

  void notChecked(const Clause &clause, const std::string &why) {
    if (clause.keyword != "requires" || !process.memory.obstacle.empty())
      process.notes.push_back("not checked: " + cite(clause) + ": " + why);
    else
      process.memory.obstacle = cite(clause) + " cannot be executed, since " + why +
                                ", so no input is known to be valid; restate it, or give the "
                                "function a contract in a .sofl file";
  }

  /// Null for a clause that has a mistake or cannot be executed.
  ExprPtr attempt(const Clause &clause, const std::function<ExprPtr()> &lower) {
    try {
      if (!clause.obstacle.empty())
        throw NotExecutable(clause.obstacle);
      const ExprPtr lowered = lower();
      Reliance more = lowering.relianceOf(lowered);
      reliance.globals.merge(more.globals);
      reliance.remarks.merge(more.remarks);
      return worded(lowered, clause.text, clause.place);
    } catch (const NotExecutable &why) {
      notChecked(clause, why.what());
    } catch (const Mistake &found) {
      mistakes.push_back(found.diagnostic);
    }
    return nullptr;
  }

  ExprPtr predicateOf(const Clause &clause, const model::Annotation &annotation) {
    return attempt(
        clause, [&] { return lowering.predicate(clause.terms[0], scopeOf(clause, annotation)); });
  }

  ExprPtr promiseOf(const Clause &clause, const model::Annotation &annotation) {
    return attempt(clause, [&] {
      std::vector<std::pair<std::string, std::string>> waived;
      ExprPtr rest = lowering.consequence(clause.terms[0], scopeOf(clause, annotation), waived);
      if (isTrue(*rest) && !waived.empty())
        throw NotExecutable(waived[0].second);
      for (const auto &[part, why] : waived)
        process.notes.push_back(
            fmt::format("not checked: `{}` in {}: {}", part, cite(clause), why));
      return rest;
    });
  }

  void lowerGuard(Case &owner) {
    for (const auto &[clause, annotation] : owner.clauses)
      if (clause->keyword == "assumes") {
        const ExprPtr assumed = predicateOf(*clause, *annotation);
        owner.guard = assumed && owner.guard ? conjunction({owner.guard, assumed}) : nullptr;
      }
  }

  void lowerClauses(Case &owner) {
    for (const auto &[clause, annotation] : owner.clauses) {
      if (clause->keyword == "assumes")
        continue;
      if (!owner.guard) {
        notChecked(*clause, "its behaviour's `assumes` is not");
      } else if (clause->keyword == "requires" && !clause->terms.empty() &&
                 lowering.isOnlyOfGhosts(clause->terms[0], scopeOf(*clause, *annotation))) {
        process.notes.push_back("not checked: " + cite(*clause) + ": it is only about ghosts");
      } else if (clause->keyword == "requires") {
        if (const ExprPtr required = predicateOf(*clause, *annotation))
          requirements.push_back(owner.name.empty() ? required : guarded(owner, required));
      } else if (clause->keyword == "ensures") {
        if (const ExprPtr promised = promiseOf(*clause, *annotation)) {
          owner.ensures.push_back(promised);
          promises.push_back(guarded(owner, promised));
        }
      } else if (clause->keyword != "assigns") {
        notChecked(*clause, "it is for a prover");
      }
    }
  }

  /// ACSL gives clauses no order. Here memory is claimed before it is read, and loops come last.
  ExprPtr precondition() const {
    std::multimap<int, ExprPtr> ranked;
    for (const ExprPtr &clause : requirements) {
      const Reliance needs = lowering.relianceOf(clause);
      ranked.emplace(!needs.readsMemory && !needs.loops ? 0
                     : needs.claimsMemory               ? 1
                     : needs.loops                      ? 3
                                                        : 2,
                     clause);
    }
    const auto clauses = llvm::make_second_range(ranked);
    return conjunction({clauses.begin(), clauses.end()});
  }

  /// Memory that was freed cannot be compared with what it held.
  bool mayFreeInputs() const {
    const auto isFreed = [](const auto &pointer) { return pointer.use.freed; };
    const auto isOwner = [&](const model::Parameter &parameter) {
      const model::Type &type = program.types[parameter.type];
      const model::Type &record =
          type.kind == model::TypeKind::Pointer ? program.types[type.target] : type;
      return llvm::any_of(program.types[record.unqualified].members, isFreed);
    };
    if (llvm::any_of(function.parameters, isFreed))
      return true;
    llvm::SetVector<model::FunctionId> reached(function.callees.begin(), function.callees.end());
    bool frees = false;
    for (std::size_t index = 0; index < reached.size(); ++index) {
      const model::Function &callee = program.functions[reached[index]];
      frees |= callee.name == "free" || callee.name == "realloc";
      reached.insert(callee.callees.begin(), callee.callees.end());
    }
    return frees &&
           (llvm::any_of(function.parameters, isOwner) || llvm::any_of(program.globals, isFreed));
  }

  /// A behaviour's `assigns` clauses are one frame together.
  void lowerFrame(const Case &owner) {
    Clause whole{.keyword = "assigns"};
    for (const auto &[clause, annotation] : owner.clauses)
      if (clause->keyword == "assigns") {
        whole.text += (whole.text.empty() ? "" : ", ") + clause->text;
        whole.place = whole.place.line ? whole.place : clause->place;
        whole.obstacle += whole.obstacle.empty() ? clause->obstacle : "";
      }
    if (whole.text.empty() || !owner.guard)
      return;
    if (mayFreeInputs())
      whole.obstacle = "the function frees memory";
    const ExprPtr frame = attempt(whole, [&] {
      std::vector<ExprPtr> locations;
      for (const auto &[clause, annotation] : owner.clauses)
        for (std::size_t index = 0; clause->keyword == "assigns" && index < clause->terms.size();
             ++index)
          lowering.addLocation(clause->terms[index], scopeOf(*clause, *annotation), locations);
      return makeExpr(Op::Preserved, boolType(), locations, "", whole.place);
    });
    if (!frame)
      return;
    frames.push_back(frame);
    guardedFrames.push_back(guarded(owner, worded(frame, "assigns " + whole.text, whole.place)));
  }

  void addScenarios() {
    std::vector<ExprPtr> guards;
    for (const Case &each : cases)
      if (!each.name.empty() && each.guard) {
        std::vector<ExprPtr> defining = cases[0].ensures;
        defining.insert(defining.end(), each.ensures.begin(), each.ensures.end());
        process.scenarios.push_back({each.name, each.place, each.guard, conjunction(defining)});
        guards.push_back(each.guard);
      }
    if (guards.empty())
      process.scenarios.push_back({"", process.place, makeBool(true), process.post});
    else if (cases[0].ensures.empty())
      process.memory.unspecified = negation(disjunction(guards));
  }

  void addClaim(const Claim &claim) {
    std::vector<std::string> names;
    std::vector<ExprPtr> guards;
    for (const Case &each : cases)
      if (!each.name.empty()) {
        names.push_back(each.name);
        if (claim.behaviours.empty() || std::ranges::count(claim.behaviours, each.name) > 0)
          guards.push_back(each.guard);
      }
    for (const std::string &name : claim.behaviours)
      if (std::ranges::count(names, name) == 0)
        mistakes.push_back(mistakeAt(claim.place,
                                     "unknown behaviour '" + name + "'" + suggestion(name, names),
                                     "unknown-name")
                               .diagnostic);
    if (std::ranges::count(guards, nullptr) > 0) {
      notChecked({claim.isComplete ? "complete" : "disjoint", "behaviors", claim.place},
                 "an `assumes` is not");
    } else if (claim.isComplete && !guards.empty()) {
      const ExprPtr gap = negation(disjunction(guards));
      if (!sameExpr(*gap, *process.memory.unspecified))
        process.memory.unspecified = disjunction({process.memory.unspecified, gap});
    } else if (!claim.isComplete && guards.size() > 1) {
      for (ExprPtr &guard : guards)
        guard = makeExpr(Op::Convert, intType(), {guard}, guard->text, guard->place);
      const ExprPtr holding =
          makeExpr(Op::Add, intType(), guards, "the behaviours that apply", claim.place);
      process.memory.overlap =
          disjunction({process.memory.overlap, makeRelation(Op::Greater, holding, makeNumber(1))});
    }
  }

  const model::Program &program;
  const model::Function &function;
  Specification &specification;
  Lowering &lowering;
  std::vector<model::Diagnostic> &mistakes;

  Process process;
  std::vector<Term> parameters;
  std::optional<Term> result;
  std::vector<Case> cases;
  std::vector<ExprPtr> requirements, promises, frames, guardedFrames;
  Reliance reliance;
};

} // namespace

Process lowerContract(const model::Program &program, Specification &specification,
                      Lowering &lowering, const std::vector<const ParsedAnnotation *> &annotations,
                      std::vector<model::Diagnostic> &mistakes) {
  return ContractLowering(program, specification, lowering, *annotations[0]->annotation->function,
                          mistakes)
      .run(annotations);
}

} // namespace rbt::spec::acsl
