// Why rbt believes something of the code.
#pragma once

#include "rbt/model/Diagnostic.h"

#include <string>

namespace rbt::model {

/// Strongest first. Where two conclusions clash, the stronger stands.
enum class Rank {
  Contract,
  /// What the code does, or what its types say.
  Code,
  Name,
  /// Nothing speaks for it but that it is usual.
  Convention,
};

struct Evidence {
  Rank rank = Rank::Convention;
  /// A clause that can follow "because": "n limits the subscripts of data".
  std::string reason;
  /// Of the function or the statement that shows it, where there is one.
  Place place;
};

} // namespace rbt::model
