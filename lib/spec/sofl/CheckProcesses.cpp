#include "../Observations.h"
#include "Checker.h"
#include "ExprChecker.h"
#include "Handles.h"
#include "ProgramNames.h"
#include "rbt/model/TypeTraits.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace rbt::spec::sofl {
namespace {

/// What the clauses of a contract do with a name, where its C type leaves that open.
struct Usage {
  bool asSequence = false;
  bool withNil = false;

  void scan(const syntax::Node &node, const std::string &name) {
    using syntax::Form;
    const auto isName = [&](const syntax::Node &operand) {
      const syntax::Node &inner = operand.form == Form::Initial ? operand.children[0] : operand;
      return inner.form == Form::Name && inner.name == name;
    };
    const std::vector<syntax::Node> &children = node.children;
    if (node.form == Form::Subscript || node.form == Form::Application) {
      constexpr std::array<std::string_view, 7> takers{"len",  "hd",   "tl", "elems",
                                                       "inds", "conc", "sum"};
      const bool isTaker = llvm::is_contained(takers, children[0].name);
      asSequence |= isTaker ? children.size() > 1 && isName(children[1]) &&
                                  (children.size() == 2 || children[0].name == "conc")
                            : isName(children[0]);
    }
    withNil |= llvm::any_of(children, isName) &&
               std::ranges::count(children, Form::Nil, &syntax::Node::form);
    for (const syntax::BinderNode &binder : node.binders) {
      asSequence |= node.op != Op::Let && isName(binder.domain);
      scan(binder.domain, name);
    }
    for (const syntax::Node &child : children)
      scan(child, name);
  }
};

class ProcessChecker {
public:
  ProcessChecker(Context &context, const syntax::Process &declared, Process &process)
      : context(context), specification(context.specification), declared(declared),
        process(process) {}

  void run() {
    if (context.program)
      bindFunction();
    forEachClause([&](const syntax::Node &clause) { handles.scan(clause); });
    for (const syntax::Entry &entry : declared.inputs)
      process.inputs.push_back(&declare(entry, VariableKind::Input));
    for (const syntax::Entry &entry : declared.outputs)
      process.outputs.push_back(&declare(entry, VariableKind::Output));
    for (const syntax::Entry &entry : declared.externals)
      process.externals.push_back({&declareExternal(entry), entry.writable, entry.name.place});
    declareImpliedLengths();

    ExprChecker checker(context, declared.module, StateView::Initial, &process);
    for (const Variable *variable : llvm::concat<const Variable *>(process.inputs, process.outputs))
      checker.bind(*variable);
    for (const External &external : process.externals)
      checker.bind(*external.variable);
    const Variable *object = declareObject();
    if (object)
      checker.bind(*object);
    std::vector<ExprPtr> pre = checkLengths(checker);
    if (declared.pre)
      pre.push_back(checker.checkPredicate(*declared.pre));
    process.pre = conjunction(pre);
    checker.view = StateView::Both;
    checkFilled(checker);
    InitialObservations initial(specification, process, constantHandles(object),
                                [&](const model::Place &place, const std::string &message) {
                                  context.problems.error(place, "cannot-observe", message);
                                });
    if (declared.post)
      process.post = initial.hoist(checker.checkPredicate(*declared.post));
    if (!declared.scenarios.empty())
      checkScenarioList(checker, initial);
    if (declared.fails)
      process.fails = initial.hoist(checker.checkPredicate(*declared.fails));
    checkTerms(checker, initial);
    keepObjectIfUsed(object);
    // An input is never changed. Observers are how a contract says that a handle's object is.
    if (!handles.callsProgram())
      llvm::copy_if(process.observations, std::back_inserter(process.unchanged),
                    [&](const Variable *each) { return isTimeless(*each); });
    process.comment = declared.comment;
    process.requirements = declared.requirements;
  }

private:
  void forEachClause(const std::function<void(const syntax::Node &)> &visit) const {
    for (const auto *clause : {&declared.pre, &declared.post, &declared.fails})
      if (*clause)
        visit(**clause);
    for (const syntax::ListedScenario &scenario : declared.scenarios)
      llvm::for_each(scenario.parts, visit);
    llvm::for_each(declared.terms, visit);
  }

