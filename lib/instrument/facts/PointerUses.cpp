#include "facts/Finders.h"
#include "facts/Library.h"
#include "facts/Measures.h"

#include <clang/AST/ExprCXX.h>

namespace rbt::instrument {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using enum UseNode::Fact;
using enum UseNode::Relation;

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

bool pointsToRecord(const Expr &pointer) {
  return pointer.getType()->isPointerType() && pointer.getType()->getPointeeType()->isRecordType();
}

class PointerUseFinder : public GuardListener, Definition {
public:
  explicit PointerUseFinder(const Definition &definition)
      : Definition(definition), context(evaluation.function.getASTContext()),
        measures(evaluation, sources) {}

  void run() {
    for (unsigned i = 0; i < evaluation.function.getNumParams(); ++i)
      if (evaluation.function.getParamDecl(i)->getType()->isPointerType())
        graph.nodes[parameterNode(declarations.keyOf(evaluation.function), i)].facts |= Defined;
    walkWithGuards(evaluation, *this);
    const llvm::SmallPtrSet<Place, 1> nothingGuarded;
    const llvm::SmallPtrSet<const clang::ValueDecl *, 1> nothingFilled;
    const Surroundings start{nothingGuarded, nothingFilled};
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
      offset(*subscript->getBase(), subscript->getIdx(), 1, *subscript);
    } else if (const auto *unary = dyn_cast<clang::UnaryOperator>(&node)) {
      if (unary->getOpcode() == clang::UO_Deref)
        access(*unary->getSubExpr(), *unary);
      else if (unary->isIncrementDecrementOp())
        offset(*unary->getSubExpr(), nullptr, unary->isIncrementOp() ? 1 : -1, *unary);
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
      mark(*deletion->getArgument(),
           Freed | Released | (deletion->isArrayForm() ? Indexed : Facts{0}));
    } else if (const auto *result = dyn_cast<clang::ReturnStmt>(&node);
               result && result->getRetValue()) {
      flow(*result->getRetValue(), resultNode(declarations.keyOf(evaluation.function)), true, {});
      noteAllocation(resultNode(declarations.keyOf(evaluation.function)), *result->getRetValue());
    } else if (const auto *list = dyn_cast<clang::InitListExpr>(&node)) {
      for (const auto &[field, value] : fieldsSetBy(*list))
        store(field, *value);
    } else if (const auto *cast = dyn_cast<clang::CastExpr>(&node)) {
      converted(*cast);
    } else if (const auto *choice = dyn_cast<clang::SwitchStmt>(&node)) {
      if (sources.hasCase(*choice, 0))
        testedForZero(*choice->getCond());
    }
  }

  void testedForZero(const Expr &value) override {
    // A smart pointer or a std::function.
    if (const auto *call = dyn_cast<clang::CXXMemberCallExpr>(&value);
        call && llvm::isa_and_nonnull<clang::CXXConversionDecl>(call->getMethodDecl()))
      testedForEmpty(*call->getImplicitObjectArgument());
    for (const PointerRoot &root : sources.rootsOf(value))
      if (!root.moved)
        graph.nodes[root.node].facts |= TestedForNull;
    for (const Expr *pointer : sources.readThrough(value))
      for (const PointerRoot &root : sources.rootsOf(*pointer))
        graph.nodes[root.node].facts |= AsString | (isInLoop(value) ? NeedsNul : Facts{0});
  }

  bool isInLoop(const clang::Stmt &node) const {
    const clang::Stmt *parent = evaluation.parentOf(node);
    return parent && (llvm::isa<clang::WhileStmt, clang::ForStmt, clang::DoStmt>(parent) ||
                      isInLoop(*parent));
  }

  void insistedOn(const Expr &pointer) override {
    for (const PointerRoot &root : sources.rootsOf(pointer))
      graph.nodes[root.node].facts |= NeedsObject;
  }

  void testedForEmpty(const Expr &holder) {
    for (const std::string &node : sources.nodesAt(holder))
      graph.nodes[node].facts |= TestedForNull;
  }

