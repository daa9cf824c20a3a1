#include "../SchemaGraph.h"
#include "Checker.h"
#include "ExprChecker.h"
#include "Handles.h"
#include "ProgramNames.h"
#include "rbt/model/TypeTraits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

namespace rbt::spec::sofl {
namespace {

constexpr std::size_t maxSchemaCalls = 100000;

/// An action is checked when it is first needed.
struct LazyAction {
  const syntax::Steps *syntax = nullptr;
  const Action *checked = nullptr;
  bool isBeingChecked = false;
};

const Process &lastProcess(const Call &call) {
  return call.process ? *call.process : lastProcess(call.action->steps.back());
}

class SequenceChecker {
public:
  explicit SequenceChecker(Context &context)
      : context(context), specification(context.specification), problems(context.problems) {}

  void run() {
    const syntax::Document &document = context.document;
    for (const auto *declarations : {&document.groups, &document.schemas})
      for (const syntax::Sequences &named : *declarations)
        patterns.add(named, &named, problems);
    for (const syntax::Steps &action : document.actions)
      actions.add(action, {&action}, problems);
    for (const auto *declarations : {&document.actions, &document.laws})
      for (const syntax::Steps &steps : *declarations)
        asksAboutResults |= asksProgram(steps);
    for (const syntax::Steps &action : document.actions)
      resolve(*actions.find(action.name.text, action.module), action.name.place);
    for (const syntax::Steps &law : document.laws)
      checkLaw(law);
    for (const syntax::Sequences &group : document.groups) {
      Unfolded unused;
      checkPattern(group.pattern, group.module, unused);
    }
    for (const syntax::Sequences &schema : document.schemas)
      checkSchema(schema);
  }

private:
  /// The calls and the named patterns that one schema has used so far.
  struct Unfolded {
    std::vector<Call> calls;
    std::map<std::string, std::uint32_t> indices;
    /// Null while it is being checked.
    std::map<const syntax::Sequences *, CallPatternPtr> named;
  };

  bool asksProgram(const syntax::Steps &steps) const {
    HandleUse use(context, steps.module, [&](const std::string &name) {
      return std::ranges::any_of(
          steps.parameters, [&](const syntax::Entry &entry) { return entry.name.text == name; });
    });
    if (steps.expect)
      use.scan(*steps.expect);
    return use.callsProgram();
  }

  const Type *resultTypeOf(const model::Function &function) const {
    const model::Program &program = *context.program;
    const model::Type &object = program.types[objectType(program, function.result)];
    return (asksAboutResults || !object.isComplete) &&
                   program.types[function.result].kind == model::TypeKind::Pointer &&
                   object.kind == model::TypeKind::Record
               ? context.programTypes->handleOf(object.unqualified, function.source)
               : context.programTypes->of(function.result);
  }

  void requireNewUnit(const syntax::Name &name) {
    if (specification.findProcess(name.text) || !unitNames.insert(name.text).second)
      problems.error(name.place, "duplicate",
                     "there is already a process, schema or law called '" + name.text + "'");
  }

  bool isTooDeep(const model::Place &place) {
    if (depth > syntax::maxNesting)
      problems.error(place, "limit", "groups and actions nest too deeply here");
    return depth > syntax::maxNesting;
  }

  const Action *resolve(LazyAction &entry, const model::Place &use) {
    const syntax::Steps &declared = *entry.syntax;
    if (entry.isBeingChecked)
      problems.error(use, "recursive-action", "'" + declared.name.text + "' uses itself");
    if (entry.checked || entry.isBeingChecked || isTooDeep(use))
      return entry.checked;
    const llvm::SaveAndRestore checking(entry.isBeingChecked, true);
    const llvm::SaveAndRestore deeper(depth, depth + 1);
    ExprChecker checker(context, declared.module, StateView::Current);
    Action action{declared.name.text, declared.name.place,
                  checker.bindParameters(declared.parameters)};
    if (declared.left.empty())
      problems.error(action.place, "syntax", "an action needs at least one call");
    if (!checkSteps(declared.left, declared.module, checker, action.steps) || action.steps.empty())
      return nullptr;
    if (declared.expect)
      action.expect = checkExpect(*declared.expect, action.steps, action.parameters, checker);
    return entry.checked = &specification.actions.emplace_back(std::move(action));
  }

