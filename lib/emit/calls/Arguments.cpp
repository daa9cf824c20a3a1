
#include "Arguments.h"
#include "../code/Functions.h"
#include "../values/Holder.h"
#include "../values/Values.h"
#include "SetUpCalls.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <utility>

namespace rbt::emit {
namespace {

using model::TypeKind;

/// The argument for a parameter that takes the value itself, its address or a reference to it.
std::string defineArgument(Code &code, const model::Parameter &parameter, bool isIndirect,
                           const std::string &value) {
  const model::Type &type = code.type(parameter.type);
  const model::TypeId held = code.type(isIndirect ? type.target : parameter.type).unqualified;
  if (isIndirect) {
    const std::string pointer = allocate(code, held, parameter.name, "", Storage::Test);
    code.line("*{} = {};", pointer, value);
    return isReference(type) ? dereferenced(pointer) : pointer;
  }
  std::string name = code.fresh(parameter.name);
  code.line("{} = {};", code.declare(held, name), value);
  return name;
}

BuiltBuffer defineNullable(Code &code, const Recipe &recipe, const std::string &hint, Datum datum,
                           const Room &room) {
  if (datum.value() && datum.value()->word)
    return defineBuffer(code, recipe, hint, Datum(datum.value()->items[0]), room);
  BuiltBuffer buffer{defineEmpty(code, recipe.type, hint), "0", std::string(code.null())};
  if (datum.value())
    return buffer;
  code.line("__SIZE_TYPE__ {} = 0;", buffer.length = code.fresh("length"));
  const std::optional<model::TypeId> elementLength =
      std::get<hold::Buffer>(recipe.how).elementLength;
  if (elementLength)
    code.line("{} = 0;",
              code.declarePointer(*elementLength, buffer.elementLengths = code.fresh("lengths")));
  code.block("if (*rbt_input++)", [&] {
    const BuiltBuffer present = defineBuffer(code, recipe, hint, {}, room);
    code.line("{} = {};", buffer.pointer, present.pointer);
    code.line("{} = {};", buffer.length, present.length);
    if (elementLength)
      code.line("{} = {};", buffer.elementLengths, present.elementLengths);
  });
  return buffer;
}

class ArgumentBuilder {
public:
  ArgumentBuilder(Code &code, const model::Function &function, CallSite &site, Literals literals)
      : code(code), parameters(function.parameters), given(site.arguments), built(site.arguments),
        object(site.object), literals(literals),
        isOverloaded(code.isCxx() &&
                     (code.files.isOverloaded(function) || function.isInstantiation)) {}

  std::vector<std::string> counts(const Call &call, Datum &record) {
    std::vector<std::string> lengths(parameters.size());
    for (const Argument &argument : call.arguments) {
      const std::size_t i = argument.parameter;
      switch (argument.kind) {
      case Argument::Kind::Value: value(argument, record.next()); break;
      case Argument::Kind::Blank: value(argument, Datum(model::Value{})); break;
      case Argument::Kind::Related: related(argument, record.next()); break;
      case Argument::Kind::Iterators: iterators(argument, record.next()); break;
      case Argument::Kind::Cursor: cursor(argument, record.next()); break;
      case Argument::Kind::Buffer: lengths[i] = buffer(argument, record.next()); break;
      case Argument::Kind::Room: lengths[i] = room(argument, record); break;
      case Argument::Kind::NoArguments:
        code.line("__builtin_va_list {};", built[i] = code.fresh(parameters[i].name));
        code.line("rbt_no_arguments(&{});", built[i]);
      }
    }
    if (call.variableArguments)
      variableArguments(*call.variableArguments, record);
    return lengths;
  }

private:
  bool isIndirect(std::size_t i) const { return !isScalar(code.type(parameters[i].type)); }

  bool usesLiterals() const { return code.prefersLiterals; }

  /// Among overloads, a literal must have the very type of its parameter.
  std::string typed(std::size_t i, const std::string &literal) const {
    const model::Type &type = code.type(code.type(parameters[i].type).unqualified);
    const bool isExact =
        type.kind == TypeKind::Bool || type.kind == TypeKind::Enum || literal.starts_with("\"") ||
        (type.spelling.starts_with("int") && type.bytes == sizeof(int) && literal.size() < 10);
    return !usesLiterals() || !isOverloaded || isExact
               ? literal
               : fmt::format("static_cast<{}>({})", code.declare(type.unqualified), literal);
  }

