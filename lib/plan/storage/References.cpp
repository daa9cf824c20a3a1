
#include "References.h"

#include <llvm/Support/xxhash.h>

namespace rbt::plan {

SpecificationParts::SpecificationParts(const spec::Specification &specification) {
  using namespace spec;
  for (const Type *type : {unknownType(), boolType(), charType(), intType(), nat0Type(), natType(),
                           realType(), floatType(), doubleType(), stringType()})
    add(type, type->name);
  for (const Type &type : specification.allTypes())
    add(&type, type.name + std::to_string(static_cast<int>(type.kind)));
  for (const Variable &variable : specification.allVariables()) {
    add(&variable, variable.name);
    add(variable.length);
  }
  for (const ExprPtr &invariant : specification.invariants)
    add(invariant);
  for (const Process &process : specification.processes)
    add(process);
  for (const CodeBlock &block : specification.codeBlocks)
    add(&block, block.code);
  for (const Claim &claim : specification.claims)
    add(&claim, claim.predicate->text);
  for (const Action &action : specification.actions)
    add(action.steps);
  for (const Schema &schema : specification.schemas)
    add(schema.calls);
  for (const Law &law : specification.laws) {
    add(&law, law.name);
    add(law.left);
    if (law.right)
      add(*law.right);
  }
}

void SpecificationParts::add(const spec::ExprPtr &expression) {
  // An expression's text has those of its operands, so only its operator is described.
  if (!expression || !add(expression.get(), std::to_string(static_cast<int>(expression->op))))
    return;
  expressions.push_back(expression);
  for (const spec::ExprPtr &operand : expression->operands)
    add(operand);
}

void SpecificationParts::add(const spec::Process &process) {
  add(&process, process.name);
  add(process.pre);
  add(process.post);
  for (const spec::Scenario &scenario : process.scenarios)
    add(scenario.defining);
  for (const spec::Footprint &footprint : process.memory.footprints)
    add(footprint.count);
}

void SpecificationParts::add(const std::vector<spec::Call> &calls) {
  for (const spec::Call &call : calls) {
    add(&call, call.text);
    for (const spec::ExprPtr &argument : call.arguments)
      add(argument);
  }
}

std::uint64_t SpecificationParts::fingerprint() const { return llvm::xxh3_64bits(descriptions); }

} // namespace rbt::plan
