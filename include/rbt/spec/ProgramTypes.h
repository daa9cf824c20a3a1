// The specification type that a C or C++ type stands for when the contract names none.
#pragma once

#include "rbt/spec/Specification.h"

namespace rbt::spec {

class ProgramTypes {
public:
  ProgramTypes(const model::Program &program, Specification &specification)
      : program(program), specification(specification) {}

  /// Integers keep their range and enums their enumerators; reals admit NaN; `char *` and
  /// `char[N]` are strings; any other pointer is an optional; a record has the members that have
  /// such a type. Null when there is none, as for a function pointer.
  const Type *of(model::TypeId type);

  /// As `of`, but a pointer is a sequence when it is `indexed` or the contract gives it a length,
  /// and otherwise the one value that it points to.
  const Type *ofParameter(const model::Parameter &parameter, bool hasLength);

  /// `T*`, for a record or void.
  const Type *handleOf(model::TypeId object, model::SourceId source);
  /// What a query takes or gives as that type: a scalar, a string or a handle. Otherwise null.
  const Type *inQuery(model::TypeId type, model::SourceId source);

private:
  const Type *translate(model::TypeId id);
  const Type *ofStandard(const model::Type &type);
  const Type *ofRecord(model::TypeId id);
  void addMembers(const model::Type &from, Type &record);

  const model::Program &program;
  Specification &specification;
  std::map<model::TypeId, const Type *> known;
  std::map<model::TypeId, const Type *> handles;
};

} // namespace rbt::spec
