// Checks of indices, of the lengths of copies, and of what the standard containers demand.
#include "rbt/model/Containers.h"
#include "sites/Hazards.h"

#include <clang/Basic/Builtins.h>
#include <fmt/core.h>

namespace rbt::instrument {
namespace {

/// The name of a class of namespace std; else empty.
llvm::StringRef standardClassOf(clang::QualType type) {
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || !record->getIdentifier())
    return "";
  // Debug mode and the new ABI put the containers in namespaces inside std.
  const clang::DeclContext *scope = record->getDeclContext();
  while (scope->isNamespace() && !scope->isStdNamespace())
    scope = scope->getParent();
  return scope->isStdNamespace() ? record->getName() : "";
}

bool isStandardSequence(llvm::StringRef name) {
  const model::Container *container = model::containerNamed(name);
  return container && container->isIndexed;
}

/// Whether the array ends a struct that is reached through a pointer.
bool mayBeLongerThanDeclared(const clang::Expr &array, clang::ASTContext &context) {
  const clang::Expr *part = array.IgnoreParenImpCasts();
  if (!llvm::isa<clang::MemberExpr>(part) ||
      !part->isFlexibleArrayMemberLike(context, context.getLangOpts().getStrictFlexArraysLevel()))
    return false;
  for (const auto *member = llvm::cast<clang::MemberExpr>(part); member && !member->isArrow();
       member = llvm::dyn_cast<clang::MemberExpr>(part))
    part = member->getBase()->IgnoreParenImpCasts();
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(part);
  return !name || name->getDecl()->getType()->isReferenceType();
}

/// The members of a union lie over each other, so an array there may stand for all of it.
bool liesInUnion(const clang::Expr &array) {
  const auto *member = llvm::dyn_cast<clang::MemberExpr>(array.IgnoreParenImpCasts());
  const auto *field = member ? llvm::dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  return field && field->getParent()->isUnion();
}

} // namespace

std::optional<Site> HazardFinder::index(const clang::ArraySubscriptExpr &subscript) {
  const clang::Expr &array = *subscript.getBase()->IgnoreParenImpCasts();
  const clang::Expr &position = *subscript.getIdx();
  const bool isRow = subscript.getType()->isArrayType() && !enteredRows.contains(&subscript);
  const int spare = addressOnly.contains(&subscript) || isRow;
  enteredRows.insert(&array);
  const clang::ConstantArrayType *type = context.getAsConstantArrayType(array.getType());
  if (!type || !isPlainNumber(position) || context.getTypeSize(position.getType()) > 64)
    return std::nullopt;
  const auto length = static_cast<std::int64_t>(type->getZExtSize());
  const bool isLoose = mayBeLongerThanDeclared(array, file.context()) || liesInUnion(array);
  const std::optional<std::string> text = copyOf(array);
  if ((isLoose && length <= 1) || (isGeneric && !text) ||
      rangeOfValue(position, context).liesIn({0, length - 1 + spare}))
    return std::nullopt;
  Site site = siteFor(subscript, model::Hazard::Index, model::AtomOperator::Greater,
                      model::OperandKind::Signed);
  wrapOperand(
      site, position,
      fmt::format("rbt_at_most(@A, @P, {}, ", isLoose ? "RBT_LAST_MEMBER_INDEX" : "RBT_INDEX"),
      isGeneric ? fmt::format(", sizeof{0} / sizeof({0}[0]) - 1 + {1})", *text, spare)
                : fmt::format(", {})", length - 1 + spare));
  return site;
}

/// A text must stay in its array, and so must bytes whose number varies. A fixed number of them, or
/// any in a row of a table, may be meant to run on into the rest of the object.
std::optional<HazardFinder::Bound> HazardFinder::roomOf(const clang::Expr &pointer,
                                                        Copied copied) const {
  const clang::Expr &array = *pointer.IgnoreParenCasts();
  const bool isText = copied == Copied::Text;
  if (context.getAsConstantArrayType(array.getType())) {
    const std::int64_t bytes = context.getTypeSizeInChars(array.getType()).getQuantity();
    const bool isPart = llvm::isa<clang::MemberExpr>(array)
                            ? copied == Copied::FixedBytes
                            : !isText && !llvm::isa<clang::DeclRefExpr>(array);
    const bool isLoose = isPart || bytes == 0 || mayBeLongerThanDeclared(array, file.context()) ||
                         liesInUnion(array);
    return isLoose && bytes <= 1 ? std::nullopt : std::optional(Bound{bytes, isLoose});
  }
  std::uint64_t bytes = 0;
  return pointer.tryEvaluateObjectSize(bytes, file.context(), isText) && bytes > 0
             ? std::optional(Bound{bytes})
             : std::nullopt;
}

