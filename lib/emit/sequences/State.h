// The specification's state as a sequence has it: each variable read, and for a law built, through
// one of the functions that it calls.
#pragma once

#include "Operations.h"

namespace rbt::emit::sequences {

class State {
public:
  struct Held {
    const Operation *operation = nullptr;
    binding::BoundVariable bound;

    const spec::Variable &variable() const { return *bound.variable; }
  };

  explicit State(const Operations &operations);

  /// Those of one operation are together, in the order of building.
  std::vector<Held> held;

  /// Processes that list the same name mean the same state. Throws Unsupported for state that none
  /// of the functions can reach.
  const Held &find(const spec::Variable &variable) const;

  /// False for what lies in a subject that one of the calls makes.
  bool startsWithTheTest(const Held &each) const;
  /// Takes one field of `record` for each field of the variables that start with the test.
  void build(Code &code, Datum &record) const;
  /// Gives the Built subjects their simplest values, and leaves all else as it is.
  void buildSubjects(Code &code) const;

  /// Defines a variable with the present value, and gives its name. It belongs after
  /// rbt_begin_reading. The test is rejected if the state's subject does not exist.
  std::string read(Code &code, const spec::Variable &variable, std::string_view hint) const;

  /// Calls a function of the target that gives each value to rbt_offer or to rbt_write_value.
  void offer(Code &code) const;
  void describe(Code &code) const;

private:
  using Builder = std::function<void(Code &, CallSite &, const Held &)>;
  void buildEach(Code &code, const Builder &buildOne) const;
  /// The subjects that the variable lies in.
  std::vector<std::size_t> subjectsOf(const Held &each) const;
  void visit(Code &code, const std::string &name,
             const std::function<void(Code &, const Held &, const std::string &boxed)> &use) const;

  const Operations &operations;
  const Subjects &subjects;
  std::string offerName;
  std::string describeName;
};

/// The call site with those of the operation's subjects that pass the test.
CallSite siteOf(Code &code, const Subjects &subjects, const Operation &operation,
                const std::function<bool(std::size_t subject)> &isThere);

/// Code::inSource, in a file that has the sequences' runtime.
void inSourceOf(Code &code, const Operation &operation, std::string_view hint,
                const std::function<void(Code &)> &body);
void includeRuntime(Code &code);

} // namespace rbt::emit::sequences
