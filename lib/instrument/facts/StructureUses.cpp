#include "facts/Finders.h"

#include <llvm/ADT/FoldingSet.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using clang::FieldDecl;
using clang::MemberExpr;
using llvm::dyn_cast;

const MemberExpr *fieldAccessAt(const Expr &expression) {
  const auto *member = dyn_cast<MemberExpr>(expression.IgnoreParenCasts());
  return member && llvm::isa<FieldDecl>(member->getMemberDecl()) ? member : nullptr;
}

const FieldDecl &fieldOf(const MemberExpr &access) {
  return *llvm::cast<FieldDecl>(access.getMemberDecl());
}

/// The same for expressions that are written the same.
unsigned spellingOf(const Expr &expression, const Evaluation &evaluation) {
  llvm::FoldingSetNodeID id;
  expression.IgnoreParenCasts()->Profile(id, evaluation.function.getASTContext(), true);
  return id.ComputeHash();
}

class LinkFinder : Definition {
public:
  explicit LinkFinder(const Definition &definition) : Definition(definition) {}

  void run() {
    evaluation.forEach([&](const clang::Stmt &node) {
      if (const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
          binary && binary->getOpcode() == clang::BO_Assign)
        assigned(*binary->getLHS(), *binary->getRHS());
    });
    for (const auto &[place, value] : stores) {
      if (!isLink(*place))
        continue;
      const Expr &owner = *place->getBase();
      for (const auto &[_, back] :
           llvm::make_range(links.equal_range({keyOf(*value), keyOf(owner)})))
        mirror(*place, *back);
      const MemberExpr *way = fieldAccessAt(owner);
      // a->next->previous = a
      if (way && isLink(*way) && keyOf(*way->getBase()) == keyOf(*value))
        mirror(*place, *way);
      // list->last->next = node; list->last = node
      else if (way && !isLink(*way) && storedAt.contains({keyOf(*way), keyOf(*value)}))
        graph.nodes[sources.nodeOf(fieldOf(*way))].facts |= UseNode::AppendedTo;
    }
  }

private:
  static bool isLink(const MemberExpr &access) {
    return access.getType()->isPointerType() &&
           access.getType()->getPointeeType()->getAsRecordDecl() == fieldOf(access).getParent();
  }

  unsigned keyOf(const Expr &expression) const { return spellingOf(expression, evaluation); }

  void assigned(const Expr &left, const Expr &value) {
    if (const MemberExpr *next = fieldAccessAt(value);
        next && isLink(*next) && placeOf(left) == placeOf(*next->getBase()))
      graph.nodes[sources.nodeOf(fieldOf(*next))].facts |= UseNode::Followed;
    const MemberExpr *place = fieldAccessAt(left);
    if (!place || !place->getType()->isPointerType() ||
        !place->getType()->getPointeeType()->isRecordType())
      return;
    stores.emplace_back(place, &value);
    storedAt.insert({keyOf(*place), keyOf(value)});
    if (isLink(*place))
      links.insert({{keyOf(*place->getBase()), keyOf(value)}, place});
  }

  void mirror(const MemberExpr &one, const MemberExpr &other) {
    const std::string first = sources.nodeOf(fieldOf(one)), second = sources.nodeOf(fieldOf(other));
    graph.nodes[first].relate(UseNode::Mirrors, {second});
    graph.nodes[second].relate(UseNode::Mirrors, {first});
  }

  std::vector<std::pair<const MemberExpr *, const Expr *>> stores;
  /// By the place and the value.
  std::set<std::pair<unsigned, unsigned>> storedAt;
  /// By the node that has the link, and the value.
  std::multimap<std::pair<unsigned, unsigned>, const MemberExpr *> links;
};

class VariantFinder : Definition {
public:
  explicit VariantFinder(const Definition &definition) : Definition(definition) {}

  /// A function that names one value of a tag is about that one throughout.
  void run() {
    std::set<Tag> named;
    evaluation.forEach([&](const clang::Stmt &node) {
      if (const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
          binary && (binary->isEqualityOp() || binary->getOpcode() == clang::BO_Assign))
        if (const std::optional<Tag> tag = tagOf(*binary->getLHS(), binary->getRHS());
            tag && !picksBranch(*binary))
          named.insert(*tag);
    });
    Tags throughout;
    for (auto at = named.begin(); at != named.end(); ++at)
      if ((at == named.begin() || std::prev(at)->first != at->first) &&
          (std::next(at) == named.end() || std::next(at)->first != at->first))
        throughout.push_back(*at);
    for (const clang::Stmt *root : evaluation.roots)
      walk(*root, throughout);
  }

private:
  /// The member of the struct that is written so, and its value.
  using Tag = std::pair<std::pair<const FieldDecl *, unsigned>, std::int64_t>;
  using Tags = std::vector<Tag>;

