// Which parameters say how much memory lies behind a function's pointers.
#include "Memo.h"
#include "rbt/infer/Names.h"

namespace rbt::infer {
namespace {

using model::Parameter;
using model::Rank;
using model::TypeKind;

class ExtentFinder {
public:
  ExtentFinder(const Facts &facts, const model::Function &function, std::size_t position)
      : facts(facts), function(function), parameters(function.parameters), position(position),
        pointer(parameters[position]), use(pointer.use), element(pointeeOf(facts, pointer.type)) {}

  Extent find() {
    if (const auto length = pointer.stated.length) {
      extent.length = *length;
      explain(Rank::Contract, *length, "is declared to be the length of");
      return extent;
    }
    if (!canBeBuffer())
      return {};
    findEnd();
    if (!extent.end)
      findLength();
    if (extent.length && use.written)
      findCapacity();
    if (extent.length && element.kind == TypeKind::Pointer)
      extent.elementLengths = first([&](std::size_t i) {
        return isAmong(use.elementLengths, i) && parameters[i].use.indexed &&
               pointeeOf(facts, parameters[i].type).kind == TypeKind::Integer;
      });
    for (std::size_t i = 0; i < parameters.size(); ++i)
      if (isInteger(i) && i != extent.length && i != extent.capacity)
        considerFactor(i);
    extent.isArgumentVector = extent.length && pointer.name == "argv";
    return extent;
  }

private:
  using Wanted = llvm::function_ref<bool(std::size_t)>;

  bool canBeBuffer() const {
    const bool isObject = element.kind == TypeKind::Record || element.kind == TypeKind::Standard;
    const bool isUserData = element.kind == TypeKind::Void && use.castTo && !use.indexed &&
                            pointeeOf(facts, *use.castTo).kind == TypeKind::Record;
    const bool isNamed =
        first([&](std::size_t i) { return isInteger(i) && namesThis(i); }).has_value();
    if (!isNamed && isWorkingMemory())
      return false;
    // In each(visit, context, flags), the context is only for the callback.
    if (element.kind == TypeKind::Void && position > 0 && !isNamed && !use.castTo &&
        pointeeOf(facts, parameters[position - 1].type).kind == TypeKind::Function &&
        (position + 1 == parameters.size() ||
         !(limitsThis(position + 1) || isCountName(parameters[position + 1].name))))
      return false;
    return facts.type(pointer.type).kind == TypeKind::Pointer &&
           element.kind != TypeKind::Function && element.isComplete && element.name != "_IO_FILE" &&
           !isUserData && !(isObject && use.backwards) &&
           (use.indexed || isNamed || (!isObject && (isByte(element) || mayBeArray())));
  }

  /// An `int *` that is never subscripted here may still be an array that is handed on.
  bool mayBeArray() const {
    return !isCountName(pointer.name) && !pointer.number.measures &&
           (use.escapes || use.leastLength > 0 || !use.bounds.empty() || element.isConst ||
            use.read == use.written) &&
           (element.kind != TypeKind::Pointer || element.isConst || !use.written);
  }

  std::optional<std::size_t> first(Wanted wanted) const {
    // What follows the pointer is likelier to be about it than what precedes it.
    for (std::size_t step = 1; step < parameters.size(); ++step)
      if (const std::size_t i = (position + step) % parameters.size(); wanted(i))
        return i;
    return std::nullopt;
  }

  static bool isCountName(const std::string &name) {
    return suggests(name, Meaning::Length) || suggests(name, Meaning::Capacity);
  }
  bool isInteger(std::size_t i) const {
    return facts.type(parameters[i].type).kind == TypeKind::Integer;
  }
  bool isAmong(const std::vector<std::string> &names, std::size_t i) const {
    return llvm::is_contained(names, parameters[i].name);
  }
  bool namesThis(std::size_t i) const { return namesLengthOf(parameters[i].name, pointer.name); }
  bool limitsThis(std::size_t i) const {
    return isAmong(use.lengths, i) || isAmong(use.capacities, i);
  }

  bool isConstantString() const { return use.asString && element.isConst; }

  bool seemsLength(std::size_t i) const {
    const std::string &name = parameters[i].name;
    const bool isMostOutput =
        i == position + 1 && use.written && !use.read && sharesWord(name, "max");
    return isInteger(i) &&
           (isCountName(name) ||
            (facts.type(parameters[i].type).alias == "size_t" &&
             (!isAmong(use.indices, i) || isMostOutput || (limitsThis(i) && isByte(element))) &&
             !suggests(name, Meaning::Index) && !suggests(name, Meaning::Cursor) &&
             !suggests(name, Meaning::Dimension)));
  }

