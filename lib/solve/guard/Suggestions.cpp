// Inputs from the user's seeds, relations and invalid values.
#include "Suggestions.h"

#include "Question.h"

#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace rbt::solve::guard {
namespace {

using spec::ExprPtr;
using spec::Variable;

constexpr std::size_t mostChoicesOfInputs = 24;
constexpr std::size_t mostScenariosOfRelation = 8;

class Suggester {
public:
  Suggester(const Setting &setting, const model::Value &base, const Budget &budget)
      : setting(setting), base(base), budget(budget) {}

  void addSeed(const spec::Seed &seed) {
    const std::string origin = fmt::format("seed at line {}", seed.place.line);
    Assignment values;
    for (const auto &[name, value] : seed.values) {
      const Variable *variable = inputCalled(name, *value->type);
      if (!variable)
        return note(seed.place, fmt::format("this seed is not used, since a test does not choose "
                                            "'{}' as a value of this type",
                                            name));
      values.push_back({variable, false, value});
    }
    if (!addFixed(values, Pre::Holds, origin) &&
        !(setting.process && addFixed(values, Pre::Ignored, origin)))
      note(seed.place, "this seed is not used, since no input was found that has its values");
  }

  void addInvalidValues(const spec::Tactic &tactic) {
    for (const ExprPtr &value : tactic.arguments) {
      const Assignment values{{tactic.subject->variable, false, value}};
      const std::string origin = "invalid " + tactic.subject->text + " = " + value->text;
      if (!addFixed(values, Pre::Fails, origin) && !addFixed(values, Pre::Ignored, origin))
        note(value->place, "this value is not tried, since the program cannot be given it");
    }
  }

  void addRelation(const spec::Relation &relation) {
    choicesLeft = mostChoicesOfInputs + 1;
    std::vector<const Variable *> chosen;
    chooseInputs(relation, chosen);
    if (choicesLeft == 0)
      note(relation.place, fmt::format("relation {} is tried on the first {} choices of inputs",
                                       relation.name, mostChoicesOfInputs));
  }

  Suggestions found;

private:
  enum class Pre { Holds, Fails, Ignored };

  void note(const model::Place &place, const std::string &text) {
    found.notes.push_back(toString(place) + ": " + text);
  }

  /// A variable of the type that stands for the field of this name, or for a sequence's length.
  const Variable *fieldAs(const std::string &name, const spec::Type &type) {
    const Variable &variable =
        madeUp.emplace_back(Variable{name, spec::VariableKind::Input, &type});
    const model::Field *field = setting.fieldOf(variable);
    const bool isHeld = field ? Layout{&type, setting.shapes}.heldIn(field->shape).isHeld()
                              : setting.fieldCountedBy(variable) != nullptr;
    return isHeld ? &variable : nullptr;
  }

  /// The contract's variable, if it has one.
  const Variable *inputCalled(const std::string &name, const spec::Type &type) {
    for (const Variable *variable : setting.inputs())
      if (variable->name == name && !variable->type->isAddress)
        return spec::sameRepresentation(*variable->type, type) ? variable : nullptr;
    return fieldAs(name, type);
  }

  bool add(const std::function<void(Problem &)> &pose, std::string origin, bool isOutsidePre) {
    const Verdict verdict = decide(setting, budget, {.pose = pose, .wantsProof = false});
    if (verdict.kind != Verdict::Kind::Found)
      return false;
    found.inputs.push_back({base, std::move(origin), isOutsidePre});
    store(verdict.values, setting, found.inputs.back().input);
    return true;
  }

  /// Unless `pre` holds, the values need only be such as the program can hold.
  bool addFixed(const Assignment &values, Pre pre, const std::string &origin) {
    const auto pose = [&](Problem &problem) {
      for (const Assigned &assigned : values)
        problem.fix(*assigned.variable, assigned.value, pre == Pre::Holds);
      if (!setting.process)
        return;
      problem.declareRestrictedInputs();
      if (pre == Pre::Holds)
        problem.requireValidInput();
      if (pre == Pre::Fails) {
        problem.requireInvariants();
        problem.require(spec::negation(setting.process->pre));
      }
    };
    return add(pose, origin, pre != Pre::Holds);
  }

  void chooseInputs(const spec::Relation &relation, std::vector<const Variable *> &chosen) {
    if (chosen.size() == relation.parameters.size()) {
      if (--choicesLeft > 0)
        addInstance(relation, chosen);
      return;
    }
    const spec::Type &type = *relation.parameters[chosen.size()]->type;
    for (const model::Field &field : setting.input->fields)
      for (const std::string &name : {field.name, field.lengthName}) {
        const auto isTaken = [&](const Variable *other) { return other->name == name; };
        if (name.empty() || choicesLeft == 0 || field.role > model::Role::Member ||
            llvm::any_of(chosen, isTaken))
          continue;
        if (const Variable *variable = inputCalled(name, type)) {
          chosen.push_back(variable);
          chooseInputs(relation, chosen);
          chosen.pop_back();
        }
      }
  }

  /// One input for each scenario that the relation can hold in.
  void addInstance(const spec::Relation &relation, const std::vector<const Variable *> &chosen) {
    const auto names = llvm::map_range(chosen, [](const Variable *each) { return each->name; });
    const std::string origin = "relation " + relation.name + "(" + llvm::join(names, ", ") + ")";
    const auto addWithin = [&](const ExprPtr &guard) {
      const auto pose = [&](Problem &problem) {
        Scope scope = problem.evaluator.outermost();
        for (const auto &[parameter, input] : llvm::zip(relation.parameters, chosen)) {
          const Value value = problem.declare(*input);
          problem.require(problem.evaluator.conforms(value, *parameter->type, true), {});
          scope = scope.with(parameter, value);
        }
        problem.require(problem.evaluator.holds(relation.predicate, scope), {});
        if (setting.process)
          problem.requireValidInput();
        problem.require(guard);
        problem.declareRestrictedInputs();
      };
      return add(pose, origin, false);
    };
    if (addWithin(spec::makeBool(true)) && setting.process && setting.process->scenarios.size() > 1)
      for (const spec::Scenario &scenario :
           llvm::ArrayRef(setting.process->scenarios).take_front(mostScenariosOfRelation))
        addWithin(scenario.guard);
  }

  const Setting &setting;
  const model::Value &base;
  const Budget &budget;
  std::deque<Variable> madeUp;
  std::size_t choicesLeft = 0;
};

} // namespace

Suggestions usersSuggestions(const Setting &setting, const model::Unit &unit,
                             const model::Value &base, const Budget &budget) {
  Suggester suggester(setting, base, budget);
  for (const spec::Seed &seed : setting.specification.seeds)
    if (seed.unit == unit.process || seed.unit == unit.name ||
        unit.name.starts_with(seed.unit + "("))
      suggester.addSeed(seed);
  if (setting.process)
    for (const spec::Tactic &tactic : setting.process->tactics)
      if (tactic.kind == spec::TacticKind::Invalid)
        suggester.addInvalidValues(tactic);
  for (const spec::Relation &relation : setting.specification.relations)
    suggester.addRelation(relation);
  if (budget.isLate())
    suggester.found.notes.emplace_back("the time ran out before every seed and relation was tried");
  return std::move(suggester.found);
}

} // namespace rbt::solve::guard
