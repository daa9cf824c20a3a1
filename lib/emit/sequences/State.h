// The specification's state as a sequence has it: each variable read, and for a law built, through
// one of the functions that it calls.
#pragma once

#include "SharedObjects.h"

namespace rbt::emit {

class State {
public:
  State(const model::Unit &unit, const TestProgram &program)
      : objects(program), unit(unit), program(program) {}

  SharedObjects objects;

  /// Takes one field of `record` for each field of the variables that start with the test.
  void build(Code &code, Datum &record) const;
  /// Gives the Built objects their simplest values, and leaves all else as it is.
  void buildObjects(Code &code) const;

  /// Defines a variable with the present value, and gives its name. It belongs after
  /// rbt_begin_reading. The test is rejected if the state's object does not exist. Throws
  /// Unsupported for state that none of the functions can reach.
  std::string read(Code &code, const spec::Variable &variable, std::string_view hint) const;

  /// Calls a function of the target that gives each value to rbt_offer or to rbt_write_value.
  void offer(Code &code) const;
  void describe(Code &code) const;

  /// These run the specification's blocks, as the call would.
  void setUp(Code &code, const Call &call) const;
  void tearDown(Code &code, const Call &call) const;

private:
  void buildEach(Code &code,
                 const std::function<void(Code &, CallSite &, const HeldState &)> &buildOne) const;
  void
  visit(Code &code, const std::string &purpose,
        const std::function<void(Code &, const HeldState &, const std::string &boxed)> &use) const;
  CallSite siteOfBlocks(Code &code, const Call &call) const;

  const model::Unit &unit;
  const TestProgram &program;
};

} // namespace rbt::emit
