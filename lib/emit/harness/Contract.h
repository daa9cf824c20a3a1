// What the harness asks of a specification that is tied to the program.
#pragma once

#include "Driver.h"

#include <memory>
#include <set>

namespace rbt::spec {
struct Specification;
}

namespace rbt::emit {

/// The variables of one call. Each is an lvalue.
struct CallSite {
  /// Empty unless it is a method, or a constructor that has run.
  std::string object;
  /// One for each parameter.
  std::vector<std::string> arguments;
  /// Empty for void, and before the call.
  std::string result;
};

/// One function's contract. Its unit goes: stubs, object, `build`, the other arguments, `before`,
/// the call, `after`. Globals and members that the contract does not set keep their first values.
class Contract {
public:
  virtual ~Contract() = default;

  /// The first fields of the unit's input, after those of the stubs and the object.
  std::vector<model::Field> inputs;
  /// The positions of the parameters that `build` defines.
  std::set<std::size_t> boundParameters;
  std::set<model::GlobalId> boundGlobals;
  /// Whether it sets members. The object then starts default-constructed or zeroed if it can, and
  /// has no earlier calls.
  bool setsState = false;

  /// Sets the process's name, the contract's probes and atoms, and any notes.
  virtual void describe(model::Unit &unit) const = 0;

  /// Takes one field of `record` for each of `inputs`, sets the state, and puts the bound
  /// parameters' variables into `call.arguments`.
  virtual void build(Code &code, Datum &record, CallSite &call) const = 0;
  /// It may `return;`. In an export rbt_fail fails the test, and rbt_mode has RBT_DESCRIBE, with
  /// RBT_OUTSIDE_PRE for a test outside `pre`.
  virtual void before(Code &code, const CallSite &call) const = 0;
  virtual void after(Code &code, const CallSite &call) const = 0;
};

class Contracts {
public:
  virtual ~Contracts() = default;

  /// The functions that have a contract.
  virtual std::vector<model::FunctionId> functions() const = 0;
  /// For one of `functions`, when it is a unit. Throws Unsupported to have the unit skipped.
  virtual std::unique_ptr<Contract> contractOf(model::FunctionId function) = 0;

  /// The names of the schemas and laws.
  virtual std::vector<std::string> sequenceUnits() const = 0;
  virtual std::unique_ptr<Driver> driverOf(const std::string &sequenceUnit) = 0;

  /// What the units share, and the monitors of nested calls. It is called once, after every unit
  /// is planned and before any is written.
  virtual void writeShared(GeneratedFiles &files) const = 0;

  /// Gives a unit that calls the functions, and has no contract of its own, the atoms of theirs.
  virtual void describeOwnCalls(model::Unit &unit,
                                const std::vector<model::FunctionId> &functions) const = 0;

  /// Around each call that a test makes on the way to the one under test: a constructor or an
  /// earlier call, of any function. `call` writes the call and completes the site.
  virtual void aroundOwnCall(Code &code, model::FunctionId function, CallSite &site,
                             const std::function<void()> &call) const = 0;
  /// Around the body of any function's stub. `body` sets the out-parameters and the result.
  virtual void aroundStub(Code &code, model::FunctionId function, CallSite &site,
                          const std::function<void()> &body) const = 0;
};

/// Throws InputError for a contract that names no function, or a type that cannot bind. Null when
/// the specification is empty.
std::unique_ptr<Contracts> bindContracts(Context &context,
                                         const spec::Specification &specification);

} // namespace rbt::emit
