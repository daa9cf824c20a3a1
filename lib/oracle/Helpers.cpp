// The specification's own functions. Each is written once for each origin of its atoms, since the
// search wants `sorted` true in a precondition and false in a postcondition.
#include "Compiler.h"

#include "rbt/model/Literals.h"
#include "rbt/spec/Variants.h"
#include "rbt_value.h"

#include <fmt/format.h>

#include <algorithm>

namespace rbt::oracle {

static bool isMemoised(const spec::Function &function) {
  const auto isWhole = [](const spec::Type &type) {
    return isIntegral(type) || type.is(spec::TypeKind::Bool);
  };
  return function.isRecursive && function.parameters.size() < RBT_MAX_KEY &&
         isWhole(*function.result) &&
         std::ranges::all_of(
             function.parameters,
             [&](const spec::Variable *parameter) { return isWhole(*parameter->type); });
}

Term Compiler::helperCall(Routine &in, const spec::Expr &expr) {
  std::vector<std::string> arguments;
  arguments.reserve(expr.operands.size());
  for (const spec::ExprPtr &operand : expr.operands)
    arguments.push_back(term(in, operand).code);
  return in.call(helper(expr, in.origin), arguments);
}

const Routine &Compiler::helper(const spec::Expr &call, Origin origin) {
  const spec::Function &function = *call.function;
  if (const auto known = helpers.find({&function, origin, traced}); known != helpers.end())
    return *known->second;
  Routine &own = begin(function.name, origin);
  helpers[{&function, origin, traced}] = &own;
  for (const spec::Variable *parameter : function.parameters)
    own.read({parameter});
  const std::string result = representation(*function.result);
  if (function.isRecursive)
    definitions += own.signature(result) + ";\n\n";
  writeHelper(own, function, call.integer == spec::leftOpen);
  finish(own, result, function.name + " == " + function.body->text);
  return own;
}

void Compiler::writeHelper(Routine &in, const spec::Function &function, bool isFromAxioms) {
  const spec::Type &type = *function.result;
  const bool remembers = isMemoised(function);
  const std::size_t keySize = function.parameters.size() + 1;
  if (remembers) {
    std::string key = std::to_string(routines.size());
    for (const spec::Variable *parameter : function.parameters)
      key += ", " + in.read({parameter});
    in.line("const rbt_int key[] = {{{}}};", key);
    in.line("rbt_int known;");
    in.line("if (rbt_recall(key, {}, &known))", keySize);
    in.line("  return ({})known;", representation(type));
  }
  if (function.isRecursive) {
    std::vector<std::string> large;
    for (const spec::Variable *parameter : function.parameters)
      if (parameter->type->is(spec::TypeKind::Integer) && !parameter->type->isAddress)
        large.push_back("rbt_is_large(" + in.read({parameter}) + ")");
    in.line("if (!rbt_go_deeper({}{}))", fmt::join(large, " || "), large.empty() ? "0" : "");
    in.line("  return {};", isBoxed(type) ? "rbt_nil()" : isFromAxioms ? "rbt_leave_open()" : "0");
  }
  for (const spec::Variable *parameter : function.parameters)
    writeTypeCheck(in, function, *parameter->type, in.read({parameter}), parameter->name);
  std::string value = term(in, function.body).code;
  if (function.isRecursive || membership(type, Membership::Bounds)) {
    in.line("const {} result = {};", representation(type), value);
    value = "result";
    writeTypeCheck(in, function, type, value, "the result");
  }
  if (function.isRecursive)
    in.line("rbt_running.depth--;");
  if (remembers)
    value = fmt::format("({})rbt_remember(key, {}, {})", representation(type), keySize, value);
  in.line("return {};", value);
}

// Invariants are left out, since they may well be stated with this very function.
void Compiler::writeTypeCheck(Routine &in, const spec::Function &function, const spec::Type &type,
                              const std::string &value, const std::string &what) {
  const Routine *isMember = membership(type, Membership::Bounds);
  if (!isMember)
    return;
  const std::string reason = model::stringLiteral(
      fmt::format("{} of {} is not a {}", what, function.name, spec::toString(type)));
  in.line("if (!{})", in.call(*isMember, {value}));
  in.line("  return {};", failing(*function.result, "rbt_undefined(" + reason + ")"));
}

} // namespace rbt::oracle
