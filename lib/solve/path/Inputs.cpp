#include "Inputs.h"

#include <bit>

namespace rbt::solve::path {
namespace {

using model::ShapeKind;
using model::TypeKind;

bool isIndirect(const model::Type &type) {
  return type.kind >= TypeKind::Pointer && type.kind <= TypeKind::RvalueReference;
}

bool holdsScalar(const model::Type &type, const model::Shape &shape) {
  if (shape.kind == ShapeKind::Real)
    return type.kind == TypeKind::Real && (type.bytes == 4 || type.bytes == 8);
  return shape.isScalar() && type.kind >= TypeKind::Bool && type.kind <= TypeKind::Enum &&
         type.kind != TypeKind::Real && type.bytes > 0 && type.bytes <= 8;
}

Term termOfWord(const model::Shape &shape, const Term &like, model::Word word) {
  if (shape.kind == ShapeKind::Real && like.width() == 32)
    word = std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(word)));
  return numberLike(like, word);
}

model::Word wordOf(const model::Shape &shape, const llvm::APInt &bits) {
  if (shape.kind == ShapeKind::Real && bits.getBitWidth() == 32)
    return std::bit_cast<model::Word>(static_cast<double>(bits.bitsToFloat()));
  return shape.isSigned ? bits.getSExtValue() : bits.getZExtValue();
}

void addLikenesses(const InputPart &part, std::vector<Term> &own, std::vector<Term> &ofElements) {
  if (part.term && part.shape->kind == ShapeKind::Choice) {
    own.push_back(part.nearest.word == 1 ? *part.term : negate(*part.term));
  } else if (part.term) {
    const model::Word word = part.shape->isScalar() ? part.nearest.word : part.nearest.items.size();
    own.push_back(equal(*part.term, termOfWord(*part.shape, *part.term, word)));
  }
  const bool isSequence = part.shape->kind == ShapeKind::Sequence;
  // An element that the nearest input lacks has nothing to be like.
  for (const InputPart &item :
       llvm::ArrayRef(part.items)
           .take_front(isSequence ? part.nearest.items.size() : part.items.size()))
    addLikenesses(item, isSequence ? ofElements : own, ofElements);
}

/// A member that the contract renames has its position, from 1, as the field's index.
const std::string &memberNameOf(const model::Type &owner, const model::Field &field) {
  return field.index > 0 && field.index <= owner.members.size()
             ? owner.members[field.index - 1].name
             : field.name;
}

} // namespace

Term isWithinBounds(const model::Shape &shape, const Term &bits) {
  const Term wide = resize(bits, 64, shape.isSigned);
  const Term least = numberLike(wide, shape.least);
  const Term greatest = numberLike(wide, shape.greatest);
  return shape.isSigned ? least <= wide && wide <= greatest
                        : z3::ule(least, wide) && z3::ule(wide, greatest);
}

Inputs::Inputs(Encoding &encoding, const model::Program &program, const model::Function &function,
               const model::ShapeTable &shapes, model::ShapeId shape, const model::Value &nearest,
               unsigned elements)
    : encoding(encoding), program(program), function(function), shapes(shapes), elements(elements),
      partsLeft(64 + 8 * elements), root(untied(shape, nearest)) {
  for (const model::Field &field : root.shape->fields)
    root.items.push_back(untied(field.shape, nearest.items[root.items.size()]));
  // Scalars go first, since a long sequence can use up the parts.
  for (const bool scalars : {true, false}) {
    for (const auto [field, part] : llvm::zip(root.shape->fields, root.items)) {
      const auto place = part.shape->isScalar() == scalars ? locate(field) : std::nullopt;
      if (!place)
        continue;
      std::optional<Term> length;
      for (const auto [index, parameter] : llvm::enumerate(function.parameters))
        if (field.role == model::Role::Parameter && parameter.name == field.lengthName &&
            program.types[parameter.type].kind == TypeKind::Integer)
          if (const auto location = locateParameter(index))
            length = loadWide(*location, parameter.type);
      tie(part, place->first, place->second, length);
    }
  }
}

std::optional<Term> Inputs::valueOf(const model::Field &object, model::TypeKind kind) {
  const auto place = locate(object);
  if (!place || program.types[place->second].kind != kind)
    return std::nullopt;
  return loadWide(place->first, place->second);
}