  ExprPtr checkExpect(const syntax::Node &expect, const std::vector<Call> &steps,
                      const std::vector<const Variable *> &parameters, ExprChecker &checker) {
    if (!steps.empty()) {
      const Process &last = lastProcess(steps.back());
      for (const Variable *output : last.outputs)
        checker.bind(*output);
      for (const External &external : last.externals)
        checker.bind(*external.variable);
    }
    // The names that the user chose here hide those of the process.
    for (const Variable *parameter : parameters)
      checker.bind(*parameter);
    for (const Call &step : steps)
      if (step.result)
        checker.bind(*step.result);
    checker.view = StateView::Both;
    checker.allowQueries();
    return checker.checkPredicate(expect);
  }

  /// The contract that a function with none is called by.
  const Process *implicitProcess(const syntax::Call &call) {
    const std::optional<model::FunctionId> id =
        findFunction(context, call.callee, [&](const model::Function &function) {
          return function.parameters.size() == call.arguments.size();
        });
    if (!id)
      return nullptr;
    const auto known = std::ranges::find(specification.processes, id, &Process::function);
    if (known != specification.processes.end())
      return &*known;
    const model::Function &function = context.program->functions[*id];
    Process process{
        .name = function.name, .place = function.place, .function = id, .isImplicit = true};
    if (specification.findProcess(process.name))
      process.name += fmt::format("#{}", *id);
    for (const model::Parameter &parameter : function.parameters) {
      const Type *type = context.programTypes->ofParameter(parameter, false);
      process.inputs.push_back(&specification.addVariable(
          parameter.name, VariableKind::Input,
          type ? type : &specification.addType({.kind = TypeKind::Given}), function.place));
    }
    if (const Type *result = resultTypeOf(function))
      process.outputs.push_back(
          &specification.addVariable("result", VariableKind::Output, result, function.place));
    return &specification.processes.emplace_back(std::move(process));
  }

  /// With no program, any name may be one of its functions.
  const Process *assumedProcess(const syntax::Call &call, const std::string &hint) {
    const auto &[name, place] = call.callee;
    problems.warning(place, "unspecified-call",
                     "'" + name + "' has no contract; it is taken for a function of the program" +
                         hint);
    Process process{.name = name, .place = place, .isImplicit = true};
    for (std::size_t index = 0; index < call.arguments.size(); ++index)
      process.inputs.push_back(&specification.addVariable(
          fmt::format("arg{}", index + 1), VariableKind::Input, unknownType(), place));
    process.outputs.push_back(
        &specification.addVariable("result", VariableKind::Output, unknownType(), place));
    return &specification.processes.emplace_back(std::move(process));
  }

  const Process *findCallee(const syntax::Call &call, const std::string &module) {
    const Process *process = context.findProcess(call.callee, module);
    if (process && !(process->isImplicit && context.program))
      return process;
    std::vector<std::string> names = context.processNames();
    actions.addNamesTo(names);
    const std::string hint = suggestion(call.callee.text, names);
    const bool isInProgram =
        context.program &&
        std::ranges::any_of(context.program->functions, [&](const auto &function) {
          return isCalled(function.name, call.callee.text);
        });
    return isInProgram || (context.program && hint.empty()) ? implicitProcess(call)
                                                            : assumedProcess(call, hint);
  }

  /// A call without its arguments; none after an error.
  std::optional<Call> checkCallee(const syntax::Call &written, const std::string &module) {
    Call call{written.callee.place};
    if (LazyAction *entry = actions.find(written.callee.text, module))
      call.action = resolve(*entry, call.place);
    else
      call.process = findCallee(written, module);
    if (!call.action && !call.process)
      return std::nullopt;
    call.parameters = call.action ? call.action->parameters : call.process->inputs;
    std::erase_if(call.parameters, [](const Variable *input) { return input->isImplied; });
    if (call.parameters.size() == written.arguments.size())
      return call;
    std::vector<std::string> names;
    std::ranges::transform(call.parameters, std::back_inserter(names), &Variable::name);
    problems.error(call.place, "argument-count",
                   fmt::format("this call has {} argument{}, and it is declared as {}({})",
                               written.arguments.size(), written.arguments.size() == 1 ? "" : "s",
                               written.callee.text, fmt::join(names, ", ")));
    return std::nullopt;
  }

  bool takesObject(const Call &call, std::size_t index) const {
    if (!call.process || !call.process->function)
      return false;
    const model::Program &program = *context.program;
    return call.parameters[index]->type->pointee() ||
           (call.process->isImplicit &&
            program
                    .types[objectType(
                        program, program.functions[*call.process->function].parameters[index].type)]
                    .kind == model::TypeKind::Record);
  }

