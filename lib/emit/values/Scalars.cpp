// Numbers, characters, booleans, enumerations and sets of bits.

#include "Holder.h"

#include <climits>

namespace rbt::emit {
namespace {

using model::TypeKind;

struct ScalarHolder : Holds<hold::Scalar> {
  using Holds::Holds;

  std::optional<Literal> literal(Code &code, const model::Value &value) const override {
    return Literal{scalarLiteral(code, type, value.word)};
  }

  std::string defineFrom(Code &code, std::string_view hint, Datum) const override {
    std::string name = code.fresh(hint);
    code.line("{} = {};", code.declare(type, name), next(code, name));
    return name;
  }

  void fillFrom(Code &code, const std::string &place, Datum) const override {
    code.line("{} = {};", place, next(code, place));
  }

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

struct BitsHolder : Holds<hold::Bits> {
  using Holds::Holds;

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    code.line("{} = {};", place,
              datum.value() ? model::integerLiteral(datum.value()->word, false) : "*rbt_input++");
  }
};

struct MaskHolder : Holds<hold::Mask> {
  using Holds::Holds;

  void fillFrom(Code &code, const std::string &place, Datum datum) const override {
    if (datum.value()) {
      model::Word mask = 0;
      for (const model::Value &element : datum.value()->items)
        mask |= hasPositions ? model::Word{1} << element.word : element.word;
      return code.line("{} = {};", place, code.cast(type, fmt::format("{:#x}", mask)));
    }
    code.line("{} = {};", place, code.cast(type, "0"));
    datum.forEach(code, datum.length(code), [&](const std::string &, Datum) {
      code.line("{} = {};", place,
                code.cast(type, fmt::format("((rbt_word){} | {}*rbt_input++)", place,
                                            hasPositions ? "(rbt_word)1 << " : "")));
    });
  }
};

std::string enumLiteral(const Code &code, model::TypeId id, model::Word word) {
  const model::Type &type = code.type(id);
  for (const model::Enumerator &enumerator : type.enumerators)
    if (static_cast<model::Word>(enumerator.value) == word && !enumerator.spelling.empty())
      return enumerator.spelling;
  const std::string number = model::integerLiteral(word, type.isSigned);
  return code.isCxx() ? code.cast(id, number) : number;
}

} // namespace

HolderPtr scalarHolder(const Recipe &recipe) {
  return holderAmong<ScalarHolder, BitsHolder, MaskHolder>(recipe);
}

std::string scalarLiteral(const Code &code, model::TypeId id, model::Word word) {
  const model::Type &type = code.type(id);
  switch (type.kind) {
  case TypeKind::Bool: return code.isCxx() ? (word ? "true" : "false") : std::to_string(word);
  case TypeKind::Real: return model::realLiteral(word, type.bytes == sizeof(float));
  case TypeKind::Enum: return enumLiteral(code, id, word);
  case TypeKind::Character:
    if (type.bytes == 1 || word <= SCHAR_MAX)
      return model::characterLiteral(type.bytes == 1 ? word & UCHAR_MAX : word);
    [[fallthrough]];
  default: return model::integerLiteral(word, type.isSigned);
  }
}

} // namespace rbt::emit
