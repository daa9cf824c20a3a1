#include "Lengths.h"

#include "rbt/infer/Names.h"
#include "rbt/model/TypeTraits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace rbt::emit {
namespace {

using model::Parameter;
using model::TypeKind;

class ExtentFinder {
public:
  ExtentFinder(const Context &context, const std::vector<Parameter> &parameters,
               std::size_t position)
      : context(context), parameters(parameters), position(position), pointer(parameters[position]),
        element(context.type(context.type(pointer.type).target)) {}

  Extent find() const {
    if (!canBeBuffer())
      return {};
    Extent extent;
    extent.end = first([&](std::size_t i) { return isEnd(i); });
    if (!extent.end)
      extent.length = length();
    if (extent.length && pointer.use.written)
      findCapacity(extent);
    for (std::size_t i = 0; i < parameters.size(); ++i)
      if (isInteger(i) && i != extent.length && i != extent.capacity &&
          (isBound(i) || isFactorByName(i, extent)))
        extent.factors.push_back(i);
    return extent;
  }

private:
  bool canBeBuffer() const {
    const model::PointerUse &use = pointer.use;
    const bool isObject = element.kind == TypeKind::Record || element.kind == TypeKind::Standard;
    const bool isUserData = element.kind == TypeKind::Void && use.castTo && !use.indexed &&
                            context.type(context.type(*use.castTo).target).kind == TypeKind::Record;
    const bool isNamed =
        first([&](std::size_t i) {
          return isInteger(i) && infer::namesLengthOf(parameters[i].name, pointer.name);
        }).has_value();
    return context.type(pointer.type).kind == TypeKind::Pointer &&
           element.kind != TypeKind::Function && element.isComplete && element.name != "_IO_FILE" &&
           !isUserData && !(isObject && use.backwards) &&
           (use.indexed || isNamed || (!isObject && (isByte(element) || mayBeArray())));
  }

  /// An `int *` that is never subscripted here may still be an array that is handed on.
  bool mayBeArray() const {
    const model::PointerUse &use = pointer.use;
    return !suggests(pointer.name, infer::Meaning::Length) &&
           !suggests(pointer.name, infer::Meaning::Capacity) &&
           (use.escapes || use.leastLength > 0 || !use.bounds.empty() || element.isConst ||
            use.read == use.written) &&
           (element.kind != TypeKind::Pointer || element.isConst || !use.written);
  }

  std::optional<std::size_t> first(const std::function<bool(std::size_t)> &wanted) const {
    // What follows the pointer is likelier to be about it than what precedes it.
    for (std::size_t step = 1; step < parameters.size(); ++step)
      if (const std::size_t i = (position + step) % parameters.size(); wanted(i))
        return i;
    return std::nullopt;
  }

  bool isInteger(std::size_t i) const {
    return context.type(parameters[i].type).kind == TypeKind::Integer;
  }
  bool isBound(std::size_t i) const {
    return llvm::is_contained(pointer.use.bounds, parameters[i].name);
  }

  bool soundsLikeLength(std::size_t i) const {
    const std::string &name = parameters[i].name;
    return suggests(name, infer::Meaning::Length) || suggests(name, infer::Meaning::Capacity) ||
           (context.type(parameters[i].type).alias == "size_t" &&
            !suggests(name, infer::Meaning::Index) && !suggests(name, infer::Meaning::Cursor) &&
            !suggests(name, infer::Meaning::Dimension));
  }

  bool measuresAnother(std::size_t i) const {
    return llvm::any_of(parameters, [&](const Parameter &other) {
      return infer::namesLengthOf(parameters[i].name, other.name);
    });
  }

  bool isEnd(std::size_t i) const {
    const model::Type &type = context.type(parameters[i].type);
    return i > position && type.kind == TypeKind::Pointer &&
           context.type(type.target).unqualified == element.unqualified &&
           (llvm::is_contained(pointer.use.sameArrayAs, parameters[i].name) ||
            (i == position + 1 && pointer.use.indexed && !parameters[i].use.read &&
             !parameters[i].use.written && suggests(parameters[i].name, infer::Meaning::RangeEnd)));
  }

  /// Of two lengths side by side, one is how much is used.
  void findCapacity(Extent &extent) const {
    const auto isCapacity = [&](std::size_t i) {
      const std::string &name = parameters[i].name;
      return isInteger(i) &&
             (suggests(name, infer::Meaning::Capacity) || infer::sharesWord(name, "max") ||
              (element.kind != TypeKind::Void && infer::sharesWord(name, "size")));
    };
    const auto isUsed = [&](std::size_t i) {
      return !isCapacity(i) &&
             (isLengthByAddress(i) ||
              (isInteger(i) && suggests(parameters[i].name, infer::Meaning::Length)));
    };
    const std::size_t next = position + 1;
    if (next + 1 >= parameters.size() || (extent.length != next && extent.length != next + 1))
      return;
    for (const auto &[used, capacity] : {std::pair(next, next + 1), std::pair(next + 1, next)})
      if (isUsed(used) && isCapacity(capacity)) {
        extent.length = used;
        extent.capacity = capacity;
      }
  }

  bool isFactorByName(std::size_t i, const Extent &extent) const {
    const std::string &name = parameters[i].name;
    if (extent.length && element.kind == TypeKind::Pointer)
      return isScalar(context.type(element.target)) && !isByte(context.type(element.target)) &&
             (suggests(name, infer::Meaning::Dimension) || soundsLikeLength(i));
    if (extent.length)
      return element.kind == TypeKind::Void && i == *extent.length + 1 && soundsLikeLength(i) &&
             !measuresAnother(i);
    return !extent.end && (pointer.use.indexed || isByte(element)) && !pointer.use.asString &&
           suggests(name, infer::Meaning::Dimension);
  }