  std::uint64_t elementBytes(const Expr &pointer) const {
    const clang::QualType target = pointer.getType()->getPointeeType();
    const bool sized = !target.isNull() && target->isObjectType() && !target->isIncompleteType() &&
                       !target->isDependentType() && target->isConstantSizeType();
    return sized ? context.getTypeSizeInChars(target).getQuantity() : 1;
  }

  bool isGuarded(const Expr &pointer, const PointerRoot &root) const {
    return here->guarded.contains(placeOf(pointer)) || here->guarded.contains(root.place);
  }

  /// `facts` may hold NeedsObject, which counts only where the pointer may be null.
  void mark(const Expr &pointer, Facts facts, std::uint64_t bytes = 0, const NodeNames &bounds = {},
            const Measure &measure = {}) {
    for (const PointerRoot &root : sources.rootsOf(pointer)) {
      UseNode &node = graph.nodes[root.node];
      const Facts dropped =
          (isGuarded(pointer, root) ? NeedsObject : Facts{0}) | (root.moved ? MovedBack : Facts{0});
      node.facts |= (facts | measure.facts) & ~dropped;
      node.leastBytes = std::max(node.leastBytes, bytes);
      node.relate(Bounds, bounds);
      node.relate(Indices, measure.indices);
      node.relate(Sides, measure.sides);
      // The length of a part says nothing of the whole.
      if (!root.moved)
        node.relate(Lengths, measure.lengths);
    }
  }

  void access(const Expr &pointer, const Expr &place) {
    Touch touch = evaluation.touchOf(place);
    // What the function has itself put there is no input.
    touch.reads &= dereferenced(place) != &pointer || llvm::isa<clang::ArraySubscriptExpr>(place) ||
                   !here->filled.contains(variableOf(pointer)) || sources.isStepped(pointer);
    const bool reinterpreted = elementBytes(pointer) > elementBytes(*pointer.IgnoreParenCasts());
    mark(pointer,
         NeedsObject | (touch.reads ? Read : Facts{0}) | (touch.writes ? Modified : Facts{0}),
         reinterpreted ? elementBytes(pointer) : 0);
  }

  /// Whether `p + n` only marks where the array ends: nothing is reached through it.
  bool isEndMark(const Expr &sum, const Expr &amount) const {
    const clang::Stmt *parent = evaluation.parentOf(sum);
    const auto *binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(parent);
    const auto *declaration = llvm::dyn_cast_or_null<clang::DeclStmt>(parent);
    if (const auto *call = llvm::dyn_cast_or_null<clang::CallExpr>(parent))
      return llvm::any_of(call->arguments(), [&](const Expr *start) {
        return variableOf(*start) &&
               variableOf(*start) == variableOf(*llvm::cast<clang::BinaryOperator>(sum).getLHS());
      });
    if (binary && binary->getOpcode() != clang::BO_Assign)
      return binary->isComparisonOp();
    const clang::ValueDecl *end = binary ? variableOf(*binary->getLHS()) : nullptr;
    if (declaration)
      for (const clang::Decl *declared : declaration->decls())
        if (const auto *local = dyn_cast<clang::VarDecl>(declared);
            local && local->hasInit() && local->getInit()->IgnoreParenCasts() == &sum)
          end = local;
    if (llvm::isa_and_nonnull<clang::FieldDecl>(end))
      return llvm::isa_and_nonnull<clang::ParmVarDecl>(variableOf(amount));
    return end && !sources.isDereferenced(end) && sources.isCompared(end);
  }

