// Describes a parsed file's functions, globals and types in the model's terms.
#pragma once

#include "FileAnalysis.h"
#include "parse/Evaluation.h"
#include "parse/ParsedFile.h"

#include <clang/AST/Mangle.h>

namespace rbt::instrument {

class Declarations {
public:
  /// `scope` goes into the keys of functions that are private to the file.
  Declarations(const ParsedFile &file, std::string scope, FileAnalysis &analysis);

  /// Describes the whole file, and returns the user's definitions and instantiations.
  std::vector<const clang::FunctionDecl *> collect();

  model::TypeId typeId(clang::QualType type);
  model::FunctionId functionId(const clang::FunctionDecl &function);
  model::GlobalId globalId(const clang::VarDecl &variable);
  /// Valid until the next function or type is described.
  model::Function &described(const clang::FunctionDecl &function);

  /// Whether the user's text defines it, or is the first to declare it.
  bool isUsers(const clang::FunctionDecl &function) const;
  std::string keyOf(const clang::FunctionDecl &function);
  std::string symbolOf(const clang::NamedDecl &declaration) const;
  bool holdsTimeOfBuild(const clang::Decl &declaration) const;

private:
  // Traversal.cpp
  void visit(const clang::Decl &declaration);
  void visitTemplate(const clang::Decl &declaration);
  /// A harness needs the functions that make and release the file's arguments, even if only another
  /// file defines and calls them.
  void describeMakers();
  void visitFunction(const clang::FunctionDecl &function);
  void visitLocalClasses(const clang::DeclContext &code);
  void visitVariable(const clang::VarDecl &variable);
  void findInlineFunctions(const clang::Stmt &part, const clang::VarDecl &variable);
  void visitTypedef(const clang::TypedefNameDecl &alias);
  void noteInlineOnly(const clang::FunctionDecl &definition);
  void notePurityClaims(const clang::FunctionDecl &function);
  void noteConditions(const clang::Stmt *initialiser);

  // Annotations.cpp
  void attachAnnotations();
  void placeInBody(const clang::Stmt &node, std::uint32_t offset, model::Annotation &annotation);

  // Functions.cpp
  model::Function describe(const clang::FunctionDecl &function);
  void describeSignature(const clang::FunctionDecl &function, model::Function &described);

  // Types.cpp
  void spell(clang::QualType type, model::Type &described) const;
  void describeKind(clang::QualType type, model::Type &described);
  void describeEnum(const clang::EnumDecl &enumeration, model::Type &described);
  void describeStandard(const clang::RecordDecl &record, model::Type &described);
  void describeRecord(const clang::RecordDecl &record, model::Type &described);
  void describeClass(const clang::CXXRecordDecl &record, model::Type &described);

  const ParsedFile &file;
  std::string scope;
  FileAnalysis &analysis;
  model::Program &program;
  clang::PrintingPolicy policy;
  std::unique_ptr<clang::MangleContext> mangler;
  llvm::DenseMap<void *, model::TypeId> types;
  llvm::DenseMap<const clang::Decl *, model::FunctionId> functions;
  llvm::DenseMap<const clang::Decl *, model::GlobalId> globals;
  llvm::DenseSet<const clang::Decl *> visited;
  std::vector<const clang::FunctionDecl *> definitions;
  std::vector<const clang::FunctionDecl *> prototypes;
  /// The declarations of functions that are no templates, by the index of their first token.
  std::map<std::size_t, const clang::FunctionDecl *> byFirstToken;
};

/// Qualified; the typedef's name where it has none of its own.
std::string recordName(const clang::TagDecl &tag);

/// Fills in which headers declare the function, and how they mark it.
void describeExport(const ParsedFile &file, const clang::FunctionDecl &function,
                    model::Function &described);

/// Fills in what `nonnull`, `access`, `malloc` and `returns_nonnull` state.
void describeAttributes(const ParsedFile &file, const clang::FunctionDecl &function,
                        model::Function &described);

/// Fills in what a definition calls, and which globals and fixed addresses it touches.
void findReferences(const Evaluation &evaluation, Declarations &declarations);

} // namespace rbt::instrument