  bool isDeclared(const std::string &name) const {
    return llvm::any_of(
        llvm::concat<const syntax::Entry>(declared.inputs, declared.outputs, declared.externals),
        [&](const syntax::Entry &entry) { return entry.name.text == name; });
  }

  /// Declared as `T*`, a handle is only an address, and what lies there may change.
  bool hasWrittenType(const Variable &input) const {
    return llvm::any_of(declared.inputs, [&](const syntax::Entry &entry) {
      return entry.name.text == input.name && entry.type;
    });
  }

  const Variable *declareObject() {
    if (isDeclared(objectName) ||
        (context.program &&
         (!function || !function->owner || function->kind == model::FunctionKind::StaticMethod)))
      return nullptr;
    Variable &object = specification.addVariable(
        objectName, VariableKind::Input,
        function ? context.programTypes->handleOf(*function->owner, function->source)
                 : unknownType(),
        process.place);
    object.isImplied = true;
    return &object;
  }

  void keepObjectIfUsed(const Variable *object) {
    std::vector<ExprPtr> all = process.terms;
    llvm::append_values(all, process.pre, process.post, process.fails);
    for (const Variable *each : process.observations)
      all.push_back(each->observation);
    if (object &&
        llvm::any_of(all, [&](const ExprPtr &part) { return part && mentions(part, *object); }))
      process.inputs.push_back(object);
  }

  bool isTimeless(const Variable &observed) const {
    return llvm::none_of(process.externals,
                         [&](const External &external) {
                           return external.writable &&
                                  mentions(observed.observation, *external.variable);
                         }) &&
           llvm::none_of(process.inputs, [&](const Variable *input) {
             return !constants.contains(input) && input->type->pointee() &&
                    mentions(observed.observation, *input);
           });
  }

  std::set<const Variable *> constantHandles(const Variable *object) {
    if (!function)
      return {};
    const model::Program &program = *context.program;
    const auto mayChange = [&](const model::Parameter &parameter) {
      const model::Type &type = program.types[parameter.type];
      return (type.kind == model::TypeKind::Pointer || isReference(type)) &&
             !program.types[type.target].isConst && !isScalar(program.types[type.target]);
    };
    const bool changesNone =
        (!object || function->isConst) && llvm::none_of(function->parameters, mayChange);
    for (const Variable *input : process.inputs)
      if (const model::Parameter *parameter = parameterOf(*function, input->name);
          input->type->pointee() && parameter &&
          (changesNone || (!handles.callsProgram() && !hasWrittenType(*input) &&
                           !parameter->use.freed && input->ownership != model::Ownership::Taken)))
        constants.insert(input);
    for (const External &external : process.externals)
      if (external.variable->type->pointee() && !external.writable)
        constants.insert(external.variable);
    if (object && changesNone)
      constants.insert(object);
    return constants;
  }

  void checkTerms(ExprChecker &checker, const InitialObservations &initial) {
    if (!declared.terms.empty() && !(context.program && context.program->settings.showsTerms))
      context.problems.error(declared.terms[0].place, "syntax", "'terms' is only for rbt init");
    for (const syntax::Node &term : declared.terms) {
      const std::size_t errors = context.problems.errorCount();
      const ExprPtr value = checker.check(term);
      process.terms.push_back(context.problems.errorCount() == errors ? initial.askedEarly(value)
                                                                      : nullptr);
      context.problems.forgetErrorsAfter(errors);
    }
  }

  /// A call that says that it has filled less than nothing has filled nothing.
  void checkFilled(ExprChecker &checker) {
    for (const auto &[output, written] : filled) {
      const ExprPtr count = checker.checkAs(*written, intType());
      output->length =
          makeExpr(Op::Max, intType(), {count, makeNumber(0)}, count->text, count->place);
    }
  }

