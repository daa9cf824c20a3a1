#include "ExportedFlags.h"

#include <llvm/Support/Regex.h>

namespace rbt::prepare {

std::vector<std::string> flagsForMacros(const instrument::MacroChanges &macros) {
  static const llvm::Regex fromFlag(
      "^(_OPENMP|__(OPTIMIZE.*|NO_INLINE|pic|PIC|pie|PIE|SSP.*|CET|SANITIZE_.*|.*_MATH|"
      "FINITE_MATH_ONLY|NO_MATH_ERRNO|NO_SIGNED_ZEROS|SSE2?|MMX|tune_.*|code_model_.*)__)$");
  std::vector<std::string> flags;
  for (const auto &[name, value] : macros)
    if (fromFlag.match(name)) {
      flags.push_back("-U" + name);
      if (value)
        flags.push_back("-D" + name + "=" + *value);
    }
  return flags;
}

bool needsDetaching(const model::SourceFile &source, const instrument::Fidelity &fidelity) {
  return fidelity.touchesHardware || (source.isBareMetal && !fidelity.macrosThatMatter.empty());
}

std::string flagToLink(const instrument::InlineOnly &function) {
  return function.isGnu ? "-O2" : "-fgnu89-inline";
}

} // namespace rbt::prepare
