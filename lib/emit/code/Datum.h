// The value that generated code builds or observes. A harness learns it at run time, word by word;
// an exported test has it as literals. Code that goes through a Datum serves both.
#pragma once

#include "Code.h"
#include "rbt/model/Value.h"

#include <functional>
#include <string>

namespace rbt::emit {

class Datum {
public:
  /// The next words of rbt_input, or those given to rbt_output. Visit each part once, in order.
  Datum() = default;
  explicit Datum(const model::Value &value) : known(&value) {}

  /// Null in a harness.
  const model::Value *value() const { return known; }

  /// A record's next field.
  Datum next() { return known ? Datum(known->items[field++]) : Datum(); }

  /// A signed integer, as an expression to evaluate once.
  std::string signedNumber() const {
    return known ? model::integerLiteral(known->word, true) : "rbt_next_signed()";
  }

  /// A sequence's length: a number, or a variable that is defined here.
  std::string length(Code &code) const;

  /// Writes `body` in a loop, or once for each known element.
  using ElementWriter = std::function<void(const std::string &index, Datum element)>;
  void forEach(Code &code, const std::string &length, const ElementWriter &body) const;

  /// Writes `body` for each of a choice's alternatives under a test, or for the known one alone.
  using AlternativeWriter = std::function<void(std::size_t alternative, Datum value)>;
  void choose(Code &code, std::size_t alternatives, const AlternativeWriter &body) const;

private:
  const model::Value *known = nullptr;
  std::size_t field = 0;
};

/// A record of the fields' simplest values.
model::Value simplestOf(const model::ShapeTable &shapes, const std::vector<model::Field> &fields);

} // namespace rbt::emit