  /// A named pointer is passed as it is, whatever its function makes of the struct.
  ExprPtr checkArgument(const Call &call, std::size_t index, const syntax::Node &written,
                        ExprChecker &checker) const {
    const Type *type = call.parameters[index]->type;
    const ExprPtr value = checker.check(written, type);
    const bool isHandle = takesObject(call, index) && value->op == Op::Variable &&
                          value->type->is(TypeKind::Optional) && results.contains(value->variable);
    return isHandle ? value : checker.require(value, type);
  }

  /// One call for each combination of the listed values.
  std::vector<Call> checkCall(const syntax::Call &written, const std::string &module,
                              ExprChecker &checker) {
    const std::optional<Call> callee = checkCallee(written, module);
    if (!callee)
      return {};
    std::vector<Call> calls{*callee};
    for (std::size_t index = 0; index < written.arguments.size(); ++index) {
      if (calls.size() * written.arguments[index].size() > maxSchemaCalls) {
        problems.error(callee->place, "limit",
                       fmt::format("this stands for more than {} calls", maxSchemaCalls));
        return {};
      }
      std::vector<ExprPtr> values;
      for (const std::optional<syntax::Node> &value : written.arguments[index])
        values.push_back(value ? checkArgument(*callee, index, *value, checker) : nullptr);
      std::vector<Call> longer;
      for (const Call &call : calls)
        for (const ExprPtr &value : values) {
          Call &extended = longer.emplace_back(call);
          extended.arguments.push_back(value);
          extended.text += (index ? ", " : "") + (value ? value->text : "_");
        }
      calls = std::move(longer);
    }
    for (Call &call : calls)
      call.text = written.callee.text + "(" + call.text + ")";
    return calls;
  }

  const Variable *resultOutputOf(const Process &process) const {
    if (!process.function)
      return process.outputs.empty() ? nullptr : process.outputs.front();
    const model::Function &function = context.program->functions[*process.function];
    for (const Variable *output : process.outputs)
      if (!std::ranges::count(function.parameters, output->name, &model::Parameter::name))
        return output;
    return process.outputs.empty() ? nullptr : process.outputs.front();
  }

  bool checkSteps(const std::vector<syntax::Call> &written, const std::string &module,
                  ExprChecker &checker, std::vector<Call> &steps) {
    for (const syntax::Call &step : written) {
      std::vector<Call> calls = checkCall(step, module, checker);
      if (calls.size() > 1)
        problems.error(step.callee.place, "syntax", "'|' lists values only in groups and schemas");
      if (calls.size() != 1)
        return false;
      Call &call = steps.emplace_back(std::move(calls[0]));
      if (!step.result)
        continue;
      call.resultOutput = resultOutputOf(lastProcess(call));
      if (!call.resultOutput) {
        problems.error(step.result->place, "type-mismatch",
                       "'" + step.callee.text + "' has no output to name");
        return false;
      }
      call.result = &specification.addVariable(step.result->text, VariableKind::Bound,
                                               call.resultOutput->type, step.result->place);
      checker.bind(*call.result);
      results.insert(call.result);
    }
    return true;
  }

  void addException(Law &law, const std::vector<syntax::Name> &path, const std::string &module) {
    const Variable **state = context.state.find(path[0].text, module);
    if (!state) {
      std::vector<std::string> names;
      context.state.addNamesTo(names);
      problems.error(path[0].place, "unknown-name",
                     "no 'var' is called '" + path[0].text + "'" + suggestion(path[0].text, names));
      return;
    }
    Exception &exception = law.except.emplace_back(Exception{*state});
    const Type *type = (*state)->type;
    for (std::size_t index = 1; index < path.size(); ++index) {
      while (type->element)
        type = type->element;
      const std::optional<std::size_t> field = context.findField(*type, path[index]);
      type = field ? type->fields[*field].type : unknownType();
      exception.fields.push_back(path[index].text);
    }
  }

  void checkLaw(const syntax::Steps &declared) {
    requireNewUnit(declared.name);
    ExprChecker checker(context, declared.module, StateView::Initial);
    Law law{declared.name.text, declared.name.place, checker.bindParameters(declared.parameters)};
    law.pre = declared.pre ? checker.checkPredicate(*declared.pre) : makeBool(true);
    checker.view = StateView::Current;
    // Each side starts afresh, so the right one cannot use what the left one named.
    ExprChecker rightChecker = checker;
    if (!checkSteps(declared.left, declared.module, checker, law.left) ||
        (declared.right &&
         !checkSteps(*declared.right, declared.module, rightChecker, law.right.emplace())))
      return;
    for (const std::vector<syntax::Name> &path : declared.except)
      addException(law, path, declared.module);
    if (declared.expect)
      law.expect = checkExpect(*declared.expect, law.left, law.parameters, rightChecker);
    specification.laws.push_back(std::move(law));
  }

