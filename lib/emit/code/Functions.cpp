
#include "Functions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using model::FunctionKind;
using model::TypeKind;

/// The variable, written so that overload resolution finds this very function.
std::string passed(Code &code, const model::Function &function, model::TypeId parameter,
                   const std::string &variable) {
  const model::Type &type = code.type(parameter);
  const bool isIndirect = type.kind == TypeKind::Pointer || type.kind == TypeKind::LvalueReference;
  if (!code.isCxx())
    return variable;
  if (type.kind == TypeKind::RvalueReference)
    return code.asRvalue(variable);
  if (code.prefersLiterals && (variable.starts_with("\"") || variable.starts_with("static_cast<")))
    return variable;
  if (isIndirect && code.files.isOverloaded(function) && code.type(type.target).isConst &&
      !type.spelling.empty())
    return fmt::format("static_cast<{}>({})", code.declare(parameter), variable);
  const bool isLiteral =
      variable.find_first_of("\"{") != std::string::npos || variable.starts_with("std::");
  return isIndirect || isLiteral ? variable : code.moved(parameter, variable);
}

std::string argumentList(Code &code, const model::Function &function,
                         const std::vector<std::string> &arguments) {
  std::vector<std::string> list;
  for (const auto &[parameter, argument] : llvm::zip(function.parameters, arguments)) {
    if (argument.empty())
      break;
    list.push_back(passed(code, function, parameter.type, argument));
  }
  llvm::append_range(
      list, llvm::drop_begin(arguments, std::min(arguments.size(), function.parameters.size())));
  // It ends a list of variable arguments that has no count.
  if (function.isVariadic)
    list.emplace_back("(void *)0");
  return llvm::join(list, ", ");
}

std::string calleeOf(Code &code, const model::Function &function, const std::string &object) {
  const std::string name = model::unqualifiedName(function.spelling);
  if (function.kind == FunctionKind::Constructor)
    return code.declare(*function.owner);
  // Only lookup by its arguments finds an operator that is a friend.
  if (function.kind == FunctionKind::Free && name.starts_with("operator"))
    return name;
  if (function.kind != FunctionKind::Method)
    return function.name == "main" ? "rbt_user_main" : function.spelling;
  if (function.isRvalueQualified)
    return code.asRvalue(object) + "." + name;
  if (function.isConst && code.files.isOverloaded(function))
    return fmt::format("static_cast<const {} &>({}).{}", code.declare(*function.owner), object,
                       name);
  const bool isOverridden = function.isVirtual && code.type(*function.owner).isAbstract;
  return memberOf(object, isOverridden ? function.spelling : name);
}

std::string writeBareCall(Code &code, const model::Function &function, const std::string &object,
                          const std::vector<std::string> &arguments, std::string_view hint) {
  if (function.kind == FunctionKind::Destructor) {
    code.line("delete {};", code.addressOf(object));
    return "";
  }
  if (function.kind == FunctionKind::Constructor) {
    const std::string list = argumentList(code, function, arguments);
    std::string name = code.fresh(hint);
    code.line("{}{};", code.declare(*function.owner, name), list.empty() ? "{}" : "(" + list + ")");
    return name;
  }
  const std::string call = callExpression(code, function, object, arguments);
  const model::Type &result = code.type(function.result);
  if (result.kind == TypeKind::Void) {
    code.line("{};", call);
    return "";
  }
  std::string name = code.fresh(hint);
  const bool isDeduced = result.spelling.empty() ||
                         (code.isCxx() && !isScalar(result) && result.kind != TypeKind::Pointer);
  code.line("{} = {};",
            !isDeduced ? code.declare(function.result, name)
                       : (code.isCxx() ? "auto &&" : "__auto_type ") + name,
            call);
  return name;
}

} // namespace

std::string callExpression(Code &code, const model::Function &function, const std::string &object,
                           const std::vector<std::string> &arguments) {
  // A conversion to a function pointer stands for one to bool, and its type is often private.
  if (const model::Type &result = code.type(function.result);
      function.kind == FunctionKind::Method && result.kind == TypeKind::Pointer &&
      code.type(result.target).kind == TypeKind::Function &&
      llvm::StringRef(function.name).contains("::operator "))
    return fmt::format("static_cast<{}>({})", code.declare(function.result), object);
  return fmt::format("{}({})", calleeOf(code, function, object),
                     argumentList(code, function, arguments));
}

std::string writeCall(Code &code, const model::Function &function, const std::string &object,
                      const std::vector<std::string> &arguments, std::string_view hint) {
  if (code.exporting())
    return writeBareCall(code, function, object, arguments, hint);
  code.line("RBT_BEGIN_CALL();");
  std::string name = writeBareCall(code, function, object, arguments, hint);
  // What a plain result points to is the caller's, however long the harness keeps the variable.
  if (const model::Type &result = code.type(function.result);
      function.kind != FunctionKind::Constructor && !name.empty() && isPlainData(result) &&
      !isReference(result))
    code.line("RBT_USE({0}); RBT_HAND_OVER({0});", name);
  code.line("RBT_END_CALL();");
  return name;
}

std::string declareFunction(Code &code, const model::Function &function, const std::string &name,
                            CallSite &site, const std::string &first) {
  std::vector<std::string> list;
  if (!first.empty())
    list.push_back(first);
  for (const model::Parameter &parameter : function.parameters) {
    site.arguments.push_back(code.fresh(parameter.name));
    const model::Type &type = code.type(parameter.type);
    // No type at file scope has the variable length of `a[n]` or `a[n][m]`.
    if (type.spelling.empty() && type.kind == TypeKind::Pointer)
      list.push_back(code.type(type.target).spelling.empty()
                         ? "void *" + site.arguments.back()
                         : code.declarePointer(type.target, site.arguments.back()));
    else
      list.push_back(code.declare(parameter.type, site.arguments.back()));
  }
  if (function.isVariadic)
    list.emplace_back("...");
  const bool isMember = function.kind == model::FunctionKind::Method && first.empty();
  std::string head = fmt::format("{}({}){}{}", name,
                                 list.empty() && !code.isCxx() ? "void" : llvm::join(list, ", "),
                                 isMember && function.isConst ? " const" : "",
                                 code.isCxx() && function.isNoexcept ? " noexcept" : "");
  if (function.kind == model::FunctionKind::Constructor ||
      function.kind == model::FunctionKind::Destructor)
    return head;
  return code.type(function.result).kind == TypeKind::Void ? "void " + head
                                                           : code.declare(function.result, head);
}

void writeReturn(Code &code, model::TypeId result, const CallSite &site) {
  if (!site.result.empty())
    code.line("return {};", code.type(result).kind == TypeKind::RvalueReference
                                ? code.asRvalue(site.result)
                                : site.result);
}

} // namespace rbt::emit
