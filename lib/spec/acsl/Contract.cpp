#include "Contract.h"
#include "../Observations.h"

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
    process.memory.mayFree = mayFreeInputs();
    for (Case &each : cases) {
      lowerGuard(each);
      lowerClauses(each);
      lowerFrame(each);
    }
    process.pre = precondition();
    process.post = conjunction(promises);
    process.memory.terminates = conjunction(terminates);
    if (llvm::none_of(exits, [](const ExprPtr &clause) { return isFalse(*clause); }))
      process.memory.exits = conjunction({disjunction(exitGuards), conjunction(exits)});
    process.memory.frame = conjunction(guardedFrames);
    process.memory.globals.assign(reliance.globals.begin(), reliance.globals.end());
    llvm::append_range(process.notes, reliance.remarks);
    addScenarios();
    for (const ParsedAnnotation *parsed : annotations)
      for (const Partitioning &claim : parsed->contents.claims)
        addClaim(claim);
    inferFootprints(program, process, frames);
    inferDemands(program, process);
    findHandles();
    InitialObservations initial(
        specification, process, {}, [&](const model::Place &place, const std::string &message) {
          mistakes.push_back(mistakeAt(place, message, "cannot-observe").diagnostic);
        });
    process.post = initial.hoist(process.post);
    process.memory.frame = initial.hoist(process.memory.frame);
    return std::move(process);
  }