  CallPatternPtr checkCallPattern(const syntax::Call &written, const std::string &module,
                                  Unfolded &unfolded) {
    ExprChecker checker(context, module, StateView::Current);
    CallPattern pattern{CallPattern::Kind::Calls};
    for (Call &call : checkCall(written, module, checker)) {
      const std::string key = (call.process ? call.process->name : call.action->name) +
                              call.text.substr(written.callee.text.size());
      const auto [at, isNew] = unfolded.indices.try_emplace(key, unfolded.calls.size());
      if (isNew)
        unfolded.calls.push_back(std::move(call));
      pattern.calls.push_back(at->second);
    }
    return std::make_shared<CallPattern>(std::move(pattern));
  }

  CallPatternPtr checkNamedPattern(const syntax::Call &written, const std::string &module,
                                   Unfolded &unfolded) {
    const auto &[name, place] = written.callee;
    const syntax::Sequences **declared = patterns.find(name, module);
    if (!declared && (actions.find(name, module) || context.findProcess(written.callee, module)))
      return checkCallPattern(written, module, unfolded);
    if (!declared) {
      std::vector<std::string> names;
      patterns.addNamesTo(names);
      problems.error(place, "unknown-name",
                     "unknown group '" + name + "'" + suggestion(name, names));
    } else if (const auto [at, isNew] = unfolded.named.try_emplace(*declared); isNew) {
      return at->second = checkPattern((*declared)->pattern, (*declared)->module, unfolded);
    } else if (at->second) {
      return at->second;
    } else {
      problems.error(place, "recursive-group", "'" + name + "' uses itself");
    }
    return std::make_shared<CallPattern>();
  }

  std::size_t checkBound(const syntax::Node &written, const std::string &module) {
    const ExprPtr bound =
        ExprChecker(context, module, StateView::Hidden).checkAs(written, intType());
    if (bound->op == Op::Literal && bound->integer >= 0 && bound->integer <= maxSequenceLength)
      return static_cast<std::size_t>(bound->integer);
    problems.error(written.place, "limit",
                   fmt::format("expected a constant from 0 to {}", maxSequenceLength));
    return 1;
  }

  CallPatternPtr checkPattern(const syntax::Pattern &written, const std::string &module,
                              Unfolded &unfolded) {
    using Kind = syntax::Pattern::Kind;
    const llvm::SaveAndRestore deeper(depth, depth + 1);
    if (written.kind == Kind::Call)
      return checkCallPattern(written.call, module, unfolded);
    if (written.kind == Kind::Group)
      return isTooDeep(written.call.callee.place)
                 ? std::make_shared<CallPattern>()
                 : checkNamedPattern(written.call, module, unfolded);
    CallPattern pattern{written.kind == Kind::Choice   ? CallPattern::Kind::Choice
                        : written.kind == Kind::Series ? CallPattern::Kind::Series
                                                       : CallPattern::Kind::Repetition};
    for (const syntax::Pattern &part : written.parts)
      pattern.parts.push_back(checkPattern(part, module, unfolded));
    if (written.kind == Kind::Repetition) {
      pattern.least = checkBound(written.bounds[0], module);
      pattern.most = checkBound(written.bounds[1], module);
      if (pattern.least > pattern.most)
        problems.error(written.bounds[0].place, "syntax", "the lower bound exceeds the upper one");
    }
    return std::make_shared<CallPattern>(std::move(pattern));
  }

  void checkSchema(const syntax::Sequences &declared) {
    requireNewUnit(declared.name);
    Unfolded unfolded{.named = {{&declared, nullptr}}};
    const CallPatternPtr pattern = checkPattern(declared.pattern, declared.module, unfolded);
    if (problems.errorCount())
      return;
    Schema schema{declared.name.text, declared.name.place, std::move(unfolded.calls)};
    if (buildGraph(*pattern, schema))
      specification.schemas.push_back(std::move(schema));
    else
      problems.error(schema.place, "limit",
                     fmt::format("this schema is too large: its sequences may have at most {} "
                                 "calls, and its graph at most {} steps",
                                 maxSequenceLength, maxGraphSteps));
  }

  Context &context;
  Specification &specification;
  Problems &problems;
  Table<const syntax::Sequences *> patterns;
  Table<LazyAction> actions;
  std::set<std::string> unitNames;
  unsigned depth = 0;
  /// The variables that `:=` names.
  std::set<const Variable *> results;
  /// Some `expect` calls the program, so the pointers that unspecified functions give are handles.
  bool asksAboutResults = false;
};

} // namespace

void checkSequences(Context &context) { SequenceChecker(context).run(); }

} // namespace rbt::spec::sofl