  bool measuresAnother(std::size_t i) const {
    return llvm::any_of(parameters, [&](const Parameter &other) {
      return namesLengthOf(parameters[i].name, other.name);
    });
  }

  bool isLengthByAddress(std::size_t i) const {
    const Parameter &count = parameters[i];
    return facts.type(count.type).kind == TypeKind::Pointer &&
           pointeeOf(facts, count.type).kind == TypeKind::Integer && count.use.read &&
           !count.use.indexed && (limitsThis(i) || isCountName(count.name));
  }

  void findEnd() {
    extent.end = first([&](std::size_t i) {
      const Parameter &end = parameters[i];
      // As in move(from, to, n), which compares them only to see how they overlap.
      const bool isCounted = end.use.indexed && (end.use.read || end.use.written) &&
                             llvm::any_of(end.use.bounds, [&](const std::string &bound) {
                               return llvm::is_contained(use.bounds, bound);
                             });
      return i > position && !isCounted && facts.type(end.type).kind == TypeKind::Pointer &&
             pointeeOf(facts, end.type).unqualified == element.unqualified &&
             (isAmong(use.sameArrayAs, i) ||
              (i == position + 1 && use.indexed && !end.use.read && !end.use.written &&
               suggests(end.name, Meaning::RangeEnd)));
    });
    if (extent.end && isAmong(use.sameArrayAs, *extent.end))
      explain(Rank::Code, *extent.end, "is compared with");
    else if (extent.end)
      explain(Rank::Name, *extent.end, "is named like the end of");
  }

  void explain(Rank rank, std::size_t measure, std::string_view relation) {
    extent.evidence =
        because(rank, function.place, "{} {} {}", parameters[measure].name, relation, pointer.name);
  }

  bool chooseLength(Rank rank, std::string_view relation, Wanted wanted) {
    extent.length = first(wanted);
    if (extent.length && limitsThis(*extent.length))
      explain(Rank::Code, *extent.length, "limits how much is used of");
    else if (extent.length)
      explain(rank, *extent.length, relation);
    return extent.length.has_value();
  }

  /// The `last` of `i <= last` and the `high` of a quicksort are limits, but subscripts too.
  bool isPureLimit(std::size_t i) const {
    return (isInteger(i) || isLengthByAddress(i)) && limitsThis(i) && !isAmong(use.indices, i);
  }

  /// Of several limits, the length is the one that the others are checked against.
  bool isOutermostLimit(std::size_t i) const {
    return isPureLimit(i) && !first([&](std::size_t other) {
             return limitsThis(other) && isAmong(parameters[i].number.keptBelow, other);
           });
  }

  /// Whether it comes straight after another buffer, and limits that one.
  bool belongsToAnother(std::size_t i) const {
    return i > 0 && i - 1 != position && isAmong(parameters[i - 1].use.lengths, i);
  }

  /// As in digits(text, most): the text may well go on. A length that may be negative, to ask for
  /// strlen, is a length all the same.
  bool onlyCutsText(std::size_t i) const {
    return (isConstantString() && !(i == position + 1 && parameters[i].number.testedNegative)) ||
           (isText(element) && element.isConst && sharesWord(parameters[i].name, "max"));
  }

  /// As in convert(in, out, in_size, out_size): two buffers, and then their lengths in that order.
  bool startsPairedRun(std::size_t start) const {
    const auto isBytes = [&](std::size_t i) {
      return facts.type(parameters[i].type).kind == TypeKind::Pointer &&
             isByte(pointeeOf(facts, parameters[i].type));
    };
    // A bare `size` or `count` may be a factor.
    const auto isOwnLength = [&](std::size_t i) {
      return (isInteger(i) || isLengthByAddress(i)) && isCountName(parameters[i].name) &&
             !isWordFor(parameters[i].name, Meaning::Length);
    };
    return start + 3 < parameters.size() && isBytes(start) && isBytes(start + 1) &&
           pointeeOf(facts, parameters[start].type).isConst !=
               pointeeOf(facts, parameters[start + 1].type).isConst &&
           isOwnLength(start + 2) && isOwnLength(start + 3) &&
           !namesLengthOf(parameters[start + 2].name, parameters[start + 1].name) &&
           !namesLengthOf(parameters[start + 3].name, parameters[start].name);
  }
  bool isInPairedRun() const {
    return startsPairedRun(position) || (position > 0 && startsPairedRun(position - 1));
  }

  /// As in convert(state, in, out, n): working memory, which no length measures.
  bool isWorkingMemory() const {
    const auto isTyped = [&](std::size_t i) {
      return i < parameters.size() && facts.type(parameters[i].type).kind == TypeKind::Pointer &&
             isScalar(pointeeOf(facts, parameters[i].type));
    };
    return element.kind == TypeKind::Void && !element.isConst && use.lengths.empty() &&
           isTyped(position + 1) && isTyped(position + 2);
  }

