#include "Getters.h"

#include "History.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

namespace rbt::emit {
namespace {

/// Empty unless the method is a getter.
std::string memberGivenBy(const Context &context, const model::Function &method) {
  static const llvm::Regex getter(
      R"(^return (this->)?([[:alpha:]_][[:alnum:]_]*)(\.(size|empty|length)\(\))?( *(==|!=|>) *[[:alnum:]_]+)?;?$)");
  const std::vector<std::string_view> statements = context.statementsOf(method);
  llvm::SmallVector<llvm::StringRef> parts;
  // A container that is copied out would be another one each time that it is looked at.
  const model::Type &result = context.type(method.result);
  if (!isScalar(result) && !isReference(result) && !isStandard(result, "basic_string"))
    return "";
  if (!method.isConst || method.isVirtual || !method.parameters.empty() ||
      !method.callees.empty() || statements.size() != 1 || !getter.match(statements[0], &parts))
    return "";
  return parts[2].str();
}

} // namespace

std::vector<model::FunctionId> gettersAffectedBy(const Context &context,
                                                 model::FunctionId changer) {
  const model::Function &function = context.function(changer);
  std::vector<model::FunctionId> getters;
  if (function.kind != model::FunctionKind::Method || function.isConst ||
      function.isRvalueQualified)
    return getters;
  const std::vector<model::FunctionId> reached = context.reachedFrom({changer});
  for (const model::FunctionId id : publicMethodsOf(context, *function.owner)) {
    const std::string member = memberGivenBy(context, context.function(id));
    if (member.empty())
      continue;
    const llvm::Regex mention("(^|[^[:alnum:]_])" + member + "($|[^[:alnum:]_])");
    if (llvm::any_of(reached, [&](model::FunctionId callee) {
          return llvm::any_of(context.statementsOf(context.function(callee)),
                              [&](std::string_view text) { return mention.match(text); });
        }))
      getters.push_back(id);
  }
  return getters;
}

} // namespace rbt::emit