  void checkOwnership(const syntax::Entry &entry, VariableKind kind) {
    using model::Ownership;
    if (entry.ownership == Ownership::Unstated)
      return;
    const model::Parameter *parameter =
        function ? parameterOf(*function, entry.name.text) : nullptr;
    const bool isResult = kind == VariableKind::Output;
    if (isResult ? entry.ownership == Ownership::Kept || entry.ownership == Ownership::Taken
                 : entry.ownership == Ownership::Fresh)
      context.problems.error(
          entry.name.place, "ownership",
          "a parameter is borrowed, kept or taken, and a result is fresh or borrowed");
    else if (function &&
             (isResult == (parameter != nullptr) ||
              context.program->types[parameter ? parameter->type : function->result].kind !=
                  model::TypeKind::Pointer))
      context.problems.error(
          entry.name.place, "ownership",
          fmt::format("only a pointer that is passed or returned has an owner, and "
                      "'{}' is none; leave out the word before it",
                      entry.name.text));
  }

  void bindFunction() {
    process.function = findFunction(
        context, declared.name, [&](const model::Function &function) { return fitOf(function); });
    if (!process.function)
      return;
    function = &context.program->functions[*process.function];
    if (const Process *first = specification.processOf(*process.function); first != &process)
      context.problems.error(process.place, "duplicate",
                             fmt::format("'{}' already has a contract, at {}", function->name,
                                         toString(first->place)));
  }

  /// Overloads are told apart by their parameters' names, then by how their types agree.
  int fitOf(const model::Function &candidate) {
    int fit = -static_cast<int>(candidate.parameters.size());
    for (const auto *entries : {&declared.inputs, &declared.outputs, &declared.externals})
      for (const syntax::Entry &entry : *entries) {
        const model::Parameter *parameter = parameterOf(candidate, entry.name.text);
        const Type *type =
            parameter ? context.programTypes->ofParameter(*parameter, false) : nullptr;
        fit += parameter ? 100 : 0;
        if (type && entry.type && context.resolve(*entry.type, declared.module)->is(type->kind))
          fit += 10;
      }
    return fit;
  }

  std::string codeName(const std::string &name) const {
    const syntax::Mapping *refinement = findRefinement(context, name, process.name);
    return refinement ? refinement->target.text : name;
  }

  const model::Parameter *parameterOf(const model::Function &of, const std::string &name) const {
    const auto found = std::ranges::find(of.parameters, codeName(name), &model::Parameter::name);
    return found == of.parameters.end() ? nullptr : &*found;
  }

  Usage usageOf(const syntax::Entry &entry) const {
    Usage usage{.asSequence = entry.length.has_value()};
    forEachClause([&](const syntax::Node &clause) { usage.scan(clause, entry.name.text); });
    return usage;
  }

  const Type *typeFromProgram(const syntax::Entry &entry, VariableKind kind) {
    const Usage usage = usageOf(entry);
    if (!function)
      return entry.length ? specification.sequenceOf(unknownType()) : unknownType();
    const model::Program &program = *context.program;
    const model::Parameter *parameter = parameterOf(*function, entry.name.text);
    std::optional<model::TypeId> id;
    if (parameter)
      id = parameter->type;
    else if (kind == VariableKind::State)
      id = findStorage(program, function->owner, codeName(entry.name.text));
    else if (kind == VariableKind::Output &&
             program.types[function->result].kind != model::TypeKind::Void)
      id = function->result;
    if (!id)
      return reportUntyped(context, entry.name, missingFromProgram(entry.name.text, kind));
    const syntax::Mapping *refinement = findRefinement(context, entry.name.text, process.name);
    if ((!refinement ||
         (refinement->parts.empty() && refinement->layout.kind == LayoutKind::Default)) &&
        !usage.asSequence && handles.isHandle(entry, *id) &&
        !(parameter && kind == VariableKind::Output))
      return context.programTypes->handleOf(objectType(program, *id), function->source);

    const Type *type =
        parameter || usage.asSequence
            ? context.programTypes->ofParameter(parameter ? *parameter : model::Parameter{"", *id},
                                                usage.asSequence)
            : context.programTypes->of(*id);
    if (!type)
      return reportUntyped(context, entry.name,
                           fmt::format("'{}' is {}, which no type of the specification stands for",
                                       entry.name.text, program.types[*id].spelling));
    const bool isPointer = program.types[*id].kind == model::TypeKind::Pointer;
    return usage.withNil && isPointer ? specification.optionalOf(type) : type;
  }

