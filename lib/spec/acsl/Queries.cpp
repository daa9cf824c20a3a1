// Calls of the program's own functions, which ACSL proper does not have.
#include "Lowering.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::spec::acsl {

Term Lowering::callOfProgram(const Node &node, const Scope &scope) {
  std::optional<model::FunctionId> id;
  for (const auto &[index, function] : llvm::enumerate(program.functions))
    if (function.name == node.word && function.kind == model::FunctionKind::Free &&
        !function.inSystemHeader && function.definition != model::Definition::Missing &&
        (!id || function.source == scope.source))
      id = index;
  if (!id)
    unknown(node, scope);
  const model::Function &function = program.functions[*id];
  const auto refusal = [&](const std::string &why) {
    return mistakeAt(node.place, node.word + " " + why, "cannot-observe");
  };
  const LogicType result = types.of(function.result);
  if (node.operands.size() != function.parameters.size())
    throw refusal(fmt::format("takes {} arguments", function.parameters.size()));
  if (!result.isScalar())
    throw refusal("gives no number or pointer; call a function that does");
  Query query{static_cast<unsigned>(specification.queries.size()),
              function.name,
              id,
              function.result,
              function.source,
              {},
              types.held(result)};
  std::vector<ExprPtr> arguments;
  for (const auto &[parameter, operand] : llvm::zip(function.parameters, node.operands)) {
    const LogicType type = types.of(parameter.type);
    if (!type.isScalar() || parameter.use.released)
      throw refusal(fmt::format("frees {0} or takes it as a struct; a contract passes only numbers "
                                "and pointers, and must change nothing",
                                parameter.name));
    query.parameters.push_back(types.held(type));
    arguments.push_back(as(type, value(operand, scope), node));
  }
  const Query *&known = queries[*id];
  if (!known)
    known = &specification.queries.emplace_back(std::move(query));
  for (Function *caller : inProgress)
    caller->observes = true;
  return {result, std::make_shared<Expr>(Expr{.op = Op::Query,
                                              .type = known->result,
                                              .place = node.place,
                                              .text = node.text,
                                              .operands = std::move(arguments),
                                              .integer = known->id,
                                              .initial = scope.here == Moment::Before,
                                              .query = known})};
}

} // namespace rbt::spec::acsl