  /// For constant bytes that nothing but their own length measures.
  std::optional<BuiltBuffer> literalBuffer(const Argument &argument, Datum datum) const {
    const model::Type &element = code.type(code.type(parameters[argument.parameter].type).target);
    const auto &recipe = std::get<hold::Buffer>(argument.recipe->how);
    if (!usesLiterals() || !isByte(element) || !element.isConst || argument.lengths.empty() ||
        argument.capacity || argument.stride > 1 || !promised(argument.promise).empty() ||
        argument.promise.least || recipe.zeroesAfter > 1 || recipe.storage != Storage::Test ||
        (argument.isNullable && !datum.value()->word))
      return std::nullopt;
    const model::Value &bytes = argument.isNullable ? datum.value()->items[0] : *datum.value();
    const std::string text = model::stringLiteral(bytesOf(bytes));
    return BuiltBuffer{element.kind == TypeKind::Integer ||
                               (element.kind == TypeKind::Void && isOverloaded)
                           ? code.cast(parameters[argument.parameter].type, text)
                           : text,
                       std::to_string(bytes.items.size())};
  }

  void value(const Argument &argument, Datum datum) {
    const std::size_t i = argument.parameter;
    const model::Parameter &parameter = parameters[i];
    const RecipePtr recipe = argument.recipe;
    const model::Type &type = code.type(parameter.type);
    const auto literal = (literals == Literals::WherePossible || usesLiterals()) && datum.value() &&
                                 !isReference(type)
                             ? literalOf(code, *recipe, *datum.value())
                             : std::nullopt;
    built[i] = literal && literal->isExpression ? typed(i, literal->text)
               : isReference(type) ? defineLasting(code, *recipe, parameter.name, datum)
                                   : define(code, *recipe, parameter.name, datum);
    // The variable may be an array or a `char *`, to which a `const char *&` does not bind.
    if (isReference(type) && code.type(type.target).kind == TypeKind::Pointer &&
        code.localsLast()) {
      const std::string value = std::exchange(built[i], code.fresh(parameter.name));
      code.line("{} = {};", code.declare(type.target, built[i]), value);
    }
  }

  /// Gives the variable of the result, which is not null.
  std::string follow(const Call &call, const std::string &from, std::string_view hint,
                     Datum arguments) {
    const model::Function &function = code.function(call.function);
    std::string result =
        writeSetUpCall(code, call, from, arguments, [&](const std::vector<std::string> &values) {
          return writeCall(code, function, call.handle ? "" : from, values, hint);
        });
    if (!code.exporting())
      code.line("if (!{})\nrbt_abandon();", result);
    return result;
  }

  std::string follow(const Argument::Route &route, std::string_view hint, Datum arguments) {
    if (!route.call->handle)
      return follow(*route.call,
                    route.via ? dereferenced(follow(*route.via, object, "owner", arguments))
                              : object,
                    hint, arguments);
    if (!code.exporting())
      code.line("if (!{})\nrbt_abandon();", built[0]);
    std::string part = follow(*route.call, built[0], hint, arguments);
    if (!code.exporting())
      code.line("if ((void *){} == (void *){})\nrbt_abandon();", part, built[0]);
    return part;
  }

  void related(const Argument &argument, Datum datum) {
    const model::Parameter &parameter = parameters[argument.parameter];
    std::string &variable = built[argument.parameter];
    const auto choose = [&](Datum choice) {
      choice.choose(code, argument.routes.size() + (argument.recipe != nullptr),
                    [&](std::size_t index, Datum value) {
                      const std::string made =
                          index < argument.routes.size()
                              ? follow(argument.routes[index], parameter.name, value)
                              : define(code, *argument.recipe, parameter.name, value);
                      if (value.value())
                        variable = made;
                      else
                        code.line("{} = {};", variable, made);
                    });
    };
    if (!datum.value() || (argument.isNullable && !datum.value()->word))
      variable = defineEmpty(code, code.type(parameter.type).unqualified, parameter.name);
    if (!argument.isNullable)
      return choose(datum);
    datum.choose(code, 2, [&](std::size_t isPresent, Datum choice) {
      if (isPresent)
        choose(choice);
    });
  }

  void variableArguments(const VariableArguments &planned, Datum &record) {
    const std::string list = code.exporting() ? "" : code.fresh("arguments");
    if (!code.exporting())
      code.line("struct rbt_arguments {} = {{{:d}}};", list, planned.endsWithNull);
    if (!planned.choices.empty()) {
      const Datum all = record.next();
      all.forEach(code, all.length(code), [&](const std::string &, Datum one) {
        one.choose(code, planned.choices.size(), [&](std::size_t index, Datum value) {
          const auto &[recipe, kind] = planned.choices[index];
          const std::string variable = define(code, *recipe, "argument", value);
          if (code.exporting())
            built.push_back(variable);
          else
            code.line("RBT_ADD_{}({}, {}U, {});",
                      code.type(recipe->type).kind == TypeKind::Real ? "REAL" : "WORD", list, kind,
                      variable);
        });
      });
    }
    if (code.exporting())
      return;
    code.line("rbt_offered = &{};", list);
    if (!planned.choices.empty())
      built.push_back(fmt::format("RBT_ARGUMENTS({})", list));
  }

