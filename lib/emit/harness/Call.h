// One call of a function: its arguments, what surrounds it, and what it leaves behind.
#pragma once

#include "Context.h"
#include "Recipe.h"

#include <set>
#include <vector>

namespace rbt::emit {

/// Generates parameters from their declarations: a pointer with its length, an out-parameter...
class Arguments {
public:
  /// The parameters at the `bound` positions are left to the caller. Throws Unsupported.
  Arguments(Context &context, model::FunctionId function, const std::set<std::size_t> &bound = {});

  /// With Role::Parameter. An out-parameter has none.
  const std::vector<model::Field> &inputs() const { return inputFields; }
  const std::vector<model::Field> &outputs() const { return outputFields; }

  struct Built {
    /// An expression for each parameter, empty for those bound or left to their defaults.
    std::vector<std::string> expressions;
    /// For each output, the object to observe.
    std::vector<std::string> observed;
    bool isBrief = false;
  };
  /// Takes one field of `record` for each input. Each expression is a variable.
  Built build(Code &code, Datum &record) const;
  /// The same, with literals in place of variables where an export allows.
  Built buildBriefly(Code &code, Datum &record) const;
  const Observer &observer(std::size_t output) const { return observers[output]; }
  /// Whether a pointer comes with a length, so that a pointer result may lack a terminator.
  bool hasBuffers() const { return anyBuffer; }

private:
  friend class ArgumentPlanner;
  using Step = std::function<void(Code &, Datum &, Built &)>;

  Built run(Code &code, Datum &record, bool isBrief) const;

  std::size_t parameterCount = 0;
  bool anyBuffer = false;
  std::vector<Step> steps;
  std::vector<model::Field> inputFields;
  std::vector<model::Field> outputFields;
  std::vector<Observer> observers;
};

/// What calls depend on besides their arguments: stubs' results, fixed memory and public globals.
class Environment {
public:
  enum class Globals { Generated, LeftAlone };

  /// For calls of `roots`. The `bound` globals are left to the caller.
  Environment(Context &context, const std::vector<model::FunctionId> &roots, Globals globals,
              const std::set<model::GlobalId> &bound = {});

  const std::vector<model::Field> &inputs() const { return inputFields; }
  /// Takes one field of `record` for each input. Build it before anything calls the user's code.
  void build(Code &code, Datum &record) const;

private:
  void addStubs(Context &context, std::vector<model::FunctionId> roots);
  void addMemory(Context &context, const std::vector<model::FunctionId> &reached);
  void addStandardInput(Context &context, const std::vector<model::FunctionId> &reached);
  void addGlobal(Context &context, model::GlobalId id);

  std::vector<model::Field> inputFields;
  std::vector<std::function<void(Code &, Datum)>> steps;
};

/// Whether a test may set the global directly. Other state is reached through earlier calls.
bool isPublicState(const Context &context, model::GlobalId global);

/// The call as an expression. `object` is an lvalue for a method, and empty otherwise. For a
/// constructor it is the temporary "T(arguments)".
std::string callExpression(Code &code, const model::Function &function, const std::string &object,
                           const std::vector<std::string> &arguments);

/// Makes the call. Gives the variable that holds the result or refers to it, or "" for void. A
/// constructor's result is its object.
std::string writeCall(Code &code, const model::Function &function, const std::string &object,
                      const std::vector<std::string> &arguments, std::string_view hint = "result");

/// From here on, only a crash or an exception in that function is the test's failure. With none it
/// is one in any function, as when a test starts.
void writeBlame(Code &code, std::optional<model::FunctionId> function);

/// A call on the way to the one under test. If it crashes and is not to blame, the test is dropped:
/// that function's own unit reports the crash.
void writeSetUp(Code &code, model::FunctionId function, const std::function<void()> &body);

} // namespace rbt::emit
