// Where the assertions and loop annotations of ACSL are checked.
#include "sites/SiteFinder.h"

#include "parse/Evaluation.h"

namespace rbt::instrument {
namespace {

void addHook(BodySites &found, const SiteKey &key, std::uint32_t anchor, std::string before,
             std::string after) {
  Site site;
  site.wrap(key, std::move(before), std::move(after));
  site.edits.front().line = anchor;
  found.add(key, std::move(site));
}

/// The condition that each turn starts with and the body, or no body for what is no loop.
std::pair<const clang::Expr *, const clang::Stmt *> partsOfLoop(const clang::Stmt &statement) {
  if (const auto *loop = llvm::dyn_cast<clang::ForStmt>(&statement))
    return {loop->getConditionVariable() ? nullptr : loop->getCond(), loop->getBody()};
  if (const auto *loop = llvm::dyn_cast<clang::WhileStmt>(&statement))
    return {loop->getConditionVariable() ? nullptr : loop->getCond(), loop->getBody()};
  const auto *loop = llvm::dyn_cast<clang::DoStmt>(&statement);
  return {nullptr, loop ? loop->getBody() : nullptr};
}

} // namespace

std::optional<std::uint32_t> SiteFinder::anchorBefore(clang::SourceLocation token) const {
  const Expansion &expansion = file.expansion;
  const auto offsetOf = [&](const AnnotationComment &comment) {
    return expansion.startOf(comment.nextToken);
  };
  if (atoms.logging != Logging::Typed || function.isConstexpr() || isInLambda ||
      !std::ranges::binary_search(expansion.comments, file.offsetOf(token), {}, offsetOf))
    return std::nullopt;
  return anchorAt(file.offsetOf(token), file.rangeOf(*writtenBody(function)));
}

void SiteFinder::hookAnnotations(const clang::Stmt &statement, bool inBlock) {
  const std::optional<std::uint32_t> anchor = anchorBefore(statement.getBeginLoc());
  if (!anchor)
    return;
  const SiteKey key{file.extentOf(statement), Layer::Annotation};
  const auto [condition, body] = partsOfLoop(statement);
  if (!body)
    return addHook(found, key, *anchor, inBlock ? " @C; " : "{ @C; ", inBlock ? "" : "}");
  // No initialiser, which a jump into the loop could not pass.
  addHook(found, key, *anchor, "{ @C; struct rbt_turn rbt_turn; rbt_turn.is_later = 0; ", "}");
  if (condition)
    addHook(found, {file.rangeOf(*condition), Layer::Turn}, *anchor + 1, "(@C, ", ")");
  else
    addHook(found, {file.extentOf(*body), Layer::Turn}, *anchor + 1, "{ @C; ", "}");
}

void SiteFinder::hookAnnotationsAtEnd(const clang::CompoundStmt &block) {
  const std::uint32_t end = file.offsetOf(block.getRBracLoc());
  if (const auto anchor = anchorBefore(block.getRBracLoc());
      anchor && (block.body_empty() || !valued.contains(block.body_back())))
    addHook(found, {{end, end + 1}, Layer::Annotation}, *anchor, " @C; ", "");
}

} // namespace rbt::instrument
