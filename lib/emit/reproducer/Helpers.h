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

  struct Completed {
    /// The #include lines of the system's headers.
    std::string includes;
    std::string code;
    /// The functions whose calls the linker must send to it.
    std::vector<std::string> wrapped;
  };
  /// `code` after the helpers that it uses. Its names lose rbt's prefix, unless they would then be
  /// taken. Only `wrappable` functions get a wrapper.
  Completed complete(const std::string &code, const std::set<std::string> &wrappable, bool isCxx,
                     const std::function<bool(const std::string &)> &isTaken) const;

private:
  struct Section {
    std::string name;
    /// For a wrapper, the name that makes it needed.
    std::string trigger;
    std::vector<std::string> includes;
    std::string text;
  };
  std::vector<Section> sections;
};

} // namespace rbt::emit