std::optional<Site> HazardFinder::copy(const clang::CallExpr &call) const {
  namespace builtin = clang::Builtin;
  const clang::FunctionDecl *callee = call.getDirectCallee();
  if (!callee || isGeneric || callee->hasBody() || call.getNumArgs() < 2)
    return std::nullopt;
  const unsigned id = callee->getBuiltinID();
  const auto isAny = [&](std::initializer_list<unsigned> ids) {
    return llvm::is_contained(ids, id);
  };
  const bool movesBytes = isAny({builtin::BImemcpy, builtin::BI__builtin_memcpy, builtin::BImemmove,
                                 builtin::BI__builtin_memmove, builtin::BImempcpy});
  const bool fills = isAny({builtin::BImemset, builtin::BI__builtin_memset});
  const bool pads = isAny({builtin::BIstrncpy, builtin::BI__builtin_strncpy, builtin::BIstpncpy});
  const bool appends = isAny({builtin::BIstrcat, builtin::BI__builtin_strcat});
  const bool copiesText =
      appends || isAny({builtin::BIstrcpy, builtin::BI__builtin_strcpy, builtin::BIstpcpy});
  if (!(copiesText || ((movesBytes || fills || pads) && call.getNumArgs() == 3)))
    return std::nullopt;

  const Copied copied = copiesText || pads                       ? Copied::Text
                        : call.getArg(2)->isEvaluatable(context) ? Copied::FixedBytes
                                                                 : Copied::Bytes;
  std::optional<Bound> room = roomOf(*call.getArg(0), copied);
  if (const auto source = movesBytes ? roomOf(*call.getArg(1), copied) : std::nullopt;
      source && (!room || source->most < room->most))
    room = source;
  if (!room)
    return std::nullopt;
  Site site = siteFor(call, model::Hazard::CopyLength, model::AtomOperator::Greater,
                      model::OperandKind::Signed);
  const char *operation = room->isOfLastMember ? "RBT_LAST_MEMBER_COPY" : "RBT_COPY";
  if (!copiesText) {
    const clang::Expr &length = *call.getArg(2);
    if (!isPlainNumber(length) || rangeOfValue(length, context).liesIn({0, room->most}))
      return std::nullopt;
    wrapOperand(site, length, fmt::format("rbt_at_most(@A, @P, {}, ", operation),
                fmt::format(", {})", room->most));
    return site;
  }
  const auto *literal = llvm::dyn_cast<clang::StringLiteral>(call.getArg(1)->IgnoreParenImpCasts());
  const std::optional<std::string> start = appends ? rereadOf(*call.getArg(0)) : "\"\"";
  if (!start || (literal && !appends && literal->getLength() < room->most))
    return std::nullopt;
  wrapOperand(site, *call.getArg(1), fmt::format("rbt_fitting(@A, @P, {}, ", operation),
              fmt::format(", {}, {})", *start, room->most));
  return site;
}

std::optional<Site> HazardFinder::element(const clang::CXXOperatorCallExpr &subscript) const {
  const clang::Expr &container = *subscript.getArg(0)->IgnoreImpCasts();
  const llvm::StringRef name = standardClassOf(container.getType());
  if (!isStandardSequence(name) || !context.getLangOpts().CPlusPlus11 ||
      !isPlainNumber(*subscript.getArg(1)) || subscript.isEvaluatable(context))
    return std::nullopt;
  const SiteKey key{file.rangeOf(subscript), Layer::Operation};
  const std::uint32_t inside = file.after(clang::tok::l_square, file.rangeOf(container).end);
  if (file.expansion.text[inside - 1] != '[' || file.expansion.text[key.range.end - 1] != ']')
    return std::nullopt;
  Site site = siteFor(subscript, model::Hazard::Container, model::AtomOperator::Greater,
                      model::OperandKind::Signed);
  site.open(key, fmt::format(" rbt_element(@A, @P, {:d}, (",
                             name == "basic_string" || addressOnly.contains(&subscript)));
  site.replace({inside - 1, inside}, "), (");
  site.replace({key.range.end - 1, key.range.end}, "))");
  return site;
}

std::optional<Site> HazardFinder::content(const clang::CallExpr &call) const {
  const clang::Expr *object = nullptr;
  const char *checker = "rbt_engaged";
  if (const auto *overloaded = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&call)) {
    object = overloaded->getArg(0)->IgnoreImpCasts();
    // Another instantiation may have a pointer there, and so no call at all.
    if (isGeneric && overloaded->getOperator() == clang::OO_Arrow)
      return std::nullopt;
    if (overloaded->getNumArgs() != 1 || standardClassOf(object->getType()) != "optional" ||
        !llvm::is_contained({clang::OO_Star, clang::OO_Arrow}, overloaded->getOperator()))
      return std::nullopt;
  } else {
    const auto *member = llvm::dyn_cast<clang::MemberExpr>(call.getCallee());
    if (!member || member->isImplicitAccess() || !member->getMemberDecl()->getIdentifier() ||
        !llvm::is_contained<llvm::StringRef>(
            {"front", "back", "pop_front", "pop_back", "top", "pop"},
            member->getMemberDecl()->getName()))
      return std::nullopt;
    object = member->getBase()->IgnoreImpCasts();
    const auto *smart = llvm::dyn_cast<clang::CXXOperatorCallExpr>(object);
    const llvm::StringRef name = standardClassOf(
        member->isArrow()
            ? object->getType()->getPointeeOrArrayElementType()->getCanonicalTypeInternal()
            : object->getType());
    if ((smart && smart->getOperator() == clang::OO_Arrow) ||
        !(isStandardSequence(name) ||
          llvm::is_contained<llvm::StringRef>({"list", "stack", "queue", "priority_queue"}, name)))
      return std::nullopt;
    checker = member->isArrow() ? "rbt_filled_at" : "rbt_filled";
  }
  if (!context.getLangOpts().CPlusPlus11)
    return std::nullopt;
  Site site = siteFor(call, model::Hazard::Container, model::AtomOperator::Equal,
                      model::OperandKind::Signed);
  wrapOperand(site, *object, fmt::format("{}(@A, @P, ", checker), ")");
  return site;
}

} // namespace rbt::instrument
