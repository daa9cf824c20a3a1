#include "hardware/Hardware.h"

#include "hardware/Places.h"
#include "link/Numbering.h"
#include "rbt/model/Literals.h"
#include "rbt_devices.h"
#include "sites/Assertions.h"
#include "sites/Sites.h"

#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

namespace rbt::instrument {
namespace {

/// With an operating system, nothing lies below it.
constexpr std::uint64_t lowestMapped = 1 << 16;

class HardwareFinder {
public:
  HardwareFinder(const ParsedFile &file, const Build &build, Declarations &declarations,
                 FileAnalysis &analysis)
      : file(file), build(build), declarations(declarations), analysis(analysis) {}

  void run(const std::vector<const clang::FunctionDecl *> &definitions) {
    hasDevices =
        build.isBareMetal ||
        llvm::any_of(analysis.declared.functions, [](const model::Function &function) {
          return !function.fixedAddresses.empty() && function.fixedAddresses.back() >= lowestMapped;
        });
    for (const clang::FunctionDecl *definition : definitions)
      survey(*definition->getBody(), /*isInWait=*/false, "");
    for (const clang::FunctionDecl *definition : definitions) {
      function = definition;
      noteAttribute();
      if (!definition->isConstexpr())
        visit(*definition->getBody(), isAwaitedGetter(),
              assertionHandlers.lookup(definition->getCanonicalDecl()));
    }
    for (auto &[key, site] : sites)
      llvm::append_range(analysis.hardwareEdits, site.edits);
    analysis.touchesHardware |=
        !file.expansion.assembly.empty() || !file.expansion.blankedAttributes.empty();
  }

private:
  /// The assertion's condition, if the child is its failure; else `outer`.
  std::string assertionAround(const std::optional<Assertion> &assertion, const clang::Stmt *child,
                              const std::string &outer) const {
    if (!assertion || assertion->failure != child)
      return outer;
    const auto textOf = [&](const clang::Expr &value) {
      return file.written(file.rangeOf(*value.IgnoreParenImpCasts())).text;
    };
    const clang::Expr &condition = bareCondition(*assertion->condition);
    if (!assertion->failsWhen)
      return textOf(condition);
    if (const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&condition);
        unary && unary->getOpcode() == clang::UO_LNot)
      return textOf(*unary->getSubExpr());
    const auto *test = llvm::dyn_cast<clang::BinaryOperator>(&condition);
    return test && test->getOpcode() == clang::BO_EQ && textOf(*test->getRHS()) == "0"
               ? textOf(*test->getLHS())
               : "!(" + textOf(condition) + ")";
  }

  /// Notes the functions that waits and failed assertions call.
  void survey(const clang::Stmt &node, bool isInWait, const std::string &assertion) {
    isInWait |= isWait(node);
    if (const auto *call = llvm::dyn_cast<clang::CallExpr>(&node);
        call && call->getDirectCallee()) {
      if (isInWait)
        calledInWaits.insert(call->getDirectCallee()->getCanonicalDecl());
      if (!assertion.empty())
        assertionHandlers[call->getDirectCallee()->getCanonicalDecl()] = "the caller's condition";
    }
    const std::optional<Assertion> made = assertionAt(node, file);
    for (const clang::Stmt *child : evaluatedChildren(node))
      survey(*child, isInWait, assertionAround(made, child, assertion));
  }

  /// As `return ticks;`. In firmware, a wait in another file may call it.
  bool isAwaitedGetter() const {
    const auto *block = llvm::dyn_cast<clang::CompoundStmt>(function->getBody());
    return block && block->size() == 1 && llvm::isa<clang::ReturnStmt>(block->body_front()) &&
           (build.isBareMetal || calledInWaits.contains(function->getCanonicalDecl()));
  }

