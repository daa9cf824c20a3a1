// The functions that a schema or a law calls, each with its contract and the subjects that it
// takes.
#pragma once

#include "../binding/Bindings.h"
#include "../harness/Call.h"
#include "Subjects.h"

#include <deque>

namespace rbt::emit::sequences {

struct Operation {
  const binding::BoundContract &contract;
  const binding::BoundProcess &bound;
  const model::Function &function;
  /// Into Unit::operations.
  std::size_t number = 0;

  std::optional<Share> object;
  /// By the parameter's position.
  std::map<std::size_t, Share> shares;
  /// The subjects that its result, or the object that it constructs, becomes.
  std::vector<std::size_t> made;
  /// The parameters that are neither in the contract nor subjects.
  std::optional<Arguments> others;

  /// Whether the variable lies in a subject.
  bool isShared(const binding::BoundVariable &variable) const;
};

/// The position of the parameter that the variable lies in.
std::optional<std::size_t> parameterOf(const binding::BoundVariable &variable);

class Operations {
public:
  /// `predicates` are the unit's own, beside those in its calls. With `buildsState` the state is an
  /// input, and otherwise it starts as the program has it. Throws Unsupported and InputError.
  Operations(binding::Bindings &bindings, const std::vector<const spec::Call *> &calls,
             const std::vector<spec::ExprPtr> &predicates, bool buildsState);

  binding::Binder &binder;
  Subjects subjects;
  std::deque<Operation> all;
  /// The names of their functions.
  std::vector<std::string> names;

  /// For a call of a process, among those given or in their actions.
  const Operation &of(const spec::Call &call) const { return *operations.at(&call); }
  /// Whether an expression needs the variable's value.
  bool isMentioned(const spec::Variable &variable) const { return mentioned.contains(&variable); }

private:
  /// What a call does about one parameter of its function.
  struct Use {
    /// The process's input, output or state that lies in it.
    const spec::Variable *variable = nullptr;
    spec::ExprPtr argument;
  };

  void collect(const spec::Call &call);
  void noteMentions(const spec::ExprPtr &expression);
  std::vector<Use> usesOf(const spec::Call &call) const;
  /// The `h` of `f(h)` after `h := create()`; otherwise null.
  const spec::Variable *namedHandle(const spec::Call &call, std::size_t parameter,
                                    const Use &use) const;
  void survey(const spec::Call &call);

  const spec::Process &processFor(const spec::Call &call,
                                  const std::map<std::size_t, Share> &shares);
  std::map<std::size_t, Share> handlesOf(const spec::Call &call);
  void shareState(Operation &operation);
  void shareObject(Operation &operation);
  void add(const spec::Call &call);
  void chooseOrigin(std::size_t index, bool buildsState);

  binding::Bindings &bindings;
  Context &context;
  std::vector<const spec::Call *> processCalls;
  std::set<const spec::Variable *> mentioned;
  /// The records whose objects the calls share, and the results that point to a record.
  std::set<std::string> handleRecords;
  std::map<const spec::Variable *, model::TypeId> pointerResults;
  std::map<const spec::Call *, const Operation *> operations;
  std::map<std::string, const Operation *> operationsByKey;
};

} // namespace rbt::emit::sequences
