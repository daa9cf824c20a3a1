// Walks over the elements of arrays and containers.
#pragma once

#include "Code.h"

namespace rbt::emit {

/// Is given an lvalue.
using Visit = std::function<void(const std::string &)>;

void forEachIndex(Code &code, const std::string &count, const Visit &visit);
/// `object[index]`. What a pointer to void leads to are bytes.
std::string elementAt(const Code &code, model::TypeId array, const std::string &object,
                      const std::string &index);
void forEachElement(Code &code, model::TypeId container, const std::string &object,
                    const Visit &visit);

/// What a range-based `for` can walk: a container itself, or what an adaptor has.
std::string rangeOf(const model::Type &container, const std::string &object);
std::string sizeOf(const model::Type &container, const std::string &object);

} // namespace rbt::emit
