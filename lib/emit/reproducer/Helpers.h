// The few lines of runtime/reproducer/helpers.h that a reproducer carries.
#pragma once

#include "../code/Tokens.h"

#include <functional>
#include <set>

namespace rbt::emit {

class Helpers {
public:
  /// Reads the installed file.
  Helpers();

  bool has(const std::string &name) const;

  struct Completed {
    /// The #include lines of the system's headers.
    std::string includes;
    std::string code;
  };
  /// `code` after the helpers that it uses and those that are `wanted`. Its names lose rbt's
  /// prefix, unless they would then be taken.
  Completed complete(const std::string &code, const std::set<std::string> &wanted, bool isCxx,
                     const std::function<bool(const std::string &)> &isTaken) const;

private:
  struct Section {
    std::string name;
    std::vector<std::string> includes;
    std::string text;
  };
  std::vector<Section> sections;
};

} // namespace rbt::emit
