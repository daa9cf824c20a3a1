#include "pointers/PointerUses.h"

#include "pointers/NullGuards.h"
#include "pointers/ValueSources.h"

#include <clang/AST/ExprCXX.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using enum PointerNode::Fact;

/// A constant subscript beyond this is taken for an unknown one.
constexpr std::int64_t maxConstantOffset = 1 << 20;

bool pointsToCharacters(clang::QualType type) {
  if (!type->isPointerType())
    return false;
  const clang::QualType target = type->getPointeeType();
  const auto *alias = target->getAs<clang::TypedefType>();
  return target->isSpecificBuiltinType(clang::BuiltinType::Char_S) ||
         target->isSpecificBuiltinType(clang::BuiltinType::Char_U) || target->isWideCharType() ||
         (alias && alias->getDecl()->getName() == "wchar_t");
}

bool isSizeType(clang::QualType type, const clang::ASTContext &context) {
  return context.hasSameUnqualifiedType(type, context.getSizeType());
}

bool soundsLikeFree(llvm::StringRef name) {
  return name.contains_insensitive("free") || name.contains_insensitive("dealloc") ||
         name.contains_insensitive("realloc");
}

/// Whether the C library's function only writes through that argument.
bool onlyFills(llvm::StringRef name, std::size_t index) {
  static const std::set<llvm::StringRef> fillFirst = {"memset", "memcpy", "snprintf", "vsnprintf",
                                                      "fread"};
  return index == 0 && fillFirst.contains(name);
}

bool pointsToRecord(const Expr &pointer) {
  return pointer.getType()->isPointerType() && pointer.getType()->getPointeeType()->isRecordType();
}

class PointerUseFinder : public GuardListener {
public:
  PointerUseFinder(const Evaluation &evaluation, Declarations &declarations, PointerGraph &graph)
      : evaluation(evaluation), context(evaluation.function.getASTContext()),
        declarations(declarations), graph(graph), sources(evaluation, declarations) {}

  void run() {
    for (unsigned i = 0; i < evaluation.function.getNumParams(); ++i)
      if (evaluation.function.getParamDecl(i)->getType()->isPointerType())
        graph.nodes[parameterNode(declarations.keyOf(evaluation.function), i)].facts |= Defined;
    walkWithGuards(evaluation, *this);
    const llvm::SmallPtrSet<const clang::ValueDecl *, 1> nothingGuarded;
    const Surroundings start{nothingGuarded, nothingGuarded};
    here = &start;
    if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&evaluation.function))
      for (const clang::CXXCtorInitializer *initializer : constructor->inits())
        store(initializer->getAnyMember(), *initializer->getInit());
    // A call of the base's method may be a call of this one.
    if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&evaluation.function))
      for (const clang::CXXMethodDecl *overridden : method->overridden_methods())
        forwardParameters(declarations.keyOf(*overridden), declarations.keyOf(*method));
  }

