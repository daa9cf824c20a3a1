// Recipes for numbers, characters, booleans and enumerations.
#include "Literals.h"
#include "Recipes.h"

#include <climits>

namespace rbt::emit {
namespace {

using model::TypeKind;

class ScalarRecipe : public Recipe {
public:
  using Recipe::Recipe;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    return Literal{scalarLiteral(code, type, value.word)};
  }

protected:
  std::string defineFrom(Code &code, std::string_view hint, Datum) const override {
    std::string name = code.fresh(hint);
    code.line("{} = {};", code.declare(type, name), next(code, name));
    return name;
  }

  void fillFrom(Code &code, const std::string &place, Datum) const override {
    code.line("{} = {};", place, next(code, place));
  }

private:
  std::string next(const Code &code, const std::string &place) const {
    const model::Type &scalar = code.type(type);
    if (scalar.kind == TypeKind::Real)
      return "rbt_next_real()";
    std::string word = scalar.isSigned ? "rbt_next_signed()" : "*rbt_input++";
    if (scalar.kind != TypeKind::Enum || !code.isCxx())
      return word;
    return scalar.spelling.empty() ? fmt::format("(__typeof__({})){}", place, word)
                                   : code.cast(type, word);
  }
};

std::string enumLiteral(const Code &code, model::TypeId id, model::Word word) {
  const model::Type &type = code.type(id);
  for (const model::Enumerator &enumerator : type.enumerators)
    if (static_cast<model::Word>(enumerator.value) == word && !enumerator.spelling.empty())
      return enumerator.spelling;
  const std::string number = integerLiteral(word, type.isSigned);
  return code.isCxx() ? code.cast(id, number) : number;
}

} // namespace

std::string scalarLiteral(const Code &code, model::TypeId id, model::Word word) {
  const model::Type &type = code.type(id);
  switch (type.kind) {
  case TypeKind::Bool: return code.isCxx() ? (word ? "true" : "false") : std::to_string(word);
  case TypeKind::Real: return realLiteral(word, type.bytes == sizeof(float));
  case TypeKind::Enum: return enumLiteral(code, id, word);
  case TypeKind::Character:
    if (type.bytes == 1 || word <= SCHAR_MAX)
      return characterLiteral(type.bytes == 1 ? word & UCHAR_MAX : word);
    [[fallthrough]];
  default: return integerLiteral(word, type.isSigned);
  }
}

model::Shape scalarShape(const model::Type &type, std::uint32_t bitWidth) {
  const auto bits = static_cast<std::uint32_t>(
      bitWidth ? bitWidth
               : CHAR_BIT * std::clamp<std::uint64_t>(type.bytes, 1, sizeof(model::Word)));
  const bool isNarrowCharacter = type.kind == TypeKind::Character && type.bytes == 1;
  model::Shape shape = model::integerShape(type.kind == TypeKind::Bool ? 1 : std::min(bits, 64U),
                                           type.isSigned && !isNarrowCharacter);
  if (type.kind == TypeKind::Bool) {
    shape.kind = model::ShapeKind::Boolean;
  } else if (type.kind == TypeKind::Character) {
    shape.kind = model::ShapeKind::Character;
  } else if (type.kind == TypeKind::Real) {
    shape = {.kind = model::ShapeKind::Real, .bits = bits <= 32 ? 32U : 64U};
  } else if (!type.enumerators.empty()) {
    shape.kind = model::ShapeKind::Enumeration;
    for (const model::Enumerator &enumerator : type.enumerators)
      shape.enumerators.push_back({enumerator.name, static_cast<model::Word>(enumerator.value)});
  }
  return shape;
}

RecipePtr scalarRecipe(Context &context, model::TypeId type, const model::Shape &shape) {
  return std::make_shared<ScalarRecipe>(context.type(type).unqualified, context.addShape(shape));
}

RecipePtr rangeRecipe(Context &context, model::TypeId type, model::Word least,
                      model::Word greatest) {
  model::Shape shape = scalarShape(context.type(type));
  shape.least = least;
  shape.greatest = std::min(shape.greatest, greatest);
  return scalarRecipe(context, type, shape);
}

} // namespace rbt::emit
