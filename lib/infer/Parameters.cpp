#include "Memo.h"
#include "rbt/infer/Names.h"
#include "rbt/infer/SystemCalls.h"

namespace rbt::infer {
namespace {

using model::Rank;
using model::TypeKind;

class RoleFinder {
public:
  RoleFinder(const Facts &facts, model::FunctionId id)
      : facts(facts), id(id), function(facts.function(id)), parameters(function.parameters),
        roles(parameters.size()) {}

  std::vector<ParameterRole> find() {
    std::vector<Extent> extents = extentsOf(facts, function);
    if (takesVariableArguments(facts.program, function))
      findPromise();
    for (const auto &[i, role] : llvm::enumerate(roles)) {
      role.extent = std::move(extents[i]);
      role.cursor = cursorAt(i);
      role.isOnlyLent = isOnlyLent(i);
      const model::ObjectUse &object = parameters[i].object;
      role.isOverwritten = object.overwritten && object.needed.empty() && !object.needsAll &&
                           !parameters[i].use.freed;
      role.mayBeNull = parameters[i].use.comparedWithNull ||
                       (function.kind == model::FunctionKind::Constructor &&
                        pointsTo(facts.program, parameters[i].type, facts.type(*function.owner)));
      if (role.kind == Kind::Plain)
        considerPath(i);
      if (role.kind == Kind::Plain)
        considerDescriptor(i);
    }
    return std::move(roles);
  }

private:
  using Kind = ParameterRole::Kind;

  const model::Type &typeOf(std::size_t i) const { return facts.type(parameters[i].type); }
  const model::Type &targetOf(std::size_t i) const { return pointeeOf(facts, parameters[i].type); }
  bool isCString(std::size_t i) const {
    return typeOf(i).kind == TypeKind::Pointer && isText(targetOf(i));
  }

  void decide(std::size_t i, Kind kind, Rank rank, std::string_view clause) {
    roles[i].kind = kind;
    roles[i].evidence = because(rank, function.place, "{} {}", parameters[i].name, clause);
  }

  /// The parameter that says which variable arguments follow.
  void findPromise() {
    std::optional<std::size_t> last, format, named;
    for (const auto &[i, parameter] : llvm::enumerate(parameters)) {
      if (isArgumentList(facts.program, parameter.type))
        continue;
      last = i;
      if (parameter.number.countsArguments && typeOf(i).kind == TypeKind::Integer)
        return decide(i, Kind::ArgumentCount, Rank::Code, "limits the loop that takes them");
      if (isCString(i) && parameter.use.asFormat)
        format = i;
      if (isCString(i) && suggests(parameter.name, Meaning::Format))
        named = i;
    }
    const auto formats = [&](model::FunctionId callee) {
      const model::Function &reached = facts.function(callee);
      return !hasBody(reached) &&
             (reached.name.ends_with("printf") || reached.name.ends_with("scanf"));
    };
    if (format)
      decide(*format, Kind::PrintfFormat, Rank::Code, "is used as printf's format is");
    else if (named)
      decide(*named,
             mayDo(facts, id, Deed::Formats, formats) ? Kind::PrintfFormat : Kind::OtherFormat,
             Rank::Name, "is named like a format");
    else if (last && isCString(*last))
      decide(*last, Kind::PrintfFormat, Rank::Convention, "is the string before the list");
    else if (last && typeOf(*last).kind == TypeKind::Integer &&
             suggests(parameters[*last].name, Meaning::Length))
      decide(*last, Kind::ArgumentCount, Rank::Name, "is named like a count");
  }

  void considerPath(std::size_t i) {
    const model::Type &type = facts.type(valueType(facts.program, parameters[i].type));
    const auto opens = [&](model::FunctionId callee) { return opensFiles(facts.function(callee)); };
    if (!isStandard(type, "basic_string") && !isStandard(type, "basic_string_view") &&
        !(type.kind == TypeKind::Pointer && isText(facts.type(type.target))))
      return;
    if (parameters[i].use.asPath)
      decide(i, Kind::Path, Rank::Code, "is opened as a file");
    else if (suggests(parameters[i].name, Meaning::Path) &&
             mayDo(facts, id, Deed::OpensFiles, opens))
      decide(i, Kind::Path, Rank::Name, "is named like a path, and a file is opened");
    else if (i == 0 && llvm::any_of(function.callees, opens) &&
             llvm::none_of(parameters, [](const auto &other) { return other.use.asPath; }))
      decide(i, Kind::Path, Rank::Convention, "comes first, and a file is opened");
  }

