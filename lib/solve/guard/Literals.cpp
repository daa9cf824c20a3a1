#include "Literals.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rbt::solve::guard {
namespace {

using spec::Expr;
using spec::ExprPtr;
using spec::Op;
using spec::TypeKind;

std::string escaped(spec::Integer code) {
  const auto byte = static_cast<char>(code);
  if (code != byte || !llvm::isPrint(byte))
    return fmt::format("\\{:03o}", code);
  return llvm::is_contained({'"', '\'', '\\'}, byte) ? std::string{'\\', byte} : std::string{byte};
}

std::string textOf(const spec::Type &type, const std::vector<ExprPtr> &parts) {
  std::string list;
  for (const auto &[index, part] : llvm::enumerate(parts))
    if (type.isString())
      list += escaped(part->integer);
    else
      list += (index == 0 ? "" : type.key && index % 2 ? " -> " : ", ") + part->text;
  switch (type.kind) {
  case TypeKind::Record: return "mk_" + type.name + "(" + list + ")";
  case TypeKind::Optional: return parts.empty() ? "nil" : list;
  case TypeKind::Sequence: return type.isString() ? '"' + list + '"' : "[" + list + "]";
  default: return type.key && parts.empty() ? "{->}" : "{" + list + "}";
  }
}

class LiteralReader {
public:
  LiteralReader(const z3::model &model, const Evaluator &evaluator)
      : model(model), evaluator(evaluator) {}

  ExprPtr read(const Value &value, const spec::Type &type) const {
    if (value.scalar)
      return readScalar(value, type);
    std::vector<ExprPtr> parts;
    for (const auto &[field, part] : llvm::zip(type.fields, value.fields))
      parts.push_back(read(part, *field.type));
    for (const Run &run : value.runs)
      readElements(run, type, parts);
    const Op op = type.is(TypeKind::Record)     ? Op::RecordOf
                  : type.is(TypeKind::Sequence) ? Op::SequenceOf
                  : type.is(TypeKind::Set)      ? Op::SetOf
                  : type.is(TypeKind::Map)      ? Op::MapOf
                  : parts.empty()               ? Op::Nil
                                                : Op::Wrap;
    return spec::makeExpr(op, &type, parts, textOf(type, parts), {});
  }

private:
  Term valueOf(const Term &term) const { return model.eval(term, true); }

  void readElements(const Run &run, const spec::Type &type, std::vector<ExprPtr> &parts) const {
    const spec::Integer count = integerOf(valueOf(run.count)).value();
    for (spec::Integer index = 0; index < count; ++index) {
      const Slot slot = run.at(integer(model.ctx(), index));
      if (!valueOf(slot.isPresent).is_true())
        continue;
      if (type.key)
        parts.push_back(read(slot.item.fields[0], *type.key));
      parts.push_back(read(type.key ? slot.item.fields[1] : slot.item, *type.element));
    }
  }

  ExprPtr readScalar(const Value &value, const spec::Type &type) const {
    const Term term = valueOf(value.term());
    if (term.is_bool())
      return spec::makeBool(term.is_true());
    Expr literal{.type = &type};
    if (term.is_real()) {
      literal.real = value.isNaN && valueOf(*value.isNaN).is_true() ? NAN : doubleOf(term);
      literal.text = fmt::to_string(literal.real);
      return std::make_shared<Expr>(std::move(literal));
    }
    const spec::Integer number = integerOf(term).value();
    if (type.is(TypeKind::Given))
      return readGiven(number, type);
    if (!type.is(TypeKind::Char))
      return spec::makeNumber(number, &type);
    literal.integer = number;
    literal.text = "'" + escaped(number) + "'";
    return std::make_shared<Expr>(std::move(literal));
  }

  ExprPtr readGiven(spec::Integer number, const spec::Type &type) const {
    ExprPtr name = spec::makeNumber(number);
    if (const spec::Integer index = number - Evaluator::firstName;
        index >= 0 && index < std::ssize(evaluator.givenNames)) {
      const std::string &bytes = evaluator.givenNames[index];
      name = std::make_shared<Expr>(
          Expr{.type = spec::stringType(), .text = '"' + bytes + '"', .bytes = bytes});
    }
    return spec::makeExpr(Op::Convert, &type, {name}, name->text, {});
  }

  const z3::model &model;
  const Evaluator &evaluator;
};

} // namespace

ExprPtr literalOf(const Value &value, const spec::Type &type, const z3::model &model,
                  const Evaluator &evaluator) {
  return LiteralReader(model, evaluator).read(value, type);
}

} // namespace rbt::solve::guard
