// Which of a contract's names are handles: objects that the program makes, and is asked about.
#pragma once

#include "Context.h"

namespace rbt::spec::sofl {

/// The type `name*`. Unknown without a program, and after an error.
const Type *handleNamed(Context &context, const syntax::Name &name);

/// What some clauses ask of the program.
class HandleUse {
public:
  /// `isVariable` knows the names that the clauses' declaration has.
  HandleUse(Context &context, std::string module,
            std::function<bool(const std::string &)> isVariable)
      : context(context), module(std::move(module)), isVariable(std::move(isVariable)) {}

  void scan(const syntax::Node &node);

  bool callsProgram() const { return hasCall; }
  /// Whether an entry with no type is a handle, if the program declares it so.
  bool isHandle(const syntax::Entry &entry, model::TypeId declared) const;

private:
  bool isCallOfProgram(const syntax::Node &application) const;

  Context &context;
  std::string module;
  std::function<bool(const std::string &)> isVariable;
  bool hasCall = false;
  /// The names that are given to such a call, and those that are used as more than their fields.
  std::set<std::string> passed, usedWhole;
};

/// The node without any `~` around it.
const syntax::Node &withoutInitial(const syntax::Node &node);

bool isBuiltIn(std::string_view name);

} // namespace rbt::spec::sofl
