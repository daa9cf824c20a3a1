// How generated code holds the values of each type.
#include "Compiler.h"

#include "rbt/model/Literals.h"

namespace rbt::oracle {

using spec::TypeKind;

template <class Named> static std::string namesLiteral(const std::vector<Named> &items) {
  std::string names;
  for (const Named &item : items)
    names += (names.empty() ? "" : " ") + item.name;
  return model::stringLiteral(names);
}

std::string fieldNames(const spec::Type &record) { return namesLiteral(record.fields); }

std::string representation(const spec::Type &type) {
  if (isIntegral(type))
    return "rbt_int";
  return type.is(TypeKind::Bool) ? "int" : type.is(TypeKind::Real) ? "double" : "rbt_value";
}

std::string box(const spec::Type &type, const std::string &code) {
  switch (type.kind) {
  case TypeKind::Bool: return "rbt_of_bool(" + code + ")";
  case TypeKind::Char: return "rbt_of_char(" + code + ")";
  case TypeKind::Integer: return "rbt_of_int(" + code + ")";
  case TypeKind::Real: return "rbt_of_real(" + code + ")";
  case TypeKind::Enumeration:
    return fmt::format("rbt_of_enumerator({}, {})", code, namesLiteral(type.enumerators));
  default: return code;
  }
}

std::string unbox(const spec::Type &type, const std::string &code) {
  if (isIntegral(type))
    return "rbt_to_int(" + code + ")";
  if (type.is(TypeKind::Bool))
    return "rbt_to_bool(" + code + ")";
  return type.is(TypeKind::Real) ? "rbt_to_real(" + code + ")" : code;
}

bool isIntegral(const spec::Type &type) {
  return type.is(TypeKind::Char) || type.is(TypeKind::Integer) || type.is(TypeKind::Enumeration);
}

bool isBoxed(const spec::Type &type) {
  return !isIntegral(type) && !type.is(TypeKind::Bool) && !type.is(TypeKind::Real);
}

std::string failing(const spec::Type &type, const std::string &fault) {
  return isBoxed(type) ? fmt::format("({}, rbt_nil())", fault)
                       : fmt::format("({}){}", representation(type), fault);
}

Term integerTerm(spec::Integer value) {
  constexpr spec::Integer longest = INT64_MAX;
  if (value >= -longest && value <= longest)
    return {spec::toString(value), value < 0};
  const auto high = static_cast<model::Word>(value >> 64);
  return {fmt::format("{} * ((rbt_int)1 << 64) + {:#x}UL", model::integerLiteral(high, true),
                      static_cast<model::Word>(value)),
          true};
}

} // namespace rbt::oracle
