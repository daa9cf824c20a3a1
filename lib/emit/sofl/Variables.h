// Gives a process's variables their values, and reads them back.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

class Variables {
public:
  explicit Variables(const Contract &contract) : contract(contract), binding(*contract.binding) {}

  /// Takes one field of `record` for each of the variable's `fields`. An output gets room, unless
  /// the site has its argument already.
  void build(Code &code, CallSite &site, const BoundVariable &bound, Datum &record) const;
  void buildConstants(Code &code, CallSite &site) const;
  /// Gives code of the type's representation. It belongs after rbt_begin_reading.
  std::string read(Code &code, const CallSite &site, const BoundVariable &bound) const;
  /// The same for an output that has a `room`, given the code of that number.
  std::string readFilled(Code &code, const CallSite &site, const BoundVariable &bound,
                         const std::string &room,
                         const std::string &most = "RBT_MAX_ELEMENTS") const;

private:
  std::string evaluate(Code &code, const CallSite &site, const spec::ExprPtr &expression) const;
  void makeRoom(Code &code, CallSite &site, const BoundVariable &bound) const;

  const Contract &contract;
  const Binding &binding;
};

} // namespace rbt::emit
