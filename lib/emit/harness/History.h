// The calls that a test makes on the way to the one under test.
#pragma once

#include "Call.h"

namespace rbt::emit {

/// A call with generated arguments, under the eye of any contract.
class OwnCall {
public:
  /// `objectParameter` is the one that takes a C function's handle.
  OwnCall(Context &context, model::FunctionId id, std::optional<std::size_t> objectParameter);

  const model::Function &function;
  /// A record of the arguments.
  model::ShapeId shape = 0;

  /// `object` is a method's lvalue, or the handle's variable. `call` writes the call with the
  /// arguments and gives the variable of its result, or of a constructor's object.
  using Caller = std::function<std::string(const std::vector<std::string> &arguments)>;
  std::string write(Code &code, const std::string &object, Datum datum, const Caller &call) const;
  /// The plain call, whose result is dropped.
  void write(Code &code, const std::string &object, Datum datum) const;

private:
  Context &context;
  model::FunctionId id;
  std::optional<std::size_t> objectParameter;
  Arguments arguments;
};

using OwnCalls = std::vector<std::shared_ptr<const OwnCall>>;

/// The shape of one of the calls. A choice of one is just its arguments.
model::ShapeId shapeOfOne(Context &context, const OwnCalls &calls);
void chooseOne(Code &code, const OwnCalls &calls, Datum datum,
               const std::function<void(const OwnCall &, Datum)> &body);

/// Any sequence of some functions' calls. Those whose arguments cannot be made are left out.
class History {
public:
  static constexpr std::uint32_t defaultLength = 48;

  /// `object` is the class or record that the functions work on; a C function takes it first.
  History(Context &context, const std::vector<model::FunctionId> &functions,
          std::optional<model::TypeId> object, std::uint32_t longest = defaultLength);

  bool empty() const { return calls.empty(); }
  model::ShapeId shape = 0;

  /// `lvalue` is the object, or empty.
  void write(Code &code, const std::string &lvalue, Datum datum) const;

private:
  void writeCalls(Code &code, const std::string &lvalue, Datum datum) const;
  void writeOne(Code &code, const OwnCall &call, const std::string &lvalue, Datum datum) const;

  OwnCalls calls;
  std::optional<model::TypeId> object;
};

/// Whether a user of the program can call it, with no object.
bool isPublicOperation(const Context &context, model::FunctionId id);

/// Those that a history can call on an object of the class, inherited ones too.
std::vector<model::FunctionId> publicMethodsOf(const Context &context, model::TypeId type);
/// The public methods that can change an object of the class.
std::vector<model::FunctionId> mutatorsOf(const Context &context, model::TypeId type);

/// The static variables that a function depends on and that no test may set.
struct PrivateState {
  /// The public functions that can change them.
  std::vector<model::FunctionId> mutators;
  /// The one to call before any other, since the state has a pointer that it sets.
  std::optional<model::FunctionId> initialiser;
};
PrivateState privateStateOf(const Context &context, model::FunctionId function);

} // namespace rbt::emit
