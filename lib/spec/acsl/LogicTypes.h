// The types of ACSL terms: those of mathematics, and C's.
#pragma once

#include "Syntax.h"
#include "rbt/spec/Specification.h"

#include <memory>

namespace rbt::spec::acsl {

struct LogicType {
  enum class Kind { Boolean, Integer, Real, Pointer, Array, Record, Void };

  Kind kind = Kind::Integer;
  /// 0 for `boolean`, `integer` and `real`.
  std::uint64_t bytes = 0;
  bool isSigned = true;
  /// C's `_Bool`, an Integer.
  bool isFlag = false;
  /// Of a pointer or an array.
  std::shared_ptr<const LogicType> target;
  model::TypeId record = 0;

  bool is(Kind other) const { return kind == other; }
  bool isNumber() const { return kind <= Kind::Real; }
  bool isScalar() const { return kind <= Kind::Pointer; }
  /// The step of a pointer to it.
  std::uint64_t stride() const { return bytes ? bytes : 1; }
  Integer least() const { return isSigned ? -greatest() - 1 : 0; }
  Integer greatest() const { return isFlag ? 1 : (Integer{1} << (8 * bytes - isSigned)) - 1; }
};

LogicType pointerTo(const LogicType &target);

struct FoundMember {
  model::TypeId type = 0;
  std::uint64_t bitOffset = 0;
  std::uint32_t bitWidth = 0;
};

class LogicTypes {
public:
  LogicTypes(const model::Program &program, Specification &specification)
      : program(program), specification(specification) {}

  void define(const Declaration &synonym) { synonyms[synonym.name] = synonym.type; }
  bool isTypeName(const std::string &name) const;
  bool isCharSigned() const;

  /// These throw Mistake or NotExecutable.
  LogicType of(const TypeName &name) const;
  LogicType of(model::TypeId id) const;

  /// It looks into anonymous members.
  std::optional<FoundMember> member(model::TypeId record, const std::string &name) const;
  /// Whether a term of one type stands for the other unchanged.
  bool same(const LogicType &left, const LogicType &right) const;

  /// How expressions hold the type's values. An array or a struct is held by its address.
  const Type *held(const LogicType &type);

private:
  std::optional<LogicType> named(const std::string &base) const;
  std::optional<model::TypeId> declared(const std::string &base) const;

  const model::Program &program;
  Specification &specification;
  std::map<std::string, TypeName> synonyms;
  std::map<std::pair<Integer, Integer>, const Type *> integers;
  const Type *address = nullptr;
};

} // namespace rbt::spec::acsl
