// The functions that a schema or a law calls, each with its contract and the objects that it shares
// with the others.
#pragma once

#include "../Contracts.h"

namespace rbt::plan {

class SequenceCalls {
public:
  /// `predicates` are the unit's own, beside those in its calls. With `buildsState` the state is an
  /// input, and otherwise it starts as the program has it. Throws Unsupported and InputError.
  SequenceCalls(Contracts &contracts, const std::vector<const spec::Call *> &written,
                const std::vector<spec::ExprPtr> &predicates, bool buildsState);

  Binder &binder;
  Planner &planner;
  std::vector<SharedObject> objects;
  std::vector<Call *> all;
  /// The names of their functions.
  std::vector<std::string> names;

  /// For a call of a process, among those given or in their actions.
  const Call &of(const spec::Call &call) const { return *calls.at(&call); }

private:
  /// What a call does about one parameter of its function.
  struct Use {
    /// The process's input, output or state that lies in it.
    const spec::Variable *variable = nullptr;
    spec::ExprPtr argument;
  };

  bool isMentioned(const spec::Variable &variable) const { return mentioned.contains(&variable); }
  void collect(const spec::Call &call);
  void noteMentions(const spec::ExprPtr &expression);
  std::vector<Use> usesOf(const spec::Call &call) const;
  /// The `h` of `f(h)` after `h := create()`; otherwise null.
  const spec::Variable *namedHandle(const spec::Call &call, std::size_t parameter,
                                    const Use &use) const;
  void survey(const spec::Call &call);

  const Contract &contractFor(const spec::Call &call, const Call &planned);
  /// The index of the object with that key, which is added if it is new.
  std::size_t objectNamed(const std::string &key, SharedObject object);
  std::vector<ObjectArgument> handlesOf(const spec::Call &call);
  void shareState(Call &call);
  void shareObject(Call &call);
  void add(const spec::Call &call);
  void chooseOrigin(std::size_t index, bool buildsState);

  Contracts &contracts;
  std::vector<const spec::Call *> processCalls;
  std::set<const spec::Variable *> mentioned;
  /// The records whose objects the calls share, and the results that point to a record.
  std::set<std::string> handleRecords;
  std::map<const spec::Variable *, model::TypeId> pointerResults;
  /// By a record's name, or for anything else by a parameter's or a result's.
  std::map<std::string, std::size_t> objectsByKey;
  std::map<const spec::Call *, const Call *> calls;
  std::map<std::string, const Call *> callsByKey;
};

} // namespace rbt::plan
