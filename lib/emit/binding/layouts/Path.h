// The objects of the program that hold a specification's values, and the names that find them.
#pragma once

#include "../../harness/Contract.h"
#include "../Binder.h"

namespace rbt::emit::binding {

/// The way to an object from the variables of a call. Inside a record, the record is the "object".
struct Path {
  enum class Kind { Object, Parameter, Result, Global, Member, Pointee };

  Kind kind = Kind::Object;
  /// Of a parameter, global or member; a pointee has its pointer's.
  std::string name;
  /// A parameter's position, or a GlobalId.
  std::uint32_t index = 0;
  /// Without const and without a reference.
  model::TypeId type = 0;
  bool isConst = false;
  std::uint32_t bitWidth = 0;
  model::PointerUse use;
  std::shared_ptr<const Path> parent;

  const Path &root() const { return parent ? parent->root() : *this; }
  /// As a user would write it, for messages. Two paths of one scope are equal if these are.
  std::string text() const;

  /// The object, as an lvalue.
  std::string in(const CallSite &site) const;
  /// The pointers that `in` follows, outermost first.
  std::vector<std::string> pointersIn(const CallSite &site) const;

  /// The object as something to assign to. First it defines the parameter that the path starts
  /// from, and gives each null pointer on the way an empty object.
  std::string open(Code &code, CallSite &site) const;
  /// Gives the object the recipe's value.
  void assign(Code &code, CallSite &site, const Recipe &recipe, Datum datum) const;
};

/// What a raw or smart pointer points to; none for any other type.
std::optional<model::TypeId> pointeeOf(const model::Program &program, model::TypeId pointer);
Path pointee(const model::Program &program, const Path &pointer);

/// The data members of a record, or of the record that `holder` points to, its bases' first.
std::vector<Path> membersOf(const model::Program &program, const Path &holder);
std::optional<Path> memberOf(const model::Program &program, const Path &holder,
                             const std::string &name);

/// Where names are looked up: among a record's members, or around a function.
class Scope {
public:
  Scope(const model::Program &program, const Path &record);
  /// One in which no name finds anything. `description` says what a name should have been.
  Scope(const model::Program &program, std::string description)
      : program(&program), description(std::move(description)) {}
  /// Members of the function's object, then globals; with `parameters`, those first.
  Scope(const Context &context, model::FunctionId function, bool parameters);

  /// The names that stand for the function's result.
  std::vector<std::string> resultNames;
  /// The last parts of the names that the specification gives a meaning to.
  std::set<std::string> claimed;
  /// The targets of its `conc`s.
  std::set<std::string> joined;

  /// `name` is one name, or several between dots or arrows.
  std::optional<Path> find(const std::string &name) const;
  /// Refuses a name that finds nothing.
  Path resolve(const Binder &binder, const spec::CodeName &name) const;
  /// The same, looking first among the members of the record that `sibling` lies in.
  Path resolveBeside(const Binder &binder, const Path &sibling, const spec::CodeName &name) const;

  /// The other parameters, members of the record or globals of the file that are integers.
  std::vector<Path> integersBeside(const Path &sibling) const;
  /// The members of the scope's record that the specification leaves out.
  std::vector<Path> freeMembers() const;

private:
  const model::Program *program;
  std::string description;
  const model::Function *function = nullptr;
  /// What a first name can find, in order.
  std::vector<Path> roots;
};

/// "queue" and "items" for "queue.items".
std::string firstPartOf(const std::string &name);
std::string lastPartOf(const std::string &name);

} // namespace rbt::emit::binding
