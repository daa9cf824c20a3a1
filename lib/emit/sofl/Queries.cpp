#include "Queries.h"

#include "../code/Functions.h"

#include <llvm/ADT/StringExtras.h>

namespace rbt::emit {
namespace {

using model::TypeKind;

/// A handle is the address of its object's root class, so that it equals itself as any class.
std::string castToRoot(const Code &code, model::TypeId object) {
  const model::TypeId root = rootClassOf(code.program(), object);
  return root == object ? "" : "(" + code.declarePointer(root) + ")";
}

std::string headOf(const GeneratedFiles &files, model::SourceId source, const spec::Query &query) {
  std::vector<std::string> parameters;
  for (const spec::Type *type : query.parameters)
    parameters.push_back(fmt::format("{} rbt_{}", representation(*type), parameters.size()));
  return fmt::format("{}RBT_GENERATED {} {}({})", files.cLinkage(source),
                     representation(*query.result), oracle::nameOf(query),
                     parameters.empty() ? "void" : llvm::join(parameters, ", "));
}

class QueryWriter {
public:
  QueryWriter(Code &code, const spec::Query &query) : code(code), query(query) {}

  void write() {
    if (!query.function) {
      const std::string object = objectFor(query.parameters[0]->pointee()->object, "rbt_0");
      return code.line("return {};", abstractValueOf(memberOf(object, query.name)));
    }
    const model::Function &function = code.function(*query.function);
    const bool isMethod = function.kind == model::FunctionKind::Method;
    const std::string object = isMethod ? objectFor(*function.owner, "rbt_0") : "";
    std::vector<std::string> arguments;
    for (std::size_t i = isMethod; i < query.parameters.size(); ++i)
      arguments.push_back(argumentFor(function.parameters[i - isMethod], *query.parameters[i],
                                      fmt::format("rbt_{}", i)));
    if (!code.exporting())
      code.line("rbt_pause_checks();");
    code.line("{} rbt_answer = {};", code.isCxx() ? "auto &&" : "__auto_type",
              callExpression(code, function, object, arguments));
    if (!code.exporting())
      code.line("rbt_resume_checks();");
    if (code.type(function.result).kind == TypeKind::Pointer && function.returns.pointer.fresh)
      code.line("rbt_own(rbt_answer);");
    code.line("return {};", abstractValueOf("rbt_answer"));
  }

private:
  /// After a fault the arguments mean nothing.
  void refuseIf(const std::string &condition, const std::string &what) {
    const std::string fault = fmt::format("rbt_undefined({})", model::stringLiteral(what));
    code.line("if (rbt_fault || {})\nreturn {};", condition,
              representation(*query.result) == "rbt_value" ? "(" + fault + ", rbt_nil())" : fault);
  }

  std::string pointerFor(model::TypeId object, const std::string &handle) const {
    const bool isVoid = code.type(object).kind == TypeKind::Void;
    return fmt::format("({}){}rbt_to_address({})", isVoid ? "void *" : code.declarePointer(object),
                       isVoid ? "" : castToRoot(code, object), handle);
  }

  std::string objectFor(model::TypeId object, const std::string &handle) {
    refuseIf("rbt_is_nil(" + handle + ")", query.name + " is asked of nil");
    const std::string name = code.fresh("object");
    code.line("{} = {};", code.declarePointer(object, name), pointerFor(object, handle));
    return dereferenced(name);
  }

  std::string argumentFor(const model::Parameter &parameter, const spec::Type &given,
                          const std::string &value) {
    const model::TypeId held = valueType(code.program(), parameter.type);
    const model::Type &type = code.type(held);
    const model::TypeId object = objectType(code.program(), parameter.type);
    if (given.pointee() && type.kind != TypeKind::Pointer)
      return objectFor(object, value);
    std::string converted = value;
    if (type.kind == TypeKind::Pointer) {
      refuseIf(parameter.use.comparedWithNull ? "0"
               : given.isAddress              ? "!" + value
                                              : "rbt_is_nil(" + value + ")",
               fmt::format("{} is given nil as {}, and does not test for it", query.name,
                           parameter.name));
      converted =
          given.isAddress ? code.cast(held, "(unsigned long)" + value)
          : given.pointee()
              ? pointerFor(object, value)
              : code.cast(held, fmt::format("(rbt_is_nil({0}) ? 0 : rbt_c_string({0}))", value));
    } else if (given.isString()) {
      converted = fmt::format("{0}(rbt_c_string({1}), {1}.size)", code.declare(held), value);
    } else {
      converted = code.cast(held, value);
      if (given.is(spec::TypeKind::Integer))
        refuseIf(fmt::format("(rbt_int){} != {}", converted, value),
                 fmt::format("{} cannot take that number as {}", query.name, parameter.name));
    }
    std::string name = code.fresh(parameter.name);
    code.line("{} = {};", code.declare(held, name), converted);
    return name;
  }

  std::string abstractValueOf(const std::string &answer) const {
    const spec::Type &type = *query.result;
    const model::TypeId held = valueType(code.program(), query.held);
    const model::Type &holder = code.type(held);
    if (type.isAddress)
      return "(unsigned long)" + answer;
    if (type.pointee())
      return handleOf(code, held, answer);
    if (holder.kind == TypeKind::Pointer)
      return fmt::format("{0} ? rbt_of_string((const char *){0}) : rbt_nil()", answer);
    if (holder.kind == TypeKind::Array)
      return fmt::format("rbt_string_within({}, {})", answer, *holder.length);
    if (type.isString())
      return fmt::format("rbt_of_bytes((const char *){0}.data(), {0}.size())", answer);
    return fmt::format("({}){}",
                       type.is(spec::TypeKind::Char) && holder.bytes == 1 ? "unsigned char"
                                                                          : representation(type),
                       answer);
  }

  Code &code;
  const spec::Query &query;
};

void includeFor(GeneratedFiles &files, model::SourceId source) {
  files.include(source, files.exporting() ? "\"rbt_binding.h\"" : "\"rbt_monitors.h\"");
  files.include(source, "\"rbt_blocks.h\"");
}

} // namespace

void declareQuery(GeneratedFiles &files, model::SourceId source, const spec::Query &query) {
  if (!files.program.sources[query.source].instrumented)
    throw Unsupported(
        fmt::format("its contract calls {}, whose file is not among the sources", query.name));
  includeFor(files, query.source);
  defineOnce(files, query.source, oracle::nameOf(query), [&](Code &code) {
    QueryWriter(code, query).write();
    return headOf(files, query.source, query);
  });
  includeFor(files, source);
  if (files.isFirst(source, oracle::nameOf(query)))
    files.add(source, "\n" + headOf(files, source, query) + ";\n");
}

std::string handleOf(const Code &code, model::TypeId type, const std::string &object) {
  const model::TypeId record = objectType(code.program(), type);
  return fmt::format(
      "rbt_of_handle({}{})", castToRoot(code, record),
      code.type(type).kind == TypeKind::Pointer ? object : "__builtin_addressof(" + object + ")");
}

} // namespace rbt::emit