  /// `amount` is null for ++ and --.
  void offset(const Expr &pointer, const Expr *amount, int sign, const Expr &whole) {
    if (!pointer.getType()->isPointerType())
      return;
    // (char *)member - offset finds the struct around a member.
    if (sign < 0 && elementBytes(pointer) == 1 && pointsToRecord(*pointer.IgnoreParenCasts()))
      return mark(pointer, Enclosed);
    const std::optional<std::int64_t> constant = amount ? sources.constantOf(amount) : 1;
    const std::int64_t distance = constant.value_or(1) * sign;
    const std::uint64_t bytes =
        constant && distance >= 0 ? (distance + 1) * elementBytes(pointer) : 0;
    if (llvm::isa<clang::ArraySubscriptExpr>(whole) && bytes > 0)
      return mark(pointer, 0, bytes);
    NodeNames bounds = amount ? sources.limitsOf(*amount) : NodeNames();
    if (here->loopCondition && bounds.empty())
      bounds = sources.limitsOf(*here->loopCondition);
    const auto *sum = dyn_cast<clang::BinaryOperator>(&whole);
    Measure measure;
    if (constant && distance == 1 && here->loopCondition && changedBy(whole) != &whole)
      measure = measures.ofLoop(*here->loopCondition);
    else if (!constant && sum && sum->getOpcode() == clang::BO_Add && isEndMark(whole, *amount))
      measure = measures.ofLength(*amount);
    else if (!constant && sign > 0 && !llvm::isa<clang::CompoundAssignOperator>(whole))
      measure = measures.ofSubscript(*amount);
    // The rows of `int m[n][k]` are given as one array.
    if (pointer.getType()->getPointeeType()->isVariableArrayType())
      measure = {.facts = Multiplied};
    mark(pointer, Indexed | NeedsObject | (distance < 0 ? MovedBack : MovedForward),
         amount ? bytes : 0, bounds, measure);
  }

  void binaryOperator(const clang::BinaryOperator &binary) {
    const Expr &left = *binary.getLHS();
    const Expr &right = *binary.getRHS();
    const clang::BinaryOperatorKind kind = binary.getOpcode();
    if (kind == clang::BO_Assign) {
      assign(left, right);
    } else if (left.getType()->isPointerType() && right.getType()->isPointerType()) {
      // Two pointers that are only tested for being equal may well be unrelated.
      if (kind == clang::BO_Sub ||
          (binary.isEqualityOp() && sources.isStepped(right) && !sources.isStepped(left)))
        shareArray(right, left);
      else if (binary.isRelationalOp() || (binary.isEqualityOp() && sources.isStepped(left)))
        shareArray(left, right);
    } else if (kind == clang::BO_Add || kind == clang::BO_AddAssign) {
      offset(left, &right, 1, binary);
      offset(right, &left, 1, binary);
    } else if (kind == clang::BO_Sub || kind == clang::BO_SubAssign) {
      offset(left, &right, -1, binary);
    } else if (const auto *distance = dyn_cast<clang::BinaryOperator>(left.IgnoreParenCasts());
               (kind == clang::BO_LT || kind == clang::BO_GE) && distance &&
               distance->getOpcode() == clang::BO_Sub && variableOf(*distance->getRHS()) &&
               !sources.isStepped(*distance->getRHS()) && sources.isStepped(*distance->getLHS())) {
      // at - start < n
      mark(*distance->getRHS(), 0, 0, {}, measures.ofLength(right));
    }
  }

  void shareArray(const Expr &earlier, const Expr &later) {
    const NodeNames starts = sources.nodesOf(earlier), ends = sources.nodesOf(later);
    for (const auto &[ours, theirs] : {std::tie(starts, ends), std::tie(ends, starts)})
      for (const std::string &name : ours) {
        graph.nodes[name].relate(SameArray, theirs);
        graph.nodes[name].facts |= Indexed;
      }
    for (const std::string &name : starts)
      graph.nodes[name].relate(Ends, ends);
  }

  void flow(const Expr &pointer, const std::string &to, bool stored,
            std::optional<std::size_t> renaming) {
    for (const PointerRoot &root : sources.rootsOf(pointer)) {
      graph.flows.push_back(
          {root.node, to, root.moved, isGuarded(pointer, root), stored, renaming});
      if (stored)
        graph.nodes[root.node].facts |= Escapes;
    }
  }

  std::size_t addRenaming(Renaming renaming) {
    graph.renamings.push_back(std::move(renaming));
    return graph.renamings.size() - 1;
  }

  std::size_t storedInMembers() {
    if (memberValues)
      return *memberValues;
    Renaming renaming;
    for (const auto &[variable, values] : sources.assignments())
      for (const Expr *value :
           llvm::isa<clang::FieldDecl>(variable) ? values : std::vector<const Expr *>()) {
        Origins origins = measures.originsOf(*value);
        Origins &known = renaming[sources.nodeOf(*variable)];
        for (const auto part :
             {&Origins::all, &Origins::indices, &Origins::limits, &Origins::lengths})
          (known.*part).merge(origins.*part);
      }
    return *(memberValues = addRenaming(std::move(renaming)));
  }