  void considerDescriptor(std::size_t i) {
    if (typeOf(i).kind != TypeKind::Integer)
      return;
    const auto usesOne = [&](model::FunctionId callee) {
      return isLibraryFunction(facts.function(callee),
                               "read write pread pwrite readv writev close fdopen fstat lseek "
                               "ftruncate mmap ioctl fcntl dprintf");
    };
    const bool isOnlyInt =
        typeOf(i).bytes == sizeof(int) &&
        std::ranges::count(parameters, parameters[i].type, &model::Parameter::type) == 1;
    if (parameters[i].number.asDescriptor)
      decide(i, Kind::Descriptor, Rank::Code, "is handed to the system as a descriptor");
    else if (isOnlyInt && parameters[i].use.escapes &&
             mayDo(facts, id, Deed::UsesDescriptors, usesOne))
      decide(i, Kind::Descriptor, Rank::Convention,
             "is handed on by address to code that uses a descriptor");
    else if ((suggests(parameters[i].name, Meaning::Descriptor) ||
              (isOnlyInt && function.name.ends_with("fd"))) &&
             mayDo(facts, id, Deed::UsesDescriptors, usesOne))
      decide(i, Kind::Descriptor, Rank::Name,
             "or its function is named for a descriptor, and one is used");
  }

  bool isOnlyLent(std::size_t i) const {
    const model::Parameter &parameter = parameters[i];
    const auto ends = [&](model::FunctionId callee) {
      const model::Function &reached = facts.function(callee);
      return !reached.inSystemHeader && !reached.parameters.empty() &&
             pointeeOf(facts, typeInUse(reached.parameters[0])).kind == TypeKind::Record &&
             endsObject(facts, callee);
    };
    if (parameter.stated.ownership != model::Ownership::Unstated)
      return targetOf(i).kind == TypeKind::Record &&
             parameter.stated.ownership == model::Ownership::Borrowed;
    const bool isOnlyReturned = !parameter.use.kept && function.returns.pointer.borrowed;
    return targetOf(i).kind == TypeKind::Record && !parameter.use.freed &&
           (!parameter.use.escapes || isOnlyReturned) &&
           (targetOf(i).isConst || !mayDo(facts, id, Deed::EndsObject, ends));
  }

  std::optional<Cursor> cursorAt(std::size_t i) const {
    const model::Parameter &pointer = parameters[i];
    const model::PointerUse &use = pointer.use;
    const bool isByAddress = typeOf(i).kind == TypeKind::LvalueReference ||
                             (use.read && !use.indexed && !use.escapes && use.leastLength < 2);
    const model::Type &element = facts.type(targetOf(i).target);
    if (!isByAddress || targetOf(i).kind != TypeKind::Pointer || !isScalar(element) ||
        i + 1 == parameters.size())
      return std::nullopt;
    // Or it is tested, and then counted down as the pointer moves on.
    const auto limitsIt = [&](std::size_t other) {
      const model::Parameter &count = parameters[other];
      return llvm::is_contained(use.elementLengths, count.name) ||
             (other == i + 1 && use.written && count.use.written && count.number.stepped &&
              count.number.tested);
    };
    const auto evidence = [&](std::string_view what) {
      const std::string &next = parameters[i + 1].name;
      return limitsIt(i + 1) ? because(Rank::Code, function.place,
                                       "{} limits how much is used of *{}", next, pointer.name)
                             : because(Rank::Name, function.place, "{} is named like the {} of *{}",
                                       next, what, pointer.name);
    };
    if (typeOf(i + 1).kind == TypeKind::Pointer && targetOf(i + 1).bytes == element.bytes &&
        targetOf(i + 1).kind == element.kind && !parameters[i + 1].number.measures &&
        (limitsIt(i + 1) || suggests(parameters[i + 1].name, Meaning::RangeEnd)))
      return Cursor{.end = i + 1, .evidence = evidence("end")};
    Cursor cursor{.evidence = evidence("length")};
    const bool isChanged = isReference(typeOf(i)) ? !targetOf(i).isConst : use.written;
    for (std::size_t next = i + 1; isChanged && next < std::min(parameters.size(), i + 3); ++next) {
      const model::Parameter &count = parameters[next];
      const bool isByValue = typeOf(next).kind == TypeKind::Integer;
      const bool isCountByAddress =
          (isReference(typeOf(next)) || (count.use.read && !count.use.indexed)) &&
          targetOf(next).kind == TypeKind::Integer;
      const bool isCount = limitsIt(next) || suggests(count.name, Meaning::Length) ||
                           suggests(count.name, Meaning::Capacity) ||
                           sharesWord(count.name, "left remaining available");
      if (!isCount || !(isCountByAddress || (isByValue && cursor.counts.empty())))
        break;
      cursor.counts.push_back(next);
      if (isByValue)
        break;
    }
    return cursor.counts.empty() ? std::nullopt : std::optional(cursor);
  }

  const Facts &facts;
  model::FunctionId id;
  const model::Function &function;
  const std::vector<model::Parameter> &parameters;
  std::vector<ParameterRole> roles;
};

} // namespace

std::vector<ParameterRole> parametersOf(const Facts &facts, model::FunctionId function) {
  const auto [known, isNew] = facts.memo().parameters.try_emplace(function);
  if (isNew)
    known->second = RoleFinder(facts, function).find();
  return known->second;
}

bool givesString(const Facts &facts, model::FunctionId id) {
  const model::Function &function = facts.function(id);
  const model::PointerUse &result = function.returns.pointer;
  // What only allocates as much as it is asked for gives room.
  return result.asString ||
         (result.capacities.empty() && !suggests(function.name, Meaning::Creates));
}

} // namespace rbt::infer