private:
  void evaluated(const clang::Stmt &node, const Surroundings &surroundings) override {
    here = &surroundings;
    if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(&node)) {
      access(*subscript->getBase(), *subscript);
      offset(*subscript->getBase(), subscript->getIdx(), 1, true);
    } else if (const auto *unary = dyn_cast<clang::UnaryOperator>(&node)) {
      if (unary->getOpcode() == clang::UO_Deref)
        access(*unary->getSubExpr(), *unary);
      else if (unary->isIncrementDecrementOp())
        offset(*unary->getSubExpr(), nullptr, unary->isIncrementOp() ? 1 : -1, false);
    } else if (const auto *member = dyn_cast<clang::MemberExpr>(&node)) {
      if (member->isArrow())
        access(*member->getBase(), *member);
    } else if (const auto *binary = dyn_cast<clang::BinaryOperator>(&node)) {
      binaryOperator(*binary);
    } else if (const auto *call = dyn_cast<clang::CallExpr>(&node)) {
      called(*call);
    } else if (const auto *made = dyn_cast<clang::CXXConstructExpr>(&node)) {
      pass(made->getConstructor(), {made->getArgs(), made->getNumArgs()});
    } else if (const auto *deletion = dyn_cast<clang::CXXDeleteExpr>(&node)) {
      mark(*deletion->getArgument(), Freed | (deletion->isArrayForm() ? Indexed : 0U));
    } else if (const auto *result = dyn_cast<clang::ReturnStmt>(&node);
               result && result->getRetValue()) {
      flow(*result->getRetValue(), resultNode(declarations.keyOf(evaluation.function)), true, {});
    } else if (const auto *list = dyn_cast<clang::InitListExpr>(&node)) {
      initialise(*list);
    } else if (const auto *cast = dyn_cast<clang::CastExpr>(&node)) {
      converted(*cast);
    } else if (const auto *choice = dyn_cast<clang::SwitchStmt>(&node)) {
      if (hasCaseZero(*choice))
        testedForZero(*choice->getCond());
    }
  }

  void testedForZero(const Expr &value) override {
    for (const PointerRoot &root : sources.rootsOf(value))
      if (!root.moved)
        graph.nodes[root.node].facts |= TestedForNull;
    for (const Expr *pointer : sources.readThrough(value))
      for (const PointerRoot &root : sources.rootsOf(*pointer))
        graph.nodes[root.node].facts |= AsString;
  }

  void insistedOn(const Expr &pointer) override {
    for (const PointerRoot &root : sources.rootsOf(pointer))
      graph.nodes[root.node].facts |= NeedsObject;
  }

  bool hasCaseZero(const clang::SwitchStmt &choice) const {
    for (const auto *label = choice.getSwitchCaseList(); label; label = label->getNextSwitchCase())
      if (const auto *valued = dyn_cast<clang::CaseStmt>(label);
          valued && constantOf(valued->getLHS()) == 0)
        return true;
    return false;
  }

  std::optional<std::int64_t> constantOf(const Expr *number) const {
    Expr::EvalResult result;
    if (!number || number->isValueDependent() || !number->EvaluateAsInt(result, context))
      return std::nullopt;
    const std::optional<std::int64_t> value = result.Val.getInt().tryExtValue();
    return value > -maxConstantOffset && value < maxConstantOffset ? value : std::nullopt;
  }

  std::uint64_t elementBytes(const Expr &pointer) const {
    const clang::QualType target = pointer.getType()->getPointeeType();
    const bool sized = !target.isNull() && target->isObjectType() && !target->isIncompleteType() &&
                       !target->isDependentType() && target->isConstantSizeType();
    return sized ? context.getTypeSizeInChars(target).getQuantity() : 1;
  }

  bool isGuarded(const Expr &pointer, const PointerRoot &root) const {
    return here->guarded.contains(variableOf(pointer)) || here->guarded.contains(root.variable);
  }

  /// `facts` may hold NeedsObject, which counts only where the pointer may be null.
  void mark(const Expr &pointer, unsigned facts, std::uint64_t bytes = 0,
            const NodeNames &bounds = {}) {
    for (const PointerRoot &root : sources.rootsOf(pointer)) {
      PointerNode &node = graph.nodes[root.node];
      const unsigned dropped =
          (isGuarded(pointer, root) ? NeedsObject : 0U) | (root.moved ? MovedBack : 0U);
      node.facts |= facts & ~dropped;
      node.leastBytes = std::max(node.leastBytes, bytes);
      node.bounds.insert(bounds.begin(), bounds.end());
    }
  }

  void access(const Expr &pointer, const Expr &place) {
    Touch touch = evaluation.touchOf(place);
    // What the function has itself put there is no input.
    touch.reads &= dereferenced(place) != &pointer || llvm::isa<clang::ArraySubscriptExpr>(place) ||
                   !here->filled.contains(variableOf(pointer)) || sources.isStepped(pointer);
    const bool reinterpreted = elementBytes(pointer) > elementBytes(*pointer.IgnoreParenCasts());
    mark(pointer, NeedsObject | (touch.reads ? Read : 0U) | (touch.writes ? Written : 0U),
         reinterpreted ? elementBytes(pointer) : 0);
  }

  /// `amount` is null for ++ and --.
  void offset(const Expr &pointer, const Expr *amount, int sign, bool isSubscript) {
    if (!pointer.getType()->isPointerType())
      return;
    // (char *)member - offset finds the struct around a member.
    if (sign < 0 && elementBytes(pointer) == 1 && pointsToRecord(*pointer.IgnoreParenCasts()))
      return mark(pointer, Enclosed);
    const std::optional<std::int64_t> constant = amount ? constantOf(amount) : 1;
    const std::int64_t distance = constant.value_or(1) * sign;
    const std::uint64_t bytes =
        constant && distance >= 0 ? (distance + 1) * elementBytes(pointer) : 0;
    if (isSubscript && bytes > 0)
      return mark(pointer, 0, bytes);
    NodeNames bounds = amount ? sources.limitsOf(*amount) : NodeNames();
    if (here->loopCondition && bounds.empty())
      bounds = sources.limitsOf(*here->loopCondition);
    mark(pointer, Indexed | NeedsObject | (distance < 0 ? MovedBack : MovedForward),
         amount ? bytes : 0, bounds);
  }

  void binaryOperator(const clang::BinaryOperator &binary) {
    const Expr &left = *binary.getLHS();
    const Expr &right = *binary.getRHS();
    const clang::BinaryOperatorKind kind = binary.getOpcode();
    if (kind == clang::BO_Assign) {
      store(variableOf(left), right);
    } else if (left.getType()->isPointerType() && right.getType()->isPointerType()) {
      // Two pointers that are only tested for being equal may well be unrelated.
      if (binary.isRelationalOp() || kind == clang::BO_Sub ||
          (binary.isEqualityOp() && (sources.isStepped(left) || sources.isStepped(right))))
        shareArray(left, right);
    } else if (kind == clang::BO_Add || kind == clang::BO_AddAssign) {
      offset(left, &right, 1, false);
      offset(right, &left, 1, false);
    } else if (kind == clang::BO_Sub || kind == clang::BO_SubAssign) {
      offset(left, &right, -1, false);
    }
  }

  void shareArray(const Expr &left, const Expr &right) {
    const NodeNames lefts = sources.nodesOf(left);
    const NodeNames rights = sources.nodesOf(right);
    for (const auto &[ours, theirs] : {std::tie(lefts, rights), std::tie(rights, lefts)})
      for (const std::string &name : ours) {
        graph.nodes[name].sameArray.insert(theirs.begin(), theirs.end());
        graph.nodes[name].facts |= Indexed;
      }
  }

  void flow(const Expr &pointer, const std::string &to, bool stored,
            const std::map<std::string, NodeNames> &renamed) {
    for (const PointerRoot &root : sources.rootsOf(pointer)) {
      graph.flows.push_back({root.node, to, root.moved, isGuarded(pointer, root), stored, renamed});
      if (stored)
        graph.nodes[root.node].facts |= Escapes;
    }
  }

  void store(const clang::ValueDecl *variable, const Expr &value) {
    if (!value.getType()->isPointerType())
      return;
    if (!variable)
      return mark(value, Escapes);
    const std::string node = sources.nodeOf(*variable);
    if (!node.empty() && !llvm::isa<clang::ParmVarDecl>(variable))
      flow(value, node, true, sources.storedInMembers());
  }

  void initialise(const clang::InitListExpr &list) {
    const clang::RecordDecl *record = list.getType()->getAsRecordDecl();
    if (!record || record->isUnion() || list.isTransparent())
      return;
    const auto *withBases = dyn_cast<clang::CXXRecordDecl>(record);
    unsigned next = withBases ? withBases->getNumBases() : 0;
    for (const clang::FieldDecl *field : record->fields())
      if (!field->isUnnamedBitField() && next < list.getNumInits())
        store(field, *list.getInit(next++));
  }

  void converted(const clang::CastExpr &cast) {
    const clang::QualType from = cast.getSubExpr()->getType();
    if (cast.getCastKind() == clang::CK_PointerToIntegral)
      return mark(*cast.getSubExpr(), Escapes);
    if (cast.getCastKind() == clang::CK_BitCast && pointsToRecord(cast) &&
        pointsToRecord(*cast.getSubExpr()) && elementBytes(cast) > elementBytes(*cast.getSubExpr()))
      return mark(*cast.getSubExpr(), Enclosed);
    if (!from->isVoidPointerType() || !cast.getType()->isPointerType() ||
        cast.getType()->isVoidPointerType())
      return;
    const auto *parameter = llvm::dyn_cast_or_null<clang::ParmVarDecl>(variableOf(cast));
    if (!parameter || parameter->getDeclContext() != &evaluation.function)
      return;
    const model::TypeId type = declarations.typeId(cast.getType());
    model::PointerUse &use = declarations.described(evaluation.function)
                                 .parameters[parameter->getFunctionScopeIndex()]
                                 .use;
    use.castTo = use.castTo.value_or(type);
  }

  void called(const clang::CallExpr &call) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    if (!callee)
      mark(*call.getCallee(), Read | NeedsObject);
    // Projects release memory through hooks and libraries of their own.
    const clang::ValueDecl *named = callee ? callee : variableOf(*call.getCallee());
    if (named && named->getIdentifier() && !(callee && callee->isDefined()) &&
        soundsLikeFree(named->getName()))
      for (const Expr *argument : call.arguments())
        if (argument->getType()->isVoidPointerType())
          mark(*argument, Freed);
    const bool objectFirst = llvm::isa<clang::CXXOperatorCallExpr>(call) &&
                             llvm::isa_and_nonnull<clang::CXXMethodDecl>(callee);
    pass(callee, llvm::ArrayRef(call.getArgs(), call.getNumArgs()).drop_front(objectFirst));
  }

  void pass(const clang::FunctionDecl *callee, llvm::ArrayRef<const Expr *> arguments) {
    const auto isPointer = [](const Expr *argument) {
      return argument->getType()->isPointerType();
    };
    for (const Expr *argument : arguments)
      if (const auto *address = dyn_cast<clang::UnaryOperator>(argument->IgnoreParenCasts());
          address && address->getOpcode() == clang::UO_AddrOf)
        handOverCursor(*address->getSubExpr());
    if (llvm::none_of(arguments, isPointer))
      return;
    const bool isUsers = callee && declarations.isUsers(*callee);
    const std::size_t followed =
        isUsers ? std::min<std::size_t>(callee->getNumParams(), arguments.size()) : 0;
    const std::string key = isUsers ? declarations.keyOf(*callee) : "";
    std::map<std::string, NodeNames> renamed;
    for (std::size_t i = 0; i < followed; ++i)
      if (NodeNames nodes = sources.nodesOf(*arguments[i]); !nodes.empty())
        renamed[parameterNode(key, i)] = std::move(nodes);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!isPointer(arguments[i]))
        continue;
      if (i < followed && callee->getParamDecl(i)->getType()->isPointerType())
        flow(*arguments[i], parameterNode(key, i), false, renamed);
      else
        passToUnknown(callee, arguments, i);
      if (i < followed && !callee->isDefined())
        graph.nodes[parameterNode(key, i)].facts |= Declared;
    }
  }

  /// Whoever gets the address of a pointer may step it.
  void handOverCursor(const Expr &pointer) {
    if (pointer.getType()->isPointerType() &&
        pointer.getType()->getPointeeType()->isArithmeticType())
      mark(pointer, Indexed | MovedForward | guessedFacts(pointer));
  }

  static unsigned guessedFacts(const Expr &pointer) {
    return Read | NeedsObject |
           (pointer.getType()->getPointeeType().isConstQualified() ? 0U : Written);
  }

  /// A library's function is judged by its name and by the types of its arguments.
  void passToUnknown(const clang::FunctionDecl *callee, llvm::ArrayRef<const Expr *> arguments,
                     std::size_t index) {
    const Expr &pointer = *arguments[index];
    llvm::StringRef name = callee && callee->getIdentifier() ? callee->getName() : "";
    name.consume_front("__builtin_");
    if (name == "free" || name == "realloc" || name == "reallocarray")
      return mark(pointer, Freed);
    unsigned facts = guessedFacts(pointer);
    if (onlyFills(name, index) || (name.ends_with("scanf") && index >= callee->getNumParams()))
      facts &= ~Read;
    // In hook(context, buffer, size), the size is not the context's.
    if (!callee && pointer.getType()->isVoidPointerType() && index + 1 < arguments.size() &&
        arguments[index + 1]->getType()->isPointerType() &&
        !arguments[index + 1]->getType()->isVoidPointerType())
      return mark(pointer, facts);
    const bool formatted = callee && index >= callee->getNumParams() && !name.ends_with("scanf");
    if (formatted || name.starts_with("str") || name.starts_with("wcs"))
      facts |= pointsToCharacters(pointer.getType()) ? AsString | Indexed : 0U;
    if (formatted)
      return mark(pointer, facts & ~Written);
    const bool pointsToBytes =
        pointsToCharacters(pointer.getType()) || pointer.getType()->isVoidPointerType();
    const bool limitedString = (facts & AsString) && !(facts & Written);
    const auto *size = llvm::find_if(arguments.drop_front(index), [&](const Expr *argument) {
      return isSizeType(argument->getType(), context);
    });
    if (!pointsToBytes || limitedString || size == arguments.end()) {
      const bool isCxxLibrary = callee && callee->isInStdNamespace() && !callee->isExternC();
      facts |= pointsToCharacters(pointer.getType()) ? AsString | Indexed
               : isCxxLibrary                        ? Indexed
                                                     : 0U;
      if (index + 1 < arguments.size() && callee && !callee->isExternC() &&
          callee->isTemplateInstantiation() && arguments[index + 1]->getType() == pointer.getType())
        shareArray(pointer, *arguments[index + 1]);
      return mark(pointer, facts);
    }
    passBuffer(pointer, facts, {size, arguments.end()});
  }

  /// The sizes among the later arguments, as fread has two, multiply to the bytes that are used.
  void passBuffer(const Expr &pointer, unsigned facts, llvm::ArrayRef<const Expr *> later) {
    std::uint64_t bytes = 1;
    NodeNames bounds;
    for (const Expr *size : later) {
      if (!isSizeType(size->getType(), context))
        break;
      const std::optional<std::int64_t> constant = constantOf(size);
      bytes *= std::max<std::int64_t>(constant.value_or(0), 0);
      facts |= constant ? 0U : Indexed;
      bounds.merge(sources.limitsOf(*size));
    }
    mark(pointer, facts, bytes, bounds);
  }

  void forwardParameters(const std::string &from, const std::string &to) {
    std::map<std::string, NodeNames> renamed;
    for (unsigned i = 0; i < evaluation.function.getNumParams(); ++i)
      renamed[parameterNode(to, i)] = {parameterNode(from, i)};
    for (unsigned i = 0; i < evaluation.function.getNumParams(); ++i)
      if (evaluation.function.getParamDecl(i)->getType()->isPointerType())
        graph.flows.push_back(
            {.from = parameterNode(from, i), .to = parameterNode(to, i), .renamed = renamed});
  }

  const Evaluation &evaluation;
  clang::ASTContext &context;
  Declarations &declarations;
  PointerGraph &graph;
  const ValueSources sources;
  const Surroundings *here = nullptr;
};

} // namespace

void findPointerUses(const Evaluation &evaluation, Declarations &declarations,
                     PointerGraph &graph) {
  PointerUseFinder(evaluation, declarations, graph).run();
}

} // namespace rbt::instrument
