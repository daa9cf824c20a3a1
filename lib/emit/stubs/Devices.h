// What a harness and an exported suite say of hardware. See rbt_devices.h.
#pragma once

#include "../code/Datum.h"

namespace rbt::emit {

/// The tables that tell the runtime where registers lie, and what they are called.
void writeRegisters(GeneratedFiles &files);

void loadReads(Code &code, Datum reads);

/// The interrupts of a tested call.
class Interruption {
public:
  /// Takes the call's fields, just before it is made.
  Interruption(Code &code, const Call &call, const CallSite &site, Datum &input);
  void finish(const CallSite &site);

private:
  Code &code;
  const Call &call;
  bool isArmed = false;
  /// What the call gives with no interrupt.
  std::string before;
};

} // namespace rbt::emit
