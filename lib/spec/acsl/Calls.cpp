// Builtins, and the user's predicates and logic functions. A definition becomes one function for
// each choice of moments for its labels.
#include "Lowering.h"
#include "rbt/spec/Variants.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace rbt::spec::acsl {

static const std::vector<std::string> executedBuiltins{
    "\\valid", "\\valid_read", "\\separated", "\\old",    "\\at",     "\\result", "\\null",
    "\\true",  "\\false",      "\\nothing",   "\\forall", "\\exists", "\\abs",    "\\min",
    "\\max",   "\\sum",        "\\numof",     "\\floor",  "\\ceil",   "\\product"};

static Moment momentOf(const std::string &label, const Node &node, const Scope &scope) {
  if (const auto found = scope.labels.find(label); found != scope.labels.end())
    return found->second;
  if (label == "Init")
    throw NotExecutable("it speaks of the label Init");
  throw mistakeAt(node.place, "the label " + label + " means nothing here", "misplaced");
}

Scope scopeAt(const Node &node, Scope scope) {
  scope.here = momentOf(node.word == "\\old" ? "Old" : node.labels[0], node, scope);
  return scope;
}

void Lowering::declare(const Contents &contents, model::SourceId source) {
  for (const Definition &definition : contents.definitions)
    definitions.insert({definition.name, {&definition, source}});
  for (const Declaration &type : contents.types)
    types.define(type);
  ghostWords.insert(contents.ghostWords.begin(), contents.ghostWords.end());
}

// A function that no annotation defines may be one of a verifier's own library.
void Lowering::unknown(const Node &node, const Scope &scope) const {
  if (ghostWords.contains(node.word))
    throw NotExecutable(node.word + " is a ghost");
  std::vector<std::string> names = executedBuiltins;
  for (const auto &entry : scope.names)
    names.push_back(entry.first);
  for (const auto &entry : definitions)
    names.push_back(entry.first);
  for (const model::Global &candidate : program.globals)
    names.push_back(candidate.name);
  const bool isBuiltin = node.word[0] == '\\';
  const bool isOtherBuiltin =
      isBuiltin && (node.word.size() <= 5 || node.word.starts_with("\\valid_"));
  const std::string meant = isOtherBuiltin ? "" : suggestion(node.word, names);
  if (meant.empty() && isBuiltin)
    throw NotExecutable("it uses " + node.word);
  const bool mayExist =
      node.kind == Node::Kind::Call || node.word.starts_with("__") ||
      std::ranges::count(program.functions, node.word, &model::Function::name) > 0;
  if (mayExist && (meant.empty() || node.word.starts_with("str")))
    throw NotExecutable("no annotation defines " + node.word);
  throw mistakeAt(node.place, "unknown name '" + node.word + "'" + meant, "unknown-name");
}

bool Lowering::knows(const std::string &name, const Scope &scope) const {
  return name.starts_with("\\") || name.starts_with("__") || definitions.contains(name) ||
         ghostWords.contains(name) || program.constants.contains(name) ||
         llvm::is_contained(llvm::make_first_range(scope.names), name) ||
         std::ranges::count(program.globals, name, &model::Global::name) > 0;
}

