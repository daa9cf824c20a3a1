// Stubs for another machine's assembly.
#include "hardware/Hardware.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace rbt::instrument {
namespace {

/// Instructions that only compute, from one 32-bit operand. Any other result would be wrong.
const char *meaningOf(llvm::StringRef mnemonic) {
  return llvm::StringSwitch<const char *>(mnemonic)
      .Case("clz", "rbt_operand ? __builtin_clz(rbt_operand) : 32")
      .Case("rev", "__builtin_bswap32(rbt_operand)")
      .Case("rbit", "unsigned rbt_bits = 0, rbt_i; for (rbt_i = 0; rbt_i < 32; rbt_i++) rbt_bits "
                    "|= (rbt_operand >> rbt_i & 1) << (31 - rbt_i); rbt_bits")
      .Default(nullptr);
}

} // namespace

std::string stubOfAssembly(const ParsedFile &file, const clang::GCCAsmStmt &statement,
                           const std::string &mnemonics) {
  const auto linesOf = [&](const clang::Stmt &part) {
    const TextRange range = file.rangeOf(part);
    return llvm::split(llvm::StringRef(file.expansion.text).slice(range.begin, range.end), '\n');
  };
  const auto textOf = [&](const clang::Expr *operand) {
    std::string text;
    for (const llvm::StringRef line : linesOf(*operand))
      text += line.starts_with("#") ? "" : line.str() + " ";
    return "(" + text + ")";
  };
  std::string text;
  if (const char *meaning = meaningOf(mnemonics);
      meaning && statement.getNumOutputs() == 1 && statement.getNumInputs() == 1 &&
      file.context().getTypeSize(statement.getInputExpr(0)->getType()) <= 32) {
    text =
        fmt::format("{} = __extension__({{ const unsigned rbt_operand = {}; {}; }})",
                    textOf(statement.getOutputExpr(0)), textOf(statement.getInputExpr(0)), meaning);
  } else if (mnemonics.starts_with("nop") && statement.getNumOutputs() == 0) {
    // A delay takes no time, and no test expects it.
    text = "(void)0";
  } else {
    text = fmt::format("rbt_assembly(\"{}\")", mnemonics);
    for (const clang::Expr *input : statement.inputs())
      text += fmt::format(
          ", {}({})",
          input->getType()->isIntegerType() && input->isPRValue() ? "rbt_assembly_input" : "(void)",
          textOf(input));
    for (const clang::Expr *output : statement.outputs())
      if (output->getType()->isScalarType())
        text +=
            fmt::format(", {0} = (__typeof__({0})){1}rbt_assembly_output(sizeof{0}, {2})",
                        textOf(output), output->getType()->isPointerType() ? "(unsigned long)" : "",
                        output->getType()->isPointerType() ? "RBT_OF_POINTER" : "0");
  }
  text = " (" + text + ")";
  // The user's lines keep their numbers.
  for (const llvm::StringRef line : llvm::drop_begin(linesOf(statement)))
    text += "\n" + (line.starts_with("#") ? line.str() : "");
  return text;
}

} // namespace rbt::instrument