  std::optional<std::size_t> length() const {
    const auto isLength = [&](std::size_t i) { return isInteger(i) && soundsLikeLength(i); };
    if (const auto named = first([&](std::size_t i) {
          return (isInteger(i) || isLengthByAddress(i)) &&
                 infer::namesLengthOf(parameters[i].name, pointer.name);
        }))
      return named;
    if (const auto bound = first([&](std::size_t i) { return isLength(i) && isBound(i); }))
      return bound;
    if (pointer.use.asString && element.isConst)
      return std::nullopt;
    // In (dst, src, n) the length serves both pointers.
    std::size_t next = position + 1;
    while (next < parameters.size() &&
           context.type(parameters[next].type).kind == TypeKind::Pointer &&
           !isLengthByAddress(next))
      ++next;
    if (next < parameters.size() &&
        (isLength(next) || (isLengthByAddress(next) && next == position + 1)) &&
        !measuresAnother(next))
      return next;
    if (!pointer.use.indexed && !isByte(element))
      return std::nullopt;
    if (const auto any = first([&](std::size_t i) { return isLength(i) && !measuresAnother(i); }))
      return any;
    // A callback's parameters have no names.
    const bool isUnnamed = next == position + 1 && next < parameters.size() && isInteger(next) &&
                           parameters[next].name.starts_with("arg");
    return isUnnamed ? std::optional(next) : std::nullopt;
  }

  bool isLengthByAddress(std::size_t i) const {
    const model::Type &type = context.type(parameters[i].type);
    return type.kind == TypeKind::Pointer && context.type(type.target).kind == TypeKind::Integer &&
           parameters[i].use.read && !parameters[i].use.indexed &&
           (suggests(parameters[i].name, infer::Meaning::Length) ||
            suggests(parameters[i].name, infer::Meaning::Capacity));
  }

  const Context &context;
  const std::vector<Parameter> &parameters;
  std::size_t position;
  const Parameter &pointer;
  const model::Type &element;
};

void findProducts(const std::string &pointer, const std::vector<std::string_view> &statements,
                  Extent &extent) {
  const std::string subscript =
      "(^|[^[:alnum:]_.>])" + llvm::Regex::escape(pointer) + R"( *(\[[^]?]*|\+[ (]*[[:alnum:]_]*))";
  const llvm::Regex withNumber(subscript + R"(([0-9]u? *\*|[[:alnum:]_)] *\* *[0-9]))");
  const llvm::Regex ofVariables(subscript + R"([[:alpha:]_)] *\* *[[:alpha:]_(])");
  for (const std::string_view text : statements) {
    extent.isStrided |= withNumber.match(text);
    extent.isMultiplied |= ofVariables.match(text);
  }
}

/// The elements of `int m[n][k]` are given as one array.
bool hasVariableRows(const Context &context, const Parameter &parameter,
                     const std::vector<std::string_view> &statements) {
  const std::vector<std::string> &sides = parameter.use.bounds;
  const llvm::Regex twice("(^|[^[:alnum:]_.>])" + llvm::Regex::escape(parameter.name) +
                          R"(\[[^][]*\] *\[)");
  return isScalar(context.type(context.type(parameter.type).target)) &&
         ((sides.size() > 1 && sides[0] == sides[1]) ||
          llvm::any_of(statements, [&](std::string_view text) { return twice.match(text); }));
}

/// In hex(bytes, n, out), n says how much is read, and nothing says how much is written.
void findSources(const Context &context, const std::vector<Parameter> &parameters,
                 std::vector<Extent> &extents) {
  std::vector<std::size_t> lengths;
  for (const auto &[parameter, extent] : llvm::zip(parameters, extents))
    if (extent.length && parameter.use.read && !parameter.use.written &&
        context.type(parameters[*extent.length].type).kind == TypeKind::Integer &&
        !llvm::is_contained(lengths, *extent.length))
      lengths.push_back(*extent.length);
  for (const auto &[parameter, extent] : llvm::zip(parameters, extents)) {
    const model::PointerUse &use = parameter.use;
    const model::Type &element = context.type(context.type(parameter.type).target);
    const bool isFilled =
        use.written && use.indexed && !use.freed && (!use.read || isText(element));
    const bool isScaled = llvm::any_of(
        extent.factors, [&](std::size_t factor) { return !llvm::is_contained(lengths, factor); });
    if (isFilled && !extent.isMultiplied && !lengths.empty() && !extent.end && !isScaled &&
        (!extent.length || llvm::is_contained(lengths, *extent.length)))
      extent = {.sources = lengths};
  }
}

} // namespace

std::vector<Extent> extentsOf(const Context &context, const std::vector<Parameter> &parameters,
                              const std::vector<std::string_view> &statements) {
  std::vector<Extent> extents(parameters.size());
  std::set<std::optional<std::size_t>> parts;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!parts.contains(i))
      extents[i] = ExtentFinder(context, parameters, i).find();
    if (parameters[i].use.indexed) {
      findProducts(parameters[i].name, statements, extents[i]);
      extents[i].isMultiplied |= hasVariableRows(context, parameters[i], statements);
    }
    parts.insert({extents[i].end, extents[i].length, extents[i].capacity});
  }
  // What measures another buffer says nothing of one that has a length of its own.
  for (Extent &extent : extents)
    std::erase_if(extent.factors,
                  [&](std::size_t factor) { return extent.length && parts.contains(factor); });
  findSources(context, parameters, extents);
  return extents;
}

} // namespace rbt::emit