  std::string missingFromProgram(const std::string &name, VariableKind kind) const {
    std::vector<std::string> names;
    for (const model::Parameter &parameter : function->parameters)
      names.push_back(parameter.name);
    if (kind == VariableKind::State) {
      context.state.addNamesTo(names);
      for (const model::Global &global : context.program->globals)
        names.push_back(global.name);
    }
    return fmt::format("'{}' has no parameter{} '{}'{}{}", function->name,
                       kind == VariableKind::State ? ", data member or global" : "", name,
                       kind == VariableKind::Output ? " and returns nothing" : "",
                       suggestion(name, names));
  }

  void requireNewName(const syntax::Name &name) {
    if (process.find(name.text))
      context.problems.error(name.place, "duplicate",
                             "'" + name.text + "' is named twice; what a function both reads " +
                                 "and writes is listed once, after 'ext wr'");
  }

  Variable &declare(const syntax::Entry &entry, VariableKind kind) {
    requireNewName(entry.name);
    const Variable **state = context.state.find(entry.name.text, declared.module);
    const Type *type = entry.type ? context.resolve(*entry.type, declared.module)
                       : state && (!function || kind == VariableKind::State)
                           ? (*state)->type
                           : typeFromProgram(entry, kind);
    const bool givesElement = entry.length && entry.type && !type->is(TypeKind::Sequence);
    Variable &variable = specification.addVariable(
        entry.name.text, kind, givesElement ? specification.sequenceOf(type) : type,
        entry.name.place);
    checkOwnership(entry, kind);
    variable.ownership = entry.ownership;
    if (entry.room && kind != VariableKind::Output)
      context.problems.error(entry.room->place, "syntax", "only an output is filled; write 'a[n]'");
    if (entry.room)
      filled.emplace_back(&variable, &*entry.length);
    if (entry.length)
      lengths.push_back({&variable, &variable, entry.room ? &*entry.room : &*entry.length});
    return variable;
  }

  const Variable &declareExternal(const syntax::Entry &entry) {
    const Variable **state = context.state.find(entry.name.text, declared.module);
    if (!state)
      return declare(entry, VariableKind::State);
    requireNewName(entry.name);
    const Type *type = entry.type ? context.resolve(*entry.type, declared.module) : unknownType();
    if (!type->is(TypeKind::Unknown) && !(*state)->type->is(TypeKind::Unknown) &&
        !sameRepresentation(*type, *(*state)->type) && !entry.length)
      context.problems.error(entry.type->name.place, "type-mismatch",
                             fmt::format("'{}' is declared as {} at {}", entry.name.text,
                                         toString(*(*state)->type), toString((*state)->place)));
    if (entry.length)
      lengths.push_back({*state, nullptr, &*entry.length});
    return **state;
  }

  void declareImpliedLengths() {
    for (const Length &length : lengths) {
      const syntax::Node &count = *length.count;
      if (count.form != syntax::Form::Name || process.find(count.name) ||
          context.state.find(count.name, declared.module) ||
          context.constants.find(count.name, declared.module) ||
          (context.program && context.program->constants.contains(count.name)))
        continue;
      Variable &input =
          specification.addVariable(count.name, VariableKind::Input, nat0Type(), count.place);
      // The size of a buffer to fill is known from nothing else.
      input.isImplied = llvm::any_of(lengths, [&](const Length &other) {
        return other.count->name == count.name && other.sequence->kind == VariableKind::Input;
      });
      process.inputs.push_back(&input);
    }
  }

