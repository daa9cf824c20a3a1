// There is one class for each way of holding a value. It overrides `defineFrom`, `fillFrom` or
// both: each defaults to using the other.
#pragma once

#include "Values.h"

#include <memory>

namespace rbt::emit {

class Holder {
public:
  explicit Holder(const Recipe &recipe) : recipe(recipe), type(recipe.type), shape(recipe.shape) {}
  virtual ~Holder() = default;

  virtual std::optional<Literal> literal(Code &, const model::Value &) const {
    return std::nullopt;
  }
  virtual std::string defineFrom(Code &code, std::string_view hint, Datum datum) const;
  virtual void fillFrom(Code &code, const std::string &place, Datum datum) const;
  virtual std::string createFrom(Code &code, std::string_view hint, Datum datum,
                                 Storage storage) const;

protected:
  const Recipe &recipe;
  const model::TypeId type;
  const model::ShapeId shape;
};

/// What has its final address before its value is known, and is only ever reached by a pointer.
class PointedHolder : public Holder {
public:
  using Holder::Holder;
  std::string defineFrom(Code &code, std::string_view hint, Datum datum) const override {
    return dereferenced(createFrom(code, hint, datum, Storage::Test));
  }
};

/// The members of `Way` are its own.
template <class Way, class Base = Holder> struct Holds : Base, Way {
  using How = Way;
  explicit Holds(const Recipe &recipe) : Base(recipe), Way(std::get<Way>(recipe.how)) {}
};

using HolderPtr = std::unique_ptr<const Holder>;

/// Null unless the recipe's way is that of one of the classes.
template <class... Classes> HolderPtr holderAmong(const Recipe &recipe) {
  HolderPtr holder;
  (..., (std::holds_alternative<typename Classes::How>(recipe.how)
             ? void(holder = std::make_unique<Classes>(recipe))
             : void()));
  return holder;
}

/// One for each file of classes.
HolderPtr scalarHolder(const Recipe &recipe);
HolderPtr containerHolder(const Recipe &recipe);
HolderPtr pointerHolder(const Recipe &recipe);
HolderPtr recordHolder(const Recipe &recipe);
HolderPtr fileHolder(const Recipe &recipe);
HolderPtr callbackHolder(const Recipe &recipe);
HolderPtr objectHolder(const Recipe &recipe);
HolderPtr handleHolder(const Recipe &recipe);
HolderPtr layoutHolder(const Recipe &recipe);

} // namespace rbt::emit