  void iterators(const Argument &argument, Datum datum) {
    const BuiltBuffer elements = defineBuffer(code, *argument.recipe, "elements", datum);
    const model::TypeId iterator = valueType(code.program(), parameters[argument.parameter].type);
    for (const std::size_t i : {argument.parameter, *argument.end})
      code.line("{}({} + {});", code.declare(iterator, built[i] = code.fresh(parameters[i].name)),
                elements.pointer, i == argument.end ? elements.length : "0");
  }

  void measure(const Argument &argument, const BuiltBuffer &buffer) {
    for (const std::size_t i : argument.lengths)
      built[i] = usesLiterals() && !isIndirect(i)
                     ? typed(i, buffer.length)
                     : defineArgument(code, parameters[i], isIndirect(i), buffer.length);
    if (const auto i = argument.end)
      built[*i] =
          defineArgument(code, parameters[*i], false, buffer.pointer + " + " + buffer.length);
    if (const auto i = argument.elementLengths)
      built[*i] = defineArgument(code, parameters[*i], false, buffer.elementLengths);
  }

  void cursor(const Argument &argument, Datum datum) {
    const BuiltBuffer elements = defineBuffer(code, *argument.recipe, "elements", datum);
    built[argument.parameter] =
        defineArgument(code, parameters[argument.parameter], true, elements.pointer);
    measure(argument, elements);
  }

  /// A contract may give an integer any value, where the plan's own are small and not negative.
  std::string number(std::size_t i) const {
    if (given[i].empty())
      return (isIndirect(i) ? "*" : "") + built[i];
    code.files.include(code.source, "\"rbt_acsl.h\"");
    return "rbt_buildable(" + given[i] + ")";
  }

  /// Empty when nothing is promised.
  std::string promised(const Argument::Promise &promise) const {
    std::vector<std::string> parts;
    for (const std::size_t source : promise.sources)
      parts.push_back(number(source));
    if (promise.length)
      parts.push_back(number(*promise.length));
    for (const std::size_t factor : promise.factors)
      parts.push_back("(" + number(factor) + " + 1)");
    if (promise.cell > 1 && !parts.empty())
      parts.push_back(std::to_string(promise.cell));
    return llvm::join(parts, promise.sources.empty() ? " * " : " + ");
  }

  static std::string atLeast(const std::string &count, std::uint64_t least) {
    return least ? fmt::format("rbt_greater({}, {})", count, least) : count;
  }

  std::string buffer(const Argument &argument, Datum datum) {
    if (const std::optional<BuiltBuffer> literal = literalBuffer(argument, datum)) {
      built[argument.parameter] = literal->pointer;
      measure(argument, *literal);
      return literal->length;
    }
    const std::string &name = parameters[argument.parameter].name;
    const bool ownsLength = !argument.lengths.empty();
    const std::string spare = argument.capacity ? built[*argument.capacity] : "";
    const std::string least =
        promised(argument.promise) + (ownsLength || spare.empty() ? "" : " + " + spare);
    const Room room{atLeast(least, argument.promise.least), ownsLength ? spare : "",
                    argument.stride};
    const BuiltBuffer made = argument.isNullable
                                 ? defineNullable(code, *argument.recipe, name, datum, room)
                                 : defineBuffer(code, *argument.recipe, name, datum, room);
    if (const auto i = argument.capacity)
      built[*i] = defineArgument(code, parameters[*i], isIndirect(*i),
                                 ownsLength ? made.length + " + " + spare : least);
    // What is promised is then the capacity.
    if (ownsLength && argument.promise.length && !code.exporting())
      code.line("if ({} > {})\nrbt_abandon();", made.length, number(*argument.promise.length));
    built[argument.parameter] = made.pointer;
    measure(argument, made);
    return made.length;
  }

  std::string room(const Argument &argument, Datum &record) {
    const model::Parameter &parameter = parameters[argument.parameter];
    std::string count = promised(argument.promise);
    const std::string least = atLeast(count, argument.promise.least);
    const std::uint32_t growth = argument.promise.growth;
    const std::string &pointer = built[argument.parameter] =
        defineRoom(code, parameter.type, parameter.name,
                   growth > 1 ? fmt::format("({0} + {1}) * {1}", least, growth) : least);
    if (argument.isNullable)
      record.next().choose(code, 2, [&](std::size_t isPresent, Datum) {
        if (!isPresent)
          code.line("{} = {};", pointer, code.null());
      });
    return count;
  }

  Code &code;
  const std::vector<model::Parameter> &parameters;
  const std::vector<std::string> given;
  std::vector<std::string> &built;
  const std::string &object;
  const Literals literals;
  const bool isOverloaded;
};

} // namespace

std::vector<std::string> buildArguments(Code &code, const Call &call, CallSite &site, Datum &record,
                                        Literals literals) {
  return ArgumentBuilder(code, code.function(call.function), site, literals).counts(call, record);
}

} // namespace rbt::emit
