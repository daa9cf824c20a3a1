// One call of a process or an action: what is chosen for it, and its code.
#pragma once

#include "Terms.h"

namespace rbt::emit::sequences {

/// What all the steps of one schema or law share.
struct Cast {
  Cast(binding::Bindings &bindings, const std::vector<const spec::Call *> &calls,
       const std::vector<spec::ExprPtr> &predicates, bool buildsState)
      : bindings(bindings), binder(bindings.binder), context(binder.context),
        operations(bindings, calls, predicates, buildsState), state(operations) {}

  binding::Bindings &bindings;
  binding::Binder &binder;
  Context &context;
  const Operations operations;
  const State state;

  /// The file that the unit's code follows.
  model::SourceId home() const { return operations.all.front().function.source; }
};

class Step {
public:
  /// Whether an argument that is a constant is a field of the input, where it can shrink.
  enum class Constants { Fields, Fixed };

  Step(const Cast &cast, const spec::Call &call, Constants constants);

  /// What a test chooses for it.
  std::vector<model::Field> fields;
  /// The callee's, or the whole call where some argument is no field.
  std::string name;

  /// For another call: the values that it gives the fields, or none if it needs another step.
  using Pattern = std::vector<std::optional<model::Value>>;
  std::optional<Pattern> patternOf(const spec::Call &other) const;

  /// Takes one field of `record` for each of `fields`, and adds what the call names to `values`.
  void write(Code &code, Values &values, Datum &record, const std::string &action = "") const;

  /// Adds the atoms of its `expect`s.
  void describe(model::Unit &unit) const;

private:
  struct Argument {
    const spec::Variable *parameter = nullptr;
    /// Null for a parameter of an action.
    const binding::BoundVariable *bound = nullptr;
    /// Null where it is chosen.
    spec::ExprPtr expression;
    /// Of its one field, if it has just one.
    std::optional<model::ShapeId> shape;
    std::optional<model::Value> constant;
    /// Its first field.
    std::size_t field = 0;
  };
  using Terms = std::map<const spec::Variable *, Term>;

  void addArgument(Argument argument, const std::vector<model::Field> &own, Constants constants);
  void writeAction(Code &code, Values &values, Datum &record) const;
  void writeProcess(Code &code, Values &values, Datum &record, const std::string &action) const;
  Terms writeElsewhere(Code &code, const Values &values, const Terms &given, Datum &record,
                       const std::string &action) const;
  Terms writeHere(Code &code, const Values &values, const Terms &given, Datum &record,
                  const std::string &action) const;
  void buildArguments(Code &code, CallSite &site, const Values &values, const Terms &given,
                      Datum &record) const;

  const Cast &cast;
  const spec::Call &call;
  /// Null for an action.
  const Operation *operation = nullptr;
  std::vector<Argument> arguments;
  std::vector<Step> steps;
};

/// The shape for a parameter of an action or a law: that of the first input that it is passed to,
/// and otherwise that of its type.
model::ShapeId shapeOfParameter(const Cast &cast, const spec::Variable &parameter,
                                const std::vector<const spec::Call *> &steps);

std::vector<const spec::Call *> addressesOf(const std::vector<spec::Call> &calls);

/// Adds the atoms of a predicate that the unit's own code checks.
void describePredicate(const Cast &cast, model::Unit &unit, const spec::ExprPtr &predicate,
                       model::FailureKind kind);

} // namespace rbt::emit::sequences
