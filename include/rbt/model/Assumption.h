#pragma once

#include "rbt/model/Diagnostic.h"

#include <string>

namespace rbt::model {

/// A rule that rbt obeyed though no contract states it. It fails no run and supports no proof.
struct Assumption {
  /// In the syntax of a contract.
  std::string text;
  std::string evidence;
  Place place;
};

} // namespace rbt::model