  void assign(const Expr &place, const Expr &value) {
    const Expr *pointer = dereferenced(place);
    store(variableOf(place), value,
          pointer && llvm::isa_and_nonnull<clang::ParmVarDecl>(variableOf(*pointer)));
    if (!value.getType()->isPointerType())
      return;
    if (!variableOf(place))
      for (const std::string &node : sources.nodesAt(place)) {
        for (const PointerRoot &root : sources.rootsOf(value))
          graph.flows.push_back({.from = root.node, .to = node, .stored = true, .carries = 0});
        noteAllocation(node, value);
      }
    // b->at = b->start, and b->end = b->start + n
    const auto *member = llvm::dyn_cast_or_null<clang::FieldDecl>(variableOf(place));
    for (const PointerRoot &root : member ? sources.rootsOf(value) : std::vector<PointerRoot>())
      if (const auto *start = llvm::dyn_cast_or_null<clang::FieldDecl>(root.place.getPointer());
          start && !root.place.getInt() && start->getParent() == member->getParent() &&
          start->getType()->isPointerType()) {
        const std::string node = sources.nodeOf(*member);
        graph.nodes[root.node].relate(SameArray, {node});
        graph.nodes[node].relate(SameArray, {root.node});
        if (root.moved)
          graph.nodes[root.node].relate(Ends, {node});
      }
  }

  void store(const clang::ValueDecl *variable, const Expr &value, bool isOutParameter = false) {
    if (!value.getType()->isPointerType())
      return;
    if (!variable)
      return mark(value, Escapes | (isOutParameter ? Facts{0} : Stored));
    const std::string node = sources.nodeOf(*variable);
    if (node.empty() || llvm::isa<clang::ParmVarDecl>(variable))
      return;
    flow(value, node, true, storedInMembers());
    mark(value, Stored);
    noteAllocation(node, value);
    if (value.getType()->isFunctionPointerType())
      findHooks(node, value, declarations, graph);
  }

  /// The factors of a size that are variables. False if it is no plain product.
  bool addFactors(const Expr &size, std::vector<const Expr *> &factors) const {
    const auto *product = dyn_cast<clang::BinaryOperator>(size.IgnoreParenCasts());
    if (product && product->getOpcode() == clang::BO_Mul)
      return addFactors(*product->getLHS(), factors) && addFactors(*product->getRHS(), factors);
    // realloc(b->data, b->room + more), and then b->room += more
    if (product && product->getOpcode() == clang::BO_Add && sources.isStepped(*product->getLHS()))
      return addFactors(*product->getLHS(), factors);
    if (placeOf(size).getPointer() && !sources.constantOf(&size))
      factors.push_back(&size);
    return placeOf(size).getPointer() || sources.constantOf(&size);
  }

