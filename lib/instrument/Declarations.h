// Describes a parsed file's functions, globals and types in the model's terms.
#pragma once

#include "ParsedFile.h"

#include <clang/AST/Mangle.h>

#include <map>

namespace rbt::instrument {

/// A pointer parameter that is handed on as another function's argument.
struct PointerFlow {
  model::FunctionId caller = 0;
  std::size_t parameter = 0;
  model::FunctionId callee = 0;
  std::size_t argument = 0;
};

/// What the files of one program have in common. Types and globals are each file's own.
struct Linkage {
  std::map<std::string, model::FunctionId> functions;
  std::vector<PointerFlow> flows;
};

class Declarations {
public:
  Declarations(const ParsedFile &file, model::SourceId source, model::Program &program, Linkage &linkage);

  /// Describes the whole file, and returns the user's definitions and instantiations.
  std::vector<const clang::FunctionDecl *> collect();

  model::TypeId typeId(clang::QualType type);
  model::FunctionId functionId(const clang::FunctionDecl &function);
  model::GlobalId globalId(const clang::VarDecl &variable);

private:
  void visit(const clang::Decl &declaration);
  void visitFunction(const clang::FunctionDecl &function);
  void visitVariable(const clang::VarDecl &variable);
  std::string symbolOf(const clang::NamedDecl &declaration) const;
  model::Function describe(const clang::FunctionDecl &function);

  void spell(clang::QualType type, model::Type &described) const;
  void describeKind(clang::QualType type, model::Type &described);
  void describeEnum(const clang::EnumDecl &enumeration, model::Type &described);
  void describeRecord(const clang::RecordDecl &record, model::Type &described);
  void describeClass(const clang::CXXRecordDecl &record, model::Type &described);

  const ParsedFile &file;
  model::SourceId source;
  model::Program &program;
  Linkage &linkage;
  clang::PrintingPolicy policy;
  std::unique_ptr<clang::MangleContext> mangler;
  llvm::DenseMap<void *, model::TypeId> types;
  llvm::DenseMap<const clang::Decl *, model::FunctionId> functions;
  llvm::DenseMap<const clang::Decl *, model::GlobalId> globals;
  std::vector<const clang::FunctionDecl *> definitions;
};

/// Fills in what a definition calls, reads and writes, and what it does with its pointers.
void analyseUses(const clang::FunctionDecl &definition, model::FunctionId id,
                 Declarations &declarations, model::Program &program, Linkage &linkage);

/// Gives each pointer parameter the uses of the parameters that it is handed to.
void propagateUses(model::Program &program, const Linkage &linkage);

} // namespace rbt::instrument