  /// The `n = len(a)` of each `a[n]` but the outputs'.
  std::vector<ExprPtr> checkLengths(ExprChecker &checker) {
    std::vector<ExprPtr> conditions;
    for (const auto &[sequence, own, written] : lengths) {
      const ExprPtr count = checker.checkAs(*written, intType());
      if (own)
        (llvm::is_contained(llvm::make_first_range(filled), own) ? own->room : own->length) = count;
      ExprPtr value = makeVariable(*sequence, sequence->kind == VariableKind::State);
      if (value->type->is(TypeKind::Optional))
        value = checker.require(value, value->type->element);
      if (!value->type->is(TypeKind::Sequence) && !value->type->is(TypeKind::Unknown))
        context.problems.error(
            written->place, "type-mismatch",
            fmt::format("'{}' is {}, which has no length", sequence->name, toString(*value->type)));
      if (sequence->kind == VariableKind::Output)
        continue;
      const ExprPtr matches = makeRelation(
          Op::Equal, count,
          makeExpr(Op::Size, nat0Type(), {value}, "len(" + value->text + ")", sequence->place));
      conditions.push_back(
          value->op != Op::Unwrap
              ? matches
              : disjunction({makeRelation(Op::Equal, value->operands[0],
                                          makeExpr(Op::Nil, sequence->type, {}, "nil", {})),
                             matches}));
    }
    return conditions;
  }

  void checkScenarioList(ExprChecker &checker, InitialObservations &initial) {
    std::vector<ExprPtr> guards;
    for (const syntax::ListedScenario &listed : declared.scenarios) {
      std::vector<ExprPtr> guard;
      std::vector<ExprPtr> defining;
      std::vector<ExprPtr> parts;
      for (const syntax::Node &part : listed.parts)
        parts.push_back(checker.checkPredicate(part));
      for (const ExprPtr &predicate : conjuncts(initial.hoist(conjunction(parts))))
        (mentionsResult(predicate) ? defining : guard).push_back(predicate);
      process.scenarios.push_back({"", listed.place, conjunction(guard), conjunction(defining)});
      if (!listed.isOthers)
        guards.push_back(process.scenarios.back().guard);
    }
    std::vector<ExprPtr> alternatives;
    for (auto [scenario, listed] : llvm::zip(process.scenarios, declared.scenarios)) {
      if (listed.isOthers)
        scenario.guard = conjunction({negation(disjunction(guards)), scenario.guard});
      alternatives.push_back(conjunction({scenario.guard, scenario.defining}));
    }
    process.post = disjunction(alternatives);
  }

  struct Length {
    const Variable *sequence;
    /// Null for a `var`, which other processes share.
    Variable *own;
    const syntax::Node *count;
  };

  Context &context;
  Specification &specification;
  const syntax::Process &declared;
  Process &process;
  const model::Function *function = nullptr;
  std::vector<Length> lengths;
  /// Each `a[n of room]`, with its `n`.
  std::vector<std::pair<Variable *, const syntax::Node *>> filled;
  HandleUse handles{context, declared.module, std::bind_front(&ProcessChecker::isDeclared, this)};
  std::set<const Variable *> constants;
};

} // namespace

void checkProcesses(Context &context) {
  Table<bool> names;
  for (const syntax::Process &declared : context.document.processes) {
    if (!names.add({declared.name}, true, context.problems))
      continue;
    Process &process = context.specification.processes.emplace_back();
    process.name = declared.name.text;
    process.place = declared.name.place;
    if (!declared.module.empty())
      context.specification.processModules[&process] = declared.module;
    ProcessChecker(context, declared, process).run();
  }
}

} // namespace rbt::spec::sofl