  /// The members, too, that the function gives the same variable.
  void noteAllocation(const std::string &node, const Expr &pointer) {
    std::vector<const Expr *> values = sources.valuesOf(placeOf(pointer));
    values.push_back(&pointer);
    for (const Expr *value : values) {
      std::vector<const Expr *> factors;
      const auto *call = dyn_cast<clang::CallExpr>(value->IgnoreParenCasts());
      const auto *made = dyn_cast<clang::CXXNewExpr>(value->IgnoreParenCasts());
      const bool isProduct =
          made ? made->getArraySize() && addFactors(**made->getArraySize(), factors)
               : call && takesSizeForMemory(*call) &&
                     llvm::all_of(call->arguments(), [&](const Expr *size) {
                       return !size->getType()->isIntegerType() || addFactors(*size, factors);
                     });
      for (const Expr *factor : isProduct ? factors : std::vector<const Expr *>()) {
        NodeNames holders = sources.integersAt(*factor);
        for (const Expr *copy : sources.copiesOf(variableOf(*factor)))
          holders.merge(sources.integersAt(*copy));
        graph.nodes[node].relate(factors.size() == 1 ? Capacities : Sides, holders);
      }
    }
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
    // Where no code shows what a hook or another library does, its name is all there is.
    const clang::ValueDecl *named = callee ? callee : variableOf(*call.getCallee());
    if (named && named->getIdentifier() && !(callee && callee->isDefined()) &&
        soundsLikeFree(named->getName()))
      for (const Expr *argument : call.arguments())
        if (argument->getType()->isVoidPointerType())
          mark(*argument, Freed | Released);
    for (const std::string &hook : callee ? NodeNames() : sources.hooksOf(call))
      for (const Expr *argument : call.arguments())
        if (argument->getType()->isVoidPointerType())
          for (const PointerRoot &root : sources.rootsOf(*argument))
            graph.flows.push_back(
                {.from = root.node, .to = argumentNode(hook), .carries = Freed | Released});
    if (const auto *operation = dyn_cast<clang::CXXOperatorCallExpr>(&call);
        operation && operation->isComparisonOp() && call.getArg(1)->getType()->isNullPtrType())
      testedForEmpty(*call.getArg(0));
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
    Renaming renamed;
    for (std::size_t i = 0; i < followed; ++i) {
      renamed[parameterNode(key, i)] = measures.originsOf(*arguments[i]);
      if (const NodeNames inner = pointeesOf(*arguments[i]); !inner.empty())
        renamed[pointeeNode(parameterNode(key, i))] = {inner, inner, {}, inner};
    }
    const auto renaming = followed ? std::optional(addRenaming(std::move(renamed))) : std::nullopt;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!isPointer(arguments[i]))
        continue;
      if (i < followed && callee->getParamDecl(i)->getType()->isPointerType())
        passToParameter(*arguments[i], parameterNode(key, i), *renaming);
      else
        passToUnknown(callee, arguments, i);
      if (i < followed && !callee->isDefined())
        graph.nodes[parameterNode(key, i)].facts |= Declared;
    }
  }

  /// The nodes of the pointer or integer that an argument points to.
  NodeNames pointeesOf(const Expr &argument) const {
    const clang::QualType target = argument.getType()->getPointeeType();
    if (target.isNull() ||
        !(target->isPointerType() || (target->isIntegerType() && !target->isAnyCharacterType())))
      return {};
    if (const auto *address = dyn_cast<clang::UnaryOperator>(argument.IgnoreParenCasts());
        address && address->getOpcode() == clang::UO_AddrOf)
      return sources.nodesOf(*address->getSubExpr());
    NodeNames inner;
    for (const PointerRoot &root : sources.rootsOf(argument))
      if (root.place.getPointer() && !root.place.getInt())
        inner.insert(pointeeNode(root.node));
    return inner;
  }

  void passToParameter(const Expr &argument, const std::string &parameter, std::size_t renaming) {
    flow(argument, parameter, false, renaming);
    if (argument.getType()->isFunctionPointerType())
      findHooks(parameter, argument, declarations, graph);
    if (!argument.getType()->getPointeeType()->isPointerType())
      return;
    const bool isGuarded = here->guarded.contains(Place(variableOf(argument), true));
    for (const std::string &inner : pointeesOf(argument))
      graph.flows.push_back(
          {.from = inner,
           .to = pointeeNode(parameter),
           .guarded = isGuarded,
           .renaming = renaming,
           .carries =
               Freed | Released | (variableOf(argument) ? TestedForNull | NeedsObject : Facts{0})});
  }

  /// Whoever gets the address of a pointer may step it.
  void handOverCursor(const Expr &pointer) {
    if (pointer.getType()->isPointerType() &&
        pointer.getType()->getPointeeType()->isArithmeticType())
      mark(pointer, Indexed | MovedForward | guessedFacts(pointer));
  }

  static Facts guessedFacts(const Expr &pointer) {
    return Read | NeedsObject |
           (pointer.getType()->getPointeeType().isConstQualified() ? Facts{0} : Modified);
  }

  /// A library's function is judged by its name and by the types of its arguments.
  void passToUnknown(const clang::FunctionDecl *callee, llvm::ArrayRef<const Expr *> arguments,
                     std::size_t index) {
    const Expr &pointer = *arguments[index];
    llvm::StringRef name = callee && callee->getIdentifier() ? callee->getName() : "";
    name.consume_front("__builtin_");
    if (releasesFirst(callee))
      return mark(pointer, Freed | Released);
    Facts facts = guessedFacts(pointer);
    if ((index == 0 && fillsFirst(callee)) ||
        (name.ends_with("scanf") && index >= callee->getNumParams()))
      facts &= ~Read;
    // In hook(context, buffer, size), the size is not the context's.
    if (!callee && pointer.getType()->isVoidPointerType() && index + 1 < arguments.size() &&
        arguments[index + 1]->getType()->isPointerType() &&
        !arguments[index + 1]->getType()->isVoidPointerType())
      return mark(pointer, facts);
    const bool formatted = callee && index >= callee->getNumParams() && !name.ends_with("scanf");
    if (formatted || name.starts_with("str") || name.starts_with("wcs"))
      facts |= pointsToCharacters(pointer.getType()) ? AsString | Indexed : Facts{0};
    const bool isLimited =
        !formatted && llvm::any_of(arguments.drop_front(index), [&](const Expr *argument) {
          return isSizeType(argument->getType(), context);
        });
    if (!isLimited && pointsToCharacters(pointer.getType()))
      facts |= NeedsNul;
    if (formatted)
      return mark(pointer, facts & ~Modified);
    const bool pointsToBytes =
        pointsToCharacters(pointer.getType()) || pointer.getType()->isVoidPointerType();
    const bool limitedString = (facts & AsString) && !(facts & Modified);
    const auto *size = llvm::find_if(arguments.drop_front(index), [&](const Expr *argument) {
      return isSizeType(argument->getType(), context);
    });
    if (!pointsToBytes || limitedString || size == arguments.end()) {
      const bool isCxxLibrary = callee && callee->isInStdNamespace() && !callee->isExternC();
      facts |= pointsToCharacters(pointer.getType()) ? AsString | Indexed
               : isCxxLibrary                        ? Indexed
                                                     : Facts{0};
      if (index + 1 < arguments.size() && callee && !callee->isExternC() &&
          callee->isTemplateInstantiation() && arguments[index + 1]->getType() == pointer.getType())
        shareArray(pointer, *arguments[index + 1]);
      return mark(pointer, facts);
    }
    passBuffer(pointer, facts, {size, arguments.end()});
  }

  /// The sizes among the later arguments, as fread has two, multiply to the bytes that are used.
  void passBuffer(const Expr &pointer, Facts facts, llvm::ArrayRef<const Expr *> later) {
    std::uint64_t bytes = 1;
    NodeNames bounds;
    Measure measure;
    for (const Expr *size : later) {
      if (!isSizeType(size->getType(), context))
        break;
      const std::optional<std::int64_t> constant = sources.constantOf(size);
      bytes *= std::max<std::int64_t>(constant.value_or(0), 0);
      facts |= constant ? Facts{0} : Indexed;
      bounds.merge(sources.limitsOf(*size));
      if (constant)
        continue;
      Measure next = measures.ofLength(*size);
      if (measure.lengths.empty())
        measure = std::move(next);
      else
        measure.sides.merge(next.lengths);
    }
    mark(pointer, facts, bytes, bounds, measure);
  }

  void forwardParameters(const std::string &from, const std::string &to) {
    Renaming renamed;
    for (unsigned i = 0; i < evaluation.function.getNumParams(); ++i) {
      const NodeNames same{parameterNode(from, i)};
      renamed[parameterNode(to, i)] = {same, same, {}, same};
    }
    const std::size_t renaming = addRenaming(std::move(renamed));
    for (unsigned i = 0; i < evaluation.function.getNumParams(); ++i)
      if (evaluation.function.getParamDecl(i)->getType()->isPointerType())
        graph.flows.push_back(
            {.from = parameterNode(from, i), .to = parameterNode(to, i), .renaming = renaming});
  }

  clang::ASTContext &context;
  const MeasureFinder measures;
  std::optional<std::size_t> memberValues;
  const Surroundings *here = nullptr;
};

} // namespace

void findPointerUses(const Definition &definition) { PointerUseFinder(definition).run(); }

} // namespace rbt::instrument
