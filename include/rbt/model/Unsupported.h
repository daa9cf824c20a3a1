#pragma once

#include <stdexcept>

namespace rbt::model {

/// Why a unit cannot be driven, and the remedy. The unit is skipped with these words.
class Unsupported : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

} // namespace rbt::model
