// What the files of a project declare, file by file and then as one program.
#pragma once

#include "rbt/model/Program.h"

#include <string>
#include <vector>

namespace rbt::instrument {

/// A pointer parameter that its function hands to another, which may be in another file.
struct PointerFlow {
  model::FunctionId caller = 0;
  std::uint32_t parameter = 0;
  model::FunctionId callee = 0;
  std::uint32_t argument = 0;
  /// The elements between the parameter and what is handed on, when that is a constant.
  std::uint64_t offset = 0;
  /// The callee sees elements of another type, so its lengths count other things.
  bool isCast = false;
};

/// The ids in it are the file's own, and every SourceId is 0.
struct FileDeclarations {
  /// Without sources, specifications or settings.
  model::Program program;
  /// For each type, a text that is the same in every file that has the type.
  std::vector<std::string> typeKeys;
  /// For each global, the functions and globals whose addresses its initialiser holds.
  std::vector<std::vector<model::FunctionId>> heldFunctions;
  std::vector<std::vector<model::GlobalId>> heldGlobals;
  std::vector<PointerFlow> flows;
  bool definesMain = false;
};

/// Adds the file's ACSL annotations, and the constant macros among `names` and in the annotations.
/// It runs the preprocessor again, since neither is left in the text that was parsed.
void addMacrosAndAnnotations(const model::SourceFile &source, const std::vector<std::string> &names,
                             FileDeclarations &declarations);

/// Fills the types, functions, globals, typedefs, constants and annotations of `program`.
/// `files[i]` is of `program.sources[i]`. What no file defines is Missing.
void mergeDeclarations(const std::vector<const FileDeclarations *> &files, model::Program &program);

FileDeclarations loadDeclarations(const std::string &path);
void saveDeclarations(const std::string &path, const FileDeclarations &declarations);

} // namespace rbt::instrument
