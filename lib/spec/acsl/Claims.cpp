#include "Claims.h"

#include "rbt/model/TypeTraits.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace rbt::spec::acsl {
namespace {

using Before = model::Annotation::Before;

bool looksBack(const ExprPtr &expr, std::set<const Function *> &seen) {
  bool found = false;
  forEachNode(expr, [&](const ExprPtr &node) {
    found |= ((node->op == Op::Load || node->op == Op::Valid) && node->initial) ||
             (node->function && seen.insert(node->function).second &&
              looksBack(node->function->body, seen));
  });
  return found;
}

class ClaimLowering {
public:
  ClaimLowering(const model::Program &program, Specification &specification, Lowering &lowering,
                const model::Annotation &annotation)
      : program(program), specification(specification), lowering(lowering), annotation(annotation),
        function(program.functions[*annotation.function]) {
    for (Process &each : specification.processes)
      if (each.function == annotation.function && !each.isImplicit)
        process = &each;
  }

  void add(const Clause &clause) {
    try {
      lower(clause);
    } catch (const NotExecutable &why) {
      notChecked(clause, why.what());
    } catch (const Mistake &found) {
      notChecked(clause, found.diagnostic.message);
    }
  }

private:
  void notChecked(const Clause &clause, const std::string &why) {
    const std::string text = fmt::format("not checked: `{} {}`", clause.keyword, clause.text);
    if (process)
      process->notes.push_back(fmt::format("{} ({}:{}): {}", text,
                                           llvm::sys::path::filename(clause.place.file).str(),
                                           clause.place.line, why));
    else
      specification.warnings.push_back(
          {model::Severity::Warning, clause.place, text + ": " + why, "", "not-checked"});
  }

  Term declare(const std::string &name, model::TypeId id, bool isAtEntry) {
    const LogicType type = lowering.types.of(valueType(program, id));
    const Variable &variable = specification.addVariable(
        name, VariableKind::Input, lowering.types.held(type.isScalar() ? type : pointerTo(type)),
        annotation.place);
    operands.push_back({&variable, valueType(program, id), !type.isScalar(), isAtEntry});
    return {type, makeVariable(variable),
            type.isScalar() ? std::nullopt : std::optional(Moment::Now)};
  }

  Scope scopeOf(const Clause &clause) {
    Scope scope{.labels = {{"Pre", Moment::Before}, {"Here", Moment::Now}},
                .here = Moment::Now,
                .source = function.source};
    const auto add = [&](const std::string &name, model::TypeId type, bool isParameter) {
      if (!llvm::StringRef(annotation.expanded).contains(name))
        return;
      const Term now = scope.names.emplace_back(name, declare(name, type, false)).second;
      std::optional<Term> &earlier = scope.atEntry[now.expr->variable];
      if (isParameter && !now.object && !isReference(program.types[type]))
        earlier = declare(name, type, true);
    };
    for (const model::Parameter &parameter : function.parameters)
      add(parameter.name, parameter.type, true);
    for (const model::Annotation::Local &local : annotation.locals)
      if (!local.isOfLoop || clause.keyword != "assert")
        add(local.name, local.type, false);
    return scope;
  }

  Claim &claimAt(std::uint32_t anchor) {
    for (Claim &claim : llvm::reverse(specification.claims))
      if (claim.function == annotation.function && claim.anchor == anchor)
        return claim;
    return specification.claims.emplace_back(Claim{*annotation.function, anchor});
  }

  void lower(const Clause &clause) {
    const bool isOfLoop = clause.keyword != "assert";
    const bool isVariant = clause.keyword == "loop variant";
    if (!clause.obstacle.empty())
      throw NotExecutable(clause.obstacle);
    if (function.kind != model::FunctionKind::Free || function.isInstantiation)
      throw NotExecutable("ACSL is read in free functions only");
    if (isOfLoop ? annotation.before != Before::Loop : annotation.before == Before::Nothing)
      throw NotExecutable(isOfLoop ? "it precedes no loop" : "it precedes no statement");
    operands.clear();
    const Scope scope = scopeOf(clause);
    const ExprPtr lowered = worded(isVariant ? lowering.integer(clause.terms[0], scope)
                                             : lowering.predicate(clause.terms[0], scope),
                                   clause.keyword + " " + clause.text, clause.place);
    const Reliance reliance = lowering.relianceOf(lowered);
    forEachNode(lowered, [](const ExprPtr &node) {
      if (isObservation(*node) && node->initial)
        throw NotExecutable("the program is not asked before the call for an annotation in a body");
    });
    std::set<const Function *> seen;
    const bool needsView = looksBack(lowered, seen);
    if (needsView && !(process && process->notation == Notation::Acsl &&
                       llvm::all_of(reliance.globals, [&](model::GlobalId id) {
                         return llvm::is_contained(process->memory.globals, id);
                       })))
      throw NotExecutable(
          "only what the function's ACSL contract speaks of is kept from before the call");
    Claim &claim = claimAt(annotation.anchor + isOfLoop);
    claim.looksBack |= needsView;
    llvm::copy_if(operands, std::back_inserter(claim.operands), [&](const Claim::Operand &operand) {
      return mentions(lowered, *operand.variable);
    });
    // A conjunction stays whole, so that a failure names it as it was written.
    if (isVariant)
      claim.variant = lowered;
    else
      claim.predicate =
          conjunction({claim.predicate, makeExpr(Op::Implies, boolType(), {makeBool(true), lowered},
                                                 lowered->text, lowered->place)});
  }

  const model::Program &program;
  Specification &specification;
  Lowering &lowering;
  const model::Annotation &annotation;
  const model::Function &function;
  Process *process = nullptr;
  /// Those that the clause at hand can name.
  std::vector<Claim::Operand> operands;
};

} // namespace

void lowerClaims(const model::Program &program, Specification &specification, Lowering &lowering,
                 const ParsedAnnotation &parsed) {
  ClaimLowering claims(program, specification, lowering, *parsed.annotation);
  for (const Clause &clause : parsed.contents.statements)
    claims.add(clause);
}

} // namespace rbt::spec::acsl
