// A process's variables, each with the objects of the program that hold it.
#pragma once

#include "CodeBlocks.h"

namespace rbt::emit::binding {

struct BoundVariable {
  const spec::Variable *variable = nullptr;
  /// Null for the `n` of `n = len(s)` where only the contract has it; `lengthOf` is then the `s`.
  PlacementPtr placement;
  const spec::Variable *lengthOf = nullptr;

  /// What a test chooses for it: the placement's fields, but none for an output, a constant, or the
  /// length of another. With a `definition`, the one field is its distance from that.
  std::vector<model::Field> fields;
  /// The `E` of a conjunct `v = E` that chance would seldom meet.
  spec::ExprPtr definition;
  /// The elements behind an output's pointer.
  spec::ExprPtr room;
  /// The file of the global that it lies in, where only globals hold it.
  std::optional<model::SourceId> home;

  /// Whether it can be read before the call, and after it.
  bool hasInitial = true;
  bool hasFinal = true;
  bool mayChange = false;

  bool is(spec::VariableKind kind) const { return variable->kind == kind; }
  const Path *chiefPath() const {
    return placement && !placement->paths.empty() ? &placement->paths.front() : nullptr;
  }
};

class BoundProcess {
public:
  /// Throws InputError for what cannot bind, and Unsupported for what cannot be built.
  BoundProcess(Binder &binder, const spec::Process &process);

  Binder &binder;
  const spec::Process &process;
  const model::Function &function;

  /// Inputs, the state that the function can have, and outputs, in the order of building.
  std::vector<BoundVariable> variables;
  /// `40 ==> age`, for a global or a member.
  std::vector<PlacementPtr> constants;
  /// The `setup`, `teardown` and `observe` blocks that apply to the function.
  std::vector<UserCodePtr> blocks;
  /// Those over `variables`.
  std::vector<spec::ExprPtr> invariants;

  /// Null for a variable that it does not have.
  const BoundVariable *find(const spec::Variable &variable) const;
  /// The objects that it gives values to.
  std::vector<Path> builtPaths() const;

  /// Takes one field of `record` for each of the variable's `fields`. An output gets room, unless
  /// the site has its argument already.
  void build(Code &code, CallSite &site, const BoundVariable &bound, Datum &record) const;
  void buildConstants(Code &code, CallSite &site) const;
  /// Statements that run the `setup` or `teardown` blocks. Every argument must be defined.
  std::string callBlocks(Code &code, const CallSite &site, spec::CodeBlock::Kind kind) const;

  /// Gives code of the type's representation. It belongs after rbt_begin_reading.
  std::string read(Code &code, const CallSite &site, const BoundVariable &bound) const;
  /// The same for an output that has a `room`, given the code of that number.
  std::string readFilled(Code &code, const CallSite &site, const BoundVariable &bound,
                         const std::string &room) const;

private:
  std::string evaluate(Code &code, const CallSite &site, const spec::ExprPtr &expression) const;
  void makeRoom(Code &code, CallSite &site, const BoundVariable &bound) const;

  friend class VariablePlacer;
  /// Parameters that the contract leaves out and that give the size of a buffer to fill.
  std::vector<Path> roomSizes;
};

} // namespace rbt::emit::binding
