
#include "Words.h"
#include "../code/Elements.h"
#include "AbstractValues.h"
#include "Placements.h"

#include <llvm/ADT/STLExtras.h>

namespace rbt::emit {
namespace {

using model::ShapeKind;

class WordWriter {
public:
  WordWriter(Code &code, const model::ShapeTable &shapes) : code(code), shapes(shapes) {}

  /// `value` is boxed.
  void put(const spec::Type &type, model::ShapeId id, const std::string &value) {
    if (!open.insert(id).second)
      throw Unsupported("it computes an argument of a recursive type; write _ in its place");
    const model::Shape &shape = shapes[id];
    if (shape.isScalar())
      putScalar(type, shape, value);
    else if (shape.kind == ShapeKind::Sequence)
      putCollection(type.is(spec::TypeKind::Given) ? *spec::stringType() : type, shape, value);
    else if (shape.kind == ShapeKind::Record)
      putRecord(type, shape, value);
    else
      putOptional(type, shape, value);
    open.erase(id);
  }

  /// For what the value leaves open.
  void putSimplest(model::ShapeId id) {
    for (const model::Word word : model::encode(shapes, id, model::simplestValue(shapes, id)))
      code.line("rbt_put({});", model::integerLiteral(word, false));
  }

private:
  void putScalar(const spec::Type &type, const model::Shape &shape, const std::string &value) {
    if (shape.kind == ShapeKind::Real) {
      code.line("rbt_put_real({}rbt_to_real({}));", shape.bits == 32 ? "(float)" : "", value);
    } else if (type.is(spec::TypeKind::Enumeration)) {
      std::string choice;
      for (const auto &[position, enumerator] : llvm::enumerate(shape.enumerators))
        choice += fmt::format("rbt_to_int({}) == {} ? {} : ", value, position,
                              model::integerLiteral(enumerator.value, true));
      code.line("rbt_put({}0);", choice);
    } else if (shape.kind == ShapeKind::Enumeration) {
      code.line("rbt_put(rbt_to_int({}));", value);
    } else {
      code.line("rbt_put_within(rbt_to_int({}), {}, {});", value,
                model::integerLiteral(shape.least, shape.isSigned),
                model::integerLiteral(shape.greatest, shape.isSigned));
    }
  }

  void putCollection(const spec::Type &type, const model::Shape &shape, const std::string &value) {
    code.line("rbt_put_within({}.size, {}, {});", value, shape.minLength, shape.maxLength);
    forEachIndex(code, value + ".size", [&](const std::string &index) {
      if (!type.is(spec::TypeKind::Map))
        return put(*type.element, shape.element, fmt::format("{}.as.items[{}]", value, index));
      for (const model::Field &field : shapes[shape.element].fields)
        if (field.name == "key" || field.name == "value")
          put(field.name == "key" ? *type.key : *type.element, field.shape,
              fmt::format("rbt_{}_at({}, {})", field.name, value, index));
        else
          putSimplest(field.shape);
    });
  }

  void putRecord(const spec::Type &type, const model::Shape &shape, const std::string &value) {
    for (const model::Field &field : shape.fields)
      if (const auto index = type.fieldIndex(field.name))
        put(*type.fields[*index].type, field.shape, fmt::format("{}.as.items[{}]", value, *index));
      else if (!type.is(spec::TypeKind::Record) && &field == &shape.fields.back())
        put(type, field.shape, value);
      else
        putSimplest(field.shape);
  }

  void putOptional(const spec::Type &type, const model::Shape &shape, const std::string &value) {
    code.line("rbt_put(!rbt_is_nil({}));", value);
    code.block(fmt::format("if (!rbt_is_nil({}))", value), [&] {
      put(type.is(spec::TypeKind::Optional) ? *type.element : type, shape.fields[1].shape, value);
    });
  }

  Code &code;
  const model::ShapeTable &shapes;
  std::set<model::ShapeId> open;
};

bool isScalarParameter(const Code &code, const Placement &placement) {
  return placement.plainRecipe && placement.paths[0].kind == Path::Kind::Parameter &&
         isScalar(code.type(placement.paths[0].type)) &&
         !placement.item.type->is(spec::TypeKind::Given) && !placement.item.type->isCollection();
}

} // namespace

void rejectIf(Code &code, const std::string &condition) {
  code.block(fmt::format("if ({})", condition), [&] {
    code.line("rbt_reject();");
    code.line("return;");
  });
}

void buildComputed(Code &code, CallSite &site, const Placement &placement,
                   const std::string &value) {
  const spec::Type &type = *placement.item.type;
  if (isScalarParameter(code, placement)) {
    const Path &path = placement.paths[0];
    const std::string &name = site.arguments[path.index] = code.fresh(path.name);
    code.line("{} = {};", code.declare(path.type, name),
              concreteScalar(code, std::get<placed::Directly>(placement.how).reader, value));
    if (type.is(spec::TypeKind::Integer))
      rejectIf(code, fmt::format("(rbt_int){} != {}", name, value));
    return;
  }
  WordWriter writer(code, code.shapes());
  const std::string boxed = code.fresh("argument");
  code.line("const rbt_value {} = {};", boxed, box(type, value));
  for (const model::Field &choice : llvm::drop_end(placement.fields))
    writer.putSimplest(choice.shape);
  writer.put(type, placement.fields.back().shape, boxed);
  const std::string rest = code.fresh("rest_of_input");
  code.line("const rbt_word *{} = rbt_input;", rest);
  rejectIf(code, "!(rbt_input = rbt_take_words())");
  Datum words;
  build(code, placement, site, words);
  code.line("rbt_input = {};", rest);
}

} // namespace rbt::emit
