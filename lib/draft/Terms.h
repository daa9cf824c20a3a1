// The quantities of a call that a drafted contract is made of.
#pragma once

#include "Signature.h"
#include "rbt/model/Probes.h"

namespace rbt::draft {

struct Term {
  enum class Role {
    Quantity,
    Result,
    /// A condition of the code's own.
    Atom,
    /// What rbt obeyed in the run.
    Assumption,
  };
  std::string text;
  /// It has its value after the call.
  bool isFinal = false;
  Role role = Role::Quantity;
  /// What a reader must take in. Of two clauses that do as well, the cheaper is kept.
  unsigned cost = 1;
  /// The same quantity before the call.
  std::optional<std::size_t> before;
  /// Known once a specification with it is built. Null if the term means nothing there.
  const spec::Type *type = nullptr;
  /// It is a variable, whose type bounds it.
  bool isVariable = false;
  /// It is a member of a handle, or what an observer sees of one.
  bool isOfHandle = false;
};

/// `atoms` are those of the function's code. The terms are sure to parse, but need not have a
/// meaning.
std::vector<Term> termsOf(const infer::Facts &facts, const Signature &signature,
                          const std::vector<const model::Atom *> &atoms,
                          const std::vector<std::string> &assumptions);

} // namespace rbt::draft
