// What a contract asks of the program: calls of its observers, and the members of handles.
#include "Conversions.h"
#include "ExprChecker.h"
#include "rbt/model/TypeTraits.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/xxhash.h>

namespace rbt::spec::sofl {
namespace {

using model::FunctionKind;
using syntax::Form;

/// `~a.next.size` and `~f(a)` are read as if the `~` stood before it all.
bool startsInitially(const syntax::Node &node) {
  const bool isPostfix =
      node.form == Form::Member || node.form == Form::Application || node.form == Form::Subscript;
  return isPostfix ? startsInitially(node.children[0]) : node.form == Form::Initial;
}

const model::Member *findMember(const model::Program &program, const model::Type &record,
                                const std::string &name, std::vector<std::string> &others) {
  for (const model::Member &member : record.members) {
    if (member.name == name)
      return &member;
    others.push_back(member.name);
    if (member.name.empty())
      if (const model::Member *inner =
              findMember(program, program.types[member.type], name, others))
        return inner;
  }
  for (const model::TypeId base : record.bases)
    if (const model::Member *inherited = findMember(program, program.types[base], name, others))
      return inherited;
  return nullptr;
}

/// Those of the class itself hide those of its bases.
std::vector<model::FunctionId> methodsCalled(const model::Program &program,
                                             const model::Type &record, const std::string &name) {
  std::vector<model::FunctionId> found;
  for (const auto &[id, function] : llvm::enumerate(program.functions))
    if (function.kind == FunctionKind::Method &&
        isSameRecord(program.types[*function.owner], record) &&
        model::unqualifiedName(function.name) == name)
      found.push_back(id);
  for (const model::TypeId base : record.bases)
    if (found.empty())
      found = methodsCalled(program, program.types[base], name);
  return found;
}

/// Why no contract may call it with so many arguments, or nothing.
std::string obstacleTo(Context &context, const model::Function &function, std::size_t given) {
  const model::Program &program = *context.program;
  const std::size_t least =
      llvm::count_if(function.parameters, [](const auto &each) { return !each.hasDefault; });
  if (given < least || given > function.parameters.size())
    return fmt::format("takes {} argument{}, not {}", least, least == 1 ? "" : "s", given);
  if (function.kind == FunctionKind::Method && !function.isConst)
    return "is not const, and a contract must change nothing; call a const method";
  if (function.definition == model::Definition::Missing)
    return "is defined nowhere; add its source, or keep what it does in a 'ghost' variable";
  const model::Type &result = program.types[function.result];
  if (!context.programTypes->inQuery(function.result, function.source) ||
      result.kind == model::TypeKind::Record)
    return fmt::format(
        "returns {}, and an observer gives a number, a string or a pointer to an object",
        llvm::StringRef(result.spelling).rtrim().str());
  for (const model::Parameter &parameter : llvm::ArrayRef(function.parameters).take_front(given)) {
    const model::Type &type = program.types[parameter.type];
    const Type *taken = context.programTypes->inQuery(parameter.type, function.source);
    if (parameter.use.released)
      return fmt::format("frees '{}', and a contract must change nothing", parameter.name);
    if (!taken || (!taken->pointee() && isReference(type) && !program.types[type.target].isConst))
      return fmt::format(
          "takes '{}' as {}, and a contract passes only numbers, strings and handles",
          parameter.name, llvm::StringRef(type.spelling).rtrim().str());
  }
  return "";
}

const Query &intern(Context &context, const std::string &key, Query query) {
  const Query *&known = context.queries[{key, query.parameters.size()}];
  if (!known) {
    query.id = context.specification.queries.size();
    known = &context.specification.queries.emplace_back(std::move(query));
  }
  return *known;
}

const Query &queryOf(Context &context, model::FunctionId id, std::size_t given) {
  const model::Function &function = context.program->functions[id];
  ProgramTypes &types = *context.programTypes;
  Query query{.name = function.name,
              .function = id,
              .held = function.result,
              .source = function.source,
              .result = types.inQuery(function.result, function.source)};
  if (function.kind == FunctionKind::Method)
    query.parameters.push_back(types.handleOf(*function.owner, function.source));
  for (std::size_t index = 0; index < given; ++index)
    query.parameters.push_back(types.inQuery(function.parameters[index].type, function.source));
  return intern(context, std::to_string(id), std::move(query));
}

/// A handle of a class is none of a class that derives from it.
bool needsDowncast(const model::Program &program, const Type &given, const Type &wanted) {
  return given.pointee() && wanted.pointee() &&
         derivesFrom(program, program.types[wanted.pointee()->object], given.pointee()->object);
}

Expr askingOf(const syntax::Node &node, const Query &query, std::vector<ExprPtr> operands) {
  return {.op = Op::Query,
          .type = query.result,
          .place = node.place,
          .text = node.text,
          .operands = std::move(operands),
          .integer = query.id,
          .query = &query};
}

} // namespace

ExprPtr ExprChecker::checkInitially(const Node &node, const std::function<ExprPtr()> &checkCall) {
  if (!startsInitially(node))
    return checkCall();
  if (view == StateView::Current)
    return reject(node, "initial-not-visible", "there is no earlier state here, so no '~'");
  const llvm::SaveAndRestore before(view, view == StateView::Both ? StateView::Initial : view);
  return checkCall();
}

ExprPtr ExprChecker::asObservation(const Node &node, Expr observation) {
  if (!mayObserve)
    return reject(node, "cannot-observe",
                  "only a process, a helper, an action or a law can ask the program; state this in "
                  "'pre' and 'post'");
  if (!process && view == StateView::Initial && startsInitially(node))
    return reject(
        node, "cannot-observe",
        "an 'expect' asks the program only at its end; make this call a step, and name its "
        "result with ':='");
  observation.initial = view == StateView::Initial;
  return std::make_shared<Expr>(std::move(observation));
}

ExprPtr ExprChecker::checkUnknownCall(const Node &node, const std::string &name, ExprPtr receiver) {
  if (context.queries.try_emplace({name, 0}).second && !receiver)
    context.problems.warning(node.place, "unspecified-call",
                             "'" + name +
                                 "' is no helper; it is taken for a function of the program");
  Operands operands = checkArguments(node);
  if (receiver)
    operands.push_back(std::move(receiver));
  return asObservation(node, {.op = Op::Query,
                              .type = unknownType(),
                              .place = node.place,
                              .text = node.text,
                              .operands = std::move(operands),
                              .integer = llvm::xxh3_64bits(name)});
}

ExprPtr ExprChecker::checkCallOfOne(const Node &node,
                                    const std::vector<model::FunctionId> &candidates,
                                    const ExprPtr &receiver) {
  const model::Program &program = *context.program;
  const std::size_t given = node.children.size() - 1;
  std::vector<const Query *> queries;
  std::string refusal;
  for (const model::FunctionId id : candidates) {
    const model::Function &function = program.functions[id];
    if (const std::string obstacle = obstacleTo(context, function, given); obstacle.empty())
      queries.push_back(&queryOf(context, id, given));
    else if (refusal.empty() || function.isConst)
      refusal = fmt::format("'{}' {}", function.name, obstacle);
  }
  if (queries.empty())
    return reject(node, "cannot-observe", refusal);
  Operands arguments(receiver != nullptr, receiver);
  for (const Node &argument : llvm::drop_begin(node.children))
    arguments.push_back(check(argument, queries[0]->parameters[arguments.size()]));
  const auto misfitOf = [&](const Query *query) {
    int misfit = 0;
    for (const auto &[argument, type] : llvm::zip(arguments, query->parameters))
      misfit += !convert(argument, type) ? 100 : !sameRepresentation(*argument->type, *type);
    return misfit;
  };
  const Query &query = **std::ranges::min_element(queries, {}, misfitOf);
  for (auto &&[argument, type] : llvm::zip(arguments, query.parameters)) {
    if (needsDowncast(program, *argument->type, *type))
      return reject(node, "type-mismatch",
                    fmt::format("'{}' takes a {}, and '{}' is only known to be a {}", query.name,
                                toString(*type), argument->text, toString(*argument->type)));
    argument = require(argument, type);
  }
  return asObservation(node, askingOf(node, query, std::move(arguments)));
}

ExprPtr ExprChecker::checkProgramCall(const Node &node, const std::string &name) {
  if (!context.program)
    return nullptr;
  const model::Program &program = *context.program;
  if (const Variable *object = findVariable(objectName); object && object->type->pointee())
    if (const auto methods =
            methodsCalled(program, program.types[object->type->pointee()->object], name);
        !methods.empty())
      return checkCallOfOne(node, methods, makeVariable(*object));
  std::vector<model::FunctionId> candidates;
  for (const auto &[id, function] : llvm::enumerate(program.functions))
    if ((function.kind == FunctionKind::Free || function.kind == FunctionKind::StaticMethod) &&
        isCalled(function.name, name))
      candidates.push_back(id);
  // Of several static functions with one name, that of the contract's own file is meant.
  const auto isNear = [&](model::FunctionId id) {
    return process && process->function &&
           program.functions[id].source == program.functions[*process->function].source;
  };
  std::ranges::sort(candidates, {},
                    [&](model::FunctionId id) { return std::pair(!isNear(id), id); });
  return candidates.empty() ? nullptr : checkCallOfOne(node, candidates, nullptr);
}

ExprPtr ExprChecker::checkMethodCall(const Node &node, const ExprPtr &receiver) {
  const std::string &name = node.children[0].name;
  if (!context.program)
    return checkUnknownCall(node, name, receiver);
  const model::Program &program = *context.program;
  const model::Type &record = program.types[receiver->type->pointee()->object];
  if (const auto methods = methodsCalled(program, record, name); !methods.empty())
    return checkCallOfOne(node, methods, receiver);
  std::vector<std::string> names;
  if (findMember(program, record, name, names))
    return checkSelection(node, checkHandleMember(node.children[0], receiver),
                          checkArguments(node));
  for (const model::Function &function : program.functions)
    if (function.isConst && (isSameRecord(program.types[*function.owner], record) ||
                             derivesFrom(program, record, *function.owner)))
      names.push_back(model::unqualifiedName(function.name));
  return reject(node, "unknown-name",
                fmt::format("{} has no method '{}'{}", toString(*receiver->type->element), name,
                            suggestion(name, names)));
}

ExprPtr ExprChecker::checkHandleMember(const Node &node, const ExprPtr &handle) {
  const model::Program &program = *context.program;
  const Handle &pointee = *handle->type->pointee();
  const model::Type &record = program.types[pointee.object];
  const std::string owner = toString(*handle->type->element);
  std::vector<std::string> names;
  const model::Member *member = findMember(program, record, node.name, names);
  if (!member)
    return reject(
        node, "unknown-field",
        record.isComplete
            ? fmt::format("{} has no field '{}'{}", owner, node.name, suggestion(node.name, names))
            : fmt::format("{} is opaque here; call one of its functions", owner));
  const model::Type &held = program.types[member->type];
  const bool isTextArray =
      held.kind == model::TypeKind::Array && isText(program.types[held.target]);
  const Type *type = isTextArray && held.length
                         ? stringType()
                         : context.programTypes->inQuery(member->type, pointee.source);
  if (!type)
    return reject(node, "cannot-observe",
                  fmt::format("'{}' is {}, and only numbers, strings and objects are read from a "
                              "handle; call an observer, or give '{}' a type and a layout",
                              node.name, llvm::StringRef(held.spelling).rtrim().str(),
                              handle->text));
  const Query &query = intern(context, owner + "." + node.name,
                              {.name = node.name,
                               .held = member->type,
                               .source = pointee.source,
                               .parameters = {handle->type},
                               .result = type});
  return asObservation(node, askingOf(node, query, {handle}));
}

} // namespace rbt::spec::sofl
