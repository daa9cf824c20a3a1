// Checks what a contract says of who owns the pointers of a test's own call. An export has none.
#pragma once

#include "../code/Code.h"

namespace rbt::emit {

class OwnershipChecks {
public:
  /// Writes what goes before the call.
  OwnershipChecks(Code &code, const spec::Process &process, const CallSite &site);

  void check(const CallSite &site) const;

private:
  struct Claim {
    const spec::Variable *variable = nullptr;
    /// Empty for the result.
    std::string argument;
    /// The variable that has what was known before the call.
    std::string before;
  };

  Code &code;
  const model::Function &function;
  std::vector<Claim> claims;
};

} // namespace rbt::emit