  std::optional<Tag> tagOf(const Expr &place, const Expr *value) const {
    const MemberExpr *tag = fieldAccessAt(place);
    const auto constant = tag && tag->getType()->isEnumeralType()
                              ? sources.constantOf(value, INT64_MAX)
                              : std::nullopt;
    return constant ? std::optional(
                          Tag{{&fieldOf(*tag), spellingOf(*tag->getBase(), evaluation)}, *constant})
                    : std::nullopt;
  }

  /// An assertion has nothing in the branch where it holds.
  bool picksBranch(const clang::BinaryOperator &test) const {
    const clang::Stmt *parent = evaluation.parentOf(test);
    while (llvm::isa_and_nonnull<clang::BinaryOperator>(parent))
      parent = evaluation.parentOf(*parent);
    const auto *branch = llvm::dyn_cast_or_null<clang::IfStmt>(parent);
    return test.getOpcode() == clang::BO_EQ && branch &&
           !llvm::isa<clang::NullStmt>(branch->getThen());
  }

  void addTested(const Expr &condition, Tags &tags) const {
    const auto *binary = dyn_cast<clang::BinaryOperator>(condition.IgnoreParenCasts());
    if (binary && binary->isLogicalOp()) {
      addTested(*binary->getLHS(), tags);
      addTested(*binary->getRHS(), tags);
    } else if (binary && binary->getOpcode() == clang::BO_EQ) {
      if (const std::optional<Tag> tag = tagOf(*binary->getLHS(), binary->getRHS()))
        tags.push_back(*tag);
    }
  }

  void walkCases(const clang::SwitchStmt &choice) {
    Tags tags;
    for (const clang::Stmt *statement : evaluatedChildren(*choice.getBody())) {
      if (llvm::isa<clang::SwitchCase>(statement))
        tags.clear();
      while (const auto *label = dyn_cast<clang::SwitchCase>(statement)) {
        if (const auto *valued = dyn_cast<clang::CaseStmt>(label))
          if (const std::optional<Tag> tag = tagOf(*choice.getCond(), valued->getLHS()))
            tags.push_back(*tag);
        statement = label->getSubStmt();
      }
      walk(*statement, tags);
    }
  }

  void walk(const clang::Stmt &node, const Tags &tags) {
    if (const auto *choice = dyn_cast<clang::SwitchStmt>(&node);
        choice && fieldAccessAt(*choice->getCond()) &&
        choice->getCond()->IgnoreParenCasts()->getType()->isEnumeralType())
      return walkCases(*choice);
    Tags tested;
    const auto *branch = dyn_cast<clang::IfStmt>(&node);
    if (branch && branch->getCond())
      addTested(*branch->getCond(), tested);
    if (!tested.empty()) {
      // What is known of other structs still holds.
      Tags others = tags;
      std::erase_if(others, [&](const Tag &tag) { return tag.first == tested[0].first; });
      llvm::append_range(tested, others);
      walk(*branch->getThen(), tested);
      if (branch->getElse())
        walk(*branch->getElse(), others);
      return;
    }
    if (const auto *access = dyn_cast<MemberExpr>(&node);
        access && fieldAccessAt(*access) && fieldOf(*access).getParent()->isUnion())
      if (const MemberExpr *variants = fieldAccessAt(*access->getBase()))
        for (const auto &[tag, value] : tags)
          if (tag.first->getParent() == fieldOf(*variants).getParent() &&
              tag.second == spellingOf(*variants->getBase(), evaluation))
            graph.nodes[sources.nodeOf(fieldOf(*variants))].variants.emplace(
                tag.first->getName(), value, fieldOf(*access).getName());
    for (const clang::Stmt *child : evaluatedChildren(node))
      walk(*child, tags);
  }
};

} // namespace

void findStructureUses(const Definition &definition) {
  LinkFinder(definition).run();
  VariantFinder(definition).run();
}

} // namespace rbt::instrument
