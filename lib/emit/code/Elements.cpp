
#include "Elements.h"
#include "rbt/model/Containers.h"

namespace rbt::emit {

void forEachIndex(Code &code, const std::string &count, const Visit &visit) {
  const std::string index = code.fresh("i");
  code.line("long {};", index);
  code.block(fmt::format("for ({0} = 0; {0} < {1}; ++{0})", index, count), [&] { visit(index); });
}

std::string elementAt(const Code &code, model::TypeId array, const std::string &object,
                      const std::string &index) {
  const bool isVoid = pointsToVoid(code.program(), array);
  return fmt::format("{}[{}]", isVoid ? "((unsigned char *)" + object + ")" : object, index);
}

void forEachElement(Code &code, model::TypeId container, const std::string &object,
                    const Visit &visit) {
  const model::Type &type = code.type(container);
  if (type.kind == model::TypeKind::Array) {
    forEachIndex(code, std::to_string(*type.length), [&](const std::string &index) {
      visit(elementAt(code, container, object, index));
    });
    return;
  }
  const std::string element = code.fresh("element");
  code.block(fmt::format("for (const auto &{} : {})", element, rangeOf(type, object)),
             [&] { visit(element); });
}

std::string rangeOf(const model::Type &container, const std::string &object) {
  return containerOf(container)->filling == model::Container::Filling::Adapted
             ? memberOf(object, "c")
             : object;
}

std::string sizeOf(const model::Type &container, const std::string &object) {
  if (containerOf(container)->hasSize)
    return memberOf(object, "size()");
  return fmt::format("(std::size_t)std::distance({}, {})", memberOf(object, "begin()"),
                     memberOf(object, "end()"));
}

} // namespace rbt::emit
