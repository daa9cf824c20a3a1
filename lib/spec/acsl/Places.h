// Reads back, from the addresses in a contract's expressions, which objects they speak of.
#pragma once

#include "Linear.h"
#include "rbt/spec/Process.h"

namespace rbt::spec::acsl {

/// A pointer that a test can set, and a number of bytes from where it points.
struct Address {
  Lvalue pointer;
  Linear offset;
};

/// Its functions throw NotExecutable once they have looked at too much.
class Places {
public:
  Places(const model::Program &program, const Process &process)
      : program(program), function(program.functions[*process.function]), process(process) {}

  const model::Program &program;
  const model::Function &function;
  const Process &process;

  const model::Type &type(model::TypeId id) const { return program.types[id]; }
  bool pointsToData(model::TypeId id) const;
  Integer elementBytes(const Lvalue &pointer) const;

  void spend();
  /// The body of a call with its arguments in it.
  ExprPtr unfolded(const Expr &call);
  /// The sum, looking through conversions and logic functions.
  Linear expand(const ExprPtr &expr);

  /// The object whose value the expression is.
  std::optional<Lvalue> objectOf(const ExprPtr &expr);
  std::optional<Address> addressOf(const ExprPtr &expr);
  /// The global, struct or reference whose address the expression is.
  std::optional<Lvalue> objectAt(const Expr &address) const;

private:
  std::optional<Lvalue> rootOf(const Variable *variable) const;
  std::optional<Lvalue> descend(const Lvalue &object, Integer offset) const;

  int effortLeft = 200000;
};

} // namespace rbt::spec::acsl