private:
  /// Once a contract asks the program, what only a library makes comes from the library.
  void findHandles() {
    if (!observesProgram(process.pre) && !observesProgram(process.post))
      return;
    Memory &memory = process.memory;
    for (const auto &[index, parameter] : llvm::enumerate(function.parameters)) {
      const model::Type &type = program.types[parameter.type];
      const model::Type &object = program.types[program.types[type.target].unqualified];
      if (type.kind == model::TypeKind::Pointer && object.kind == model::TypeKind::Record &&
          (object.isMadeByLibrary || !object.isComplete))
        memory.handles.push_back(index);
    }
    std::erase_if(memory.footprints, [&](const Footprint &footprint) {
      return llvm::is_contained(memory.handles, footprint.pointer.parameter);
    });
  }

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

  /// No test can judge this promise, so none that it applies to lets the unit be met.
  void leaveOpen(const Case &owner, const std::string &text, const model::Place &place,
                 const std::vector<ExprPtr> &premises = {}) {
    ExprPtr open = worded(openValue(boolType()), text, place);
    for (const ExprPtr &premise : premises)
      open = makeExpr(Op::Implies, boolType(), {premise, open}, text, place);
    reliance.globals.merge(lowering.relianceOf(open).globals);
    process.memory.unchecked.push_back(owner.guard ? guarded(owner, open) : open);
  }

  /// Null for a clause that has a mistake or cannot be executed.
  ExprPtr attempt(const Case &owner, const Clause &clause, const std::function<ExprPtr()> &lower) {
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
      if (clause.keyword != "requires")
        leaveOpen(owner, clause.keyword == "assigns" ? "assigns " + clause.text : clause.text,
                  clause.place);
    } catch (const Mistake &found) {
      mistakes.push_back(found.diagnostic);
    }
    return nullptr;
  }

  ExprPtr predicateOf(const Case &owner, const Clause &clause,
                      const model::Annotation &annotation) {
    return attempt(owner, clause, [&] {
      return lowering.predicate(clause.terms[0], scopeOf(clause, annotation));
    });
  }

  ExprPtr promiseOf(const Case &owner, const Clause &clause, const model::Annotation &annotation) {
    return attempt(owner, clause, [&] {
      const Scope scope = scopeOf(clause, annotation);
      std::vector<Waiver> waived;
      ExprPtr rest = lowering.consequence(clause.terms[0], scope, waived);
      for (const auto &[part, why, premises] : waived) {
        const bool isWhole = part == clause.terms.data();
        process.notes.push_back(fmt::format(
            "not checked: {}{}: {}", isWhole ? "" : "`" + part->text + "` in ", cite(clause), why));
        if (!lowering.isOnlyOfGhosts(*part, scope))
          leaveOpen(owner, isWhole ? clause.text : part->text, clause.place, premises);
      }
      return rest;
    });
  }

  void lowerGuard(Case &owner) {
    for (const auto &[clause, annotation] : owner.clauses)
      if (clause->keyword == "assumes") {
        const ExprPtr assumed = predicateOf(owner, *clause, *annotation);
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
        if (const ExprPtr required = predicateOf(owner, *clause, *annotation))
          requirements.push_back(owner.name.empty() ? required : guarded(owner, required));
      } else if (clause->keyword == "ensures") {
        if (const ExprPtr promised = promiseOf(owner, *clause, *annotation);
            promised && !isTrue(*promised)) {
          owner.ensures.push_back(promised);
          promises.push_back(guarded(owner, promised));
        }
      } else if (clause->keyword == "terminates" || clause->keyword == "exits") {
        lowerEnding(owner, *clause, *annotation);
      } else if (clause->keyword != "assigns") {
        notChecked(*clause, "it is for a prover");
      }
    }
  }

  /// Both are decided before the call. Without them a call must return.
  void lowerEnding(const Case &owner, const Clause &clause, const model::Annotation &annotation) {
    Memory &memory = process.memory;
    const bool isExit = clause.keyword == "exits";
    Scope scope = scopeOf(clause, annotation);
    if (isExit && !memory.exitStatus)
      memory.exitStatus =
          &specification.addVariable("\\exit_status", VariableKind::Bound, intType(), clause.place);
    if (isExit) {
      scope.labels["Here"] = scope.here = Moment::Now;
      scope.names.emplace_back("\\exit_status",
                               Term{{TermKind::Integer}, makeVariable(*memory.exitStatus)});
    }
    try {
      if (!clause.obstacle.empty())
        throw NotExecutable(clause.obstacle);
      const ExprPtr holds = lowering.predicate(clause.terms[0], scope);
      const Reliance needs = lowering.relianceOf(holds);
      if (isExit && needs.readsMemory && (mentionsResult(holds) || needs.loops))
        throw NotExecutable("it reads memory as the exit leaves it, so any exit is a failure");
      reliance.globals.insert(needs.globals.begin(), needs.globals.end());
      (isExit ? exits : terminates).push_back(guarded(owner, holds));
      if (!isExit && !isTrue(*holds))
        process.notes.push_back("no test makes a call for which " + cite(clause) + " is false");
    } catch (const NotExecutable &why) {
      notChecked(clause, why.what());
    } catch (const Mistake &found) {
      notChecked(clause, found.diagnostic.message);
    }
    if (isExit && !exits.empty())
      exitGuards.push_back(owner.guard);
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

  /// The function and all that it may call.
  bool reaches(const std::function<bool(const model::Function &)> &test) const {
    llvm::SetVector<model::FunctionId> reached;
    reached.insert(*process.function);
    for (std::size_t index = 0; index < reached.size(); ++index) {
      const model::Function &next = program.functions[reached[index]];
      if (test(next))
        return true;
      reached.insert(next.callees.begin(), next.callees.end());
    }
    return false;
  }

  /// Whether some code frees a member of the type, or of what it leads to.
  bool leadsToFreedMember(model::TypeId id, std::set<model::TypeId> &seen) const {
    const model::Type &type = program.types[program.types[id].unqualified];
    if (!seen.insert(id).second)
      return false;
    if (type.kind == model::TypeKind::Record)
      return llvm::any_of(type.members, [&](const model::Member &member) {
        return member.use.freed || leadsToFreedMember(member.type, seen);
      });
    const bool hasTarget = type.kind == model::TypeKind::Pointer ||
                           type.kind == model::TypeKind::Array ||
                           type.kind == model::TypeKind::LvalueReference;
    return hasTarget && leadsToFreedMember(type.target, seen);
  }

  bool mayFreeInputs() const {
    const auto isFreed = [](const auto &pointer) { return pointer.use.freed; };
    const auto isOwner = [&](const auto &variable) {
      std::set<model::TypeId> seen;
      return isFreed(variable) || leadsToFreedMember(variable.type, seen);
    };
    const auto frees = [](const model::Function &callee) {
      return callee.name == "free" || callee.name == "realloc" || callee.name == "reallocarray";
    };
    return llvm::any_of(function.parameters, isFreed) ||
           (reaches(frees) &&
            (llvm::any_of(function.parameters, isOwner) || llvm::any_of(program.globals, isOwner)));
  }

  /// A contract has no static local in scope, so any unknown name in `assigns` may be of one.
  bool namesStaticLocal(const Node &location, const Scope &scope) const {
    const Node *root = &location;
    while (root->kind == Node::Kind::Subscript || root->kind == Node::Kind::Member)
      root = root->operands.data();
    if (root->kind != Node::Kind::Name || lowering.knows(root->word, scope) ||
        !reaches(&model::Function::hasMutableStaticLocals))
      return false;
    if (root != &location)
      throw NotExecutable("it names a part of " + root->word +
                          ", and a static local can only be named whole");
    return true;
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
    const ExprPtr frame = attempt(owner, whole, [&] {
      Expr preserved{.op = Op::Preserved, .type = boolType()};
      for (const auto &[clause, annotation] : owner.clauses) {
        if (clause->keyword != "assigns")
          continue;
        const Scope scope = scopeOf(*clause, *annotation);
        for (const Node &location : clause->terms)
          if (namesStaticLocal(location, scope))
            preserved.bytes += " " + location.word + " ";
          else
            lowering.addLocation(location, scope, preserved.operands);
      }
      return std::make_shared<Expr>(std::move(preserved));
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
    else if (std::ranges::none_of(cases[0].clauses, [](const auto &clause) {
               return clause.first->keyword == "ensures";
             }))
      process.memory.unspecified = negation(disjunction(guards));
  }

  void addClaim(const Partitioning &claim) {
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
  std::vector<ExprPtr> requirements, promises, frames, guardedFrames, terminates, exits, exitGuards;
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