std::optional<Inputs::Location> Inputs::locateParameter(std::size_t index) {
  const model::Parameter &parameter = function.parameters[index];
  const model::Type &type = program.types[parameter.type];
  const bool isObject = type.kind == TypeKind::Record || type.kind == TypeKind::Standard;
  const bool isPositional = encoding.function.arg_size() == function.parameters.size() &&
                            !encoding.function.getArg(index)->hasName();
  std::optional<Term> bits;
  for (const llvm::Argument &argument : encoding.function.args()) {
    const Term &value = encoding.arguments[argument.getArgNo()];
    // Clang passes a small record in registers that it names "p.coerce0" and "p.coerce1".
    if (argument.getName().starts_with(parameter.name + ".coerce"))
      bits = bits ? Term(z3::concat(resize(value, 64), *bits))
                  : resize(value, std::max(64U, value.width()));
    else if (argument.getName() != parameter.name &&
             !(isPositional && argument.getArgNo() == index))
      continue;
    else if (isObject && argument.getType()->isPointerTy())
      return Location{Address(value)};
    else if (!isObject && (type.kind != TypeKind::Real || value.width() == 8 * type.bytes))
      bits = resize(value, std::max<unsigned>(value.width(), 8 * type.bytes));
  }
  if (!bits || bits->width() < 8 * type.bytes)
    return std::nullopt;
  return Location{{}, bits};
}

std::optional<std::pair<Inputs::Location, model::TypeId>>
Inputs::locate(const model::Field &field) {
  if (field.role == model::Role::Parameter) {
    if (const auto location = locateParameter(field.index))
      return {{*location, function.parameters[field.index].type}};
  } else if (field.role == model::Role::Global) {
    const model::Global &global = program.globals[field.index];
    if (const llvm::GlobalValue *found =
            encoding.function.getParent()->getNamedValue(global.symbol);
        found && (global.isExternal || global.source == function.source))
      return {{{Address(encoding.constant(*found))}, global.type}};
  } else if (field.role == model::Role::Member && function.kind == model::FunctionKind::Method) {
    for (const llvm::Argument &argument : encoding.function.args())
      if (argument.getName() == "this")
        return locateMember({Address(encoding.arguments[argument.getArgNo()])}, *function.owner,
                            memberNameOf(program.types[*function.owner], field));
  }
  return std::nullopt;
}

std::optional<std::pair<Inputs::Location, model::TypeId>>
Inputs::locateMember(const Location &record, model::TypeId type, const std::string &name) {
  for (const model::Member &member : program.types[program.types[type].unqualified].members)
    if (member.name == name && !name.empty())
      return {{{record.address, record.bits, record.bitOffset + member.bitOffset, member.bitWidth},
               member.type}};
  return std::nullopt;
}

Term Inputs::load(const Location &location, model::TypeId type) {
  const unsigned width = location.bitWidth ? location.bitWidth : 8 * program.types[type].bytes;
  if (location.bits)
    return slice(*location.bits, location.bitOffset, width);
  const unsigned low = location.bitOffset % 8;
  return slice(encoding.memory.read(nullptr, *location.address + location.bitOffset / 8,
                                    (low + width + 7) / 8),
               low, width);
}

Term Inputs::loadWide(const Location &location, model::TypeId type) {
  return resize(load(location, type), encoding.formula.pointerBits, program.types[type].isSigned);
}