  void noteAttribute() {
    for (const clang::FunctionDecl *declared : function->redecls()) {
      const auto &blanked = file.expansion.blankedAttributes;
      const std::uint32_t begin = file.offsetOf(declared->getBeginLoc());
      const std::uint32_t end = declared->doesThisDeclarationHaveABody()
                                    ? file.offsetOf(declared->getBody()->getBeginLoc())
                                    : file.after(clang::tok::semi, begin);
      for (auto each = blanked.lower_bound(begin); each != blanked.end() && each->first < end;
           ++each)
        if (each->second.starts_with("interrupt") || each->second == "isr")
          declarations.described(*function).hasInterruptAttribute = true;
    }
  }

  void visit(const clang::Stmt &node, bool isInWait, const std::string &assertion) {
    if (const auto *statement = llvm::dyn_cast<clang::GCCAsmStmt>(&node))
      return stub(*statement);
    // The text of these lies elsewhere, or may have to be a constant.
    if (llvm::isa<clang::CXXDefaultArgExpr, clang::CXXDefaultInitExpr, clang::ConstantExpr>(node))
      return;
    isInWait |= isWait(node);
    if (isHalt(node) && (build.isBareMetal || !assertion.empty()))
      halt(node, assertion);
    else if (build.isBareMetal && isEndless(node))
      limitTurns(node, "{ RBT_TURN(); ", " }");
    else if (build.isBareMetal && isUnconditionalLoop(node))
      limitTurns(node, "{ RBT_TRY ", " RBT_RETRY }");
    if (const auto *cast = llvm::dyn_cast<clang::CastExpr>(&node);
        cast && cast->getCastKind() == clang::CK_IntegralToPointer)
      refuseAddressFromDevice(*cast);
    if (const auto *zero = llvm::dyn_cast<clang::IntegerLiteral>(&node))
      readNamedRegister(*zero);
    const unsigned awaited = isInWait ? RBT_AWAITED : 0;
    if (const auto *cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&node);
        cast && cast->getCastKind() == clang::CK_LValueToRValue)
      access(*cast->getSubExpr(), RBT_READS | awaited, nullptr);
    else if (const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&node);
             binary && binary->isAssignmentOp())
      access(*binary->getLHS(),
             RBT_WRITES | (binary->isCompoundAssignmentOp()  ? RBT_READS
                           : holdsAddress(*binary->getRHS()) ? RBT_OF_POINTER
                                                             : 0),
             binary);
    else if (const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&node);
             unary && unary->isIncrementDecrementOp())
      access(*unary->getSubExpr(), RBT_READS | RBT_WRITES, unary);
    const std::optional<Assertion> made = assertionAt(node, file);
    for (const clang::Stmt *child : evaluatedChildren(node))
      visit(*child, isInWait, assertionAround(made, child, assertion));
  }

  /// Null if another instantiation has made it.
  Site *freshSite(const SiteKey &key) {
    const auto [entry, isNew] = sites.try_emplace(key);
    return isNew ? &entry->second : nullptr;
  }

  void wrapOnce(const SiteKey &key, const std::string &before, const std::string &after) {
    if (Site *site = freshSite(key))
      site->wrap(key, before, after);
  }

  void stub(const clang::GCCAsmStmt &statement) {
    const SiteKey key{file.rangeOf(statement), Layer::Place};
    const auto found = file.expansion.assembly.find(key.range.begin);
    if (found == file.expansion.assembly.end())
      return;
    if (needsStub(file, statement, found->second))
      declarations.described(*function).assembly.push_back(found->second);
    // It must open after the statement's probe, which has the same range.
    if (Site *site = freshSite(key)) {
      site->open(key, stubOfAssembly(file, statement, found->second));
      site->edits.back().removed = key.range.end - key.range.begin;
    }
  }

  /// `register unsigned sp asm("sp");` has been given this initialiser.
  void readNamedRegister(const clang::IntegerLiteral &zero) {
    const auto &blanked = file.expansion.blankedAttributes;
    const auto found = blanked.find(file.offsetOf(zero.getBeginLoc()) - 1);
    if (found == blanked.end() || found->second != "register")
      return;
    declarations.described(*function).assembly.emplace_back("register");
    const SiteKey key{file.rangeOf(zero), Layer::Place};
    wrapOnce(key, " RBT_NAMED_REGISTER(", ")");
  }

  void halt(const clang::Stmt &loop, const std::string &assertion) {
    const SiteKey key{file.extentOf(*bodyOfLoop(loop)), Layer::Braces};
    const model::Place place = file.placeOf(loop.getBeginLoc());
    const auto literal = [](const std::string &text) {
      std::string quoted = model::stringLiteral(text);
      std::erase(quoted, '\n');
      replaceAll(quoted, "@", "\\100");
      return quoted;
    };
    analysis.touchesHardware |= build.isBareMetal;
    wrapOnce(key, "{ do { ",
             fmt::format(" }} while (0); RBT_HALT({}, {}, {}); }}",
                         assertion.empty() ? "0" : literal(assertion), literal(place.file),
                         place.line));
  }

  /// That of a task, of main, or of a call that blocks.
  void limitTurns(const clang::Stmt &loop, const std::string &before, const std::string &after) {
    const SiteKey key{file.extentOf(*bodyOfLoop(loop)), Layer::Braces};
    analysis.touchesHardware = true;
    wrapOnce(key, before, after);
  }

  /// As in memcpy((void *)DESCRIPTOR->address, ...). No value that a test chooses is valid there.
  void refuseAddressFromDevice(const clang::CastExpr &cast) {
    const clang::Expr &number = *cast.getSubExpr()->IgnoreParenImpCasts();
    const SiteKey key{file.rangeOf(number), Layer::Sign};
    if (!number.isLValue() || !number.getType().isVolatileQualified() || !numberBehind(number) ||
        !hasDevices || cast.getType()->getPointeeType().isVolatileQualified())
      return;
    wrapOnce(key, " (RBT_UNKNOWN_ADDRESS(), ", ")");
  }

  bool mentionsAddress(const clang::Stmt &number) const {
    const auto *literal = llvm::dyn_cast<clang::IntegerLiteral>(&number);
    const auto *operation = llvm::dyn_cast<clang::BinaryOperator>(&number);
    if (literal ||
        (operation && !operation->isAdditiveOp() && operation->getOpcode() != clang::BO_Or))
      return literal && literal->getValue().uge(lowestMapped);
    return llvm::any_of(evaluatedChildren(number),
                        [&](const auto *part) { return mentionsAddress(*part); });
  }

  /// What the runtime must know of where the place lies; none if it is plain memory.
  std::optional<unsigned> kindOf(const clang::Expr &place, unsigned how) const {
    const bool isVolatile = place.getType().isVolatileQualified();
    const clang::Expr &root = rootOf(place);
    if (const clang::Expr *number = numberBehind(place)) {
      if (fixedAddressAt(root, file.context()) >= (build.isBareMetal ? 1 : lowestMapped))
        return RBT_FIXED | (isVolatile ? 0 : RBT_STEADY);
      // `volatile void **` is often written for a register that holds an address.
      const clang::QualType held = place.getType()->getPointeeType();
      if ((isVolatile || (!held.isNull() && held.isVolatileQualified())) &&
          (build.isBareMetal || mentionsAddress(*number)))
        return RBT_FIXED;
    }
    if (!isVolatile)
      return std::nullopt;
    const bool isNumber = place.getType()->isIntegralOrEnumerationType();
    const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&root);
    if (const auto *variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
        variable && !variable->getType()->isReferenceType())
      return variable->hasGlobalStorage() && isNumber && how & RBT_READS
                 ? std::optional<unsigned>(RBT_SHARED)
                 : std::nullopt;
    if (hasDevices || (how & RBT_AWAITED && isNumber))
      return hasDevices && isInRegisterBlock(place) ? RBT_IN_BLOCK : 0;
    return std::nullopt;
  }

  void access(const clang::Expr &written, unsigned how, const clang::Expr *assignment) {
    const clang::Expr &place = *written.IgnoreParens();
    const clang::QualType type = place.getType();
    if (!llvm::isa<clang::MemberExpr, clang::ArraySubscriptExpr, clang::UnaryOperator,
                   clang::DeclRefExpr>(place) ||
        !type->isScalarType() || type->isDependentType() || !place.isLValue() ||
        place.refersToVectorElement() || !file.isUserCode(place.getBeginLoc()))
      return;
    const std::optional<unsigned> kind = kindOf(place, how);
    if (!kind || file.context().getTypeSize(type) > 64)
      return;
    if (!type->isIntegralOrEnumerationType())
      how &= ~RBT_AWAITED;
    how |= *kind | (type->isBooleanType() ? RBT_OF_TRUTH : 0) |
           (type->isPointerType() ? RBT_OF_POINTER : 0);
    const bool isRecorded = assignment && *kind != RBT_SHARED;
    if (!wrapPlace(place, how, isRecorded))
      return;
    if (isRecorded)
      wrapOnce({file.rangeOf(*assignment), Layer::Write}, " RBT_WRITING ", " RBT_WRITTEN");
    analysis.readsVolatiles |= *kind == RBT_SHARED;
    analysis.touchesHardware |= *kind != RBT_SHARED || how & RBT_AWAITED;
    declarations.described(*function).usesRegisters |=
        *kind != RBT_SHARED && (hasDevices || *kind != 0);
  }

  /// A bit-field has no address, so the struct around it is moved to where its word then lies.
  bool wrapPlace(const clang::Expr &place, unsigned how, bool isRecorded) {
    const auto *member = llvm::dyn_cast<clang::MemberExpr>(&place);
    const clang::FieldDecl *bits = place.getSourceBitField();
    const auto placed = [&](std::uint64_t offset, const std::string &size) {
      return fmt::format(
          " RBT_PLACED({}, {}, {}, {}, {})", offset, size, how, isRecorded ? "&rbt_pending" : "0",
          how & RBT_IN_BLOCK ? "\"" + member->getMemberDecl()->getNameAsString() + "\"" : "0");
    };
    if (!bits) {
      const SiteKey key{file.rangeOf(place), Layer::Place};
      wrapOnce(key, " RBT_PLACE ", placed(0, "sizeof *rbt_place"));
      return true;
    }
    if (!member || member->isImplicitAccess())
      return false;
    // An anonymous struct or union has no text of its own.
    const std::uint64_t width = file.context().getTypeSize(bits->getType());
    std::uint64_t first = file.context().getFieldOffset(bits);
    const clang::MemberExpr *outer = member;
    while (const auto *around =
               llvm::dyn_cast<clang::MemberExpr>(outer->getBase()->IgnoreImpCasts())) {
      if (around->getMemberDecl()->getDeclName() || around->isImplicitAccess())
        break;
      first += file.context().getFieldOffset((outer = around)->getMemberDecl());
    }
    if (first % width + bits->getBitWidthValue(file.context()) > width)
      return false;
    how = (how | RBT_READS) & ~RBT_OF_POINTER;
    const std::string end = placed(first / width * width / 8, std::to_string(width / 8));
    const SiteKey key{file.rangeOf(*outer->getBase()), Layer::Operand};
    wrapOnce(key, outer->isArrow() ? " (&RBT_PLACE *(" : " RBT_PLACE ",
             outer->isArrow() ? ")" + end + ")" : end);
    return true;
  }

  const ParsedFile &file;
  const Build &build;
  Declarations &declarations;
  FileAnalysis &analysis;
  /// Whether any pointer to a volatile may lead to a register.
  bool hasDevices = false;
  llvm::DenseSet<const clang::Decl *> calledInWaits;
  llvm::DenseMap<const clang::Decl *, std::string> assertionHandlers;
  const clang::FunctionDecl *function = nullptr;
  std::map<SiteKey, Site> sites;
};

} // namespace

void findHardware(const ParsedFile &file, const Build &build,
                  const std::vector<const clang::FunctionDecl *> &definitions,
                  Declarations &declarations, FileAnalysis &analysis) {
  HardwareFinder(file, build, declarations, analysis).run(definitions);
}

} // namespace rbt::instrument