  void findLength() {
    // In copy(to, to_size, from, n), code that never looks at to_size has the very fault to find.
    if (chooseLength(Rank::Name, "is named as the length of", [&](std::size_t i) {
          return (isInteger(i) || isLengthByAddress(i)) && namesThis(i);
        }))
      return;
    if (chooseLength(Rank::Convention,
                     "has the same place among the lengths as, among the buffers,",
                     [&](std::size_t i) { return i == position + 2 && isInPairedRun(); }))
      return;
    const auto isOwnLimit = [&](std::size_t i) { return limitsThis(i) && !belongsToAnother(i); };
    if (first([&](std::size_t i) { return belongsToAnother(i); }) && !first(isOwnLimit) &&
        use.written && chooseLength(Rank::Convention, "is a size, and follows", [&](std::size_t i) {
          return i == position + 1 && seemsLength(i) && !isAmong(use.indices, i) &&
                 !measuresAnother(i);
        }))
      return;
    // The sides of a table are all factors, unless one stands out.
    const bool isTable = use.multiplied && element.kind != TypeKind::Void;
    const auto isNext = [&](std::size_t i) {
      return !isTable && i == position + 1 && isPureLimit(i);
    };
    const auto isNextSize = [&](std::size_t i) { return isNext(i) && seemsLength(i); };
    const auto isSize = [&](std::size_t i) {
      return seemsLength(i) && isAmong(use.bounds, i) &&
             !(isConstantString() && (belongsToAnother(i) || measuresAnother(i)));
    };
    const auto isLimit = [&](std::size_t i) {
      return !isTable && isOutermostLimit(i) && !onlyCutsText(i);
    };
    const auto isNextLimit = [&](std::size_t i) { return isNext(i) && !onlyCutsText(i); };
    for (const Wanted wanted :
         std::initializer_list<Wanted>{isNextSize, isSize, isLimit, isNextLimit})
      if (chooseLength(Rank::Code, "is used in the subscripts of", wanted))
        return;
    if (isConstantString())
      return;
    // In (to, from, n) the length serves both pointers.
    std::size_t next = position + 1;
    while (next < parameters.size() &&
           facts.type(parameters[next].type).kind == TypeKind::Pointer && !isLengthByAddress(next))
      ++next;
    const bool isAdjacent = next == position + 1;
    if (chooseLength(Rank::Name, "looks like a length, and follows",
                     [&](std::size_t i) {
                       return i == next && !measuresAnother(i) &&
                              (seemsLength(i) || (isLengthByAddress(i) && isAdjacent));
                     }) ||
        (!use.indexed && !isByte(element)) ||
        chooseLength(Rank::Name, "looks like a length, and nothing else measures",
                     [&](std::size_t i) { return seemsLength(i) && !measuresAnother(i); }))
      return;
    // A callback's parameters have no names.
    chooseLength(Rank::Convention, "is the integer that follows", [&](std::size_t i) {
      return i == next && isAdjacent && isInteger(i) &&
             parameters[i].name == fmt::format("arg{}", i + 1);
    });
  }

  /// Of two lengths side by side, one is how much is used.
  void findCapacity() {
    const auto isCapacityName = [&](std::size_t i) {
      const std::string &name = parameters[i].name;
      return suggests(name, Meaning::Capacity) || sharesWord(name, "max") ||
             (element.kind != TypeKind::Void && sharesWord(name, "size"));
    };
    const std::size_t next = position + 1;
    if (next + 1 >= parameters.size() || (extent.length != next && extent.length != next + 1))
      return;
    for (const auto &[used, room] : {std::pair(next, next + 1), std::pair(next + 1, next)}) {
      const Parameter &count = parameters[used];
      const bool grows = count.use.read && count.use.written && !count.use.indexed &&
                         isAmong(use.bounds, used) && isAmong(count.number.keptBelow, room);
      const bool isNamed =
          isCapacityName(room) && !(isInteger(used) && isCapacityName(used)) &&
          (isLengthByAddress(used) || (isInteger(used) && suggests(count.name, Meaning::Length)));
      if (!isInteger(room) || !(grows || isNamed))
        continue;
      extent.length = used;
      extent.capacity = room;
      extent.evidence = because(
          grows ? Rank::Code : Rank::Name, function.place, "{} {} {}", count.name,
          grows ? "grows, and is checked against" : "is named like a length, beside the capacity",
          parameters[room].name);
    }
  }

