// The head of a drafted process: which of a function's parameters, results and state it names.
#pragma once

#include "rbt/infer/Parameters.h"
#include "rbt/spec/ProgramTypes.h"

namespace rbt::draft {

struct Entry {
  enum class Role { Input, Output, Written, Read };
  Role role = Role::Input;
  /// As a contract writes it.
  std::string name;
  /// With its length and its type.
  std::string declaration;
  const spec::Type *type = nullptr;
  /// As the program declares it.
  model::TypeId held = 0;
  bool isResult = false;
  /// Another entry has so many elements.
  bool isLength = false;
  /// False for a handle whose object the call may end or take over.
  bool outlastsCall = true;
};

enum class Handles { LeftOut, Named };

class Signature {
public:
  Signature(const infer::Facts &facts, spec::ProgramTypes &types, model::FunctionId id,
            Handles handles);

  const model::FunctionId id;
  const model::Function &function;
  /// A method's object is among them as `this`, with no declaration.
  std::vector<Entry> entries;

  /// False for an operator, a destructor and a template.
  bool isNameable() const;
  /// Unique among overloads.
  std::string name() const;
  /// A comment with its declaration and place.
  std::string title() const;
  /// Comments on what it leaves out.
  std::string remarks() const;
  /// The lines before `pre`.
  std::string head() const;
  /// `end_process`, and what picks the overload.
  std::string tail() const;

private:
  bool isPlain(model::TypeId type) const;
  bool addHandle(Entry entry);
  void addObject();
  void addParameter(std::size_t index);
  void addFilled(Entry entry, const std::vector<std::size_t> &sources);
  void addResult();
  void addState();
  std::string parameterTypes() const;

  const infer::Facts &facts;
  spec::ProgramTypes &types;
  const Handles handles;
  const std::vector<infer::ParameterRole> roles;
  std::vector<std::string> unnamed, hidden;
};

std::string quotedIfKeyword(const std::string &name);

} // namespace rbt::draft
