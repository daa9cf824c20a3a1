// The constructs of a function whose meaning hangs on flags or on the target.
#include "declarations/Doubts.h"

namespace rbt::instrument {
namespace {

using llvm::dyn_cast;

class ConstructFinder {
public:
  explicit ConstructFinder(const ParsedFile &file) : file(file) {}

  std::map<Construct, clang::SourceLocation> run(const clang::FunctionDecl &definition) {
    Evaluation(definition).forEach([&](const clang::Stmt &node) { note(node); });
    if (product.isValid() && adds)
      found.emplace(Construct::MultiplyAdd, product);
    if (errnoUse.isValid() && found.contains(Construct::Reals))
      found.emplace(Construct::MathErrors, errnoUse);
    noteOpenMp(*writtenBody(definition));
    return found;
  }

private:
  void note(const clang::Stmt &node) {
    const clang::SourceLocation at = node.getBeginLoc();
    if (const auto *value = dyn_cast<clang::Expr>(&node))
      noteType(value->getType(), at);
    if (const auto *size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&node))
      noteType(size->getTypeOfArgument(), at);
    if (const auto *binary = dyn_cast<clang::BinaryOperator>(&node);
        binary && binary->getRHS()->getType()->hasFloatingRepresentation()) {
      const clang::BinaryOperatorKind op =
          binary->isCompoundAssignmentOp()
              ? clang::BinaryOperator::getOpForCompoundAssignment(binary->getOpcode())
              : binary->getOpcode();
      adds |= clang::BinaryOperator::isAdditiveOp(op);
      product = op == clang::BO_Mul && product.isInvalid() ? at : product;
    }
    if (const auto *call = dyn_cast<clang::CallExpr>(&node); call && call->getDirectCallee())
      noteCall(*call->getDirectCallee(), at);
  }

  void noteType(clang::QualType type, clang::SourceLocation at) {
    if (type.isNull())
      return;
    if (type->hasFloatingRepresentation())
      found.emplace(Construct::Reals, at);
    if (type->isSpecificBuiltinType(clang::BuiltinType::LongDouble))
      found.emplace(Construct::LongDouble, at);
    const auto *alias = type->getAs<clang::TypedefType>();
    if (type->isWideCharType() || (alias && alias->getDecl()->getName() == "wchar_t"))
      found.emplace(Construct::WideCharacter, at);
  }

  void noteCall(const clang::FunctionDecl &callee, clang::SourceLocation at) {
    // What the C standard defines is the same in every library, however its macros reach it.
    const llvm::StringRef name = callee.getIdentifier() ? callee.getName() : "";
    const bool isStandard = callee.getBuiltinID() || callee.isInStdNamespace() ||
                            callee.isCXXClassMember() || name.starts_with("__assert") ||
                            name.starts_with("__ctype") || name == "__errno_location";
    if (name == "__errno_location")
      errnoUse = at;
    if (!isStandard && !callee.isDefined() && !file.isUserCode(callee.getLocation()))
      found.emplace(Construct::LibraryCall, at);
  }

  void noteOpenMp(const clang::Stmt &body) {
    const std::uint32_t begin = file.offsetOf(body.getBeginLoc());
    const std::size_t at = llvm::StringRef(file.expansion.text)
                               .slice(begin, file.offsetOf(body.getEndLoc()))
                               .find("#pragma omp");
    if (at != llvm::StringRef::npos)
      found.emplace(Construct::OpenMp, body.getBeginLoc().getLocWithOffset(at));
  }

  const ParsedFile &file;
  std::map<Construct, clang::SourceLocation> found;
  clang::SourceLocation product;
  clang::SourceLocation errnoUse;
  bool adds = false;
};

} // namespace

std::map<Construct, clang::SourceLocation> constructsIn(const ParsedFile &file,
                                                        const clang::FunctionDecl &definition) {
  return ConstructFinder(file).run(definition);
}

} // namespace rbt::instrument