  bool isFactorByName(std::size_t i) const {
    const std::string &name = parameters[i].name;
    if (extent.length && element.kind == TypeKind::Pointer)
      return isScalar(facts.type(element.target)) && !isByte(facts.type(element.target)) &&
             (suggests(name, Meaning::Dimension) || seemsLength(i));
    if (extent.length)
      return element.kind == TypeKind::Void && i == *extent.length + 1 && seemsLength(i) &&
             !measuresAnother(i);
    return !extent.end && (use.indexed || isByte(element)) && !use.asString &&
           suggests(name, Meaning::Dimension);
  }

  void considerFactor(std::size_t i) {
    const std::string &name = parameters[i].name;
    const bool isBound = isAmong(use.bounds, i);
    const bool measuresRows =
        extent.length && isAmong(use.elementLengths, i) && isScalar(facts.type(element.target));
    if (!isBound && !measuresRows && !isFactorByName(i))
      return;
    // Of two limits that nothing else tells apart, either may be the length, so both need room.
    // In search(a, low, high), a test against high alone is no check of low.
    const model::NumberUse &number = parameters[i].number;
    const bool isStart = facts.type(parameters[i].type).isSigned && !number.testedNegative;
    const bool isRival = (limitsThis(i) || isStart) && extent.length && isInteger(*extent.length) &&
                         !seemsLength(*extent.length) && !namesThis(*extent.length);
    Factor factor{i, Factor::Kind::Index, number.tested && !isRival};
    if (element.kind == TypeKind::Pointer)
      factor.kind = extent.length && !isBound ? Factor::Kind::Columns : Factor::Kind::Index;
    else if (isAmong(use.sides, i) || suggests(name, Meaning::Dimension) ||
             (element.kind == TypeKind::Void && suggests(name, Meaning::Length)))
      factor.kind = Factor::Kind::Side;
    extent.factors.push_back(factor);
    if (extent.evidence.reason.empty())
      explain(isBound ? Rank::Code : Rank::Name, i,
              isBound ? "is used in the subscripts of" : "is named like a side of");
  }

  const Facts &facts;
  const model::Function &function;
  const std::vector<Parameter> &parameters;
  std::size_t position;
  const Parameter &pointer;
  const model::PointerUse &use;
  const model::Type &element;
  Extent extent;
};

/// In hex(bytes, n, out), n says how much is read, and nothing says how much is written.
void findSources(const Facts &facts, const model::Function &function,
                 std::vector<Extent> &extents) {
  const std::vector<Parameter> &parameters = function.parameters;
  std::vector<std::size_t> lengths;
  for (const auto &[parameter, extent] : llvm::zip(parameters, extents))
    if (extent.length && parameter.use.read && !parameter.use.written &&
        facts.type(parameters[*extent.length].type).kind == TypeKind::Integer &&
        !llvm::is_contained(lengths, *extent.length))
      lengths.push_back(*extent.length);
  for (const auto &[parameter, extent] : llvm::zip(parameters, extents)) {
    const model::PointerUse &use = parameter.use;
    const bool isFilled = use.written && use.indexed && !use.freed &&
                          (!use.read || isText(pointeeOf(facts, parameter.type)));
    const bool isScaled = llvm::any_of(extent.factors, [&](const Factor &factor) {
      return !llvm::is_contained(lengths, factor.parameter);
    });
    if (isFilled && !extent.isMultiplied && !lengths.empty() && !extent.end && !isScaled &&
        (!extent.length || llvm::is_contained(lengths, *extent.length)))
      extent = {.sources = lengths,
                .evidence = because(Rank::Code, function.place,
                                    "{} is filled from what {} measures, and has no length itself",
                                    parameter.name, parameters[lengths[0]].name)};
  }
}

} // namespace

std::vector<Extent> extentsOf(const Facts &facts, const model::Function &function) {
  std::vector<Extent> extents(function.parameters.size());
  std::set<std::optional<std::size_t>> parts;
  for (const auto &[i, parameter] : llvm::enumerate(function.parameters)) {
    if (!parts.contains(i))
      extents[i] = ExtentFinder(facts, function, i).find();
    extents[i].isStrided = parameter.use.indexed && parameter.use.strided;
    extents[i].isMultiplied = parameter.use.indexed && parameter.use.multiplied;
    parts.insert({extents[i].end, extents[i].length, extents[i].capacity});
  }
  // What measures another buffer says nothing of one that has a length of its own.
  for (const auto &[parameter, extent] : llvm::zip(function.parameters, extents))
    if (extent.length || (parameter.use.asString && !parameter.use.written))
      std::erase_if(extent.factors,
                    [&](const Factor &factor) { return parts.contains(factor.parameter); });
  findSources(facts, function, extents);
  return extents;
}

} // namespace rbt::infer