void Inputs::tie(InputPart &part, const Location &location, model::TypeId id,
                 const std::optional<Term> &length) {
  const model::Type &type = program.types[id];
  const model::Shape &shape = *part.shape;
  if (partsLeft == 0)
    return;
  --partsLeft;
  if (holdsScalar(type, shape)) {
    tieScalar(part, load(location, id));
  } else if (isIndirect(type)) {
    const Term pointer =
        location.bits ? slice(*location.bits, location.bitOffset, encoding.formula.pointerBits)
                      : encoding.memory.read(nullptr, *location.address + location.bitOffset / 8,
                                             encoding.formula.pointerBits / 8);
    if (!shape.isOptional || type.kind != TypeKind::Pointer)
      return tiePointee(part, pointer, type.target, length,
                        encoding.formula.context.bool_val(true));
    const model::ShapeId held = shape.fields[1].shape;
    part.term = isNonzero(pointer);
    part.items.push_back(untied(held, part.nearest.word == 1 ? part.nearest.items[0]
                                                             : model::simplestValue(shapes, held)));
    tiePointee(part.items[0], pointer, type.target, length, *part.term);
  } else if (type.kind == TypeKind::Array && shape.kind == ShapeKind::Sequence &&
             type.length >= shape.maxLength) {
    tieElements(part, location, type.target, length, type.length > shape.maxLength);
  } else if (type.kind == TypeKind::Record && !type.isUnion && shape.kind == ShapeKind::Record) {
    tieFields(part, location, id);
  } else if (type.kind == TypeKind::Standard && shape.kind == ShapeKind::Sequence &&
             location.address) {
    tieContainer(part, location, type);
  }
}

void Inputs::tieScalar(InputPart &part, const Term &bits) {
  const model::Shape &shape = *part.shape;
  part.term = bits;
  if (shape.kind == ShapeKind::Boolean) {
    constraints.emplace_back(z3::ule(bits, numberLike(bits, 1)));
  } else if (shape.kind == ShapeKind::Enumeration) {
    Term isNamed = bits.ctx().bool_val(false);
    for (const model::NamedInteger &enumerator : shape.enumerators)
      isNamed = either(isNamed, equal(bits, numberLike(bits, enumerator.value)));
    constraints.push_back(isNamed);
  } else if (shape.kind != ShapeKind::Real) {
    constraints.push_back(isWithinBounds(shape, bits));
  } else if (shape.finite) {
    constraints.emplace_back(
        z3::ult(magnitude(bits), number(bits.ctx(), infiniteMagnitude(bits.width()))));
  }
}

void Inputs::tiePointee(InputPart &part, const Term &pointer, model::TypeId target,
                        const std::optional<Term> &length, const Term &isPresent) {
  const model::Type &type = program.types[target];
  const std::size_t block = blocks.size();
  blocks.emplace_back(pointer, numberLike(pointer, type.bytes));
  constraints.emplace_back(z3::implies(
      isPresent, pointer == numberLike(pointer, (block + 1) << (pointer.width() == 64 ? 32 : 22))));
  const std::size_t constraintsBefore = constraints.size();
  if (part.shape->kind != ShapeKind::Sequence || type.kind == TypeKind::Standard ||
      (type.kind == TypeKind::Array && shapes[part.shape->element].isScalar())) {
    tie(part, {Address(pointer)}, target, length);
  } else {
    tieElements(part, {Address(pointer)}, target, length, true);
    const bool isString = !length && shapes[part.shape->element].least == 1;
    blocks[block].second =
        plus(resize(*part.term, encoding.formula.pointerBits), numberLike(pointer, isString)) *
        numberLike(pointer, std::max<std::uint64_t>(type.bytes, 1));
  }
  for (Term &constraint : llvm::drop_begin(constraints, constraintsBefore))
    constraint = either(negate(isPresent), constraint);
}

void Inputs::tieElements(InputPart &part, const Location &first, model::TypeId element,
                         const std::optional<Term> &length, bool mayBeString) {
  const model::Shape &shape = *part.shape;
  const model::Shape &held = shapes[shape.element];
  const Term count = length ? *length : encoding.formula.bits(16);
  const Term wide = resize(count, encoding.formula.pointerBits);
  part.term = count;
  part.length = length;
  constraints.emplace_back(z3::uge(wide, numberLike(wide, shape.minLength)) &&
                           z3::ule(wide, numberLike(wide, shape.maxLength)));

  // What a pointer to void refers to is bytes.
  const bool isVoid =
      program.types[element].kind == TypeKind::Void && held.isScalar() && held.bits == 8;
  const bool isString = mayBeString && !length && held.kind == ShapeKind::Character &&
                        held.least == 1 && holdsScalar(program.types[element], held);
  const std::size_t tied =
      std::min<std::size_t>(shape.maxLength, std::clamp<std::size_t>(part.nearest.items.size() + 1,
                                                                     elements, 4 * elements));
  for (std::size_t i = 0; i < tied && partsLeft > 0; ++i) {
    InputPart &item = part.items.emplace_back(
        untied(shape.element, i < part.nearest.items.size()
                                  ? part.nearest.items[i]
                                  : model::simplestValue(shapes, shape.element)));
    const Location location{first.address, first.bits,
                            first.bitOffset + 8 * i * program.types[element].bytes};
    const std::size_t constraintsBefore = constraints.size();
    if (isVoid)
      tieScalar(item, encoding.memory.read(nullptr, *first.address + i, 1));
    else
      tie(item, location, element, std::nullopt);
    for (Term &constraint : llvm::drop_begin(constraints, constraintsBefore))
      constraint = z3::implies(z3::ugt(wide, numberLike(wide, i)), constraint);
    if (isString && item.term)
      constraints.emplace_back(z3::implies(wide == numberLike(wide, i), !isNonzero(*item.term)));
  }
}