Term Lowering::builtin(const Node &node, const Scope &scope) {
  const std::string &name = node.word;
  const std::size_t count = node.operands.size();
  if ((name == "\\old" || (name == "\\at" && node.labels.size() == 1)) && count == 1) {
    const Term inner = term(node.operands[0], scopeAt(node, scope));
    return inner.type.isScalar() && !inner.count ? value(inner, node) : inner;
  }
  if (name == "\\fresh" && count == 2)
    return truthTerm(fresh(node, scope));
  if (node.labels.size() == 1 && name != "\\at" && !definitions.contains(name)) {
    Node unlabelled = node;
    unlabelled.labels.clear();
    return builtin(unlabelled, scopeAt(node, scope));
  }
  // What a test builds has no bytes that are not set, and is on the heap if the code frees it.
  const bool isBuiltSo =
      (name == "\\initialized" || name == "\\freeable") && scope.here == Moment::Before;
  const bool isGuard = name == "\\valid_guard" && scope.source == librarySource;
  if ((name == "\\valid" || name == "\\valid_read" || isBuiltSo || isGuard) && count == 1)
    return truthTerm(valid(node, scope));
  if (name == "\\separated" && count >= 2)
    return truthTerm(separated(node, scope));
  if ((name == "\\base_addr" || name == "\\block_length") && count == 1)
    return extentOfObject(node, scope);
  if (name == "\\subset" && count == 2)
    return truthTerm(make(Op::Subset, boolType(),
                          {setOf(node.operands[0], scope), setOf(node.operands[1], scope)}, node));
  if (count == 3 && node.operands[2].word == "\\lambda")
    return aggregate(node, scope);
  if ((name == "\\min" || name == "\\max") && count == 2)
    return calculate(name == "\\min" ? Op::Min : Op::Max,
                     {value(node.operands[0], scope), value(node.operands[1], scope)}, node);
  if (name == "\\pow" && count == 2) {
    const LogicType real{TermKind::Real};
    return calculate(
        Op::Power,
        {{real, as(real, value(node.operands[0], scope), node)}, value(node.operands[1], scope)},
        node);
  }
  if (name == "\\abs" && count == 1)
    return calculate(Op::Abs, {value(node.operands[0], scope)}, node);
  if (name == "\\floor" && count == 1)
    return {{TermKind::Integer},
            make(Op::Floor, intType(), {as({TermKind::Real}, value(node.operands[0], scope), node)},
                 node)};
  if (!definitions.contains(name) && std::ranges::count(executedBuiltins, name) > 0)
    throw mistakeAt(node.place, name + " cannot take these arguments", "arguments");
  return call(node, scope);
}

/// -1 if the arguments do not fit; otherwise the higher, the better.
int Lowering::fitness(const Definition &definition, const std::vector<Term> &arguments) {
  if (definition.parameters.size() != arguments.size())
    return -1;
  int score = 0;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const LogicType wanted = types.of(definition.parameters[index].type);
    const LogicType &given = arguments[index].type;
    const bool arePointers = wanted.is(TermKind::Pointer) && given.is(TermKind::Pointer);
    if (types.same(wanted, given))
      score += 4;
    else if (wanted.isNumber() && wanted.kind == given.kind)
      score += wanted.bytes == 0 || wanted.bytes > given.bytes ? 3 : 2;
    else if (wanted.isNumber() && given.isNumber() && !given.is(TermKind::Real))
      score += 1;
    else if (!arePointers ||
             !(wanted.target->is(TermKind::Void) || given.target->is(TermKind::Void)))
      return -1;
  }
  return score;
}

// The user's definition hides the prelude's, unless it only has axioms. Of two that fit alike, the
// one of the same file wins.
Lowering::Known Lowering::overload(const Node &node, const std::vector<Term> &arguments,
                                   const Scope &scope) {
  std::optional<Known> best;
  int bestScore = -1;
  std::string obstacle;
  const auto [first, end] = definitions.equal_range(node.word);
  for (auto entry = first; entry != end; ++entry) {
    const Known &known = entry->second;
    const int fit = fitness(*known.definition, arguments);
    const bool isKin = (known.source == librarySource) == (scope.source == librarySource);
    const int score = fit < 0 ? -1 : (isKin << 16) + 2 * fit + (known.source == scope.source);
    if (!known.definition->body)
      obstacle = known.definition->obstacle;
    if (score > bestScore) {
      best = known;
      bestScore = score;
    }
  }
  for (auto entry = first; entry != end && best && !best->definition->body; ++entry)
    if (const Known &known = entry->second;
        known.source == librarySource && fitness(*known.definition, arguments) >= 0) {
      best = known;
      replaced.insert(known.definition);
    }
  if (best && (best->definition->body || !best->definition->rules.empty()))
    return *best;
  if (!obstacle.empty())
    throw NotExecutable("it uses " + node.word + ", and " +
                        (best ? best->definition->obstacle : obstacle));
  throw mistakeAt(node.place, "no definition of " + node.word + " takes these arguments",
                  "arguments");
}

