// The parts of clauses that can be left out without a false alarm.
#include "Lowering.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::spec::acsl {

ExprPtr Lowering::consequence(const Node &node, const Scope &scope, std::vector<Waiver> &waived) {
  const auto runnable = [&](const Node &part) -> ExprPtr {
    try {
      ExprPtr lowered = predicate(part, scope);
      relianceOf(lowered);
      return lowered;
    } catch (const NotExecutable &why) {
      waived.push_back({&node, why.what()});
      return nullptr;
    }
  };
  const std::size_t earlier = waived.size();
  if (ExprPtr lowered = runnable(node))
    return lowered;
  if (node.word != "&&" && node.word != "||" && node.word != "==>")
    return makeBool(true);
  const Waiver whole = waived.back();
  waived.pop_back();
  if (node.word == "==>") {
    const ExprPtr premise = runnable(node.operands[0]);
    const ExprPtr rest = premise ? consequence(node.operands[1], scope, waived) : makeBool(true);
    for (std::size_t index = earlier; premise && index < waived.size(); ++index)
      waived[index].premises.push_back(premise);
    return isTrue(*rest) ? rest : make(Op::Implies, boolType(), {premise, rest}, node);
  }
  std::vector<ExprPtr> parts;
  parts.reserve(node.operands.size());
  for (const Node &operand : node.operands)
    parts.push_back(consequence(operand, scope, waived));
  if (node.word == "&&")
    return conjunction(parts);
  if (llvm::none_of(parts, [](const ExprPtr &part) { return isTrue(*part); }))
    return disjunction(parts);
  waived.resize(earlier);
  waived.push_back(whole);
  return makeBool(true);
}

static void collectNames(const Node &node, std::vector<std::string> &names) {
  if ((node.kind == Node::Kind::Name || node.kind == Node::Kind::Call) &&
      (node.word[0] != '\\' || node.word == "\\result"))
    names.push_back(node.word);
  for (const Node &operand : node.operands)
    collectNames(operand, names);
}

bool Lowering::isOnlyOfGhosts(const Node &node, const Scope &scope) {
  std::vector<std::string> names;
  collectNames(node, names);
  return !names.empty() && llvm::all_of(names, [&](const std::string &word) {
    return ghostWords.contains(word) && !definitions.contains(word) &&
           !llvm::is_contained(llvm::make_first_range(scope.names), word) &&
           std::ranges::count(program.globals, word, &model::Global::name) == 0;
  });
}

} // namespace rbt::spec::acsl