void Inputs::tieFields(InputPart &part, const Location &location, model::TypeId type) {
  for (const model::Field &field : part.shape->fields) {
    InputPart &item =
        part.items.emplace_back(untied(field.shape, part.nearest.items[part.items.size()]));
    std::optional<Term> length;
    if (const auto count = locateMember(location, type, field.lengthName);
        count && program.types[count->second].kind == TypeKind::Integer)
      length = loadWide(count->first, count->second);
    if (const auto member = locateMember(location, type, field.name))
      tie(item, member->first, member->second, length);
  }
}

/// libstdc++ starts a string with its data and size, and a vector with its two ends.
void Inputs::tieContainer(InputPart &part, const Location &location, const model::Type &type) {
  const bool isString = type.name == "basic_string" && type.bytes == 32;
  if ((!isString && (type.name != "vector" || type.bytes != 24)) || type.arguments.empty())
    return;
  const Address start = *location.address + location.bitOffset / 8;
  const Term data = encoding.memory.read(nullptr, start, 8);
  const Term second = encoding.memory.read(nullptr, start + 8, 8);
  const Term count = encoding.formula.bits(16);
  const Term size = resize(count, encoding.formula.pointerBits);
  constraints.emplace_back(
      second ==
      (isString ? size
                : Term(data + size * numberLike(size, program.types[type.arguments[0]].bytes))));
  constraints.emplace_back(data == numberLike(data, (blocks.size() + 1) << 32));
  blocks.emplace_back(data, numberLike(data, -1));
  tieElements(part, {Address(data)}, type.arguments[0], count, false);
  const Term width = numberLike(size, program.types[type.arguments[0]].bytes);
  part.length.reset();
  if (isString)
    part.length = second;
  else if (llvm::isPowerOf2_64(program.types[type.arguments[0]].bytes))
    part.length = z3::udiv(second - data, width);
}

Term Inputs::canBeBuilt(std::size_t order) const {
  z3::expr_vector all(encoding.formula.context);
  for (const Term &constraint : constraints)
    all.push_back(constraint);
  for (const Access &access : encoding.accesses)
    for (const auto &[base, size] : blocks)
      if (access.order < order && access.address.base.same(base))
        all.push_back(
            z3::implies(access.reached, isNonzero(base) && z3::ult(access.address.offset, size)));
  return z3::mk_and(all);
}

std::vector<Term> Inputs::likenesses() const {
  std::vector<Term> all;
  std::vector<Term> ofElements;
  addLikenesses(root, all, ofElements);
  all.insert(all.begin(), ofElements.rbegin(), ofElements.rend());
  return all;
}

model::Value Inputs::valueOf(const InputPart &part, const Query &query) const {
  const model::Shape &shape = *part.shape;
  model::Value value = part.nearest;
  if (part.term) {
    const model::Word word = wordOf(shape, *constantOf(query.valueOf(*part.term)));
    if (shape.kind == ShapeKind::Sequence)
      value.items.resize(word, model::simplestValue(shapes, shape.element));
    else
      value.word = word;
    if (shape.kind == ShapeKind::Choice) {
      value.items.assign(1, model::Value());
      if (word == 0)
        return value;
    }
  }
  for (const auto [item, result] : llvm::zip(part.items, value.items))
    result = valueOf(item, query);
  return value;
}

} // namespace rbt::solve::path
