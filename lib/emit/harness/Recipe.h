// How a value of a shape becomes an object of a C or C++ type, and how one is observed.
#pragma once

#include "Code.h"
#include "Datum.h"

#include <memory>
#include <optional>
#include <string>

namespace rbt::emit {

/// Who releases the memory behind a pointer.
enum class Storage {
  Test,
  /// It comes from malloc, or from new in C++ code that never calls free, so the code may release
  /// it.
  Heap,
  /// It comes from new, for a smart pointer or a delete to release.
  New,
};

/// A subclass overrides `defineFrom`, `fillFrom` or both: each defaults to using the other.
class Recipe {
public:
  Recipe(model::TypeId type, model::ShapeId shape) : type(type), shape(shape) {}
  virtual ~Recipe() = default;

  /// Without const.
  const model::TypeId type;
  const model::ShapeId shape;

  /// Defines a variable with the value, and gives its name.
  std::string define(Code &code, std::string_view hint, Datum datum) const;
  /// Gives the value to `place`, an lvalue that is zeroed or default-constructed.
  void fill(Code &code, const std::string &place, Datum datum) const;
  /// Makes an object that outlives the current block, and gives a variable that points to it.
  virtual std::string create(Code &code, std::string_view hint, Datum datum, Storage storage) const;
  /// An lvalue that lasts until the test ends: a variable where that will do.
  std::string defineLasting(Code &code, std::string_view hint, Datum datum) const;

  struct Literal {
    std::string text;
    /// False for what can only initialise, such as {1, 2} in C.
    bool isExpression = true;
  };
  /// The value in one piece, where it can be written so.
  virtual std::optional<Literal> literal(Code &code, const model::Value &value) const;

protected:
  virtual std::string defineFrom(Code &code, std::string_view hint, Datum datum) const;
  virtual void fillFrom(Code &code, const std::string &place, Datum datum) const;
};

using RecipePtr = std::shared_ptr<const Recipe>;

/// Defines a variable that is zeroed or default-constructed, and gives its name.
std::string defineEmpty(Code &code, model::TypeId type, std::string_view hint);

/// Defines a pointer to `count` zeroed or default-constructed objects, or to a single one when
/// `count` is empty, and gives its name.
std::string allocate(Code &code, model::TypeId type, std::string_view hint,
                     const std::string &count, Storage storage);

/// Has the object that `pointer` got from new deleted when the test ends, if the test owns it.
void deleteLater(Code &code, const std::string &pointer, Storage storage);

/// What can be seen of an object after a call. `write` gives it to rbt_output in a harness, and
/// compares it with the recorded value in an export. `object` is evaluated more than once.
struct Observer {
  model::ShapeId shape = 0;
  std::function<void(Code &code, const std::string &object, Datum recorded)> write;
};

} // namespace rbt::emit