Term Lowering::call(const Node &node, const Scope &scope) {
  if (!definitions.contains(node.word))
    return callOfProgram(node, scope);
  std::vector<Term> arguments;
  arguments.reserve(node.operands.size());
  for (const Node &operand : node.operands)
    arguments.push_back(value(operand, scope));
  const Known known = overload(node, arguments, scope);
  const Definition &definition = *known.definition;
  const std::size_t labelCount = std::max<std::size_t>(definition.labels.size(), 1);
  if (node.labels.size() != labelCount && !(node.labels.empty() && labelCount == 1))
    throw mistakeAt(node.place, node.word + " takes " + std::to_string(labelCount) + " labels",
                    "arguments");
  std::vector<Moment> moments;
  for (std::size_t index = 0; index < labelCount; ++index)
    moments.push_back(node.labels.empty() ? scope.here : momentOf(node.labels[index], node, scope));
  std::vector<ExprPtr> values;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    values.push_back(as(types.of(definition.parameters[index].type), arguments[index], node));
    if (arguments[index].object)
      moments.push_back(*arguments[index].object);
  }
  const LogicType result = types.of(definition.result);
  if (!result.isScalar())
    throw NotExecutable(node.word + " gives a struct or an array");
  const Function &function = instance(known, moments);
  if (function.observes && labelCount > 1)
    throw NotExecutable(node.word + " has several labels and calls a function of the program");
  for (Function *caller : inProgress)
    caller->observes |= function.observes;
  if (replaced.contains(&definition))
    remarks[&function] = "`" + node.word + "` is taken to be C's, whatever its axioms say";
  return {result,
          std::make_shared<Expr>(Expr{.op = Op::Call,
                                      .type = function.result,
                                      .place = node.place,
                                      .text = node.text,
                                      .operands = std::move(values),
                                      .integer = definition.body ? 0 : leftOpen,
                                      .initial = function.observes && moments[0] == Moment::Before,
                                      .function = &function})};
}

/// `moments` has one for each label, then one for each struct that is passed by value.
const Function &Lowering::instance(const Known &known, const std::vector<Moment> &moments) {
  Function *&function = instances[{known.definition, moments}];
  if (function) {
    for (auto caller = std::ranges::find(inProgress, function); caller != inProgress.end();
         ++caller)
      (*caller)->isRecursive = true;
  } else {
    function = &specification.functions.emplace_back(
        Function{known.definition->name, known.definition->place, {}, boolType(), makeBool(false)});
    inProgress.push_back(function);
    try {
      lowerBody(*function, known, moments);
    } catch (...) {
      failures[function] = std::current_exception();
    }
    inProgress.pop_back();
  }
  if (failures.contains(function))
    std::rethrow_exception(failures[function]);
  return *function;
}

// A number is held without its C type's bounds, as ACSL checks none at a call.
void Lowering::lowerBody(Function &function, const Known &known,
                         const std::vector<Moment> &moments) {
  const auto unbounded = [&](const LogicType &type) {
    return types.held(type.isNumber() ? LogicType{type.kind} : type);
  };
  const Definition &definition = *known.definition;
  Scope scope{.labels = {{"Here", moments[0]}}, .here = moments[0], .source = known.source};
  for (std::size_t index = 0; index < definition.labels.size(); ++index)
    scope.labels[definition.labels[index]] = moments[index];
  std::size_t nextMoment = std::max<std::size_t>(definition.labels.size(), 1);
  for (const Declaration &parameter : definition.parameters) {
    const LogicType type = types.of(parameter.type);
    const Variable &variable = specification.addVariable(parameter.name, VariableKind::Bound,
                                                         unbounded(type), parameter.type.place);
    function.parameters.push_back(&variable);
    Term meaning{type, makeVariable(variable)};
    if (type.is(TermKind::Record))
      meaning.object = moments[nextMoment++];
    scope.names.emplace_back(parameter.name, meaning);
  }
  const LogicType result = types.of(definition.result);
  function.result = unbounded(result);
  function.body = definition.body ? as(result, value(*definition.body, scope), *definition.body)
                                  : derivedBody(function, definition, scope);
}

Reliance Lowering::relianceOf(const ExprPtr &expr) const {
  Reliance reliance;
  std::set<const Function *> seen;
  std::set<const void *> subjects;
  for (std::vector<ExprPtr> pending{expr}; !pending.empty();) {
    const ExprPtr next = pending.back();
    pending.pop_back();
    forEachNode(next, [&](const ExprPtr &node) {
      subjects.insert({node->variable, node->function});
      reliance.readsMemory |= node->op == Op::Load;
      reliance.claimsMemory |= node->op == Op::Valid;
      reliance.loops |= !node->binders.empty() || (node->function && node->function->isRecursive);
      if (failures.contains(node->function))
        std::rethrow_exception(failures.at(node->function));
      if (node->function && seen.insert(node->function).second)
        pending.push_back(node->function->body);
    });
  }
  for (const auto &[id, address] : globals)
    if (subjects.contains(address))
      reliance.globals.insert(id);
  for (const auto &[subject, words] : remarks)
    if (subjects.contains(subject))
      reliance.remarks.insert(words);
  return reliance;
}

} // namespace rbt::spec::acsl
